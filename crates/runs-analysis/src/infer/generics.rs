//! Generic Processors: their type parameters, and the type arguments of a call.
//!
//! A generic body is inferred once, with each parameter as an opaque type. Lowering substitutes the
//! arguments afterwards, so no call can make a body mean anything else.

use std::sync::Arc;

use runs_ir::Site;
use runs_value::{Field, Type, TypeParameter, Value};

use super::InferenceContext;
use super::call::Callee;
use super::expr::Expectation;
use super::literal::{Literal, LiteralKind};
use super::operand::Operand;
use super::operator::is_number;
use crate::db::Db;
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir::{self, ItemKind};
use crate::items::Item;
use crate::shapes::{Substitution, join, parameter_in};
use crate::symbol::{Symbol, Usage};

/// What the arguments so far say of one type parameter.
#[derive(Clone)]
struct TypeArgument {
    /// It has `Never` wherever nothing is known yet.
    ty: Type,
    /// An argument with a type of its own has decided it.
    is_final: bool,
    /// The argument that first said anything of it.
    site: Option<Site>,
}

/// On anything but a Processor they are an error, and stand for no type.
pub(super) fn type_parameters_of<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<(hir::Ident, Type)> {
    let typed = |hir::TypeParameter { name, bound }: &hir::TypeParameter| {
        let parameter = TypeParameter { name: name.name.clone(), is_number: bound.is_some() };
        match item.kind(db) {
            ItemKind::Processor => (name.clone(), Type::Parameter(Arc::new(parameter))),
            _ => (name.clone(), Type::Unknown),
        }
    };
    item.type_parameters(db).iter().map(typed).collect()
}

pub(super) fn is_generic_number(ty: &Type) -> bool {
    matches!(ty, Type::Parameter(parameter) if parameter.is_number)
}

impl<'db> InferenceContext<'db> {
    pub(super) fn declare_type_parameters(&mut self, item: Item<'db>) {
        let written = item.type_parameters(self.db);
        let Some(first) = written.first() else { return };
        let kind = item.kind(self.db);
        if kind != ItemKind::Processor {
            let message = format!("{} cannot be generic: only a Processor can", kind.describe());
            let help = match kind.is_type() {
                true => "declare one for each type, and share code with a generic Processor",
                false => "write the types out, or move the work to a generic Processor",
            };
            self.report(Problem::new(Code::BadDeclaration, first.name.site, message).help(help));
        }
        for hir::TypeParameter { name, bound } in self.distinct(written, |it| &it.name) {
            let symbol = Symbol::Local(self.name.clone(), name.site);
            self.record_name(name.site, Usage::Declare, || symbol);
            if let Some((_, ty)) = self.type_parameter(&name.name) {
                self.record_type(name.site, &ty);
            }
            if let Some(bound) = bound.as_ref().filter(|bound| bound.name != "number") {
                let message = "the only bound of a type parameter is `number`";
                let problem = Problem::new(Code::BadDeclaration, bound.site, message);
                self.report(problem.suggest(Some("number")));
            }
        }
    }

    /// The parameters of a Processor with these inputs.
    pub(super) fn signature_type_parameters(&mut self, inputs: &[Field]) -> Vec<Type> {
        let has_unknown_input = inputs.iter().any(|it| *it.ty.innermost() == Type::Unknown);
        let mut types = Vec::new();
        for (name, ty) in self.type_parameters.clone() {
            if ty == Type::Unknown || types.contains(&ty) {
                continue;
            }
            if !has_unknown_input && inputs.iter().all(|input| *input.ty.innermost() != ty) {
                let message = format!("no input has a `{ty}`, so no call could say what it is");
                self.report(Problem::new(Code::BadDeclaration, name.site, message));
            }
            types.push(ty);
        }
        types
    }

    /// The type parameter of that name, and where it is declared.
    pub(super) fn type_parameter(&self, name: &str) -> Option<(Site, Type)> {
        let (declared, ty) = self.type_parameters.iter().find(|(it, _)| it.name == name)?;
        Some((declared.site, ty.clone()))
    }

    /// The default of a port whose type has a parameter. That of a number is kept as an `int`.
    pub(super) fn generic_default(&mut self, written: &hir::Expr, ty: &Type) -> Option<Value> {
        if self.check(written, ty).ty == Type::Unknown {
            return None;
        }
        match (&written.kind, self.fold_literal(written)) {
            (hir::ExprKind::None, _) => Some(Value::None),
            (hir::ExprKind::List(elements), _) if elements.is_empty() => Some(Value::list(vec![])),
            (_, Some(Literal::Integer { value, .. })) if is_generic_number(ty) => {
                value.try_into().ok().map(Value::Int)
            }
            _ => {
                let message = "a generic port's default must be a whole number, `none` or `[]`";
                self.report(Problem::new(Code::NotConstant, written.site, message));
                None
            }
        }
    }

