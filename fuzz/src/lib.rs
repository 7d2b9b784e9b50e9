//! Gives a target of `runs-fuzz` to libFuzzer.

use libfuzzer_sys::fuzzer_mutate;
use runs_fuzz::Target;

#[macro_export]
macro_rules! fuzz {
    ($target:path) => {
        libfuzzer_sys::fuzz_target!(
            init: {
                let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/", env!("CARGO_BIN_NAME"));
                $target.write_samples(corpus.as_ref()).expect("the corpus can be written");
            },
            |input: &[u8]| {
                ($target.check)(input);
            }
        );

        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
            $crate::mutate(&$target, data, size, room, seed)
        });
    };
}

/// Changes the first `size` bytes of `data`, and gives their new size.
pub fn mutate(target: &Target, data: &mut [u8], size: usize, room: usize, seed: u32) -> usize {
    if seed.is_multiple_of(4) {
        return fuzzer_mutate(data, size, room);
    }
    let damaged = target.damage(&data[..size], seed.into());
    let size = damaged.len().min(room);
    data[..size].copy_from_slice(&damaged[..size]);
    size
}
