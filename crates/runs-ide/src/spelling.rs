//! Types, values and signatures as someone would write them in a given package.

use runs_analysis::{Db, Item, Meaning, Package, Signature, meaning, written_name};
use runs_ir::{Field, Repr, Type};

/// How many fields a literal or a declaration shows.
pub(crate) const MOST_PARTS_SHOWN: usize = 40;

/// `None` if the package has no way to write it.
pub(crate) fn written_type(db: &dyn Db, package: Package, ty: &Type) -> Option<String> {
    match ty {
        _ if let Some(name) = ty.declaration() => written_name(db, package, name).map(String::from),
        Type::Optional(inner) => Some(format!("{}?", written_type(db, package, inner)?)),
        Type::List(outermost) => {
            let lists = std::iter::successors(Some(&**outermost), |list| list.element.as_list());
            let bounds: String = lists.clone().map(|list| list.bound.to_string()).collect();
            Some(written_type(db, package, &lists.last()?.element)? + &bounds)
        }
        Type::Record(_) | Type::Never | Type::Unknown => None,
        _ => Some(ty.to_string()),
    }
}

pub(crate) fn shown_type(db: &dyn Db, package: Package, ty: &Type) -> String {
    written_type(db, package, ty).unwrap_or_else(|| ty.to_string())
}

/// `name: type`, and `= default` if it has one.
pub(crate) fn shown_field(db: &dyn Db, package: Package, field: &Field) -> String {
    let default = field.default.as_ref().filter(|default| default.is_of(&field.ty));
    let default =
        default.map_or(String::new(), |default| format!(" = {}", default.display(&field.ty)));
    format!("{}: {}{default}", field.name, shown_type(db, package, &field.ty))
}

/// The plainest literal of a type, to be edited. `None` if it would be too long to read.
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
    within(ty, &mut { MOST_PARTS_SHOWN })
}

pub(crate) fn signature_of<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<&'db Signature> {
    match item.kind(db).is_code().then(|| meaning(db, item))? {
        Meaning::Code(signature) => Some(signature),
        _ => None,
    }
}

/// Such as `(ship: ship, cost: int) -> (ship: ship)`.
pub(crate) fn shown_signature(db: &dyn Db, package: Package, signature: &Signature) -> String {
    format!(
        "({}) -> ({})",
        shown_ports(db, package, &signature.inputs).join(", "),
        shown_ports(db, package, &signature.outputs).join(", ")
    )
}

pub(crate) fn shown_ports(db: &dyn Db, package: Package, ports: &[Field]) -> Vec<String> {
    ports
        .iter()
        .map(|port| format!("{}: {}", port.name, shown_type(db, package, &port.ty)))
        .collect()
}

/// The type that a declaration is.
pub(crate) fn declared_type<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<&'db Type> {
    match item.kind(db).is_type().then(|| meaning(db, item))? {
        Meaning::Type(ty) => Some(ty),
        _ => None,
    }
}
