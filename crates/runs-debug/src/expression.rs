//! Compiles an expression that the user has typed, and says what is wrong with one.

use std::ops::Range;

use runs_analysis::{Code, CompileError, Db, Diagnostic, Package, compile_expression};
use runs_ir::EntryPoint;
use runs_syntax::ast::{self, AstNode};
use runs_syntax::parse_expression;
use runs_value::{Field, Type};

/// Loop rounds and calls. An editor evaluates on hover, so an answer must not take long.
const BUDGET: u64 = 1 << 22;

pub(crate) struct ExpressionCompiler<'a> {
    pub(crate) db: &'a dyn Db,
    pub(crate) package: Package,
    pub(crate) variables: Vec<Field>,
}

/// The first error in an expression, or in what it calls.
pub(crate) struct ExpressionError {
    /// On one line.
    pub(crate) message: String,
    /// Its code and where it is, if it is in the expression itself.
    pub(crate) cause: Option<(Code, Range<usize>)>,
}

/// A `whole.field` in an expression.
pub(crate) struct MemberField {
    pub(crate) range: Range<usize>,
    pub(crate) whole: Range<usize>,
    pub(crate) field: String,
}

impl ExpressionCompiler<'_> {
    /// The root takes the variables in order.
    pub(crate) fn compile(&self, text: &str) -> Result<EntryPoint, ExpressionError> {
        compile_expression(self.db, self.package, &self.variables, text, BUDGET).map_err(|error| {
            match &error {
                _ if has_reference(text) => ExpressionError::plain(
                    "`&` writes to a place, which the debugger's expressions cannot do; \
                     leave it out to see all of the call's outputs",
                ),
                CompileError::Source(errors) if let [first, ..] = &errors[..] => {
                    ExpressionError::of(first, text)
                }
                _ => ExpressionError::plain(&error.to_string()),
            }
        })
    }
}

impl ExpressionError {
    fn plain(message: &str) -> ExpressionError {
        ExpressionError { message: message.into(), cause: None }
    }

    fn of(error: &Diagnostic, text: &str) -> ExpressionError {
        let (file, range) = (&error.location.file, error.location.range.clone());
        let (mut message, is_own) = (error.message.clone(), *file.text == *text);
        if !is_own {
            let line = file.position(range.start).line;
            message = format!("{}:{line}: {message}", file.path.display());
        }
        message.extend(error.help.iter().map(|help| format!("; {help}")));
        ExpressionError { message, cause: is_own.then_some((error.code, range)) }
    }

    /// The field that is unknown, perhaps only because no test has shown which member its enum holds.
    pub(crate) fn member_field(&self, text: &str) -> Option<MemberField> {
        let Some((Code::UnknownField, name)) = &self.cause else { return None };
        let accesses =
            parse_expression(text).syntax().descendants().filter_map(ast::FieldExpr::cast);
        let mut accesses = accesses.map(|it| (Range::<usize>::from(it.syntax().text_range()), it));
        let (range, access) = accesses.find(|(range, _)| range.end == name.end)?;
        let whole = access.base()?.syntax().text_range().into();
        Some(MemberField { range, whole, field: text[name.clone()].into() })
    }
}

pub(crate) fn result_type(expression: &EntryPoint) -> &Type {
    let root = &expression.program[expression.program.root()].code;
    &root.local(root.outputs[0]).ty
}

fn has_reference(text: &str) -> bool {
    parse_expression(text).syntax().descendants().any(|it| ast::RefExpr::cast(it).is_some())
}
