//! The MAPS files of some packages, parsed on demand, and the lookup of Patterns among them.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use runs_analysis::{Diagnostic, Fix};
use runs_text::SourceFile;
use runs_value::Name;

use crate::ast::{self, Ast, PatternName};
use crate::formatting::{number, one_line};
use crate::limits;
use crate::link::Linker;
use crate::net::Net;

/// The path and text of each Pattern under `maps:`.
pub const BUNDLED_PATTERNS: &[(&str, &str)] = &[
    ("maps/basic-exchange.maps.yaml", include_str!("../bundled/maps/basic-exchange.maps.yaml")),
    (
        "maps/locked-transition.maps.yaml",
        include_str!("../bundled/maps/locked-transition.maps.yaml"),
    ),
    ("maps/resource-acquire.maps.yaml", include_str!("../bundled/maps/resource-acquire.maps.yaml")),
];

pub(crate) const BUNDLED_PREFIX: &str = "maps";
pub(crate) const SUFFIX: &str = ".maps.yaml";

/// Whether a file of this name holds a Score, a Pattern or a Content Instance.
pub fn is_score(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(SUFFIX.as_bytes())
}

/// The name of the Pattern in a file's text, less its prefix and its version.
pub fn declared_pattern(text: &str) -> Option<String> {
    Some(ast_of(text).pattern?.0.name.to_string())
}

/// Where a file's text names a Pattern, to declare it or to import it.
pub fn pattern_mentions(text: &str) -> Vec<Range<usize>> {
    let Ast { pattern, imports, .. } = ast_of(text);
    let imported = imports.into_iter().map(|import| import.written.range);
    pattern.map(|(_, range)| range).into_iter().chain(imported).collect()
}

fn ast_of(text: &str) -> Ast {
    ast::read(&Arc::new(SourceFile { path: PathBuf::new(), text: text.into() }))
}

/// A clone shares what has been read of each file.
#[derive(Clone, Default)]
pub struct Library {
    /// The last has the bundled Patterns.
    packages: Vec<PackageDocuments>,
}

/// One package's files.
#[derive(Clone, Default, PartialEq)]
pub struct PackageDocuments {
    pub prefix: Option<Name>,
    /// False for a dependency, whose files are not the user's to edit.
    pub is_opened: bool,
    pub documents: Vec<Document>,
    /// Each prefix, and the position of its package unless it could not be loaded.
    pub dependencies: Vec<(Name, Option<usize>)>,
}

#[derive(Clone)]
pub struct Document {
    pub(crate) file: Arc<SourceFile>,
    identity: PathBuf,
    is_neighbour: bool,
    ast: Arc<OnceLock<Ast>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct DocumentId {
    package: usize,
    position: usize,
}

impl Document {
    /// `identity` is the same for every spelling of the file's path.
    pub fn new(file: SourceFile, identity: PathBuf) -> Document {
        Document { file: Arc::new(file), identity, is_neighbour: false, ast: Arc::default() }
    }

    /// A file that lies beside a lone one. It is only checked where that one uses it.
    pub fn into_neighbour(self) -> Document {
        Document { is_neighbour: true, ..self }
    }

    pub(crate) fn ast(&self) -> &Ast {
        self.ast.get_or_init(|| ast::read(&self.file))
    }
}

impl PartialEq for Document {
    fn eq(&self, other: &Document) -> bool {
        self.file == other.file && self.is_neighbour == other.is_neighbour
    }
}

impl Library {
    /// The bundled Patterns are said to be under `bundled_root`.
    pub fn new(mut packages: Vec<PackageDocuments>, bundled_root: &Path) -> Library {
        let documents = BUNDLED_PATTERNS.iter().map(|&(path, text)| {
            let path = bundled_root.join(path);
            Document::new(SourceFile { path: path.clone(), text: text.into() }, path)
        });
        let prefix = Some(BUNDLED_PREFIX.into());
        packages.push(PackageDocuments {
            prefix,
            documents: documents.collect(),
            ..PackageDocuments::default()
        });
        Library { packages }
    }

