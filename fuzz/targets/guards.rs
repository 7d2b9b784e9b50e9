//! The libFuzzer target for the guards of Scores.

#![no_main]

runs_libfuzzer::fuzz!(runs_fuzz::targets::GUARDS);
