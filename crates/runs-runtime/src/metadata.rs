//! The metadata that a standalone program embeds: a game's types, sources and tables. The same
//! toolchain writes it and reads it, so it needs no version.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use runs_ir::{
    EntryPoint, Function, FunctionKind, Game, HostValue, LIST_PACKAGE, LinkedFunction, Program,
    SourceMap,
};
use runs_native::Tables;
use runs_text::SourceFile;
use runs_value::{DeclName, Region, TypeTable};
use serde::{Deserialize, Serialize};

pub struct GameMetadata {
    /// Once read back, its functions have only what a fault's report tells of them.
    pub game: Game,
    pub tick: Tables,
    pub init: Option<Tables>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    tick: StoredEntry,
    init: Option<StoredEntry>,
    tick_rate: f64,
    host_values: Vec<(String, HostValue)>,
    produced: Vec<String>,
    files: Vec<(PathBuf, Arc<str>)>,
}

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    types: TypeTable,
    budget: u64,
    functions: Vec<StoredFunction>,
    tables: Tables,
}

#[derive(Serialize, Deserialize)]
struct StoredFunction {
    name: String,
    kind: FunctionKind,
    is_in_list_package: bool,
    file: usize,
    ranges: Arc<[Range<u32>]>,
}

impl GameMetadata {
    /// A path below `base` is given relative to it, and any other by its folder and its name.
    pub fn into_json(self, base: &Path) -> Result<Vec<u8>, String> {
        let GameMetadata { game, tick, init } = self;
        let mut files = IndexMap::new();
        let mut store = |(entry, tables): (&EntryPoint, Tables)| -> Result<_, String> {
            let function = |LinkedFunction { code, source, .. }: &LinkedFunction| StoredFunction {
                name: code.name.to_string(),
                kind: code.kind,
                is_in_list_package: code.name.package == LIST_PACKAGE,
                file: files.insert_full(source.file.path.clone(), source.file.text.clone()).0,
                ranges: source.ranges.clone(),
            };
            let functions = entry.program.functions.iter().map(function).collect();
            let types = TypeTable::with_defaults(Region::ALL.map(|region| entry.ty(region)))?;
            Ok(StoredEntry { types, budget: entry.budget, functions, tables })
        };
        let stored = Stored {
            tick: store((&game.tick, tick))?,
            init: game.init.as_ref().zip(init).map(store).transpose()?,
            tick_rate: game.tick_rate,
            host_values: game
                .host_values
                .iter()
                .map(|(it, kind)| (it.to_string(), *kind))
                .collect(),
            produced: game.produced.iter().map(ToString::to_string).collect(),
            files: files.into_iter().map(|(path, text)| (shortened(&path, base), text)).collect(),
        };
        serde_json::to_vec(&stored).map_err(|error| error.to_string())
    }

    pub fn from_json(json: &[u8]) -> Result<GameMetadata, String> {
        let stored: Stored = serde_json::from_slice(json).map_err(|error| error.to_string())?;
        let files =
            stored.files.into_iter().map(|(path, text)| Arc::new(SourceFile { path, text }));
        let files: Vec<_> = files.collect();
        let function = |StoredFunction { name, kind, is_in_list_package, file, ranges }| {
            let package = if is_in_list_package { LIST_PACKAGE } else { "" };
            let name = DeclName { package: package.into(), qualified: name.into() };
            let (locals, inputs, outputs, callees, bindings, body) = Default::default();
            let code = Function { name, kind, locals, inputs, outputs, callees, bindings, body };
            let source = SourceMap { file: files[file].clone(), ranges };
            LinkedFunction { code: Arc::new(code), callees: Vec::new(), source }
        };
        let restore = |StoredEntry { types, budget, functions, tables }| -> Result<_, String> {
            let [requires, state, produces] = types.resolve()?;
            let functions = functions.into_iter().map(function).collect();
            let program = Arc::new(Program { functions });
            Ok((EntryPoint { program, requires, state, produces, budget }, tables))
        };
        let (tick, tick_tables) = restore(stored.tick)?;
        let (init, init_tables) = stored.init.map(restore).transpose()?.unzip();
        let game = Game {
            tick,
            init,
            reload: None,
            tick_rate: stored.tick_rate,
            host_values: stored
                .host_values
                .into_iter()
                .map(|(it, kind)| (it.into(), kind))
                .collect(),
            produced: stored.produced.into_iter().map(Into::into).collect(),
        };
        Ok(GameMetadata { game, tick: tick_tables, init: init_tables })
    }
}

fn shortened(path: &Path, base: &Path) -> PathBuf {
    let above = path.ancestors().nth(2).unwrap_or(Path::new(""));
    path.strip_prefix(base).or_else(|_| path.strip_prefix(above)).unwrap_or(path).into()
}
