//! Saves and recordings, given to the game of the stored samples.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use runs_analysis::{Database, GameSettings, compile_game};
use runs_ir::Game;
use runs_runtime::{Build, Engine, Replay, ReplayError, ReplayFrom, Runner, Save};
use serde_json::Value as Json;
use tempfile::NamedTempFile;

use super::files_in;

static FLEET: LazyLock<Game> = LazyLock::new(|| {
    let mut db = Database::default();
    let file =
        db.add_lone_file("game.runs", &files_in("test-data/formats/fleet", ".runs").concat());
    let (tick, init) = (Some("tick".into()), Some("setup".into()));
    let settings = GameSettings { tick, init, tick_budget: 10_000, ..GameSettings::default() };
    compile_game(&db, file.package(&db), &settings).unwrap()
});

/// With its hash, a save would refuse nearly every change to its state.
pub(super) fn saves() -> Vec<Vec<u8>> {
    let folders = ["test-data/formats", "test-data/formats/kitchen"].into_iter();
    let files = folders.flat_map(|folder| files_in(folder, ".json"));
    let saves =
        files.map(|it| it.parse::<Json>().unwrap()).filter(|it| it["format"] == "runs-save");
    let with_and_without_hash = |mut save: Json| {
        let whole = save.to_string();
        save["hash"].take();
        [whole, save.to_string(), format!("{save:#}")]
    };
    saves.flat_map(with_and_without_hash).map(Vec::from).collect()
}

pub(super) fn check_save(bytes: &[u8]) -> bool {
    let file = file_of(bytes);
    let Ok(save) = Save::read(file.path()) else { return false };
    let (mut runner, _) = Runner::start_from(build(), &save);
    _ = runner.tick();
    for save in [save, runner.save()] {
        save.write(file.path()).unwrap();
        assert_eq!(Save::read(file.path()).unwrap().state(), save.state());
    }
    true
}

pub(super) fn recordings() -> Vec<Vec<u8>> {
    files_in("test-data/formats", ".jsonl").into_iter().map(Vec::from).collect()
}

pub(super) fn check_recording(bytes: &[u8]) -> bool {
    let file = file_of(bytes);
    _ = replay(file.path(), ReplayFrom::LastReload);
    replay(file.path(), ReplayFrom::Start).is_ok()
}

/// Goes on past ticks that differ, and then looks back.
fn replay(path: &Path, from: ReplayFrom) -> Result<(), ReplayError> {
    let (mut replay, mut runner) = Replay::start(path, build(), from)?;
    _ = replay.check(&runner, None);
    while replay.prepare(&mut runner)? {
        let fault = runner.tick().err();
        _ = replay.check(&runner, fault.as_ref());
    }
    let first = *runner.history().start();
    runner.rewind(first).unwrap();
    Ok(replay.rewind(Some(first))?)
}

fn build() -> Build {
    Build::new(FLEET.clone(), Engine::Interpreter).unwrap()
}

fn file_of(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}
