//! Machine code for this kind of processor, through Cranelift's optimizer and register allocator.

use std::sync::LazyLock;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_module::{FuncId, ModuleReloc};
use cranelift_object::{ObjectBuilder, ObjectModule};

use super::loop_alignment::align_loops;
use crate::error::Error;
use crate::target::{Backend, MachineCode, Target};

pub(crate) struct NativeBackend {
    pub(super) isa: OwnedTargetIsa,
    name: &'static str,
    has_runtime: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Cpu {
    /// This one, with all of its extensions. The code stays in this process.
    Host,
    /// Any of this kind since about 2010.
    Baseline,
}

impl NativeBackend {
    pub(crate) fn jit() -> Result<NativeBackend, Error> {
        static ISA: LazyLock<Result<OwnedTargetIsa, Error>> = LazyLock::new(|| isa(Cpu::Host));
        Ok(NativeBackend { isa: ISA.clone()?, name: "jit", has_runtime: true })
    }

    pub(crate) fn program() -> Result<NativeBackend, Error> {
        Ok(NativeBackend { isa: isa(Cpu::Baseline)?, name: "program", has_runtime: true })
    }

    /// A library calls nothing but the C library.
    pub(crate) fn library() -> Result<NativeBackend, Error> {
        Ok(NativeBackend { isa: isa(Cpu::Baseline)?, name: "library", has_runtime: false })
    }

    pub(super) fn object_module(&self) -> Result<ObjectModule, Error> {
        let names = cranelift_module::default_libcall_names();
        Ok(ObjectModule::new(ObjectBuilder::new(self.isa.clone(), "game", names)?))
    }
}

impl Backend for NativeBackend {
    fn target(&self) -> Target {
        Target {
            name: self.name,
            call_conv: self.isa.default_call_conv(),
            is_pic: self.isa.flags().is_pic(),
            // Every processor of these kinds has vectors.
            has_vectors: matches!(self.isa.name(), "x64" | "aarch64"),
            has_runtime: self.has_runtime,
        }
    }

    fn assemble(&self, function: Function) -> Result<MachineCode, Error> {
        let mut context = Context::for_function(function);
        context.compile(&*self.isa, &mut ControlPlane::default()).map_err(Error::backend)?;
        let (function, code) = (&context.func, context.compiled_code().expect("it is compiled"));
        let frame = code.buffer.frame_layout().expect("it has a frame").frame_to_fp_offset;
        let relocation = |it| ModuleReloc::from_mach_reloc(it, function, FuncId::from_u32(0));
        let mut assembled = MachineCode {
            bytes: code.code_buffer().into(),
            alignment: code.buffer.alignment.max(self.isa.function_alignment().preferred).into(),
            relocations: code.buffer.relocs().iter().map(relocation).collect(),
            // A return address, a frame pointer and the arguments lie beside the frame.
            stack_bytes: frame as usize + 16 * (2 + function.signature.params.len()),
        };
        if self.isa.name() == "x64" {
            align_loops(&mut assembled, code);
        }
        Ok(assembled)
    }
}

fn isa(cpu: Cpu) -> Result<OwnedTargetIsa, Error> {
    let (mut flags, is_host) = (settings::builder(), cpu == Cpu::Host);
    for (name, value) in [
        ("opt_level", "speed"),
        ("machine_code_cfg_info", "true"),
        ("is_pic", if is_host { "false" } else { "true" }),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let mut builder = cranelift_native::builder_with_options(is_host).map_err(Error::backend)?;
    if !is_host && cfg!(target_arch = "x86_64") {
        builder.enable("x86-64-v2").map_err(Error::backend)?;
    }
    builder.finish(settings::Flags::new(flags)).map_err(Error::backend)
}
