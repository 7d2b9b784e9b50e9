//! Instantiating a callee at the capacities of the lists that it is given (monomorphization).
//!
//! The capacity of a `T[]` output is learnt by inferring the callee's body again. That callee may
//! do the same with its own, so a few lines could ask for exponentially many instances.

use runs_ir::{Instance, Site};
use runs_value::{Bound, Type};
use rustc_hash::FxHashSet;

use super::call::Callee;
use super::operand::Operand;
use super::{InferenceContext, infer_instance};
use crate::db::Db;
use crate::definition::Signature;
use crate::diagnostic::{Anchor, Code, Problem};
use crate::game::{as_view_output, view_of};
use crate::items::Item;
use crate::shapes::{map_open_bounds, open_capacities};
use crate::tables::Inference;

/// How many instances of one Processor are inferred or compiled.
pub(crate) const MAX_INSTANCES: usize = 1024;

/// The instances that a body has asked for.
#[derive(Default)]
pub(super) struct Instantiations {
    requested: FxHashSet<Instance>,
    /// See [`Inference::instantiation_chains`](crate::tables::Inference::instantiation_chains).
    pub(super) chains: usize,
}

pub(super) struct Instantiation {
    /// A position in [`Tables::callees`](crate::tables::Tables::callees).
    pub(super) callee: usize,
    /// Each coerced to its input.
    pub(super) arguments: Vec<Operand>,
    pub(super) output_types: Vec<Type>,
}

impl<'db> InferenceContext<'db> {
    /// A `T[]` input has its argument's capacity, and a `T[]` output that of its place, where
    /// `places` has a type for it. In a test, the view's other outputs hold what they do in a game.
    pub(super) fn instantiate(
        &mut self,
        callee: &Callee<'db>,
        arguments: Vec<Operand>,
        places: &[Option<Type>],
        site: Site,
    ) -> Instantiation {
        let Signature { inputs, outputs, .. } = callee.signature;
        let (mut capacities, mut passed) = (Vec::new(), Vec::new());
        for (input, argument) in inputs.iter().zip(arguments) {
            let own = open_capacities(&input.ty, Some(&argument.ty));
            let ty = callee.substitute(with_capacities(&input.ty, &mut own.iter().copied()));
            let origin = Anchor::Part(callee.name.clone(), input.name.clone());
            passed.push(self.coerce_for(argument, &ty, Some((origin, "for this input"))));
            capacities.extend(own);
        }
        let for_inputs = capacities.len();
        let is_view = self.test.is_some() && *view_of(self.db, self.package) == Some(callee.item);
        for (position, output) in outputs.iter().enumerate() {
            let drawn = is_view.then(|| as_view_output(&output.ty));
            let place = places.get(position).and_then(Option::as_ref).or(drawn.as_ref());
            capacities.extend(open_capacities(&output.ty, place));
        }

        let is_left_to_callee = capacities[for_inputs..].contains(&None);
        let instance = Instance {
            name: callee.name.clone(),
            capacities,
            type_arguments: callee.type_arguments.clone(),
        };
        let is_inferred = is_left_to_callee && !self.shares_cycle_with(callee.item);
        let types = is_inferred.then(|| self.inferred_outputs(callee, &instance, site)).flatten();
        let output_types = types.unwrap_or_else(|| {
            let mut capacities = instance.capacities[for_inputs..].iter().copied();
            outputs.iter().map(|output| with_capacities(&output.ty, &mut capacities)).collect()
        });
        let output_types = output_types.into_iter().map(|ty| callee.substitute(ty)).collect();
        let (callee, _) = self.tables.callees.insert_full(instance);
        Instantiation { callee, arguments: passed, output_types }
    }

    /// The types of the outputs, with their type parameters still in them, unless it would take too long to learn them.
    pub(super) fn inferred_outputs(
        &mut self,
        callee: &Callee<'db>,
        wanted: &Instance,
        site: Site,
    ) -> Option<Vec<Type>> {
        let (default_types, default_chains) = instance_outputs(self.db, callee.item, Vec::new());
        if wanted.capacities.iter().all(Option::is_none) {
            return Some(default_types.clone());
        }
        if ![*default_chains, self.instantiations.chains].contains(&usize::MAX) {
            let (types, chains) = instance_outputs(self.db, callee.item, wanted.capacities.clone());
            if *chains <= MAX_INSTANCES {
                let is_new = self.instantiations.requested.insert(wanted.clone());
                self.instantiations.chains += if is_new { (*chains).max(1) } else { 0 };
                return Some(types.clone());
            }
            self.report(too_many_instances(site, &format!("what `{}` calls", callee.name)));
        }
        (self.instantiations.chains, self.report.incomplete) = (usize::MAX, true);
        None
    }
}

/// Gives each `T[]` of a type the next capacity, where there is one.
pub(super) fn with_capacities(
    ty: &Type,
    capacities: &mut impl Iterator<Item = Option<u32>>,
) -> Type {
    map_open_bounds(ty, &mut |default| Bound::Open(capacities.next().flatten().unwrap_or(default)))
}

pub(crate) fn too_many_instances(site: Site, subject: &str) -> Problem {
    let message =
        format!("{subject} is given more than {MAX_INSTANCES} different sizes of list, or types");
    Problem::new(Code::LimitExceeded, site, message)
        .help("write `T[max: N]` in place of some `T[]`")
}

/// A query of its own, so that a caller is inferred again only if an edit changes these.
#[salsa::tracked]
fn instance_outputs<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    capacities: Vec<Option<u32>>,
) -> (Vec<Type>, usize) {
    let Inference { tables, instantiation_chains, .. } = infer_instance(db, item, &capacities);
    (
        tables.outputs.iter().map(|&output| tables[output].ty.clone()).collect(),
        *instantiation_chains,
    )
}
