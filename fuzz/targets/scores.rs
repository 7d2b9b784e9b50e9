//! The libFuzzer target for MAPS Scores.

#![no_main]

runs_libfuzzer::fuzz!(runs_fuzz::targets::SCORES);
