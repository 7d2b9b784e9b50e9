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
use crate::shapes::Substitution;
use crate::symbol::{Cursor, Symbol, Usage};
use crate::symbol_index::members_near;
use crate::tables::{ExprResolution, UnappliedUpdate};

pub(super) struct Callee<'db> {
    pub(super) item: Item<'db>,
    pub(super) name: DeclName,
    /// Where it is named.
    pub(super) site: Site,
    pub(super) signature: &'db Signature,
    /// One for each of its type parameters, once its arguments have been inferred.
    pub(super) type_arguments: Vec<Type>,
}

impl Callee<'_> {
    /// A type of its signature, as it is in this call.
    pub(super) fn substitute(&self, ty: Type) -> Type {
        if self.type_arguments.is_empty() {
            return ty;
        }
        Substitution::new(&self.signature.type_parameters, &self.type_arguments).apply(&ty)
    }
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
        if let Some(member) = self.member_call(target, arguments, id, expect) {
            return member;
        }
        if let Some(built_in) = self.built_in(target) {
            self.record_name(target.site, Usage::Read, || Symbol::BuiltIn(target.name.clone()));
            return self.call_built_in(built_in, arguments, id, expect);
        }
        let Some(mut callee) = self.callee(target) else {
            let result = expect.hint().map(|ty| vec![Field::new("result".into(), ty.clone())]);
            self.describe_missing_callee(target, arguments, |_| result.unwrap_or_default());
            return self.error(id);
        };
        let first_write = self.reference_writes.len();
        let Some(values) = self.arguments(&mut callee, arguments, site) else {
            return self.error(id);
        };
        if arguments.iter().any(|argument| argument.referent().is_some()) {
            return match self.has_references {
                true => self.updating_call(&callee, (arguments, values), id, first_write),
                false => self.error(id),
            };
        }
        let is_place: Vec<_> = values.iter().map(|value| value.place().is_some()).collect();
        let Instantiation { callee: instance, output_types, .. } =
            self.instantiate(&callee, values, &[], site);
        let outputs = output_types.into_iter().enumerate().collect();
        let ty = self.call_result(&callee, outputs, (arguments, &is_place), site);
        self.record_aggregate(id, ty, ExprResolution::Call(instance))
    }

    /// The type of a call that gives the outputs at these positions: the only one, or else a record.
    pub(super) fn call_result(
        &mut self,
        callee: &Callee<'db>,
        mut outputs: Vec<(usize, Type)>,
        (arguments, is_place): (&[hir::Expr], &[bool]),
        site: Site,
    ) -> Type {
        if outputs.len() == 1 {
            return outputs.remove(0).1;
        }
        let signature = callee.signature;
        let fields =
            outputs.into_iter().map(|(at, ty)| Field::new(signature.outputs[at].name.clone(), ty));
        let fields: Vec<_> = fields.collect();
        let updates = fields.iter().enumerate().filter_map(|(field, output)| {
            let (input, _) = signature.input(&output.name).filter(|&(input, _)| is_place[input])?;
            Some(UnappliedUpdate { field, argument: arguments[input].site })
        });
        let updates: Vec<_> = updates.collect();
        self.tables.unapplied_updates.extend((!updates.is_empty()).then_some((site, updates)));
        let ty = Type::shape(fields);
        for Field { name, .. } in ty.as_record().into_iter().flat_map(|record| record.fields()) {
            self.record_match(
                Symbol::field(&ty, name),
                Symbol::Part(callee.name.clone(), name.clone()),
            );
        }
        ty
    }

    /// What a call or a phase runs. If that is nothing, the reason has been reported.
    pub(super) fn callee(&mut self, target: &hir::Path) -> Option<Callee<'db>> {
        self.record_cursor(&target.name, |this| Cursor::Callee { scope: this.visible_variables() });
        let problem = match self.resolve(target) {
            Resolution::Found(item) if item.kind(self.db) == ItemKind::Network => self
                .wrong_kind(target, item, "a Processor or a sub-Network")
                .help("a Network that others run has `inputs:` and `outputs:`"),
            Resolution::Found(item) if item.kind(self.db).is_code() => {
                self.check_privacy(item, target);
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
                    None => problem.suggest(self.suggest_callee(target).or_else(|| {
                        let members = members_near(self.db, self.package, &target.name);
                        self.suggest_among(&target.name, members)
                    })),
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
        let (mut inputs, mut places, mut referenced) =
            (Vec::<Field>::new(), Vec::new(), Vec::new());
        for (position, written) in arguments.iter().map(hir::Expr::without_reference).enumerate() {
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
            referenced.extend(arguments[position].referent().map(|_| input.clone()));
            inputs.push(input);
        }
        if let Some(reported) = reported.filter(|_| self.resolve(target) == Resolution::Missing) {
            let others = outputs(if referenced.is_empty() { places } else { Vec::new() });
            let outputs = [referenced, others].concat();
            let problem = &mut self.report.problems[reported];
            *problem = problem.clone().fix_kind(FixKind::CreateProcessor { inputs, outputs });
        }
    }

    pub(super) fn as_callee(&mut self, item: Item<'db>, site: Site) -> Option<Callee<'db>> {
        let ItemType::Code(signature) = self.item_type_of(item, site) else { return None };
        let item = self.after_replacement(item);
        Some(Callee { item, name: item.name(self.db), site, signature, type_arguments: Vec::new() })
    }

    pub(super) fn suggest_callee(&self, target: &hir::Path) -> Option<Name> {
        let built_ins = BUILT_IN_FUNCTIONS.iter().map(|built_in| built_in.name.into());
        self.suggestion(target, ItemKind::is_code, built_ins)
    }

    /// The arguments, each of its own type still. `None` if there are too few or too many.
    pub(super) fn arguments(
        &mut self,
        callee: &mut Callee<'db>,
        arguments: &[hir::Expr],
        site: Site,
    ) -> Option<Vec<Operand>> {
        let inputs = &callee.signature.inputs;
        if arguments.len() == inputs.len() {
            let may_refer = self.has_references;
            let values =
                arguments.iter().map(|it| if may_refer { it.without_reference() } else { it });
            if !callee.signature.type_parameters.is_empty() {
                return Some(self.generic_arguments(callee, &values.collect::<Vec<_>>()));
            }
            let argument =
                |(value, input): (_, &Field)| self.infer(value, Expectation::CoerceTo(&input.ty));
            return Some(values.zip(inputs).map(argument).collect());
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
        let has_default = inputs.get(given).is_some_and(|input| input.default.is_some());
        self.report(match has_default {
            true => {
                problem.help("a call gives every input; a default is for a host that gives none")
            }
            false => problem,
        });
        None
    }

    /// The name and symbol of the one output, if `value` is a call that has just one.
    pub(super) fn sole_output_of(&mut self, value: &hir::Expr) -> Option<(Name, Symbol)> {
        let hir::ExprKind::Call(target, arguments) = &value.kind else { return None };
        let Callee { name, signature, .. } =
            self.as_callee(self.declared_code(target)?, target.site)?;
        let mut remaining = signature.outputs.iter().filter(|output| {
            let argument =
                signature.input(&output.name).and_then(|(input, _)| arguments.get(input));
            argument.is_none_or(|argument| argument.referent().is_none())
        });
        let output = remaining.next().filter(|_| remaining.next().is_none())?;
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
        "append" => "write `list:push(xs, x)`",
        "extend" | "concat" => "join lists with `++`, as in `xs = xs ++ ys`",
        "remove" => "write `list:remove_at(xs, index)`, or keep the others with a comprehension",
        "clear" => "assign the empty list, as in `xs = []`",
        "map" | "filter" => "write a comprehension, as in `[x * 2 for x in xs if x > 0]`",
        "enumerate" => "write `for i, x in xs:`",
        "pow" => "multiply, or for a positive `x` write `math:exp(y * math:log(x))`",
        "tan" => "write `math:sin(x) / math:cos(x)`",
        "random" | "rand" => "keep a `math:rng` in the state, and draw with `math:random_int`",
        "print" => "RUNS has no I/O; the player and the debugger show every value",
        _ => return None,
    })
}
