//! Keyword and snippet completions at the start of a line: declarations, sections, the keys of a
//! phase, and statements.
//!
//! A half-typed key leaves little of a tree, so these go by the indentation of the lines above.

use runs_syntax::lines::line_at;
use runs_syntax::{SyntaxKind, SyntaxToken};

use super::Completion;
use crate::locate::{SemanticKind, is_name_char};

pub(super) struct KeywordCompletions {
    pub(super) items: Vec<Completion>,
    /// Whether an expression or a type can stand here too.
    pub(super) may_be_code: bool,
}

type Snippets = &'static [(&'static str, &'static str)];

const DECLARATIONS: Snippets = &[
    ("record", "record ${1:name}\n  ${2:field}: ${3:int}"),
    ("enum", "enum ${1:name}\n  ${2:member}"),
    ("processor", "processor ${1:name}(${2:input}: ${3:int}) -> ${4:int}\n  $0"),
    (
        "network",
        "network ${1:name}\n  requires:\n  produces:\n  state:\n    ${2:name}: ${3:int}\n  phases:\n    - processor: $0",
    ),
    ("extend", "extend ${1:record}\n  ${2:field}: ${3:int} = ${4:0}"),
    ("const", "const ${1:NAME} = $0"),
    ("field", "field ${1:name}: ${2:int}"),
    ("type", "type ${1:name}\n  width: ${2:16}"),
    (
        "bundle",
        "bundle ${1:name}\n  inputs:\n    ${2:input}: ${3:int}\n  outputs:\n    ${4:result}: ${5:int}\n  wires:\n    - $0\n  output:",
    ),
    ("test", "test \"${1:what it checks}\"\n  $0"),
];
const STATEMENTS: Snippets = &[
    ("let", "let ${1:name} = $0"),
    ("output", "output $0"),
    ("if", "if ${1:condition}:\n  $0"),
    ("elif", "elif ${1:condition}:\n  $0"),
    ("else", "else:\n  $0"),
    ("for", "for ${1:element} in ${2:list}:\n  $0"),
    ("match", "match ${1:value}:\n  $0"),
    ("return", "return"),
    ("break", "break"),
    ("continue", "continue"),
];
const TEST_STATEMENTS: Snippets = &[("expect", "expect $0"), ("advance", "advance ${1:1}")];
const PHASE_STARTS: Snippets = &[
    ("processor:", "processor: $0"),
    ("network:", "network: $0"),
    ("dispatch:", "dispatch: ${1:list}\n  arcs:\n    - guard: ${2:true}\n      processor: $0"),
    ("guard:", "guard: $0"),
    ("iterate:", "iterate: ${1:count}\n  phases:\n    - processor: $0"),
];
const ARC_ACTIONS: Snippets = &[
    ("processor:", "processor: $0"),
    ("network:", "network: $0"),
    ("skip:", "skip: true"),
    ("remove:", "remove: true"),
];
const WAS: (&str, &str) = ("was:", "was: ${1:old_name}");
const UNDER_FIELD: Snippets = &[
    ("default:", "default: $0"),
    ("source:", "source: \"${1:data.json}\""),
    ("source_key:", "source_key: \"${1:key}\""),
    WAS,
];

/// A line that is not blank or a comment.
#[derive(Clone, Copy)]
struct Line<'t> {
    indent: usize,
    /// It starts with `- `.
    is_item: bool,
    /// Its first word.
    key: &'t str,
    /// That word is followed by a colon.
    is_key: bool,
    /// That word is followed by a name, and the line is in column 0.
    is_declaration: bool,
    /// How many more round brackets it opens than it closes.
    opened: isize,
    has_brackets: bool,
}

/// The words that can follow `before`, if that is in a signature's brackets.
pub(super) fn in_signature(before: SyntaxToken) -> Option<KeywordCompletions> {
    use SyntaxKind::*;
    let mut earlier = std::iter::successors(Some(before), SyntaxToken::prev_token);
    let last = earlier.find(|token| !token.kind().is_trivia())?;
    let list = last.parent()?;
    let is_closed = list.last_token()?.kind() == RParen;
    let word = match (last.kind(), list.kind()) {
        (Colon, TypeParam) => Some("number"),
        // The lines under a bracket that is never closed may be the body.
        (LParen | Comma, ParamList) if !is_closed && list.next_sibling().is_some() => return None,
        (LParen | Comma, ParamList) => (list.parent()?.kind() != Member).then_some("inout"),
        _ => return None,
    };
    Some(keywords_only(Vec::from_iter(word.map(|word| keyword(word, word)))))
}

