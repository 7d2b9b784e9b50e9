//! Guessing what a misspelt name was meant to be.

/// The candidate that is nearest to `written`, if one is near enough to be a slip of the hand.
/// A prefix that is missing or wrong counts as a small slip.
pub fn near_miss<T: AsRef<str>>(
    written: &str,
    candidates: impl IntoIterator<Item = T>,
) -> Option<T> {
    let (prefix, name) = split(written);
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

/// Which letters and digits a name has, whatever their case. Comparing these rules out most of a
/// large package's names at almost no cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Letters(u64);

impl Letters {
    pub fn of(name: &str) -> Letters {
        let bit = |letter: char| 1 << letter.to_digit(36).unwrap_or(36);
        Letters(split(name).1.chars().map(bit).fold(0, |all, bit| all | bit))
    }

    /// How many of these the other name lacks.
    pub fn lacking_in(self, other: Letters) -> usize {
        (self.0 & !other.0).count_ones() as usize
    }
}

/// A quick test that every near miss of `written` passes.
pub(crate) fn may_be_near(written: &str) -> impl Fn(Letters) -> bool + use<> {
    let (own, allowed) = (Letters::of(written), slips_allowed(split(written).1));
    move |other| own.lacking_in(other).max(other.lacking_in(own)) <= allowed
}

fn slips_allowed(name: &str) -> usize {
    name.len().div_ceil(4).min(3)
}

fn split(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or(("", name))
}
