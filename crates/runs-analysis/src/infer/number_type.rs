//! `type` declarations: the numbers that a game defines.

use std::ops::RangeInclusive;
use std::sync::Arc;

use runs_text::suggest::did_you_mean;
use runs_value::{Bits, Encoding, Number, Repr, Type};

use super::InferenceContext;
use crate::diagnostic::{Code, Problem};
use crate::hir::Annotation;
use crate::items::NAME_SITE;

const INTEGER_KEYS: [&str; 5] =
    ["width", "complement", "encoding", "fraction_bits", "binary_point"];

/// Each key of a float, with what it says for binary64 and for binary32.
const FLOAT_KEYS: [(&str, [&str; 2]); 8] = [
    ("format", ["ieee754"; 2]),
    ("storage_width", ["64", "32"]),
    ("compute_width", ["64", "32"]),
    ("significand", ["53", "24"]),
    ("exponent", ["11", "8"]),
    ("rounding", ["nearest_ties_to_even"; 2]),
    ("intermediate_rounding", ["per_operation"; 2]),
    ("subnormals", ["enabled"; 2]),
];

impl InferenceContext<'_> {
    pub(super) fn number_type(&mut self, keys: &[Annotation]) -> Option<Type> {
        let real: Vec<_> = INTEGER_KEYS.into_iter().chain(FLOAT_KEYS.map(|(key, _)| key)).collect();
        self.check_keys(keys, &real);
        self.distinct(keys.iter().filter(|key| real.contains(&&*key.key.name)), |key| &key.key);
        if find(keys, "format").is_some() {
            return self.float_type(keys);
        }
        // A misspelt `width` has been pointed out, and is plainly meant.
        let misspelt = || keys.iter().find(|key| did_you_mean(&key.key.name, ["width"]).is_some());
        let Some(width) = find(keys, "width").or_else(misspelt) else {
            let message = "a `type` needs a `width:` from 2 to 32, or `format: ieee754`";
            self.report(Problem::new(Code::BadDeclaration, NAME_SITE, message));
            return None;
        };
        let width = self.whole_number(width, 2..=32)?;
        let fraction_bits = match (find(keys, "fraction_bits"), find(keys, "binary_point")) {
            (Some(bits), _) => self.whole_number(bits, 0..=width)?,
            (None, Some(point)) => {
                Some(self.whole_number(point, 0..=width)?).filter(|&n| n != width - 1).unwrap_or(0)
            }
            (None, None) => 0,
        };
        let encoding = match find(keys, "complement").or(find(keys, "encoding")) {
            None => Encoding::TwosComplement,
            Some(key) => {
                match key.text.trim_end_matches("complement").trim_end_matches(['-', '_', ' ']) {
                    "twos" => Encoding::TwosComplement,
                    "ones" => Encoding::OnesComplement,
                    _ => return self.unsupported(key, "`ones` or `twos`"),
                }
            }
        };
        let repr = Repr::Bits(Bits { width, encoding, fraction_bits });
        Some(Type::Number(Number { repr, declared: Some(Arc::new(self.name.clone())) }))
    }

    fn float_type(&mut self, keys: &[Annotation]) -> Option<Type> {
        let given = FLOAT_KEYS.iter().filter_map(|(key, values)| Some((find(keys, key)?, values)));
        let sizes = given.clone().find(|(_, [double, single])| double != single);
        let is_single = sizes.is_some_and(|(key, [_, single])| key.text == *single);
        match given
            .into_iter()
            .find(|(key, values)| plain(&key.text) != plain(values[usize::from(is_single)]))
        {
            None => Some(Type::number(if is_single { Repr::Float32 } else { Repr::Float64 })),
            Some((key, values)) => {
                let only =
                    "a float is IEEE binary32 or binary64, rounded to nearest after each operation";
                self.unsupported(key, &format!("`{}` here: {only}", values[usize::from(is_single)]))
            }
        }
    }

    fn whole_number(&mut self, key: &Annotation, range: RangeInclusive<u32>) -> Option<u32> {
        let number = key.text.parse().ok().filter(|number| range.contains(number));
        number.or_else(|| {
            self.unsupported(
                key,
                &format!("a whole number from {} to {}", range.start(), range.end()),
            )
        })
    }

    fn unsupported<T>(&mut self, key: &Annotation, allowed: &str) -> Option<T> {
        let message = format!("`{}:` must be {allowed}", key.key.name);
        self.report(Problem::new(Code::Unsupported, key.site, message));
        None
    }
}

fn find<'a>(keys: &'a [Annotation], name: &str) -> Option<&'a Annotation> {
    keys.iter().find(|annotation| annotation.key.name == name)
}

/// One spelling for `nearest_ties_to_even`, `nearest-even` and the like.
fn plain(value: &str) -> String {
    value.to_lowercase().replace(['-', '_', ' '], "").replace("tiesto", "")
}
