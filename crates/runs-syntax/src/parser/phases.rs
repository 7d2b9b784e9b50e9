//! Parses the `- ` items of a Network. Phases and arcs are both steps: a set of keys in any order.

use rowan::TextRange;

use super::Parser;
use super::expressions::Context;
use super::lines::BlockIndent;
use super::report::closest_keyword;
use crate::SyntaxError;
use crate::SyntaxKind::{self, *};

const KEYS: [(&str, SyntaxKind); 11] = [
    ("guard", Guard),
    ("processor", Target),
    ("network", Target),
    ("binds", Binds),
    ("skip", Skip),
    ("remove", Remove),
    ("dispatch", Dispatch),
    ("order", Order),
    ("arcs", Arcs),
    ("iterate", Iterate),
    ("phases", Phases),
];

/// What is known of the step being parsed.
struct StepState {
    is_arc: bool,
    /// The column of its `-`.
    indent: u32,
    /// Each key, with the range of its word.
    keys: Vec<(SyntaxKind, TextRange)>,
    is_broken: bool,
}

impl StepState {
    fn find(&self, kind: SyntaxKind) -> Option<TextRange> {
        self.keys.iter().find(|key| key.0 == kind).map(|key| key.1)
    }

    fn has(&self, kind: SyntaxKind) -> bool {
        self.find(kind).is_some()
    }

    fn acts(&self) -> bool {
        self.keys.iter().any(|key| action(key.0).is_some())
    }

    /// Whether a key of `kind` can join those that are there.
    fn takes(&self, kind: SyntaxKind) -> bool {
        let differs = |old| action(old).zip(action(kind)).is_some_and(|(old, new)| old != new);
        // A `dispatch:` may have a target in place of its arcs.
        let joins = |old| matches!((old, kind), (Dispatch, Target) | (Target, Dispatch));
        !self.keys.iter().any(|key| key.0 == kind || (differs(key.0) && !joins(key.0)))
    }

    /// Whether it is a dispatch with arcs and `kind` is a target, or the other way round.
    fn has_other_action(&self, kind: SyntaxKind) -> bool {
        self.has(Dispatch)
            && ((kind == Arcs && self.has(Target)) || (kind == Target && self.has(Arcs)))
    }

    fn noun(&self) -> &'static str {
        if self.is_arc { "arc" } else { "phase" }
    }
}

/// The one thing that a step with this key does.
fn action(key: SyntaxKind) -> Option<SyntaxKind> {
    match key {
        Dispatch | Arcs => Some(Arcs),
        Iterate | Phases => Some(Phases),
        Target | Skip | Remove => Some(key),
        _ => None,
    }
}

