//! Choosing among paths, and joining them again.
//!
//! A choice is not a scope. A name that its paths bind differently gets a new local, which each
//! path sets as it ends.

use indexmap::{IndexMap, IndexSet};
use runs_ir::{Arm, Block, Expr, Name, Role, Site, Step, Stmt, StmtKind, Type};

use super::Checker;
use super::flow::{Flow, Shortfall, facts_if};
use super::scope::{Dispute, Entry, Variable};
use crate::diagnostic::Code;
use crate::shapes::join;

/// An `if`, a guard or a set of arcs, while its paths are being checked.
#[derive(Default)]
pub(super) struct Choice {
    tests: Vec<(Site, Option<Step>, Expr)>,
    paths: Vec<Path>,
}

struct Path {
    site: Site,
    /// Such as "when this is false".
    label: &'static str,
    block: Block,
    flow: Flow,
    bound: IndexMap<Name, Entry>,
}

impl Choice {
    pub(super) fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.tests.iter().map(|(_, _, condition)| condition)
    }
}

impl Checker<'_> {
    /// Adds a path that is taken if `condition` holds. Whatever is checked next knows that it did not.
    pub(super) fn add_arm(
        &mut self,
        choice: &mut Choice,
        (site, step, condition): (Site, Option<Step>, Expr),
        body: impl FnOnce(&mut Self),
    ) {
        let mut otherwise = self.flow.clone();
        otherwise.facts.extend(facts_if(&condition, false));
        self.flow.facts.extend(facts_if(&condition, true));
        choice.tests.push((site, step, condition));
        choice.paths.push(self.path(site, "in this branch", body));
        self.flow = otherwise;
    }

    /// Adds the path that is taken if no other is, and joins them all.
    pub(super) fn finish_choice(
        &mut self,
        Choice { tests, mut paths }: Choice,
        (site, label): (Site, &'static str),
        otherwise: impl FnOnce(&mut Self),
    ) -> StmtKind {
        paths.push(self.path(site, label, otherwise));
        let first_site = paths[0].site;
        let mut arriving: Vec<_> = paths.iter_mut().filter(|path| !path.flow.unreachable).collect();
        self.note_shortfalls(&arriving);
        let names: IndexSet<_> =
            arriving.iter().flat_map(|path| path.bound.keys()).cloned().collect();
        for name in names {
            let entry = self.join_name(&name, first_site, &mut arriving);
            self.scope.bind(name, entry);
        }
        let start = Flow { unreachable: true, ..self.flow.clone() };
        self.flow = arriving.iter().fold(start, |flow, path| flow.meet(&path.flow));

        let mut blocks = paths.into_iter().map(|path| path.block);
        let arm = |((site, step, condition), body)| Arm { site, step, condition, body };
        let arms = tests.into_iter().zip(blocks.by_ref()).map(arm).collect();
        StmtKind::If { arms, otherwise: blocks.next().unwrap_or_default() }
    }

    fn path(&mut self, site: Site, label: &'static str, body: impl FnOnce(&mut Self)) -> Path {
        let mark = self.scope.mark();
        let block = self.collect(body);
        Path { site, label, block, flow: self.flow.clone(), bound: self.scope.rewind(mark) }
    }

    fn note_shortfalls(&mut self, paths: &[&mut Path]) {
        for (path, next) in paths.iter().zip(paths.iter().cycle().skip(1)) {
            for (&output, assigned) in &path.flow.assigned {
                let elsewhere = next.flow.assigned.get(&output).filter(|&other| other != assigned);
                self.outputs.shortfalls.extend(elsewhere.map(|elsewhere| Shortfall {
                    output,
                    assigned: assigned.clone(),
                    elsewhere: elsewhere.clone(),
                    site: path.site,
                    label: path.label,
                }));
            }
        }
    }

    fn join_name(&mut self, name: &Name, site: Site, paths: &mut [&mut Path]) -> Entry {
        let entries: Vec<_> = paths.iter().map(|path| self.entry_after(path, name)).collect();
        let locals = entries.iter().flatten().flat_map(|entry| match entry {
            Entry::Variable(variable) => std::slice::from_ref(&variable.local),
            Entry::Disputed(dispute) => &dispute.locals,
        });
        let locals: Vec<_> = locals.copied().collect::<IndexSet<_>>().into_iter().collect();

        let mut variables = Vec::new();
        for (entry, path) in entries.into_iter().zip(paths.iter()) {
            match entry {
                Some(Entry::Variable(variable)) => variables.push(variable),
                Some(Entry::Disputed(dispute)) => {
                    return Entry::Disputed(Dispute { locals, ..dispute });
                }
                None => return Entry::Disputed(Dispute::unbound(path.site, path.label, locals)),
            }
        }
        variables
            .windows(2)
            .for_each(|pair| self.tie(pair[0].symbol.clone(), pair[1].symbol.clone()));
        let agreed = variables.windows(2).all(|pair| pair[0].call_output == pair[1].call_output);
        let call_output = variables[0].call_output.clone().filter(|_| agreed);
        if locals.len() == 1 {
            return Entry::Variable(Variable { call_output, ..variables.swap_remove(0) });
        }

        let values: Vec<_> = (variables.iter().zip(paths.iter_mut()))
            .map(|(variable, path)| {
                std::mem::swap(&mut self.flow, &mut path.flow);
                let value = self.narrow(self.locals.read(variable.local, path.site));
                std::mem::swap(&mut self.flow, &mut path.flow);
                value
            })
            .collect();
        let mut ty = Type::Never;
        for (position, value) in values.iter().enumerate() {
            let Some(joined) = join(&ty, &value.ty) else {
                let sides = [(&paths[0], &ty), (&paths[position], &value.ty)];
                let evidence =
                    sides.map(|(path, ty)| (path.site, format!("`{ty}` {}", path.label)));
                let complaint = format!("is `{ty}` on one path and `{}` on another", value.ty);
                let (code, evidence) = (Code::TypeMismatch, evidence.into());
                return Entry::Disputed(Dispute { code, complaint, evidence, locals });
            };
            ty = joined;
        }

        let merged = self.growing_local(name, site, &ty);
        let ty = self.locals[merged].ty.clone();
        for (value, path) in values.into_iter().zip(paths) {
            self.locals.derive(merged, &value);
            let kind = StmtKind::Assign { place: merged.into(), value: self.convert(value, &ty) };
            path.block.push(Stmt { site: path.site, step: None, kind });
        }
        self.locals.traits(merged).merges = locals;
        let variable = self.variable(merged, Role::Local, variables.swap_remove(0).symbol);
        Entry::Variable(Variable { call_output, ..variable })
    }

    /// What a name means as a path ends. An output that is not set by then means nothing.
    fn entry_after(&self, path: &Path, name: &Name) -> Option<Entry> {
        let entry = path.bound.get(name).or_else(|| self.scope.get(name))?;
        if let Entry::Variable(Variable { local, .. }) = entry
            && let Some(assigned) = path.flow.assigned.get(local)
            && assigned.first_gap(&self.locals[*local].ty).is_some()
        {
            return None;
        }
        Some(entry.clone())
    }
}

impl Dispute {
    pub(super) fn unbound(site: Site, when: &str, locals: Vec<runs_ir::LocalId>) -> Dispute {
        Dispute {
            code: Code::MaybeUnbound,
            complaint: "may have no value here".to_owned(),
            evidence: vec![(site, format!("it gets none {when}"))],
            locals,
        }
    }
}
