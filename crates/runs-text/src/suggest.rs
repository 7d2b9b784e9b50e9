//! Did-you-mean suggestions, ranked by edit distance (optimal string alignment).

/// Comparing two names takes time in proportion to the product of their lengths.
pub const MAX_NAME_LENGTH: usize = 128;

/// The candidate that is nearest to `written`, if one is near enough to be a typo.
/// A prefix that is missing or wrong counts as a small one.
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
    let distance = |candidate: &str| {
        let (other_prefix, other) = split_prefix(candidate);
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

pub fn max_edit_distance(name: &str) -> usize {
    name.len().div_ceil(4).min(3)
}

/// The prefix, which may be empty, and the rest.
pub fn split_prefix(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or(("", name))
}
