//! Definite assignment: every part of an output is assigned before it is read, and by the end.
//!
//! It is a forward must-analysis over the lattice [`Assigned`], which follows fields, constant
//! indices, and loops that count through a whole list.

mod lattice;

use runs_ir::Site;
use runs_value::Type;

pub(super) use self::lattice::Assigned;
use self::lattice::{Key, display_path};
use super::InferenceContext;
use super::flow::FlowState;
use super::operand::Operand;
use crate::access_path::{AccessPath, IndexTerm, Projection, VariableId};
use crate::diagnostic::{Anchor, Code, FixKind, Problem};

/// A path that left less of an output assigned than another path did. An error points at it.
pub(super) struct UnassignedPath {
    output: VariableId,
    assigned: Assigned,
    elsewhere: Assigned,
    site: Site,
    label: &'static str,
}

/// Why an output must be assigned by now.
#[derive(Clone, Copy)]
enum Use {
    Read(Site),
    /// The body has ended. The site is the output's declaration.
    End(Site),
    Return(Site),
}

impl InferenceContext<'_> {
    pub(super) fn mark_assigned(&mut self, place: &AccessPath, site: Site) {
        let output = place.variable;
        if !self.flow.assigned.contains_key(&output) {
            return;
        }
        let (keys, is_whole) = self.keys(place);
        if is_whole {
            let copied = self.flow.assigned.get_mut(&output).map_or(0, |it| it.set(&keys));
            self.spend_flow_steps(copied);
        } else if !self.type_at(output, &keys).as_list().is_some_and(|it| it.bound.is_exact()) {
            // Reaching inside an optional or a list of variable length reads it.
            self.require_assigned(output, &keys, Use::Read(site));
        }
    }

    /// Reports a read of an output that may not be assigned yet.
    pub(super) fn check_assigned(&mut self, read: &Operand) {
        if let Some(place) = read.place().filter(|it| self.flow.assigned.contains_key(&it.variable))
        {
            let (keys, _) = self.keys(place);
            self.require_assigned(place.variable, &keys, Use::Read(read.site()));
        }
    }

    /// Reports an output that may not be assigned when the body ends. `site` declares it.
    pub(super) fn check_assigned_at_end(&mut self, output: VariableId, site: Site) {
        self.require_assigned(output, &[], Use::End(site));
    }

    pub(super) fn check_assigned_at_return(&mut self, output: VariableId, site: Site) {
        self.require_assigned(output, &[], Use::Return(site));
    }

    /// Remembers each output of which the path to `flow` assigned other parts than that to `other`.
    pub(super) fn track_unassigned_paths(
        &mut self,
        flow: &FlowState,
        other: &FlowState,
        (site, label): (Site, &'static str),
    ) {
        for (&output, assigned) in &flow.assigned {
            if let Some(elsewhere) = other.assigned.get(&output).filter(|&it| it != assigned) {
                let (assigned, elsewhere) = (assigned.clone(), elsewhere.clone());
                let path = UnassignedPath { output, assigned, elsewhere, site, label };
                self.outputs.unassigned_paths.push(path);
            }
        }
    }

    /// Reports a part of an output that is not assigned on every path to here, once for each
    /// output.
    fn require_assigned(&mut self, output: VariableId, part: &[Key], usage: Use) {
        let Some(assigned) = self.flow.assigned.get(&output) else { return };
        let gap_in = |assigned: &Assigned, path: &[Key]| {
            let assigned = path.iter().fold(assigned.clone(), |assigned, &key| assigned.part(key));
            assigned.first_gap(self.type_at(output, path))
        };
        let Some(gap) = gap_in(assigned, part) else { return };
        if self.flow.unreachable
            || self.outputs.suppressed.contains(&output)
            || !self.is_within_flow_budget()
        {
            return;
        }
        let gap = [part, &gap].concat();
        let variable = &self.tables[output];
        let (path, ty) = display_path(&gap, &variable.ty);
        let name = format!("{}{path}", variable.name);
        let fix_kind = FixKind::SetOutput { place: name.clone(), ty: ty.clone() };
        let cause = self.outputs.unassigned_paths.iter().find(|path| {
            let is_missing = |assigned| gap_in(assigned, &gap).is_some();
            path.output == output && is_missing(&path.assigned) && !is_missing(&path.elsewhere)
        });
        let (site, complaint) = match (usage, cause) {
            (Use::Read(site), None) => (site, "is read before it is set"),
            (Use::Read(site), Some(_)) => (site, "is read, but is not set on every path to here"),
            (Use::Return(site), None) => (site, "is not set before this `return`"),
            (Use::Return(site), Some(_)) => (site, "is not set on every path to this `return`"),
            (Use::End(site), None)
                if !self.outputs.written.contains(&output) || !gap.is_empty() =>
            {
                (site, "is never set")
            }
            (Use::End(site), _) => (site, "is not set on every path"),
        };
        let message = format!("the output `{name}` {complaint}");
        let is_result = self.outputs.results[..] == [output];
        let or_return = if is_result && gap.is_empty() { " or `return ...`" } else { "" };
        let mut problem = Problem::new(Code::UnassignedOutput, site, message)
            .fix_kind(fix_kind)
            .help(match is_result && self.outputs.has_return {
                true => "end every path with `return` and a value".to_owned(),
                false => format!("set it on every path, as in `output {name} = ...`{or_return}"),
            });
        if let Some(path) = cause {
            problem = problem.related(Anchor::Here(path.site), format!("not set {}", path.label));
        }
        self.outputs.suppressed.insert(output);
        self.report(problem);
    }

    /// As much of a place as can be tracked, and whether that is all of it.
    fn keys(&self, place: &AccessPath) -> (Vec<Key>, bool) {
        let mut keys = Vec::new();
        for step in &place.steps {
            let list = self.type_at(place.variable, &keys).as_list();
            let length =
                list.filter(|list| list.bound.is_exact()).map(|list| list.bound.capacity());
            let key = match (step, length) {
                (Projection::Field(position), _) => Some(Key::Field(*position)),
                (Projection::Index(IndexTerm::Integer(index)), Some(_)) => {
                    Some(Key::Element(*index as u32))
                }
                (Projection::Index(IndexTerm::Read(index)), Some(length))
                    if index.steps.is_empty() =>
                {
                    let mut counters = self.loops.iter().flat_map(|it| &it.counters);
                    counters.find(|it| it.variable == index.variable).map(|counter| {
                        Key::AtVariable {
                            variable: index.variable,
                            covers: counter.counts_to == Some(length.into()),
                        }
                    })
                }
                _ => None,
            };
            let Some(key) = key else { return (keys, false) };
            keys.push(key);
        }
        (keys, true)
    }

    fn type_at(&self, variable: VariableId, path: &[Key]) -> &Type {
        path.iter().fold(&self.tables[variable].ty, |ty, key| match (key, ty) {
            (Key::Field(position), Type::Record(record)) => &record.fields()[*position].ty,
            (_, Type::List(list)) => &list.element,
            _ => &Type::Unknown,
        })
    }
}
