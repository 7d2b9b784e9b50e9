//! Renders types, values and signatures as source text, with names as a given package would write
//! them.

use runs_analysis::{Db, Item, ItemType, Package, Signature, item_type, written_name};
use runs_value::{EnumType, Field, Repr, Type, display_type_parameters};

/// How many fields a literal or a declaration shows.
pub(crate) const MAX_PARTS_SHOWN: usize = 40;

/// `None` if the package has no way to write it.
pub(crate) fn type_source(db: &dyn Db, package: Package, ty: &Type) -> Option<String> {
    match ty {
        _ if let Some(name) = ty.declaration() => written_name(db, package, name).map(String::from),
        Type::Optional(inner) => Some(format!("{}?", type_source(db, package, inner)?)),
        Type::List(outermost) => {
            let lists = std::iter::successors(Some(&**outermost), |list| list.element.as_list());
            let bounds = lists.clone().map(|list| match &list.keys {
                Some(keys) => Some(format!("[{}]", written_name(db, package, &keys.name)?)),
                None => Some(list.bound.to_string()),
            });
            let bounds: String = bounds.collect::<Option<_>>()?;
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
    // The default of a generic number is kept as an `int`.
    let ty = if matches!(field.ty, Type::Parameter(_)) { &Type::INT } else { &field.ty };
    let default = field.default.as_ref().filter(|default| default.is_of(ty));
    let default = default.map_or(String::new(), |it| format!(" = {}", it.display(ty)));
    format!("{}: {}{default}", field.name, display_type(db, package, &field.ty))
}

/// The simplest literal of a type, to be edited. `None` if it would be too long to read.
pub(crate) fn default_literal(ty: &Type) -> Option<String> {
    fn within(ty: &Type, parts_left: &mut usize) -> Option<String> {
        *parts_left = parts_left.checked_sub(1)?;
        Some(match ty {
            Type::List(list) if let Some(keys) = &list.keys => {
                let entries = keys.members.iter().map(|member| {
                    Some(format!("{member} = {}", within(&list.element, parts_left)?))
                });
                format!("{{ {} }}", entries.collect::<Option<Vec<_>>>()?.join(", "))
            }
            Type::TaggedUnion(union) => {
                let fields = union.fields(0).fields();
                let needed = fields.iter().rposition(|it| it.default.is_none());
                let Some(last) = needed else { return Some(union.members[0].to_string()) };
                let values = fields[..=last].iter().map(|field| within(&field.ty, parts_left));
                format!("{}({})", union.members[0], values.collect::<Option<Vec<_>>>()?.join(", "))
            }
            Type::Parameter(parameter) => parameter.is_number.then(|| "0".to_owned())?,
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

/// A signature in its short spelling, in pieces.
pub(crate) struct ShortSignature {
    /// `[T, N: number]`, or nothing.
    pub(crate) type_parameters: String,
    pub(crate) inputs: Vec<String>,
    /// ` -> int`, or nothing.
    pub(crate) results: String,
}

impl ShortSignature {
    pub(crate) fn of(db: &dyn Db, package: Package, signature: &Signature) -> ShortSignature {
        let input = |input: &Field| {
            let inout = if is_inout(signature, &input.name) { "inout " } else { "" };
            format!("{inout}{}", display_field(db, package, input))
        };
        let results = signature.outputs.iter().filter(|it| !is_inout(signature, &it.name));
        let results = match &Vec::from_iter(results)[..] {
            [] => String::new(),
            [only] if only.name == "result" => {
                format!(" -> {}", display_type(db, package, &only.ty))
            }
            all => {
                let each = all.iter().map(|output| display_field(db, package, output));
                format!(" -> {}", Vec::from_iter(each).join(", "))
            }
        };
        ShortSignature {
            type_parameters: display_type_parameters(&signature.type_parameters),
            inputs: signature.inputs.iter().map(input).collect(),
            results,
        }
    }

    /// Such as `(inout ship: ship, cost: int) -> bool`.
    pub(crate) fn on_one_line(&self) -> String {
        format!("{}({}){}", self.type_parameters, self.inputs.join(", "), self.results)
    }
}

/// Whether it has an input and an output of this name, and of one type.
pub(crate) fn is_inout(signature: &Signature, name: &str) -> bool {
    let ports = signature.input(name).zip(signature.output(name));
    ports.is_some_and(|((_, input), (_, output))| input.ty == output.ty)
}

/// `(amount: int, twice: bool = false)`, or nothing for a member that has no fields.
pub(crate) fn display_member_fields(
    db: &dyn Db,
    package: Package,
    of: &EnumType,
    member: usize,
) -> String {
    let fields = of.fields(member).fields().iter().map(|field| display_field(db, package, field));
    let fields = Vec::from_iter(fields);
    if fields.is_empty() { String::new() } else { format!("({})", fields.join(", ")) }
}

/// The type that a declaration is.
pub(crate) fn declared_type<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<&'db Type> {
    match item.kind(db).is_type().then(|| item_type(db, item))? {
        ItemType::Type(ty) => Some(ty),
        _ => None,
    }
}
