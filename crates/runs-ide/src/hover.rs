//! Hover: the signature, computed facts and documentation of the name or literal at a position.

use std::ops::Range;

use runs_analysis::{
    BUILT_IN_FUNCTIONS, BUILT_IN_TYPES, Db, Item, ItemKind, ItemType, Package, SemanticInfo,
    Symbol, item_type, replacement_of, semantic_info_of,
};
use runs_syntax::ast::{self, AstNode, Documented};
use runs_value::{Encoding, Field, Name, Repr, Type, Value, display_type_parameters};

use crate::display::{
    MAX_PARTS_SHOWN, ShortSignature, declared_type, display_field, display_member_fields,
    display_type, signature_of,
};
use crate::firing_bound::max_firings;
use crate::locate::{
    FilePosition, ResolvedName, SemanticKind, aliases, item_at, kind_of, member_field_syntax,
    named_at, node_around, owner, syntax_of,
};

/// A signature that would be wider gets a line for each port.
const MAX_WIDTH: usize = 80;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hover {
    pub range: Range<usize>,
    /// As source would say it.
    pub code: String,
    /// Sentences about what the analyzer computed.
    pub facts: Vec<String>,
    /// The author's comment.
    pub documentation: Option<String>,
}

pub fn hover(db: &dyn Db, position: FilePosition) -> Option<Hover> {
    let package = position.file.package(db);
    let Some(named) = named_at(db, position) else { return hover_value(db, position) };
    let mut hover = Hover {
        range: named.range.clone(),
        code: String::new(),
        facts: Vec::new(),
        documentation: None,
    };
    let aliases = aliases(db, package, named.info, named.symbol);
    let symbol =
        aliases.iter().find(|symbol| matches!(symbol, Symbol::Part(..))).unwrap_or(named.symbol);
    match (symbol, owner(db, package, symbol)) {
        (Symbol::Item(_), Some(item)) => {
            describe_item(db, package, item, &mut hover);
            hover.facts.extend(constant_value_at(db, &named));
            hover.facts.extend(type_arguments_at(db, &named, item));
        }
        (Symbol::Part(_, part), Some(item)) => describe_part(db, package, item, part, &mut hover),
        (Symbol::MemberField(_, member, field), Some(item)) => {
            describe_member_field(db, package, item, (member, field), &mut hover)?;
        }
        (_, Some(item)) if kind_of(db, package, symbol) == Some(SemanticKind::TypeParameter) => {
            let ty = type_at(db, &named)?;
            let is_number = matches!(ty, Type::Parameter(parameter) if parameter.is_number);
            hover.code = if is_number { format!("{ty}: number") } else { ty.to_string() };
            hover.facts.push(format!("A type parameter of `{}`.", item.name(db)));
        }
        (Symbol::BuiltIn(name), _) => describe_built_in(name, &mut hover),
        _ => {
            let ty = type_at(db, &named)?;
            hover.code = format!("{}: {}", named.identifier(db).0, display_type(db, package, ty));
        }
    }
    Some(hover)
}

/// The type of what a name stands for where it is written.
pub(crate) fn type_at<'db>(db: &'db dyn Db, named: &ResolvedName<'db>) -> Option<&'db Type> {
    let (site, _) = SemanticInfo::site_at(db, named.item, &named.info.types, named.range.start)?;
    Some(&named.info.types[&site])
}

/// The comment on a declaration, or on one of its fields, ports or members.
pub(crate) fn documentation(db: &dyn Db, item: Item<'_>, part: Option<&str>) -> Option<String> {
    let Some(part) = part else { return syntax_of(db, item)?.documentation() };
    let (file, range) =
        (item.part_declarer(db, part)?.file(db), item.part_location(db, part)?.range);
    match node_around::<ast::Field>(db, file, &range) {
        Some(field) => field.documentation(),
        None => node_around::<ast::Member>(db, file, &range)?.documentation(),
    }
}

/// A literal, or the `.` of a dispatch.
fn hover_value(db: &dyn Db, position: FilePosition) -> Option<Hover> {
    let (item, package) = (item_at(db, position)?, position.file.package(db));
    let info = semantic_info_of(db, item);
    let literal = SemanticInfo::site_at(db, item, &info.values, position.offset);
    let (site, range) =
        literal.or_else(|| SemanticInfo::site_at(db, item, &info.types, position.offset))?;
    let ty = info.types.get(&site)?;
    let (code, facts) = match info.values.get(&site) {
        Some(value) => (value.display(ty), bit_pattern(value, ty).into_iter().collect()),
        None if position.file.source(db).text[range.clone()] == *"." => {
            (".".to_owned(), Vec::new())
        }
        None => return None,
    };
    Some(Hover {
        range,
        code: format!("{code}: {}", display_type(db, package, ty)),
        facts,
        documentation: None,
    })
}

