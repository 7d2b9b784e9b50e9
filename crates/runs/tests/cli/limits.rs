//! What is past a limit is refused, and what only looks so is not, in little memory and time.
//! Walking any of the things that double here would take far more than is allowed.

use std::process::Command;

use serde_json::json;

use crate::support::{Outcome, Project};

/// The binary's own stacks count for more than half of this.
const KIBIBYTES: u64 = 3 << 20;
const PROCESSOR_SECONDS: u64 = 60;

fn run_capped(files: &[(&str, &str)], args: &[&str]) -> Outcome {
    let project = Project::new(files);
    let script = format!("ulimit -d {KIBIBYTES} && ulimit -t {PROCESSOR_SECONDS} && exec \"$@\"");
    let mut command = Command::new("sh");
    command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_runs")]).args(args);
    command.current_dir(&project.root).env("RUNS_HOME", project.home());
    Outcome::of(command.env("RAYON_NUM_THREADS", "1"))
}

/// The only diagnostic is `limit-exceeded`, and says this.
#[track_caller]
fn refused(path: &str, text: &str, reason: &str) {
    let found = run_capped(&[(path, text), ("empty.json", "{}")], &["check", "--format", "json"]);
    let found = found.json(1);
    assert_eq!(found["code"], "limit-exceeded", "{found}");
    assert!(found["message"].as_str().unwrap().contains(reason), "{found}");
}

#[track_caller]
fn accepted(source: &str) {
    let outcome = run_capped(&[("game.runs", source)], &["check"]);
    assert_eq!((outcome.status, &*outcome.stdout), (0, ""), "{}", outcome.stderr);
}

/// `level` is given each level from 1 up, and the one below it.
fn stack(count: usize, level: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|below| level(below + 1, below)).collect()
}

/// Records called `name0` and up, each of which holds two of the last.
fn doubling(name: &str, fields: &str, times: usize) -> String {
    let level = |at, below| format!("record {name}{at}\n  x: {name}{below}\n  y: {name}{below}\n");
    format!("record {name}0\n{fields}{}", stack(times, level))
}

fn updater(name: &str, port: &str, body: &str) -> String {
    format!("processor {name}\n  inputs:\n    {port}\n  outputs:\n    {port}\n  {body}\n")
}

fn calls_that_double() -> String {
    let level =
        |at, below| updater(&format!("p{at}"), "n: int", &format!("n = p{below}(p{below}(n))"));
    updater("p0", "n: int", "n += 1") + &stack(80, level)
}

#[test]
fn files_nesting_and_state() {
    let huge = "network tick\n  state:\n    tiles: int[20_000][20_000]\n";
    for (source, reason) in [
        (format!("#{}", " ".repeat(16 << 20)), "16 MiB"),
        (format!("const A = {}1{}", "(".repeat(100_000), ")".repeat(100_000)), "256 levels"),
        (huge.to_owned(), "1 GiB"),
        (doubling("r", "  n: int\n", 80), "1 GiB"),
        ("record r\n  a: int[1 << 24]\nconst A: r\n  source: \"empty.json\"\n".into(), "64 MiB"),
    ] {
        refused("game.runs", &source, reason);
    }
}

#[test]
fn constants_without_end() {
    let running = |body: &str| updater("f", "n: int", body) + "const A = f(0)\n";
    let part_by_part = "processor f\n  outputs:\n    xs: uint8[1 << 30]\n  \
                        for i in range(1 << 30):\n    output xs[i] = 1\nconst A = f()[0]\n";
    for source in [
        running("for _ in range(1 << 60):\n    n += 1"),
        running(
            "let xs = [0; 1 << 16]\n  for i in range(1 << 21):\n    n += (xs with { [0] = i })[0]",
        ),
        part_by_part.into(),
        "const A: uint8[1 << 30] = [0; 1 << 30]".into(),
    ] {
        refused("game.runs", &source, "working this out takes more than");
    }
}

#[test]
fn many_constants_that_are_each_within_the_limit() {
    let square = |at, _| format!("const A{at} = [[{at}; 4096]; 4096]\n");
    let filled = |at, _| format!("const A{at}: r\n  source: \"empty.json\"\n");
    let filled = |count| format!("record r\n  a: int[2048][2048]\n{}", stack(count, filled));
    let check = |source: String| {
        let source = source + "const SMALL = [1, 2, 3]\n";
        run_capped(&[("game.runs", &source), ("empty.json", "{}")], &["check"])
    };
    assert_eq!(check(stack(3, square)).status, 0);
    assert_eq!(check(filled(3)).status, 0);
    for source in [stack(10_000, square), filled(10_000)] {
        let outcome = check(source);
        let said = outcome.stdout + &outcome.stderr;
        assert_eq!(outcome.status, 1);
        assert!(said.contains("constants and data take more than 268435456 steps in all"));
        assert!(!said.contains("const SMALL"));
    }
}

