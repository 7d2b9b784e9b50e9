//! Branches, and the join of their scopes and flow states.
//!
//! A branch is not a scope. A name that branches bind differently gets a new variable, which each
//! branch sets as it ends, as in the construction of SSA form.

use indexmap::{IndexMap, IndexSet};
use runs_ir::{Role, Site};
use runs_value::{Name, Type};

use super::InferenceContext;
use super::flow::FlowState;
use super::scope::{Binding, DeferredError, ScopeEntry};
use crate::access_path::VariableId;
use crate::diagnostic::Code;
use crate::hir;
use crate::shapes::join;
use crate::stack::ensure_stack;
use crate::tables::{ImplicitCopy, Join};

/// The paths through an `if`, a guard or a set of arcs that have been inferred so far.
#[derive(Default)]
pub(super) struct Branches(Vec<Branch>);

struct Branch {
    /// Among all the branches, those that never reach the join included.
    position: usize,
    site: Site,
    /// Such as "when this is false".
    label: &'static str,
    flow: FlowState,
    bound: IndexMap<Name, ScopeEntry>,
}

impl InferenceContext<'_> {
    /// Adds a branch that is taken if its condition holds, which must have been inferred. Whatever
    /// is inferred next knows that it did not hold.
    pub(super) fn add_branch(
        &mut self,
        branches: &mut Branches,
        site: Site,
        condition: Option<&hir::Expr>,
        body: impl FnOnce(&mut Self),
    ) {
        let mut otherwise = self.fork_flow();
        if let Some(condition) = condition {
            otherwise.facts.extend(self.facts_if(condition, false));
            self.flow.facts.extend(self.facts_if(condition, true));
        }
        self.infer_branch(branches, (site, "in this branch"), body);
        self.flow = otherwise;
    }

    /// Adds the branch that is taken if no other is, and enters their join under `site`.
    pub(super) fn join_branches(
        &mut self,
        site: Site,
        mut branches: Branches,
        last: (Site, &'static str),
        otherwise: impl FnOnce(&mut Self),
    ) {
        self.infer_branch(&mut branches, last, otherwise);
        let Branches(mut branches) = branches;
        let first_site = branches[0].site;
        branches.retain(|branch| !branch.flow.unreachable);
        for (branch, next) in branches.iter().zip(branches.iter().cycle().skip(1)) {
            self.track_unassigned_paths(&branch.flow, &next.flow, (branch.site, branch.label));
        }
        let mut binders = IndexMap::<_, Vec<_>>::new();
        for (position, branch) in branches.iter().enumerate() {
            for name in branch.bound.keys() {
                binders.entry(name.clone()).or_default().push(position);
            }
        }
        let mut copies = Vec::new();
        for (name, binders) in binders {
            let entry = match self.partly_bound(&name, binders, &branches) {
                Some(error) => ScopeEntry::Error(error),
                None => self.join_name(&name, first_site, &mut branches, &mut copies),
            };
            self.bind_entry(name, entry);
        }
        let start = FlowState { unreachable: true, ..self.flow.clone() };
        self.flow = branches.iter().fold(start, |flow, branch| flow.meet(&branch.flow));

        let bindings = std::mem::take(&mut self.effects.bindings);
        if !bindings.is_empty() {
            self.tables.joins.insert(site, Join { copies, bindings });
        }
    }

    fn infer_branch(
        &mut self,
        Branches(branches): &mut Branches,
        (site, label): (Site, &'static str),
        body: impl FnOnce(&mut Self),
    ) {
        let mark = self.scope.mark();
        ensure_stack(|| body(self));
        let (flow, bound) = (self.fork_flow(), self.scope.rewind(mark));
        branches.push(Branch { position: branches.len(), site, label, flow, bound });
    }

    /// The error for a name that only some branches bind, and that was no variable before. The
    /// branches that leave it alone all say the same, so this asks only the first of them.
    fn partly_bound(
        &self,
        name: &Name,
        mut binders: Vec<usize>,
        branches: &[Branch],
    ) -> Option<DeferredError> {
        let other = (0..branches.len()).find(|&at| binders.get(at) != Some(&at));
        let other = other.filter(|_| self.scope.binding(name).is_none())?;
        binders.insert(other, other);
        self.bindings_after(name, binders.into_iter().map(|at| &branches[at])).err()
    }

    /// The binding of a name as each branch ends, and the distinct variables among those.
    fn bindings_after<'b>(
        &self,
        name: &Name,
        branches: impl Iterator<Item = &'b Branch>,
    ) -> Result<(Vec<Binding>, Vec<VariableId>), DeferredError> {
        let entries: Vec<_> = branches.map(|it| (self.entry_after(it, name), it)).collect();
        let variables = entries.iter().flat_map(|(entry, _)| entry).flat_map(|entry| match entry {
            ScopeEntry::Variable(binding) => std::slice::from_ref(&binding.variable),
            ScopeEntry::Error(error) => &error.variables,
        });
        let variables = Vec::from_iter(variables.copied().collect::<IndexSet<_>>());
        let bindings = entries.into_iter().map(|(entry, branch)| match entry {
            Some(ScopeEntry::Variable(binding)) => Ok(binding),
            Some(ScopeEntry::Error(error)) => {
                Err(DeferredError { variables: variables.clone(), ..error })
            }
            None => Err(DeferredError::unbound(branch.site, branch.label, variables.clone())),
        });
        Ok((bindings.collect::<Result<_, _>>()?, variables))
    }

    fn join_name(
        &mut self,
        name: &Name,
        site: Site,
        branches: &mut [Branch],
        copies: &mut Vec<(usize, ImplicitCopy)>,
    ) -> ScopeEntry {
        let (mut bindings, variables) = match self.bindings_after(name, branches.iter()) {
            Ok(found) => found,
            Err(error) => return ScopeEntry::Error(error),
        };
        for pair in bindings.windows(2) {
            self.record_match(pair[0].symbol.clone(), pair[1].symbol.clone());
        }
        let agreed = bindings.windows(2).all(|pair| pair[0].call_output == pair[1].call_output);
        let call_output = bindings[0].call_output.clone().filter(|_| agreed);
        if variables.len() == 1 {
            return ScopeEntry::Variable(Binding { call_output, ..bindings.swap_remove(0) });
        }

        let mut values = Vec::new();
        for (binding, branch) in bindings.iter().zip(branches.iter_mut()) {
            std::mem::swap(&mut self.flow, &mut branch.flow);
            let value = self.implicit_read(branch.site, binding.variable);
            values.push(self.narrow(value));
            std::mem::swap(&mut self.flow, &mut branch.flow);
        }
        let mut ty = Type::Never;
        for (position, value) in values.iter().enumerate() {
            let Some(joined) = join(&ty, &value.ty) else {
                let sides = [(&branches[0], &ty), (&branches[position], &value.ty)];
                let evidence = sides.map(|(it, ty)| (it.site, format!("`{ty}` {}", it.label)));
                let complaint = format!("is `{ty}` on one path and `{}` on another", value.ty);
                let (code, evidence) = (Code::TypeMismatch, evidence.into());
                return ScopeEntry::Error(DeferredError { code, complaint, evidence, variables });
            };
            ty = joined;
        }

        let merged = self.add_growing_variable(name, site, &ty);
        let ty = self.tables[merged].ty.clone();
        for (value, branch) in values.into_iter().zip(branches) {
            self.add_dependencies(merged, &value);
            let value = self.convert(value, &ty).id;
            copies.push((branch.position, ImplicitCopy { to: merged, value }));
        }
        self.variables[merged].merges = variables;
        let binding = self.new_binding(merged, Role::Local, bindings.swap_remove(0).symbol);
        ScopeEntry::Variable(Binding { call_output, ..binding })
    }

    /// What a name means as a branch ends. An output that is not assigned by then means nothing.
    fn entry_after(&self, branch: &Branch, name: &Name) -> Option<ScopeEntry> {
        let entry = branch.bound.get(name).or_else(|| self.scope.get(name))?;
        if let ScopeEntry::Variable(Binding { variable, .. }) = entry
            && let Some(assigned) = branch.flow.assigned.get(variable)
            && assigned.first_gap(&self.tables[*variable].ty).is_some()
        {
            return None;
        }
        Some(entry.clone())
    }
}
