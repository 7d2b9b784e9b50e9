//! Calls: resolving the callee, and checking the arguments against its signature.

use runs_ir::Site;
use runs_value::{DeclName, Field, Name, Type};

use super::InferenceContext;
use super::expr::Expectation;
use super::instantiation::Instantiation;
use super::literal::LiteralKind;
use super::operand::Operand;
use crate::definition::{BUILT_IN_FUNCTIONS, ItemType, Signature};
use crate::diagnostic::{Anchor, Code, FixKind, Problem, count, listing};
use crate::hir::{self, ExprId, ItemKind};
use crate::items::Item;
use crate::resolve::Resolution;
use crate::symbol::{Cursor, Symbol, Usage};
use crate::tables::ExprResolution;

pub(super) struct Callee<'db> {
    pub(super) item: Item<'db>,
    pub(super) name: DeclName,
    pub(super) signature: &'db Signature,
}

impl<'db> InferenceContext<'db> {
    pub(super) fn call(
        &mut self,
        target: &hir::Path,
        arguments: &[hir::Expr],
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let site = id.site;
        if let Some(built_in) = self.built_in(target) {
            self.record_name(target.site, Usage::Read, || Symbol::BuiltIn(target.name.clone()));
            return self.call_built_in(built_in, arguments, id, expect);
        }
        let Some(callee) = self.callee(target) else {
            let result = expect.hint().map(|ty| vec![Field::new("result".into(), ty.clone())]);
            self.describe_missing_callee(target, arguments, |_| result.unwrap_or_default());
            return self.error(id);
        };
        let Some(arguments) = self.arguments(&callee, arguments, site) else {
            return self.error(id);
        };
        let Instantiation { callee: instance, output_types: mut outputs, .. } =
            self.instantiate(&callee, arguments, &[], site);
        let ty = if outputs.len() == 1 {
            outputs.remove(0)
        } else {
            let names = callee.signature.outputs.iter().map(|output| output.name.clone());
            let ty = Type::shape(
                names.clone().zip(outputs).map(|(name, ty)| Field::new(name, ty)).collect(),
            );
            for name in names {
                self.record_match(
                    Symbol::field(&ty, &name),
                    Symbol::Part(callee.name.clone(), name),
                );
            }
            ty
        };
        if !self.check_size(&ty, site) {
            return self.error(id);
        }
        self.record_expr(id, ty, ExprResolution::Call(instance))
    }

