//! The types of RUNS.
//!
//! `==` on types is identity: names, field order and defaults all count. Whether one type
//! converts to another is for the analyzer to decide.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::digest::{Digest, compare_by_digest, digest};
use crate::{AssetKind, DeclName, EnumType, Layout, Name, Number, Repr, Value};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    String,
    /// An opaque handle. Its value is stored as a string, which names the asset, or none if it is
    /// empty. Only the analyzer tells it from a `String`.
    Asset(AssetKind),
    Number(Number),
    /// An enum of which no member has fields.
    Enum(Arc<EnumType>),
    /// An enum of which some member has fields.
    TaggedUnion(Arc<EnumType>),
    /// Never directly inside another `Optional`.
    Optional(Arc<Type>),
    List(Arc<ListType>),
    Record(Arc<RecordType>),
    /// A generic Processor's `T`. It has no values, and a program that runs has none.
    Parameter(Arc<TypeParameter>),
    /// What is inside `none` and `[]` when nothing says more. No value has this type, so it
    /// converts to any other, and no expression is of it.
    Never,
    /// The type of something that has an error. A program that can run has none.
    Unknown,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TypeParameter {
    pub name: Name,
    /// Whether it is declared as `[N: number]`.
    pub is_number: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ListType {
    pub element: Type,
    pub bound: Bound,
    /// The enum that indexes a table, whose bound is exactly the number of its members.
    pub keys: Option<Arc<EnumType>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Bound {
    /// `T[N]`
    Exactly(u32),
    /// `T[max: N]`
    AtMost(u32),
    /// `T[]`, with the capacity that the analyzer worked out for it. It runs as `AtMost` does.
    Open(u32),
}

#[derive(Debug)]
pub struct RecordType {
    name: Option<DeclName>,
    fields: Vec<Field>,
    positions: FxHashMap<Name, usize>,
    /// The fields' positions, in the order of their names.
    pub(crate) by_name: Vec<usize>,
    pub(crate) offsets: Vec<u64>,
    pub(crate) layout: Layout,
    depth: u32,
    pub(crate) holds_strings: bool,
    digest: Digest,
}

/// A record's field, or an input, output or state entry.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    /// The default that the source gives, if it gives one.
    pub default: Option<Value>,
    /// The names that it had before, from its `was:` annotations.
    pub was: Vec<Name>,
    /// What a data file calls it, from its `source_key:` annotation.
    pub source_key: Option<Name>,
    /// An `extend` added it, so a value that lacks it still fits, and takes the default.
    pub is_added: bool,
}

impl Type {
    pub const INT: Type = Type::number(Repr::Int);
    pub const FLOAT: Type = Type::number(Repr::Float64);

    /// A built-in number type.
    pub const fn number(repr: Repr) -> Type {
        Type::Number(Number { repr, declared: None })
    }

    pub fn list(element: Type, bound: Bound) -> Type {
        Type::List(Arc::new(ListType { element, bound, keys: None }))
    }

    /// `T[card]`, which has an element for each member of an enum with no fields.
    pub fn table(element: Type, keys: Arc<EnumType>) -> Type {
        let bound = Bound::Exactly(keys.members.len() as u32);
        Type::List(Arc::new(ListType { element, bound, keys: Some(keys) }))
    }

    /// A record that has no declaration.
    pub fn shape(fields: Vec<Field>) -> Type {
        Type::Record(Arc::new(RecordType::new(None, fields)))
    }

    /// This type or `none`.
    pub fn optional(self) -> Type {
        match self {
            Type::Optional(_) | Type::Unknown => self,
            inner => Type::Optional(Arc::new(inner)),
        }
    }

    /// The `T` of a `T?`, or else this type.
    pub fn without_optional(&self) -> &Type {
        match self {
            Type::Optional(inner) => inner,
            other => other,
        }
    }

    /// What is inside all the lists and optionals of this type.
    pub fn innermost(&self) -> &Type {
        let ty = self.without_optional();
        ty.as_list().map_or(ty, |list| list.element.innermost())
    }

    pub fn repr(&self) -> Option<Repr> {
        match self {
            Type::Number(number) => Some(number.repr),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&ListType> {
        match self {
            Type::List(list) => Some(list),
            _ => None,
        }
    }

    /// The enum that indexes a table.
    pub fn keys(&self) -> Option<Type> {
        self.as_list()?.keys.clone().map(Type::Enum)
    }

    pub fn as_record(&self) -> Option<&RecordType> {
        match self {
            Type::Record(record) => Some(record),
            _ => None,
        }
    }

    /// The declaration that this type is, if it is one.
    pub fn declaration(&self) -> Option<&DeclName> {
        match self {
            Type::Number(number) => number.declared.as_deref(),
            Type::Enum(enumeration) | Type::TaggedUnion(enumeration) => Some(&enumeration.name),
            Type::Record(record) => record.name(),
            _ => None,
        }
    }

    /// How many records and lists deep a value of this type goes. A member with fields counts as
    /// two, as it does in JSON.
    pub fn depth(&self) -> u32 {
        match self {
            Type::Optional(inner) => inner.depth(),
            Type::List(list) => 1 + list.element.depth(),
            Type::Record(record) => record.depth,
            Type::TaggedUnion(enumeration) => enumeration.depth,
            _ => 0,
        }
    }

    /// What state of this type starts as.
    pub fn default_value(&self) -> Value {
        match self {
            Type::Bool => Value::Bool(false),
            Type::String | Type::Asset(_) => Value::String("".into()),
            Type::Number(number) => match number.repr {
                Repr::Int | Repr::Bits(_) => Value::Int(0),
                Repr::Float64 => Value::Float(0.0),
                Repr::Float32 => Value::Float32(0.0),
            },
            Type::Enum(_) => Value::Member(0),
            Type::TaggedUnion(enumeration) => {
                Value::tagged(0, enumeration.fields(0).default_values())
            }
            Type::Optional(_) | Type::Parameter(_) | Type::Never | Type::Unknown => Value::None,
            Type::List(list) => match list.bound {
                Bound::Exactly(n) => Value::list(vec![list.element.default_value(); n as usize]),
                Bound::AtMost(_) | Bound::Open(_) => Value::list(Vec::new()),
            },
            Type::Record(record) => Value::record(record.default_values()),
        }
    }
}

impl Bound {
    /// The most elements that the list can hold.
    pub fn capacity(self) -> u32 {
        let (Bound::Exactly(n) | Bound::AtMost(n) | Bound::Open(n)) = self;
        n
    }

    pub fn is_exact(self) -> bool {
        matches!(self, Bound::Exactly(_))
    }

    /// Whether a list of this length meets the bound.
    pub fn admits(self, length: u64) -> bool {
        match self {
            Bound::Exactly(n) => length == u64::from(n),
            Bound::AtMost(n) | Bound::Open(n) => length <= u64::from(n),
        }
    }
}

impl ListType {
    /// A list with this bound, or a table with these keys, of another element.
    pub fn with_element(&self, element: Type) -> Type {
        Type::List(Arc::new(ListType { element, bound: self.bound, keys: self.keys.clone() }))
    }
}

impl RecordType {
    /// The fields' names must differ.
    pub fn new(name: Option<DeclName>, fields: Vec<Field>) -> RecordType {
        let (layout, offsets) = Layout::of_fields(fields.iter().map(|field| field.ty.layout()));
        let positions = fields.iter().zip(0..).map(|(field, i)| (field.name.clone(), i)).collect();
        let digest = digest(&(&name, &fields));
        let depth = 1 + fields.iter().map(|field| field.ty.depth()).max().unwrap_or(0);
        let holds_strings = fields.iter().any(|field| field.ty.holds_strings());
        let mut by_name: Vec<usize> = (0..fields.len()).collect();
        by_name.sort_by_key(|&position| &fields[position].name);
        RecordType {
            name,
            fields,
            positions,
            by_name,
            offsets,
            layout,
            depth,
            holds_strings,
            digest,
        }
    }

    pub fn name(&self) -> Option<&DeclName> {
        self.name.as_ref()
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn default_values(&self) -> Vec<Value> {
        self.fields.iter().map(Field::default_value).collect()
    }

    /// The field of that name, and its position.
    pub fn field(&self, name: &str) -> Option<(usize, &Field)> {
        self.positions.get(name).map(|&position| (position, &self.fields[position]))
    }
}

compare_by_digest!(RecordType);

impl Field {
    pub fn new(name: Name, ty: Type) -> Field {
        Field { name, ty, default: None, was: Vec::new(), source_key: None, is_added: false }
    }

    /// Whether a record literal need not list it.
    pub fn may_be_left_out(&self) -> bool {
        self.default.is_some()
            || matches!(self.ty, Type::Optional(_) | Type::Unknown)
            || self.ty.as_list().is_some_and(|list| !list.bound.is_exact())
    }

    pub fn default_value(&self) -> Value {
        self.default.clone().unwrap_or_else(|| self.ty.default_value())
    }
}

/// As they are declared, such as `[T, N: number]`.
pub fn display_type_parameters(parameters: &[Type]) -> String {
    let declared = parameters.iter().map(|ty| match ty {
        Type::Parameter(parameter) if parameter.is_number => format!("{ty}: number"),
        _ => ty.to_string(),
    });
    if parameters.is_empty() {
        String::new()
    } else {
        format!("[{}]", Vec::from_iter(declared).join(", "))
    }
}

/// Shows a type as source would spell it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_type(self, SHAPE_DEPTH_SHOWN, f)
    }
}

/// Records without a name show their fields, but only this many levels down.
const SHAPE_DEPTH_SHOWN: u32 = 3;
/// And inside another, only if they have no more than this.
const INNER_FIELDS_SHOWN: usize = 16;

fn write_type(ty: &Type, depth: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match ty {
        Type::Bool => f.write_str("bool"),
        Type::String => f.write_str("string"),
        Type::Asset(kind) => write!(f, "{kind}"),
        Type::Number(number) => write!(f, "{number}"),
        Type::Enum(enumeration) | Type::TaggedUnion(enumeration) => {
            write!(f, "{}", enumeration.name)
        }
        Type::Parameter(parameter) => f.write_str(&parameter.name),
        Type::Optional(inner) if **inner == Type::Never => f.write_str("none"),
        Type::Optional(inner) => write_type(inner, depth, f).and_then(|()| f.write_str("?")),
        Type::List(outermost) => {
            let lists = std::iter::successors(Some(&**outermost), |list| list.element.as_list());
            let innermost = lists.clone().last().unwrap_or(outermost);
            write_type(&innermost.element, depth, f)?;
            lists.into_iter().try_for_each(|list| match &list.keys {
                Some(keys) => write!(f, "[{}]", keys.name),
                None => write!(f, "{}", list.bound),
            })
        }
        Type::Record(record) => match &record.name {
            Some(name) => write!(f, "{name}"),
            None if record.fields.is_empty() => f.write_str("{}"),
            None if depth == 0 => f.write_str("{ ... }"),
            None if depth < SHAPE_DEPTH_SHOWN && record.fields.len() > INNER_FIELDS_SHOWN => {
                f.write_str("{ ... }")
            }
            None => {
                for (i, field) in record.fields.iter().enumerate() {
                    write!(f, "{} {}: ", if i == 0 { "{" } else { "," }, field.name)?;
                    write_type(&field.ty, depth - 1, f)?;
                }
                f.write_str(" }")
            }
        },
        Type::Never | Type::Unknown => f.write_str("_"),
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Bound::Exactly(n) => write!(f, "[{n}]"),
            Bound::AtMost(n) => write!(f, "[max: {n}]"),
            Bound::Open(_) => f.write_str("[]"),
        }
    }
}
