//! `runs dap`, driven over stdio.

mod backwards;
mod breakpoints;
mod cards;
mod conditions;
mod data;
mod editing;
mod embedded;
mod faults;
mod launch;
mod playing;
mod properties;
mod protocol;
mod reloading;
mod stepping;
mod tests;
mod values;
mod view;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::dap::Dap;

const FLEET: &str = include_str!("dap/fleet.runs");

const FLEET_MANIFEST: &str = r#"
[package]
prefix = "fleet"
version = "0.1.0"

[dependencies]
parts = { path = "../parts" }

[game]
init = "muster"
"#;

const PARTS: &str = "\
const FLOOR: int32 = 0

processor drain
  inputs:
    fuel: int32
    cost: int32
  outputs:
    left: int32

  output left = max(fuel - cost, FLOOR)
";

/// A game on disk, and the source that its tests mostly stop in.
struct Game {
    project: Project,
    program: PathBuf,
    file: PathBuf,
    text: String,
}

impl Game {
    /// A package with an `init`, a dependency and every kind of phase.
    fn fleet() -> Game {
        Game::fleet_saved_as(FLEET)
    }

    fn fleet_saved_as(text: &str) -> Game {
        let project = Project::new(&[
            ("fleet/runs.toml", FLEET_MANIFEST),
            ("fleet/fleet.runs", text),
            ("parts/runs.toml", "[package]\nprefix = \"parts\"\nversion = \"0.1.0\"\n"),
            ("parts/parts.runs", PARTS),
            ("inputs.jsonl", "{\"cost\": 3}\n"),
        ]);
        let (program, file) = (project.root.join("fleet"), project.root.join("fleet/fleet.runs"));
        Game { project, program, file, text: text.into() }
    }

    fn lone(text: &str) -> Game {
        let project = Project::new(&[("game.runs", text), ("inputs.jsonl", "")]);
        let file = project.root.join("game.runs");
        Game { project, program: file.clone(), file, text: text.into() }
    }

    /// The one line that holds this text.
    #[track_caller]
    fn line(&self, text: &str) -> usize {
        let mut lines = (1..).zip(self.text.lines()).filter(|(_, line)| line.contains(text));
        let (Some((line, _)), None) = (lines.next(), lines.next()) else {
            panic!("`{text}` is not on exactly one line")
        };
        line
    }

    fn adapter(&self) -> Dap {
        Dap::start(&self.project)
    }

    /// The arguments of `launch`, with these added.
    fn arguments(&self, mut more: Value) -> Value {
        let keys = more.as_object_mut().unwrap();
        keys.entry("program").or_insert(json!(self.program));
        keys.entry("inputs").or_insert(json!(self.project.root.join("inputs.jsonl")));
        more
    }

    fn launch(&self, more: Value) -> Dap {
        let mut dap = self.adapter();
        dap.launch(self.arguments(more));
        dap
    }

    /// Stops the first time that the line with this text is reached, and leaves no breakpoint.
    #[track_caller]
    fn stop_at(&self, text: &str) -> Dap {
        let mut dap = self.launch(json!({ "ticks": 3 }));
        dap.set_breakpoints(&self.file, &[self.line(text)]);
        assert_eq!(dap.run().line, self.line(text));
        dap.set_breakpoints(&self.file, &[]);
        dap
    }

    /// What `runs run` prints.
    fn plain_run(&self, ticks: u64) -> Value {
        let (program, ticks) = (self.program.to_str().unwrap(), ticks.to_string());
        self.project.run(&["run", program, "--inputs", "inputs.jsonl", "--ticks", &ticks]).json(0)
    }
}
