//! The libFuzzer target for generated programs, on both engines.

#![no_main]

runs_libfuzzer::fuzz!(runs_fuzz::targets::ENGINES);
