//! Calls of the functions that need no declaration.

use runs_value::{Repr, Type, Value};

use super::InferenceContext;
use super::expr::Expectation;
use super::literal::LiteralKind;
use super::operand::Operand;
use super::operator::is_number;
use crate::bundled;
use crate::definition::{BUILT_IN_FUNCTIONS, BuiltIn, BuiltInKind, TRUNCATE};
use crate::diagnostic::{Code, Problem, count};
use crate::hir::{self, ExprId};
use crate::symbol::{Symbol, Usage};
use crate::tables::ExprResolution;

impl InferenceContext<'_> {
    /// The built-in that a call means, unless a Processor has taken its name.
    pub(super) fn built_in(&self, target: &hir::Path) -> Option<&'static BuiltIn> {
        let mut all = BUILT_IN_FUNCTIONS.iter().chain([&TRUNCATE]);
        let found = all.find(|f| target.prefix.is_none() && target.name == f.name)?;
        let is_visible = found.kind != BuiltInKind::Truncate
            || bundled::package(self.db, bundled::LIST_PREFIX) == Some(self.package);
        (is_visible && self.declared_code(target).is_none()).then_some(found)
    }

    pub(super) fn call_literal_kind(
        &mut self,
        target: &hir::Path,
        arguments: &[hir::Expr],
    ) -> LiteralKind {
        use BuiltInKind::*;
        let most = match self.built_in(target).map(|found| found.kind) {
            Some(Min | Max | Abs | Clamp) => LiteralKind::Untyped,
            Some(Sqrt | Floor) => LiteralKind::Real,
            // It may be an enum's member.
            None if self.declared_code(target).is_none() => return LiteralKind::Contextual,
            Some(Len | Capacity | Range | Truncate) | None => return LiteralKind::Typed,
        };
        arguments.iter().fold(most, |most, argument| match most {
            LiteralKind::Typed => most,
            _ => most.min(self.literal_kind(argument)),
        })
    }

    pub(super) fn as_range_call<'h>(&mut self, source: &'h hir::Expr) -> Option<&'h [hir::Expr]> {
        let hir::ExprKind::Call(target, arguments) = &source.kind else { return None };
        self.built_in(target).filter(|found| found.kind == BuiltInKind::Range)?;
        self.record_name(target.site, Usage::Read, || Symbol::BuiltIn(target.name.clone()));
        Some(arguments)
    }

    pub(super) fn call_built_in(
        &mut self,
        built_in: &BuiltIn,
        arguments: &[hir::Expr],
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let BuiltIn { name, inputs, kind, .. } = *built_in;
        if arguments.len() != inputs.len() {
            self.infer_for_errors(arguments);
            let (takes, given) = (count(inputs.len(), "argument"), arguments.len());
            let message = format!("`{name}` takes {takes}, but this gives {given}");
            let problem = Problem::new(Code::ArgumentCount, id.site, message)
                .note(format!("it is called as `{name}({})`", inputs.join(", ")));
            return self.fail(id, problem);
        }
        let ty = match kind {
            BuiltInKind::Len | BuiltInKind::Capacity => {
                return self.list_size(built_in, &arguments[0], id);
            }
            BuiltInKind::Sqrt | BuiltInKind::Floor => {
                let is_float = |ty: &Type| ty.repr().is_some_and(Repr::is_float);
                let hint = expect.hint().filter(|ty| is_float(ty)).cloned().unwrap_or(Type::FLOAT);
                let operand = self.infer(&arguments[0], Expectation::Like(&hint));
                self.require(operand, &format!("`{name}` needs a float"), is_float).ty
            }
            BuiltInKind::Truncate => {
                let list = self.infer(&arguments[0], Expectation::None);
                self.check(&arguments[1], &Type::INT);
                let is_variable = |ty: &Type| ty.as_list().is_some_and(|it| !it.bound.is_exact());
                self.require(list, "only a list of variable length can be cut short", is_variable)
                    .ty
            }
            BuiltInKind::Range => {
                self.infer_for_errors(arguments);
                let problem = Problem::new(Code::TypeMismatch, id.site, "`range` is not a value");
                return self.fail(
                    id,
                    problem.help("it can only follow `for ... in`, as in `[i for i in range(n)]`"),
                );
            }
            BuiltInKind::Min | BuiltInKind::Max | BuiltInKind::Abs | BuiltInKind::Clamp => {
                let arguments: Vec<_> = arguments.iter().collect();
                let values = self.infer_together(&arguments, expect, |this, i, expect| {
                    this.infer(arguments[i], expect)
                });
                let values =
                    self.require_all(values, &format!("`{name}` needs a number"), is_number);
                self.unify(values, &format!("the arguments of `{name}` must have one type")).0
            }
        };
        if ty == Type::Unknown {
            return self.error(id);
        }
        self.record_expr(id, ty, ExprResolution::BuiltIn(kind))
    }

    /// `len` or `capacity`. What a list's type tells is a constant, and does not read the list.
    fn list_size(
        &mut self,
        &BuiltIn { name, kind, .. }: &BuiltIn,
        list: &hir::Expr,
        id: ExprId,
    ) -> Operand {
        if let Some(ty) = self.enum_operand(list) {
            let Some(members) = self.enumerable(&ty, list.site) else { return self.error(id) };
            return self.record_constant(id, Type::INT, Value::Int(members.members.len() as i64));
        }
        let list = self.infer_unread(list, Expectation::INSPECTED);
        let list =
            self.require(list, &format!("`{name}` needs a list"), |ty| ty.as_list().is_some());
        let Some(bound) = list.ty.as_list().map(|list| list.bound) else {
            return self.error(id);
        };
        if let Some(size) = kind.static_size(bound)
            && list.subject.is_some()
            && !list.may_fault
        {
            self.reads.truncate(list.reads.start);
            return self.record_constant(id, Type::INT, Value::Int(size.into()));
        }
        self.check_assigned(&list);
        self.record_expr(id, Type::INT, ExprResolution::BuiltIn(kind))
    }
}
