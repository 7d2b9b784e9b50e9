//! Does what `docs/tutorial.md` says, and checks that it goes as the page shows.
//!
//! A block that names a file is added to that file, or applied to it if it is a `diff`. In what is
//! shown as printed, `...` stands for any text.

use serde_json::json;

use crate::support::dap::Dap;
use crate::support::page::Page;
use crate::support::{Outcome, Project, RunningCommand};

const TUTORIAL: &str = include_str!("../../../../docs/tutorial.md");
const SHOWN_RELAY: &str = "ws://127.0.0.1:7447";

struct Reader {
    project: Project,
    page: Option<Page>,
    relay: Option<(RunningCommand, String)>,
    release: String,
}

#[test]
fn the_tutorial_goes_as_it_says() {
    let project = Project::new(&[]);
    let mut reader = Reader { project, page: None, relay: None, release: String::new() };
    for block in TUTORIAL.split("\n```").skip(1).step_by(2) {
        let (label, body) = block.split_once('\n').unwrap();
        match label.split_once(' ') {
            None => exchanges(body, "$ runs ").for_each(|(line, shown)| reader.run(line, &shown)),
            Some(("text", "debug")) => reader.debug(body),
            Some(("diff", path)) => reader.patch(path, body),
            Some((_, path)) => reader.append(path, body),
        }
    }
    // The player was started before there was a score to draw.
    let mut page = reader.page.unwrap();
    page.wait_until(|shown| shown["scenes"][0]["texts"].to_string().contains("Caught"));
    assert_eq!(reader.project.run(&["fmt", "--check"]).status, 0);
}

impl Reader {
    fn append(&self, path: &str, text: &str) {
        let is_there = self.project.root.join(path).exists();
        let before = if is_there { self.project.read(path) + "\n" } else { String::new() };
        self.project.save(path, format!("{before}{text}\n"));
    }

    fn patch(&self, path: &str, diff: &str) {
        let without = |mark| -> String {
            let lines = diff.lines().filter(|line| !line.starts_with(mark));
            lines.map(|line| format!("{}\n", &line[1..])).collect()
        };
        self.project.edit(path, &without('+'), &without('-'));
    }

    fn run(&mut self, line: &str, shown: &str) {
        let printed = match line {
            "play" => self.page.insert(Page::play(&self.project, &[])).url.clone(),
            "relay" => {
                let mut relay = self.project.start(&["relay", "--port", "0"]);
                let url = relay.receive_line();
                self.relay = Some((relay, url));
                return;
            }
            _ => self.run_to_its_end(line),
        };
        assert_is_as_shown(&printed, shown);
    }

    fn run_to_its_end(&mut self, line: &str) -> String {
        let (words, quoted) = line.split_once(" '").unzip();
        let words = words.unwrap_or(line).split(' ').map(|word| match word {
            SHOWN_RELAY => &self.relay.as_ref().unwrap().1,
            "nevent1..." => &self.release,
            _ => word,
        });
        let args = Vec::from_iter(words.chain(quoted.map(|it| it.trim_end_matches('\''))));
        let outcome = Outcome::of(self.project.command(&args).env("RUNS_KEY_PASSWORD", "secret"));
        assert_eq!(outcome.status, i32::from(outcome.stdout.contains("FAILED")), "{outcome:#?}");
        if outcome.stdout.starts_with("nevent1") {
            self.release = outcome.stdout.trim().into();
        }
        (outcome.stderr + &outcome.stdout).replace('\\', "/")
    }

    fn debug(&self, console: &str) {
        let mut debugger = Dap::start(&self.project);
        debugger.launch(json!({ "program": ".", "stopOnEntry": true }));
        debugger.run();
        for (line, shown) in exchanges(console, "> ") {
            match line.starts_with(":goto") {
                true => _ = debugger.command(line),
                false => assert_is_as_shown(&debugger.value(line), &shown),
            }
        }
        debugger.disconnect();
    }
}

/// Each line that is typed at the prompt, with the lines below it.
fn exchanges<'a>(block: &'a str, prompt: &'a str) -> impl Iterator<Item = (&'a str, String)> {
    assert!(block.starts_with(prompt), "{block}");
    let mut lines = block.lines().peekable();
    std::iter::from_fn(move || {
        let typed = &lines.next()?[prompt.len()..];
        let below = std::iter::from_fn(|| lines.next_if(|line| !line.starts_with(prompt)));
        Some((typed, Vec::from_iter(below).join("\n")))
    })
}

#[track_caller]
fn assert_is_as_shown(printed: &str, shown: &str) {
    // The marks tie the first piece to the start, and the last to the end.
    let (text, pattern) = (format!("\0{}\0", printed.trim_end()), format!("\0{shown}\0"));
    let rest = pattern.split("...").try_fold(&*text, |rest, it| Some(rest.split_once(it)?.1));
    assert!(rest.is_some(), "the tutorial shows\n{shown}\nin place of\n{printed}");
}
