//! The confirmation prompt before publishing.

use std::io::{self, IsTerminal};

use crate::commons::refusal;

/// Fails unless the user confirms. With no terminal, as in a script, it does not ask.
pub(super) fn prompt() -> anyhow::Result<()> {
    if !io::stdin().is_terminal() && !io::stderr().is_terminal() {
        return Ok(());
    }
    anstream::eprint!("Publish it? [y/N] ");
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 {
        anstream::eprintln!();
    }
    match &*answer.trim().to_lowercase() {
        "y" | "yes" => Ok(()),
        _ => Err(refusal("nothing was sent; `--yes` publishes without asking".into())),
    }
}
