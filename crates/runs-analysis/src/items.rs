//! The item tree: the declarations of files and packages.
//!
//! An [`Item`]'s header, body and position are tracked apart. So an edit to one body reruns only
//! what read that body, and an edit that only moves text reruns no analysis at all.

use std::ops::Range;
use std::sync::Arc;

use runs_ir::{Site, SourceMap};
use runs_syntax::{Parse, SyntaxError, TextRange};
use runs_value::{DeclName, Name};

use crate::db::{Db, File, Package};
use crate::diagnostic::Location;
use crate::hir::{self, Header, ItemKind};

/// One declaration.
#[salsa::tracked(debug)]
pub struct Item<'db> {
    #[returns(copy)]
    pub file: File,
    /// As written.
    pub prefix: Option<Name>,
    pub bare_name: Name,
    #[returns(copy)]
    pub kind: ItemKind,
    #[tracked]
    pub(crate) type_parameters: Vec<hir::TypeParameter>,
    #[tracked]
    pub(crate) header: Header,
    #[tracked]
    pub(crate) body: hir::Body,
    #[tracked]
    #[returns(copy)]
    pub has_syntax_error: bool,
    #[tracked]
    pub(crate) ranges: Arc<[Range<u32>]>,
    #[tracked]
    #[returns(copy)]
    pub range: TextRange,
}

/// The site of every declaration's name.
pub(crate) const NAME_SITE: Site = Site(0);

#[salsa::tracked]
pub fn parse(db: &dyn Db, file: File) -> Parse {
    runs_syntax::parse(&file.source(db).text)
}

#[salsa::tracked(returns(deref))]
pub fn file_items(db: &dyn Db, file: File) -> Vec<Item<'_>> {
    let parse = parse(db, file);
    let declarations = hir::lower_file(parse);
    let mut broken = vec![false; declarations.len()];
    let starts: Vec<_> = declarations.iter().map(|declaration| declaration.range).collect();
    for error in parse.errors() {
        broken[owners_of(error, &starts)].fill(true);
    }
    let item = |(declaration, broken): (hir::Declaration, bool)| {
        let hir::Declaration { name, kind, type_parameters, header, body, ranges, range } =
            declaration;
        Item::new(
            db,
            file,
            name.prefix,
            name.name,
            kind,
            type_parameters,
            header,
            body,
            broken,
            ranges.into(),
            range,
        )
    };
    declarations.into_iter().zip(broken).map(item).collect()
}

pub fn package_items(db: &dyn Db, package: Package) -> impl Iterator<Item = Item<'_>> {
    package.files(db).iter().flat_map(move |&file| file_items(db, file)).copied()
}

/// The declarations that a syntax error keeps from running: the one that it is in or follows, or
/// all of them if the file is of a version that we cannot read.
pub(crate) fn owners_of(error: &SyntaxError, declarations: &[TextRange]) -> Range<usize> {
    match declarations.partition_point(|range| range.start() <= error.range.start()) {
        0 if error.code == runs_syntax::ErrorCode::Unsupported => 0..declarations.len(),
        after => after.saturating_sub(1)..after,
    }
}

impl<'db> Item<'db> {
    pub fn package(self, db: &'db dyn Db) -> Package {
        self.file(db).package(db)
    }

    pub fn name(self, db: &'db dyn Db) -> DeclName {
        let package = self.package(db);
        let prefix = package.prefix(db).as_ref().or(self.prefix(db).as_ref());
        DeclName {
            package: package.key(db).clone(),
            qualified: qualify(prefix, self.bare_name(db)),
        }
    }

    /// What a test is called.
    pub fn test_title(self, db: &'db dyn Db) -> Option<&'db str> {
        self.bare_name(db).strip_prefix('"')?.strip_suffix('"')
    }

    pub fn is_generic(self, db: &'db dyn Db) -> bool {
        !self.type_parameters(db).is_empty()
    }

    pub fn name_location(self, db: &'db dyn Db) -> Location {
        self.locate(db, NAME_SITE)
    }

    pub fn locate(self, db: &'db dyn Db, site: Site) -> Location {
        let source = self.source(db);
        Location { range: source.range(site), file: source.file }
    }

    /// Where each of its sites is.
    pub fn source(self, db: &'db dyn Db) -> SourceMap {
        SourceMap { file: self.file(db).source(db).clone(), ranges: self.ranges(db).clone() }
    }

    /// Its name in its package's [`namespace`](crate::outline::namespace).
    pub(crate) fn key(self, db: &'db dyn Db) -> Name {
        key_in(db, self.package(db), self.prefix(db).as_ref(), self.bare_name(db))
    }
}

/// What a name that is declared with this prefix is called in a package's
/// [`namespace`](crate::outline::namespace).
pub(crate) fn key_in(db: &dyn Db, package: Package, prefix: Option<&Name>, name: &Name) -> Name {
    qualify(prefix.filter(|_| package.prefix(db).is_none()), name)
}

pub(crate) fn qualify(prefix: Option<&Name>, name: &str) -> Name {
    prefix.map_or_else(|| name.into(), |prefix| smol_str::format_smolstr!("{prefix}:{name}"))
}
