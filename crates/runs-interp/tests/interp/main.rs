//! The interpreter, on programs that go through the real analyzer.

mod hook;
mod numbers;
