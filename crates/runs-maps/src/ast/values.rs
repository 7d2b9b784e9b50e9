//! Reads and validates ids, amounts, texts and lists.

use std::rc::Rc;

use runs_analysis::Code;
use runs_value::Name;

use super::fields::Fields;
use super::read::Reader;
use super::{Id, IdUse, Role};
use crate::formatting::{number, one_line};
use crate::guard::is_keyword;
use crate::limits;
use crate::rules::IdKind;
use crate::yaml::{Node, Value};

/// Says why a text cannot be an id. A Mark's must be fit to stand in a guard.
pub(crate) fn check_id(kind: IdKind, text: &str) -> Result<(), (Code, String)> {
    if text.chars().count() > limits::ID_CHARACTERS {
        let message = format!("an id may have up to {} characters", limits::ID_CHARACTERS);
        return Err((Code::LimitExceeded, message));
    }
    let is_plain = |it: char| it.is_alphanumeric() || it == '_';
    let is_word = |word: &str| {
        word.starts_with(|it: char| it.is_alphabetic() || it == '_') && word.chars().all(is_plain)
    };
    let rule = match kind {
        IdKind::Mark if is_keyword(text) => "guards use that word",
        IdKind::Mark if !text.split('.').all(is_word) => {
            "use words of letters, digits and `_` that start with a letter, and join them with `.`"
        }
        _ if !text.starts_with(is_plain)
            || !text.chars().all(|it| is_plain(it) || "-.".contains(it)) =>
        {
            "use letters, digits and `_`, with `-` or `.` between them"
        }
        _ => return Ok(()),
    };
    Err((Code::BadScore, format!("`{}` cannot name a {kind}: {rule}", one_line(text))))
}

impl Reader<'_> {
    pub(super) fn expected<T>(&mut self, node: &Node, wanted: &str) -> Option<T> {
        let found = match &node.value {
            Value::Null => "nothing".to_owned(),
            Value::Text(text) => format!("`{}`", one_line(&text[..text.floor_char_boundary(60)])),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a mapping".to_owned(),
        };
        self.report(Code::BadScore, &node.range, format!("expected {wanted}, and found {found}"));
        None
    }

    pub(super) fn text<'a>(&mut self, node: &'a Node, wanted: &str) -> Option<&'a str> {
        node.text().or_else(|| self.expected(node, wanted))
    }

    /// Any text, with its place.
    pub(super) fn written(&mut self, node: &Node, wanted: &str) -> Option<Id> {
        Some(Id { name: self.text(node, wanted)?.into(), range: node.range.clone() })
    }

    pub(super) fn prose(&mut self, fields: &Fields, key: &str) -> Option<Name> {
        Some(one_line(self.text(fields.get(key)?, "text")?).into())
    }

    pub(super) fn list<'a>(&mut self, fields: &Fields<'a>, key: &str) -> Option<&'a [Rc<Node>]> {
        match fields.get(key) {
            None => Some(&[]),
            Some(Node { value: Value::List(items), .. }) => Some(items),
            Some(other) => {
                self.expected(other, &format!("a list under `{key}:`, with `- ` before each item"))
            }
        }
    }

    pub(super) fn id(&mut self, node: &Node, kind: IdKind, role: Role) -> Option<Id> {
        let id = self.written(node, &format!("the name of a {kind}"))?;
        if let Err((code, message)) = check_id(kind, &id.name) {
            self.report(code, &id.range, message);
            return None;
        }
        self.ast.id_uses.push(IdUse { id: id.clone(), kind, role });
        Some(id)
    }

    pub(super) fn amount(&mut self, node: &Node) -> Option<i64> {
        let digits = node.text().map(|text| text.replace('_', ""));
        let Some(digits) =
            digits.filter(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit()))
        else {
            return self.expected(node, "a whole number, 0 or more");
        };
        digits.parse().ok().filter(|&amount| amount <= limits::AMOUNT).or_else(|| {
            let message = format!("an amount may be up to {}", number(limits::AMOUNT));
            self.report(Code::LimitExceeded, &node.range, message);
            None
        })
    }

    /// Such as `{ gold: 2, inventory.keys: 1 }`.
    pub(super) fn amounts(&mut self, node: &Node, kind: IdKind, role: Role) -> Vec<(Id, i64)> {
        let wanted = format!("{kind}s with their amounts, as in `{{ name: 1 }}`");
        let entries = self.entries(node, &wanted).unwrap_or_default();
        let amounts = entries.into_iter().filter_map(|(key, value)| {
            let id = self.id(key, kind, role)?;
            if matches!(value.value, Value::Null) {
                self.report(Code::BadScore, &id.range, format!("`{}` needs an amount", id.name));
                return Some((id, 0));
            }
            Some((id, self.amount(value).unwrap_or(0)))
        });
        amounts.collect()
    }
}
