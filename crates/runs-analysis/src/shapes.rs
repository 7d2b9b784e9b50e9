//! Structural typing: subtyping ([`fits`]), least common supertypes ([`join`]), and the widening of
//! a variable's type ([`grow`]). `Unknown` agrees with everything, so one mistake is not reported
//! twice.

mod merge;
mod substitution;

use std::fmt;

use runs_value::{Bits, Bound, DeclName, Field, ListType, Name, RecordType, Repr, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::merge::{MergePlanner, has_all};
pub(crate) use self::substitution::{Substitution, parameter_in};

/// The one integer type with values that no `int` has.
pub(crate) const UINT64: Type = Type::number(Repr::Bits(Bits::unsigned(64)));

/// What two records came to. They share their parts, so without this a walk could take exponential
/// time.
type Memo<'a> = FxHashMap<(&'a RecordType, &'a RecordType), Type>;

/// Whether a value of type `from` may be stored or passed as a `to`, with no leaf converted.
pub fn fits(from: &Type, to: &Type) -> bool {
    Comparison::new(1).run(from, to).is_empty()
}

/// Whether it fits with no field left to take its default.
fn fills(from: &Type, to: &Type) -> bool {
    Comparison { needs_added: true, ..Comparison::new(1) }.run(from, to).is_empty()
}

/// Why `from` does not fit `to`. Only the first few reasons are given.
pub(crate) fn differences(from: &Type, to: &Type) -> Vec<Difference> {
    Comparison::new(20).run(from, to)
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Difference {
    pub(crate) path: PartPath,
    /// `None` if the field is missing.
    pub(crate) found: Option<Type>,
    pub(crate) wanted: Type,
    /// The missing field, and the declaration that lacks it.
    pub(crate) lacking: Option<(DeclName, Field)>,
}

/// Leads from a value to a part of it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct PartPath(pub(crate) Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Part {
    Field(Name),
    Element,
}

/// The type that both convert to with nothing dropped, as the arms of an `if` need.
pub(crate) fn join(a: &Type, b: &Type) -> Option<Type> {
    let widens = |sized: &Type, other: &Type| is_sized_integer(sized) && *other == Type::INT;
    match (a, b) {
        _ if widens(a, b.without_optional()) => Some(b.clone()),
        _ if widens(b, a.without_optional()) => Some(a.clone()),
        _ => join_parts(a, b, &mut Memo::default()),
    }
}

/// What a local of type `current` must become to hold an `incoming` value too: `[]` and `none`
/// learn what is inside them, and a `T[]` takes a larger capacity.
pub(crate) fn grow(current: &Type, incoming: &Type) -> Type {
    grow_parts(current, incoming, &mut Memo::default())
}

fn grow_parts<'a>(current: &'a Type, incoming: &'a Type, memo: &mut Memo<'a>) -> Type {
    match (current, incoming) {
        _ if current == incoming || *incoming == Type::Unknown => current.clone(),
        (Type::Never, _) => incoming.clone(),
        (Type::Optional(inner), _) => {
            grow_parts(inner, incoming.without_optional(), memo).optional()
        }
        (Type::List(table), Type::List(other)) if table.keys.is_some() => {
            table.with_element(grow_parts(&table.element, &other.element, memo))
        }
        (Type::List(list), Type::List(other)) => {
            let bound = match list.bound {
                Bound::Open(capacity) => Bound::Open(capacity.max(other.bound.capacity())),
                written => written,
            };
            Type::list(grow_parts(&list.element, &other.element, memo), bound)
        }
        (Type::Record(record), Type::Record(other)) if record.name().is_none() => {
            if let Some(grown) = memo.get(&(&**record, &**other)) {
                return grown.clone();
            }
            let grown = |field: &'a Field| match other.field(&field.name) {
                Some((_, other)) => {
                    Field { ty: grow_parts(&field.ty, &other.ty, memo), ..field.clone() }
                }
                None => field.clone(),
            };
            let grown = Type::shape(record.fields().iter().map(grown).collect());
            memo.entry((&**record, &**other)).or_insert(grown).clone()
        }
        _ => current.clone(),
    }
}

