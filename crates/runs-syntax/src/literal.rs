//! Validates and decodes number and string literals.

use std::ops::Range;

use crate::SyntaxKind;

pub(crate) enum StringError {
    Unclosed,
    UnknownEscape(Range<usize>),
}

/// The kind of a token that starts with a digit, which is `Unknown` if it is malformed.
pub(crate) fn number_kind(text: &str) -> SyntaxKind {
    let (digits, radix) = split_radix(text);
    if are_digits(digits, radix) {
        return SyntaxKind::IntNumber;
    }
    let (text, kind) = match text.strip_suffix("fx") {
        Some(text) => (text, SyntaxKind::FixedNumber),
        None => (text, SyntaxKind::FloatNumber),
    };
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    let well_formed = [whole, fraction, exponent].iter().all(|part| are_digits(part, 10));
    if well_formed { kind } else { SyntaxKind::Unknown }
}

pub(crate) fn split_radix(text: &str) -> (&str, u32) {
    match text.as_bytes() {
        [b'0', b'x', ..] => (&text[2..], 16),
        [b'0', b'o', ..] => (&text[2..], 8),
        [b'0', b'b', ..] => (&text[2..], 2),
        _ => (text, 10),
    }
}

/// The text that a string token stands for.
pub(crate) fn unescape(token: &str) -> Result<String, StringError> {
    let mut value = String::new();
    let mut chars = token.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        value.push(match c {
            '"' => return Ok(value),
            '\\' => match chars.next() {
                Some((_, 'n')) => '\n',
                Some((_, 't')) => '\t',
                Some((_, c @ ('"' | '\\'))) => c,
                Some((next, c)) => return Err(StringError::UnknownEscape(at..next + c.len_utf8())),
                None => break,
            },
            _ => c,
        });
    }
    Err(StringError::Unclosed)
}

fn are_digits(text: &str, radix: u32) -> bool {
    text.split('_').all(|group| !group.is_empty() && group.chars().all(|c| c.is_digit(radix)))
}
