//! Shows the commons' progress as a bar on the terminal.

use std::cell::RefCell;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use runs_commons::Progress;

pub(super) fn observer() -> impl Fn(Progress) {
    let current = RefCell::new(None);
    move |progress| match progress {
        Progress::Step { doing, done, total } => {
            current.borrow_mut().get_or_insert_with(|| bar(doing, total)).set_position(done as u64);
        }
        Progress::Idle => _ = current.take(),
        Progress::Warning(warning) => crate::output::warn(warning),
    }
}

fn bar(doing: &'static str, total: usize) -> ProgressBar {
    let template = if total == 0 { "{msg:>10}..." } else { "{msg:>10} [{bar:30}] {pos}/{len}" };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::new(total as u64).with_style(style.progress_chars("=> "));
    let bar = bar.with_message(doing).with_finish(ProgressFinish::AndClear);
    bar.tick();
    bar
}