/// The keys that can start at an offset.
pub(super) fn completions(text: &str, offset: usize) -> KeywordCompletions {
    let line = line_at(text, offset);
    let lead = text[line.start..offset].trim_start_matches('\u{feff}');
    if !matches!(lead.trim(), "" | "-") {
        return KeywordCompletions { items: Vec::new(), may_be_code: true };
    }
    let here = Line {
        indent: lead.len() - lead.trim_start().len(),
        is_item: lead.contains('-'),
        key: "",
        is_key: false,
        is_declaration: false,
        opened: 0,
        has_brackets: false,
    };
    let above = text[..line.start].rsplit(['\n', '\r']).filter_map(Line::of);
    let mut above: Vec<_> = above
        .scan(false, |done, line| (!std::mem::replace(done, line.is_declaration)).then_some(line))
        .collect();
    let Some(declaration) = above.pop().filter(|line| line.is_declaration) else {
        return keywords_only(snippets(DECLARATIONS));
    };
    // The later lines of its signature are not its contents.
    let mut open = declaration.opened;
    if above.iter().any(|line| line.opened < 0) {
        while open > 0
            && let Some(line) = above.pop()
        {
            open += line.opened;
        }
    }
    let below = text[line.end..]
        .split(['\n', '\r'])
        .filter_map(Line::of)
        .take_while(|line| !line.is_declaration);
    let below: Vec<_> = below.collect();

    let is_flush = above.last().is_none_or(|first| first.indent == 0);
    let parents = parents(here, &above);
    let siblings = siblings(here, &above, &below);
    let is_new = |item: &Completion| !siblings.contains(&item.label.trim_end_matches(':'));
    let has_body = matches!(declaration.key, "processor" | "test");
    let statements = || match declaration.key {
        "processor" => snippets(STATEMENTS),
        "test" => {
            let has_outputs = |item: &Completion| item.label == "output";
            let others = snippets(STATEMENTS).into_iter().filter(|item| !has_outputs(item));
            snippets(TEST_STATEMENTS).into_iter().chain(others).collect()
        }
        _ => Vec::new(),
    };
    let is_match = |line: &Line<'_>| has_body && line.key == "match" && !line.is_key;
    let mut completions = match (&parents[..], declaration.key) {
        ([], _) if here.indent == 0 && !is_flush => keywords_only(Vec::new()),
        ([], _) => {
            let is_in_body =
                has_body && above.iter().any(|line| line.indent == here.indent && !line.is_key);
            let sections = sections(declaration, &siblings).into_iter().filter(|_| !is_in_body);
            let mut items: Vec<_> = sections.filter(is_new).collect();
            items.extend(statements());
            KeywordCompletions { items, may_be_code: has_body }
        }
        ([parent, ..], _) if is_match(parent) => {
            let items = [keyword("else", "else:\n  $0")].into_iter().filter(is_new).collect();
            KeywordCompletions { items, may_be_code: true }
        }
        // A member may have the name of a section.
        (parents, _) if parents.iter().any(is_match) => {
            KeywordCompletions { items: statements(), may_be_code: true }
        }
        ([list, ..], "network")
            if matches!(list.key, "phases" | "arcs") && (here.is_item || !list.is_item) =>
        {
            keywords_only(new_step(list.key == "arcs", here.is_item))
        }
        ([step, rest @ ..], "network") if step.is_item => keywords_only(
            step_keys(&siblings, rest.first().is_some_and(|list| list.key == "arcs"))
                .into_iter()
                .filter(is_new)
                .collect(),
        ),
        ([section, ..], _) if is_field_list(section) => keywords_only(Vec::new()),
        ([section, ..], _) if matches!(section.key, "binds" | "preconditions" | "output") => {
            KeywordCompletions { items: Vec::new(), may_be_code: true }
        }
        ([_, section, ..], _) if is_field_list(section) => keywords_only(snippets(UNDER_FIELD)),
        ([_], "record" | "extend") => keywords_only(snippets(UNDER_FIELD)),
        ([_], "enum") => keywords_only(snippets(&[WAS])),
        _ => KeywordCompletions { items: statements(), may_be_code: has_body },
    };
    if here.indent == 0 && !here.is_item {
        completions.items.extend(snippets(DECLARATIONS));
    }
    completions
}

impl<'t> Line<'t> {
    fn of(text: &'t str) -> Option<Line<'t>> {
        let text = text.trim_start_matches('\u{feff}');
        let content = Some(text.trim_start())
            .filter(|content| !content.is_empty() && !content.starts_with('#'))?;
        let words = content.trim_start_matches(['-', ' ']);
        let (key, rest) =
            words.split_at(words.len() - words.trim_start_matches(is_name_char).len());
        let indent = text.len() - content.len();
        let is_named = match key {
            "test" => rest.trim_start().starts_with('"'),
            _ => rest.starts_with(' ') && rest.trim_start().starts_with(is_name_char),
        };
        let code = rest.split('#').next().unwrap_or(rest);
        let count = |bracket| code.matches(bracket).count() as isize;
        let is_declaration =
            indent == 0 && is_named && DECLARATIONS.iter().any(|(word, _)| *word == key);
        Some(Line {
            indent,
            is_item: content.starts_with('-'),
            key,
            is_key: rest.starts_with(':'),
            is_declaration,
            opened: count('(') - count(')'),
            has_brackets: count('(') > 0,
        })
    }

    /// An item may be flush with its list's key, and the key of an item is past its dash.
    fn contains(self, other: Line<'_>) -> bool {
        self.indent < other.indent
            || (self.indent == other.indent && other.is_item && !self.is_item)
    }
}

/// The lines that a line is under, from the nearest. `above` also runs from the nearest.
fn parents<'t>(here: Line<'t>, above: &[Line<'t>]) -> Vec<Line<'t>> {
    let mut parents = Vec::new();
    for &line in above {
        if line.contains(parents.last().copied().unwrap_or(here)) {
            parents.push(line);
        }
    }
    parents
}

/// The keys that are beside a line, and that of the item that it continues.
fn siblings<'t>(here: Line<'t>, above: &[Line<'t>], below: &[Line<'t>]) -> Vec<&'t str> {
    let beside = |lines: &[Line<'t>]| {
        let inside = lines.iter().take_while(|line| line.indent >= here.indent);
        inside
            .filter(|line| line.indent == here.indent && !line.is_item)
            .map(|line| line.key)
            .collect::<Vec<_>>()
    };
    let item = above.iter().find(|line| line.indent < here.indent).filter(|line| line.is_item);
    [beside(above), beside(below), item.map(|item| item.key).into_iter().collect()].concat()
}

