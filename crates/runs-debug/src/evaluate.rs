//! Expression evaluation: compiles any RUNS expression in the scope of a frame, and runs it on the
//! interpreter.

use std::ops::Range;

use runs_analysis::Code;
use runs_ir::EntryPoint;
use runs_value::{Field, Type, Value};

use crate::condition::{Operand, operands};
use crate::expression::{ExpressionCompiler, MemberField, result_type};
use crate::frames::Frame;
use crate::path::{Key, follow, may_have};
use crate::sources::Sources;
use crate::stop::Stop;
use crate::variable::Variable;

/// How many optionals and members' fields one expression may use without testing them.
const MAX_SUBSTITUTED: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EvaluateError {
    /// The expression has a mistake, or calls something that has one.
    #[error("{0}")]
    Invalid(String),
    #[error("`{0}` has no value yet")]
    NotSet(String),
    #[error("`{0}` is `none` here")]
    Absent(String),
    #[error("`{whole}` is `{member}` here, which has no `{field}`")]
    OtherMember { whole: String, member: String, field: String },
    #[error("fault `{code}`: {message}")]
    Fault { code: &'static str, message: String },
}

struct Evaluator<'a> {
    compiler: ExpressionCompiler<'a>,
    /// One for each of the compiler's variables.
    values: Vec<Value>,
    /// The names in scope that have no value.
    unset: Vec<String>,
    /// The name generated for each part that was evaluated by itself, and the text that it replaces.
    substituted: Vec<(String, String)>,
}

/// A piece of an expression's text, with its value.
struct Part {
    range: Range<usize>,
    ty: Type,
    value: Value,
}

impl Sources {
    pub fn evaluate(
        &self,
        stop: &Stop,
        frame: &Frame,
        text: &str,
    ) -> Result<Variable, EvaluateError> {
        self.evaluate_with(stop, frame.call, text, &[])
    }

    /// Evaluates in the scope of the call at that position, with `extra` variables added.
    pub(crate) fn evaluate_with(
        &self,
        stop: &Stop,
        position: usize,
        text: &str,
        extra: &[Variable],
    ) -> Result<Variable, EvaluateError> {
        let call = &stop.calls[position];
        let (db, package) = (self.db(), self.package_of(stop.function_of(call)));
        let mut evaluator = Evaluator {
            compiler: ExpressionCompiler { db, package, variables: Vec::new() },
            values: Vec::new(),
            unset: Vec::new(),
            substituted: Vec::new(),
        };
        extra.iter().for_each(|variable| evaluator.bind(variable.clone()));
        for (Field { name, ty, .. }, operand) in
            operands(self, &stop.code, call.function, call.scope)
        {
            let value = match operand {
                Operand::Own(_) => call.binding(&name).and_then(|(_, value)| value.clone()),
                Operand::Tick => Some(Value::Int(stop.tick() as i64)),
                Operand::Slot => stop.slot(position).map(|slot| Value::Int(slot.into())),
                Operand::Root(id, _) => {
                    let place = stop.tick_name(id);
                    stop.calls[place.call].local(place.local).cloned()
                }
            };
            evaluator.bind(Variable::new(&name, ty, value));
        }
        let (ty, value) = evaluator.evaluate(text.trim().to_owned())?;
        Ok(Variable::new(text.trim(), ty, Some(value)))
    }
}

impl Evaluator<'_> {
    /// Of two variables with one name, the first is kept.
    fn bind(&mut self, Variable { name, ty, value, .. }: Variable) {
        let variables = &mut self.compiler.variables;
        if self.unset.contains(&name) || variables.iter().any(|old| old.name == name) {
            return;
        }
        match value {
            Some(value) => {
                variables.push(Field::new(name.into(), ty));
                self.values.push(value);
            }
            None => self.unset.push(name),
        }
    }

    /// Source must test an optional or a member before using what is inside, but a debugger can see
    /// what is there. So that part is evaluated by itself, and a variable takes its place.
    fn evaluate(&mut self, mut text: String) -> Result<(Type, Value), EvaluateError> {
        loop {
            let error = match self.compiler.compile(&text) {
                Ok(entry) => return self.run(&entry),
                Err(error) => error,
            };
            let outcome = match error.cause.clone() {
                _ if self.substituted.len() >= MAX_SUBSTITUTED => Ok(None),
                Some((Code::UncheckedOptional, range)) if range.len() < text.len() => {
                    self.present(&text, range)
                }
                Some((Code::UnknownName, range)) if self.is_unset(&text[range.clone()]) => {
                    Err(EvaluateError::NotSet(text[range].to_owned()))
                }
                _ => error.member_field(&text).map_or(Ok(None), |it| self.member_field(&text, it)),
            };
            match outcome {
                Ok(Some(part)) => self.substitute(&mut text, part),
                // The part may depend on a comprehension's variable.
                Ok(None) | Err(EvaluateError::Invalid(_)) => {
                    return Err(EvaluateError::Invalid(self.as_written(error.message)));
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn present(&mut self, text: &str, range: Range<usize>) -> Result<Option<Part>, EvaluateError> {
        let optional = text[range.clone()].to_owned();
        match self.evaluate(optional.clone())? {
            (_, Value::None) => Err(EvaluateError::Absent(self.as_written(optional))),
            (ty, value) => Ok(Some(Part { range, ty: ty.without_optional().clone(), value })),
        }
    }

    /// `None` if no member has such a field.
    fn member_field(
        &mut self,
        text: &str,
        MemberField { range, whole, field }: MemberField,
    ) -> Result<Option<Part>, EvaluateError> {
        let (whole, keys) = (text[whole].to_owned(), [Key::Field(field.as_str().into())]);
        let (ty, value) = self.evaluate(whole.clone())?;
        let Some((union, member)) = ty.as_enum().zip(value.member()) else { return Ok(None) };
        match follow(&ty, &value, &keys) {
            Some((ty, value)) => Ok(Some(Part { range, ty: ty.clone(), value: value.clone() })),
            None if may_have(&ty, &keys) => {
                let (whole, member) = (self.as_written(whole), union.members[member].to_string());
                Err(EvaluateError::OtherMember { whole, member, field })
            }
            None => Ok(None),
        }
    }

    fn substitute(&mut self, text: &mut String, Part { range, ty, value }: Part) {
        let name = format!("__part_{}_", self.substituted.len());
        let written = self.as_written(text[range.clone()].to_owned());
        text.replace_range(range, &name);
        self.bind(Variable::new(&name, ty, Some(value)));
        self.substituted.push((name, written));
    }

    fn run(&self, entry: &EntryPoint) -> Result<(Type, Value), EvaluateError> {
        match runs_interp::call(&entry.program, self.values.clone(), entry.budget) {
            Ok(mut outputs) => Ok((result_type(entry).clone(), outputs.remove(0))),
            Err(fault) => {
                let message = self.as_written(fault.message(&entry.program));
                Err(EvaluateError::Fault { code: fault.kind.code(), message })
            }
        }
    }

    fn is_unset(&self, name: &str) -> bool {
        self.unset.iter().any(|unset| unset == name)
    }

    fn as_written(&self, text: String) -> String {
        self.substituted.iter().fold(text, |text, (name, written)| text.replace(name, written))
    }
}
