//! The serialized form of a game's types: a table in post-order, whose entries refer to their
//! children by position. So a type that is used many times is stored once.
//!
//! The names of the variants and fields are the file format of a save.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::{
    AssetKind, Bits, Bound, DeclName, Encoding, EnumMember, Field, Name, Number, RecordType, Repr,
    Type, json,
};

/// The language's own limit, with room for the record around the state.
const MAX_DEPTH: u32 = 260;
const TOO_DEEP: &str = "a type has records and lists more than 260 deep";
/// Defaults are read as trees of JSON, which stop at 128 levels.
const MAX_DEPTH_WITH_DEFAULTS: u32 = 120;

/// The types of the inputs, the state and what is produced.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "struct Types")]
pub struct TypeTable {
    state: usize,
    inputs: usize,
    produces: usize,
    table: Vec<TableEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum TableEntry {
    Bool,
    String,
    Asset(AssetKind),
    Never,
    Number {
        name: Option<String>,
        format: NumberFormat,
    },
    Enum {
        name: String,
        members: Vec<String>,
        /// The former names of each member that has any.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        was: BTreeMap<String, Vec<String>>,
        /// The fields of each member that has any.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        fields: BTreeMap<String, Vec<StoredField>>,
    },
    Optional(usize),
    List {
        element: usize,
        capacity: u32,
        exact: bool,
    },
    Table {
        element: usize,
        keys: usize,
    },
    Record {
        name: Option<String>,
        fields: Vec<StoredField>,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum NumberFormat {
    Int,
    Float,
    Float32,
    Unsigned(Size),
    TwosComplement(Size),
    OnesComplement(Size),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Size {
    width: u32,
    fraction_bits: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredField {
    name: String,
    #[serde(rename = "type")]
    ty: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<FormerNames>,
    /// Never in a save. It is in a list so that `none` can be one.
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<[serde_json::Value; 1]>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum FormerNames {
    /// Version 1 has this form.
    One(String),
    Several(Vec<String>),
}

impl TypeTable {
    /// Takes the types of [`Region::ALL`](crate::Region::ALL), and leaves out their defaults.
    pub fn of(regions: [&Type; 3]) -> TypeTable {
        TypeTable::build(regions, false)
    }

    /// As [`TypeTable::of`], with the default of each field.
    pub fn with_defaults(regions: [&Type; 3]) -> Result<TypeTable, &'static str> {
        if regions.iter().any(|ty| ty.depth() > MAX_DEPTH_WITH_DEFAULTS) {
            return Err("a type has records and lists more than 120 deep");
        }
        Ok(TypeTable::build(regions, true))
    }

    fn build(regions: [&Type; 3], keeps_defaults: bool) -> TypeTable {
        let writer = Writer { types: Type::post_order_with_keys(regions), keeps_defaults };
        let table = writer.types.iter().map(|ty| writer.entry(ty)).collect();
        let [inputs, state, produces] = regions.map(|ty| writer.position(ty));
        TypeTable { state, inputs, produces, table }
    }

    /// Gives the types back, without their packages.
    pub fn resolve(&self) -> Result<[Type; 3], String> {
        let mut types = Vec::new();
        for entry in &self.table {
            let ty = entry.resolve(&types);
            let ty = ty.and_then(|ty| if ty.depth() > MAX_DEPTH { Err(TOO_DEEP) } else { Ok(ty) });
            types.push(ty.map_err(|why| format!("`types.table[{}]`: {why}", types.len()))?);
        }
        let record = |position: usize| {
            let ty = types.get(position).filter(|ty| ty.as_record().is_some());
            ty.cloned().ok_or_else(|| format!("`types.table[{position}]` must be a record"))
        };
        Ok([record(self.inputs)?, record(self.state)?, record(self.produces)?])
    }
}

struct Writer {
    /// In the order of the table.
    types: IndexSet<Type>,
    keeps_defaults: bool,
}

impl Writer {
    fn position(&self, ty: &Type) -> usize {
        self.types.get_index_of(ty).expect("every type has an entry")
    }

    fn entry(&self, ty: &Type) -> TableEntry {
        let name = ty.declaration().map(DeclName::to_string);
        match ty {
            Type::Bool => TableEntry::Bool,
            Type::String => TableEntry::String,
            Type::Asset(kind) => TableEntry::Asset(*kind),
            Type::Parameter(_) | Type::Never | Type::Unknown => TableEntry::Never,
            Type::Number(number) => {
                TableEntry::Number { name, format: NumberFormat::of(number.repr) }
            }
            Type::Enum(enumeration) | Type::TaggedUnion(enumeration) => TableEntry::Enum {
                name: enumeration.name.to_string(),
                members: to_strings(&enumeration.members),
                was: (enumeration.members.iter().zip(&enumeration.was))
                    .filter(|(_, was)| !was.is_empty())
                    .map(|(member, was)| (member.to_string(), to_strings(was)))
                    .collect(),
                fields: (enumeration.members.iter().enumerate())
                    .map(|(i, member)| (member.to_string(), self.fields(enumeration.fields(i))))
                    .filter(|(_, fields)| !fields.is_empty())
                    .collect(),
            },
            Type::Optional(inner) => TableEntry::Optional(self.position(inner)),
            Type::List(list) => {
                let (element, bound) = (self.position(&list.element), list.bound);
                match ty.keys() {
                    Some(keys) => TableEntry::Table { element, keys: self.position(&keys) },
                    None => TableEntry::List {
                        element,
                        capacity: bound.capacity(),
                        exact: bound.is_exact(),
                    },
                }
            }
            Type::Record(record) => TableEntry::Record { name, fields: self.fields(record) },
        }
    }

    fn fields(&self, record: &RecordType) -> Vec<StoredField> {
        let fields = record.fields().iter().map(|field| StoredField {
            name: field.name.to_string(),
            ty: self.position(&field.ty),
            was: (!field.was.is_empty()).then(|| FormerNames::Several(to_strings(&field.was))),
            default: (field.default.as_ref().filter(|_| self.keeps_defaults))
                .map(|value| [json::write(&field.ty, value)]),
        });
        fields.collect()
    }
}

impl TableEntry {
    fn resolve(&self, earlier: &[Type]) -> Result<Type, &'static str> {
        let part = |position| earlier_type(earlier, position);
        let declared = |name: &String| DeclName { package: "".into(), qualified: name.into() };
        Ok(match self {
            TableEntry::Bool => Type::Bool,
            TableEntry::String => Type::String,
            TableEntry::Asset(kind) => Type::Asset(*kind),
            TableEntry::Never => Type::Never,
            TableEntry::Number { name, format } => Type::Number(Number {
                repr: format.repr().ok_or("no number has this size")?,
                declared: name.as_ref().map(declared).map(Arc::new),
            }),
            TableEntry::Enum { members, .. }
                if members.is_empty() || !are_distinct(members.iter()) =>
            {
                return Err("an enum needs members, with different names");
            }
            TableEntry::Enum { name, members, was, fields } => {
                let members = members.iter().map(|member| {
                    Ok(EnumMember {
                        name: member.into(),
                        was: was.get(member).into_iter().flatten().map(Name::from).collect(),
                        fields: resolve_fields(
                            fields.get(member).map_or(&[], Vec::as_slice),
                            earlier,
                        )?,
                    })
                });
                Type::enumeration(declared(name), members.collect::<Result<_, &str>>()?)
            }
            TableEntry::Optional(inner) => part(*inner)?.optional(),
            TableEntry::List { element, capacity, exact } => {
                let bound = if *exact { Bound::Exactly } else { Bound::AtMost };
                Type::list(part(*element)?, bound(*capacity))
            }
            TableEntry::Table { element, keys } => match part(*keys)? {
                Type::Enum(keys) => Type::table(part(*element)?, keys),
                _ => return Err("a table's keys must be an enum with no fields"),
            },
            TableEntry::Record { name, fields } => {
                let fields = resolve_fields(fields, earlier)?;
                Type::Record(Arc::new(RecordType::new(name.as_ref().map(declared), fields)))
            }
        })
    }
}

fn resolve_fields(fields: &[StoredField], earlier: &[Type]) -> Result<Vec<Field>, &'static str> {
    if !are_distinct(fields.iter().map(|field| &field.name)) {
        return Err("two fields have one name");
    }
    let fields = fields.iter().map(|StoredField { name, ty, was, default }| {
        let ty = earlier_type(earlier, *ty)?;
        let was = match was {
            None => Vec::new(),
            Some(FormerNames::One(name)) => vec![name.into()],
            Some(FormerNames::Several(names)) => names.iter().map(Name::from).collect(),
        };
        let default = default.as_ref().map(|[value]| json::read(&ty, value));
        let default = default.transpose().or(Err("a default is not of its type"))?;
        Ok(Field { was, default, ..Field::new(name.into(), ty) })
    });
    fields.collect()
}

fn earlier_type(earlier: &[Type], position: usize) -> Result<Type, &'static str> {
    earlier.get(position).cloned().ok_or("a part is not an earlier entry")
}

impl NumberFormat {
    fn of(repr: Repr) -> NumberFormat {
        match repr {
            Repr::Int => NumberFormat::Int,
            Repr::Float64 => NumberFormat::Float,
            Repr::Float32 => NumberFormat::Float32,
            Repr::Bits(Bits { width, encoding, fraction_bits }) => {
                let format = match encoding {
                    Encoding::Unsigned => NumberFormat::Unsigned,
                    Encoding::TwosComplement => NumberFormat::TwosComplement,
                    Encoding::OnesComplement => NumberFormat::OnesComplement,
                };
                format(Size { width, fraction_bits })
            }
        }
    }

    fn repr(self) -> Option<Repr> {
        let (encoding, Size { width, fraction_bits }) = match self {
            NumberFormat::Int => return Some(Repr::Int),
            NumberFormat::Float => return Some(Repr::Float64),
            NumberFormat::Float32 => return Some(Repr::Float32),
            NumberFormat::Unsigned(size) => (Encoding::Unsigned, size),
            NumberFormat::TwosComplement(size) => (Encoding::TwosComplement, size),
            NumberFormat::OnesComplement(size) => (Encoding::OnesComplement, size),
        };
        let exists = matches!((width, fraction_bits), (2..=32, _) | (64, 0));
        (exists && fraction_bits <= width).then_some(Repr::Bits(Bits {
            width,
            encoding,
            fraction_bits,
        }))
    }
}

fn to_strings(names: &[Name]) -> Vec<String> {
    names.iter().map(Name::to_string).collect()
}

fn are_distinct<'a>(mut names: impl Iterator<Item = &'a String>) -> bool {
    let mut seen = HashSet::new();
    names.all(|name| seen.insert(name))
}
