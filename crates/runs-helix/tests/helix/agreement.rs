//! The grammar must read every valid source as the real parser does.

use std::fs;
use std::path::Path;

use runs_syntax::SyntaxKind::{self, *};
use tree_sitter::Node;

use crate::{nodes, parse};

#[test]
fn every_valid_source_has_the_same_structure() {
    let sources = valid_sources();
    assert!(sources.len() > 200, "only {} sources were found", sources.len());
    for (name, text) in sources {
        agree(&name, &text);
        agree(&name, &format!("\u{feff}{}", text.trim_end().replace('\n', " \r\n")));
    }
}

#[test]
fn words_that_are_keywords_only_in_their_place() {
    for text in [
        "enum e\nrecord\ntype\nenum f\n  fields\n",
        "record r\ntype: int\nfields: int\ndefault: int\n  default-ish: a\n",
        "record r\n  see-also: a b\n  notes:\n    fields:\n  fields:\n    a: int\n",
        "record r\n  notes:\n    free (text\n  a: int\n",
        "processor p\nrecord = 1\ninputs.x = 2\nhints:f(1)\ncore[0] = (\nrecord with { a = 1 })\n",
        "processor p\ninputs:\n  state: int\n  outputs:\n    max: int\n  output max = a[max]\n",
        "const A:int = 1\nconst t:B = 2\nconst C:t:u = 3\nconst t:d:int = 4\nconst e:u[2] = 5\n",
        "processor p\nreturn [\n\"]\" # ]\n].x += 2\ncontinue = match\nmatch(x)\nmatch.x = is is is\n",
        "processor p\ntest = (\ntype is a)\nexpect:f(seed)\nreturn -1\nreturn [1]\nrecord is\n",
        "processor p(inout: int, inout inout:t:u) -> a : b, t:c\n  match (a):\n    phases:\n",
        "const A = [a as int ?? 0, a as int?? == b, a as int??? 0, a ??\nb, a as int??]",
        "test \"a\"\n  seed:f(x)\ntest \"b\"\n  seed:N\ntest \"c\"\nenum e\ntest\n",
        "field a:b\nfield t:a: b\nfield a:t:b\nconst t:e = 1",
        "network n\n  phases:\n    - binds:\n        a: .b\n      processor: f\n",
        "network n\n  phases:\n    - dispatch: xs[]\n      order: . descending\n      arcs:\n",
    ] {
        assert_eq!(runs_syntax::parse(text).errors(), [], "{text}");
        agree(text, text);
    }
}

#[test]
fn a_half_typed_line_spares_the_lines_below() {
    for typed in ["let a = ", "a = f(b, ", "a.b += [{ c = (1 +", "output a = b["] {
        for (below, kind) in [
            ("  let z = 1", "let_statement"),
            ("  if z:  # why\n    break", "if_statement"),
            ("  return z", "return_statement"),
            ("  match z:\n    y:", "match_statement"),
            ("test \"z\"\n  advance 1", "test_declaration"),
            ("# Its own.\nrecord z\n  y: int", "record_declaration"),
        ] {
            let text = format!("processor p\n  {typed}\n{below}\n");
            let tree = parse(&text);
            let is_below = |node: &Node| node.kind() == kind && node.start_position().row > 1;
            assert!(nodes(&tree).iter().any(is_below) && !tree.root_node().has_error(), "{text}");
        }
    }
}

#[track_caller]
fn agree(name: &str, text: &str) {
    let tree = parse(text);
    let error = nodes(&tree).into_iter().rfind(|node| node.has_error());
    assert!(error.is_none(), "{name}: {error:?} in\n{text}");

    let theirs = nodes(&tree).into_iter().filter_map(|node| {
        let parent = node.parent()?;
        let is_declared = parent.kind().ends_with("_declaration")
            && parent.child_by_field_name("name") == Some(node);
        let kind = if is_declared { Name } else { kind_of(node.kind(), parent.kind())? };
        node.is_named().then(|| (kind, trimmed(&text[node.byte_range()])))
    });
    let root = runs_syntax::parse(text).syntax();
    let ours = root.descendants().filter(|node| match node.kind() {
        Name => node.parent().and_then(|declaration| declaration.parent()) == Some(root.clone()),
        kind => PAIRS.iter().any(|pair| pair.1 == kind),
    });
    let ours = ours.map(|node| (node.kind(), trimmed(&text[node.text_range()])));
    let mut theirs = theirs.map(Some).chain([None]);
    for ours in ours.map(Some).chain([None]) {
        assert_eq!(theirs.next().flatten(), ours, "in {name}");
    }
}

/// The real parser leaves an annotation's last line outside it if that looks like a comment.
fn trimmed(node: &str) -> &str {
    let last = node.rsplit_once('\n').filter(|(_, last)| last.trim_start().starts_with("//"));
    last.map_or(node, |(before, _)| before).trim_end()
}

/// The nodes whose kind and extent must be the same.
const PAIRS: [(&str, SyntaxKind); 40] = [
    ("type_declaration", TypeDecl),
    ("enum_declaration", EnumDecl),
    ("field_declaration", FieldDecl),
    ("record_declaration", RecordDecl),
    ("const_declaration", ConstDecl),
    ("extend_declaration", ExtendDecl),
    ("processor_declaration", ProcessorDecl),
    ("bundle_declaration", BundleDecl),
    ("network_declaration", NetworkDecl),
    ("test_declaration", TestDecl),
    ("seed", Seed),
    ("type_parameter", TypeParam),
    ("parameter", Field),
    ("result", Field),
    ("member", Member),
    ("field", Field),
    ("wire", Wire),
    ("step", Step),
    ("guard", Guard),
    ("bind", Bind),
    ("let_statement", LetStmt),
    ("output_statement", OutputStmt),
    ("assignment", AssignStmt),
    ("call_statement", CallStmt),
    ("if_statement", IfStmt),
    ("for_statement", ForStmt),
    ("match_statement", MatchStmt),
    ("match_arm", MatchArm),
    ("return_statement", ReturnStmt),
    ("continue_statement", ContinueStmt),
    ("expect_statement", ExpectStmt),
    ("advance_statement", AdvanceStmt),
    ("comprehension", ComprehensionExpr),
    ("is", IsExpr),
    ("ref", RefExpr),
    ("optional_type", OptionalType),
    ("call", CallExpr),
    ("cast", CastExpr),
    ("unary", UnaryExpr),
    ("named_type", NamedType),
];

fn kind_of(kind: &str, parent: &str) -> Option<SyntaxKind> {
    match parent {
        "bundle_output" if kind == "assignment" => Some(OutputStmt),
        _ => PAIRS.iter().find(|pair| pair.0 == kind).map(|pair| pair.1),
    }
}

/// Every source of the repository that has no syntax error, and each such case of the others.
fn valid_sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = ["test-data", "examples", "crates"];
    let entries = folders.into_iter().flat_map(|folder| ignore::Walk::new(root.join(folder)));
    let mut sources = Vec::new();
    for path in entries.map(|entry| entry.unwrap().into_path()) {
        let extension = path.extension().unwrap_or_default();
        if ["runs", "runs-prim", "runs-bundle"].iter().any(|known| extension == *known) {
            let text = fs::read_to_string(&path).unwrap();
            let cases = text.split("\n## ").skip(1).map(|case| format!("## {case}\n"));
            let name = path.display().to_string();
            sources.extend(cases.chain([text.clone()]).map(|text| (name.clone(), text)));
        }
    }
    sources.retain(|(_, text)| runs_syntax::parse(text).errors().is_empty());
    sources
}
