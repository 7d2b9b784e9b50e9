//! Expected values: how they are written and compared.

use serde_json::Value as Json;

/// JSON in which a key, or a string of one word, needs no quotes.
pub(crate) fn relaxed_json(text: &str) -> serde_json::Result<Json> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut strict, mut in_string) = (String::new(), false);
    for piece in text.split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        let is_name = word.starts_with(char::is_alphabetic);
        if is_name && !in_string && !["true", "false", "null"].contains(&word) {
            strict += &format!("\"{word}\"{}", &piece[word.len()..]);
        } else {
            strict += piece;
        }
        in_string ^= strict.ends_with('"') && piece.ends_with('"') && !strict.ends_with("\\\"");
    }
    serde_json::from_str(&strict)
}

/// An expected object may leave out keys. Integers are compared in full, and floats bit for bit.
pub(crate) fn matches(want: &Json, got: &Json) -> bool {
    match (want, got) {
        (Json::Object(want), Json::Object(got)) => {
            want.iter().all(|(key, want)| got.get(key).is_some_and(|got| matches(want, got)))
        }
        (Json::Array(want), Json::Array(got)) => {
            want.len() == got.len() && want.iter().zip(got).all(|(want, got)| matches(want, got))
        }
        (Json::Number(want), Json::Number(got)) => match (want.as_i128(), got.as_i128()) {
            (Some(want), Some(got)) => want == got,
            _ => want.as_f64().map(f64::to_bits) == got.as_f64().map(f64::to_bits),
        },
        _ => want == got,
    }
}
