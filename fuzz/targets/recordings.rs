//! The libFuzzer target for recordings.

#![no_main]

runs_libfuzzer::fuzz!(runs_fuzz::targets::RECORDINGS);
