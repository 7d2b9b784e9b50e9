//! The grammar and its queries, without an editor. `e2e/helix` tries them in Helix itself.

mod agreement;
mod queries;

use tree_sitter::{Language, Parser, Tree, ffi};

#[expect(unsafe_code, reason = "the grammar is C, which the build script links in")]
fn language() -> Language {
    unsafe extern "C" {
        safe fn tree_sitter_runs() -> *const ffi::TSLanguage;
    }
    // SAFETY: it points at the generated parser's static tables.
    unsafe { Language::from_raw(tree_sitter_runs()) }
}

fn parse(text: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&language()).unwrap();
    parser.parse(text, None).unwrap()
}

/// Each node, in written order.
fn nodes(tree: &Tree) -> Vec<tree_sitter::Node<'_>> {
    let (mut found, mut pending) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = pending.pop() {
        found.push(node);
        pending.extend(node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev());
    }
    found
}
