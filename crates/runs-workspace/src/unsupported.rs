//! Diagnostics for files in notations of RUNS or MAPS that this toolchain does not read.

use std::path::Path;

use runs_analysis::{Code, Diagnostic};

use crate::disk;

struct Notation {
    suffix: &'static str,
    message: &'static str,
    help: &'static str,
    /// Other programs use the suffix too, so a package may well hold such a file.
    is_common: bool,
}

const NOTATIONS: [Notation; 3] = [
    Notation {
        suffix: ".net",
        message: "a `.net` file is written in a later, experimental form of RUNS, which is not the \
                  language that this toolchain reads",
        help: "RUNS 1.0 wires Processors with `phases:` in `.runs` files",
        is_common: true,
    },
    Notation {
        suffix: ".maps",
        message: "a `.maps` file is written in a later notation of MAPS, which is not supported",
        help: "this toolchain reads MAPS 0.1, whose Scores are YAML in `*.maps.yaml` files",
        is_common: false,
    },
    Notation {
        suffix: ".maps.yml",
        message: "a `.maps.yml` file is not read as a Score",
        help: "end its name in `.maps.yaml`",
        is_common: false,
    },
];

/// The error for a file that was asked for by name, if it is in a notation that is not read.
pub fn unsupported_notation(path: &Path) -> Option<Diagnostic> {
    Some(notation_of(path)?.at(path, Code::Unsupported))
}

/// The diagnostic for such a file in a folder. It is an error only if the folder has nothing else
/// to read.
pub(crate) fn in_folder(path: &Path, has_nothing_else: bool) -> Option<Diagnostic> {
    let notation = notation_of(path).filter(|it| has_nothing_else || !it.is_common)?;
    Some(notation.at(path, if has_nothing_else { Code::Unsupported } else { Code::Unused }))
}

fn notation_of(path: &Path) -> Option<&'static Notation> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    NOTATIONS.iter().find(|notation| name.ends_with(notation.suffix) && !path.is_dir())
}

impl Notation {
    fn at(&self, path: &Path, code: Code) -> Diagnostic {
        let problem = Diagnostic::new(code, disk::file_start(path), self.message);
        Diagnostic { help: Some(self.help.into()), ..problem }
    }
}