    /// A library of one file, with no manifest.
    pub fn of_one(path: &str, text: &str) -> (Library, DocumentId) {
        let document =
            Document::new(SourceFile { path: path.into(), text: text.into() }, path.into());
        let package = PackageDocuments {
            is_opened: true,
            documents: vec![document],
            ..PackageDocuments::default()
        };
        (
            Library::new(vec![package], Path::new("<bundled>")),
            DocumentId { package: 0, position: 0 },
        )
    }

    pub fn packages(&self) -> &[PackageDocuments] {
        &self.packages
    }

    /// A package's own files, which do not include neighbours.
    pub fn documents(&self, package: usize) -> impl Iterator<Item = DocumentId> {
        self.in_package(package).filter(|&id| !self.document(id).is_neighbour)
    }

    pub fn find(&self, identity: &Path) -> Option<DocumentId> {
        self.all()
            .find(|&id| !self.document(id).is_neighbour && self.document(id).identity == identity)
    }

    pub fn file(&self, id: DocumentId) -> &Arc<SourceFile> {
        &self.document(id).file
    }

    /// The qualified name of the Pattern in a file, less its version, after its offset.
    pub fn declaration(&self, id: DocumentId) -> Option<(usize, String)> {
        let ((name, range), prefix) =
            self.ast(id).pattern.as_ref().zip(self.package(id).prefix.as_ref())?;
        Some((range.start, format!("{prefix}:{}", name.name)))
    }

    /// Changes the text of a file, unless it is a bundled one.
    pub fn set_text(&mut self, identity: &Path, text: &str) {
        let documents =
            self.packages.iter_mut().rev().skip(1).flat_map(|package| &mut package.documents);
        for document in documents.filter(|document| document.identity == identity) {
            let file = Arc::new(SourceFile { path: document.file.path.clone(), text: text.into() });
            (document.file, document.ast) = (file, Arc::default());
        }
    }

    /// What is wrong in a file, and the errors of the neighbours that it uses. A dependency's
    /// warnings are left out.
    pub fn diagnostics(&self, id: DocumentId) -> Vec<Diagnostic> {
        let mut linker = Linker::new(self);
        linker.link(id);
        let is_shown = |(owner, diagnostic): &(DocumentId, Diagnostic)| match *owner == id {
            true => diagnostic.is_error() || self.package(id).is_opened,
            false => diagnostic.is_error() && self.document(*owner).is_neighbour,
        };
        in_order(linker.diagnostics.into_iter().filter(is_shown))
    }

    /// A Score with its Patterns merged, ready to play. `id` may be a Content Instance that names
    /// its Score, and `instance` is one to apply last. It gives the diagnostics of every file that it
    /// reads if one is an error, and otherwise the net holds them.
    pub fn net(
        &self,
        id: DocumentId,
        instance: Option<SourceFile>,
    ) -> Result<Net, Vec<Diagnostic>> {
        let mut linker = Linker::new(self);
        let linked = linker.link(id);
        let instance = instance.map(|file| Document::new(file, PathBuf::new()));
        let score = linker.score_to_play(id, &linked, instance.as_ref());
        let is_shown = |(owner, diagnostic): &(DocumentId, Diagnostic)| {
            diagnostic.is_error() || self.package(*owner).is_opened
        };
        let diagnostics = in_order(linker.diagnostics.into_iter().filter(is_shown));
        let Some(score) = score.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)) else {
            return Err(diagnostics);
        };
        let mut net = Net::new(self.file(score), self.ast(score), &linked.rules, diagnostics);
        let folder = self.file(score).path.parent().unwrap_or(Path::new(""));
        for instance in (id != score).then(|| self.document(id)).into_iter().chain(&instance) {
            let path = &instance.file.path;
            // A report may be shared, so it has no path from beyond the Score's folder.
            let below = path.strip_prefix(folder).map(Path::as_os_str).ok();
            let name = below.or(path.file_name()).unwrap_or_default().to_string_lossy();
            net.apply_instance(one_line(&name), instance.ast());
        }
        Ok(net)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = DocumentId> {
        (0..self.packages.len()).flat_map(|package| self.in_package(package))
    }

