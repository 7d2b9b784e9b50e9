//! The functions that need no declaration.

use runs_ir::{BinaryOp, Bound, Expr, ExprKind, Repr, Site, Type, UnaryOp, Value};

use super::Checker;
use super::access::Access;
use super::expr::Expect;
use super::literal::Firmness;
use super::operator::is_number;
use crate::diagnostic::{Code, Problem, count};
use crate::hir;
use crate::notes::{Symbol, Usage};

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    pub inputs: &'static [&'static str],
    pub documentation: &'static str,
}

pub const BUILT_IN_FUNCTIONS: [BuiltIn; 9] = {
    const fn of(
        name: &'static str,
        inputs: &'static [&'static str],
        documentation: &'static str,
    ) -> BuiltIn {
        BuiltIn { name, inputs, documentation }
    }
    [
        of("len", &["list"], "How many elements the list has."),
        of("capacity", &["list"], "The most elements that the list can hold."),
        of("min", &["a", "b"], "The smaller of two numbers: `if b < a then b else a`."),
        of("max", &["a", "b"], "The larger of two numbers: `if b > a then b else a`."),
        of("abs", &["x"], "A number without its sign."),
        of("clamp", &["x", "low", "high"], "`min(max(x, low), high)`."),
        of("sqrt", &["x"], "The square root of a float, correctly rounded."),
        of("floor", &["x"], "The largest whole float that is not above `x`."),
        of("range", &["n"], "In a `for`, the numbers from 0 up to `n - 1`."),
    ]
};

impl Checker<'_> {
    /// The built-in that a call means, unless a Processor has taken its name.
    pub(super) fn built_in(&self, target: &hir::Path) -> Option<&'static BuiltIn> {
        let found =
            BUILT_IN_FUNCTIONS.iter().find(|f| target.prefix.is_none() && target.name == f.name)?;
        self.resolve(target)
            .found()
            .is_none_or(|item| !item.kind(self.db).is_code())
            .then_some(found)
    }

    /// The most that a call says about its own type, whatever its arguments are.
    pub(super) fn built_in_firmness(&self, target: &hir::Path) -> Firmness {
        match self.built_in(target).map(|found| found.name) {
            Some("min" | "max" | "abs" | "clamp") => Firmness::Loose,
            Some("sqrt" | "floor") => Firmness::Real,
            _ => Firmness::Firm,
        }
    }

    pub(super) fn as_range_call<'h>(&mut self, source: &'h hir::Expr) -> Option<&'h [hir::Expr]> {
        let hir::ExprKind::Call(target, arguments) = &source.kind else { return None };
        self.built_in(target).filter(|found| found.name == "range")?;
        self.note(target.site, Usage::Read, || Symbol::BuiltIn(target.name.clone()));
        Some(arguments)
    }

    pub(super) fn call_built_in(
        &mut self,
        BuiltIn { name, inputs, .. }: &BuiltIn,
        arguments: &[hir::Expr],
        site: Site,
        expect: Expect<'_>,
    ) -> Expr {
        if arguments.len() != inputs.len() {
            self.infer_for_errors(arguments);
            let message = format!(
                "`{name}` takes {}, but this gives {}",
                count(inputs.len(), "argument"),
                arguments.len()
            );
            let problem = Problem::new(Code::ArgumentCount, site, message);
            return self
                .fail(problem.note(format!("it is called as `{name}({})`", inputs.join(", "))));
        }
        let unary = |op, operand: Expr| Expr {
            site,
            ty: operand.ty.clone(),
            kind: ExprKind::Unary(op, Box::new(operand)),
        };
        match *name {
            "len" | "capacity" => self.measure(name, &arguments[0], site),
            "sqrt" | "floor" => {
                let is_float = |ty: &Type| ty.repr().is_some_and(Repr::is_float);
                let hint = expect.hint().filter(|ty| is_float(ty)).cloned().unwrap_or(Type::FLOAT);
                let operand = self.infer(&arguments[0], Expect::Beside(&hint));
                let operand = self.require(operand, &format!("`{name}` needs a float"), is_float);
                unary(if *name == "sqrt" { UnaryOp::Sqrt } else { UnaryOp::Floor }, operand)
            }
            "range" => {
                self.infer_for_errors(arguments);
                let problem = Problem::new(Code::TypeMismatch, site, "`range` is not a value");
                self.fail(problem.help("it can only follow `for ... in`"))
            }
            _ => {
                let mut numbers = self.numbers(name, arguments, expect).into_iter();
                let Some(first) = numbers.next() else { return self.unknown(site) };
                let ops: &[_] = match *name {
                    "abs" => return unary(UnaryOp::Abs, first),
                    "min" => &[BinaryOp::Min],
                    _ => &[BinaryOp::Max, BinaryOp::Min],
                };
                ops.iter()
                    .zip(numbers)
                    .fold(first, |left, (&op, right)| self.operate(left, op, right, site))
            }
        }
    }

    fn numbers(&mut self, name: &str, arguments: &[hir::Expr], expect: Expect<'_>) -> Vec<Expr> {
        let arguments: Vec<_> = arguments.iter().collect();
        let values = self
            .infer_alike(&arguments, expect, |this, i, expect| this.infer(arguments[i], expect));
        let rule = format!("`{name}` needs a number");
        let values = self.require_all(values, &rule, is_number);
        self.unify(values, &format!("the arguments of `{name}` must have one type")).1
    }

    /// What a list's type tells is a constant, and does not read the list.
    fn measure(&mut self, name: &str, list: &hir::Expr, site: Site) -> Expr {
        let list = self.infer_unread(list, Expect::GLANCE);
        let list =
            self.require(list, &format!("`{name}` needs a list"), |ty| ty.as_list().is_some());
        let Some(bound) = list.ty.as_list().map(|list| list.bound) else {
            return self.unknown(site);
        };
        let is_written =
            bound.is_exact() || (name == "capacity" && !matches!(bound, Bound::Open(_)));
        let kind = if is_written && self.cannot_fault(&list) {
            ExprKind::Constant(Value::Int(bound.capacity().into()))
        } else {
            self.check_read(&list);
            if name == "len" {
                ExprKind::Length(Box::new(list))
            } else {
                ExprKind::Capacity(Box::new(list))
            }
        };
        Expr { site, ty: Type::INT, kind }
    }

    fn cannot_fault(&mut self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Project(whole, step) => {
                let is_exact = whole.ty.as_list().is_some_and(|list| list.bound.is_exact());
                step.index().is_none_or(|index| is_exact && self.integer_value(index).is_some())
                    && self.cannot_fault(whole)
            }
            ExprKind::Constant(_) => true,
            _ => Access::read_by(value).is_some(),
        }
    }
}
