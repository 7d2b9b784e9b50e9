//! Did-you-mean suggestions, ranked by edit distance (optimal string alignment), ignoring case.
//!
//! [`closest`] takes its threshold as a parameter. [`did_you_mean`] applies the one for names.

/// Comparing two names takes time in proportion to the product of their lengths.
pub const MAX_NAME_LENGTH: usize = 128;

/// Which of several equally close candidates is chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TieBreak {
    First,
    Alphabetical,
}

/// The candidate with the least edit distance from `written`, among those that are within their
/// own `max_distance` of it.
pub fn closest<T: AsRef<str>>(
    written: &str,
    candidates: impl IntoIterator<Item = T>,
    max_distance: impl Fn(&str) -> usize,
    tie_break: TieBreak,
) -> Option<T> {
    let written = written.to_lowercase();
    let score = |candidate: &str| distance_within(&written, candidate, max_distance(candidate));
    lowest_scoring(candidates, score, tie_break)
}

/// The name that `written` is most likely a typo for, if any is close enough. Prefixes are left
/// out of the distance, and a matching one breaks a tie.
pub fn did_you_mean<T: AsRef<str>>(
    written: &str,
    candidates: impl IntoIterator<Item = T>,
) -> Option<T> {
    let (prefix, name) = split_prefix(written);
    if name.len() > MAX_NAME_LENGTH {
        return None;
    }
    let allowed = max_edit_distance(name);
    let name = name.to_lowercase();
    let score = |candidate: &str| {
        let (other_prefix, other) = split_prefix(candidate);
        if candidate == written || other.len().abs_diff(name.len()) > allowed {
            return None;
        }
        let edits = distance_within(&name, other, allowed)?;
        (edits < name.len()).then_some((edits, prefix != other_prefix))
    };
    lowest_scoring(candidates, score, TieBreak::Alphabetical)
}

/// The threshold of [`did_you_mean`].
pub fn max_edit_distance(name: &str) -> usize {
    name.len().div_ceil(4).min(3)
}

/// The prefix, which may be empty, and the rest.
pub fn split_prefix(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or(("", name))
}

fn distance_within(lowercase: &str, candidate: &str, max_distance: usize) -> Option<usize> {
    // Each letter that is lacking takes an edit. That rules most candidates out far sooner, and the
    // parser asks this of every key that could be a misspelt section.
    let letters = candidate.chars().flat_map(char::to_lowercase);
    if letters.filter(|&letter| !lowercase.contains(letter)).count() > max_distance {
        return None;
    }
    let distance = strsim::osa_distance(lowercase, &candidate.to_lowercase());
    (distance <= max_distance).then_some(distance)
}

fn lowest_scoring<T: AsRef<str>, Score: Ord>(
    candidates: impl IntoIterator<Item = T>,
    score: impl Fn(&str) -> Option<Score>,
    tie_break: TieBreak,
) -> Option<T> {
    let scored = candidates.into_iter().filter_map(|it| Some((score(it.as_ref())?, it)));
    let lowest = scored.min_by(|(a, x), (b, y)| match tie_break {
        TieBreak::First => a.cmp(b),
        TieBreak::Alphabetical => a.cmp(b).then_with(|| x.as_ref().cmp(y.as_ref())),
    });
    lowest.map(|(_, candidate)| candidate)
}
