//! What is added to a half-typed line, so that its placeholder `HERE` is in a whole construct.

use runs_syntax::parse_with_placeholder;

fn fixed_up(header: &str, lines: &str) -> Option<String> {
    let text = format!("{header}{lines}");
    let start = text.find("HERE").unwrap();
    let parse = parse_with_placeholder(&text, start..start + "HERE".len())?;
    Some(parse.syntax().to_string().split_off(header.len()))
}

#[test]
fn each_open_node_is_finished() {
    for (typed, expected) in [
        ("let a = HERE + 1", "let a = HERE + 1"),
        ("let a = HERE +", "let a = HERE"),
        ("a.HERE", "a.HERE = 0"),
        ("output a[HERE", "output a[HERE] = 0"),
        ("f(g(1), [HERE", "f(g(1), [HERE])"),
        ("a = \"HERE", "a = \"HERE\""),
        ("if max(1, a.HERE\n    b = 1", "if max(1, a.HERE):\n    b = 1"),
        ("for i in range(HERE\n    b = 1", "for i in range(HERE):\n    b = 1"),
        ("let a = (if HERE", "let a = (if HERE then 0 else 0)"),
        ("let a = if b then HERE", "let a = if b then HERE else 0"),
        ("let a = if b then 1 else f(HERE", "let a = if b then 1 else f(HERE)"),
        ("let a = (if b then HERE +\n    else 2)", "let a = (if b then HERE\n    else 2)"),
        ("let a = if HERE\n    else 2", "let a = if HERE then 0\n    else 2"),
        ("f([\n    [1], [HERE\n  ])", "f([\n    [1], [HERE]\n  ])"),
        ("match a.HERE\n    b:", "match a.HERE:\n    b:"),
        ("match a:\n    b, HERE\n    c:", "match a:\n    b, HERE:\n    c:"),
        ("if a is not HERE\n    b = 1", "if a is not HERE:\n    b = 1"),
        ("return f(&a.HERE", "return f(&a.HERE)"),
        ("a = [x for x in xs if x.HERE", "a = [x for x in xs if x.HERE]"),
        ("a = f([x.HERE for x in xs if x]", "a = f([x.HERE for x in xs if x])"),
        ("a = { HERE, b = 2 }", "a = { HERE = 0, b = 0}"),
        ("a = {\n    b = { HERE },\n  }", "a = {\n    b = { HERE = 0}\n  }"),
    ] {
        assert_eq!(fixed_up("processor p\n  ", typed).as_deref(), Some(expected));
    }
    assert_eq!(fixed_up("const A: ", "HERE int").as_deref(), Some("HERE = 0"));
    assert_eq!(fixed_up("processor p(a: ", "HERE\n  b = 1").as_deref(), Some("HERE)\n  b = 1"));
    assert_eq!(fixed_up("enum e\n  a(b: int = ", "HERE").as_deref(), Some("HERE)"));
    let binds = "network n\n  phases:\n    - processor: p\n      binds:\n        ";
    assert_eq!(fixed_up(binds, "a.HERE").as_deref(), Some("a.HERE: .x"));
}

#[test]
fn a_mistake_before_the_placeholder_is_not_fixed() {
    assert_eq!(fixed_up("processor p\n  ", "let a = 1 2 HERE"), None);
}
