//! The C header of a game's library, written from each type's [`Storage`]. Values in memory already
//! have C's layout, and the header asserts the size of each struct.

use runs_ir::{FaultKind, Game};
use runs_value::{
    Bits, Encoding, EnumType, ListStorage, Name, RecordType, ScalarFormat, Storage, Strings, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Words that C, C++ or their usual headers and compilers reserve.
const RESERVED_WORDS: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char \
    char16_t char32_t char8_t class co_await co_return co_yield compl complex concept const const_cast \
    consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum errno \
    explicit export extern false far float for friend goto if inline int linux long mutable namespace near \
    new noexcept not not_eq NULL nullptr operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast stderr \
    stdin stdout struct switch template this thread_local throw true try typedef typeid typename typeof \
    union unix unsigned using virtual void volatile wchar_t while xor xor_eq";

/// What the template declares after the prefix, besides the faults.
const TEMPLATE_NAMES: &str = "init tick state requires produces scratch fault strings default_requires \
    OK H TICK_RATE STRING_COUNT";

pub(super) fn header(game: &Game, prefix: &str, scratch_bytes: u64, strings: &Strings) -> String {
    let faults = FaultKind::CODES.map(|code| code.to_uppercase().replace('-', "_"));
    let own = TEMPLATE_NAMES.split_whitespace().chain(faults.iter().map(String::as_str));
    let mut types = Types {
        prefix,
        taken: own.map(|name| format!("{prefix}_{name}")).collect(),
        names: FxHashMap::default(),
        text: String::new(),
    };
    let tick = &game.tick;
    for (name, ty) in
        [("requires", &tick.requires), ("state", &tick.state), ("produces", &tick.produces)]
    {
        types.structure(&format!("{prefix}_{name}"), ty);
    }
    let faults: String = faults.iter().map(|name| format!("    {prefix}_{name},\n")).collect();
    include_str!("header.h.in")
        .replace("@game@", prefix)
        .replace("@tick_rate@", &format!("{:?}", game.tick_rate))
        .replace("@string_count@", &strings.iter().len().to_string())
        .replace("@scratch_words@", &(scratch_bytes / 8).to_string())
        .replace("@faults@\n", &faults)
        .replace("@types@\n", &types.text)
}

/// Each is defined before its first use.
struct Types<'a> {
    prefix: &'a str,
    taken: FxHashSet<String>,
    names: FxHashMap<Type, String>,
    text: String,
}

