//! Any RUNS expression, in the scope of a frame.

use std::ops::Range;

use runs_analysis::{
    Code, CompileError, Db, Diagnostic, ItemKind, Package, compile_expression, lookup,
    packages_seen_from,
};
use runs_ir::{Entry, Field, Type, Value};

use crate::frames::Frame;
use crate::stop::Stop;
use crate::variable::Variable;

/// Loop rounds and calls. An editor evaluates on hover, so an answer must not take long.
const BUDGET: u64 = 1 << 22;

/// How many optionals one expression may use without testing them.
const MOST_UNWRAPPED: usize = 64;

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
    /// Each name that was made up for a present optional, and the text that it stands for.
    unwrapped: Vec<(String, String)>,
}

pub(crate) fn evaluate(
    db: &dyn Db,
    game: Package,
    stop: &Stop,
    frame: &Frame,
    text: &str,
) -> Result<Variable, EvaluateError> {
    let call = &stop.calls[frame.call];
    let owner = &stop.function_of(call).name.package;
    let package = packages_seen_from(db, game).iter().find(|package| package.key(db) == owner);
    let package = package.copied().unwrap_or(game);

    let int = |name, n: u64| Variable::named(name, Type::INT, Some(Value::Int(n as i64)));
    let slot = stop.calls[..=frame.call].iter().rev().find_map(|call| call.slot);
    // The tick's names are a convenience here, so they must not hide what the source would mean.
    let is_constant =
        |name: &str| lookup(db, package, name).is_some_and(|it| it.kind(db) == ItemKind::Const);
    let of_tick = stop.tick_scopes(call).into_iter().flat_map(|scope| scope.variables);
    let visible = (stop.named(call).map(|(_, variable)| variable))
        .chain([int("tick", stop.tick)])
        .chain(slot.map(|slot| int("slot", slot.into())))
        .chain(of_tick.filter(|variable| !is_constant(&variable.name)));

    let mut evaluator =
        Evaluator { db, package, variables: Vec::new(), unset: Vec::new(), unwrapped: Vec::new() };
    visible.for_each(|variable| evaluator.offer(variable));
    let (ty, value) = evaluator.evaluate(text.trim().to_owned())?;
    Ok(Variable::named(text.trim(), ty, Some(value)))
}

impl Evaluator<'_> {
    /// Of two variables with one name, the first is kept.
    fn offer(&mut self, Variable { name, ty, value, .. }: Variable) {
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
            let culprit = Some(location.range.clone()).filter(|_| *location.file.text == text);
            match (code, culprit) {
                (Code::UncheckedOptional, Some(range))
                    if range.len() < text.len() && self.unwrapped.len() < MOST_UNWRAPPED =>
                {
                    self.unwrap(&mut text, range)?;
                }
                (Code::UnknownName, Some(range)) if self.is_unset(&text[range.clone()]) => {
                    return Err(EvaluateError::NotSet(text[range].to_owned()));
                }
                _ => return Err(EvaluateError::Invalid(self.describe(&errors[0], &text))),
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
        self.offer(Variable::named(&name, ty.without_optional().clone(), Some(value)));
        self.unwrapped.push((name, written));
        Ok(())
    }

    fn run(&self, entry: &Entry) -> Result<(Type, Value), EvaluateError> {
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

    fn describe(&self, error: &Diagnostic, text: &str) -> String {
        let file = &error.location.file;
        let mut line = error.message.clone();
        if *file.text != *text {
            let at = file.position(error.location.range.start);
            line = format!("{}:{}: {line}", file.path.display(), at.line);
        }
        line.extend(error.help.iter().map(|help| format!("; {help}")));
        self.as_written(line)
    }

    fn as_written(&self, text: String) -> String {
        self.unwrapped.iter().fold(text, |text, (name, written)| text.replace(name, written))
    }
}
