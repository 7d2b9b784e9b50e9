//! Runs RUNS source that carries its own assertions. `test-data/language/README.md` has the format.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use runs_analysis::{
    CompileError, Database, Diagnostic, GameSettings, Meaning, Package, compile_call,
    compile_expression, compile_game, file_diagnostics, lookup, meaning,
};
use runs_codegen::Jit;
use runs_interp::Interpreter;
use runs_ir::{Entry, Fault, Machine, Memory, Region, Type, json};
use salsa::Setter;
use serde_json::Value as Json;

use crate::expected::{matches, relaxed_json};

/// Small enough that a runaway loop ends quickly.
pub(crate) const BUDGET: u64 = 1 << 22;

/// Checks each named text, and fails with all that is wrong in any of them.
pub(crate) fn check(texts: impl IntoIterator<Item = (String, String)>) {
    let mut report = Vec::new();
    for (name, text) in texts {
        let failures: BTreeSet<_> = cases(&text).iter().flat_map(|case| failures(case)).collect();
        report.extend(failures.iter().map(|(line, what)| format!("{name}:{line}: {what}")));
    }
    assert!(report.is_empty(), "{} failures:\n{}", report.len(), report.join("\n"));
}

pub(crate) fn engines(entry: &Entry) -> [Box<dyn Machine>; 2] {
    [Box::new(Interpreter::new(entry)), Box::new(Jit::compile(entry).expect("the JIT takes it"))]
}

/// A line, and what is wrong with it.
type Failure = (usize, String);

/// Each `## ` section after the lines that precede them all, padded to keep its line numbers.
fn cases(text: &str) -> Vec<String> {
    let starts: Vec<_> = text.match_indices("\n## ").map(|(at, _)| at + 1).collect();
    let Some(&first) = starts.first() else { return vec![text.to_owned()] };
    let ends = starts.iter().copied().skip(1).chain([text.len()]);
    let case = |(&start, end): (&usize, usize)| {
        let padding = "\n".repeat(text[first..start].lines().count());
        [&text[..first], &padding, &text[start..end]].concat()
    };
    starts.iter().zip(ends).map(case).collect()
}

fn failures(text: &str) -> Vec<Failure> {
    let lines = || (1..).zip(text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()));
    let directives = || lines().filter_map(|(at, line)| Some((at, line.strip_prefix("#: ")?)));
    let mut db = Database::default();
    let file = db.add_lone_file("case.runs", text);
    let package = file.package(&db);
    let mut runs = Vec::new();
    for (line, directive) in directives() {
        match directive.rsplit_once(" -> ") {
            Some((command, expected)) => runs.push((line, command, expected)),
            None => configure(&mut db, package, directive),
        }
    }

    let marks = lines().filter_map(|(at, line)| Some((at, line.split_once("#< ")?.1)));
    let marks = marks.flat_map(|(at, marks)| marks.split(" & ").map(move |mark| (at, mark)));
    let mut failures = match without_panic(|| Ok(file_diagnostics(&db, file))) {
        Ok(diagnostics) => unmatched(marks.collect(), diagnostics),
        Err(what) => {
            let heading = lines().find(|(_, line)| line.starts_with("## "));
            return vec![(heading.map_or(1, |(at, _)| at), what)];
        }
    };
    for (line, command, expected) in runs {
        if let Err(what) = without_panic(|| run(&db, package, command, expected)) {
            failures.push((line, format!("{command}: expected {expected}, but {what}")));
        }
    }
    failures
}

fn configure(db: &mut Database, package: Package, setting: &str) {
    match setting.splitn(3, ' ').collect::<Vec<_>>()[..] {
        ["prefix", prefix] => drop(package.set_prefix(db).to(Some(prefix.into()))),
        ["list_limit", limit] => drop(package.set_list_limit(db).to(limit.parse().unwrap())),
        ["file", path, text] => {
            let mut data = package.data(db).clone();
            data.insert(path.into(), Ok(text.into()));
            package.set_data(db).to(data);
        }
        _ => panic!("`{setting}` is not a setting, and has no ` -> `"),
    }
}

/// The marks that have no diagnostic, and the diagnostics that have no mark.
fn unmatched(mut marks: Vec<(usize, &str)>, diagnostics: &[Diagnostic]) -> Vec<Failure> {
    let mut failures = Vec::new();
    for diagnostic in diagnostics {
        let Diagnostic { code, message, location, .. } = diagnostic;
        let line = location.file.position(location.range.start).line as usize;
        match marks.iter().position(|&(at, mark)| at == line && describes(mark, diagnostic)) {
            Some(mark) => drop(marks.remove(mark)),
            None => failures.push((line, format!("unexpected {code}: {message}"))),
        }
    }
    failures.extend(marks.into_iter().map(|(line, mark)| (line, format!("missing {mark}"))));
    failures
}