impl Types<'_> {
    fn structure(&mut self, name: &str, ty: &Type) {
        let record = ty.as_record().expect("a record");
        let mut members: String =
            self.fields(record).iter().map(|field| format!("    {field};\n")).collect();
        if members.is_empty() {
            members += "    char unused;\n";
        }
        self.define_struct(name, &members, ty);
    }

    fn tagged_union(&mut self, name: &str, enumeration: &EnumType, ty: &Type) {
        let tag = unique(&mut self.taken, format!("{name}_tag"), |_| false);
        self.positions(&tag, name, enumeration);
        let mut members = format!("    {tag} tag;\n    union {{\n");
        for (i, member) in member_names(&enumeration.members).iter().enumerate() {
            let fields = self.fields(enumeration.fields(i));
            if !fields.is_empty() {
                members += &format!("        struct {{ {}; }} {member};\n", fields.join("; "));
            }
        }
        self.define_struct(name, &(members + "    } as;\n"), ty);
    }

    /// Defines an integer type, and a constant for the position of each member.
    fn positions(&mut self, integer: &str, prefix: &str, enumeration: &EnumType) {
        self.text += &format!("typedef uint{}_t {integer};\nenum {{\n", 8 * enumeration.tag_size());
        for member in &enumeration.members {
            let member = unique(&mut self.taken, format!("{prefix}_{member}"), |_| false);
            self.text += &format!("    {member},\n");
        }
        self.text += "};\n\n";
    }

    fn define_struct(&mut self, name: &str, members: &str, ty: &Type) {
        let size = ty.layout().size;
        self.text += &format!(
            "typedef struct {name} {{\n{members}}} {name};\n\
             static_assert(sizeof({name}) == {size}, \"{name} is laid out as the game expects\");\n\n"
        );
    }

    /// The declaration of each field.
    fn fields(&mut self, record: &RecordType) -> Vec<String> {
        let names = member_names(record.fields().iter().map(|field| &field.name));
        record
            .fields()
            .iter()
            .zip(names)
            .map(|(it, name)| self.declaration(&it.ty, &name))
            .collect()
    }

    fn declaration(&mut self, ty: &Type, name: &str) -> String {
        let (size, align) = (ty.layout().size, ty.layout().align);
        match ty.storage() {
            Storage::Optional { value, .. } => {
                format!("struct {{ bool present; {}; }} {name}", self.declaration(value, "value"))
            }
            Storage::List(ListStorage { element, bound, .. }) => match bound.capacity() {
                // C has no empty arrays.
                0 => format!("struct {{ alignas({align}) unsigned char zeros[{size}]; }} {name}"),
                length if let Some(keys) = ty.keys() => {
                    let keys = self.name_of(&keys);
                    self.declaration(element, &format!("{name}[{length} /* by {keys} */]"))
                }
                length if bound.is_exact() => {
                    self.declaration(element, &format!("{name}[{length}]"))
                }
                capacity => {
                    let items = self.declaration(element, &format!("items[{capacity}]"));
                    format!("struct {{ uint32_t length; {items}; }} {name}")
                }
            },
            Storage::Record(_) | Storage::TaggedUnion(_) => format!("{} {name}", self.name_of(ty)),
            Storage::Scalar(format) => match format {
                ScalarFormat::Bool | ScalarFormat::Never => format!("bool {name}"),
                ScalarFormat::Integer(bits) => format!("{} {name}", integer_type(bits, size)),
                ScalarFormat::Float32 => format!("float {name}"),
                ScalarFormat::Float64 => format!("double {name}"),
                ScalarFormat::String => format!("uint32_t /* in {}_strings */ {name}", self.prefix),
                ScalarFormat::Enum(_) => format!("{} {name}", self.name_of(ty)),
            },
        }
    }

    fn name_of(&mut self, ty: &Type) -> String {
        if let Some(name) = self.names.get(ty) {
            return name.clone();
        }
        let (prefix, written) = (self.prefix, ty.declaration().map_or("shape", |it| &it.qualified));
        let written = written.strip_prefix(&format!("{prefix}:")).unwrap_or(written);
        let name = format!("{prefix}_{}", written.replace(':', "_"));
        let name = unique(&mut self.taken, name, |_| false);
        match ty.as_enum() {
            Some(enumeration) if enumeration.has_fields() => {
                self.tagged_union(&name, enumeration, ty)
            }
            Some(enumeration) => self.positions(&name, &name, enumeration),
            None => self.structure(&name, ty),
        }
        self.names.insert(ty.clone(), name.clone());
        name
    }
}

/// What C calls the members of one struct or union.
fn member_names<'a>(names: impl IntoIterator<Item = &'a Name> + Clone) -> Vec<String> {
    let written: FxHashSet<&str> = names.clone().into_iter().map(Name::as_str).collect();
    let mut taken = RESERVED_WORDS.split_whitespace().map(String::from).collect();
    // One that has had to change its name must not take another's.
    let rename = |own: &Name| {
        unique(&mut taken, own.to_string(), |name| name != own && written.contains(name))
    };
    names.into_iter().map(rename).collect()
}

/// Adds `_` until the name is free, and takes it.
fn unique(
    taken: &mut FxHashSet<String>,
    mut name: String,
    is_kept: impl Fn(&str) -> bool,
) -> String {
    while is_kept(&name) || !taken.insert(name.clone()) {
        name.push('_');
    }
    name
}

fn integer_type(bits: Bits, size: u64) -> String {
    let remarks = [
        (u64::from(bits.width) != 8 * size).then(|| format!("{} bits", bits.width)),
        (bits.encoding == Encoding::OnesComplement).then(|| "ones' complement".to_owned()),
        (bits.fraction_bits > 0).then(|| format!("in units of 2^-{}", bits.fraction_bits)),
    ];
    let remarks = remarks.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let remarks = if remarks.is_empty() { remarks } else { format!(" /* {remarks} */") };
    let sign = if bits.encoding == Encoding::Unsigned { "u" } else { "" };
    format!("{sign}int{}_t{remarks}", 8 * size)
}
