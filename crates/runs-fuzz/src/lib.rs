//! Generated and mutated inputs, and what must hold of each. No released code depends on this.
//!
//! A [`Target`] is tried on a few seeded inputs by this crate's test, and on as many as there is
//! time for by libFuzzer, through `fuzz/`. The code generator's tests also use the [`generator`]
//! and an [`EnginePair`].
//!
//! | Module | Job |
//! |---|---|
//! | `generator` | Random well-typed programs, and values for them. |
//! | `mutate` | Token-level mutation of a text. |
//! | `differential` | Comparing the JIT with the interpreter. |
//! | `targets` | The fuzz targets, and their seed corpora. |

mod differential;
pub mod generator;
mod mutate;
pub mod targets;

use std::path::Path;
use std::sync::LazyLock;
use std::{fs, io};

use fastrand::Rng;

pub use crate::differential::{EnginePair, analyze};

pub struct Target {
    /// The seed corpus: valid inputs to start from and to splice pieces of.
    pub samples: LazyLock<Vec<Vec<u8>>>,
    /// Panics if anything is wrong. Says whether the input was accepted, and so tried in depth.
    pub check: fn(&[u8]) -> bool,
}

impl Target {
    pub fn write_samples(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut numbered = (0..).zip(&*self.samples);
        numbered.try_for_each(|(number, it)| fs::write(folder.join(format!("sample-{number}")), it))
    }

    /// The input with one word or line changed.
    pub fn damage(&self, input: &[u8], seed: u64) -> Vec<u8> {
        let mut rng = Rng::with_seed(seed);
        let donor = rng.choice(&*self.samples).filter(|_| rng.u8(..3) == 0);
        mutate::mutate(input, donor.map_or(input, |it| it), &mut rng)
    }
}
