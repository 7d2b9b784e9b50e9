//! The interpreter, on programs that go through the real analyzer.

mod numbers;
mod observer;
