//! The text of a function after each pass, for `runs build --emit` and for snapshot tests.

use std::fmt::{self, Display};

/// One function, as a pass left it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dump {
    pub function: String,
    pub pass: &'static str,
    pub text: String,
}

/// Collects dumps, or does nothing if it is disabled, as it is by default.
#[derive(Default)]
pub(crate) struct Dumps(Option<Vec<Dump>>);

impl Dumps {
    pub(crate) fn enabled() -> Dumps {
        Dumps(Some(Vec::new()))
    }

    pub(crate) fn is_enabled(&self) -> bool {
        self.0.is_some()
    }

    /// Records nothing if the pass left the function as it was.
    pub(crate) fn record(&mut self, function: &str, pass: &'static str, code: &dyn Display) {
        let Some(dumps) = &mut self.0 else { return };
        let text = code.to_string();
        if dumps.last().is_none_or(|last| last.function != function || last.text != text) {
            dumps.push(Dump { function: function.to_owned(), pass, text });
        }
    }

    pub(crate) fn into_vec(self) -> Vec<Dump> {
        self.0.unwrap_or_default()
    }
}

impl Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "; {}, after {}\n{}", self.function, self.pass, self.text)
    }
}
