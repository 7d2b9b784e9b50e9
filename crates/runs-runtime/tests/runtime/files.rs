//! Saves and recordings: old ones, cut ones and damaged ones.

use std::fs;
use std::path::{Path, PathBuf};

use runs_runtime::{Build, Engine, Replay, ReplayFrom, Runner, Save};
use serde_json::json;

use crate::{Driver, FLEET, compile, fleet_with};

pub(crate) fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data/formats").join(name)
}

/// The game of the samples. It does each thing that a recording has a line for.
fn play_sample(recording: &Path) -> Runner {
    let mut runner = Runner::start_with_seed(compile(FLEET, Engine::Jit), 42).unwrap();
    runner.record(recording).unwrap();
    let radio = json!({"text": "é\n", "gain": 0.1, "channels": [-7], "band": "flying", "on": true});
    for inputs in [json!({}), json!({"thrust": 3, "radio": radio}), json!({"thrust": 3})] {
        runner.set_inputs(&inputs).unwrap();
        runner.tick().unwrap();
    }
    runner.edit("ships[1].target", &json!(9)).unwrap();
    runner.edit("log", &json!(["saved"])).unwrap();
    runner.reload(compile(FLEET, Engine::Jit)).unwrap();
    (0..2).for_each(|_| runner.tick().unwrap());
    runner.rewind(4).unwrap();
    runner.set_inputs(&json!({"thrust": 0})).unwrap();
    runner.tick().unwrap_err();
    runner.set_inputs(&json!({"thrust": -2})).unwrap();
    runner.tick().unwrap();
    runner.stop_recording().unwrap();
    runner
}

/// The game at the recording's end, and how many ticks and faults were checked on the way.
pub(crate) fn replay(
    path: &Path,
    build: Build,
) -> Result<(Runner, usize), Box<dyn std::error::Error>> {
    let (mut replay, mut runner) = Replay::open(path, build, ReplayFrom::Start)?;
    let mut checked = 0;
    while replay.prepare(&mut runner)? {
        let fault = runner.tick().err();
        replay.check(&runner, fault.as_ref())?;
        checked += 1;
    }
    Ok((runner, checked))
}

#[test]
fn the_samples_open_and_match() {
    let folder = tempfile::tempdir().unwrap();
    let now_and_next = |runner: &mut Runner| {
        let now = runner.report().into_json("".as_ref());
        runner.tick().unwrap();
        (runner.seed(), now, runner.report().into_json("".as_ref()))
    };
    let expected = now_and_next(&mut play_sample(&folder.path().join("run")));
    for version in 1..=2 {
        let recording = sample(&format!("recording-{version}.jsonl"));
        let (replayed, checked) = replay(&recording, compile(FLEET, Engine::Jit)).unwrap();
        let save = Save::read(&sample(&format!("save-{version}.json"))).unwrap();
        let (loaded, migration) = Runner::start_from(compile(FLEET, Engine::Interpreter), &save);
        assert_eq!((checked, migration), (7, Default::default()));
        for mut other in [replayed, loaded] {
            assert_eq!(now_and_next(&mut other), expected);
        }
    }
}

/// `view:text` has more fields than it had when these were made.
#[test]
fn a_recording_of_a_state_with_text_in_it_still_replays() {
    let source = fs::read_to_string(sample("labels/game.runs")).unwrap();
    let recording = sample("labels/recording-1.jsonl");
    let (_, checked) = replay(&recording, compile(&source, Engine::Interpreter)).unwrap();
    assert_eq!(checked, 3);
    let other = compile(&source.replace("size = 12", "size = 13"), Engine::Interpreter);
    let error = replay(&recording, other).err().unwrap().to_string();
    assert!(error.contains("first differs at tick 1"), "{error}");
}

/// Each was saved when `speed` had been renamed, and its name had come into use again.
#[test]
fn the_samples_know_which_renames_they_have_had() {
    let source = fs::read_to_string(sample("renamed/game.runs")).unwrap();
    for version in 1..=2 {
        let save = Save::read(&sample(&format!("renamed/save-{version}.json"))).unwrap();
        let (runner, _) = Runner::start_from(compile(&source, Engine::Interpreter), &save);
        let expected = json!({"top_speed": 300, "speed": 7, "job": "wizard"});
        assert_eq!(runner.report().state.to_json(), expected);
    }
}

#[test]
fn the_keys_of_a_save_may_come_in_any_order() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut json: serde_json::Value =
        fs::read_to_string(sample("save-2.json")).unwrap().parse().unwrap();
    json.sort_all_objects();
    fs::write(&file, format!("{json:#}")).unwrap();
    assert_eq!(
        Save::read(file.path()).unwrap().state(),
        Save::read(&sample("save-2.json")).unwrap().state()
    );
}

/// If this fails, the format has changed and needs a new version.
#[test]
fn what_is_written_is_what_the_newest_samples_hold() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["recording-2.jsonl", "save-2.json"];
    let [recording, save] = names.map(|name| folder.path().join(name));
    play_sample(&recording).save().write(&save).unwrap();
    for name in names {
        let read = |path: PathBuf| fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert_eq!(read(folder.path().join(name)), read(sample(name)));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2, "no draft is left");
}

#[test]
fn a_recording_cut_at_any_byte_opens_up_to_there() {
    let whole = fs::read_to_string(sample("recording-2.jsonl")).unwrap().replace("\r\n", "\n");
    let game = compile(FLEET, Engine::Interpreter).game().clone();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cut");
    let ends: Vec<_> = whole.match_indices('\n').map(|(end, _)| end).zip(whole.lines()).collect();
    for length in 0..=whole.len() {
        fs::write(&path, &whole.as_bytes()[..length]).unwrap();
        let outcome = replay(&path, Build::new(game.clone(), Engine::Interpreter).unwrap());
        let complete = ends.iter().filter(|(end, _)| *end <= length);
        let ticks =
            complete.filter(|(_, it)| it.starts_with("{\"tick") || it.starts_with("{\"fault"));
        match outcome {
            Ok((_, checked)) => assert_eq!(checked, ticks.count(), "{length} bytes"),
            Err(error) => assert!(length < ends[0].0 && error.to_string().contains("cut short")),
        }
    }
}

