//! Lexical scope: a symbol table with an undo log, so that leaving a branch costs only its
//! bindings.

use indexmap::IndexMap;
use runs_ir::{Role, Site};
use runs_value::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::InferenceContext;
use crate::access_path::VariableId;
use crate::diagnostic::Code;
use crate::symbol::Symbol;
use crate::tables::NameBinding;

#[derive(Default)]
pub(super) struct Scope {
    names: FxHashMap<Name, ScopeEntry>,
    /// Each name that was bound, with the entry that it shadowed.
    log: Vec<(Name, Option<ScopeEntry>)>,
    /// Names on lines with syntax errors, which those lines may have meant to bind.
    pub(super) maybe_bound: FxHashSet<Name>,
    /// The deferred errors that have been reported, each by its name and the site of its evidence.
    pub(super) reported: FxHashSet<(Name, Site)>,
}

#[derive(Debug, Clone)]
pub(super) enum ScopeEntry {
    Variable(Binding),
    /// Paths have joined that do not agree on this name.
    Error(DeferredError),
}

#[derive(Debug, Clone)]
pub(super) struct Binding {
    pub(super) variable: VariableId,
    pub(super) role: Role,
    pub(super) symbol: Symbol,
    /// How many loops are around it.
    pub(super) depth: usize,
    /// It is in the `from` of the loop at its depth, so a `let` there updates it.
    pub(super) is_carried: bool,
    /// It is bound straight to a call with this one output.
    pub(super) call_output: Option<(Name, Symbol)>,
}

/// An error that is reported only if the name is read.
#[derive(Debug, Clone)]
pub(super) struct DeferredError {
    pub(super) code: Code,
    /// Follows the name in the message.
    pub(super) complaint: String,
    pub(super) evidence: Vec<(Site, String)>,
    /// The variables that some paths bound the name to.
    pub(super) variables: Vec<VariableId>,
}

/// A length of the undo log.
pub(super) struct ScopeMark(usize);

impl Scope {
    pub(super) fn get(&self, name: &str) -> Option<&ScopeEntry> {
        self.names.get(name)
    }

    pub(super) fn binding(&self, name: &str) -> Option<&Binding> {
        match self.get(name)? {
            ScopeEntry::Variable(binding) => Some(binding),
            ScopeEntry::Error(_) => None,
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &Name> {
        self.names.keys()
    }

    pub(super) fn insert(&mut self, name: Name, entry: ScopeEntry) {
        let shadowed = self.names.insert(name.clone(), entry);
        self.log.push((name, shadowed));
    }

    pub(super) fn mark(&self) -> ScopeMark {
        ScopeMark(self.log.len())
    }

    /// Undoes every binding since the mark, and gives the last that each name had.
    pub(super) fn rewind(&mut self, ScopeMark(length): ScopeMark) -> IndexMap<Name, ScopeEntry> {
        let undone = self.log.split_off(length);
        let last =
            undone.iter().map(|(name, _)| (name.clone(), self.names[name].clone())).collect();
        for (name, shadowed) in undone.into_iter().rev() {
            match shadowed {
                Some(entry) => self.names.insert(name, entry),
                None => self.names.remove(&name),
            };
        }
        last
    }
}

impl DeferredError {
    /// `when` is such as "when this is false".
    pub(super) fn unbound(site: Site, when: &str, variables: Vec<VariableId>) -> DeferredError {
        DeferredError {
            code: Code::MaybeUnbound,
            complaint: "may have no value here".to_owned(),
            evidence: vec![(site, format!("it gets none {when}"))],
            variables,
        }
    }
}

impl InferenceContext<'_> {
    /// A binding at the present depth, which is not yet in scope.
    pub(super) fn new_binding(&self, variable: VariableId, role: Role, symbol: Symbol) -> Binding {
        let depth = self.loops.len();
        Binding { variable, role, symbol, depth, is_carried: false, call_output: None }
    }

    /// Brings a name into scope, as an effect of the present statement.
    pub(super) fn bind(&mut self, name: &Name, binding: Binding) {
        let (role, variable) = (binding.role, binding.variable);
        self.effects.bindings.push(NameBinding { name: name.clone(), role, variable });
        self.scope.insert(name.clone(), ScopeEntry::Variable(binding));
    }

    pub(super) fn bind_entry(&mut self, name: Name, entry: ScopeEntry) {
        match entry {
            ScopeEntry::Variable(binding) => self.bind(&name, binding),
            error @ ScopeEntry::Error(_) => self.scope.insert(name, error),
        }
    }
}
