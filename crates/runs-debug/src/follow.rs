//! Finding a line or a step of one version of the source in another.

use std::hash::Hash;
use std::sync::Arc;

use runs_ir::{DeclName, FunctionId, Linked, Site};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::outline::{Code, Point};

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

pub(crate) fn follow<T: Hash + Ord>(old: &[T], position: usize, new: &[T]) -> Followed {
    let changes = capture_diff_slices(Algorithm::Patience, old, new);
    let change = changes.iter().map(|it| it.as_tag_tuple()).find(|it| it.1.contains(&position));
    let (tag, from, to) = change.expect("a diff covers all of the old");
    let counterpart = to.start + position - from.start;
    match tag {
        DiffTag::Equal => Followed::Kept(counterpart),
        _ if counterpart < to.end => Followed::Changed(counterpart),
        _ => Followed::Gone(to.end.min(new.len().saturating_sub(1))),
    }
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
