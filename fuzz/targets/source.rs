//! The libFuzzer target for RUNS source.

#![no_main]

runs_libfuzzer::fuzz!(runs_fuzz::targets::SOURCE);