/// What an untyped constant comes to where it is used.
fn constant_value_at(db: &dyn Db, named: &ResolvedName<'_>) -> Option<String> {
    let (site, range) =
        SemanticInfo::site_at(db, named.item, &named.info.values, named.range.start)?;
    let ty = named.info.types.get(&site).filter(|_| range == named.range)?;
    Some(format!("Here it is `{}`, as `{ty}`.", named.info.values[&site].display(ty)))
}

/// What the type parameters of a generic Processor are where it is called.
fn type_arguments_at(db: &dyn Db, named: &ResolvedName<'_>, callee: Item<'_>) -> Option<String> {
    let all = &named.info.type_arguments;
    let (site, _) = SemanticInfo::site_at(db, named.item, all, named.range.start)?;
    let pairs = signature_of(db, callee)?.type_parameters.iter().zip(&all[&site]);
    let each = pairs.filter(|(_, argument)| **argument != Type::Unknown).map(|(parameter, ty)| {
        format!("`{parameter}` is `{}`", display_type(db, named.item.package(db), ty))
    });
    let each = Vec::from_iter(each);
    (!each.is_empty()).then(|| format!("Here {}.", each.join(" and ")))
}

fn bit_pattern(value: &Value, ty: &Type) -> Option<String> {
    let (Value::Int(raw), Some(Repr::Bits(bits))) = (value, ty.repr()) else { return None };
    let pattern = *raw as u64 & u64::MAX >> (64 - bits.width);
    Some(format!(
        "Its {} bits are `{pattern:#0width$x}`.",
        bits.width,
        width = bits.width.div_ceil(4) as usize + 2
    ))
}

fn describe_item(db: &dyn Db, package: Package, item: Item<'_>, hover: &mut Hover) {
    let syntax = syntax_of(db, item);
    let word = syntax.as_ref().and_then(|syntax| syntax.syntax().first_token());
    let name = item.test_title(db).map_or(item.name(db).to_string(), |title| format!("{title:?}"));
    let heading = format!("{} {name}", word.as_ref().map_or("", |word| word.text()));
    let has_brackets = syntax.as_ref().is_some_and(|syntax| syntax.param_list().is_some());
    let fields =
        |fields: &[Field]| fields.iter().map(|field| display_field(db, package, field)).collect();
    let mut lines = vec![heading];
    match (item.kind(db), item_type(db, item)) {
        (ItemKind::Test, _) => {}
        (ItemKind::Field, ItemType::Type(ty)) => {
            lines[0] += &format!(": {}", display_type(db, package, ty))
        }
        (_, ItemType::Type(ty @ Type::Record(record))) => {
            lines.extend(indented(fields(record.fields())));
            hover.facts.push(format!("It takes {} bytes.", ty.layout().size));
        }
        (_, ItemType::Type(ty @ (Type::Enum(of) | Type::TaggedUnion(of)))) => {
            let member =
                |(at, name)| format!("{name}{}", display_member_fields(db, package, of, at));
            lines.extend(indented(of.members.iter().enumerate().map(member).collect()));
            let size = of.has_fields().then(|| format!("It takes {} bytes.", ty.layout().size));
            hover.facts.extend(size);
        }
        (_, ItemType::Type(ty)) => hover.facts.extend(describe_number(ty)),
        (_, ItemType::Constant(constant)) => {
            let typed = constant.typed.iter();
            lines[0].extend(typed.map(|(ty, value)| {
                format!(": {} = {}", display_type(db, package, ty), value.display(ty))
            }));
        }
        (kind, ItemType::Code(signature)) if has_brackets => {
            let short = ShortSignature::of(db, package, signature);
            if lines[0].len() + short.on_one_line().len() <= MAX_WIDTH {
                lines[0] += &short.on_one_line();
            } else {
                lines[0] += &format!("{}(", short.type_parameters);
                lines.extend(indented(short.inputs.iter().map(|it| format!("{it},")).collect()));
                lines.push(format!("){}", short.results));
            }
            hover.facts.extend((kind != ItemKind::Processor).then(|| describe_firings(db, item)));
        }
        (kind, ItemType::Code(signature)) => {
            lines[0] += &display_type_parameters(&signature.type_parameters);
            let is_state = |port: &Field| {
                signature.input(&port.name).and(signature.output(&port.name)).is_some()
            };
            let (state, requires): (Vec<_>, Vec<_>) =
                signature.inputs.iter().cloned().partition(is_state);
            let produces =
                signature.outputs.iter().filter(|port| signature.produced.contains(&port.name));
            let sections = match kind {
                ItemKind::Network => vec![
                    ("requires", requires),
                    ("produces", produces.cloned().collect()),
                    ("state", state),
                ],
                _ => vec![
                    ("inputs", signature.inputs.clone()),
                    ("outputs", signature.outputs.clone()),
                ],
            };
            for (section, ports) in sections.into_iter().filter(|(_, ports)| !ports.is_empty()) {
                lines.push(format!("  {section}:"));
                lines.extend(indented(fields(&ports)).map(|line| format!("  {line}")));
            }
            hover.facts.extend((kind != ItemKind::Processor).then(|| describe_firings(db, item)));
        }
        (_, ItemType::Oversized | ItemType::Unknown) => {}
    }
    let annotations = syntax.iter().flat_map(|syntax| syntax.annotations());
    lines.extend(indented(
        annotations
            .filter_map(|a| Some(a.syntax().to_string().lines().next()?.to_owned()))
            .collect(),
    ));
    let replaced = |new: Item<'_>| format!("`{}` replaces it.", new.name(db));
    hover.facts.extend(replacement_of(db, item).map(replaced));
    hover.code = lines.join("\n");
    hover.documentation = documentation(db, item, None);
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    let more =
        lines.len().checked_sub(MAX_PARTS_SHOWN + 1).map(|rest| format!("# and {} more", rest + 1));
    lines.into_iter().take(MAX_PARTS_SHOWN).chain(more).map(|line| format!("  {line}"))
}

