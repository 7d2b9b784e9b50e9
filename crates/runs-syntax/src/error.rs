//! Syntax errors, and the text edits that fix them.

use rowan::TextRange;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub range: TextRange,
    pub code: ErrorCode,
    /// One sentence that says what is wrong.
    pub message: String,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorCode {
    Syntax,
    Unsupported,
    LimitExceeded,
}

/// Edits that fix an error. They are in order and do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<TextEdit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub range: TextRange,
    pub new_text: String,
}

impl ErrorCode {
    /// The stable name that diagnostics show.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Unsupported => "unsupported",
            Self::LimitExceeded => "limit-exceeded",
        }
    }
}

impl SyntaxError {
    pub(crate) fn new(range: TextRange, message: impl Into<String>) -> Self {
        Self { range, code: ErrorCode::Syntax, message: message.into(), help: None, fix: None }
    }

    pub(crate) fn code(self, code: ErrorCode) -> Self {
        Self { code, ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn fix(
        self,
        title: impl Into<String>,
        edits: impl IntoIterator<Item = (TextRange, impl Into<String>)>,
    ) -> Self {
        let edits = edits.into_iter().map(|(range, new)| TextEdit { range, new_text: new.into() });
        Self { fix: Some(Fix { title: title.into(), edits: edits.collect() }), ..self }
    }

    /// Offers `new` in place of the text that the error points at.
    pub(crate) fn replace_with(self, new: &str) -> Self {
        let range = self.range;
        self.fix(format!("Write `{}`", new.trim()), [(range, new)])
    }

    /// Offers to delete the text that the error points at.
    pub(crate) fn remove(self) -> Self {
        let range = self.range;
        self.fix("Remove it", [(range, "")])
    }
}
