//! Changing a package's prefix wherever it is written.

use runs_runtime::without_bom;
use runs_syntax::SyntaxNode;
use runs_syntax::ast::{self, Named};
use toml_edit::DocumentMut;

pub(super) fn in_manifest(manifest: &mut DocumentMut, old: &str, new: &str) {
    manifest["package"]["prefix"] = new.into();
    for table in ["game", "replace"] {
        let table = manifest.get_mut(table).and_then(|table| table.as_table_mut());
        for (_, value) in table.into_iter().flat_map(|table| table.iter_mut()) {
            if let Some((_, name)) =
                value.as_str().and_then(|it| it.split_once(':')).filter(|it| it.0 == old)
            {
                *value = format!("{new}:{name}").into();
            }
        }
    }
}

/// Comments, strings and data stay as they are.
pub(super) fn in_file(path: &str, text: &str, old: &str, new: &str) -> String {
    if path.starts_with("tests/") && path.ends_with(".json") {
        let name = without_bom(text).parse().ok();
        let name =
            name.and_then(|test: serde_json::Value| test["processor"].as_str().map(String::from));
        return match name.as_ref().and_then(|name| name.split_once(':')).filter(|it| it.0 == old) {
            Some((_, bare)) => {
                text.replacen(&format!("\"{old}:{bare}\""), &format!("\"{new}:{bare}\""), 1)
            }
            None => text.into(),
        };
    }
    let mut text = text.to_owned();
    if runs_workspace::is_source(path.as_ref()) && old != new {
        let prefixes = runs_syntax::parse(&text).syntax().descendants().filter_map(prefix_of);
        let ranges =
            Vec::from_iter(prefixes.filter(|it| it.text() == old).map(|it| it.text_range()));
        ranges
            .into_iter()
            .rev()
            .for_each(|range| text.replace_range(std::ops::Range::<usize>::from(range), new));
    }
    text
}

fn prefix_of(node: SyntaxNode) -> Option<runs_syntax::SyntaxToken> {
    fn of<N: Named>(node: &SyntaxNode) -> Option<runs_syntax::SyntaxToken> {
        N::cast(node.clone())?.prefix()
    }
    [of::<ast::Name>, of::<ast::NameRef>, of::<ast::NameExpr>, of::<ast::NamedType>]
        .iter()
        .find_map(|of| of(&node))
}
