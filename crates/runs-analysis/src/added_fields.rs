//! Propagates the fields that an `extend` added through code that was written without them.
//!
//! A shape that has all the fields which a record had before it was extended can stand in for it
//! both ways, so code that uses the shape may move, copy and return those records freely. This pass
//! rewrites a linked program so that the added fields go along, hidden at the end of the shape's
//! own.
//!
//! It is a context-sensitive abstract interpretation, which specializes each function to the
//! abstract values of its arguments. The abstract value is a [`Provenance`]: what a value hides,
//! and where that may have been lost. A loss is an error once it reaches an output of the root that
//! has the field.

mod access;
mod expression;
mod overwrite;
mod part;
mod provenance;
mod statement;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use runs_ir::{FunctionId, LinkedFunction, Program, Site};
use runs_value::{Name, Type};
use rustc_hash::FxHashMap;

use self::provenance::{Cause, Loss, Provenance};
use self::statement::FunctionRewriter;
use crate::diagnostic::{Anchor, Code, Problem};
use crate::stack::ensure_query_stack;

/// Records of records, and calls that fan out, can make the work exponential in the source.
const MAX_STEPS: usize = 1 << 23;

/// The problem is at a site of the root.
pub(crate) fn propagate_added_fields(program: Program) -> Result<Program, Box<Problem>> {
    let mut pass = Propagation {
        original: &program,
        functions: Vec::new(),
        versions: FxHashMap::default(),
        specialized: FxHashMap::default(),
        hides_anything: false,
        root_site: Site(0),
        fuel: Fuel::default(),
    };
    let inputs = vec![Provenance::default(); program[program.root()].code.inputs.len()];
    match pass.specialize(program.root(), inputs) {
        Ok(_) if !pass.hides_anything => Ok(program),
        Ok(_) => Ok(remove_unreachable(pass.functions)),
        Err(failure) => Err(failure.into_problem(&program, pass.root_site).into()),
    }
}

struct Propagation<'p> {
    original: &'p Program,
    /// The new ones. Some were made for provenances that have grown since, and are not called.
    functions: Vec<LinkedFunction>,
    /// The new functions for each original.
    versions: FxHashMap<FunctionId, Vec<FunctionId>>,
    specialized: FxHashMap<(FunctionId, Vec<Provenance>), Rc<Specialized>>,
    hides_anything: bool,
    /// The statement of the root that is being followed.
    root_site: Site,
    fuel: Fuel,
}

/// A new function, as its callers see it.
struct Specialized {
    id: FunctionId,
    inputs: Vec<Type>,
    outputs: Vec<Provenance>,
}

#[derive(Default)]
struct Fuel(Cell<usize>);

enum Failure {
    Lost {
        output: Name,
        field: Name,
        loss: Loss,
    },
    /// Added fields of this name and of two types meet in one value.
    Clash(Name),
    OutOfFuel,
}

impl Propagation<'_> {
    fn specialize(
        &mut self,
        original: FunctionId,
        inputs: Vec<Provenance>,
    ) -> Result<Rc<Specialized>, Failure> {
        let key = (original, inputs);
        if let Some(known) = self.specialized.get(&key) {
            return Ok(known.clone());
        }
        let (code, callees, outputs) =
            ensure_query_stack(|| FunctionRewriter::new(self, original, &key.1).rewrite())?;
        let inputs = code.inputs.iter().map(|&input| code.local(input).ty.clone()).collect();
        // Most differences between provenances make none to the code.
        let versions = self.versions.entry(original).or_default();
        self.fuel.take(versions.len())?;
        let known = versions.iter().copied().find(|id| {
            let other = &self.functions[id.0 as usize];
            *other.code == code && other.callees == callees
        });
        let id = known.unwrap_or(FunctionId(self.functions.len() as u32));
        if known.is_none() {
            let source = self.original[original].source.clone();
            self.functions.push(LinkedFunction { code: Arc::new(code), callees, source });
            versions.push(id);
        }
        let specialized = Rc::new(Specialized { id, inputs, outputs });
        self.specialized.insert(key, specialized.clone());
        Ok(specialized)
    }
}

impl Fuel {
    fn take(&self, steps: usize) -> Result<(), Failure> {
        self.0.set(self.0.get() + steps);
        if self.0.get() > MAX_STEPS { Err(Failure::OutOfFuel) } else { Ok(()) }
    }
}

impl Failure {
    fn into_problem(self, program: &Program, site: Site) -> Problem {
        let (output, field, Loss { cause, at }) = match self {
            Failure::Lost { output, field, loss } => (output, field, loss),
            Failure::Clash(field) => {
                let message = format!(
                    "records whose added fields `{field}` have different types meet in one value"
                );
                return Problem::new(Code::BadVariant, site, message).help("rename one of the two");
            }
            Failure::OutOfFuel => {
                let message = "following the fields that `extend` adds takes too many steps here";
                return Problem::new(Code::LimitExceeded, site, message);
            }
        };
        let name = &program[at.function].code.name;
        let (reason, label) = match cause {
            Cause::Rebuilt => ("makes records from the fields of others", "a field is read here"),
            Cause::Overwritten => ("puts another record in the place of one", "it is written here"),
            Cause::Stored => ("keeps them in a shape that lacks it", "it is left behind here"),
        };
        let message = format!(
            "it cannot be known which `{field}` belongs to which record of `{output}`: `{name}` {reason}"
        );
        Problem::new(Code::BadVariant, site, message)
            .related(Anchor::Within(name.clone(), at.site), label)
            .note("an added field follows a record that is moved, copied, or changed by `with` or field by field")
            .help(format!(
                "`extend` the narrower shape with `{field}` too, or `[replace]` `{name}` with code that uses the whole record"
            ))
    }
}

/// The last function and all that it calls, in their order.
fn remove_unreachable(functions: Vec<LinkedFunction>) -> Program {
    let mut is_reached = vec![false; functions.len()];
    is_reached[functions.len() - 1] = true;
    for (position, function) in functions.iter().enumerate().rev() {
        if is_reached[position] {
            function.callees.iter().for_each(|callee| is_reached[callee.0 as usize] = true);
        }
    }
    let (mut kept, mut new_ids) = (Vec::new(), Vec::new());
    for (mut function, is_reached) in functions.into_iter().zip(is_reached) {
        new_ids.push(FunctionId(kept.len() as u32));
        if is_reached {
            function.callees.iter_mut().for_each(|callee| *callee = new_ids[callee.0 as usize]);
            kept.push(function);
        }
    }
    Program { functions: kept }
}
