//! The lexer. No token spans lines and no error is reported here, so the free text of an annotation
//! can be lexed like everything else.

use rowan::{TextRange, TextSize};

use crate::SyntaxKind::{self, *};
use crate::literal;

pub(crate) const BOM: &str = "\u{feff}";

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub kind: SyntaxKind,
    pub range: TextRange,
}

pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut offset = 0;
    // `;` is a token in `[0; 64]`, and a foreign comment anywhere else.
    let mut open_lists = 0u32;
    std::iter::from_fn(move || {
        let rest = text.get(offset..).filter(|rest| !rest.is_empty())?;
        let (kind, len) = match rest.as_bytes() {
            _ if offset == 0 && rest.starts_with(BOM) => (Whitespace, BOM.len()),
            [b';', ..] if open_lists > 0 => (Semicolon, 1),
            _ => token(rest),
        };
        match kind {
            LBracket => open_lists += 1,
            RBracket => open_lists = open_lists.saturating_sub(1),
            _ => {}
        }
        let range = TextRange::at(text_size(offset), text_size(len));
        offset += len;
        Some(Token { kind, range })
    })
}

/// Offsets fit in 32 bits because longer texts are refused before they are lexed.
pub(crate) fn text_size(offset: usize) -> TextSize {
    TextSize::new(offset as u32)
}

fn token(rest: &str) -> (SyntaxKind, usize) {
    let bytes = rest.as_bytes();
    match bytes {
        [b' ' | b'\t', ..] => (Whitespace, span(bytes, |byte| matches!(byte, b' ' | b'\t'))),
        [b'\r', b'\n', ..] => (Newline, 2),
        [b'\r' | b'\n', ..] => (Newline, 1),
        [b'#' | b';', ..] | [b'/', b'/', ..] => (Comment, span(bytes, within_line)),
        [b'"', ..] => (Str, string(bytes)),
        [b'0'..=b'9', ..] => {
            let len = number(rest);
            (literal::number_kind(&rest[..len]), len)
        }
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => match word(rest) {
            0 => (Unknown, rest.ceil_char_boundary(1)),
            len => (SyntaxKind::of_word(&rest[..len]), len),
        },
        _ => punctuation(bytes),
    }
}

fn punctuation(bytes: &[u8]) -> (SyntaxKind, usize) {
    match bytes {
        [b'>', b'>', b'>', b'=', ..] => (OtherEq, 4),
        [b'>', b'>', b'>', ..] => (Rotr, 3),
        [b'>', b'>', b'=', ..] | [b'<', b'<', b'=', ..] | [b'+', b'+', b'=', ..] => (OtherEq, 3),
        [b'%' | b'&' | b'|' | b'^', b'=', ..] => (OtherEq, 2),
        [b'>', b'>', ..] => (Shr, 2),
        [b'<', b'<', ..] => (Shl, 2),
        [b'+', b'+', ..] => (PlusPlus, 2),
        [b'&', b'&', ..] => (AmpAmp, 2),
        [b'|', b'|', ..] => (PipePipe, 2),
        [b'.', b'.', ..] => (DotDot, 2),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'=', b'=', ..] => (EqEq, 2),
        [b'!', b'=', ..] => (NotEq, 2),
        [b'<', b'=', ..] => (LtEq, 2),
        [b'>', b'=', ..] => (GtEq, 2),
        [b'+', b'=', ..] => (PlusEq, 2),
        [b'-', b'=', ..] => (MinusEq, 2),
        [b'*', b'=', ..] => (StarEq, 2),
        [b'/', b'=', ..] => (SlashEq, 2),
        _ => (single(bytes[0]), 1),
    }
}

fn single(byte: u8) -> SyntaxKind {
    match byte {
        b'(' => LParen,
        b')' => RParen,
        b'[' => LBracket,
        b']' => RBracket,
        b'{' => LBrace,
        b'}' => RBrace,
        b',' => Comma,
        b':' => Colon,
        b'.' => Dot,
        b'?' => Question,
        b'+' => Plus,
        b'-' => Minus,
        b'*' => Star,
        b'/' => Slash,
        b'%' => Percent,
        b'&' => Amp,
        b'^' => Caret,
        b'|' => Pipe,
        b'~' => Tilde,
        b'<' => Lt,
        b'>' => Gt,
        b'=' => Eq,
        b'!' => Bang,
        _ => Unknown,
    }
}

/// Letters of any script stay in one word, so that `größe` is one mistake and not three.
fn word(rest: &str) -> usize {
    rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())
}

/// Takes in whatever letters follow the digits, so that `12px` is one malformed number.
fn number(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let mut len = word(rest);
    if let [b'.', b'0'..=b'9', ..] = bytes[len..] {
        len += 1 + word(&rest[len + 1..]);
    }
    if !rest.starts_with("0x")
        && let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[len - 1..]
    {
        len += 1 + word(&rest[len + 1..]);
    }
    len
}

fn string(bytes: &[u8]) -> usize {
    let mut len = 1;
    loop {
        match bytes[len..] {
            [b'"', ..] => return len + 1,
            [b'\\', b'"' | b'\\', ..] => len += 2,
            [byte, ..] if within_line(byte) => len += 1,
            _ => return len,
        }
    }
}

fn within_line(byte: u8) -> bool {
    !matches!(byte, b'\r' | b'\n')
}

fn span(bytes: &[u8], keep: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !keep(byte)).unwrap_or(bytes.len())
}
