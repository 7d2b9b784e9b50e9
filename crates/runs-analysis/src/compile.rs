//! The entry points of compilation: from a name in a package to a linked program that an engine
//! runs.

mod test;

use std::sync::Arc;

use runs_ir::{EntryPoint, Function, Game, LocalId, SourceMap};
use runs_text::SourceFile;
use runs_value::{DeclName, Field, Type};
use rustc_hash::FxHashMap;

pub use self::test::{ExpectFailure, Test, compile_test};
use crate::collect_diagnostics::{errors_reached, item_diagnostics};
use crate::db::{Db, GameSettings, Package};
use crate::definition::{ItemType, Signature};
use crate::diagnostic::{Diagnostic, Location, Problem};
use crate::game::{as_view_output, find_entry, find_tick, view_of};
use crate::hir;
use crate::infer::{grown_for_json, infer_expression, infer_header, infer_instance, infer_wrapper};
use crate::items::Item;
use crate::link::link;
use crate::lower::{lower_expression_function, lower_instance, lower_wrapper};
use crate::passes::{body_problems, run_passes};
use crate::resolve::find;
use crate::shapes::open_capacities;
use crate::step_limit::is_past_step_limit;
use crate::tables::Inference;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CompileError {
    /// The name that was asked for is not something that can be run so.
    #[error("{reason}")]
    BadEntry { name: Option<String>, reason: String },
    /// The errors in what the entry reaches. There are none if a dependency could not be loaded.
    #[error("the source has errors")]
    Source(Vec<Diagnostic>),
}

pub fn compile_game(
    db: &dyn Db,
    package: Package,
    settings: &GameSettings,
) -> Result<Game, CompileError> {
    let item = tick_of(db, package, settings.tick.as_deref())?;
    let signature = signature_of(db, item);
    let is_state =
        |field: &Field| signature.input(&field.name).and(signature.output(&field.name)).is_some();
    let capacities = signature.capacities_as_tick();
    let (program, [inputs, outputs]) = compile_item(db, package, item, &capacities)?;

    let (state, requires): (Vec<_>, Vec<_>) = inputs.into_iter().partition(is_state);
    let (kept, produces): (Vec<_>, Vec<_>) = outputs.into_iter().partition(is_state);
    let state_types: FxHashMap<_, _> = state.iter().map(|field| (&field.name, &field.ty)).collect();
    if let Some(output) =
        kept.iter().find(|output| state_types.get(&output.name) != Some(&&output.ty))
    {
        let reason = format!(
            "`{}` cannot be the tick: its input and its output `{}` have different types, so that cannot be state",
            item.name(db),
            output.name
        );
        return Err(CompileError::BadEntry { name: settings.tick.clone(), reason });
    }
    let budget = settings.tick_budget;
    let init = settings
        .init
        .as_deref()
        .map(|name| compile_init(db, package, name, &state, budget))
        .transpose()?;
    let reload = settings
        .reload
        .as_deref()
        .map(|name| compile_reload(db, package, name, &state, budget))
        .transpose()?;
    let [requires, state, produces] = [requires, state, produces].map(Type::shape);
    Ok(Game {
        tick: EntryPoint { program, requires, state, produces, budget },
        init,
        reload,
        tick_rate: settings.tick_rate,
        host_values: signature.host_values.clone(),
        produced: signature.produced.clone(),
    })
}

/// The Processor that draws a game. The entry requires those of the tick's `state` and `produces`
/// that it reads, with their very types, and produces its outputs.
pub fn compile_view(
    db: &dyn Db,
    package: Package,
    tick: &EntryPoint,
    name: &str,
) -> Result<EntryPoint, CompileError> {
    let item = code_named(db, package, name)?;
    let signature = signature_of(db, item);
    if let Some(written) =
        signature.outputs.iter().find(|output| signature.input(&output.name).is_some())
    {
        let reason = format!(
            "`{name}` has `{}` as an input and as an output, but a view cannot change the game",
            written.name
        );
        return Err(CompileError::BadEntry { name: Some(name.to_owned()), reason });
    }
    let readable = [&tick.state, &tick.produces]
        .into_iter()
        .filter_map(Type::as_record)
        .flat_map(|record| record.fields());
    let read = readable.filter(|field| signature.input(&field.name).is_some()).cloned();
    let with_view_capacity =
        |output: &Field| Field { ty: as_view_output(&output.ty), ..output.clone() };
    compile_wired(
        db,
        package,
        item,
        [read.collect(), Vec::new(), signature.outputs.iter().map(with_view_capacity).collect()],
        tick.budget,
    )
}

