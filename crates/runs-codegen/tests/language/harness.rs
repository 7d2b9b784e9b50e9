//! Runs RUNS source that carries its own assertions. `test-data/language/README.md` has the format.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use runs_analysis::{
    CompileError, Diagnostic, GameSettings, ItemType, Location, compile_call, compile_expression,
    compile_game, file_diagnostics, item_type, lookup,
};
use runs_codegen::Jit;
use runs_interp::Interpreter;
use runs_ir::{EntryPoint, Fault, Machine};
use runs_value::{Memory, Region, Type, json};
use serde_json::Value as Json;

use crate::expected::{matches, relaxed_json};
use crate::packaging::{Loaded, Packaging};

/// Small enough that a runaway loop ends quickly.
pub(crate) const BUDGET: u64 = 1 << 22;

/// Checks each named text in every packaging, and fails with all that is wrong in any of them.
pub(crate) fn check(texts: impl IntoIterator<Item = (String, String)>) {
    check_as(&Packaging::ALL, texts);
}

pub(crate) fn check_as(
    packagings: &[Packaging],
    texts: impl IntoIterator<Item = (String, String)>,
) {
    let mut report = Vec::new();
    for (name, text) in texts {
        let mut found = BTreeSet::new();
        for case in cases(&text) {
            for &packaging in packagings {
                let failures = failures(&case, packaging).into_iter();
                found.extend(failures.map(|(line, what)| (line, packaging, what)));
            }
        }
        report.extend(
            found.iter().map(|(line, how, what)| format!("{name}:{line} ({how:?}): {what}")),
        );
    }
    assert!(report.is_empty(), "{} failures:\n{}", report.len(), report.join("\n"));
}

pub(crate) fn engines(entry: &EntryPoint) -> [Box<dyn Machine>; 2] {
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

fn failures(text: &str, packaging: Packaging) -> Vec<Failure> {
    let lines = || (1..).zip(text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()));
    let directives = lines().filter_map(|(at, line)| Some((at, line.strip_prefix("#: ")?)));
    let (mut runs, mut settings) = (Vec::new(), Vec::new());
    for (line, directive) in directives {
        match directive.rsplit_once(" -> ") {
            Some((command, expected)) => runs.push((line, command, expected)),
            None => settings.push(directive),
        }
    }
    let Some(case) = packaging.load(text, &settings) else { return Vec::new() };

    let marks = lines().filter_map(|(at, line)| Some((at, line.split_once("#< ")?.1)));
    let marks = marks.flat_map(|(at, marks)| marks.split(" & ").map(move |mark| (at, mark)));
    let diagnostics = || case.files.iter().flat_map(|&file| file_diagnostics(&case.db, file));
    let mut failures = match without_panic(|| Ok(diagnostics().collect())) {
        Ok(diagnostics) => unmatched(&case, marks.collect(), diagnostics),
        Err(what) => {
            let heading = lines().find(|(_, line)| line.starts_with("## "));
            return vec![(heading.map_or(1, |(at, _)| at), what)];
        }
    };
    // Packaging changes only names, which the engines never see, and the JIT is slow to start.
    let is_native_too = packaging == Packaging::Alone;
    for (line, command, expected) in runs {
        if let Err(what) = without_panic(|| run(&case, command, expected, is_native_too)) {
            failures.push((line, format!("{command}: expected {expected}, but {what}")));
        }
    }
    failures
}

/// The marks that have no diagnostic, and the diagnostics that have no mark.
fn unmatched(
    case: &Loaded,
    mut marks: Vec<(usize, &str)>,
    diagnostics: Vec<&Diagnostic>,
) -> Vec<Failure> {
    let mut failures = Vec::new();
    for diagnostic in diagnostics {
        let Diagnostic { code, message, location, related, .. } = diagnostic;
        // One that is in a data file is marked at the `source:` that reads it.
        let is_in_data = location.file.path.extension().is_some_and(|it| it != "runs");
        let location = if is_in_data { &related[0].0 } else { location };
        let line = location.file.position(location.range.start).line as usize;
        match marks.iter().position(|&(at, mark)| at == line && describes(case, mark, diagnostic)) {
            Some(mark) => drop(marks.remove(mark)),
            None => failures.push((line, format!("unexpected {code}: {message}"))),
        }
    }
    failures.extend(marks.into_iter().map(|(line, mark)| (line, format!("missing {mark}"))));
    failures
}

