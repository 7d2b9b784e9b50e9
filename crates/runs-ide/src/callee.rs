//! Finds what a call runs or makes. A call that is half typed has not been inferred, so this can go
//! by its name alone.

use runs_analysis::{
    BUILT_IN_FUNCTIONS, Db, Item, ItemKind, Package, SemanticInfo, Symbol, find, lookup,
    package_items, packages_seen_from, semantic_info_of,
};
use runs_syntax::ast::{self, AstNode, Named};
use runs_value::{Field, Name};

use crate::display::{declared_type, signature_of};
use crate::locate::range_of;

pub(crate) enum Callee<'db> {
    Code(Item<'db>),
    Member { owner: Item<'db>, name: &'db Name, fields: &'db [Field] },
}

impl<'db> Callee<'db> {
    pub(crate) fn inputs(&self, db: &'db dyn Db) -> &'db [Field] {
        match *self {
            Callee::Code(item) => signature_of(db, item).map_or(&[], |it| &it.inputs),
            Callee::Member { fields, .. } => fields,
        }
    }
}

/// `None` for a built-in function too.
pub(crate) fn callee_of<'db>(
    db: &'db dyn Db,
    caller: Item<'db>,
    call: &ast::CallExpr,
) -> Option<Callee<'db>> {
    let package = caller.package(db);
    if let Some(path) = call.member_callee() {
        let owner = lookup(db, package, &path.base()?.syntax().to_string())?;
        return member(db, owner, path.field()?.ident().text());
    }
    let written = call.callee()?;
    let code = lookup(db, package, &written.syntax().to_string());
    if let Some(item) = code.filter(|item| item.kind(db).is_code()) {
        return Some(Callee::Code(item));
    }
    let (name, occurrences) = (written.ident(), &semantic_info_of(db, caller).occurrences);
    let inferred = SemanticInfo::site_at(db, caller, occurrences, range_of(&written).start);
    match inferred.map(|(site, _)| &occurrences[&site].symbol) {
        Some(Symbol::Part(owner, name)) => member(db, find(db, package, owner)?, name),
        _ if BUILT_IN_FUNCTIONS.iter().any(|function| function.name == name.text()) => None,
        _ => enums_seen_from(db, package).find_map(|owner| member(db, owner, name.text())),
    }
}

fn member<'db>(db: &'db dyn Db, owner: Item<'db>, name: &str) -> Option<Callee<'db>> {
    let of = declared_type(db, owner)?.as_enum()?;
    let position = of.position(name)?;
    let (name, fields) = (&of.members[position], of.fields(position).fields());
    (!fields.is_empty()).then_some(Callee::Member { owner, name, fields })
}

fn enums_seen_from(db: &dyn Db, package: Package) -> impl Iterator<Item = Item<'_>> {
    let items = packages_seen_from(db, package).iter().flat_map(move |&it| package_items(db, it));
    items.filter(move |item| item.kind(db) == ItemKind::Enum)
}