/// Gives each `T[]` of a type a new bound, from the outside in. Records are left as they are.
pub(crate) fn map_open_bounds(ty: &Type, rebound: &mut impl FnMut(u32) -> Bound) -> Type {
    match ty {
        Type::Optional(inner) => map_open_bounds(inner, rebound).optional(),
        Type::List(list) if let Bound::Open(capacity) = list.bound => {
            let bound = rebound(capacity);
            Type::list(map_open_bounds(&list.element, rebound), bound)
        }
        Type::List(list) => list.with_element(map_open_bounds(&list.element, rebound)),
        _ => ty.clone(),
    }
}

/// For each `T[]` of `declared`, from the outside in, the capacity that `actual` has there.
pub(crate) fn open_capacities(declared: &Type, actual: Option<&Type>) -> Vec<Option<u32>> {
    let Some(list) = declared.without_optional().as_list() else { return Vec::new() };
    let actual = actual.and_then(|actual| actual.without_optional().as_list());
    let own = matches!(list.bound, Bound::Open(_)).then(|| actual.map(|a| a.bound.capacity()));
    own.into_iter().chain(open_capacities(&list.element, actual.map(|a| &a.element))).collect()
}

/// Whether some list of the first type meets the bound of the second. The capacity of a `T[]`
/// depends on the caller, so only running can tell. A table meets only a table by the same enum.
fn can_meet(from: &ListType, to: &ListType) -> bool {
    match (from.bound, to.bound) {
        _ if from.keys != to.keys => false,
        (Bound::Open(_), _) | (_, Bound::Open(_)) | (Bound::AtMost(_), Bound::AtMost(_)) => true,
        (Bound::Exactly(length), bound) => bound.admits(length.into()),
        (Bound::AtMost(most), Bound::Exactly(length)) => length <= most,
    }
}

/// The one number type of a record's fields, if it is a vector.
pub(crate) fn scalar_of(ty: &Type) -> Option<&Type> {
    let (first, rest) = ty.as_record()?.fields().split_first()?;
    (first.ty.repr().is_some() && rest.iter().all(|field| field.ty == first.ty))
        .then_some(&first.ty)
}

/// Whether it is a `T[card]`.
pub(crate) fn is_table(ty: &Type) -> bool {
    ty.as_list().is_some_and(|list| list.keys.is_some())
}

pub(crate) fn is_integer(ty: &Type) -> bool {
    ty.repr().is_some_and(Repr::is_integer)
}

/// The number that a value of an integer type stands for.
pub(crate) fn integer_of(value: &Value, ty: &Type) -> Option<i128> {
    let bits = ty.repr().filter(|repr| repr.is_integer())?.bits()?;
    let &Value::Int(raw) = value else { return None };
    Some(bits.units(raw))
}

pub(crate) fn is_sized_integer(ty: &Type) -> bool {
    is_integer(ty) && *ty != Type::INT
}

fn join_parts<'a>(a: &'a Type, b: &'a Type, memo: &mut Memo<'a>) -> Option<Type> {
    match (a, b) {
        _ if a == b => Some(a.clone()),
        (Type::Unknown, _) | (_, Type::Unknown) => Some(Type::Unknown),
        (Type::Never, other) | (other, Type::Never) => Some(other.clone()),
        (Type::Optional(_), _) | (_, Type::Optional(_)) => {
            Some(join_parts(a.without_optional(), b.without_optional(), memo)?.optional())
        }
        (Type::List(a), Type::List(b)) if a.keys != b.keys => None,
        (Type::List(a), Type::List(b)) if a.bound == b.bound => {
            Some(a.with_element(join_parts(&a.element, &b.element, memo)?))
        }
        (Type::List(a), Type::List(b)) => {
            let capacity = a.bound.capacity().max(b.bound.capacity());
            let bound = match (a.bound, b.bound) {
                (Bound::Open(_), _) | (_, Bound::Open(_)) => Bound::Open(capacity),
                _ => Bound::AtMost(capacity),
            };
            Some(Type::list(join_parts(&a.element, &b.element, memo)?, bound))
        }
        (Type::Record(x), Type::Record(y)) if x.fields().len() == y.fields().len() => {
            if let Some(joined) = memo.get(&(&**x, &**y)) {
                return Some(joined.clone());
            }
            let joined = |field: &'a Field| {
                let (_, other) = y.field(&field.name)?;
                Some(Field::new(field.name.clone(), join_parts(&field.ty, &other.ty, memo)?))
            };
            let fields: Vec<_> = x.fields().iter().map(joined).collect::<Option<_>>()?;
            let serves = |record: &RecordType| {
                fields.iter().all(|f| record.field(&f.name).is_some_and(|(_, own)| own.ty == f.ty))
            };
            let joined = match (serves(x), serves(y)) {
                (true, true) if x.name().is_none() => b.clone(),
                (true, _) => a.clone(),
                (_, true) => b.clone(),
                _ => Type::shape(fields),
            };
            Some(memo.entry((&**x, &**y)).or_insert(joined).clone())
        }
        // They had the same fields before one was extended.
        (Type::Record(_), Type::Record(_)) if fits(a, b) && fits(b, a) => {
            Some(if fills(a, b) { a.clone() } else { b.clone() })
        }
        _ => None,
    }
}

