//! `runs eval`: calls one Processor or sub-Network, with JSON for inputs and outputs.

use std::path::PathBuf;

use anyhow::Context;
use runs_runtime::{Call, CallError, without_bom};
use serde_json::json;

use crate::output::{self, Status};
use crate::project::{self, EngineChoice};

/// Call one Processor or sub-Network, and print its outputs
#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// What to call, such as `arcade:burn`
    name: String,
    /// An object with a key for each input. Those left out take their defaults
    #[arg(long, value_name = "JSON", default_value = "{}")]
    inputs: String,
    #[command(flatten)]
    engine: EngineChoice,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let inputs = runs_files::json::from_str(without_bom(&self.inputs))
            .context("`--inputs` is not JSON")?;
        let (workspace, package) = project::open_code(&self.path)?;
        let mut call = Call::new(workspace.call(package, &self.name, &inputs)?, self.engine.get())?;
        match call.run(&inputs) {
            Ok(outputs) => {
                output::print_json(&runs_value::json::write(&call.entry().produces, &outputs))?;
                Ok(Status::Success)
            }
            Err(CallError::Fault(fault)) => {
                output::print_json(&json!({ "fault": fault.to_json(output::current_dir()) }))?;
                anstream::eprintln!("{}", fault.render(output::current_dir()));
                Ok(Status::Faulted)
            }
            Err(CallError::Inputs(error)) => {
                Err(error).with_context(|| format!("`--inputs` does not suit `{}`", self.name))
            }
        }
    }
}