#[test]
fn many_constants_that_reach_many_processors_and_run_none() {
    let link = |at, below| updater(&format!("p{at}"), "n: int", &format!("n = p{below}(n)"));
    let chain = updater("p0", "n: int", "n += 1")
        + &stack(2100, link)
        + &updater("gate", "n: int", "if n < 0:\n    n = p2100(n)");
    let constants = |count| stack(count, |at, _| format!("const A{at} = gate({at})\n"));
    accepted(&(constants(10) + &chain));
    let outcome = run_capped(&[("game.runs", &(constants(2100) + &chain))], &["check"]);
    assert_eq!(outcome.status, 1);
    assert!(outcome.stdout.contains("constants and data take more than 268435456 steps in all"));
}

#[test]
fn many_paths_on_which_much_is_known() {
    let each = |count, line: &str| stack(count, |at, _| line.replace('@', &at.to_string()));
    let branching = |outputs, branches| {
        let (ports, sets) = (each(outputs, "    o@: int\n"), each(outputs, "  o@ = 0\n"));
        let branches = each(branches, "  if o1 == @:\n    o2 = 1\n");
        format!("processor f\n  outputs:\n{ports}{sets}{branches}")
    };
    accepted(&branching(1000, 2000));
    let fields = format!(
        "record r\n{}processor f\n  inputs:\n    k: int\n  outputs:\n    o: r\n{}",
        each(20_000, "  f@: int\n"),
        each(20_000, "  if k == @:\n    o.f@ = 1\n  else:\n    o.f@ = 2\n")
    );
    let optionals = format!(
        "processor f\n  inputs:\n{}  outputs:\n    n: int\n  n = 0\n  if n > 0:\n    n = 1\n{}",
        each(20_000, "    a@: int?\n"),
        each(20_000, "  elif a@ == none:\n    n = 1\n")
    );
    for source in [branching(20_000, 20_000), fields, optionals] {
        refused("game.runs", &source, "along its paths takes more than");
    }
}

#[test]
fn calls_that_double_run_out_of_budget() {
    let source = calls_that_double();
    let manifest = "[package]\nprefix = \"demo\"\n[game]\ntick = \"p80\"\ntick_budget = 10_000\n";
    for engine in ["jit", "interp"] {
        let files = [("game.runs", &*source), ("runs.toml", manifest)];
        let outcome = run_capped(&files, &["run", "--ticks", "1", "--engine", engine]);
        assert_eq!(outcome.json(3)["fault"]["kind"], "budget");
    }
}

#[test]
fn a_game_runs_out_of_budget_in_one_tick_on_every_engine_and_any_number_of_threads() {
    let source = "\
network tick
  state:
    cells: int[64]
    rounds: int
  phases:
    - processor: grow(rounds)
    - dispatch: cells
      arcs:
        - guard: true
          processor: work(., rounds)
processor grow
  inputs:
    n: int
  outputs:
    n: int
  n = n * 3 + 10
processor work
  inputs:
    cell: int
    rounds: int
  outputs:
    cell: int
  for i in range(rounds):
    cell = cell / 2 + i
";
    // The seventh tick has 64 elements of 10,930 rounds, which is one more than this.
    let manifest = "[package]\nprefix = \"demo\"\n[game]\ntick_budget = 699_583\n";
    let project = Project::new(&[("game.runs", source), ("runs.toml", manifest)]);
    assert_eq!(project.run(&["build", "--out", "built"]).status, 0);
    let commands = || {
        let engines = ["jit", "interp"].map(|it| project.command(&["run", "--engine", it]));
        engines.into_iter().chain([Command::new(project.root.join("built"))])
    };
    let mut endings = Vec::new();
    for threads in ["1", "4"] {
        for mut command in commands() {
            let end =
                Outcome::of(command.args(["--ticks", "9"]).env("RUNS_THREADS", threads)).json(3);
            assert_eq!((&end["tick"], &end["fault"]["kind"]), (&json!(6), &json!("budget")));
            endings.push(end["hash"].clone());
        }
    }
    assert!(endings.iter().all(|hash| *hash == endings[0]), "{endings:?}");
}

