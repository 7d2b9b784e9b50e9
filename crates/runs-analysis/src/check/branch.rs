//! Choosing among paths, and joining them again.
//!
//! A choice is not a scope. A name that its paths bind differently gets a new local, which each
//! path sets as it ends.

use indexmap::{IndexMap, IndexSet};
use runs_ir::{Arm, Block, Expr, LocalId, Name, Role, Site, Step, Stmt, StmtKind, Type};

use super::Checker;
use super::flow::{Flow, Shortfall};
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
        let mut otherwise = self.fork_flow();
        otherwise.facts.extend(self.facts_if(&condition, false));
        self.flow.facts.extend(self.facts_if(&condition, true));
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
        let mut binders = IndexMap::<_, Vec<_>>::new();
        for (position, path) in arriving.iter().enumerate() {
            path.bound
                .keys()
                .for_each(|name| binders.entry(name.clone()).or_default().push(position));
        }
        for (name, binders) in binders {
            let entry = match self.dispute_over(&name, binders, &arriving) {
                Some(dispute) => Entry::Disputed(dispute),
                None => self.join_name(&name, first_site, &mut arriving),
            };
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
        Path { site, label, block, flow: self.fork_flow(), bound: self.scope.rewind(mark) }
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

    /// A name is disputed if only some paths bind it, and it was no variable before. The paths that
    /// leave it alone all say the same, so this asks only the first of them.
    fn dispute_over(
        &self,
        name: &Name,
        mut binders: Vec<usize>,
        paths: &[&mut Path],
    ) -> Option<Dispute> {
        let other = (0..paths.len()).find(|&at| binders.get(at) != Some(&at));
        let other = other.filter(|_| self.scope.variable(name).is_none())?;
        binders.insert(other, other);
        self.variables_after(name, binders.into_iter().map(|at| &*paths[at])).err()
    }

    /// What a name is as each path ends, and all the locals among those.
    fn variables_after<'p>(
        &self,
        name: &Name,
        paths: impl Iterator<Item = &'p Path>,
    ) -> Result<(Vec<Variable>, Vec<LocalId>), Dispute> {
        let entries: Vec<_> = paths.map(|path| (self.entry_after(path, name), path)).collect();
        let locals = entries.iter().flat_map(|(entry, _)| entry).flat_map(|entry| match entry {
            Entry::Variable(variable) => std::slice::from_ref(&variable.local),
            Entry::Disputed(dispute) => &dispute.locals,
        });
        let locals = Vec::from_iter(locals.copied().collect::<IndexSet<_>>());
        let variables = entries.into_iter().map(|(entry, path)| match entry {
            Some(Entry::Variable(variable)) => Ok(variable),
            Some(Entry::Disputed(dispute)) => Err(Dispute { locals: locals.clone(), ..dispute }),
            None => Err(Dispute::unbound(path.site, path.label, locals.clone())),
        });
        Ok((variables.collect::<Result<_, _>>()?, locals))
    }

    fn join_name(&mut self, name: &Name, site: Site, paths: &mut [&mut Path]) -> Entry {
        let (mut variables, locals) = match self.variables_after(name, paths.iter().map(|it| &**it))
        {
            Ok(found) => found,
            Err(dispute) => return Entry::Disputed(dispute),
        };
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
    pub(super) fn unbound(site: Site, when: &str, locals: Vec<LocalId>) -> Dispute {
        Dispute {
            code: Code::MaybeUnbound,
            complaint: "may have no value here".to_owned(),
            evidence: vec![(site, format!("it gets none {when}"))],
            locals,
        }
    }
}
