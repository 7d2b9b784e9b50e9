//! Renames a package's prefix in its manifest, sources, Scores and tests.

use std::ops::Range;
use std::path::Path;

use jsonc_parser::ast::{StringLit, Value as Json};
use jsonc_parser::common::Ranged;
use runs_runtime::without_bom;
use runs_syntax::ast::{self, Named};
use runs_syntax::{SyntaxNode, SyntaxToken};
use runs_value::AssetKind;
use toml_edit::DocumentMut;

/// Some bytes of a text, and what replaces them.
type Edit = (Range<usize>, String);

pub(super) fn in_manifest(manifest: &mut DocumentMut, old: &str, new: &str) {
    manifest["package"]["prefix"] = new.into();
    for table in ["game", "replace"] {
        let table = manifest.get_mut(table).and_then(|table| table.as_table_mut());
        for (_, value) in table.into_iter().flat_map(|table| table.iter_mut()) {
            if let Some(name) = value.as_str().and_then(|name| renamed(name, old, new)) {
                *value = name.into();
            }
        }
    }
}

/// Comments, strings and data stay as they are.
pub(super) fn in_file(path: &str, text: &str, old: &str, new: &str) -> String {
    let mut edits = match Path::new(path) {
        _ if old == new => Vec::new(),
        path if runs_workspace::is_source(path) => in_source(text, old, new),
        path if runs_maps::is_score(path) => in_score(text, old, new),
        path if runs_workspace::is_test(path) => in_test(text, old, new).unwrap_or_default(),
        _ => Vec::new(),
    };
    edits.sort_by_key(|(range, _)| range.start);
    // In YAML, an alias is at the place of its anchor.
    edits.dedup();
    let mut text = text.to_owned();
    edits.into_iter().rev().for_each(|(range, with)| text.replace_range(range, &with));
    text
}

fn in_source(text: &str, old: &str, new: &str) -> Vec<Edit> {
    let prefixes = runs_syntax::parse(text).syntax().descendants().filter_map(prefix_of);
    prefixes.filter(|it| it.text() == old).map(|it| (it.text_range().into(), new.into())).collect()
}

fn in_score(text: &str, old: &str, new: &str) -> Vec<Edit> {
    let rename = |range: Range<usize>| Some((range.clone(), renamed(&text[range], old, new)?));
    runs_maps::pattern_mentions(text).into_iter().filter_map(rename).collect()
}

/// There is nothing to change in a file of neither form, which may be data.
fn in_test(text: &str, old: &str, new: &str) -> Option<Vec<Edit>> {
    let json = without_bom(text);
    let parsed = jsonc_parser::parse_to_ast(json, &Default::default(), &Default::default()).ok()?;
    let test = parsed.value.as_ref()?.as_object()?;
    let key = test.get("cases").map(|_| "processor").or(test.get("ticks").map(|_| "entry"))?;
    let start = text.len() - json.len();
    let edit = |name: &StringLit<'_>| {
        let renamed = serde_json::Value::from(renamed(&name.value, old, new)?);
        Some((start + name.start()..start + name.end(), renamed.to_string()))
    };
    let names = test.get_string(key).into_iter().chain(handles_in(parsed.value.as_ref()?));
    Some(names.filter_map(edit).collect())
}

/// The strings that may be handles of images or samples, which start with their package's prefix.
fn handles_in<'a, 'text>(json: &'a Json<'text>) -> Vec<&'a StringLit<'text>> {
    match json {
        Json::StringLit(text) if AssetKind::of_file(&text.value).is_some() => vec![text],
        Json::Array(array) => array.elements.iter().flat_map(handles_in).collect(),
        Json::Object(it) => it.properties.iter().flat_map(|it| handles_in(&it.value)).collect(),
        _ => Vec::new(),
    }
}

fn renamed(name: &str, old: &str, new: &str) -> Option<String> {
    Some(format!("{new}:{}", name.strip_prefix(old)?.strip_prefix(':')?))
}

fn prefix_of(node: SyntaxNode) -> Option<SyntaxToken> {
    fn of<N: Named>(node: &SyntaxNode) -> Option<SyntaxToken> {
        N::cast(node.clone())?.prefix()
    }
    [of::<ast::Name>, of::<ast::NameRef>, of::<ast::NameExpr>, of::<ast::NamedType>]
        .iter()
        .find_map(|of| of(&node))
}
