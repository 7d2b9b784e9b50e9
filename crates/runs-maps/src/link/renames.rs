//! Checking both sides of an import's `rename:`.

use runs_analysis::Code;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Linked, Linker};
use crate::ast::{Import, check_id};
use crate::formatting::one_line;
use crate::library::{DocumentId, suggest};
use crate::rules::IdKind;

impl Linker<'_> {
    pub(super) fn check_renames(&mut self, id: DocumentId, import: &Import, pattern: &Linked) {
        for (from, to) in &import.renames {
            let kinds: Vec<_> = pattern.kinds_of(&from.name).collect();
            if let Some((code, message)) =
                kinds.iter().find_map(|&kind| check_id(kind, &to.name).err())
            {
                self.report(id, code, &to.range, message);
            }
            if kinds.is_empty() && !pattern.is_incomplete {
                let meant = self.suggestion(&from.name, pattern.rules.keys().map(|(_, name)| name));
                let message =
                    format!("`{}` has no id `{}`", import.written.name, one_line(&from.name));
                suggest(self.report(id, Code::UnknownName, &from.range, message), meant);
            }
        }
    }

    /// Any new name makes a State or a Mark, so a typo would leave one that is joined to nothing.
    /// This warns of each that is written just once, and is a likely typo of an id before it.
    pub(super) fn check_new_names(&mut self, id: DocumentId, linked: &Linked) {
        let ast = self.library.ast(id);
        let targets = ast.imports.iter().flat_map(|it| &it.renames).map(|(_, to)| to);
        let mut uses = FxHashMap::<_, usize>::default();
        for written in ast.id_uses.iter().map(|it| &it.id).chain(targets) {
            *uses.entry(&written.name).or_default() += 1;
        }
        for import in &ast.imports {
            let siblings: FxHashSet<_> = import.renames.iter().map(|(_, to)| &to.name).collect();
            for (_, to) in import.renames.iter().filter(|(_, to)| uses[&to.name] == 1) {
                let is_made_here = |kind: &IdKind| {
                    let made = &linked.rules[&(*kind, to.name.clone())].location;
                    *kind != IdKind::Verb && *made == self.location(id, &to.range)
                };
                let Some(kind) = linked.kinds_of(&to.name).find(is_made_here) else { continue };
                let earlier = linked.names(kind).take_while(|&name| *name != to.name);
                let others =
                    earlier.filter(|it| !siblings.contains(it) && stem(it) != stem(&to.name));
                if let Some(meant) = self.suggestion(&to.name, others) {
                    let message =
                        format!("`{}` is a new {kind}, which nothing else names", to.name);
                    suggest(self.report(id, Code::Unused, &to.range, message), Some(meant));
                }
            }
        }
    }
}

/// An id without what numbers it, as in `room2` and `room_b`.
fn stem(id: &str) -> &str {
    match id.rsplit_once(['_', '-', '.']) {
        Some((stem, last)) if last.len() == 1 => stem,
        _ => id.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_'),
    }
}
