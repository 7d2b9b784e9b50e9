//! The machines that code is made for.

use std::sync::LazyLock;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};

use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    /// This very processor, and this process's memory.
    Here,
    /// A standalone program, for any processor of this kind since about 2010.
    Program,
    /// A library for those same processors, which calls nothing but C's own.
    Library,
}

impl Target {
    pub(crate) fn isa(self) -> Result<OwnedTargetIsa, Error> {
        static HERE: LazyLock<Result<OwnedTargetIsa, Error>> =
            LazyLock::new(|| Target::Here.make());
        if self == Target::Here { HERE.clone() } else { self.make() }
    }

    fn make(self) -> Result<OwnedTargetIsa, Error> {
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "speed"),
            ("is_pic", if self == Target::Here { "false" } else { "true" }),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ] {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        let processor = cranelift_native::builder_with_options(self == Target::Here);
        let mut processor = processor.map_err(Error::backend)?;
        if self != Target::Here && cfg!(target_arch = "x86_64") {
            processor.enable("x86-64-v2").map_err(Error::backend)?;
        }
        processor.finish(settings::Flags::new(flags)).map_err(Error::backend)
    }
}
