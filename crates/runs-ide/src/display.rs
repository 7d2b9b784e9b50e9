//! Renders types, values and signatures as source text, with names as a given package would write
//! them.

use runs_analysis::{Db, Item, ItemType, Package, Signature, item_type, written_name};
use runs_value::{Field, Repr, Type};

/// How many fields a literal or a declaration shows.
pub(crate) const MAX_PARTS_SHOWN: usize = 40;

/// `None` if the package has no way to write it.
pub(crate) fn type_source(db: &dyn Db, package: Package, ty: &Type) -> Option<String> {
    match ty {
        _ if let Some(name) = ty.declaration() => written_name(db, package, name).map(String::from),
        Type::Optional(inner) => Some(format!("{}?", type_source(db, package, inner)?)),
        Type::List(outermost) => {
            let lists = std::iter::successors(Some(&**outermost), |list| list.element.as_list());
            let bounds: String = lists.clone().map(|list| list.bound.to_string()).collect();
            Some(type_source(db, package, &lists.last()?.element)? + &bounds)
        }
        Type::Record(_) | Type::Never | Type::Unknown => None,
        _ => Some(ty.to_string()),
    }
}

pub(crate) fn display_type(db: &dyn Db, package: Package, ty: &Type) -> String {
    type_source(db, package, ty).unwrap_or_else(|| ty.to_string())
}

/// `name: type`, and `= default` if it has one.
pub(crate) fn display_field(db: &dyn Db, package: Package, field: &Field) -> String {
    let default = field.default.as_ref().filter(|default| default.is_of(&field.ty));
    let default =
        default.map_or(String::new(), |default| format!(" = {}", default.display(&field.ty)));
    format!("{}: {}{default}", field.name, display_type(db, package, &field.ty))
}

/// The simplest literal of a type, to be edited. `None` if it would be too long to read.
pub(crate) fn default_literal(ty: &Type) -> Option<String> {
    fn within(ty: &Type, parts_left: &mut usize) -> Option<String> {
        *parts_left = parts_left.checked_sub(1)?;
        Some(match ty {
            Type::List(list) if list.bound.is_exact() => {
                format!("[{}; {}]", within(&list.element, parts_left)?, list.bound.capacity())
            }
            Type::Record(record) => {
                let needed = record.fields().iter().filter(|field| !field.may_be_left_out());
                let entries = needed.map(|field| {
                    Some(format!("{} = {}", field.name, within(&field.ty, parts_left)?))
                });
                let entries = entries.collect::<Option<Vec<_>>>()?.join(", ");
                if entries.is_empty() { "{}".to_owned() } else { format!("{{ {entries} }}") }
            }
            _ if ty.repr().is_some_and(Repr::is_fixed) => "0".to_owned(),
            _ => ty.default_value().display(ty),
        })
    }
    within(ty, &mut { MAX_PARTS_SHOWN })
}

pub(crate) fn signature_of<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<&'db Signature> {
    match item.kind(db).is_code().then(|| item_type(db, item))? {
        ItemType::Code(signature) => Some(signature),
        _ => None,
    }
}

/// Such as `(ship: ship, cost: int) -> (ship: ship)`.
pub(crate) fn display_signature(db: &dyn Db, package: Package, signature: &Signature) -> String {
    format!(
        "({}) -> ({})",
        display_ports(db, package, &signature.inputs).join(", "),
        display_ports(db, package, &signature.outputs).join(", ")
    )
}

pub(crate) fn display_ports(db: &dyn Db, package: Package, ports: &[Field]) -> Vec<String> {
    ports
        .iter()
        .map(|port| format!("{}: {}", port.name, display_type(db, package, &port.ty)))
        .collect()
}

/// The type that a declaration is.
pub(crate) fn declared_type<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<&'db Type> {
    match item.kind(db).is_type().then(|| item_type(db, item))? {
        ItemType::Type(ty) => Some(ty),
        _ => None,
    }
}