    /// Infers the arguments of a generic callee, and gives it its type arguments.
    pub(super) fn generic_arguments(
        &mut self,
        callee: &mut Callee<'db>,
        written: &[&hir::Expr],
    ) -> Vec<Operand> {
        let signature = callee.signature;
        let parameters = &signature.type_parameters;
        let unknown = TypeArgument { ty: Type::Never, is_final: false, site: None };
        let mut found = vec![unknown; parameters.len()];
        let mut values = vec![None; written.len()];
        for (kind, position) in self.inference_order(written) {
            let declared = &signature.inputs[position].ty;
            let parameter = parameters.iter().position(|it| it == declared.innermost());
            let Some(argument) = parameter.map(|it| &mut found[it]) else {
                values[position] =
                    Some(self.infer(written[position], Expectation::CoerceTo(declared)));
                continue;
            };
            let expected = (*argument.ty.innermost() != Type::Never).then(|| {
                let parameter = std::slice::from_ref(declared.innermost());
                Substitution::new(parameter, std::slice::from_ref(&argument.ty)).apply(declared)
            });
            let expect = expected.as_ref().map_or(Expectation::None, Expectation::CoerceTo);
            let value = self.infer(written[position], expect);
            argument.learn(type_at_parameter(declared, &value.ty), kind, value.site());
            values[position] = Some(value);
        }
        let values: Vec<_> = values.into_iter().flatten().collect();
        callee.type_arguments = (parameters.iter().zip(found))
            .map(|(parameter, argument)| self.type_argument(callee, parameter, argument, &values))
            .collect();
        if let Some(source) = &mut self.source {
            source.type_arguments.insert(callee.site, callee.type_arguments.clone());
        }
        values
    }

    /// What a parameter stands for in a call, once all the `values` have had their say.
    fn type_argument(
        &mut self,
        callee: &Callee<'db>,
        parameter: &Type,
        TypeArgument { ty, site, .. }: TypeArgument,
        values: &[Operand],
    ) -> Type {
        let inputs = callee.signature.inputs.iter().zip(values);
        let mut mentions = inputs.filter(|(input, _)| input.ty.innermost() == parameter);
        let problem = match (ty, site) {
            (Type::Unknown, _) => return self.error_type(),
            (Type::Never, _) => match mentions.find(|(_, value)| value.place().is_some()) {
                // A later walk may know what the variable holds, and a guess would get in its way.
                Some((_, empty)) => {
                    let message = format!("nothing says what `{parameter}` is in this call");
                    Problem::new(Code::TypeMismatch, empty.site(), message)
                        .help("give this a type, as in `let xs: int[] = []`")
                }
                // There is no value of it, so any type will do.
                None => return Type::INT,
            },
            (ty, Some(site)) if is_generic_number(parameter) && !is_number(&ty) => {
                let message = format!(
                    "`{}` needs a number for `{parameter}`, but this has `{ty}`",
                    callee.name
                );
                let problem = Problem::new(Code::TypeMismatch, site, message)
                    .related(Anchor::Declaration(callee.name.clone()), "declared here");
                match callee.name.qualified == "list:sort" {
                    true => {
                        problem.help("give keys, as in `list:sort_by(xs, [x.cost for x in xs])`")
                    }
                    false => problem,
                }
            }
            (ty, _) => return ty,
        };
        self.report(problem);
        self.error_type()
    }
}

impl TypeArgument {
    fn learn(&mut self, seen: Type, kind: LiteralKind, site: Site) {
        if self.is_final || seen == Type::Never {
            return;
        }
        self.site.get_or_insert(site);
        self.is_final = kind == LiteralKind::Typed && *seen.innermost() != Type::Never;
        self.ty = join(&self.ty, &seen).unwrap_or_else(|| self.ty.clone());
    }
}

/// The part of an argument's type that stands where the input's has its parameter. If it has no
/// such part it cannot fit, which its coercion reports.
fn type_at_parameter(declared: &Type, actual: &Type) -> Type {
    debug_assert!(parameter_in(declared).is_some());
    match (declared, actual.without_optional()) {
        (Type::Parameter(_), _) | (_, Type::Unknown) => actual.clone(),
        (Type::Optional(inner), present) => type_at_parameter(inner, present),
        (Type::List(list), Type::List(own)) => type_at_parameter(&list.element, &own.element),
        _ => Type::Never,
    }
}