fn describe_part(db: &dyn Db, package: Package, owner: Item<'_>, part: &str, hover: &mut Hover) {
    let name = owner.name(db);
    let (field, role) = match (declared_type(db, owner), signature_of(db, owner)) {
        (Some(Type::Record(record)), _) => (record.field(part), "A field"),
        (Some(Type::Enum(of) | Type::TaggedUnion(of)), _) => {
            let position = of.position(part);
            let fields = position.map(|at| display_member_fields(db, package, of, at));
            let was = position.map_or(&[][..], |position| &of.was[position]);
            hover.code =
                with_former_names(format!("{name}.{part}{}", fields.unwrap_or_default()), was);
            hover.facts.extend(position.map(|position| format!("As an integer it is {position}.")));
            (None, "")
        }
        (_, Some(signature)) => {
            let (input, output) = (signature.input(part), signature.output(part));
            let roles = match owner.kind(db) {
                ItemKind::Network => ["State", "A required input", "A product"],
                _ => ["An input and an output", "An input", "An output"],
            };
            (
                input.or(output),
                if input.is_none() { roles[2] } else { roles[usize::from(output.is_none())] },
            )
        }
        _ => (None, ""),
    };
    if let Some((_, field)) = field {
        hover.code = with_former_names(display_field(db, package, field), &field.was);
        hover.facts.push(format!("{role} of `{name}`."));
    }
    hover.documentation = documentation(db, owner, Some(part));
}

fn describe_member_field(
    db: &dyn Db,
    package: Package,
    owner: Item<'_>,
    (member, field): (&str, &str),
    hover: &mut Hover,
) -> Option<()> {
    let of = declared_type(db, owner)?.as_enum()?;
    let (_, found) = of.fields(of.position(member)?).field(field)?;
    hover.code = with_former_names(display_field(db, package, found), &found.was);
    hover.facts.push(format!("A field of `{}.{member}`.", of.name));
    hover.documentation = member_field_syntax(db, owner, member, field)?.documentation();
    Some(())
}

fn with_former_names(line: String, was: &[Name]) -> String {
    was.iter().fold(line, |lines, name| format!("{lines}\n  was: {name}"))
}

fn describe_built_in(name: &str, hover: &mut Hover) {
    let function = BUILT_IN_FUNCTIONS.iter().find(|function| function.name == name);
    let ty = BUILT_IN_TYPES.into_iter().find(|(spelling, _)| *spelling == name);
    let (code, fact) = match (function, ty) {
        (Some(function), _) => (
            format!("{name}({})", function.inputs.join(", ")),
            Some(function.documentation.to_owned()),
        ),
        (_, Some((_, ty))) => (ty.to_string(), describe_number(&ty)),
        _ => (
            format!("{name}: int"),
            Some("The index of the element that is being dispatched.".to_owned()),
        ),
    };
    hover.code = code;
    hover.facts.extend(fact);
}

fn describe_number(ty: &Type) -> Option<String> {
    Some(match ty.repr()? {
        Repr::Int => "An exact integer. A result outside 64 bits is a fault.".to_owned(),
        Repr::Float64 => "IEEE binary64, rounded after each operation.".to_owned(),
        Repr::Float32 => "IEEE binary32, rounded after each operation.".to_owned(),
        Repr::Bits(bits) => {
            let [low, high] = [bits.range().start(), bits.range().end()]
                .map(|&n| Value::Int(bits.wrap(n)).display(ty));
            let encoding =
                if bits.encoding == Encoding::OnesComplement { " in ones' complement" } else { "" };
            format!("{} bits{encoding}, from {low} to {high}. It wraps.", bits.width)
        }
    })
}

fn describe_firings(db: &dyn Db, network: Item<'_>) -> String {
    let each = if network.kind(db) == ItemKind::Network { "a tick" } else { "a run" };
    match max_firings(db, network) {
        Some(1) => format!("It fires at most 1 Processor {each}."),
        Some(most) => format!("It fires at most {most} Processors {each}."),
        None => format!("How many Processors it fires {each} is known only when it runs."),
    }
}
