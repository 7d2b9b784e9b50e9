//! The machines that code is made for.

use std::sync::LazyLock;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};

use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    /// This very processor, and this process's memory.
    Here,
}

impl Target {
    pub(crate) fn isa(self) -> Result<OwnedTargetIsa, Error> {
        static HERE: LazyLock<Result<OwnedTargetIsa, Error>> =
            LazyLock::new(|| Target::Here.make());
        HERE.clone()
    }

    fn make(self) -> Result<OwnedTargetIsa, Error> {
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ] {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        let processor = cranelift_native::builder().map_err(Error::backend)?;
        processor.finish(settings::Flags::new(flags)).map_err(Error::backend)
    }
}
