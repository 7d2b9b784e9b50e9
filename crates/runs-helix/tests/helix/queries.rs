//! What the queries capture.

use std::collections::BTreeMap;

use expect_test::{Expect, expect};
use tree_sitter::{Query, QueryCursor, StreamingIterator};

use crate::{language, parse};

const SOURCE: &str = "\
processor t:aim
  inputs:
    ship: ship
  let gap: int = abs(ship.x - LIMIT)
network tick
  phases:
    - guard: .fuel > 0.5
      processor: t:aim(., slot)
processor last[T](inout xs: T[]) -> T?
  match mood:
    calm:
      return (pop(&xs) ?? [x for x in xs if x is red])
test \"it\"
  expect ok
";

#[test]
fn highlights() {
    check(
        "highlights",
        |name| !name.ends_with("bracket") && !name.ends_with("delimiter"),
        expect![[r#"
            processor @keyword.function
            t @namespace
            aim @function
            inputs @keyword
            ship @variable.parameter
            ship @type
            let @keyword.storage.type
            gap @variable
            int @type.builtin
            = @operator
            abs @function.builtin
            ship @variable
            x @variable.other.member
            - @operator
            LIMIT @constant
            network @keyword.function
            tick @function
            phases @keyword
            - @punctuation.special
            guard @keyword.control.conditional
            .fuel @variable.other.member
            > @operator
            0.5 @constant.numeric.float
            processor @keyword.function
            t @namespace
            aim @function
            . @variable.builtin
            slot @variable.builtin
            processor @keyword.function
            last @function
            T @type.parameter
            inout @keyword.storage.modifier
            xs @variable.parameter
            T @type
            -> @operator
            T @type
            ? @operator
            match @keyword.control.conditional
            mood @variable
            calm @type.enum.variant
            return @keyword.control.return
            pop @function
            & @operator
            xs @variable
            ?? @operator
            x @variable
            for @keyword.control.repeat
            x @variable
            in @keyword.control.repeat
            xs @variable
            if @keyword.control.conditional
            x @variable
            is @keyword.operator
            red @type.enum.variant
            test @keyword.function
            "it" @string
            expect @keyword.control
            ok @variable
        "#]],
    );
}

#[test]
fn a_type_is_not_a_reference_to_the_input_of_its_name() {
    check(
        "locals",
        |name| name != "local.scope",
        expect![[r#"
            ship @local.definition.variable.parameter
            gap @local.definition.variable
            ship @local.reference
            LIMIT @local.reference
            slot @local.reference
            xs @local.definition.variable.parameter
            mood @local.reference
            xs @local.reference
            x @local.reference
            x @local.definition.variable
            xs @local.reference
            x @local.reference
            ok @local.reference
        "#]],
    );
}

#[test]
fn text_objects() {
    check(
        "textobjects",
        |name| name.ends_with("inside"),
        expect![[r#"
            inputs: @function.inside
            ship: ship @parameter.inside
            let gap: int = abs(ship.x - LIMIT) @function.inside
            ship.x - LIMIT @parameter.inside
            phases: @function.inside
            . @parameter.inside
            slot @parameter.inside
            [T] @function.inside
            T @parameter.inside
            (inout xs: T[]) @function.inside
            inout xs: T[] @parameter.inside
            -> T? @function.inside
            T? @parameter.inside
            match mood: @function.inside
            pop(&xs) ?? [x for x in xs if x is red] @parameter.inside
            &xs @parameter.inside
            expect ok @test.inside
        "#]],
    );
}

#[test]
fn indents() {
    check(
        "indents",
        |name| name.starts_with("indent"),
        expect![[r#"
            processor t:aim @indent
            inputs: @indent
            (ship.x - LIMIT) @indent
            network tick @indent
            phases: @indent.always
            - guard: .fuel > 0.5 @indent.always
            (., slot) @indent
            processor last[T](inout xs: T[]) -> T? @indent
            (inout xs: T[]) @indent
            match mood: @indent
            calm: @indent
            (pop(&xs) ?? [x for x in xs if x is red]) @indent
            (&xs) @indent
            [x for x in xs if x is red] @indent
            test "it" @indent
        "#]],
    );
}

/// Lists the first line of each captured node. As in Helix, the last pattern to capture it wins.
fn check(query: &str, is_shown: fn(&str) -> bool, expected: Expect) {
    let path = format!("runtime/queries/runs/{query}.scm");
    let (_, text) = runs_helix::runtime_files().into_iter().find(|file| file.0 == path).unwrap();
    let query = Query::new(&language(), str::from_utf8(&text).unwrap()).unwrap();
    let (tree, mut cursor) = (parse(SOURCE), QueryCursor::new());
    let mut matches = cursor.matches(&query, tree.root_node(), SOURCE.as_bytes());
    let mut winners = BTreeMap::new();
    while let Some(found) = matches.next() {
        for capture in found.captures {
            let name = query.capture_names()[capture.index as usize];
            if is_shown(name) {
                let range = (capture.node.start_byte(), capture.node.end_byte());
                let winner = winners.entry(range).or_insert((found.pattern_index, name));
                *winner = (found.pattern_index, name).max(*winner);
            }
        }
    }
    let lines = winners.into_iter().map(|((start, end), (_, name))| {
        format!("{} @{name}\n", SOURCE[start..end].lines().next().unwrap())
    });
    expected.assert_eq(&lines.collect::<String>());
}
