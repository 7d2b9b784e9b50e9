//! The language as a whole: source goes through the analyzer and runs on both engines.

mod corpus;
mod docs;
mod expected;
mod harness;
mod limits;
mod math;
mod packaging;
