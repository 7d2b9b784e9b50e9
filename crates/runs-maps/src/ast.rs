//! The AST of one file, before its imports are resolved. It is a Score, a Pattern or a Content
//! Instance.

mod arcs;
mod fields;
mod pasted;
mod read;
mod values;

use std::fmt;
use std::ops::Range;

pub(crate) use read::read;
use runs_analysis::Diagnostic;
use runs_value::Name;
pub(crate) use values::check_id;

use crate::rules::{IdKind, Rules};

#[derive(Default)]
pub(crate) struct Ast {
    /// Its `pattern:` and `version:`.
    pub pattern: Option<(PatternName, Range<usize>)>,
    pub description: Option<Name>,
    pub is_instance: bool,
    /// The path of an Instance's Score.
    pub score: Option<Id>,
    pub imports: Vec<Import>,
    /// An Instance has only Marks here.
    pub rules: Rules,
    pub initial: Option<Vec<(Name, i64)>>,
    /// Every id but those in renamings.
    pub id_uses: Vec<IdUse>,
    /// Each unknown key, and the keys that could still be written there.
    pub unknown_keys: Vec<(Range<usize>, Vec<&'static str>)>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether a mistake may have hidden definitions.
    pub is_incomplete: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Id {
    pub name: Name,
    pub range: Range<usize>,
}

pub(crate) struct IdUse {
    pub id: Id,
    pub kind: IdKind,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Definition,
    EndOfArc,
    Use,
    /// A word in a guard that has a mistake.
    Unverified,
}

pub(crate) struct Import {
    pub written: Id,
    /// `None` if it is not well formed.
    pub pattern: Option<PatternName>,
    /// From the Pattern's id to the importer's.
    pub renames: Vec<(Id, Id)>,
    pub insertion_point: InsertionPoint,
}

/// Where one more renaming would go.
pub(crate) enum InsertionPoint {
    /// The import is only a name.
    BareName,
    /// Before this key of the import, and whether that is between braces.
    InImport(usize, bool),
    InRenames(usize, bool),
}

/// Such as `maps:locked-transition@1.0`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct PatternName {
    pub prefix: Option<Name>,
    pub name: Name,
    pub version: Version,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Version([u32; 3]);

impl Import {
    /// What the importer calls one of the Pattern's ids.
    pub(crate) fn renamed(&self, name: &str) -> Option<&Id> {
        self.renames.iter().find(|(from, _)| &*from.name == name).map(|(_, to)| to)
    }
}

impl PatternName {
    fn new(text: &str, version: Version) -> Option<PatternName> {
        let (prefix, name) =
            text.split_once(':').map_or((None, text), |(it, name)| (Some(it), name));
        let is_word = |word: &str| check_id(IdKind::State, word).is_ok();
        (is_word(name) && prefix.is_none_or(is_word)).then(|| PatternName {
            prefix: prefix.map(Name::from),
            name: name.into(),
            version,
        })
    }
}

impl fmt::Display for PatternName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.prefix.iter().try_for_each(|prefix| write!(f, "{prefix}:"))?;
        write!(f, "{}@{}", self.name, self.version)
    }
}

impl Version {
    /// `1`, `1.0` and `1.0.0` are one version.
    fn parse(text: &str) -> Option<Version> {
        let mut parts = text.split('.').map(|part| part.parse().ok());
        let mut next = || parts.next().unwrap_or(Some(0));
        let version = Version([next()?, next()?, next()?]);
        parts.next().is_none().then_some(version)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [major, minor, 0] => write!(f, "{major}.{minor}"),
            [major, minor, patch] => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}