fn is_field_list(line: &Line<'_>) -> bool {
    matches!(line.key, "fields" | "inputs" | "outputs" | "requires" | "produces" | "state")
}

fn sections(declaration: Line<'_>, present: &[&str]) -> Vec<Completion> {
    let (lists, values): (&[&str], &[&str]) = match declaration.key {
        "test" => (&[], &["seed"]),
        "processor" if declaration.has_brackets => (&["preconditions"], &[]),
        "bundle" if declaration.has_brackets => (&["wires", "output"], &[]),
        "network" if declaration.has_brackets => (&["phases", "arcs"], &[]),
        "processor" => (&["inputs", "outputs", "preconditions"], &[]),
        "bundle" => (&["inputs", "outputs", "wires", "output"], &[]),
        "network" if has_any(present, &["inputs", "outputs"]) => {
            (&["inputs", "outputs", "phases", "arcs"], &[])
        }
        "network" if has_any(present, &["requires", "produces", "state"]) => {
            (&["requires", "produces", "state", "phases"], &[])
        }
        "network" => {
            (&["requires", "produces", "state", "inputs", "outputs", "phases", "arcs"], &[])
        }
        "record" => (&["fields"], &[]),
        "type" => (&[], &["width", "complement", "fraction_bits", "format"]),
        "const" => (&[], &["source"]),
        _ => (&[], &[]),
    };
    let lists = lists.iter().map(|key| block(key));
    lists
        .chain(values.iter().map(|key| keyword(&format!("{key}:"), &format!("{key}: $0"))))
        .collect()
}

/// The ways to start a phase or an arc.
fn new_step(is_arc: bool, has_dash: bool) -> Vec<Completion> {
    let mut items = snippets(if is_arc {
        &[("guard:", "guard: ${1:true}\n  processor: $0")]
    } else {
        PHASE_STARTS
    });
    for item in items.iter_mut().filter(|_| !has_dash) {
        item.snippet.insert_str(0, "- ");
    }
    items
}

/// What a phase or an arc that has these keys can go on with.
fn step_keys(present: &[&str], is_arc: bool) -> Vec<Completion> {
    let has = |keys| has_any(present, keys);
    let order = || keyword("order:", "order: $0");
    match () {
        () if has(&["processor", "network"]) && has(&["dispatch"]) => vec![order(), block("binds")],
        () if has(&["processor", "network"]) => vec![block("binds")],
        () if has(&["skip", "remove"]) => Vec::new(),
        () if has(&["dispatch"]) && has(&["arcs"]) => vec![order()],
        () if has(&["dispatch"]) => {
            [vec![order(), block("arcs")], snippets(&ARC_ACTIONS[..2])].concat()
        }
        () if has(&["iterate"]) => vec![block("phases")],
        () if is_arc => snippets(ARC_ACTIONS),
        () => ["processor", "network", "dispatch", "iterate"]
            .iter()
            .map(|key| keyword(&format!("{key}:"), &format!("{key}: $0")))
            .chain([block("phases")])
            .collect(),
    }
}

fn has_any(present: &[&str], keys: &[&str]) -> bool {
    keys.iter().any(|key| present.contains(key))
}

fn keywords_only(items: Vec<Completion>) -> KeywordCompletions {
    KeywordCompletions { items, may_be_code: false }
}

fn snippets(keys: Snippets) -> Vec<Completion> {
    keys.iter().map(|(label, snippet)| keyword(label, snippet)).collect()
}

fn block(key: &str) -> Completion {
    keyword(&format!("{key}:"), &format!("{key}:\n  $0"))
}

fn keyword(label: &str, snippet: &str) -> Completion {
    let kind = if snippet.matches('\n').count() > 1 {
        SemanticKind::Snippet
    } else {
        SemanticKind::Keyword
    };
    Completion { snippet: snippet.to_owned(), ..Completion::new(label, kind) }
}