/// One call, whose inputs are the entry's `requires` and whose outputs are its `produces`. Each
/// `T[]` input is made large enough for its array in `inputs`. The package's view has the bounds
/// that it is drawn with.
pub fn compile_call(
    db: &dyn Db,
    package: Package,
    name: &str,
    inputs: &serde_json::Value,
    budget: u64,
) -> Result<EntryPoint, CompileError> {
    let item = code_named(db, package, name)?;
    let signature = signature_of(db, item);
    let for_input = |input: &Field| {
        open_capacities(&input.ty, Some(&grown_for_json(&input.ty, &inputs[&*input.name])))
    };
    let is_view = *view_of(db, package) == Some(item);
    let for_outputs = signature.outputs.iter().flat_map(|output| {
        open_capacities(&output.ty, is_view.then(|| as_view_output(&output.ty)).as_ref())
    });
    let capacities: Vec<_> =
        signature.inputs.iter().flat_map(for_input).chain(for_outputs).collect();
    let (program, [inputs, outputs]) = compile_item(db, package, item, &capacities)?;
    let [requires, state, produces] = [inputs, Vec::new(), outputs].map(Type::shape);
    Ok(EntryPoint { program, requires, state, produces, budget })
}

/// An expression, for a debugger. The entry requires the variables, of which one may be called
/// `.`, and produces `value`.
pub fn compile_expression(
    db: &dyn Db,
    package: Package,
    variables: &[Field],
    text: &str,
    budget: u64,
) -> Result<EntryPoint, CompileError> {
    let file = Arc::new(SourceFile { path: "<expression>".into(), text: text.into() });
    let (expr, ranges) = hir::lower_expression(text).map_err(|error| {
        let locate =
            |range: runs_syntax::TextRange| Location { file: file.clone(), range: range.into() };
        CompileError::Source(vec![Diagnostic::of_syntax_error(&error, locate)])
    })?;
    let name = DeclName { package: package.key(db).clone(), qualified: "expression".into() };
    let inference = infer_expression(db, package, &name, variables, &expr);
    let source = SourceMap { file, ranges: ranges.into() };
    refuse_synthetic_errors(db, package, &inference, &source)?;
    let function = lower_expression_function(name, &inference.tables, &expr);
    let produces = ports(&function, &function.outputs, &[]);
    let program = link_located(db, package, Arc::new(function), source)?;
    let [requires, state, produces] = [variables.to_vec(), Vec::new(), produces].map(Type::shape);
    Ok(EntryPoint { program, requires, state, produces, budget })
}

/// What a declaration means: its type, its value or its signature.
pub fn item_type<'db>(db: &'db dyn Db, item: Item<'db>) -> &'db ItemType {
    &infer_header(db, item).item_type
}

/// The IR of a body. It must not be run if it has errors, which leave holes, or type parameters.
pub fn function<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<&'db Arc<Function>> {
    item.kind(db).has_body().then(|| lower_instance(db, item, &[]))
}

/// The declaration that is the tick: the one named, or else the only top-level Network of the
/// package whose game this is.
pub fn tick_of<'db>(
    db: &'db dyn Db,
    package: Package,
    name: Option<&str>,
) -> Result<Item<'db>, CompileError> {
    find_tick(db, package, name).map_err(|reason| match name {
        Some(name) => CompileError::BadEntry { name: Some(name.to_owned()), reason },
        None => {
            let reason = format!("{reason}, or give `runs run` an `--entry`");
            CompileError::BadEntry { name: None, reason }
        }
    })
}

fn code_named<'db>(
    db: &'db dyn Db,
    package: Package,
    name: &str,
) -> Result<Item<'db>, CompileError> {
    find_entry(db, package, name)
        .map_err(|reason| CompileError::BadEntry { name: Some(name.to_owned()), reason })
}

fn signature_of<'db>(db: &'db dyn Db, code: Item<'db>) -> &'db Signature {
    let ItemType::Code(signature) = item_type(db, code) else {
        unreachable!("code has a signature")
    };
    signature
}

/// The program, and its root's inputs and outputs.
fn compile_item<'db>(
    db: &'db dyn Db,
    package: Package,
    item: Item<'db>,
    capacities: &[Option<u32>],
) -> Result<(Arc<runs_ir::Program>, [Vec<Field>; 2]), CompileError> {
    refuse_errors(db, package, [&item.name(db)])?;
    let problems = || body_problems(db, item, capacities);
    if infer_instance(db, item, capacities).report.incomplete || problems().any(Problem::is_error) {
        return Err(CompileError::Source(problems().map(|it| it.locate(db, item)).collect()));
    }
    let function = lower_instance(db, item, capacities);
    let signature = signature_of(db, item);
    let inputs = ports(function, &function.inputs, &signature.inputs);
    let outputs = ports(function, &function.outputs, &signature.outputs);
    Ok((link_located(db, package, function.clone(), item.source(db))?, [inputs, outputs]))
}