/// A mark is a code, then any words that the diagnostic's message or help must have.
fn describes(mark: &str, diagnostic: &Diagnostic) -> bool {
    let mut words = mark.split(' ');
    let said = format!("{} {}", diagnostic.message, diagnostic.help.as_deref().unwrap_or(""));
    words.next() == Some(diagnostic.code.name()) && words.all(|word| said.contains(word))
}

fn run(db: &Database, package: Package, command: &str, expected: &str) -> Result<(), String> {
    let (compiled, inputs) = compile(db, package, command);
    let entry = match compiled {
        Ok(entry) => entry,
        Err(CompileError::Source(errors)) => {
            let said: Vec<_> =
                errors.iter().map(|e| format!("{}: {}", e.code, e.message)).collect();
            let is_expected = matches!(&errors[..], [only] if describes(expected, only));
            return if is_expected { Ok(()) } else { Err(format!("got {said:?}")) };
        }
        Err(error) => return Err(error.to_string()),
    };
    let [reference, native] = engines(&entry).map(|mut engine| play(&entry, &mut *engine, &inputs));
    let (reference, native) = (reference?, native?);
    let both_ran_out = [&reference, &native]
        .iter()
        .all(|outcome| matches!(outcome, Err(fault) if fault.kind.code() == "budget"));
    if reference != native && !both_ran_out {
        return Err(format!(
            "the engines disagree: the interpreter gave {reference:?}, the JIT {native:?}"
        ));
    }
    let (is_expected, got) = match reference {
        Err(fault) => {
            let at = fault.frames.last().expect("a fault is somewhere");
            let kind = format!("fault {}", fault.kind.code());
            let full = format!("{kind} at {}", entry.program[at.function].source.text(at.site));
            (expected == kind || expected == full, full)
        }
        Ok(outputs) if command.starts_with("call ") || command.starts_with("tick ") => {
            (relaxed_json(expected).is_ok_and(|want| matches(&want, &outputs)), outputs.to_string())
        }
        Ok(outputs) => {
            let (value, ty) = (&outputs["value"], fields(&entry.produces)[0].ty.to_string());
            let (want, want_type) = expected.split_once(" as ").unwrap_or((expected, &ty));
            let is_same = relaxed_json(want).is_ok_and(|want| matches(&want, value));
            (is_same && want_type == ty, format!("{value} as {ty}"))
        }
    };
    if is_expected { Ok(()) } else { Err(format!("got {got}")) }
}

/// The entry that a command names, and an object of inputs for each time that it is to run.
fn compile(
    db: &Database,
    package: Package,
    command: &str,
) -> (Result<Entry, CompileError>, Vec<Json>) {
    let nothing = || Json::Object(Default::default());
    let (verb, rest) = command.split_once(' ').unwrap_or_default();
    let (name, inputs) = rest.split_once(' ').unwrap_or((rest, ""));
    match verb {
        "call" => {
            let inputs = if inputs.is_empty() { nothing() } else { relaxed_json(inputs).unwrap() };
            (compile_call(db, package, name, &inputs, BUDGET), vec![inputs])
        }
        "tick" => {
            let settings =
                GameSettings { tick: Some(name.into()), tick_budget: BUDGET, ..Default::default() };
            let inputs = match inputs.parse() {
                Ok(ticks) => vec![nothing(); ticks],
                Err(_) => serde_json::from_value(relaxed_json(inputs).unwrap()).unwrap(),
            };
            (compile_game(db, package, &settings).map(|game| game.tick), inputs)
        }
        _ => {
            let variables = match lookup(db, package, "given").map(|item| meaning(db, item)) {
                Some(Meaning::Type(record)) => fields(record),
                _ => &[],
            };
            (compile_expression(db, package, variables, command, BUDGET), vec![nothing()])
        }
    }
}

/// The state and the outputs at the end, as one object.
fn play(
    entry: &Entry,
    engine: &mut dyn Machine,
    inputs: &[Json],
) -> Result<Result<Json, Fault>, String> {
    let mut memory = Memory::new(entry).map_err(|error| error.to_string())?;
    for tick in inputs {
        let required = json::read(&entry.requires, tick).map_err(|error| error.to_string())?;
        memory.set(Region::Requires, &required).map_err(|error| error.to_string())?;
        if let Err(fault) = engine.run(&mut memory) {
            return Ok(Err(fault));
        }
    }
    let object = |region| match json::write(entry.ty(region), &memory.get(region)) {
        Json::Object(object) => object,
        _ => unreachable!("a region is a record"),
    };
    Ok(Ok([Region::State, Region::Produces].into_iter().flat_map(object).collect()))
}

pub(crate) fn fields(record: &Type) -> &[runs_ir::Field] {
    let Type::Record(record) = record else { panic!("`{record}` is not a record") };
    record.fields()
}

/// Turns a panic into a failure, so that the other cases still run.
fn without_panic<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("it panicked".into()))
}
