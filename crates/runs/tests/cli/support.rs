//! Temporary projects, and running the binary in them.

pub(crate) mod dap;
pub(crate) mod lsp;
pub(crate) mod page;
mod scene;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::Value as Json;

/// Only a hang takes this long.
const DEADLINE: Duration = Duration::from_secs(120);

/// A folder whose name has spaces, accents and brackets, with a `RUNS_HOME` beside it.
pub(crate) struct Project {
    pub root: PathBuf,
    scratch: tempfile::TempDir,
}

/// How a run of the binary ended.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The binary while it runs, spoken to in lines. Dropping it ends the process.
pub(crate) struct RunningCommand {
    child: Child,
    stdin: Option<ChildStdin>,
    lines: mpsc::Receiver<String>,
}

#[track_caller]
pub(crate) fn wait_until(awaited: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < DEADLINE, "it never came about that {awaited}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Project {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("mon jeu [été]");
        fs::create_dir(&root).unwrap();
        let project = Project { root, scratch };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Writes in place, making folders as needed.
    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Saves as most editors do, by renaming a new file over the old.
    pub(crate) fn save(&self, path: &str, contents: impl AsRef<[u8]>) {
        let draft = format!("{path}.tmp");
        self.write(&draft, contents);
        fs::rename(self.root.join(draft), self.root.join(path)).unwrap();
    }

    /// Saves the file with one piece of its text replaced.
    #[track_caller]
    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no `{old}`");
        self.save(path, text.replacen(old, new, 1));
    }

    /// Depends on a new package in `../lib`, whose `extra:BONUS` is 0.
    pub(crate) fn add_library(&self) {
        self.write("../lib/runs.toml", "[package]\nprefix = \"lib\"\n");
        self.write("../lib/bonus.runs", "const BONUS = 0\n");
        self.edit("runs.toml", "[game]", "[dependencies]\nextra = { path = \"../lib\" }\n[game]");
    }

    /// The binary, in this folder, with colour left to the terminal. `RUNS_BINARY` names one to
    /// try in place of the one that cargo built.
    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let binary = std::env::var_os("RUNS_BINARY");
        let mut command = Command::new(binary.unwrap_or(env!("CARGO_BIN_EXE_runs").into()));
        command.args(args).current_dir(&self.root).env("RUNS_HOME", self.home());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env_remove("RUNS_SECRET_KEY");
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    pub(crate) fn start(&self, args: &[&str]) -> RunningCommand {
        let mut child =
            self.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            stdout.lines().try_for_each(|line| sender.send(line.ok()?).ok())
        });
        RunningCommand { stdin: child.stdin.take(), child, lines }
    }
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Outcome { status: output.status.code().expect("no signal ended it"), stdout, stderr }
    }

    /// What was printed, which must be one JSON value, after checking the exit status.
    #[track_caller]
    pub(crate) fn json(&self, status: i32) -> Json {
        assert_eq!(self.status, status, "{self:#?}");
        self.stdout.parse().unwrap()
    }

    /// Checks that there was no result, and that stderr gave this reason.
    #[track_caller]
    pub(crate) fn refused(&self, status: i32, reason: &str) {
        let is_as_expected = self.stdout.is_empty() && self.stderr.contains(reason);
        assert!(
            self.status == status && is_as_expected,
            "wanted {status} and `{reason}`: {self:#?}"
        );
    }
}

impl RunningCommand {
    pub(crate) fn send(&mut self, line: impl AsRef<[u8]>) {
        let stdin = self.stdin.as_mut().unwrap();
        stdin.write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    #[track_caller]
    pub(crate) fn receive(&mut self) -> Json {
        self.receive_line().parse().unwrap()
    }

    #[track_caller]
    pub(crate) fn receive_line(&mut self) -> String {
        self.lines.recv_timeout(DEADLINE).expect("a line comes")
    }

    #[track_caller]
    pub(crate) fn ask(&mut self, line: impl AsRef<[u8]>) -> Json {
        self.send(line);
        self.receive()
    }

    /// As [`RunningCommand::finish`], after Ctrl-C.
    #[cfg(unix)]
    pub(crate) fn interrupt(self) -> i32 {
        let kill = format!("kill -INT {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self.finish()
    }

    /// Ends the input, checks that nothing more is printed, and gives the exit status.
    #[track_caller]
    pub(crate) fn finish(mut self) -> i32 {
        self.stdin = None;
        assert_eq!(self.lines.recv_timeout(DEADLINE), Err(RecvTimeoutError::Disconnected));
        self.child.wait().unwrap().code().expect("no signal ended it")
    }
}

impl Drop for RunningCommand {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
