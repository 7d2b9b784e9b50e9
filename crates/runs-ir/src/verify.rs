//! The IR verifier: a type checker for linked programs, with the structural rules beside it.
//!
//! Native code has no type tags and trusts every layout, so IR that breaks a rule could read or
//! write outside its memory. The analyzer is not the only source of IR, since the debugger and the
//! profiler rewrite it, so the code generator verifies whatever it is given. This checks that:
//!
//! - callees come before their callers, and every local, callee, field and output exists;
//! - every statement and expression follows the typing rule in its documentation;
//! - constants and defaults are values of their types, and no type is `Unknown` or a parameter;
//! - jumps and `Remove` are inside what they refer to, and a dispatch leaves its list in place;
//! - nothing calls a test;
//! - the root's ports are fields of the entry's regions.
//!
//! Two rules depend on control flow, and are not checked. A local that is read before it is written
//! is harmless, because the code generator zeroes it. That [`Projection::Present`] is applied only
//! to a present optional, and a member's field is taken only from that member, is left to whoever
//! builds the IR.
//!
//! The time is linear in the size of the program: types, constants and merges share their parts,
//! and each shared part is checked once.
//!
//! [`Projection::Present`]: crate::Projection::Present

mod expression;
mod statement;
mod types;

use runs_value::{Region, Type};
use rustc_hash::FxHashSet;

use self::types::TypeChecks;
use crate::{EntryPoint, Function, FunctionId, FunctionKind, LinkedFunction, LocalId, Program};

/// The first rule that a program breaks.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("in {location}, {problem}")]
pub struct VerifyError {
    /// A function, or the entry point.
    pub location: String,
    pub problem: String,
}

/// The error is a [`VerifyError::problem`].
type Checked<T = ()> = Result<T, String>;

/// Returns a formatted problem unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($problem:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($problem)+));
        }
    }};
}
use ensure;

pub fn verify(entry: &EntryPoint) -> Result<(), VerifyError> {
    verify_changed(entry, |_| true)
}

/// As [`verify`], but skips the functions for which `is_changed` is false. Such a function must
/// have been verified before, with callees whose ports had the same types.
///
/// `is_changed` is called once for each function, in order, and only after its callees have passed.
pub fn verify_changed(
    entry: &EntryPoint,
    mut is_changed: impl FnMut(FunctionId) -> bool,
) -> Result<(), VerifyError> {
    let (program, mut types) = (&*entry.program, TypeChecks::default());
    for (linked, id) in program.functions.iter().zip((0..).map(FunctionId)) {
        let locate = |problem| VerifyError { location: format!("`{}`", linked.code.name), problem };
        check_callees(program, id).map_err(locate)?;
        if is_changed(id) {
            Verifier { program, linked, types: &mut types }.function().map_err(locate)?;
        }
    }
    check_entry(entry, &mut types)
        .map_err(|problem| VerifyError { location: "the entry point".into(), problem })
}

fn check_callees(program: &Program, id: FunctionId) -> Checked {
    let LinkedFunction { code, callees, .. } = &program[id];
    let (declared, linked) = (code.callees.len(), callees.len());
    ensure!(declared == linked, "{linked} of {declared} callees are linked");
    ensure!(callees.iter().all(|&callee| callee < id), "a callee does not come before its caller");
    let calls_test = callees.iter().any(|&callee| program[callee].code.kind == FunctionKind::Test);
    ensure!(!calls_test, "a test is called");
    Ok(())
}

fn check_entry(entry: &EntryPoint, types: &mut TypeChecks) -> Checked {
    let root = &entry.program.functions.last().ok_or("the program has no functions")?.code;
    for ty in Region::ALL.map(|region| entry.ty(region)) {
        ensure!(ty.as_record().is_some(), "a region is a `{ty}`, not a record");
        types.well_formed(ty)?;
    }
    let field = |region, name| Some(&entry.ty(region).as_record()?.field(name)?.1.ty);
    for (ports, otherwise) in [(&root.inputs, Region::Requires), (&root.outputs, Region::Produces)]
    {
        let mut names = FxHashSet::default();
        for port in ports.iter().map(|&port| root.local(port)) {
            let name = &*port.name;
            ensure!(names.insert(name), "two ports share the field `{name}`");
            let found = field(Region::State, name).or_else(|| field(otherwise, name));
            expect("a port", &port.ty, found.ok_or_else(|| format!("`{name}` has no field"))?)?;
        }
        let mut state = entry.state.as_record().into_iter().flat_map(|record| record.fields());
        if let Some(unwired) = state.find(|field| !names.contains(&*field.name)) {
            return Err(format!("the state `{}` is not both an input and an output", unwired.name));
        }
    }
    Ok(())
}

/// Verifies one function, whose callees have passed.
struct Verifier<'a, 'p> {
    program: &'p Program,
    linked: &'p LinkedFunction,
    types: &'a mut TypeChecks,
}

impl<'p> Verifier<'_, 'p> {
    fn function(&mut self) -> Checked {
        let Function { locals, inputs, outputs, body, .. } = &*self.linked.code;
        locals.iter().try_for_each(|local| self.types.well_formed(&local.ty))?;
        let mut ports = FxHashSet::default();
        for &port in inputs.iter().chain(outputs) {
            self.local(port)?;
            ensure!(ports.insert(port), "local {} is a port twice", port.0);
        }
        self.block(body, statement::Enclosing::default())
    }

    fn local(&self, id: LocalId) -> Checked<&'p Type> {
        let local = self.linked.code.locals.get(id.0 as usize);
        local.map(|local| &local.ty).ok_or_else(|| format!("there is no local {}", id.0))
    }
}

fn expect(what: &str, found: &Type, expected: &Type) -> Checked {
    ensure!(found == expected, "{what} is a `{found}`, not a `{expected}`");
    Ok(())
}