impl Parser<'_> {
    /// Parses a `phases:` or `arcs:` line and its items. `outer` is the column of the `-` of the
    /// step that it is in.
    pub(super) fn steps(&mut self, kind: SyntaxKind, outer: Option<u32>) {
        self.node(kind, |p| {
            let key_indent = p.section_key();
            p.step_list(kind, key_indent, outer);
        });
    }

    fn step_list(&mut self, kind: SyntaxKind, key_indent: u32, outer: Option<u32>) {
        let mut level = BlockIndent::default();
        let mut last = None;
        while self.in_declaration() && Some(self.indent()) > outer {
            // A key that lacks its `-` is an item, unless it belongs to whatever owns the list.
            let is_owners =
                self.at_key() && (self.indent() <= key_indent || self.word(0) == "order");
            let is_section = outer.is_none() && (is_owners || self.indent() == 0);
            if self.nth(0) != Minus && (is_section || is_owners) {
                break;
            }
            if self.nth(0) == Minus {
                self.enter_aligned(&mut level);
                last = Some(self.line_indent);
            } else {
                self.enter_line();
                let hanging = last.filter(|&dash| dash < self.line_indent);
                self.line_indent = hanging.unwrap_or(self.line_indent.saturating_sub(1));
            }
            let (indent, column) = (self.line_indent, last.unwrap_or(self.indent()));
            if self.node(Step, |p| p.nested(|p| p.step(kind == Arcs, column))).is_none() {
                self.skip_lines_under(indent);
            }
        }
    }

    /// Parses a step whose `-` is in `column`, or should have been.
    fn step(&mut self, is_arc: bool, column: u32) {
        let indent = self.line_indent;
        let mut step = StepState { is_arc, indent, keys: Vec::new(), is_broken: false };
        let dash = self.range(0);
        if !self.at(Minus) && !self.at_key() {
            return self
                .fail_and_skip(self.expected(&format!("`- ` and the next {}", step.noun())));
        }
        self.dash(step.noun(), column);
        if !self.at(End) {
            self.line_indent += u32::from(self.range(0).start() - dash.start()).max(1);
            self.step_key(&mut step);
        }
        while self.in_declaration() && self.step_line(&mut step) {}
        if !step.is_broken {
            self.check_step(&step, dash);
        }
    }

    /// Parses the next line if it belongs to `step`, and tells whether it did.
    fn step_line(&mut self, step: &mut StepState) -> bool {
        let is_under = self.indent() > step.indent;
        if self.nth(0) == Minus {
            return is_under && self.steps_without_key(step);
        }
        let key = self.step_key_kind().map(|key| key.1);
        let starts_step = key.is_some_and(|key| key == Guard || action(key).is_some());
        let is_second_action = is_under && key.is_some_and(|key| step.has_other_action(key));
        if starts_step && !is_second_action && key.is_some_and(|key| !step.takes(key)) {
            return false;
        }
        let is_needed = key.is_some_and(|key| match key {
            Arcs => step.has(Dispatch),
            Phases => step.has(Iterate),
            Order | Binds => true,
            Target if step.has(Dispatch) => true,
            _ => action(key).is_some() && !step.acts(),
        });
        let is_outdented = is_needed && self.indent() == step.indent;
        if !is_under && !is_outdented {
            return false;
        }
        self.enter_line();
        if !is_under {
            self.misaligned(step.indent + 2);
        }
        self.step_key(step);
        true
    }

    /// Parses items that stand right under a step, as they may under a lone `guard:`.
    fn steps_without_key(&mut self, step: &mut StepState) -> bool {
        let kind = if step.has(Dispatch) { Arcs } else { Phases };
        if step.is_arc && !step.acts() {
            self.enter_line();
            self.bump();
            self.step_key(step);
            return true;
        }
        if step.is_arc || !step.takes(kind) {
            return false;
        }
        self.enter_line();
        if step.acts() && !step.is_broken {
            let key = if kind == Arcs { "an `arcs:`" } else { "a `phases:`" };
            self.report(self.error(format!("these items need {key} line above them")));
        }
        step.keys.push((kind, self.range(0)));
        self.node(kind, |p| p.step_list(kind, p.indent(), Some(step.indent)));
        true
    }

    /// The key that the next word is, or is a typo for.
    fn step_key_kind(&self) -> Option<(&'static str, SyntaxKind)> {
        let exact = |word| KEYS.into_iter().find(|key| key.0 == word);
        match self.word(0) {
            "if" | "when" => exact("guard"),
            word => exact(word).or_else(|| exact(closest_keyword(word, KEYS.map(|key| key.0))?)),
        }
    }

    fn step_key(&mut self, step: &mut StepState) {
        let allowed = if step.is_arc { &KEYS[..6] } else { &KEYS[..] };
        let key = self.step_key_kind();
        let Some((word, kind)) = key.filter(|key| allowed.contains(key) && step.takes(key.1))
        else {
            step.is_broken = true;
            self.fail_and_skip(self.bad_key(step, allowed, key));
            return self.skip_lines(|p| p.nth(0) == Minus && p.indent() > step.indent);
        };
        if word != self.word(0) {
            self.misspelt(word);
        }
        step.keys.push((kind, self.range(0)));
        match kind {
            Phases | Arcs => self.steps(kind, Some(step.indent)),
            Binds => self.node(Binds, |p| {
                p.section_key();
                p.binds(step.indent);
            }),
            _ => self.node(kind, |p| {
                p.key();
                p.key_value(kind);
                p.end_line();
                if p.error_state.failed {
                    step.is_broken = true;
                    p.skip_lines(|p| p.indent() > step.indent && !p.at_key() && p.nth(0) != Minus);
                }
            }),
        }
    }

    fn bad_key(
        &self,
        step: &StepState,
        allowed: &[(&str, SyntaxKind)],
        key: Option<(&str, SyntaxKind)>,
    ) -> SyntaxError {
        match key {
            Some((word, kind)) if step.has(kind) => {
                self.error(format!("this {} has `{word}:` already", step.noun()))
            }
            Some((_, kind)) if step.has_other_action(kind) => self
                .error("a `dispatch:` has either `arcs:` or one `processor:` or `network:`")
                .help("make it an arc with `guard: true`, or start the next phase with `- `"),
            _ if self.at_key() && !(self.is_qualified(0) && key.is_none()) => {
                let is_listed = |key: &&(&str, _)| step.is_arc || !matches!(key.1, Skip | Remove);
                let words: Vec<_> = allowed.iter().filter(is_listed).map(|key| key.0).collect();
                self.unknown_key(if step.is_arc { "an arc" } else { "a phase" }, &words)
            }
            _ => self.expected("a key such as `processor:`"),
        }
    }

    fn key_value(&mut self, kind: SyntaxKind) {
        match kind {
            Guard => drop(self.last_expression(Context::Condition)),
            Iterate => drop(self.last_expression(Context::Value)),
            Target => {
                let start = self.mark();
                let is_member = self.nth(if self.is_qualified(0) { 3 } else { 1 }) == Dot;
                let target = self.last_expression(Context::Value);
                if target.is_some_and(|it| is_member || !matches!(it.kind, NameExpr | CallExpr)) {
                    let message = "expected the name of what to run, and then any arguments";
                    self.fail(SyntaxError::new(self.range_since(start), message));
                    self.wrap(start, ErrorExpr);
                }
            }
            Dispatch => {
                self.root_expression(Context::Dispatched, |p| p.at(LBracket));
                if self.at(LBracket) {
                    self.bound();
                }
            }
            Order => {
                self.root_expression(Context::Value, |p| p.at(Ident) && p.nth(1) == End);
                if self.at(Ident) {
                    self.direction();
                }
            }
            _ if self.eat(TrueKw) => {}
            _ => self.fail(self.expected("`true`")),
        }
    }

    fn direction(&mut self) {
        let found = self.word(0);
        let words = ["ascending", "descending"];
        let shortened = || words.into_iter().find(|word| word.starts_with(found));
        match closest_keyword(found, words).or_else(shortened) {
            Some(word) if word == found => {}
            Some(word) => self.misspelt(word),
            None => return self.fail(self.expected("`ascending` or `descending`")),
        }
        self.bump_as(Keyword);
    }

    fn binds(&mut self, step_indent: u32) {
        let key_indent = self.line_indent;
        let mut level = BlockIndent::default();
        while self.is_under(step_indent) && self.nth(0) != Minus {
            if self.indent() <= key_indent {
                let names_output = self.nth(2) == Dot && self.nth(4) == End;
                if !names_output || self.step_key_kind().is_some() {
                    break;
                }
                level.indent.get_or_insert(key_indent + 2);
            }
            self.enter_aligned(&mut level);
            self.node(Bind, Self::bind);
        }
    }

    fn bind(&mut self) {
        let help = "a line under `binds:` reads `place: .output`";
        self.context = Context::BoundPlace;
        self.place();
        self.context = Context::Value;
        if self.eat(Colon) {
            let start = self.mark();
            let is_plain = self.at(Dot) && self.is_adjacent(1, Ident) && self.nth(2) == End;
            let rest = &self.layout.tokens[self.pos..self.line().end];
            if !self.at(End) && rest.iter().any(|token| token.kind == Question) {
                let message = "a bind names one output, so it cannot choose with `a ? b : c`";
                let help =
                    "choose in the Processor, with `if a then b else c`, and bind the result";
                self.fail(self.error(message).help(help));
            } else if !is_plain {
                self.fail(self.error("expected one output's name after a `.`").help(help));
            }
            self.last_expression(Context::Value);
            if !is_plain {
                self.wrap(start, ErrorExpr);
            }
        } else {
            self.fail(self.expected("`:`").help(help));
        }
        self.end_leaf_line();
    }

    /// Reports a key that a finished step lacks, or has no use for.
    fn check_step(&mut self, step: &StepState, dash: TextRange) {
        let needs = |key, other| step.find(key).filter(|_| !step.has(other));
        let in_phase = |key| step.find(key).filter(|_| !step.is_arc);
        let idle_dispatch = needs(Dispatch, Arcs).and(needs(Dispatch, Target));
        let (range, message) = if let Some(range) = idle_dispatch {
            (
                range,
                "this `dispatch:` needs a `processor:`, a `network:` or `arcs:` for its elements",
            )
        } else if let Some(range) = needs(Iterate, Phases) {
            (range, "this `iterate:` has no `phases:` to repeat")
        } else if let Some(range) = needs(Order, Dispatch) {
            (range, "only a `dispatch:` has an `order:`")
        } else if let Some(range) = needs(Binds, Target) {
            (range, "`binds:` needs a `processor:` or `network:` beside it")
        } else if let Some(range) = in_phase(Skip).or(in_phase(Remove)) {
            (range, "only an arc can skip or remove, and this is a phase")
        } else if step.acts() {
            return;
        } else if step.is_arc {
            (dash, "this arc needs a `processor:`, a `network:`, `skip: true` or `remove: true`")
        } else {
            (dash, "this phase needs a `processor:`, `network:`, `dispatch:` or `phases:`")
        };
        self.error_state.failed = false;
        self.report(SyntaxError::new(range, message));
    }
}
