//! The state of one read: the files that it has opened, where it is, and what it has found.

use std::fmt::{Display, Write};
use std::ops::Range;
use std::sync::Arc;

use runs_value::{AssetKind, Bound, ListType, Type, Value};
use smol_str::SmolStr;

use crate::names::NameCache;
use crate::number::Decimals;
use crate::problem::{Problem, Result, Span, quote};
use crate::source::{Format, resolve};
use crate::{Outcome, Request};

/// Data may leave out fields, so a short file can stand for a large value.
const MAX_BYTES: u64 = 64 << 20;
/// One wrong type can make every row wrong.
const MAX_ERRORS: usize = 10;

pub(crate) struct Reader<'a> {
    pub(crate) request: &'a Request<'a>,
    format: Format,
    pub(crate) decimals: Decimals,
    pub(crate) name_cache: NameCache,
    pub(crate) outcome: Outcome,
    path: Vec<Step>,
    /// The least that the value will take, once its `T[]`s have grown.
    size: u64,
    errors: usize,
}

pub(crate) struct File {
    pub(crate) index: u32,
    pub(crate) path: String,
    pub(crate) text: Arc<str>,
}

pub(crate) enum Step {
    Index(usize),
    Name(SmolStr),
}

/// Refuses a type that is too large to fill.
pub fn check_size(ty: &Type) -> Result<()> {
    if ty.layout().size > MAX_BYTES { Err(too_large(ty, None)) } else { Ok(()) }
}

fn too_large(ty: &Type, span: Option<Span>) -> Problem {
    Problem::limit(span, format!("a `source:` can fill up to 64 MiB, and `{ty}` takes more"))
}

impl File {
    pub(crate) fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.index, range)
    }

    /// Where the text starts, which is after any BOM.
    pub(crate) fn start(&self) -> usize {
        self.text.len() - self.text.trim_start_matches('\u{feff}').len()
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(request: &'a Request<'a>, format: Format) -> Reader<'a> {
        Reader {
            request,
            format,
            decimals: Decimals::Point,
            name_cache: NameCache::default(),
            outcome: Outcome::default(),
            path: Vec::new(),
            size: request.ty.layout().size,
            errors: 0,
        }
    }

    /// JSON has types, and its names are spelled exactly. All else is text that people type.
    pub(crate) fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    pub(crate) fn finish(mut self, value: Result<Value>) -> Outcome {
        match value {
            Ok(value) => self.outcome.value = (self.errors == 0).then_some(value),
            Err(error) => self.outcome.problems.push(error),
        }
        self.outcome
    }

    /// `named_at` is where another file names this one.
    pub(crate) fn open(&mut self, path: &str, named_at: Option<Span>) -> Result<File> {
        let text = (self.request.open)(path).map_err(|why| {
            Problem::new(named_at, format!("{} cannot be read: {why}", quote(path)))
        })?;
        self.outcome.files.push((resolve("", path), text.clone()));
        Ok(File { index: self.outcome.files.len() as u32 - 1, path: path.to_owned(), text })
    }

    /// Reads a part of the value, which errors then name.
    pub(crate) fn within<T>(&mut self, step: Step, read: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step);
        let part = read(self);
        self.path.pop();
        part
    }

    /// An error in the part that is being read.
    pub(crate) fn misfit(&self, span: Span, message: impl Display) -> Problem {
        let mut path = String::new();
        for step in &self.path {
            _ = match step {
                Step::Index(index) => write!(path, "[{index}]"),
                Step::Name(name) if path.is_empty() => write!(path, "{name}"),
                Step::Name(name) => write!(path, ".{name}"),
            };
        }
        match path.is_empty() {
            true => Problem::new(span, message.to_string()),
            false => Problem::new(span, format!("{}: {message}", quote(&path))),
        }
    }

    /// Keeps an error and goes on to find others, unless there are many.
    pub(crate) fn recover(&mut self, value: Result<Value>) -> Result<Value> {
        let Err(error) = value else { return value };
        self.errors += 1;
        if self.errors >= MAX_ERRORS || error.kind == crate::ProblemKind::LimitExceeded {
            return Err(error);
        }
        if self.outcome.problems.last() != Some(&error) {
            self.outcome.problems.push(error);
        }
        Ok(Value::None)
    }

    /// The handle of the file at a path. Reading goes on past any number that fail, so that the
    /// caller learns of all the files that it must load.
    pub(crate) fn handle(&mut self, kind: AssetKind, written: &str, span: Span) -> Value {
        let none = Value::String("".into());
        if written.is_empty() {
            return none;
        }
        // LDtk's paths start at the project, even in a level's own file.
        let file = if self.format == Format::Ldtk { 0 } else { span.file() };
        (self.request.handle)(kind, &self.outcome.files[file].0, written).unwrap_or_else(|why| {
            self.errors += 1;
            if self.errors < MAX_ERRORS {
                self.outcome.problems.push(self.misfit(span, why));
            }
            none
        })
    }

    /// Checks a list's length before any of its elements is made.
    pub(crate) fn reserve(&mut self, list: &ListType, length: usize, span: Span) -> Result<()> {
        let capacity = list.bound.capacity();
        if !admits(list, length) {
            let rule = if list.bound.is_exact() { "exactly" } else { "at most" };
            let message = format!("expected a length of {rule} {capacity}, found {length}");
            return Err(self.misfit(span, message));
        }
        let growth = (length as u64).saturating_sub(capacity.into());
        self.size = self.size.saturating_add(growth.saturating_mul(list.element.layout().size));
        if self.size > MAX_BYTES { Err(too_large(self.request.ty, Some(span))) } else { Ok(()) }
    }

    pub(crate) fn list<T>(
        &mut self,
        list: &ListType,
        span: Span,
        items: &[T],
        mut element: impl FnMut(&mut Self, &T) -> Result<Value>,
    ) -> Result<Value> {
        self.reserve(list, items.len(), span)?;
        let elements = items.iter().enumerate().map(|(index, item)| {
            let value = self.within(Step::Index(index), |reader| element(reader, item));
            self.recover(value)
        });
        elements.collect::<Result<_>>().map(Value::list)
    }
}

pub(crate) fn admits(list: &ListType, length: usize) -> bool {
    matches!(list.bound, Bound::Open(_)) || list.bound.admits(length as u64)
}

/// A list that is not a table.
pub(crate) fn plain_list(ty: &Type) -> Option<&ListType> {
    ty.without_optional().as_list().filter(|list| list.keys.is_none())
}
