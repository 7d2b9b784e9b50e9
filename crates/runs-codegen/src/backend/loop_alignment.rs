//! Loop alignment, for x86-64. A loop of a few instructions was measured to take twice as long if
//! it lies across two cache lines.
//!
//! Cranelift cannot align a block, so this moves the whole function, by starting it with no-ops.

use std::ops::Range;

use cranelift_codegen::CompiledCode;
use cranelift_module::ModuleRelocTarget;

use crate::target::MachineCode;

const CACHE_LINE: u32 = 64;

/// What the constants in a function are aligned to, at least.
const STEP: u32 = 16;

/// A longer loop has enough work to hide the second fetch.
const MAX_TIGHT_BYTES: u32 = 48;

const NO_OP: [u8; 8] = [0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0];

/// Adds the least padding with which the fewest tight loops cross a cache line.
pub(super) fn align_loops(code: &mut MachineCode, compiled: &CompiledCode) {
    let loops = tight_loops(compiled);
    if loops.is_empty() {
        return;
    }
    let paddings = (0..CACHE_LINE).step_by(compiled.buffer.alignment.max(STEP) as usize);
    let padding = paddings.min_by_key(|&padding| crossings(&loops, padding)).unwrap_or(0);
    let no_ops = NO_OP.repeat(padding as usize / NO_OP.len());
    code.bytes = [&no_ops[..], &code.bytes].concat();
    for relocation in &mut code.relocations {
        relocation.offset += padding;
        if let ModuleRelocTarget::FunctionOffset(_, offset) = &mut relocation.name {
            *offset += padding;
        }
    }
    code.alignment = code.alignment.max(CACHE_LINE.into());
}

/// The bytes from the target of each short backward branch to its end. Cranelift's list of edges
/// is wrong for a function with cold blocks, so this reads the branches that end the blocks.
fn tight_loops(compiled: &CompiledCode) -> Vec<Range<u32>> {
    let (code, starts) = (compiled.code_buffer(), &compiled.bb_starts);
    // A conditional branch may be followed by a `jmp` of five bytes.
    let ends = starts.iter().flat_map(|&next| [next, next.saturating_sub(5)]);
    let loops = ends.filter_map(|end| {
        let (before, &distance) = code[..end as usize].split_last_chunk()?;
        let is_branch = matches!(before, [.., 0x0f, 0x80..=0x8f] | [.., 0xe9]);
        let target = end.checked_add_signed(i32::from_le_bytes(distance))?;
        let is_tight = target < end && end - target <= MAX_TIGHT_BYTES;
        (is_branch && is_tight && starts.contains(&target)).then_some(target..end)
    });
    loops.collect()
}

fn crossings(loops: &[Range<u32>], padding: u32) -> usize {
    let line = |offset: u32| (offset + padding) / CACHE_LINE;
    loops.iter().filter(|bytes| line(bytes.start) != line(bytes.end - 1)).count()
}
