//! Maps a line or a step of one version of the source to its position in another.
//!
//! The versions are compared with a patience diff. Within a replaced hunk, old and new lines are
//! paired greedily by their Sørensen–Dice similarity.

use std::ops::Range;
use std::sync::Arc;

use runs_ir::{FunctionId, LinkedFunction, Site};
use runs_value::DeclName;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::step_table::{DebugCode, StepInfo};

/// In a hunk with more pairs of old and new lines than this, lines are paired by offset.
const MAX_PAIRS: usize = 10_000;

/// A position in the other version.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MappedPosition {
    Unchanged(usize),
    Changed(usize),
    /// The position is that of the next line, or else the last.
    Deleted(usize),
}

/// Identifies a step in a way that survives edits of its declaration.
#[derive(Debug, Clone)]
pub(crate) struct Anchor {
    pub(crate) declaration: DeclName,
    /// The first line of each of the declaration's steps.
    step_lines: Arc<[String]>,
    position: usize,
}

pub(crate) fn map_position(old: &[String], position: usize, new: &[String]) -> MappedPosition {
    let changes = capture_diff_slices(Algorithm::Patience, old, new);
    let change = changes.iter().map(|it| it.as_tag_tuple()).find(|it| it.1.contains(&position));
    let (tag, from, to) = change.expect("a diff covers all of the old");
    if tag == DiffTag::Equal {
        return MappedPosition::Unchanged(to.start + position - from.start);
    }
    let edits = changes.iter().filter(|it| it.tag() != DiffTag::Equal);
    if let Some(moved) = edits.flat_map(|it| it.new_range()).find(|&it| new[it] == old[position]) {
        return MappedPosition::Unchanged(moved);
    }
    let after = to.end.min(new.len().saturating_sub(1));
    match_in_hunk((old, from), position, (new, to))
        .map_or(MappedPosition::Deleted(after), MappedPosition::Changed)
}

/// Finds what a line of a replaced hunk became. Lines may also have been added or removed there, so
/// the most similar pairs are matched first.
fn match_in_hunk(
    (old, from): (&[String], Range<usize>),
    position: usize,
    (new, to): (&[String], Range<usize>),
) -> Option<usize> {
    if from.len() * to.len() > MAX_PAIRS {
        return Some(to.start + position - from.start).filter(|it| to.contains(it));
    }
    let pairs = from.flat_map(|before| to.clone().map(move |after| (before, after)));
    let mut pairs: Vec<_> = pairs.map(|it| (similarity(&old[it.0], &new[it.1]), it)).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut paired = Vec::<(usize, usize)>::new();
    for (_, (before, after)) in pairs {
        if paired.iter().all(|other| other.0 != before && other.1 != after) {
            paired.push((before, after));
        }
    }
    paired.into_iter().find(|pair| pair.0 == position).map(|pair| pair.1)
}

/// The target of an assignment or call identifies a statement better than the rest of it does.
fn similarity(old: &str, new: &str) -> f64 {
    let [old_head, new_head] = [old, new].map(|line| {
        let head = line.split(['=', '(']).next().unwrap_or_default();
        head.trim_end_matches(|c: char| c == ' ' || "+-*/".contains(c))
    });
    f64::from(old_head == new_head) + strsim::sorensen_dice(old, new)
}

impl MappedPosition {
    pub(crate) fn nearest(self) -> usize {
        let (MappedPosition::Unchanged(at)
        | MappedPosition::Changed(at)
        | MappedPosition::Deleted(at)) = self;
        at
    }
}

impl Anchor {
    pub(crate) fn new(function: &LinkedFunction, steps: &[StepInfo], position: usize) -> Anchor {
        let step_lines = first_lines(function, steps).into();
        Anchor { declaration: function.code.name.clone(), step_lines, position }
    }

    /// Maps this step to a version of its function. `None` if that has no steps.
    pub(crate) fn map_to(
        &self,
        function: &LinkedFunction,
        steps: &[StepInfo],
    ) -> Option<MappedPosition> {
        (!steps.is_empty())
            .then(|| map_position(&self.step_lines, self.position, &first_lines(function, steps)))
    }

    /// The same step, under the name that its declaration had in an older version.
    pub(crate) fn before_renaming(&self, old: &DebugCode, newest: &[DebugCode]) -> Option<Anchor> {
        if old.functions_of(&self.declaration).next().is_some() {
            return None;
        }
        let is_gone = |name| newest.iter().all(|code| code.functions_of(name).next().is_none());
        let former = old.functions().find(|&id| {
            let function = old.function(id);
            is_gone(&function.code.name) && first_lines(function, old.steps(id)) == *self.step_lines
        })?;
        Some(Anchor { declaration: old.function(former).code.name.clone(), ..self.clone() })
    }

    /// The step in each instance of the declaration, and whether it still exists there. If not, it
    /// is the nearest step.
    pub(crate) fn find<'a>(
        &'a self,
        code: &'a DebugCode,
    ) -> impl Iterator<Item = (FunctionId, &'a StepInfo, bool)> {
        code.functions_of(&self.declaration).filter_map(|id| {
            let found = self.map_to(code.function(id), code.steps(id))?;
            Some((
                id,
                &code.steps(id)[found.nearest()],
                !matches!(found, MappedPosition::Deleted(_)),
            ))
        })
    }
}

/// The first line of a piece of a function's source.
pub(crate) fn first_line(function: &LinkedFunction, site: Site) -> &str {
    function.source.text(site).split(['\r', '\n']).next().unwrap_or_default().trim_end()
}

fn first_lines(function: &LinkedFunction, steps: &[StepInfo]) -> Vec<String> {
    steps.iter().map(|step_info| first_line(function, step_info.site).to_owned()).collect()
}
