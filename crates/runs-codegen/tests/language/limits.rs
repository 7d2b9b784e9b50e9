//! Programs that are too large to keep as files: what is past a limit, and what only looks so.

use crate::harness::check_as;
use crate::packaging::Packaging;

const LONG: usize = 10_000;

#[test]
fn long_flat_chains_work() {
    let sum = lines(LONG, |_| " + n".into());
    let all = lines(LONG, |i| format!(" and n != {i}"));
    let inline = lines(LONG, |i| format!(" elif n == {i} then {i}"));
    let elifs = lines(LONG, |i| format!("  elif n == {i}:\n    r = {i}\n"));
    let lets = lines(LONG, |_| "  let n = n + 1\n".into());
    check_each([
        function(&format!("  r = 0{sum}\n#: f(2) -> 20000")),
        function(&format!("  r = (true{all}) as int\n#: [f(9999), f(-1)] -> [0, 1]")),
        function(&format!("  r = if n < 0 then 0{inline} else 0\n#: f(9999) -> 9999")),
        function(&format!("  r = 0\n  if n < 0:\n    r = 0\n{elifs}#: f(9999) -> 9999")),
        function(&format!("{lets}  r = n\n#: f(1) -> 10001")),
    ]);
}

#[test]
fn long_declarations_work() {
    let fields = lines(LONG, |i| format!("  f{i}: int = {i}\n"));
    let members = lines(LONG, |i| format!("  m{i}\n"));
    let arcs = lines(LONG, |i| format!("    - guard: n == {i}\n      processor: f({i})\n"));
    let network = "network g\n  inputs:\n    n: int\n  outputs:\n    r: int\n  arcs:";
    check_each([
        format!("record given\n  w: wide\nrecord wide\n{fields}#: (w + w).f9999 -> 19998"),
        format!("enum many\n{members}#: m9999 as int -> 9999"),
        function(&format!(
            "  r = n\n{network}\n{arcs}    - guard: true\n      skip: true\n#: g(9999) -> 9999"
        )),
    ]);
}

#[test]
fn declarations_may_stand_on_each_other_in_long_chains() {
    let constants = lines(2000, |i| format!("const C{i} = C{} + 1\n", i + 1));
    let ports = "  inputs:\n    n: int\n  outputs:\n    n: int\n";
    let calls = lines(1000, |i| format!("processor p{i}\n{ports}  n = p{}(n) + 1\n", i + 1));
    check_each([
        format!("{constants}const C2000 = 0\n#: C0 -> 2000"),
        format!("{calls}processor p1000\n{ports}#: p0(0) -> 1000"),
    ]);
}

#[test]
fn nesting_has_a_limit() {
    let forms = [("(", ")"), ("-", ""), ("abs(", ")"), ("if n < 0 then ", " else n")];
    let nested = |(open, close): (&str, &str), depth| {
        format!("  r = {}n{}", open.repeat(depth), close.repeat(depth))
    };
    check_each(forms.map(|form| function(&(nested(form, 200) + "\n#: f(1) -> 1"))));
    check_each(forms.map(|form| function(&(nested(form, 100_000) + "  #< limit-exceeded"))));

    let blocks = lines(200, |i| format!("  {}if n > {i}:\n", " ".repeat(i)));
    let records = lines(255, |i| format!("record r{}\n  inner: r{i}\n", i + 1));
    check_each([
        function(&format!("  r = 0\n{blocks}{}r = 1\n#: f(200) -> 1", " ".repeat(202))),
        format!("record r0\n  n: int\n{records}record over  #< limit-exceeded\n  inner: r255"),
        format!("field deep: int{}  #< limit-exceeded", "[1]".repeat(300)),
    ]);
}

#[test]
fn size_has_a_limit() {
    let state = "  state:\n    a: uint8[1 << 29]\n    b: uint8[1 << 29]\n";
    let doubling = lines(27, |i| format!("record r{}\n  a: r{i}\n  b: r{i}\n", i + 1));
    check_each([
        format!("#< limit-exceeded\n#{}", " ".repeat(16 << 20)),
        format!("network fits\n{state}"),
        format!("network over  #< limit-exceeded\n{state}    c: bool"),
        format!("record r0\n  n: int\n{doubling}record r  #< limit-exceeded\n  a: r27\n  b: r27"),
        "field huge: int[1 << 20][1 << 20][1 << 30]  #< limit-exceeded".into(),
        "const HUGE = [0; 1 << 40]  #< limit-exceeded".into(),
        "const HUGE = [[0; 1 << 20]; 1 << 20]  #< limit-exceeded".into(),
        "const HUGE: int = 1 << 1_000_000_000_000  #< constant-fault".into(),
    ]);
}

#[test]
fn a_file_of_another_version_gets_one_diagnostic() {
    check_each([
        "#! runs-prim 1.1  #< unsupported\nconst A = 1".into(),
        "machine door  #< unsupported\n  in open: bool\n  set state = 1\n  emit x: y".into(),
    ]);
}

fn check_each<const N: usize>(texts: [String; N]) {
    check_as(&[Packaging::Alone], (0..).map(|position| format!("program {position}")).zip(texts));
}

fn function(body: &str) -> String {
    format!("processor f\n  inputs:\n    n: int\n  outputs:\n    r: int\n{body}")
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}
