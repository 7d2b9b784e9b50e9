//! Diagnoses the damage that copying from a web page does to YAML, which the YAML parser's own
//! errors would not explain.

use runs_analysis::Code;

use crate::yaml::YamlError;

/// Finds a key that only belongs inside an item, in a file whose lines all start in one column.
pub(super) fn unindented(text: &str) -> Option<YamlError> {
    const INNER_KEYS: [&str; 8] = [
        "default:",
        "visibility:",
        "preconditions:",
        "effects:",
        "source:",
        "target:",
        "guard:",
        "rename:",
    ];
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
    let lines: Vec<_> =
        lines.filter(|line| !matches!(line.trim().chars().next(), None | Some('#'))).collect();
    let indentation = |line: &str| line.len() - line.trim_start().len();
    if lines.iter().any(|line| indentation(line) != indentation(lines[0])) {
        return None;
    }
    let first_item = lines.iter().position(|line| line.trim_start().starts_with("- "))?;
    let (line, key) = lines[first_item..]
        .iter()
        .map(|line| line.trim_start())
        .find_map(|line| Some((line, INNER_KEYS.into_iter().find(|key| line.starts_with(key))?)))?;
    let start = line.as_ptr().addr() - text.as_ptr().addr();
    let message = format!(
        "this Score has lost its indentation, as happens when one is pasted from a web page: \
         `{key}` and the like must be indented under the item that they belong to"
    );
    Some(YamlError { code: Code::Syntax, range: start..start + key.len(), message })
}

/// Finds one where YAML's layout wants a space: in indentation, or after a `-` or a `:`.
pub(super) fn no_break_space(text: &str) -> Option<YamlError> {
    let (start, space) = text
        .match_indices('\u{a0}')
        .find(|&(at, _)| text[..at].trim_end_matches(' ').ends_with(['\n', '\r', '-', ':']))?;
    let message = "this is a no-break space, as web pages have, and YAML needs a plain one";
    Some(YamlError {
        code: Code::Syntax,
        range: start..start + space.len(),
        message: message.into(),
    })
}
