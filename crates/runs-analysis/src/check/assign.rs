//! `output` and assignment.

use indexmap::IndexMap;
use runs_ir::{Expr, Field, LocalId, Name, Place, Role, Site, Step, StepKind, StmtKind, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::access::Access;
use super::expr::Expect;
use super::flow::Shortfall;
use super::scope::{Entry, Variable};
use crate::diagnostic::{Anchor, Code, Problem, listing};
use crate::hir;
use crate::items::ItemKind;
use crate::notes::{Cursor, Symbol, Usage};

#[derive(Default)]
pub(super) struct Outputs {
    pub(super) by_name: IndexMap<Name, LocalId>,
    /// The output that each input starts, where the input is read apart from it.
    pub(super) twins: FxHashMap<LocalId, LocalId>,
    /// Every local that anything has written, whole or in part.
    pub(super) written: FxHashSet<LocalId>,
    /// Outputs about which enough has been said.
    pub(super) excused: FxHashSet<LocalId>,
    pub(super) shortfalls: Vec<Shortfall>,
    /// The first write in each spelling to each name.
    spellings: FxHashMap<(Name, Spelling), Site>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Spelling {
    /// `output p = e`
    Output,
    /// `p = e`
    Plain,
}

impl Checker<'_> {
    pub(super) fn assignment(
        &mut self,
        site: Site,
        spelling: Spelling,
        target: &hir::Expr,
        op: Option<hir::BinaryOp>,
        value: &hir::Expr,
    ) {
        let (step, reported) = (self.step(StepKind::Statement), self.report.problems.len());
        let root = target.root();
        let Some(name) = root.bare_name() else {
            self.report_not_a_place(target);
            self.excuse_all_outputs();
            return self.infer_for_errors([value]);
        };
        let name = hir::Ident { site: root.site, name: name.clone() };
        self.note_spelling(&name, spelling);
        let is_new = self.scope.variable(&name.name).is_none_or(|variable| {
            // An input that cannot start its output cannot hold the output's values either.
            variable.role == Role::Input
                && self.outputs.by_name.contains_key(&name.name)
                && !self.outputs.twins.contains_key(&variable.local)
        });
        if spelling == Spelling::Plain && is_new && op.is_none() && root.site == target.site {
            return self.assign_new_name(&name, value, (site, step));
        }

        let local = match spelling {
            Spelling::Output => self.output_named(&name),
            Spelling::Plain => self.assignable(&name),
        };
        let Some(place) =
            local.and_then(|local| self.place_in(self.locals.read(local, root.site), target))
        else {
            self.outputs.excused.extend(local);
            return self.infer_for_errors([value]);
        };
        let ty = self.type_of(&place).clone();
        let value = match op {
            None => self.infer(value, Expect::Into(&ty)),
            Some(op) => self.compound(site, target, op, value, (&ty, reported)),
        };
        if spelling == Spelling::Output {
            self.note_output_write(Access::of(&place), target.site);
        }
        self.note_written(target);
        let local = place.local;
        self.store(place, value, site, step);
        if spelling == Spelling::Plain {
            self.pass_to_output(&name, local);
        }
    }

    /// Converts a value to a place's type, and writes it there.
    pub(super) fn store(&mut self, place: Place, value: Expr, site: Site, step: Option<Step>) {
        let ty = self.make_room(&place, &value.ty);
        let value = self.coerce(value, &ty);
        self.locals.derive(place.local, &value);
        self.wrote(&place, &ty, site);
        self.emit(site, step, StmtKind::Assign { place, value });
    }

    /// The local that an assignment to a name updates.
    pub(super) fn assignable(&mut self, name: &hir::Ident) -> Option<LocalId> {
        let Some(Variable { local, role, symbol, .. }) = self.scope.variable(&name.name).cloned()
        else {
            let path = hir::Path { site: name.site, prefix: None, name: name.name.clone() };
            if self.infer_name(&path, Expect::Nothing).ty != Type::Unknown {
                let message = format!("`{}` is a constant, which never changes", name.name);
                self.report(Problem::new(Code::AssignToInput, name.site, message));
            }
            return None;
        };
        self.note(name.site, Usage::Write, || symbol);
        self.note_type(name.site, &self.locals[local].ty.clone());
        let (what, help) = match role {
            // A phase may write to any name, though the write may go no further.
            Role::Input
                if self.item.is_some_and(|item| item.kind(self.db) == ItemKind::SubNetwork) =>
            {
                return Some(local);
            }
            Role::Input if !self.outputs.by_name.contains_key(&name.name) => {
                ("only an input", "list it under `outputs:` too, or bind a copy with `let`")
            }
            Role::LoopVariable => {
                ("a loop's variable", "loop over `range(len(xs))` and assign to `xs[i]`")
            }
            _ => return Some(local),
        };
        let message = format!("`{}` is {what}, so it cannot be assigned", name.name);
        self.report(Problem::new(Code::AssignToInput, name.site, message).help(help));
        None
    }

    /// After an assignment to a local, an output of the same name takes the whole new value.
    pub(super) fn pass_to_output(&mut self, name: &hir::Ident, local: LocalId) {
        if let Some(&output) =
            self.outputs.by_name.get(&name.name).filter(|&&output| output != local)
        {
            self.locals.traits(local).is_read = true;
            let port = Symbol::Part(self.name.clone(), name.name.clone());
            self.tie_variable(&name.name, || port);
            self.store(output.into(), self.locals.read(local, name.site), name.site, None);
        }
    }

    /// Notes a write, and reports one that is in the other spelling than an earlier one.
    pub(super) fn note_spelling(&mut self, name: &hir::Ident, spelling: Spelling) {
        if spelling == Spelling::Plain {
            for frame in &mut self.loops {
                frame.assigned.entry(name.name.clone()).or_insert(name.site);
            }
        }
        let (other, label) = match spelling {
            Spelling::Output => (Spelling::Plain, "assigned here"),
            Spelling::Plain => (Spelling::Output, "set with `output` here"),
        };
        let spellings = &mut self.outputs.spellings;
        let is_first =
            *spellings.entry((name.name.clone(), spelling)).or_insert(name.site) == name.site;
        if let Some(&earlier) = spellings.get(&(name.name.clone(), other))
            && is_first
            && self.outputs.by_name.contains_key(&name.name)
        {
            let message =
                format!("`{}` is written both with `output` and by assignment", name.name);
            let problem = Problem::new(Code::MixedWrites, name.site, message)
                .related(Anchor::Here(earlier), label)
                .note("an assignment gives the output its whole value, so `output` writes would be lost")
                .help("use one spelling for this name throughout the Processor");
            self.report(problem);
        }
    }

    /// Marks the field that a target ends in, or else its name, as written.
    pub(super) fn note_written(&mut self, target: &hir::Expr) {
        let site = match &target.kind {
            hir::ExprKind::Index(list, _) => return self.note_written(list),
            hir::ExprKind::Field(_, field) => field.site,
            hir::ExprKind::Path(path) => path.site,
            _ => return,
        };
        self.note_usage(site, Usage::Write);
    }

    pub(super) fn excuse_all_outputs(&mut self) {
        self.outputs.excused.extend(self.outputs.by_name.values().copied());
    }

    pub(super) fn report_not_a_place(&mut self, target: &hir::Expr) {
        if self.infer(target, Expect::Nothing).ty != Type::Unknown {
            let problem =
                Problem::new(Code::AssignToInput, target.site, "this cannot be written to");
            self.report(problem.help("write to a name, or to a field or an element of one"));
        }
    }

    fn assign_new_name(&mut self, name: &hir::Ident, value: &hir::Expr, at: (Site, Option<Step>)) {
        self.note_value_cursor(&name.name, None);
        let output =
            self.outputs.by_name.get(&name.name).map(|&output| self.locals[output].ty.clone());
        let value = self.infer(value, output.as_ref().map_or(Expect::Nothing, Expect::Into));
        if let Some(Entry::Disputed(dispute)) = self.scope.get(&name.name).cloned() {
            dispute.locals.into_iter().for_each(|local| self.locals.traits(local).is_read = true);
        }
        let variable = self.bind_new(name, &value.ty.clone(), value, at);
        self.pass_to_output(name, variable.local);
    }

    fn output_named(&mut self, name: &hir::Ident) -> Option<LocalId> {
        if let Some(&output) = self.outputs.by_name.get(&name.name) {
            let symbol = Symbol::Part(self.name.clone(), name.name.clone());
            self.note(name.site, Usage::Write, || symbol);
            self.note_type(name.site, &self.locals[output].ty.clone());
            return Some(output);
        }
        self.note_cursor(&name.name, |this| {
            let output = |(name, &local): (&Name, _)| {
                Field::new(name.clone(), this.locals[local].ty.clone())
            };
            Cursor::Output(this.outputs.by_name.iter().map(output).collect())
        });
        let names = self.outputs.by_name.keys();
        let meant = self.guess(&name.name, names.clone()).cloned();
        let message = format!("`{}` has no output called `{}`", self.name, name.name);
        let (code, help) = match self.scope.variable(&name.name) {
            Some(Variable { role: Role::Input, .. }) => (
                Code::AssignToInput,
                "it is only an input: list it under `outputs:` too".to_owned(),
            ),
            _ => (Code::UnknownName, format!("its outputs are {}", listing(names))),
        };
        self.outputs.excused.extend(meant.as_ref().map(|meant| self.outputs.by_name[meant]));
        self.report(Problem::new(code, name.site, message).help(help).suggest(meant));
        None
    }

    /// `p += e` is `p = p + e`. Reading the place twice gives the same, since expressions are pure.
    /// The problems from `reported` on are those of the place, and are not reported again.
    fn compound(
        &mut self,
        site: Site,
        target: &hir::Expr,
        op: hir::BinaryOp,
        value: &hir::Expr,
        (ty, reported): (&Type, usize),
    ) -> Expr {
        let of_place = self.report.problems.len();
        let operation = hir::Operation { site, op, operand: value.clone() };
        let kind = hir::ExprKind::Binary(Box::new(target.clone()), vec![operation]);
        let value = self.infer(&hir::Expr { site, kind }, Expect::Into(ty));
        let again = self.report.problems.split_off(of_place);
        let fresh: Vec<_> =
            again.into_iter().filter(|p| !self.report.problems[reported..].contains(p)).collect();
        self.report.problems.extend(fresh);
        value
    }
}
