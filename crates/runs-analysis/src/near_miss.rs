//! Guessing what a misspelt name was meant to be.

/// Comparing two names takes time in proportion to the product of their lengths.
pub(crate) const LONGEST_MISSPELT: usize = 128;

/// The candidate that is nearest to `written`, if one is near enough to be a slip of the hand.
/// A prefix that is missing or wrong counts as a small slip.
pub fn near_miss<T: AsRef<str>>(
    written: &str,
    candidates: impl IntoIterator<Item = T>,
) -> Option<T> {
    let (prefix, name) = split(written);
    if name.len() > LONGEST_MISSPELT {
        return None;
    }
    let allowed = slips_allowed(name);
    let name = name.to_lowercase();
    let distance = |candidate: &str| {
        let (other_prefix, other) = split(candidate);
        if candidate == written || other.len().abs_diff(name.len()) > allowed {
            return None;
        }
        let edits = strsim::osa_distance(&name, &other.to_lowercase());
        (edits <= allowed && edits < name.len()).then_some((edits, prefix != other_prefix))
    };
    candidates
        .into_iter()
        .filter_map(|candidate| Some((distance(candidate.as_ref())?, candidate)))
        .min_by(|(a, x), (b, y)| a.cmp(b).then_with(|| x.as_ref().cmp(y.as_ref())))
        .map(|(_, candidate)| candidate)
}

pub(crate) fn slips_allowed(name: &str) -> usize {
    name.len().div_ceil(4).min(3)
}

/// The prefix, which may be empty, and the rest.
pub(crate) fn split(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or(("", name))
}
