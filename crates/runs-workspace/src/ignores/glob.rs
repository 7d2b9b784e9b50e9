//! Translates git's pattern syntax to that of the `ignore` crate. They differ in braces, runs of
//! `*` and character classes.

use std::collections::BTreeSet;

/// The crate's equivalent of a line of `.gitignore`. `None` if the line is malformed.
pub(super) fn from_git_pattern(line: &str) -> Option<String> {
    let (mut glob, mut rest) = (String::new(), line);
    while let Some(character) = next(&mut rest) {
        match character {
            '\\' => glob.extend([character, next(&mut rest)?]),
            '{' | '}' => glob.extend(['\\', character]),
            '*' if rest.starts_with("**") => {}
            '[' => glob += &character_class(&mut rest)?,
            _ => glob.push(character),
        }
    }
    Some(glob)
}

/// Parses a class, after its `[`. Git allows escapes, names such as `[:digit:]` and reversed
/// ranges, and the crate does not, so the class is expanded to a list of its members.
fn character_class(rest: &mut &str) -> Option<String> {
    let is_negated = rest.starts_with(['!', '^']);
    *rest = &rest[usize::from(is_negated)..];
    let (mut members, mut range_start) = (BTreeSet::new(), None);
    let ascii = || '\x01'..='\x7f';
    while members.is_empty() || !rest.starts_with(']') {
        let named = rest.strip_prefix("[:").and_then(|it| it.split_once(']'));
        let named = named.and_then(|(name, after)| Some((name.strip_suffix(':')?, after)));
        if let Some((name, after)) = named {
            members.extend(ascii().filter(named_class(name)?).filter(|it| *it != '/'));
            (*rest, range_start) = (after, None);
        } else if let Some(start) = range_start.take()
            && let Some(after) = rest.strip_prefix('-').filter(|it| !it.starts_with(']'))
        {
            *rest = after;
            let range = start..=unescaped(rest)?;
            members.extend(ascii().filter(|it| range.contains(it) && *it != '/'));
        } else {
            range_start = Some(unescaped(rest)?);
            members.extend(range_start);
        }
    }
    next(rest);
    // To be plain members, `]` must come first, `-` last, and neither `!` nor `^` first. No name has a NUL.
    let [first, last] = [']', '-'].map(|it| String::from_iter(members.take(&it)));
    let negation = if is_negated { "!" } else { "" };
    Some(format!("[{negation}{first}\0{}{last}]", String::from_iter(members)))
}

fn named_class(name: &str) -> Option<fn(&char) -> bool> {
    Some(match name {
        "alnum" => char::is_ascii_alphanumeric,
        "alpha" => char::is_ascii_alphabetic,
        "blank" => |it| matches!(it, ' ' | '\t'),
        "cntrl" => char::is_ascii_control,
        "digit" => char::is_ascii_digit,
        "graph" => char::is_ascii_graphic,
        "lower" => char::is_ascii_lowercase,
        "print" => |it| !it.is_ascii_control(),
        "punct" => char::is_ascii_punctuation,
        "space" => char::is_ascii_whitespace,
        "upper" => char::is_ascii_uppercase,
        "xdigit" => char::is_ascii_hexdigit,
        _ => return None,
    })
}

fn unescaped(rest: &mut &str) -> Option<char> {
    next(rest).and_then(|character| if character == '\\' { next(rest) } else { Some(character) })
}

fn next(rest: &mut &str) -> Option<char> {
    let character = rest.chars().next()?;
    *rest = &rest[character.len_utf8()..];
    Some(character)
}