    /// What a call or a phase runs. If that is nothing, the reason has been reported.
    pub(super) fn callee(&mut self, target: &hir::Path) -> Option<Callee<'db>> {
        self.record_cursor(&target.name, |this| Cursor::Callee { scope: this.visible_variables() });
        let problem = match self.resolve(target) {
            Resolution::Found(item) if item.kind(self.db) == ItemKind::Network => self
                .wrong_kind(target, item, "a Processor or a sub-Network")
                .help("a Network that others run has `inputs:` and `outputs:`"),
            Resolution::Found(item) if item.kind(self.db).is_code() => {
                return self.as_callee(item, target.site);
            }
            Resolution::Found(item) if item.kind(self.db) == ItemKind::Record => self
                .wrong_kind(target, item, "a Processor")
                .help("a record is written as its fields, such as `{ x = 1, y = 2 }`"),
            Resolution::Found(item) => self.wrong_kind(target, item, "a Processor"),
            Resolution::Missing => {
                let message = format!("there is no Processor or Network called `{target}`");
                let problem = Problem::new(Code::UnknownName, target.site, message);
                match instead_of_calling(&target.name) {
                    Some(help) => problem.help(help),
                    None => problem.suggest(self.suggest_callee(target)),
                }
            }
            Resolution::Unavailable => {
                self.report.incomplete = true;
                return None;
            }
        };
        self.report(problem);
        None
    }

    /// Checks the arguments of a target that was not found, and offers to create it from them.
    /// `outputs` is given the inputs to which a place is passed.
    pub(super) fn describe_missing_callee(
        &mut self,
        target: &hir::Path,
        arguments: &[hir::Expr],
        outputs: impl FnOnce(Vec<Field>) -> Vec<Field>,
    ) {
        let reported = self.report.problems.iter().rposition(|problem| problem.site == target.site);
        let (mut inputs, mut places) = (Vec::<Field>::new(), Vec::new());
        for (position, written) in arguments.iter().enumerate() {
            let has_own_type = self.literal_kind(written) != LiteralKind::Contextual
                || written.bare_name().is_none();
            let value = self.infer(
                written,
                if has_own_type {
                    Expectation::INSPECTED
                } else {
                    Expectation::CoerceTo(&Type::Unknown)
                },
            );
            let name = match &written.kind {
                hir::ExprKind::Path(path) => Some(path.name.to_lowercase().into()),
                hir::ExprKind::Field(_, field) => Some(field.name.clone()),
                _ => value.ty.declaration().map(|name| name.bare().into()),
            };
            let name = name.filter(|name: &Name| inputs.iter().all(|input| input.name != *name));
            let input = Field::new(
                name.unwrap_or_else(|| format!("value{}", position + 1).into()),
                value.ty.clone(),
            );
            places.extend(value.place().map(|_| input.clone()));
            inputs.push(input);
        }
        if let Some(reported) = reported.filter(|_| self.resolve(target) == Resolution::Missing) {
            let problem = &mut self.report.problems[reported];
            *problem = problem
                .clone()
                .fix_kind(FixKind::CreateProcessor { inputs, outputs: outputs(places) });
        }
    }

    pub(super) fn as_callee(&mut self, item: Item<'db>, site: Site) -> Option<Callee<'db>> {
        let ItemType::Code(signature) = self.item_type_of(item, site) else { return None };
        let item = self.after_replacement(item);
        Some(Callee { item, name: item.name(self.db), signature })
    }

    pub(super) fn suggest_callee(&self, target: &hir::Path) -> Option<Name> {
        let built_ins = BUILT_IN_FUNCTIONS.iter().map(|built_in| built_in.name.into());
        self.suggestion(target, ItemKind::is_code, built_ins)
    }

    /// The arguments, each of its own type still. `None` if there are too few or too many.
    pub(super) fn arguments(
        &mut self,
        callee: &Callee<'db>,
        arguments: &[hir::Expr],
        site: Site,
    ) -> Option<Vec<Operand>> {
        let inputs = &callee.signature.inputs;
        if arguments.len() == inputs.len() {
            let argument =
                |(value, input): (_, &Field)| self.infer(value, Expectation::CoerceTo(&input.ty));
            return Some(arguments.iter().zip(inputs).map(argument).collect());
        }
        self.infer_for_errors(arguments);
        let (name, takes, given) = (&callee.name, count(inputs.len(), "argument"), arguments.len());
        let problem = Problem::new(
            Code::ArgumentCount,
            site,
            format!("`{name}` takes {takes}, but this gives {given}"),
        )
        .related(Anchor::Declaration(name.clone()), "declared here")
        .note(format!("its inputs are {}", listing(inputs.iter().map(|input| &input.name))));
        self.report(problem);
        None
    }

    /// The name and symbol of the one output, if `value` is a call that has just one.
    pub(super) fn sole_output_of(&mut self, value: &hir::Expr) -> Option<(Name, Symbol)> {
        let hir::ExprKind::Call(target, _) = &value.kind else { return None };
        let item = self.resolve(target).found().filter(|item| item.kind(self.db).is_code())?;
        let Callee { name, signature, .. } = self.as_callee(item, target.site)?;
        let [output] = &signature.outputs[..] else { return None };
        Some((output.name.clone(), Symbol::Part(name, output.name.clone())))
    }

    /// The output that `whole.field` means, if `whole` is that output's value already.
    pub(super) fn sole_output_named(
        &mut self,
        whole: &hir::Expr,
        field: &hir::Ident,
    ) -> Option<Symbol> {
        let (name, output) = match whole.bare_name() {
            Some(name) => self.scope.binding(name)?.call_output.clone()?,
            None => self.sole_output_of(whole)?,
        };
        (name == field.name).then_some(output)
    }
}

/// What to write for a function that other languages have.
fn instead_of_calling(name: &str) -> Option<&'static str> {
    Some(match name {
        "int" | "float" => "a number is converted with `as`, such as `x as int`",
        "round" => "write `floor(x + 0.5)`",
        "ceil" => "write `-floor(-x)`",
        "pow" => "multiply, or for a positive `x` write `math:exp(y * math:log(x))`",
        "tan" => "write `math:sin(x) / math:cos(x)`",
        "random" | "rand" => "keep a `math:rng` in the state, and draw with `math:random_int`",
        "print" => "RUNS has no I/O; the player and the debugger show every value",
        _ => return None,
    })
}
