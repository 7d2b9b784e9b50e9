//! The code generator, tested against the interpreter on programs that go through the real
//! analyzer.

mod added_fields;
mod aliasing;
mod budget;
mod cache;
mod check_elimination;
mod clif_passes;
mod differential;
mod in_place;
mod integers;
mod jumps;
mod layering;
mod loops;
mod numbers;
mod parallel;
mod scale;
mod snapshots;
mod tagged_unions;
mod verifier;

use runs_fuzz::{EnginePair, analyze, generator};

/// `ports` are inputs, and outputs unless they start with `<`. The last input is `i`, a `uint8`.
fn processor(name: &str, ports: &[&str], body: &str, is_small: bool) -> String {
    let inputs: String =
        ports.iter().map(|port| format!("    {}\n", port.trim_start_matches('<'))).collect();
    let outputs = ports.iter().filter(|port| !port.starts_with('<'));
    let outputs: String = outputs.map(|port| format!("    {port}\n")).collect();
    let padding = " + i".repeat(if is_small { 0 } else { 400 });
    let body = body.replace('\n', "\n  ");
    format!(
        "processor {name}\n  inputs:\n{inputs}    i: uint8\n  outputs:\n{outputs}  let _padding = i{padding}\n  {body}\n"
    )
}
