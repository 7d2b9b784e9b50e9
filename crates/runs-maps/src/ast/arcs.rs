//! Reads a Verb's Arcs, and their guards.

use runs_analysis::Code;
use runs_value::Name;

use super::fields::Fields;
use super::read::Reader;
use super::{Id, IdUse, Role};
use crate::formatting::number;
use crate::guard::{self, Expr, GuardError};
use crate::limits;
use crate::rules::{Arc, IdKind};
use crate::yaml::{self, Node, Value};

const KEYS: [&str; 6] = ["source", "target", "guard", "min", "consume", "produce"];

impl Reader<'_> {
    pub(super) fn arcs(&mut self, verb: &Fields, id: Option<&Id>) -> Vec<Arc<Name>> {
        let mut arcs = Vec::new();
        for (key, is_effect) in [("preconditions", false), ("effects", true)] {
            let items = self.list(verb, key).unwrap_or_default();
            arcs.extend(items.iter().filter_map(|item| self.arc(item, id, is_effect)));
        }
        let produced: i64 =
            arcs.iter().flat_map(|arc| &arc.produce).map(|(_, amount)| amount).sum();
        if produced > limits::PRODUCED {
            let message = format!("a Verb may produce up to {} in all", number(limits::PRODUCED));
            self.report(Code::LimitExceeded, &verb.node.range, message);
        }
        arcs
    }

    fn arc(&mut self, item: &Node, verb: Option<&Id>, is_effect: bool) -> Option<Arc<Name>> {
        let fields = self.arc_fields(item)?;
        let (side, state_key, verb_key) = match is_effect {
            false => ("a precondition", "source", "target"),
            true => ("an effect", "target", "source"),
        };
        let lack =
            format!("an Arc joins a State to a Verb, so {side} needs a `{state_key}:` State");
        let state = self.require(&fields, state_key, Code::BadArc, &lack);
        if let (Some(_), Some(other_end), Some(verb)) = (state, fields.get(verb_key), verb) {
            if other_end.text() == Some(&verb.name) {
                self.id(other_end, IdKind::Verb, Role::Use);
            } else {
                let message = format!(
                    "an Arc joins a State to a Verb, so the `{verb_key}` of {side} is its own Verb, `{}`",
                    verb.name
                );
                let diagnostic = self.report(Code::BadArc, &other_end.range, message);
                diagnostic.help =
                    Some("tokens come from `preconditions:` and go to `effects:`".into());
            }
        }
        for (key, _) in
            ["guard", "min"].iter().filter_map(|key| fields.entry(key)).filter(|_| is_effect)
        {
            let message = "an effect cannot be conditional; move this to a precondition";
            self.report(Code::BadArc, &key.range, message);
        }
        let state = state.and_then(|state| self.id(state, IdKind::State, Role::EndOfArc));
        let guard = fields.entry("guard").and_then(|(key, guard)| self.guard(key, guard));
        let [min, consume, produce] = ["min", "consume", "produce"].map(|key| {
            let amounts = fields.get(key).map(|node| self.amounts(node, IdKind::Mark, Role::Use));
            amounts.into_iter().flatten().map(|(mark, amount)| (mark.name, amount)).collect()
        });
        Some(Arc { is_effect, state: state?.name, guard, min, consume, produce })
    }

    /// The keys may stand under `arc:`, or without it.
    fn arc_fields<'a>(&mut self, item: &'a Node) -> Option<Fields<'a>> {
        let Value::Map(entries) = &item.value else { return self.fields(item, "an Arc", &KEYS) };
        let Some((key, inner)) = entries.iter().find(|(key, _)| key.text() == Some("arc")) else {
            return self.fields(item, "an Arc", &[&["arc"], &KEYS[..]].concat());
        };
        if entries.len() > 1 || matches!(inner.value, Value::Null) {
            let message = "an Arc's keys go under `arc:`, indented further than that word";
            self.report(Code::BadArc, &key.range, message);
            return None;
        }
        self.fields(inner, "an Arc", &KEYS)
    }

    fn guard(&mut self, key: &Node, node: &Node) -> Option<Expr<Name>> {
        if matches!(node.value, Value::Null) {
            self.report(Code::BadGuard, &key.range, "this guard is empty");
            return None;
        }
        let (source, text) =
            (&self.file.text, self.text(node, "a condition, such as `gold >= 2`")?);
        let offsets = yaml::align(source, node.range.clone(), text);
        let locate = |part| yaml::locate(source, &offsets, part).unwrap_or(node.range.clone());
        let guard = guard::parse(text);
        // A word in a guard that cannot be read may be no Mark at all.
        let role = if guard.is_ok() { Role::Use } else { Role::Unverified };
        self.ast.id_uses.extend(guard::names(text).map(|part| {
            let id = Id { name: text[part.clone()].into(), range: locate(part) };
            IdUse { id, kind: IdKind::Mark, role }
        }));
        guard
            .map_err(|GuardError { code, range, message }| {
                _ = self.report(code, &locate(range), message)
            })
            .ok()
    }
}
