//! What a `for` or a comprehension goes over: a `range`, a list, or the members of an enum.

use runs_value::{Bound, Type};

use super::InferenceContext;
use super::coercion::operand_problem;
use super::expr::Expectation;
use crate::diagnostic::{Code, Problem};
use crate::hir;
use crate::shapes::{UINT64, is_integer};
use crate::tables::LoopKind;

pub(super) struct LoopSource {
    pub(super) kind: LoopKind,
    pub(super) element: Type,
    /// The type of the `i` of `for i, x in`.
    pub(super) index: Type,
    /// How many elements there are, if that is a constant.
    pub(super) count: Option<i128>,
    /// Whether each element is its own position.
    pub(super) counts_from_zero: bool,
    /// That of a list.
    pub(super) bound: Option<Bound>,
}

impl LoopSource {
    fn new(kind: LoopKind, element: Type, count: Option<i128>) -> LoopSource {
        let (count, counts_from_zero) = (count.map(|it| it.max(0)), kind != LoopKind::List);
        LoopSource { kind, element, index: Type::INT, count, counts_from_zero, bound: None }
    }
}

impl InferenceContext<'_> {
    pub(super) fn loop_source(&mut self, source: &hir::Expr) -> LoopSource {
        if let Some(arguments) = self.as_range_call(source) {
            return self.range(source, arguments);
        }
        if let Some(ty) = self.enum_operand(source) {
            let count = self.enumerable(&ty, source.site).map(|it| it.members.len() as i128);
            return LoopSource::new(LoopKind::Enum, count.map_or(Type::Unknown, |_| ty), count);
        }
        let (list, rule) = (self.infer(source, Expectation::INSPECTED), "`for` goes over a list");
        let list = match is_integer(&list.ty) {
            true => self.fail(
                list.id,
                operand_problem(&list, rule).help("to count, write `range(...)` around it"),
            ),
            false => self.require(list, rule, |ty| ty.as_list().is_some()),
        };
        let bound = list.ty.as_list().map(|list| list.bound);
        let count = bound.filter(|bound| bound.is_exact()).map(|bound| bound.capacity().into());
        let index = match list.ty.as_list() {
            Some(list) => list.keys.clone().map_or(Type::INT, Type::Enum),
            None => Type::Unknown,
        };
        LoopSource {
            index,
            bound,
            ..LoopSource::new(LoopKind::List, self.element_type(&list), count)
        }
    }

    fn range(&mut self, source: &hir::Expr, arguments: &[hir::Expr]) -> LoopSource {
        let mut limit = |written, is_one_of_two| {
            let value = self.infer(written, Expectation::None);
            let value = self.require(value, "`range` counts to an integer", is_integer);
            let constant = self.integer_value(written, &value);
            if is_one_of_two && value.ty != UINT64 {
                self.convert(value, &Type::INT);
            }
            constant
        };
        let (start, end) = match arguments {
            [end] => (Some(0), limit(end, false)),
            [start, end] => (limit(start, true), limit(end, true)),
            _ => {
                let message =
                    format!("`range` takes 1 or 2 arguments, but this gives {}", arguments.len());
                let help = "`range(n)` counts from 0 up to `n - 1`, and `range(a, b)` from `a` up to `b - 1`";
                self.infer_for_errors(arguments);
                self.report(Problem::new(Code::ArgumentCount, source.site, message).help(help));
                (None, None)
            }
        };
        let count = start.zip(end).map(|(start, end)| end - start);
        LoopSource {
            counts_from_zero: start == Some(0),
            ..LoopSource::new(LoopKind::Range, Type::INT, count)
        }
    }
}
