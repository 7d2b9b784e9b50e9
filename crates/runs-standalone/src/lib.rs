//! The `main` of a standalone game, as `runs build` makes one.
//!
//! The `runs` binary carries this as a static library, and links it to a game's object file. It is
//! the runtime with no compiler, so it reads, prints and faults exactly as `runs run` does.

#![expect(unsafe_code, reason = "the game's code and its description come from the linker")]

use std::error::Error;
use std::ffi::c_int;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use clap::Parser;
use runs_ir::{EntryPoint, Machine};
use runs_native::{Loaded, Root};
use runs_runtime::{
    Build, Engine, FaultReport, GameMetadata, HEADLESS_HISTORY_CAP, InputLines, LoadError,
    ReportExtras, Runner, Script, StartError,
};
use serde_json::Map;

/// Reading and printing a value recurse as deep as its type.
const STACK_BYTES: usize = 64 << 20;

unsafe extern "C" {
    /// The tick, and `init` if the game has one.
    static runs_roots: [Option<Root>; 2];
    /// JSON, ended by a zero byte.
    static runs_description: std::ffi::c_char;
}

static GAME: LazyLock<GameMetadata> = LazyLock::new(|| {
    // SAFETY: The object file defines it so, and nothing changes it.
    let json = unsafe { std::ffi::CStr::from_ptr(&raw const runs_description) };
    GameMetadata::from_json(json.to_bytes()).expect("`runs build` wrote it")
});

/// Runs a RUNS game with no window, and prints its state.
#[derive(Parser)]
struct Args {
    /// How many ticks to run. The default is as many as `--inputs` has
    #[arg(long, value_name = "N", required_unless_present_any = ["stdio", "inputs"])]
    ticks: Option<u64>,
    /// One JSON object a line, one line a tick
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// What `init` gets, if it asks for a `seed`
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run one tick for each line of standard input, and print a line for each
    #[arg(long, conflicts_with_all = ["ticks", "inputs"])]
    stdio: bool,
}

#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    let args = Args::parse();
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        args.run().unwrap_or_else(|error| {
            eprintln!("error: {error}");
            2
        })
    });
    worker.expect("a thread can be started").join().expect("the game does not panic")
}

impl Args {
    /// Gives the exit status.
    fn run(self) -> Result<c_int, Box<dyn Error>> {
        let build = Build::new(GAME.game.clone(), Engine::Linked(load))?;
        let mut runner = match Runner::start_with_seed(build, self.seed) {
            Err(StartError::Init(report)) => {
                report.print(io::stdout(), Path::new(""), Map::new())?;
                return Ok(status(report.fault));
            }
            started => started?,
        };
        runner.set_history_cap(HEADLESS_HISTORY_CAP);
        if !self.stdio {
            let mut script = Script::open(self.inputs.as_deref(), self.ticks)?;
            let mut extras = ReportExtras::default();
            while extras.fault.is_none() && script.prepare()? {
                extras.fault = script.tick(&mut runner)?;
            }
            runner.print(io::stdout(), Path::new(""), &extras)?;
            return Ok(status(extras.fault));
        }
        io::stdout().write_all(b"{\"event\":\"ready\"}\n")?;
        for line in InputLines::new(io::stdin().lock()) {
            let extras = runner.answer(&line?);
            runner.print(io::stdout(), Path::new(""), &extras)?;
        }
        Ok(0)
    }
}

/// Finds the linked code for an entry.
fn load(entry: &EntryPoint) -> Result<Box<dyn Machine>, LoadError> {
    // The runtime loads only the game's own entries.
    let is_tick = Arc::ptr_eq(&entry.program, &GAME.game.tick.program);
    let tables = if is_tick { &GAME.tick } else { GAME.init.as_ref().expect("it is `init`") };
    // SAFETY: One run of the code generator made the code, its tables and the entry's types. The
    // object file defines the roots so, and nothing changes them.
    let loaded = unsafe {
        let root = runs_roots[usize::from(!is_tick)].expect("each entry has code");
        Loaded::new(entry.clone(), tables.clone(), root)
    };
    Ok(Box::new(loaded.ok_or(LoadError::OutOfMemory)?))
}

/// Shows the fault that has ended the run, if there is one.
fn status(fault: Option<FaultReport>) -> c_int {
    fault.inspect(|fault| eprintln!("{}", fault.render(Path::new("")))).map_or(0, |_| 3)
}