/// A mark is a code, then any words that the diagnostic's message, help or place must have.
fn describes(case: &Loaded, mark: &str, diagnostic: &Diagnostic) -> bool {
    let mark = case.unqualified(mark);
    let mut words = mark.split(' ');
    let Diagnostic { message, help, location: Location { file, range }, .. } = diagnostic;
    let mut said = format!("{message} {}", help.as_deref().unwrap_or(""));
    if file.path.extension().is_some_and(|it| it != "runs") {
        let at = file.position(range.start);
        said += &format!(" {}:{}:{}", file.path.display(), at.line, at.column);
    }
    let said = case.unqualified(&said);
    words.next() == Some(diagnostic.code.name()) && words.all(|word| said.contains(word))
}

fn run(case: &Loaded, command: &str, expected: &str, is_native_too: bool) -> Result<(), String> {
    let (compiled, inputs) = compile(case, command);
    let expected = &*case.unqualified(expected);
    let entry = match compiled {
        Ok(entry) => entry,
        Err(CompileError::Source(errors)) => {
            let said: Vec<_> =
                errors.iter().map(|e| format!("{}: {}", e.code, e.message)).collect();
            let is_expected = matches!(&errors[..], [only] if describes(case, expected, only));
            return if is_expected { Ok(()) } else { Err(format!("got {said:?}")) };
        }
        Err(error) => return Err(error.to_string()),
    };
    runs_ir::verify(&entry).map_err(|error| format!("the IR is invalid: {error}"))?;
    let reference = play(&entry, &mut Interpreter::new(&entry), &inputs)?;
    if is_native_too {
        let native = play(&entry, &mut Jit::compile(&entry).expect("the JIT takes it"), &inputs)?;
        if reference != native {
            return Err(format!(
                "the engines disagree: the interpreter gave {reference:?}, the JIT {native:?}"
            ));
        }
    }
    let (is_expected, got) = match reference {
        Err(fault) => {
            let at = fault.frames.last().expect("a fault is somewhere");
            let kind = format!("fault {}", fault.kind.code());
            let full = format!("{kind} at {}", entry.program[at.function].source.text(at.site));
            let full = case.unqualified(&full);
            (expected == kind || expected == full, full)
        }
        Ok(outputs) if command.starts_with("call ") || command.starts_with("tick ") => {
            (relaxed_json(expected).is_ok_and(|want| matches(&want, &outputs)), outputs.to_string())
        }
        Ok(outputs) => {
            let (value, ty) = (&outputs["value"], fields(&entry.produces)[0].ty.to_string());
            let ty = case.unqualified(&ty);
            let (want, want_type) = expected.split_once(" as ").unwrap_or((expected, &ty));
            let is_same = relaxed_json(want).is_ok_and(|want| matches(&want, value));
            (is_same && want_type == ty, format!("{value} as {ty}"))
        }
    };
    if is_expected { Ok(()) } else { Err(format!("got {got}")) }
}

/// The entry that a command names, and an object of inputs for each time that it is to run.
fn compile(case: &Loaded, command: &str) -> (Result<EntryPoint, CompileError>, Vec<Json>) {
    let (db, package) = (&case.db, case.user);
    let nothing = || Json::Object(Default::default());
    let (verb, rest) = command.split_once(' ').unwrap_or_default();
    let (name, inputs) = rest.split_once(' ').unwrap_or((rest, ""));
    let name = &*case.qualified(name, |_| false);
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
            let given = lookup(db, package, &case.qualified("given", |_| false));
            let variables = match given.map(|item| item_type(db, item)) {
                Some(ItemType::Type(record)) => fields(record),
                _ => &[],
            };
            let text = case.qualified(command, |name| variables.iter().any(|it| it.name == name));
            (compile_expression(db, package, variables, &text, BUDGET), vec![nothing()])
        }
    }
}

/// The state and the outputs at the end, as one object.
fn play(
    entry: &EntryPoint,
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

pub(crate) fn fields(record: &Type) -> &[runs_value::Field] {
    let Type::Record(record) = record else { panic!("`{record}` is not a record") };
    record.fields()
}

/// Turns a panic into a failure, so that the other cases still run.
fn without_panic<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("it panicked".into()))
}