#[test]
fn a_save_loads_into_a_changed_game_as_a_reload_does() {
    let changed = fleet_with(&[
        ("    log: string[max: 2]\n", "    diary: string[1]\n      was: log\n"),
        ("  idle\n  flying", "  flying\n  idle\n  docked"),
        ("target: uint8?", "target: float"),
        ("  on: bool\n", ""),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let mut reloaded = play_sample(&folder.path().join("run"));
    let expected = reloaded.reload(compile(&changed, Engine::Jit)).unwrap();
    let mut game = Driver::start(&changed, Engine::Jit);
    assert_eq!(game.runner.load(&Save::read(&sample("save-1.json")).unwrap()), expected);
    assert_eq!(game.state(), reloaded.report().state.to_json());
    assert_eq!((&game.state()["diary"], game.runner.history()), (&json!(["saved"]), 5..=5));
}

#[test]
fn a_damaged_file_is_refused_with_the_cause() {
    let saves = [
        (r#""version":"#, r#""version":9"#, "and this `runs` reads up to version 2"),
        (r#""tick":5"#, r#""tick":5,"tick":6"#, r#"the key "tick" is repeated"#),
        (
            r#""target":9"#,
            r#""target":9,"target":9"#,
            "`state.ships[1].target`: the key is repeated",
        ),
        (r#""target":9"#, r#""target":[9]"#, "expected a number (`uint8`), found an array"),
        (
            r#"["saved"]"#,
            r#"["a","b","c"]"#,
            "`state.log`: expected a length of at most 2, found 3",
        ),
        ("runs-save", "other", "it is not a RUNS save"),
        (r#""tick":5,"#, "", "missing field `tick`"),
        (r#""tick":5"#, r#""tick":18446744073709551615"#, "`tick` is too large"),
        ("saved", "saVed", "does not match its `hash`"),
        (r#""name":"scout","#, "", "`state.ships[0].name`: it is missing"),
        (r#""target":9"#, r#""target":999"#, "`state.ships[1].target`: 999 is out of range"),
        (r#""width":18"#, r#""width":0"#, "no number has this size"),
        (r#"["idle","flying"]"#, "[]", "an enum needs members"),
        (r#""element":0"#, r#""element":99"#, "a part is not an earlier entry"),
        (r#""name":"gain""#, r#""name":"text""#, "two fields have one name"),
        ("}\n", "", "it is cut short"),
        (r#""seed""#, "seed", "it is damaged"),
    ];
    let recordings = [
        (r#""version":"#, r#""version":7"#, "a recording of version 7"),
        (r#""format":"runs-recording","#, "", "it is not a RUNS recording"),
        (r#""thrust":3"#, r#""thrust":3,"thrust":3"#, r#"the key "thrust" is repeated"#),
        (r#"{"tick":[2,"#, r#"{"tick":[9,"#, "line 4: expected tick 2, found 9"),
        (r#"{"tick":[2,""#, r#"{"tick":[2,"0"#, "line 4: the line is damaged: a hash must be 16"),
        (r#"{"tick":[2,"#, "\0\0", "line 4: it is not JSON"),
        (r#"{"edit""#, r#"{"poke""#, "unknown variant `poke`"),
        ("thrust", "trust", "line 3: it does not suit this game: `trust`"),
        (r#""thrust":3"#, r#""thrust":4"#, "first differs at tick 2"),
        (r#""seed":42"#, r#""seed":43"#, "first differs at tick 0"),
        (r#""thrust":0"#, r#""thrust":1"#, "tick 5: the recording has fault division-by-zero"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("damaged");
    let load = |path: &Path| Save::read(path).err().map(|it| it.to_string());
    let play = |path: &Path| {
        replay(path, compile(FLEET, Engine::Interpreter)).err().map(|it| it.to_string())
    };
    let check = |error: Option<String>, reason: &str| {
        assert!(error.as_ref().is_some_and(|it| it.contains(reason)), "{error:?} lacks `{reason}`");
    };
    let damage = |name, old, new| {
        fs::write(
            &path,
            fs::read_to_string(sample(name)).unwrap().replace("\r\n", "\n").replacen(old, new, 1),
        )
        .unwrap();
        path.as_path()
    };
    for (old, new, reason) in saves {
        check(load(damage("save-1.json", old, new)), reason);
        check(load(damage("save-2.json", old, new)), reason);
    }
    for (old, new, reason) in recordings {
        check(play(damage("recording-1.jsonl", old, new)), reason);
        check(play(damage("recording-2.jsonl", old, new)), reason);
    }
    check(load(&sample("recording-1.jsonl")), "it is a recording, not a save");
    check(play(&sample("save-1.json")), "it is a save, not a recording");
    fs::File::create(&path).unwrap().set_len(65 << 20).unwrap();
    check(load(&path), "it is not a save");
    check(play(&path), "line 1: it is not JSON");
}

#[cfg(unix)]
#[test]
fn a_save_goes_through_a_link_whose_target_is_not_there_yet() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("latest.json");
    std::os::unix::fs::symlink("first.json", &link).unwrap();
    Driver::start(FLEET, Engine::Interpreter).runner.write_save(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(Save::read(&folder.path().join("first.json")).unwrap().ticks(), 0);
}
