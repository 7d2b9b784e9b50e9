//! How large a Score and the work on it may be. `docs/limits.md` states each of these.

pub const FILE_BYTES: usize = 1 << 20;
/// Lists and mappings inside each other, with aliases written out.
pub const YAML_DEPTH: usize = 32;
/// The bytes of text with aliases written out, and one more for each value.
pub const EXPANDED_BYTES: usize = 2 << 20;

/// What is reported of one file.
pub const DIAGNOSTICS: usize = 200;

pub const ID_CHARACTERS: usize = 100;
pub const GUARD_CHARACTERS: usize = 1_000;
/// Brackets, `not` and `-` inside each other.
pub const GUARD_DEPTH: usize = 32;
/// Any amount that is written.
pub const AMOUNT: i64 = 1_000_000_000;
/// All that one Verb produces.
pub const PRODUCED: i64 = 10 * AMOUNT;

/// Patterns that import Patterns.
pub const IMPORT_DEPTH: usize = 32;
/// The ids that imports bring in, counted at each use and at each level.
pub const IMPORTED_IDS: usize = 500_000;

pub const DEFAULT_CONFIGURATIONS: u32 = 5_000_000;
/// With [`PRODUCED`], this keeps every Mark inside 64 bits.
pub const CONFIGURATIONS: u32 = 200_000_000;
/// The packed configurations of one analysis.
pub const STORED_BYTES: usize = 2 << 30;

pub const PLAYTHROUGHS: u32 = 1_000_000;
pub const STEPS: u32 = 1_000_000;
/// Playthroughs times States and Marks.
pub const SIMULATED_AMOUNTS: usize = 50_000_000;
