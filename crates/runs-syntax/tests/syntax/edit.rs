//! Structural edits, each tried with LF and with CRLF and a byte order mark.

use expect_test::{Expect, expect};
use runs_syntax::ast::{self, AstNode, FieldListKind};
use runs_syntax::edit::{SyntaxEditor, make};
use runs_syntax::{Fix, RunsLanguage, SyntaxNode};

/// The edited text must have no syntax errors.
#[track_caller]
fn check(text: &str, edit: impl Fn(&mut SyntaxEditor<'_>, &SyntaxNode), expected: Expect) {
    let edited = |text: &str| {
        let mut editor = SyntaxEditor::new(text);
        edit(&mut editor, &crate::parse(text).syntax());
        let result = crate::apply(&Fix { title: String::new(), edits: editor.finish() }, text);
        assert_eq!(crate::parse(&result).errors(), [], "{result}");
        result
    };
    let as_saved_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    expected.assert_eq(&edited(text));
    assert_eq!(edited(&as_saved_on_windows(text)), as_saved_on_windows(&edited(text)));
}

fn all<N: AstNode<Language = RunsLanguage>>(root: &SyntaxNode) -> Vec<N> {
    root.descendants().filter_map(N::cast).collect()
}

fn field(name: &str) -> ast::Field {
    make::field(name, &make::ty("int").unwrap(), None).unwrap()
}

fn expr(text: &str) -> ast::Expr {
    make::expr(text).unwrap()
}

#[test]
fn a_field_follows_its_siblings_or_goes_one_level_in() {
    check(
        "record a\n    x: int  # X.\n      default: 1\nrecord b\nrecord c\n  scope: all\n  fields:\n",
        |editor, root| all(root).iter().for_each(|it| editor.add_field(it, &field("new"))),
        expect![[r#"
            record a
                x: int  # X.
                  default: 1
                new: int
            record b
              new: int
            record c
              scope: all
              fields:
                new: int
        "#]],
    );
}

#[test]
fn a_port_gets_a_section_if_there_is_none() {
    check(
        "processor a\noutputs:\n   x: int\nprocessor b\n  inputs:\n  let y = 1\nprocessor c\n  let y = 1\nprocessor d\n",
        |editor, root| {
            let add = |it| editor.add_port(it, FieldListKind::Outputs, &field("new"));
            all(root).iter().for_each(add);
        },
        expect![[r#"
            processor a
            outputs:
               x: int
               new: int
            processor b
              inputs:
              outputs:
                new: int
              let y = 1
            processor c
              outputs:
                new: int
              let y = 1
            processor d
              outputs:
                new: int
        "#]],
    );
}

#[test]
fn an_annotation_lines_up_with_the_keys_that_are_there() {
    check(
        "record r\n  a: int  # A.\n  b: int\n      default: 1\n",
        |editor, root| {
            let was = make::annotation("was", "old").unwrap();
            all::<ast::Field>(root).iter().for_each(|it| editor.add_annotation(it.syntax(), &was));
        },
        expect![[r#"
            record r
              a: int  # A.
                was: old
              b: int
                  default: 1
                  was: old
        "#]],
    );
}

#[test]
fn arcs_and_declarations_keep_their_shape() {
    check(
        "network n\n  arcs:\n    - guard: a\n      processor: p\n",
        |editor, root| {
            let arcs = ["b", "true"].map(|guard| make::skip_arc(&expr(guard)).unwrap());
            editor.insert_after(all::<ast::Step>(root)[0].syntax(), &arcs);
            let outputs = make::field_list(FieldListKind::Outputs, &[field("n")]);
            let body = make::output_stmt(&expr("n"), &expr("1")).unwrap();
            let processor = make::processor("p", &[outputs], &[body]).unwrap();
            editor.insert_after(&root.first_child().unwrap(), &[processor]);
        },
        expect![[r#"
            network n
              arcs:
                - guard: a
                  processor: p
                - guard: b
                  skip: true
                - guard: true
                  skip: true

            processor p
              outputs:
                n: int
              output n = 1
        "#]],
    );
}

#[test]
fn a_node_that_moves_is_reindented() {
    check(
        "processor p\n  if a:\n    if b:\n      x = 1\n\n      y = 2  # Two.\n    z = 3\n",
        |editor, root| {
            let [outer, inner] = &all::<ast::IfStmt>(root)[..] else { panic!() };
            editor.insert_before(outer.syntax(), inner);
            editor.delete(inner.syntax());
        },
        expect![[r#"
            processor p
              if b:
                x = 1

                y = 2
              if a:
                z = 3
        "#]],
    );
}

#[test]
fn a_deleted_item_takes_one_comma() {
    check(
        "const A = 0\nconst B = [f(0, 1), f(1, 0), f(0)]\nconst C = [\n  0,  # Zero.\n  1,\n]\n",
        |editor, root| {
            editor.delete(&root.first_child().unwrap());
            let zeros =
                all::<ast::Literal>(root).into_iter().filter(|it| it.syntax().text() == "0");
            zeros.skip(1).for_each(|it| editor.delete(it.syntax()));
        },
        expect![[r#"
            const B = [f(1), f(1), f()]
            const C = [
              1,
            ]
        "#]],
    );
}

#[test]
fn expressions() {
    check(
        "const A = [{}, { a = 1 }]\nconst B = x + y + z\n",
        |editor, root| {
            let entries = ["b", "c"].map(|name| make::entry(name, &expr("0")).unwrap());
            all(root).iter().for_each(|literal| editor.add_entries(literal, &entries));
            let names = all::<ast::NameExpr>(root);
            let range = names[0].syntax().text_range().cover(names[1].syntax().text_range());
            let sum = ast::Expr::Binary(all(root).remove(0));
            editor.add_cast(&sum, range, &make::ty("float").unwrap());
            editor.replace(names[2].syntax(), &expr("f(z)"));
        },
        expect![[r#"
            const A = [{ b = 0, c = 0 }, { a = 1, b = 0, c = 0 }]
            const B = (x + y) as float + f(z)
        "#]],
    );
}

#[test]
fn nothing_is_made_of_text_that_does_not_parse() {
    assert_eq!(make::expr("1 +"), None);
    assert_eq!(make::ty("list<int>"), None);
    assert_eq!(make::field("for", &make::ty("int").unwrap(), None), None);
    assert_eq!(make::assignment(&expr("f(x)"), &expr("1")), None);
}
