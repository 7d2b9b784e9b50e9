//! The canonical style by example, and what formatting keeps of any valid file.

use expect_test::{Expect, expect};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRng};
use rowan::WalkEvent;
use runs_syntax::ast::{AstNode, Declaration, Documented, Field, Member};
use runs_syntax::{SyntaxKind, format};

use crate::{TOUR, parse};

/// The notations and line breaks that the tour lacks, in the canonical style.
const CORNERS: &str = include_str!("corners.runs");

/// The tree without white space, the comments, and the documentation of everything.
fn meaning(text: &str) -> (Vec<String>, Vec<String>, Vec<Option<String>>) {
    let parse = parse(text);
    assert_eq!(parse.errors(), [], "{text}");
    let (mut tree, mut comments, mut docs) = (Vec::new(), Vec::new(), Vec::new());
    for event in parse.syntax().preorder_with_tokens() {
        match event {
            WalkEvent::Enter(rowan::NodeOrToken::Token(token)) => match token.kind() {
                SyntaxKind::Whitespace | SyntaxKind::Newline => {}
                SyntaxKind::Comment => comments.push(token.text().trim_end().to_owned()),
                _ => tree.push(token.text().trim_end().to_owned()),
            },
            WalkEvent::Enter(rowan::NodeOrToken::Node(node)) => {
                docs.extend(Declaration::cast(node.clone()).map(|it| it.documentation()));
                docs.extend(Field::cast(node.clone()).map(|it| it.documentation()));
                docs.extend(Member::cast(node.clone()).map(|it| it.documentation()));
                tree.push(format!("{:?}", node.kind()));
            }
            WalkEvent::Leave(element) => tree.extend(element.as_node().map(|_| "end".to_owned())),
        }
    }
    (tree, comments, docs)
}

/// Formats `text`, and checks what must hold of any valid file.
fn formatted(text: &str) -> String {
    let result = format(text).unwrap_or_else(|| panic!("{:?} in\n{text}", parse(text).errors()));
    assert!(meaning(&result) == meaning(text), "{text}\nchanged meaning as\n{result}");
    assert!(format(&result).as_ref() == Some(&result), "{text}\nis not done after\n{result}");
    result
}

fn check(text: &str, expected: Expect) {
    let result = formatted(text);
    expected.assert_eq(&result);
    for line_end in ["\r\n", "\r"] {
        let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', line_end));
        assert_eq!(formatted(&saved(text.trim_end())), saved(&result));
    }
}

#[test]
fn canonical_files_stay_as_they_are() {
    for text in [TOUR, CORNERS, "", "\u{feff}", "# Only a comment.\n"] {
        assert_eq!(formatted(text), text);
        assert_eq!(formatted(&text.replace('\n', "\r\n")), text.replace('\n', "\r\n"));
    }
}

#[test]
fn syntax_errors_leave_a_file_alone() {
    for text in ["const A = (1", "record r\n\tx: int\n", "const A = a && b", "#! runs-prim 2.0"] {
        assert_eq!(format(text), None, "{text}");
    }
}

#[test]
fn a_comment_is_not_moved_to_where_it_would_ask_for_a_version() {
    let text = "\n#! runs-prim 2.0\n";
    assert_eq!(formatted(text), text);
}

#[test]
fn the_first_line_end_stands_for_all() {
    assert_eq!(formatted("enum e\r\n a\r \n b\n"), "enum e\r\n  a\r\n\r\n  b\r\n");
}

