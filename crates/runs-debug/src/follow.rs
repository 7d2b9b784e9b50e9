//! Finding a line or a step of one version of the source in another.

use std::ops::Range;
use std::sync::Arc;

use runs_ir::{DeclName, FunctionId, Linked, Site};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::outline::{Code, Point};

/// Every old line of an edit is compared with every new one, unless there are more pairs than this.
const MOST_PAIRS: usize = 10_000;

/// A position in the other version.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Followed {
    Kept(usize),
    Changed(usize),
    /// This is what comes after it, or else the last.
    Gone(usize),
}

/// A step, told so that it can be found in any version of its declaration.
#[derive(Debug, Clone)]
pub(crate) struct Anchor {
    pub(crate) declaration: DeclName,
    /// The first line of each of the declaration's steps.
    steps: Arc<[String]>,
    position: usize,
}

pub(crate) fn follow(old: &[String], position: usize, new: &[String]) -> Followed {
    let changes = capture_diff_slices(Algorithm::Patience, old, new);
    let change = changes.iter().map(|it| it.as_tag_tuple()).find(|it| it.1.contains(&position));
    let (tag, from, to) = change.expect("a diff covers all of the old");
    if tag == DiffTag::Equal {
        return Followed::Kept(to.start + position - from.start);
    }
    let edits = changes.iter().filter(|it| it.tag() != DiffTag::Equal);
    if let Some(moved) = edits.flat_map(|it| it.new_range()).find(|&it| new[it] == old[position]) {
        return Followed::Kept(moved);
    }
    let after = to.end.min(new.len().saturating_sub(1));
    counterpart((old, from), position, (new, to)).map_or(Followed::Gone(after), Followed::Changed)
}

/// What a line became, where some lines were replaced by others. Lines may have been added or
/// removed there too, so they are paired by how alike they are, the most alike first.
fn counterpart(
    (old, from): (&[String], Range<usize>),
    position: usize,
    (new, to): (&[String], Range<usize>),
) -> Option<usize> {
    if from.len() * to.len() > MOST_PAIRS {
        return Some(to.start + position - from.start).filter(|it| to.contains(it));
    }
    let pairs = from.flat_map(|before| to.clone().map(move |after| (before, after)));
    let mut pairs: Vec<_> = pairs.map(|it| (likeness(&old[it.0], &new[it.1]), it)).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut paired = Vec::<(usize, usize)>::new();
    for (_, (before, after)) in pairs {
        if paired.iter().all(|other| other.0 != before && other.1 != after) {
            paired.push((before, after));
        }
    }
    paired.into_iter().find(|pair| pair.0 == position).map(|pair| pair.1)
}

/// What a statement assigns to or calls says more about which it is than the rest does.
fn likeness(old: &str, new: &str) -> f64 {
    let [old_head, new_head] = [old, new].map(|line| {
        let head = line.split(['=', '(']).next().unwrap_or_default();
        head.trim_end_matches(|c: char| c == ' ' || "+-*/".contains(c))
    });
    f64::from(old_head == new_head) + strsim::sorensen_dice(old, new)
}

impl Followed {
    pub(crate) fn nearest(self) -> usize {
        let (Followed::Kept(at) | Followed::Changed(at) | Followed::Gone(at)) = self;
        at
    }
}

impl Anchor {
    pub(crate) fn new(function: &Linked, points: &[Point], position: usize) -> Anchor {
        let steps = quote(function, points).into();
        Anchor { declaration: function.code.name.clone(), steps, position }
    }

    /// `None` if the function has no steps.
    pub(crate) fn among(&self, function: &Linked, points: &[Point]) -> Option<Followed> {
        (!points.is_empty()).then(|| follow(&self.steps, self.position, &quote(function, points)))
    }

    /// The same step, under the name that its declaration had in an older version.
    pub(crate) fn before_renaming(&self, old: &Code, newest: &[Code]) -> Option<Anchor> {
        if old.functions_of(&self.declaration).next().is_some() {
            return None;
        }
        let is_gone = |name| newest.iter().all(|code| code.functions_of(name).next().is_none());
        let former = old.functions().find(|&id| {
            let function = old.function(id);
            is_gone(&function.code.name) && quote(function, old.points(id)) == *self.steps
        })?;
        Some(Anchor { declaration: old.function(former).code.name.clone(), ..self.clone() })
    }

    /// The step in each function that is made from the declaration, and whether it is still there
    /// and not only the nearest.
    pub(crate) fn find<'a>(
        &'a self,
        code: &'a Code,
    ) -> impl Iterator<Item = (FunctionId, &'a Point, bool)> {
        code.functions_of(&self.declaration).filter_map(|id| {
            let found = self.among(code.function(id), code.points(id))?;
            Some((id, &code.points(id)[found.nearest()], !matches!(found, Followed::Gone(_))))
        })
    }
}

/// The first line of a piece of a function's source.
pub(crate) fn first_line(function: &Linked, site: Site) -> &str {
    function.source.text(site).split(['\r', '\n']).next().unwrap_or_default().trim_end()
}

fn quote(function: &Linked, points: &[Point]) -> Vec<String> {
    points.iter().map(|point| first_line(function, point.site).to_owned()).collect()
}
