//! Builds the [`Ast`] of a file from its YAML tree.

use std::ops::Range;
use std::sync::Arc;

use runs_analysis::{Code, Diagnostic, Location};
use runs_text::SourceFile;

use super::fields::Fields;
use super::{Ast, Id, Import, InsertionPoint, PatternName, Role, Version, pasted};
use crate::limits;
use crate::rules::{Definition, IdKind};
use crate::yaml::{self, Node, Value, YamlError};

/// The version of the MAPS standard that is read here.
const NOTATION: Version = Version([0, 1, 0]);

const SCORE_KEYS: [&str; 9] = [
    "states",
    "marks",
    "verbs",
    "initial",
    "imports",
    "pattern",
    "version",
    "description",
    "notation",
];
const INSTANCE_KEYS: [&str; 6] =
    ["score", "initial", "marks", "version", "description", "notation"];

pub(crate) fn read(file: &Arc<SourceFile>) -> Ast {
    if file.text.len() > limits::FILE_BYTES {
        return too_large(file);
    }
    let mut reader = Reader { file, ast: Ast::default() };
    let (root, yaml_error) = match pasted::unindented(&file.text) {
        Some(yaml_error) => (None, Some(yaml_error)),
        None => yaml::parse(&file.text),
    };
    if let Some(root) = root.filter(|root| !matches!(root.value, Value::Null)) {
        reader.top(&root);
    }
    let is_wrong = yaml_error.is_some() || !reader.ast.diagnostics.is_empty();
    let cause = is_wrong.then(|| pasted::no_break_space(&file.text)).flatten();
    if let Some(YamlError { code, range, message }) = cause.or(yaml_error) {
        reader.ast.diagnostics.clear();
        reader.ast.is_incomplete = true;
        reader.report(code, &range, message);
    }
    reader.ast
}

pub(super) struct Reader<'a> {
    pub file: &'a Arc<SourceFile>,
    pub ast: Ast,
}