#[test]
fn spacing() {
    check(
        "const t:A:int ? [ max:3 ]=[ 1 ,- 2,- -3 , ]
const B={x=[0;2],y={ }}with{ y . z [ 0 ]=not( a )and~ b<<1 }
network n
 arcs:
 -guard:.a==t:b
  processor:t:f ( . , . .x )
  binds:
      xs [slot]:.y
",
        expect![[r#"
            const t:A: int?[max: 3] = [1, -2, - -3,]
            const B = { x = [0; 2], y = {} } with { y.z[0] = not (a) and ~b << 1 }

            network n
              arcs:
                - guard: .a == t:b
                  processor: t:f(., . .x)
                  binds:
                    xs[slot]: .y
        "#]],
    );
}

#[test]
fn signatures_keep_their_spelling() {
    check(
        "processor f [ T,N :number ] ( inout  a:T [ ],b:int(was:c)=1 )->math:rng
    return [ x??0 for i,x in g( & a )if x is  not y ]
processor g
    inputs:
        a:int
processor h(
a:int, # First.
        long:bool # Second.
    )->b: int ,c : int
      match(a) :
          x ,y :
                  expect(a)==b
",
        expect![[r#"
            processor f[T, N: number](inout a: T[], b: int (was: c) = 1) -> math:rng
              return [x ?? 0 for i, x in g(&a) if x is not y]

            processor g
              inputs:
                a: int

            processor h(
              a: int,     # First.
              long: bool  # Second.
            ) -> b: int, c: int
              match (a):
                x, y:
                  expect (a) == b
        "#]],
    );
}

#[test]
fn blank_lines() {
    check(
        "\n\n# The file.\n\n\n\nconst A = 1\nfield f: int\n# A record.\nrecord r\n \n\t\n    x: int
        # Under x.\nenum e\n    a\n\n\n",
        expect![[r#"
            # The file.

            const A = 1
            field f: int

            # A record.
            record r

              x: int
                # Under x.

            enum e
              a
        "#]],
    );
}

#[test]
fn an_added_blank_line_ends_a_run_of_remarks() {
    let result = formatted("const LONG = 1 # a\nenum e # b\n");
    assert_eq!(result, "const LONG = 1  # a\n\nenum e  # b\n");
}

#[test]
fn comments_keep_what_they_document() {
    check(
        "record fish # Beside.
    a:   int # Beside a,
             # at length.
    plain: int
    name: string = \"größe\"#Beside name.
# Above b.
    b: int
              # Under b.
    # Not about b.
            default: 1
processor p
    if a:
         # Empty on purpose.
    else:
        x = [ # First.
    # Second.
    1,
    # Last.
    ]
        # Still in the branch.
    # Back in the body.
# After it all.
",
        expect![[r#"
            record fish  # Beside.
              a: int                  # Beside a,
                                      # at length.
              plain: int
              name: string = "größe"  #Beside name.
              # Above b.
              b: int
                # Under b.
              # Not about b.
                default: 1

            processor p
              if a:
                # Empty on purpose.
              else:
                x = [  # First.
                  # Second.
                  1,
                  # Last.
                ]
                # Still in the branch.
              # Back in the body.
            # After it all.
        "#]],
    );
}

#[test]
fn annotations_keep_their_text_and_its_shape() {
    check(
        "type t
     range:    -1   to ( 1    # Roughly.
     https://example.org
     notes:
              a  b
                 c
            d
             // e
",
        expect![[r#"
            type t
              range: -1   to ( 1  # Roughly.
              https://example.org
              notes:
                  a  b
                     c
                d
                  // e
        "#]],
    );
}

#[test]
fn a_long_line_does_not_widen_its_neighbours() {
    let long = format!("const A = 1{}  # Long.\n", " + 1".repeat(10_000));
    let text = format!("{long}{}", "const B = 1  # Short.\n".repeat(10_000));
    assert!(format(&text.replace("  #", " #")) == Some(text));
}

/// Rewrites the white space of `text`, in ways that formatting must undo.
fn respace(text: &str, rng: &mut TestRng) -> String {
    use SyntaxKind::*;
    let width = rng.random_range(1..5);
    let mut result = String::new();
    let tokens = parse(text).syntax().descendants_with_tokens().filter_map(|it| it.into_token());
    for token in tokens {
        let parent = token.parent().map_or(SourceFile, |node| node.kind());
        let (before, after) = (token.prev_token(), token.next_token());
        let starts_line = before.as_ref().is_none_or(|it| it.kind() == Newline);
        let is_tight = |it: &Option<runs_syntax::SyntaxToken>| {
            it.as_ref().is_some_and(|it| matches!(it.kind(), Comma | Eq | LBrace | RBrace | Star))
        };
        let spaces = " ".repeat(rng.random_range(1..4));
        match token.kind() {
            Whitespace if starts_line => result += &token.text().repeat(width),
            Whitespace if (is_tight(&before) || is_tight(&after)) && rng.random() => {}
            Whitespace if parent == Step => result += " ",
            Whitespace => result += &spaces,
            Newline if starts_line => result += &"\t\n".repeat(rng.random_range(1..4)),
            Newline => result += &format!("{spaces}\n"),
            LParen | LBracket | Question => result += &format!("{}{spaces}", token.text()),
            _ => result += token.text(),
        }
    }
    result
}

/// Drops some blank lines, and adds comments and blank lines anywhere, in any column.
fn annotate(text: &str, rng: &mut TestRng) -> String {
    let mut result = String::new();
    for (number, line) in text.lines().enumerate() {
        if line.trim().is_empty() && rng.random() {
            continue;
        }
        result += line;
        if rng.random_ratio(1, 4) {
            result += &format!(" # beside {number}");
            if rng.random() {
                result += &format!("\n{} # more", " ".repeat(line.chars().count()));
            }
        }
        result += "\n";
        while rng.random_ratio(1, 3) {
            result += &" ".repeat(rng.random_range(0..14));
            result += &if rng.random_ratio(1, 4) { "\n".into() } else { format!("# {number}\n") };
        }
    }
    result
}

fn code_of(text: &str) -> Vec<&str> {
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or(line).trim_end());
    lines.filter(|line| !line.is_empty()).collect()
}

fn samples() -> impl Strategy<Value = (&'static str, String, String)> {
    prop::sample::select(vec![TOUR, CORNERS]).prop_perturb(|text, mut rng| {
        let respaced = respace(text, &mut rng);
        let annotated = annotate(&respaced, &mut rng);
        (text, respaced, annotated)
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn perturbed_files((canonical, respaced, annotated) in samples()) {
        assert_eq!(formatted(&respaced), canonical);
        let result = formatted(&annotated);
        assert_eq!(code_of(&result), code_of(canonical));
        assert_eq!(format(&annotated.replace('\n', "\r\n")), Some(result.replace('\n', "\r\n")));
    }
}
