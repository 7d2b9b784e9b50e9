//! The differential target: the input bytes steer the program generator.

use fastrand::Rng;

use crate::{EnginePair, generator};

pub(super) fn samples() -> Vec<Vec<u8>> {
    let bytes = |seed| {
        let mut bytes = vec![0; 2048];
        Rng::with_seed(seed).fill(&mut bytes);
        bytes
    };
    (0..8).map(bytes).collect()
}

pub(super) fn check(bytes: &[u8]) -> bool {
    let source = generator::program_from_bytes(bytes, 0);
    let outcomes = std::panic::catch_unwind(|| EnginePair::of(&source).play(bytes.len() as u64));
    outcomes.unwrap_or_else(|_| panic!("the program was:\n{source}")).contains(&None)
}