fn compile_init(
    db: &dyn Db,
    package: Package,
    name: &str,
    state: &[Field],
    budget: u64,
) -> Result<EntryPoint, CompileError> {
    let item = code_named(db, package, name)?;
    let seed = signature_of(db, item).seed_input(state).cloned();
    compile_wired(db, package, item, [Vec::from_iter(seed), state.to_vec(), Vec::new()], budget)
}

/// It has only the state entries that it names, so that no reload copies the others.
fn compile_reload(
    db: &dyn Db,
    package: Package,
    name: &str,
    state: &[Field],
    budget: u64,
) -> Result<EntryPoint, CompileError> {
    let item = code_named(db, package, name)?;
    let signature = signature_of(db, item);
    let seed = Vec::from_iter(signature.seed_input(state).cloned());
    let is_named =
        |field: &&Field| signature.input(&field.name).or(signature.output(&field.name)).is_some();
    let named = state.iter().filter(is_named).cloned().collect();
    compile_wired(db, package, item, [seed, named, Vec::new()], budget)
}

/// An entry with this `requires`, `state` and `produces` that runs `item`, wired to them by name.
fn compile_wired<'db>(
    db: &'db dyn Db,
    package: Package,
    item: Item<'db>,
    regions: [Vec<Field>; 3],
    budget: u64,
) -> Result<EntryPoint, CompileError> {
    let (inputs, outputs) = (regions[..2].concat(), regions[1..].concat());
    let name = DeclName { package: package.key(db).clone(), qualified: "[game]".into() };
    let inference = infer_wrapper(db, package, &name, &Signature::new(inputs, outputs), item);
    refuse_synthetic_errors(db, package, &inference, &item.source(db))?;
    let function = Arc::new(lower_wrapper(name, &inference.tables));
    let program = link_located(db, package, function, item.source(db))?;
    let [requires, state, produces] = regions.map(Type::shape);
    Ok(EntryPoint { program, requires, state, produces, budget })
}

/// Fails if code that the toolchain made up has errors, or reaches any.
fn refuse_synthetic_errors(
    db: &dyn Db,
    package: Package,
    inference: &Inference,
    source: &SourceMap,
) -> Result<(), CompileError> {
    refuse_errors(db, package, &inference.report.uses)?;
    let found = run_passes(db, package, None, inference);
    let at = |site| Location { file: source.file.clone(), range: source.range(site) };
    let errors = inference.report.problems.iter().chain(&found).filter(|it| it.is_error());
    let errors: Vec<_> = errors.map(|error| error.at(at(error.site))).collect();
    if inference.report.incomplete || !errors.is_empty() {
        return Err(CompileError::Source(errors));
    }
    Ok(())
}

fn link_located(
    db: &dyn Db,
    package: Package,
    root: Arc<Function>,
    source: SourceMap,
) -> Result<Arc<runs_ir::Program>, CompileError> {
    let owner = find(db, package, &root.name).map_or(package, |item| item.package(db));
    link(db, package, root, |item| item.map_or_else(|| source.clone(), |item| item.source(db)))
        .map(Arc::new)
        .map_err(|(item, problem)| match item {
            Some(item) => problem.locate(db, item),
            None => problem.locate_in(db, owner, &source),
        })
        .map_err(|error| CompileError::Source(vec![error]))
}

fn refuse_errors<'a>(
    db: &dyn Db,
    package: Package,
    roots: impl IntoIterator<Item = &'a DeclName>,
) -> Result<(), CompileError> {
    let broken = errors_reached(db, package, roots, |item| is_past_step_limit(db, item));
    if broken.is_empty() {
        return Ok(());
    }
    let mut errors: Vec<_> = broken
        .into_iter()
        .flat_map(|item| item_diagnostics(db, item))
        .filter(Diagnostic::is_error)
        .collect();
    errors
        .sort_by_cached_key(|error| (error.location.file.path.clone(), error.location.range.start));
    errors.dedup();
    Err(CompileError::Source(errors))
}

/// Ports as declared, with the capacities that they have in this function.
fn ports(function: &Function, locals: &[LocalId], declared: &[Field]) -> Vec<Field> {
    let port = |(position, &local): (usize, &LocalId)| {
        let runs_ir::Local { name, ty } = function.local(local).clone();
        declared
            .get(position)
            .map_or(Field::new(name, ty.clone()), |field| Field { ty, ..field.clone() })
    };
    locals.iter().enumerate().map(port).collect()
}
