//! JSON, with comments and trailing commas, and JSON Pointer (RFC 6901).

use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use percent_encoding::percent_decode_str;
use runs_text::truncate;
use runs_value::{Type, Value};
use rustc_hash::FxHashSet;

use crate::node::{Entry, Kind, Node};
use crate::problem::{Problem, Result, Span, count, quote};
use crate::reader::{File, Reader};
use crate::takes_legend;

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(crate) fn read(reader: &mut Reader, file: &File, pointer: &str, ty: &Type) -> Result<Value> {
    let root = parse(file).map_err(|error| match takes_legend(&file.path) {
        true => Problem::new(None, format!("{} needs a `legend:`", quote(&file.path)))
            .help("write `legend:` below `source:`, and under it lines such as `\"#\": solid`"),
        false => error,
    })?;
    reader.fill(select(&root, pointer, &file.path)?, ty)
}

pub(crate) fn parse(file: &File) -> Result<Node> {
    let whole = file.span(file.start()..file.text.len());
    let text = &file.text[whole.range()];
    let not_json = |range, why: &str| {
        let (first, rest) = why.split_at(1);
        let why = truncate(first.to_lowercase() + rest);
        Problem::new(whole.part(range), format!("{} is not JSON: {why}", quote(&file.path)))
    };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &OPTIONS).map_err(|error| {
        let start = text.floor_char_boundary(error.range().start);
        let end = text.ceil_char_boundary(error.range().end.max(start));
        let line = text[start..end].lines().next().unwrap_or_default();
        not_json(start..start + line.len(), &error.kind().to_string())
    })?;
    convert(parsed.value.ok_or_else(|| not_json(0..0, "it is empty"))?, whole)
}

fn convert(json: Json<'_>, whole: Span) -> Result<Node> {
    let (span, bracket) =
        (whole.part(json.start()..json.end()), whole.part(json.start()..json.start() + 1));
    let kind = match json {
        Json::NullKeyword(_) => Kind::Null,
        Json::BooleanLit(it) => Kind::Bool(it.value),
        Json::NumberLit(it) => Kind::Number(it.value.into()),
        Json::StringLit(it) => Kind::String(it.value.into()),
        Json::Array(array) => {
            let mut elements = Vec::with_capacity(array.elements.len());
            for element in array.elements {
                elements.push(convert(element, whole)?);
            }
            return Ok(Node::array(bracket, elements));
        }
        Json::Object(object) => {
            let mut entries = Vec::with_capacity(object.properties.len());
            for it in object.properties {
                let span = whole.part(it.name.start()..it.name.end());
                entries.push(Entry::new(it.name.as_str(), span, convert(it.value, whole)?));
            }
            check_distinct(&entries)?;
            return Ok(Node::object(bracket, entries));
        }
    };
    Ok(Node { span, kind })
}

fn check_distinct(entries: &[Entry]) -> Result<()> {
    let mut seen = FxHashSet::default();
    match entries.iter().map(|entry| &entry.key).find(|key| !seen.insert(&key.name)) {
        Some(key) => {
            let name = truncate(key.name.to_string());
            Err(Problem::new(key.span, format!("the key {name:?} is repeated")))
        }
        None => Ok(()),
    }
}

fn select<'a>(root: &'a Node, pointer: &str, path: &str) -> Result<&'a Node> {
    let (mut node, mut end) = (root, 0);
    for token in pointer.split('/').skip(1) {
        end += 1 + token.len();
        let unescape = |token: &str| token.replace("~1", "/").replace("~0", "~");
        // In a URI a pointer is percent-encoded, but here it need not be.
        let (key, decoded) =
            (unescape(token), unescape(&percent_decode_str(token).decode_utf8_lossy()));
        let missing = || {
            let message = format!("{} has nothing at {}", quote(path), quote(&pointer[..end]));
            let problem = Problem::new(None, message);
            match &node.kind {
                Kind::Object(entries) => {
                    problem.choices(&key, entries.iter().map(|entry| &*entry.key.name))
                }
                Kind::Array(elements) => problem.help(format!(
                    "that array has {}, and the first is number 0",
                    count(elements.len(), "element")
                )),
                _ => problem.help(format!("{} has no parts", node.describe())),
            }
        };
        node = child(node, &key).or_else(|| child(node, &decoded)).ok_or_else(missing)?;
    }
    Ok(node)
}

fn child<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    let index = key.parse().ok().filter(|index: &usize| index.to_string() == key);
    let entry = || node.entries().iter().find(|it| it.key.name == key).map(|it| &it.value);
    index.and_then(|index| node.elements().get(index)).or_else(entry)
}
