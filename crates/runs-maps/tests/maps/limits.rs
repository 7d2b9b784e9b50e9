//! Each limit holds at its edge, and what is far past it is refused.

use runs_analysis::Code;

use crate::{find, library, sketch};

/// The first file is refused with this message, or has no errors.
#[track_caller]
fn check(files: &[(String, String)], refusal: Option<&str>) {
    let library = library(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))));
    let found = library.diagnostics(find(&library, &files[0].0));
    let errors =
        Vec::from_iter(found.iter().filter(|it| it.is_error()).map(|it| (it.code, &*it.message)));
    match refusal {
        Some(refusal) => assert!(
            matches!(errors[..], [(Code::LimitExceeded, it)] if it.contains(refusal)),
            "{errors:?}"
        ),
        None => assert_eq!(errors, []),
    }
}

#[track_caller]
fn check_edge(most: usize, refusal: &str, score: impl Fn(usize) -> String) {
    check(&[("score".into(), score(most))], None);
    check(&[("score".into(), score(most + 1))], Some(refusal));
}

#[test]
fn yaml() {
    check_edge(1 << 20, "1 MiB", |bytes| format!("states: [a]\n#{}", "x".repeat(bytes - 13)));
    let nested = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    check_edge(31, "32 levels", |depth| format!("states: [a]\nnote: {}", nested(depth)));
    check_edge(11, "32 levels", |depth| {
        format!("states: [a]\nx: &x {}\ny: {}", nested(20), nested(depth).replace("[]", "[*x]"))
    });
    for deep in [nested(400_000), "- ".repeat(400_000)] {
        check(&[("score".into(), deep)], Some("32 levels"));
    }
    let doubling = |times| {
        String::from_iter((0..times).map(|it| format!("k{it}: &k{} [*k{it}, *k{it}]\n", it + 1)))
    };
    check_edge(18, "aliases written out", |times| format!("states: [&k0 a]\n{}", doubling(times)));
    let wide = format!(
        "states: [a]\ndescription: &x {}\nnote: [{}]",
        "x".repeat(100_000),
        "*x, ".repeat(100_000)
    );
    check(&[("score".into(), wide)], Some("aliases written out"));
}

#[test]
fn ids_amounts_and_guards() {
    let guarded = |guard: String| sketch("n: 0", &[&format!("go: a -> b | guard: '{guard}'")]);
    check_edge(100, "100 characters", |length| format!("states: [{}]", "é".repeat(length)));
    check_edge(1_000_000_000, "1,000,000,000", |amount| sketch(&format!("n: {amount}"), &[]));
    check_edge(1000, "1,000 characters", |length| guarded(format!("{:0<length$}", "n > 0")));
    check_edge(32, "32 levels", |depth| {
        guarded(format!("{}true{}", "(".repeat(depth), ")".repeat(depth)))
    });
    check_edge(32, "32 levels", |depth| guarded(format!("{}n > 0", "-".repeat(depth))));
    let rich = "{ target: a, produce: { n: 1000000000 } }, ";
    check_edge(10, "in all", |arcs| {
        format!(
            "states: [a]\nmarks: {{ n: 0 }}\nverbs: [{{ id: go, effects: [{}] }}]",
            rich.repeat(arcs)
        )
    });
}

#[test]
fn imports() {
    let chain = |length: usize, import: &dyn Fn(usize) -> String| {
        let file = |it: usize| {
            let imports = if it < length { import(it + 1) } else { String::new() };
            (
                format!("p{it}"),
                format!("pattern: p{it}\nversion: 1\nstates: [s{it}]\nimports: [{imports}]"),
            )
        };
        Vec::from_iter((0..=length).map(file))
    };
    check(&chain(32, &|next| format!("p{next}@1, p{next}@1")), None);
    check(&chain(33, &|next| format!("p{next}@1")), Some("32 Patterns deep"));
    let mut wide = chain(1, &|_| "p1@1, ".repeat(600));
    wide[1].1 = wide[1].1.replace("s1", &String::from_iter((0..1000).map(|it| format!("s{it}, "))));
    check(&wide, Some("500,000 ids"));
}

#[test]
fn of_a_flood_of_mistakes_the_errors_are_shown() {
    let strays = String::from_iter((0..1000).map(|it| format!("stray{it}: 1\n")));
    let library = library(&[("score", &format!("states: [a]\n{strays}initial: b"))]);
    let found = library.diagnostics(find(&library, "score"));
    assert_eq!(
        (found.len(), found[199].code, &*found[199].notes[0]),
        (200, Code::UnknownName, "801 more are not shown")
    );
}
