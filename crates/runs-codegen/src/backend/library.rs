//! A game as a static library: the functions and data that its header declares.

use std::io::Cursor as ByteCursor;

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    AbiParam, InstBuilder, Signature, StackSlotData, StackSlotKind, Value,
};
use cranelift_module::{DataId, FuncId, Linkage, Module};
use cranelift_object::ObjectModule;
use runs_ir::{EntryPoint, Game, HostValue};
use runs_native::Cell;
use runs_value::{Encoding, Strings, Type};

use super::header;
use super::link::{SORT_SYMBOL, data, link};
use super::native::NativeBackend;
use crate::clif::MEM_FLAGS;
use crate::compile::compile;
use crate::error::Error;

pub struct Library {
    pub archive: Vec<u8>,
    pub header: String,
}

/// An entry point that has been linked into the module.
#[derive(Clone, Copy)]
struct LinkedEntry {
    root: FuncId,
    budget: u64,
    cell_bytes: u64,
    scratch_bytes: u64,
}

/// Builds one of the small C-callable functions around the game's own.
struct StubBuilder<'a> {
    module: &'a mut ObjectModule,
    cursor: FuncCursor<'a>,
}

impl Library {
    /// Every name that it exports starts with `prefix`, which must be a name in C.
    pub fn compile(game: &Game, prefix: &str) -> Result<Library, Error> {
        let backend = NativeBackend::library()?;
        let (mut module, mut strings) = (backend.object_module()?, Strings::default());
        define_sort(&mut module)?;
        let mut define = |entry: &EntryPoint| -> Result<LinkedEntry, Error> {
            let program = compile(entry, &backend, strings.clone())?;
            strings = program.strings.clone();
            let (root, tables) = (link(&program, &mut module)?, program.tables());
            let cell_bytes = 8 * tables.cells as u64;
            let scratch_bytes = cell_bytes + tables.scratch_bytes;
            Ok(LinkedEntry { root, budget: entry.budget, cell_bytes, scratch_bytes })
        };
        let (tick, init) = (define(&game.tick)?, game.init.as_ref().map(define).transpose()?);

        let [state, mut requires] = [&game.tick.state, &game.tick.requires].map(|ty| {
            let mut bytes = vec![0; ty.layout().size as usize];
            ty.store_default(&mut bytes, &mut strings);
            bytes
        });
        for (name, _) in game.host_values.iter().filter(|(_, kind)| *kind == HostValue::DeltaTime) {
            let record = game.tick.requires.as_record().expect("a region is a record");
            let at = record.offset(record.field(name).expect("it is required").0) as usize;
            requires[at..at + 8].copy_from_slice(&(1.0 / game.tick_rate).to_le_bytes());
        }
        let name = format!("{prefix}_default_requires");
        let id = module.declare_data(&name, Linkage::Export, false, false)?;
        module.define_data(id, &data(requires))?;
        define_strings(&mut module, prefix, &strings)?;
        define_init(&mut module, prefix, state, game.init.as_ref().zip(init))?;
        define_stub(
            &mut module,
            Some((&format!("{prefix}_tick"), Linkage::Export)),
            |builder, parameters| {
                let [state, requires, produces, scratch] = parameters;
                builder.run(tick, scratch, [requires, state, produces])
            },
        )?;

        let scratch_bytes = init.map_or(0, |init| init.scratch_bytes).max(tick.scratch_bytes);
        Ok(Library {
            archive: archive(module.finish().emit().map_err(Error::backend)?)?,
            header: header::header(game, prefix, scratch_bytes, &strings),
        })
    }
}

/// Defaults that are all zero take no room in the file.
fn define_init(
    module: &mut ObjectModule,
    prefix: &str,
    defaults: Vec<u8>,
    init: Option<(&EntryPoint, LinkedEntry)>,
) -> Result<FuncId, Error> {
    let size = defaults.len() as i64;
    let (mut filler, mut source) = ("memset", None);
    if defaults.iter().any(|&byte| byte != 0) {
        let id = module.declare_anonymous_data(false, false)?;
        module.define_data(id, &data(defaults))?;
        (filler, source) = ("memcpy", Some(id));
    }
    let filler = module.declare_function(filler, Linkage::Import, &module.make_signature())?;
    define_stub(
        module,
        Some((&format!("{prefix}_init"), Linkage::Export)),
        |builder, [state, seed, scratch]| {
            let source = match source {
                Some(id) => builder.address(id),
                None => builder.cursor.ins().iconst(I64, 0),
            };
            let size = builder.cursor.ins().iconst(I64, size);
            builder.call(filler, &[state, source, size]);
            let Some((entry, init)) = init else { return builder.cursor.ins().iconst(I64, 0) };
            // All that `init` can require is the seed, and it produces nothing.
            let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3);
            let slot = builder.cursor.func.create_sized_stack_slot(slot);
            let (requires, seed) = (
                builder.cursor.ins().stack_addr(I64, slot, 0),
                builder.narrow(seed, &entry.requires),
            );
            builder.cursor.ins().store(MEM_FLAGS, seed, requires, 0);
            builder.run(init, scratch, [requires, state, requires])
        },
    )
}

fn define_strings(module: &mut ObjectModule, prefix: &str, strings: &Strings) -> Result<(), Error> {
    let texts = module.declare_anonymous_data(false, false)?;
    let (mut bytes, mut table) = (Vec::new(), data(vec![0; 8 * strings.iter().len()]));
    let start = module.declare_data_in_data(texts, &mut table);
    for (text, at) in strings.iter().zip((0..).step_by(8)) {
        table.write_data_addr(at, start, bytes.len() as i64);
        bytes.extend(text.bytes().chain([0]));
    }
    module.define_data(texts, &data(bytes))?;
    let id = module.declare_data(&format!("{prefix}_strings"), Linkage::Export, false, false)?;
    Ok(module.define_data(id, &table)?)
}

