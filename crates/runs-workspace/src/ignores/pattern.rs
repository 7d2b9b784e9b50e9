//! Where git's patterns differ from those of the `ignore` crate.

/// Git has these between brackets, as in `[[:digit:]]`.
const CLASSES: [(&str, &str); 12] = [
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:blank:]", " \t"),
    ("[:cntrl:]", "\x01-\x1f\x7f"),
    ("[:digit:]", "0-9"),
    ("[:graph:]", "\"-~!"),
    ("[:lower:]", "a-z"),
    ("[:print:]", " -~"),
    ("[:punct:]", ":-@[-`{-~!-."),
    ("[:space:]", " \t\n\r"),
    ("[:upper:]", "A-Z"),
    ("[:xdigit:]", "0-9a-fA-F"),
];

/// The line that means to the crate what this one means to git, for which a brace is only a brace.
pub(super) fn as_glob(line: &str) -> String {
    let mut glob = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => glob.extend([character].into_iter().chain(characters.next())),
            '{' | '}' => glob.extend(['\\', character]),
            _ => glob.push(character),
        }
    }
    CLASSES.iter().fold(glob, |glob, (name, members)| glob.replace(name, members))
}
