//! A token-level mutator. Its changes often leave a text well formed, which changes to single bytes
//! seldom do.

use fastrand::Rng;

/// Where numbers overflow, and where sizes meet a limit.
const EDGES: &str = "0 1 2 -1 31 32 33 63 64 65 255 256 65536 1073741824 2147483647 2147483648 \
                     4294967295 4294967296 9223372036854775807 9223372036854775808 \
                     18446744073709551615 18446744073709551616 0.5 1e39 1e999";

/// Changes one word, sign or line of `text`. What is put in comes from `donor`.
pub(crate) fn mutate(text: &[u8], donor: &[u8], rng: &mut Rng) -> Vec<u8> {
    let cut = if rng.u8(..4) == 0 { lines } else { words };
    let (mut pieces, given) = (cut(text), cut(donor));
    let visible = (0..pieces.len()).filter(|&at| pieces[at] != b" ");
    let Some(at) = rng.choice(Vec::from_iter(visible)) else { return donor.to_vec() };
    let old = pieces[at];
    let alike = given.into_iter().filter(|new| *new != old && class(new[0]) == class(old[0]));
    let new = rng.choice(alike.collect::<Vec<_>>()).unwrap_or_default();
    match rng.u8(..8) {
        0 => _ = pieces.remove(at),
        1 => pieces.insert(at, new),
        2..6 if old[0].is_ascii_digit() => {
            pieces[at] = rng.choice(Vec::from_iter(EDGES.split(' '))).unwrap_or("").as_bytes();
        }
        _ => pieces[at] = new,
    }
    pieces.concat()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

fn words(text: &[u8]) -> Vec<&[u8]> {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let is_in_sign = |byte: u8| class(byte) == Class::Operator;
    text.chunk_by(|&a, &b| is_in_word(a) && is_in_word(b) || is_in_sign(a) && is_in_sign(b))
        .collect()
}

#[derive(PartialEq)]
enum Class {
    Name,
    Number,
    Operator,
    Space,
    Other,
}

fn class(first: u8) -> Class {
    match first {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => Class::Name,
        b'0'..=b'9' => Class::Number,
        b' ' | b'\t' | b'\r' | b'\n' => Class::Space,
        _ if b"+-*/%<>=!&|^~".contains(&first) => Class::Operator,
        _ => Class::Other,
    }
}