struct Comparison<'a> {
    at: PartPath,
    found: Vec<Difference>,
    limit: usize,
    /// Whether lacking a field that an `extend` added is a difference.
    needs_added: bool,
    /// As [`Memo`].
    fitting: FxHashSet<(&'a RecordType, &'a RecordType)>,
}

impl<'a> Comparison<'a> {
    fn new(limit: usize) -> Comparison<'a> {
        let (at, found, fitting) = Default::default();
        Comparison { at, found, limit, needs_added: false, fitting }
    }

    fn run(mut self, from: &'a Type, to: &'a Type) -> Vec<Difference> {
        self.compare(from, to);
        self.found
    }

    fn compare(&mut self, from: &'a Type, to: &'a Type) {
        match (from, to) {
            _ if from == to || self.found.len() >= self.limit => {}
            (Type::Unknown | Type::Never, _) | (_, Type::Unknown) => {}
            (_, Type::Optional(inner)) => self.compare(from.without_optional(), inner),
            (Type::List(list), Type::List(wanted)) if can_meet(list, wanted) => {
                self.at.0.push(Part::Element);
                self.compare(&list.element, &wanted.element);
                self.at.0.pop();
            }
            (Type::Record(record), Type::Record(wanted)) => self.compare_records(record, wanted),
            _ => self.differ(Some(from), to, None),
        }
    }

    fn compare_records(&mut self, record: &'a RecordType, wanted: &'a RecordType) {
        if self.fitting.contains(&(record, wanted)) {
            return;
        }
        let before = self.found.len();
        for field in wanted.fields() {
            self.at.0.push(Part::Field(field.name.clone()));
            match record.field(&field.name) {
                Some((_, own)) => self.compare(&own.ty, &field.ty),
                None if field.is_added && !self.needs_added => {}
                None => self.differ(
                    None,
                    &field.ty,
                    record.name().map(|name| (name.clone(), field.clone())),
                ),
            }
            self.at.0.pop();
        }
        if self.found.len() == before {
            self.fitting.insert((record, wanted));
        }
    }

    fn differ(&mut self, found: Option<&Type>, wanted: &Type, lacking: Option<(DeclName, Field)>) {
        if self.found.len() < self.limit {
            let path = self.at.clone();
            self.found.push(Difference {
                path,
                found: found.cloned(),
                wanted: wanted.clone(),
                lacking,
            });
        }
    }
}

impl PartPath {
    /// The same place, as seen from one level further out.
    pub(crate) fn inside(mut self, part: Part) -> PartPath {
        self.0.insert(0, part);
        self
    }
}

impl Part {
    pub(crate) fn of<'t>(&self, whole: &'t Type) -> Option<&'t Type> {
        let whole = whole.without_optional();
        Some(match self {
            Part::Field(name) => &whole.as_record()?.field(name)?.1.ty,
            Part::Element => &whole.as_list()?.element,
        })
    }
}

impl fmt::Display for PartPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(i, part)| match part {
            Part::Field(name) if i == 0 => f.write_str(name),
            Part::Field(name) => write!(f, ".{name}"),
            Part::Element => f.write_str("[_]"),
        })
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Difference { path, found, wanted, .. } = self;
        match found {
            None => write!(f, "`{path}: {wanted}` is missing"),
            Some(found) => match path.0[..] {
                [] if is_table(found) || is_table(wanted) => {
                    f.write_str("a table fits only a table by the same enum")
                }
                [] => write!(f, "the length of `{found}` can never meet `{wanted}`"),
                [Part::Element] => write!(f, "the elements are `{found}`, not `{wanted}`"),
                _ => write!(f, "`{path}` is `{found}`, not `{wanted}`"),
            },
        }
    }
}
