//! Expression evaluation: compiles any RUNS expression in the scope of a frame, and runs it on the
//! interpreter.

use std::ops::Range;

use runs_analysis::{Code, CompileError, Db, Diagnostic, Package, compile_expression};
use runs_ir::EntryPoint;
use runs_value::{Field, Type, Value};

use crate::condition::{Operand, operands};
use crate::frames::Frame;
use crate::sources::Sources;
use crate::stop::Stop;
use crate::variable::Variable;

/// Loop rounds and calls. An editor evaluates on hover, so an answer must not take long.
pub(crate) const BUDGET: u64 = 1 << 22;

/// How many optionals one expression may use without testing them.
const MAX_UNWRAPPED: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EvaluateError {
    /// The expression has a mistake, or calls something that has one.
    #[error("{0}")]
    Invalid(String),
    #[error("`{0}` has no value yet")]
    NotSet(String),
    #[error("`{0}` is `none` here")]
    Absent(String),
    #[error("fault `{code}`: {message}")]
    Fault { code: &'static str, message: String },
}

struct Evaluator<'a> {
    db: &'a dyn Db,
    package: Package,
    variables: Vec<(Field, Value)>,
    /// The names in scope that have no value.
    unset: Vec<String>,
    /// The name generated for each unwrapped optional, and the text that it replaces.
    unwrapped: Vec<(String, String)>,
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
            db,
            package,
            variables: Vec::new(),
            unset: Vec::new(),
            unwrapped: Vec::new(),
        };
        extra.iter().for_each(|variable| evaluator.bind(variable.clone()));
        for (Field { name, ty, .. }, operand) in
            operands(self, &stop.code, call.function, call.scope)
        {
            let value = match operand {
                Operand::Own(_) => call.binding(&name).and_then(|(_, value)| value.clone()),
                Operand::Tick => Some(Value::Int(stop.tick() as i64)),
                Operand::Slot => stop.slot(position).map(|slot| Value::Int(slot.into())),
                Operand::Root(id) => stop.calls[0].local(id).cloned(),
            };
            evaluator.bind(Variable::new(&name, ty, value));
        }
        let (ty, value) = evaluator.evaluate(text.trim().to_owned())?;
        Ok(Variable::new(text.trim(), ty, Some(value)))
    }
}

/// Formats an error in an expression, or in what it calls, on one line.
pub(crate) fn format_error(error: &Diagnostic, text: &str) -> String {
    let file = &error.location.file;
    let mut line = error.message.clone();
    if *file.text != *text {
        let at = file.position(error.location.range.start);
        line = format!("{}:{}: {line}", file.path.display(), at.line);
    }
    line.extend(error.help.iter().map(|help| format!("; {help}")));
    line
}

impl Evaluator<'_> {
    /// Of two variables with one name, the first is kept.
    fn bind(&mut self, Variable { name, ty, value, .. }: Variable) {
        if self.unset.contains(&name) || self.variables.iter().any(|(old, _)| old.name == name) {
            return;
        }
        match value {
            Some(value) => self.variables.push((Field::new(name.into(), ty), value)),
            None => self.unset.push(name),
        }
    }

    fn evaluate(&mut self, mut text: String) -> Result<(Type, Value), EvaluateError> {
        loop {
            let fields: Vec<_> = self.variables.iter().map(|(field, _)| field.clone()).collect();
            let errors = match compile_expression(self.db, self.package, &fields, &text, BUDGET) {
                Ok(entry) => return self.run(&entry),
                Err(CompileError::Source(errors)) if !errors.is_empty() => errors,
                Err(error) => return Err(EvaluateError::Invalid(error.to_string())),
            };
            let Diagnostic { code, location, .. } = &errors[0];
            let error_range = Some(location.range.clone()).filter(|_| *location.file.text == text);
            match (code, error_range) {
                (Code::UncheckedOptional, Some(range))
                    if range.len() < text.len() && self.unwrapped.len() < MAX_UNWRAPPED =>
                {
                    self.unwrap(&mut text, range)?;
                }
                (Code::UnknownName, Some(range)) if self.is_unset(&text[range.clone()]) => {
                    return Err(EvaluateError::NotSet(text[range].to_owned()));
                }
                _ => {
                    return Err(EvaluateError::Invalid(
                        self.as_written(format_error(&errors[0], &text)),
                    ));
                }
            }
        }
    }

    /// Source must test an optional before using it, but a debugger can see that it is present.
    /// So the optional is evaluated by itself, and a variable of its inner type takes its place.
    fn unwrap(&mut self, text: &mut String, range: Range<usize>) -> Result<(), EvaluateError> {
        let optional = text[range.clone()].to_owned();
        let (ty, value) = self.evaluate(optional.clone())?;
        let written = self.as_written(optional);
        if value == Value::None {
            return Err(EvaluateError::Absent(written));
        }
        let name = format!("__present_{}_", self.unwrapped.len());
        text.replace_range(range, &name);
        self.bind(Variable::new(&name, ty.without_optional().clone(), Some(value)));
        self.unwrapped.push((name, written));
        Ok(())
    }

    fn run(&self, entry: &EntryPoint) -> Result<(Type, Value), EvaluateError> {
        let arguments = self.variables.iter().map(|(_, value)| value.clone()).collect();
        let root = &entry.program[entry.program.root()].code;
        match runs_interp::call(&entry.program, arguments, entry.budget) {
            Ok(mut outputs) => Ok((root.local(root.outputs[0]).ty.clone(), outputs.remove(0))),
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
        self.unwrapped.iter().fold(text, |text, (name, written)| text.replace(name, written))
    }
}