#[test]
fn sizes_of_lists_that_double() {
    let inputs = stack(24, |at, _| format!("    a{at}: int[]\n"));
    let passed = stack(23, |at, _| format!(", a{at}"));
    let source = |output: &str, join: &str, last: &str| {
        let header =
            |at| format!("processor p{at}\n  inputs:\n{inputs}  outputs:\n    r: {output}\n");
        let level = |at, below| {
            let calls = ["[1]", "[1, 2]"].map(|first| format!("p{below}({first}{passed})"));
            format!("{}  r = {}\n", header(at), calls.join(join))
        };
        format!("{}  r = {last}\n{}", header(0), stack(80, level))
    };
    refused("game.runs", &source("int[]", " ++ ", "a1"), "1024 different sizes");
    let files = [("game.runs", &*source("int", " + ", "len(a1)"))];
    run_capped(&files, &["eval", ".", "p80", "--inputs", "{}"]).refused(1, "1024 different sizes");
}

#[test]
fn records_that_double_are_not_walked() {
    let wide = doubling("w", "  xs: pair[1]\n", 28) + "record pair\n  a: uint8\n  b: uint8\n";
    let narrow = doubling("n", "  xs: half[1]\n", 28) + "record half\n  a: uint8\n";
    let bump = |at, below| {
        updater(&format!("b{at}"), &format!("r: n{at}"), &format!("b{below}(r.x)\n  b{below}(r.y)"))
    };
    let bumps = updater("b0", "r: n0", "r.xs[0].a += 1") + &stack(28, bump);
    accepted(&(wide + &narrow + &bumps + &updater("merged", "r: w28", "b28(r)")));

    let twins = doubling("a", "  n: uint8\n", 29) + &doubling("b", "  n: uint8\n", 29);
    let choice = "let other: b29 = r\n  r = if true then r else other";
    let produced = "network tick\n  produces:\n    r: a29\n  phases:\n    - processor: joined(r)\n";
    accepted(&(twins + &updater("joined", "r: a29", choice) + produced));

    let shapes = stack(26, |at, below| {
        format!(
            "  let a{at} = {{ x = a{below}, y = a{below} }}\n  let b{at} = {{ x = b{below}, y = b{below} }}\n"
        )
    });
    let grown = format!(
        "let a0 = {{ v = none }}\n  let b0 = {{ v = n > 0 }}\n{shapes}  let _v = a26\n  _v = b26"
    );
    accepted(&updater("grown", "n: int", &grown));
    accepted(&(doubling("e", "", 29) + "processor hollow\n  outputs:\n    r: e29\n"));
}

#[test]
fn very_large_locals_are_not_on_the_stack() {
    let body = "let xs = [[n; 8192]; 8192]\n  xs[n + 1][n] = 7\n  n = xs[1][0] + xs[8191][8191]";
    for engine in ["jit", "interp"] {
        let files = [("game.runs", &*updater("f", "n: int", body))];
        let args = ["eval", ".", "f", "--inputs", "{}", "--engine", engine];
        assert_eq!(run_capped(&files, &args).json(0), json!({ "n": 7 }));
    }
}

#[test]
fn a_large_state_is_printed_with_no_tree_of_json() {
    let source = updater("f", "xs: uint8[20_000_000]", "xs[1] += 7");
    let outcome = run_capped(&[("game.runs", &source)], &["run", "--entry", "f", "--ticks", "1"]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert!(outcome.stdout.starts_with(r#"{"tick":1,"state":{"xs":[0,7,0,"#));
}

#[test]
fn a_flood_of_mistakes() {
    let name = "a".repeat(1 << 20);
    let declarations = stack(2000, |at, _| format!("const A{at} = nothing\n"));
    let one_line = format!("const B = [{name}b, {}]\n", "nothing, ".repeat(2000));
    let source = format!("const {name} = 1\n{declarations}{one_line}");
    let shown = run_capped(&[("game.runs", &source)], &["check"]).stdout;
    assert_eq!(shown.matches("error[unknown-name]").count(), 2200);
    for part in
        ["2001 | const A2000 = nothing", "game.runs:2002:12", "1801 more of this declaration"]
    {
        assert!(shown.contains(part), "{part} is missing");
    }
}

#[test]
fn scores() {
    let aliases = stack(80, |at, below| format!("k{at}: &k{at} [*k{below}, *k{below}]\n"));
    let guard = format!("{}true{}", "(".repeat(400), ")".repeat(400));
    let guarded = format!(
        "states: [a]\nverbs: [{{ id: go, preconditions: [{{ source: a, guard: {guard} }}] }}]"
    );
    for (score, reason) in [
        (format!("#{}", " ".repeat(1 << 20)), "1 MiB"),
        ("[".repeat(500_000), "32 levels"),
        (format!("states: [&k0 a]\n{aliases}"), "2 MiB"),
        (guarded, "32 levels"),
    ] {
        refused("game.maps.yaml", &score, reason);
    }
}