    pub(crate) fn ast(&self, id: DocumentId) -> &Ast {
        self.document(id).ast()
    }

    pub(crate) fn package(&self, id: DocumentId) -> &PackageDocuments {
        &self.packages[id.package]
    }

    pub(crate) fn identity(&self, id: DocumentId) -> &Path {
        &self.document(id).identity
    }

    pub(crate) fn is_bundled(&self, id: DocumentId) -> bool {
        id.package + 1 == self.packages.len()
    }

    /// Each Pattern that a file can import, by each name that it can use.
    pub(crate) fn patterns_seen_from(&self, id: DocumentId) -> Vec<(PatternName, DocumentId)> {
        let own = self.package(id);
        let dependencies =
            own.dependencies.iter().filter_map(|(prefix, it)| Some((Some(prefix), (*it)?)));
        let bundled = self.packages.len() - 1;
        let packages = [(self.packages[bundled].prefix.as_ref(), bundled), (None, id.package)]
            .into_iter()
            .chain(own.prefix.as_ref().map(|prefix| (Some(prefix), id.package)))
            .chain(dependencies);
        let mut seen = Vec::new();
        for (prefix, package) in packages {
            for other in self.in_package(package) {
                let Some((name, _)) = &self.ast(other).pattern else { continue };
                // With no manifest, a Pattern has whatever prefix it is written with.
                let written = name.prefix.as_ref().filter(|_| own.prefix.is_none());
                seen.push((
                    PatternName { prefix: prefix.or(written).cloned(), ..name.clone() },
                    other,
                ));
            }
        }
        seen
    }

    pub(crate) fn beside(&self, id: DocumentId) -> impl Iterator<Item = DocumentId> {
        self.in_package(id.package)
    }

    /// The file of the same package that a relative path leads to.
    pub(crate) fn follow(&self, id: DocumentId, relative: &str) -> Option<DocumentId> {
        let mut path = self.identity(id).parent()?.to_owned();
        for component in Path::new(relative).components() {
            match component {
                Component::ParentDir => _ = path.pop(),
                Component::CurDir => {}
                other => path.push(other),
            }
        }
        self.beside(id).find(|&other| self.identity(other) == path)
    }

    fn document(&self, id: DocumentId) -> &Document {
        &self.packages[id.package].documents[id.position]
    }

    fn in_package(&self, package: usize) -> impl Iterator<Item = DocumentId> + use<> {
        (0..self.packages[package].documents.len())
            .map(move |position| DocumentId { package, position })
    }
}

/// Offers what was probably meant in place of the text at a diagnostic.
pub(crate) fn suggest(diagnostic: &mut Diagnostic, meant: Option<impl AsRef<str>>) {
    let Some(meant) = meant.as_ref().map(AsRef::as_ref) else { return };
    diagnostic.help = Some(format!("did you mean `{meant}`?"));
    let edits = vec![(diagnostic.location.clone(), meant.to_owned())];
    diagnostic.fix = Some(Fix { title: format!("Change to `{meant}`"), edits });
}

/// An alias repeats the mistakes of its anchor, at the same place. Of too many, errors are kept first.
fn in_order(diagnostics: impl Iterator<Item = (DocumentId, Diagnostic)>) -> Vec<Diagnostic> {
    fn key(it: &Diagnostic) -> impl Ord {
        (&it.location.file.path, it.location.range.start, &it.message)
    }
    let mut diagnostics: Vec<_> = diagnostics.map(|(_, diagnostic)| diagnostic).collect();
    diagnostics.sort_by(|a, b| (!a.is_error(), key(a)).cmp(&(!b.is_error(), key(b))));
    diagnostics.dedup_by(|a, b| key(a) == key(b));
    let more = diagnostics.len().saturating_sub(limits::DIAGNOSTICS);
    diagnostics.truncate(limits::DIAGNOSTICS);
    diagnostics.sort_by(|a, b| key(a).cmp(&key(b)));
    if let Some(last) = diagnostics.last_mut().filter(|_| more > 0) {
        last.notes.push(format!("{} more are not shown", number(more)));
    }
    diagnostics
}
