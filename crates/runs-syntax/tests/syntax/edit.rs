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

#[test]
fn ports_are_added_in_the_spelling_that_is_there() {
    check(
        "processor a()
processor b(x: int) -> int  # B.
processor c(
  x: int  # X.
    # Under x.
)
processor d[T]
  return
",
        |editor, root| {
            for owner in all::<ast::Declaration>(root) {
                editor.add_port(&owner, FieldListKind::Inputs, &field("i"));
                editor.add_port(&owner, FieldListKind::Outputs, &field("o"));
            }
        },
        expect![[r#"
            processor a(i: int) -> o: int
            processor b(x: int, i: int) -> int, o: int  # B.
            processor c(
              x: int,  # X.
                # Under x.
              i: int,
            ) -> o: int
            processor d[T]
              inputs:
                i: int
              outputs:
                o: int
              return
        "#]],
    );
}

#[test]
fn an_input_becomes_an_output_too() {
    check(
        "processor a(x: int = 1)\nprocessor b\n  inputs:\n    x: int = 1\n",
        |editor, root| {
            for owner in all::<ast::Declaration>(root) {
                editor.add_output_for(&owner, &owner.fields().next().unwrap()).unwrap();
            }
        },
        expect![[r#"
            processor a(inout x: int = 1)
            processor b
              inputs:
                x: int = 1
              outputs:
                x: int
        "#]],
    );
}

#[test]
fn an_annotation_in_brackets_follows_the_type() {
    check(
        "enum e\n  a(x: int = 1, y: int (was: first))\n",
        |editor, root| {
            let was = make::annotation("was", "old").unwrap();
            all::<ast::Field>(root).iter().for_each(|it| editor.add_annotation(it.syntax(), &was));
        },
        expect![[r#"
            enum e
              a(x: int (was: old) = 1, y: int (was: first) (was: old))
        "#]],
    );
}

#[test]
fn arms_go_below_the_last_and_its_comments() {
    check(
        "processor p
  match x:
  match y:
      a:
        # Nothing.
  # About the return.
  return
",
        |editor, root| {
            let arms = ["b", "c"].map(|member| make::match_arm(member).unwrap());
            all(root).iter().for_each(|it| editor.add_arms(it, &arms));
        },
        expect![[r#"
            processor p
              match x:
                b:
                c:
              match y:
                  a:
                    # Nothing.
                  b:
                  c:
              # About the return.
              return
        "#]],
    );
}

const IN_SECTIONS: &str = "\
processor split[T]  # Shares out.
  inputs:
    # In coins.
    total: int  # All of it.
      # Never negative.
      was: sum
    ways: int = 2
  outputs:
    total: int
    left: int

  left = total % ways

processor order
  inputs:
    rng: math:rng
  outputs:
    value: int
    rng: math:rng
  preconditions:
    true

processor answer
  outputs:
    result: int

  return 42

network twice
  inputs:
    count: int
  outputs:
    count: int
";

const IN_BRACKETS: &str = "\
processor split[T](  # Shares out.
  # In coins.
  inout total: int (was: sum),  # All of it.
    # Never negative.
  ways: int = 2,
) -> left: int
  left = total % ways

processor order(rng: math:rng) -> value: int, rng: math:rng
  preconditions:
    true

processor answer() -> int
  return 42

network twice(inout count: int)
";

type Conversion = fn(&mut SyntaxEditor<'_>, &ast::Declaration) -> Option<()>;
const TO_BRACKETS: Conversion = |editor, owner| editor.move_ports_to_brackets(owner);
const TO_SECTIONS: Conversion = |editor, owner| editor.move_ports_to_sections(owner);

fn converted(text: &str, convert: Conversion) -> Option<String> {
    let parse = crate::parse(text);
    assert_eq!(parse.errors(), [], "{text}");
    let mut editor = SyntaxEditor::new(text);
    parse.tree().declarations().try_for_each(|owner| convert(&mut editor, &owner))?;
    Some(crate::apply(&Fix { title: String::new(), edits: editor.finish() }, text))
}

#[test]
fn a_signature_goes_to_its_other_spelling_and_back() {
    for line_end in ["\n", "\r\n"] {
        let [sections, brackets] = [IN_SECTIONS, IN_BRACKETS].map(|it| it.replace('\n', line_end));
        assert_eq!(converted(&sections, TO_BRACKETS).unwrap(), brackets);
        assert_eq!(converted(&brackets, TO_SECTIONS).unwrap(), sections);
    }
    let flush = "processor p\n\ninputs:\n  a: int\n\noutputs:\n  a: int  # A.\n\na = 1";
    let expected = "processor p(\n  inout a: int,  # A.\n)\n\na = 1";
    assert_eq!(converted(flush, TO_BRACKETS).unwrap(), expected);
}

#[test]
fn many_outputs_get_a_line_each() {
    let names = ["camera", "sprites", "texts", "sounds"]
        .map(|name| format!("{name}: {name}_of_this_frame[]"));
    let sections = format!(
        "processor view  # Draws.\n  inputs:\n    w: world\n  outputs:\n    {}\n",
        names.join("\n    ")
    );
    let brackets =
        format!("processor view(  # Draws.\n  w: world,\n) -> {}\n", names.join(",\n    "));
    assert_eq!(converted(&sections, TO_BRACKETS).unwrap(), brackets);
    assert_eq!(runs_syntax::format(&brackets).unwrap(), brackets);
    assert_eq!(converted(&brackets, TO_SECTIONS).unwrap(), sections);
}

#[test]
fn a_signature_stays_if_something_in_it_would_be_lost() {
    for ports in [
        "outputs:\n  a: int  # No line for this.",
        "inputs:  # Nor for this.\n  a: int",
        "inputs:\n  a: int\n    source: \"a.json\"",
        "inputs:\n  a: int\n    note: an open (",
        "inputs:\n  a: int\n    notes:\n      two\n      lines",
        "inputs:\n  a: int[] = [\n    1,\n  ]",
    ] {
        assert_eq!(converted(&format!("processor p\n{ports}\n"), TO_BRACKETS), None, "{ports}");
    }
    assert_eq!(converted("network n\n  state:\n    a: int\n", TO_BRACKETS), None);
    assert_eq!(converted("processor p(\n  a: int,\n\n  # More?\n)\n", TO_SECTIONS), None);
}
