//! Which comments document what.

use expect_test::{Expect, expect};
use runs_syntax::ast::{AstNode, Declaration, Documented, Field, Member};

fn check(text: &str, expected: Expect) {
    let describe = |text: &str| {
        let nodes = crate::parse(text).syntax().descendants().filter_map(|node| {
            let docs = (Declaration::cast(node.clone()).map(|it| it.documentation()))
                .or_else(|| Field::cast(node.clone()).map(|it| it.documentation()))
                .or_else(|| Member::cast(node.clone()).map(|it| it.documentation()))?;
            Some(format!("{}: {docs:?}\n", node.first_child()?))
        });
        nodes.collect::<String>()
    };
    expected.assert_eq(&describe(text));
    assert_eq!(describe(&format!("\u{feff}{}", text.replace('\n', " \r\n"))), describe(text));
}

#[test]
fn declarations() {
    check(
        "#! runs-prim 1.0
# A fish.
#
#   Indented.

record fish
  # About the next line.
  fields:

# Not this.

# This.
const A = 1  # And this.
  # And under.
const B = 2
enum mood  # Beside.
",
        expect![[r#"
            fish: Some("A fish.\n\n  Indented.")
            A: Some("This.\nAnd this.\nAnd under.")
            B: None
            mood: Some("Beside.")
        "#]],
    );
}

#[test]
fn fields_and_members() {
    check(
        "record fish
  a: int  # Beside a.
          # Under a.
  # Above b.
  b: int
    # Under b.
    default: 1

  # A heading.

  c: int
enum mood
  calm  # Beside calm.
  hungry
    # Under hungry.
# Above the next.
const A = 1
",
        expect![[r#"
            fish: None
            a: Some("Beside a.\nUnder a.")
            b: Some("Above b.\nUnder b.")
            c: None
            mood: None
            calm: Some("Beside calm.")
            hungry: Some("Under hungry.")
            A: Some("Above the next.")
        "#]],
    );
}

#[test]
fn ports_and_fields_in_brackets() {
    check(
        "processor split(  # Beside split.
  total: int,  # Beside total.
    # Under total.
  # Above ways.
  inout ways: int  # Beside ways.
) -> each: int
  # About the body.
processor short(a: int) -> b: int  # Beside short.
processor long() -> c: int,  # Beside long.
    d: int  # Beside d.
      # Not under d.
enum effect
  damage(amount: int)  # Beside damage.
  heal(
    most: int,  # Beside most.
  )
    # Under heal.
",
        expect![[r#"
            split: Some("Beside split.")
            total: Some("Beside total.\nUnder total.")
            ways: Some("Above ways.\nBeside ways.")
            each: None
            short: Some("Beside short.")
            a: None
            b: None
            long: Some("Beside long.")
            c: None
            d: Some("Beside d.")
            effect: None
            damage: Some("Beside damage.")
            amount: None
            heal: Some("Under heal.")
            most: Some("Beside most.")
        "#]],
    );
}
