//! The libFuzzer target for saves.

#![no_main]

runs_libfuzzer::fuzz!(runs_fuzz::targets::SAVES);
