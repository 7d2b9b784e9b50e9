//! From a keystroke to its diagnostics and completions, beside a cold check of the same package.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::lsp::Editor;
use super::{Rig, median, megabytes, memory, timed};

/// A hundred lines.
const MODULE: &str = include_str!("module.runs");
const EDITED_FILE: usize = 500;
const EDITED_LINE: &str = "  unit.fuel -= 1";
/// Typed a letter at a time, so most keystrokes leave an unknown name or a syntax error.
const TYPED: &str = " + min(unit.fuel, LIMIT_250) * count_250([]) as int32";
const EDITS: usize = 10_000;

pub(super) fn measure(rig: &Rig) -> Result<()> {
    println!(
        "| Lines | Cold check | Its peak | Keystroke | Ratio | Completion | Ratio | Server after 1,000 edits | After {EDITS} |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for files in [1_000, 10_000] {
        let folder = rig.package(&format!("editing-{files}"), package(files))?;
        let checks = (0..3).map(|_| cold_check(rig, &folder)).collect::<Result<Vec<_>>>()?;
        let (cold, peak) =
            (median(checks.iter().map(|&(time, _)| time).collect()), megabytes(checks[0].1));
        let Typing { keystroke, completion, memory: [early, late] } = type_in(rig, &folder)?;
        let share = |part: Duration| format!("{part:.2?} | 1/{:.0}", cold.div_duration_f64(part));
        let lines = files * MODULE.lines().count();
        println!(
            "| {lines} | {cold:.2?} | {peak} | {} | {} | {early} | {late} |",
            share(keystroke),
            share(completion)
        );
    }
    Ok(())
}

struct Typing {
    keystroke: Duration,
    completion: Duration,
    memory: [String; 2],
}

fn package(files: usize) -> impl Iterator<Item = (String, String)> {
    let module = |number: usize| {
        let earlier = if number == 0 { MODULE.replace("LIMIT_M", "0") } else { MODULE.to_owned() };
        (
            format!("{number}.runs"),
            earlier.replace("_N", &format!("_{number}")).replace("_M", &format!("_{}", number / 2)),
        )
    };
    // Its warning tells when the server has been through the whole package.
    let others = [
        ("runs.toml", "[package]\nprefix = \"big\"\n"),
        ("last.runs", "processor last\n  outputs:\n  let spare = 1\n"),
    ];
    (0..files).map(module).chain(others.map(|(name, text)| (name.to_owned(), text.to_owned())))
}

/// How long it takes, and the most memory that it was seen to have taken.
fn cold_check(rig: &Rig, folder: &Path) -> Result<(Duration, Option<u64>)> {
    let mut peak = None;
    let time = timed(|| {
        let mut check =
            rig.runs(folder).arg("check").stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        while check.try_wait()?.is_none() {
            peak = memory(check.id(), "VmHWM").or(peak);
            std::thread::sleep(Duration::from_millis(2));
        }
        ensure!(check.wait()?.success(), "the generated package has errors");
        Ok(())
    })?;
    Ok((time, peak))
}

fn type_in(rig: &Rig, folder: &Path) -> Result<Typing> {
    let mut editor = Editor::open(rig, folder, &format!("{EDITED_FILE}.runs"))?;
    editor.wait_for(|message| {
        message["params"]["uri"].as_str().is_some_and(|uri| uri.ends_with("last.runs"))
    })?;
    let line =
        MODULE.lines().position(|line| line == EDITED_LINE).context("the edited line is gone")?;
    let column = EDITED_LINE.len();
    let prefixes = || (1..=TYPED.len()).map(|length| &TYPED[..length]).cycle();

    let (mut keystrokes, mut completions, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
    for (edit, typed) in (1..=EDITS).zip(prefixes()) {
        keystrokes.push(timed(|| {
            editor.type_at(line, column, typed)?;
            ensure!(editor.diagnostics()? == 0 || typed != TYPED, "the finished line has errors");
            Ok(())
        })?);
        sizes.extend(
            [1_000, EDITS].contains(&edit).then(|| megabytes(memory(editor.server.id(), "VmRSS"))),
        );
    }
    // An editor asks after each letter of a name, and after a dot.
    for typed in prefixes()
        .filter(|typed| typed.ends_with(|last: char| last.is_alphabetic() || last == '.'))
        .take(500)
    {
        completions.push(timed(|| {
            editor.type_at(line, column, typed)?;
            ensure!(
                editor.complete(line, column + typed.len())? > 0
                    || typed.ends_with([' ', 'a', 's']),
                "nothing completes `{typed}`"
            );
            Ok(())
        })?);
    }
    let memory = sizes.try_into().ok().context("too few edits")?;
    Ok(Typing { keystroke: median(keystrokes), completion: median(completions), memory })
}
