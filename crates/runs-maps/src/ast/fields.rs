//! Reads YAML mappings that have a fixed set of keys, and reports unknown, repeated and missing
//! ones.

use runs_analysis::Code;
use runs_text::suggest::did_you_mean;

use super::read::Reader;
use crate::formatting::{join_list, one_line};
use crate::library::suggest;
use crate::yaml::{MapEntry, Node, Value};

pub(super) struct Fields<'a> {
    pub node: &'a Node,
    entries: Vec<&'a MapEntry>,
}

impl<'a> Fields<'a> {
    pub(super) fn entry(&self, key: &str) -> Option<&'a MapEntry> {
        self.entries.iter().copied().find(|(name, _)| name.text() == Some(key))
    }

    /// A key with no value is as good as absent.
    pub(super) fn get(&self, key: &str) -> Option<&'a Node> {
        self.entry(key).map(|(_, value)| &**value).filter(|it| !matches!(it.value, Value::Null))
    }
}

impl Reader<'_> {
    /// Reports unknown and repeated keys. `what` is such as "a State".
    pub(super) fn fields<'a>(
        &mut self,
        node: &'a Node,
        what: &str,
        known: &[&'static str],
    ) -> Option<Fields<'a>> {
        let wanted = format!("{what}, with keys such as `{}:`", known[0]);
        let fields = Fields { node, entries: self.entries(node, &wanted)? };
        let free: Vec<_> =
            known.iter().copied().filter(|key| fields.entry(key).is_none()).collect();
        for (key, _) in &fields.entries {
            let name = key.text().unwrap_or_default();
            if known.contains(&name) {
                continue;
            }
            let message = format!("{what} has no key `{}`", one_line(name));
            let diagnostic = self.report(Code::UnknownKey, &key.range, message);
            let keys = join_list(known.iter().map(|key| format!("`{key}`")), "and");
            diagnostic.help = Some(format!("its keys are {keys}"));
            suggest(diagnostic, did_you_mean(name, &free));
            self.ast.unknown_keys.push((key.range.clone(), free.clone()));
        }
        Some(fields)
    }

    /// Reports the lack of a key, at its misspelling if there is one.
    pub(super) fn require<'a>(
        &mut self,
        fields: &Fields<'a>,
        key: &str,
        code: Code,
        message: &str,
    ) -> Option<&'a Node> {
        if let Some(value) = fields.get(key) {
            return Some(value);
        }
        let is_typo = |(name, _): &&&MapEntry| {
            name.text().is_some_and(|it| did_you_mean(it, [key]).is_some())
        };
        let typo = fields.entries.iter().find(is_typo).map(|(name, _)| &name.range);
        let diagnostics = self.ast.diagnostics.iter_mut().rev().take(fields.entries.len());
        match diagnostics.into_iter().find(|it| Some(&it.location.range) == typo) {
            Some(diagnostic) => (diagnostic.code, diagnostic.message) = (code, message.to_owned()),
            None => {
                let at = fields.entry(key).map_or(&fields.node.range, |(name, _)| &name.range);
                self.report(code, at, message);
            }
        }
        None
    }

    /// The entries of a mapping, less repeated ones.
    pub(super) fn entries<'a>(
        &mut self,
        node: &'a Node,
        wanted: &str,
    ) -> Option<Vec<&'a MapEntry>> {
        let Value::Map(entries) = &node.value else { return self.expected(node, wanted) };
        let mut seen = indexmap::IndexMap::<_, &MapEntry>::new();
        for entry @ (key, _) in entries {
            let Some(name) = self.text(key, "a key") else { continue };
            match seen.get(name) {
                Some((first, _)) => {
                    self.repeated(
                        format!("the key `{}`", one_line(name)),
                        &key.range,
                        &first.range,
                    );
                }
                None => _ = seen.insert(name, entry),
            }
        }
        Some(seen.into_values().collect())
    }
}