impl Reader<'_> {
    pub(super) fn report(
        &mut self,
        code: Code,
        range: &Range<usize>,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        let diagnostic = Diagnostic::new(code, self.location(range), message);
        self.ast.diagnostics.push_mut(diagnostic)
    }

    pub(super) fn repeated(&mut self, what: String, range: &Range<usize>, first: &Range<usize>) {
        let first = (self.location(first), "first here".to_owned());
        self.report(Code::DuplicateName, range, format!("{what} is given twice"))
            .related
            .push(first);
    }

    fn location(&self, range: &Range<usize>) -> Location {
        Location { file: self.file.clone(), range: range.clone() }
    }

    fn top(&mut self, root: &Node) {
        let has_any = |keys: &[&str]| match &root.value {
            Value::Map(entries) => {
                entries.iter().filter_map(|(key, _)| key.text()).any(|it| keys.contains(&it))
            }
            _ => false,
        };
        self.ast.is_instance = has_any(&["score"])
            || has_any(&["initial", "marks"])
                && !has_any(&["states", "verbs", "imports", "pattern"]);
        let top = match self.ast.is_instance {
            true => self.fields(root, "a Content Instance", &INSTANCE_KEYS),
            false => self.fields(root, "a Score", &SCORE_KEYS),
        };
        let Some(top) = top else {
            self.ast.is_incomplete = true;
            return;
        };
        self.heading(&top);
        self.ast.initial = top.get("initial").map(|node| self.initial(node));
        self.marks(&top);
        if self.ast.is_instance {
            self.ast.score = top.get("score").and_then(|node| self.written(node, "a file's path"));
        } else {
            self.each(&top, "imports", Reader::import);
            self.each(&top, "states", Reader::state);
            self.each(&top, "verbs", Reader::verb);
        }
    }

    fn each(&mut self, top: &Fields, key: &str, read: fn(&mut Self, &Node) -> Option<()>) {
        let items = self.list(top, key);
        self.ast.is_incomplete |= items.is_none();
        for item in items.unwrap_or_default() {
            self.ast.is_incomplete |= read(self, item).is_none();
        }
    }

    fn heading(&mut self, top: &Fields) {
        self.ast.description = self.prose(top, "description");
        if let Some(node) = top.get("notation")
            && let Some(version) = self.version(node).filter(|&it| it != NOTATION)
        {
            let message =
                format!("this is MAPS {version}, and this toolchain reads MAPS {NOTATION}");
            self.report(Code::Unsupported, &node.range, message);
        }
        let version = top.get("version").and_then(|node| self.version(node));
        let Some(node) = top.get("pattern") else { return };
        self.require(top, "version", Code::BadScore, "a Pattern needs a `version:`, such as 1.0");
        let name = node.text().and_then(|text| PatternName::new(text, version.unwrap_or_default()));
        let name = name.or_else(|| self.expected(node, "a name, such as `timed-switch`"));
        self.ast.pattern = name.map(|name| (name, node.range.clone()));
    }

    fn version(&mut self, node: &Node) -> Option<Version> {
        node.text()
            .and_then(Version::parse)
            .or_else(|| self.expected(node, "a version, such as 1.0"))
    }

    /// One State, a list of them, or a mapping to their numbers of tokens.
    fn initial(&mut self, node: &Node) -> Vec<(runs_value::Name, i64)> {
        let mut one = |node: &Node| Some((self.id(node, IdKind::State, Role::Use)?, 1));
        let tokens = match &node.value {
            Value::List(items) => items.iter().filter_map(|item| one(item)).collect(),
            Value::Map(_) => self.amounts(node, IdKind::State, Role::Use),
            _ => Vec::from_iter(one(node)),
        };
        tokens.into_iter().map(|(state, count)| (state.name, count)).collect()
    }

    fn import(&mut self, item: &Node) -> Option<()> {
        let (mut name, mut renames, mut insertion_point) =
            (item, Vec::new(), InsertionPoint::BareName);
        if item.text().is_none() {
            let fields = self.fields(item, "an import", &["pattern", "rename"])?;
            name =
                self.require(&fields, "pattern", Code::BadScore, "an import needs a `pattern:`")?;
            insertion_point = InsertionPoint::InImport(item.range.start, item.is_flow);
            if let Some(node) = fields.get("rename") {
                insertion_point = InsertionPoint::InRenames(node.range.start, node.is_flow);
                for (from, to) in
                    self.entries(node, "ids with their new names, as in `{ old: new }`")?
                {
                    renames.push((self.written(from, "an id")?, self.written(to, "a new name")?));
                }
            }
        }
        let wanted = "a Pattern and its version, such as `maps:locked-transition@1.0`";
        let written = self.written(name, wanted)?;
        let parts = written.name.split_once('@');
        let pattern =
            parts.and_then(|(name, version)| PatternName::new(name, Version::parse(version)?));
        let pattern = pattern.or_else(|| self.expected(name, wanted));
        self.ast.imports.push(Import { written, pattern, renames, insertion_point });
        Some(())
    }

    fn state(&mut self, item: &Node) -> Option<()> {
        if item.text().is_some() {
            let id = self.id(item, IdKind::State, Role::Definition)?;
            self.define(IdKind::State, id, |_| ());
            return Some(());
        }
        let fields = self.fields(item, "a State", &["id", "description", "visibility"])?;
        let id = self.require(&fields, "id", Code::BadScore, "a State needs an `id:`")?;
        let id = self.id(id, IdKind::State, Role::Definition)?;
        let [description, visibility] =
            ["description", "visibility"].map(|key| self.prose(&fields, key));
        self.define(IdKind::State, id, |it| {
            (it.description, it.visibility) = (description, visibility)
        });
        Some(())
    }

    /// A list of definitions, or a mapping to amounts.
    fn marks(&mut self, top: &Fields) {
        match top.get("marks") {
            Some(node @ Node { value: Value::Map(_), .. }) => {
                for (id, amount) in self.amounts(node, IdKind::Mark, self.role_of_marks()) {
                    self.define(IdKind::Mark, id, |it| it.default = amount);
                }
            }
            _ => self.each(top, "marks", Reader::mark),
        }
    }

    fn mark(&mut self, item: &Node) -> Option<()> {
        let fields = self.fields(item, "a Mark", &["type", "default", "description"])?;
        let id = self.require(
            &fields,
            "type",
            Code::BadScore,
            "a Mark needs a `type:`, which is its name",
        )?;
        let id = self.id(id, IdKind::Mark, self.role_of_marks())?;
        let default = fields.get("default").and_then(|node| self.amount(node)).unwrap_or(0);
        let description = self.prose(&fields, "description");
        self.define(IdKind::Mark, id, |it| (it.description, it.default) = (description, default));
        Some(())
    }

    fn role_of_marks(&self) -> Role {
        if self.ast.is_instance { Role::Use } else { Role::Definition }
    }

    fn verb(&mut self, item: &Node) -> Option<()> {
        let fields =
            self.fields(item, "a Verb", &["id", "preconditions", "effects", "description"])?;
        let id = self.require(&fields, "id", Code::BadScore, "a Verb needs an `id:`");
        let id = id.and_then(|id| self.id(id, IdKind::Verb, Role::Definition));
        let (arcs, description) =
            (self.arcs(&fields, id.as_ref()), self.prose(&fields, "description"));
        self.define(IdKind::Verb, id?, |it| (it.description, it.arcs) = (description, arcs));
        Some(())
    }

    fn define(&mut self, kind: IdKind, Id { name, range }: Id, fill: impl FnOnce(&mut Definition)) {
        if let Some(first) = self.ast.rules.get(&(kind, name.clone())) {
            let first = first.location.range.clone();
            return self.repeated(format!("the {kind} `{name}`"), &range, &first);
        }
        let mut definition = Definition::at(self.location(&range));
        fill(&mut definition);
        self.ast.rules.insert((kind, name), definition);
    }
}

/// The diagnostic leaves the text out, which would take long to show.
fn too_large(file: &SourceFile) -> Ast {
    let file = Arc::new(SourceFile { path: file.path.clone(), text: "".into() });
    let message = format!("a MAPS file may have up to {} MiB", limits::FILE_BYTES >> 20);
    let diagnostic = Diagnostic::new(Code::LimitExceeded, Location { file, range: 0..0 }, message);
    Ast { diagnostics: vec![diagnostic], is_incomplete: true, ..Ast::default() }
}