/// The library needs nothing but C's own, so it sorts with `qsort`.
fn define_sort(module: &mut ObjectModule) -> Result<FuncId, Error> {
    let qsort = module.declare_function("qsort", Linkage::Import, &module.make_signature())?;
    let compare = define_stub(module, None, |StubBuilder { cursor, .. }, pairs: [Value; 2]| {
        let [keys, slots] = [0, 8].map(|offset| {
            let [a, b] = pairs.map(|pair| cursor.ins().load(I64, MEM_FLAGS, pair, offset));
            let [above, below] = [IntCC::UnsignedGreaterThan, IntCC::UnsignedLessThan]
                .map(|how| cursor.ins().icmp(how, a, b));
            let sign = cursor.ins().isub(above, below);
            cursor.ins().sextend(I64, sign)
        });
        cursor.ins().select(keys, keys, slots)
    })?;
    define_stub(module, Some((SORT_SYMBOL, Linkage::Local)), |builder, [pairs, count]| {
        let compare = builder.module.declare_func_in_func(compare, builder.cursor.func);
        let (compare, size) =
            (builder.cursor.ins().func_addr(I64, compare), builder.cursor.ins().iconst(I64, 16));
        builder.call(qsort, &[pairs, count, size, compare])
    })
}

/// Defines a function of pointers and 64-bit integers that returns an `int`.
fn define_stub<const N: usize>(
    module: &mut ObjectModule,
    name: Option<(&str, Linkage)>,
    body: impl FnOnce(&mut StubBuilder<'_>, [Value; N]) -> Value,
) -> Result<FuncId, Error> {
    let (mut context, unread) = (module.make_context(), module.make_signature());
    let id = match name {
        Some((name, linkage)) => module.declare_function(name, linkage, &unread)?,
        None => module.declare_anonymous_function(&unread)?,
    };
    let function = &mut context.func;
    function.signature.params.extend([AbiParam::new(I64); N]);
    function.signature.returns.push(AbiParam::new(I32));
    let entry = function.dfg.make_block();
    function.layout.append_block(entry);
    let parameters = [(); N].map(|()| function.dfg.append_block_param(entry, I64));
    let mut builder = StubBuilder { module, cursor: FuncCursor::new(function).at_bottom(entry) };
    let result = body(&mut builder, parameters);
    let result = builder.cursor.ins().ireduce(I32, result);
    builder.cursor.ins().return_(&[result]);
    module.define_function(id, &mut context)?;
    Ok(id)
}

impl StubBuilder<'_> {
    /// Returns 0, or the number of the fault's kind.
    fn run(&mut self, entry: LinkedEntry, scratch: Value, regions: [Value; 3]) -> Value {
        let context = self.cursor.ins().iadd_imm_s(scratch, entry.cell_bytes as i64);
        for (cell, value) in [(Cell::BUDGET, entry.budget), (Cell::KIND, 0)] {
            let value = self.cursor.ins().iconst(I64, value as i64);
            self.cursor.ins().store(MEM_FLAGS, value, context, cell.offset());
        }
        self.call(entry.root, &[&[context, context], &regions[..]].concat());
        self.cursor.ins().load(I64, MEM_FLAGS, context, Cell::KIND.offset())
    }

    /// As many of a seed's low bits as the one field of `requires` has room for.
    fn narrow(&mut self, seed: Value, requires: &Type) -> Value {
        let wanted = requires.as_record().and_then(|record| record.fields().first());
        let Some(bits) = wanted.and_then(|field| field.ty.repr()?.bits()) else { return seed };
        let unused_bits = i64::from(64 - bits.width);
        let high = self.cursor.ins().ishl_imm_s(seed, unused_bits);
        match bits.encoding {
            Encoding::Unsigned => self.cursor.ins().ushr_imm_s(high, unused_bits),
            _ => self.cursor.ins().sshr_imm_s(high, unused_bits),
        }
    }

    fn call(&mut self, id: FuncId, arguments: &[Value]) -> Value {
        let callee = self.module.declare_func_in_func(id, self.cursor.func);
        let dfg = &mut self.cursor.func.dfg;
        let signature: &mut Signature = &mut dfg.signatures[dfg.ext_funcs[callee].signature];
        signature.params = vec![AbiParam::new(I64); arguments.len()];
        signature.returns = vec![AbiParam::new(I64)];
        let call = self.cursor.ins().call(callee, arguments);
        self.cursor.func.dfg.first_result(call)
    }

    fn address(&mut self, id: DataId) -> Value {
        let symbol = self.module.declare_data_in_func(id, self.cursor.func);
        self.cursor.ins().symbol_value(I64, symbol)
    }
}

fn archive(object: Vec<u8>) -> Result<Vec<u8>, Error> {
    let kind = match std::env::consts::OS {
        "macos" => ArchiveKind::Darwin,
        "windows" => ArchiveKind::Coff,
        _ => ArchiveKind::Gnu,
    };
    let members = [NewArchiveMember::new(object, &DEFAULT_OBJECT_READER, "game.o".into())];
    let mut archive = ByteCursor::new(Vec::new());
    ar_archive_writer::write_archive_to_stream(&mut archive, &members, kind, false, None)
        .map_err(Error::backend)?;
    Ok(archive.into_inner())
}
