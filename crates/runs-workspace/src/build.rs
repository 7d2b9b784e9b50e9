//! Compiles a package's game, its view, a test or one call to IR, with the settings in its manifest.

use indexmap::IndexSet;
use runs_analysis::{
    Code, CompileError, Diagnostic, GameSettings, Package, Test, compile_call, compile_game,
    compile_test, compile_view, parse, tick_of,
};
use runs_ir::{EntryPoint, Game};

use crate::diagnostics::sort;
use crate::{PackageInfo, Snapshot};

pub(crate) const BAD_MANIFEST: &str = "a manifest has errors";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct BuildError {
    pub message: String,
    /// The errors that prevent the build. If there are none, the requested name is wrong.
    pub diagnostics: Vec<Diagnostic>,
}

impl Snapshot {
    /// The package's game. `entry` names another tick, which runs without the game's `init` and
    /// `reload`.
    pub fn game(&self, package: Package, entry: Option<&str>) -> Result<Game, BuildError> {
        let mut settings = self.settings(package);
        if let Some(entry) = entry {
            let own = tick_of(&self.db, package, settings.tick.as_deref());
            if own.is_ok() && own != tick_of(&self.db, package, Some(entry)) {
                (settings.init, settings.reload) = (None, None);
            }
            settings.tick = Some(entry.into());
        }
        self.build(package, || compile_game(&self.db, package, &settings))
    }

    /// The package's view, if its manifest names one.
    pub fn view(&self, package: Package, game: &Game) -> Result<Option<EntryPoint>, BuildError> {
        let compile = |name: String| {
            self.build(package, || compile_view(&self.db, package, &game.tick, &name))
        };
        self.settings(package).view.map(compile).transpose()
    }

    /// One call of a Processor or a sub-Network, with lists sized for these inputs.
    pub fn call(
        &self,
        package: Package,
        name: &str,
        inputs: &serde_json::Value,
    ) -> Result<EntryPoint, BuildError> {
        let budget = self.settings(package).tick_budget;
        self.build(package, || compile_call(&self.db, package, name, inputs, budget))
    }

    /// The package's `test` of that title.
    pub fn test(&self, package: Package, title: &str) -> Result<Test, BuildError> {
        self.build(package, || compile_test(&self.db, package, title))
    }

    /// The manifest's `[game]`, or the defaults.
    pub fn settings(&self, package: Package) -> GameSettings {
        let manifest = self.info(package).and_then(|info| info.manifest.as_ref());
        manifest.map(|manifest| manifest.game.clone()).unwrap_or_default()
    }

    fn build<T>(
        &self,
        package: Package,
        compile: impl FnOnce() -> Result<T, CompileError>,
    ) -> Result<T, BuildError> {
        let packages = self.with_dependencies(package);
        let problems = packages.iter().flat_map(|info| &info.problems);
        let mut diagnostics: Vec<_> = problems.filter(|it| it.is_error()).cloned().collect();
        diagnostics.extend(packages.iter().take(1).flat_map(|it| self.replacement_diagnostics(it)));
        let mut manifests = packages.iter().filter_map(|info| info.manifest.as_ref());
        if manifests.any(|manifest| diagnostics.iter().any(|it| it.location.file == manifest.file))
        {
            return Err(self.build_error(package, BAD_MANIFEST.into(), diagnostics));
        }
        let error = match compile() {
            Ok(built) => return Ok(built),
            Err(error) => error,
        };
        let mut message = error.to_string();
        match error {
            CompileError::Source(errors) => diagnostics.extend(errors),
            CompileError::BadEntry { name, reason } => {
                let manifest = self.info(package).and_then(|info| info.manifest.as_ref());
                if let Some(diagnostic) =
                    manifest.and_then(|it| it.entry_point_error(name.as_deref(), &reason))
                {
                    diagnostics.push(diagnostic);
                    message = BAD_MANIFEST.into();
                } else {
                    let cause = match &name {
                        Some(name) => self.ignored_declaration(package, name),
                        None => self.ignored_network(package),
                    };
                    message.extend(cause.map(|cause| format!("\n  {cause}")));
                }
                diagnostics.extend(self.syntax_errors(package));
            }
        }
        Err(self.build_error(package, message, diagnostics))
    }

    /// The error for a package that these diagnostics keep from being used.
    pub fn build_error(
        &self,
        package: Package,
        message: String,
        mut diagnostics: Vec<Diagnostic>,
    ) -> BuildError {
        diagnostics.iter_mut().for_each(|it| self.add_ignore_note(package, it));
        sort(&mut diagnostics);
        BuildError { message, diagnostics }
    }

    /// These may be why a declaration was not found.
    fn syntax_errors(&self, package: Package) -> impl Iterator<Item = Diagnostic> {
        let files = package.files(&self.db).iter();
        let broken = files.filter(|&&file| !parse(&self.db, file).errors().is_empty());
        broken
            .flat_map(|&file| self.file_diagnostics(file))
            .filter(|it| matches!(it.code, Code::Syntax | Code::Unsupported | Code::LimitExceeded))
    }

    /// The package and its transitive dependencies, breadth first.
    pub(crate) fn with_dependencies(&self, package: Package) -> Vec<&PackageInfo> {
        let mut seen = IndexSet::from([package]);
        let mut infos = Vec::new();
        while let Some(info) = seen.get_index(infos.len()).and_then(|&next| self.info(next)) {
            seen.extend(&info.dependencies);
            infos.push(info);
        }
        infos
    }
}
