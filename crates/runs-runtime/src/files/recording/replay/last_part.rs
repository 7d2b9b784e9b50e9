//! Finding the part of a recording that a player can loop.
//!
//! A reload, a rewind and a restart each begin a part, which starts from a save of its own.

use std::ops::RangeInclusive;
use std::path::Path;

use super::{Line, Lines, Outcome, Replay};
use crate::{FileError, Save};

/// The last part of a recording in which a tick was completed. With no such part, it is the last.
pub struct LastPart {
    /// It ends with the part. The start is left for [`Replay::check`].
    pub replay: Replay,
    /// Without one, the game starts from its `init`, with the seed.
    pub start: Option<Save>,
    pub seed: u64,
    /// How many ticks were complete at its start and at its end, if it has any.
    pub ticks: Option<RangeInclusive<u64>>,
    /// What else the recording holds, in words that follow "skipped".
    pub skipped: Vec<String>,
}

struct Part {
    /// The line that begins it.
    line: u64,
    /// What that line is.
    cause: &'static str,
    ticks: Option<RangeInclusive<u64>>,
}

impl Replay {
    pub fn last_part(path: &Path) -> Result<LastPart, FileError> {
        let (parts, is_cut_short) = parts(path)?;
        let chosen = parts.iter().rposition(|part| part.ticks.is_some()).unwrap_or(parts.len() - 1);
        let (before, part, after) = (&parts[..chosen], &parts[chosen], &parts[chosen + 1..]);
        let mut skipped = Vec::from_iter(skipped_before(before, part));
        skipped.extend(skipped_after(after));
        skipped.extend(is_cut_short.then(|| "its last line, which is cut short".into()));

        let (mut lines, header) = Lines::open(path)?;
        let (mut start, mut hash) = (header.start, Some(header.hash));
        while lines.number < part.line
            && let Some(line) = lines.next_line()?
        {
            if let Line::Reload(save) | Line::Jump(save) = line {
                (start, hash) = (Some(*save), None);
            }
        }
        let replay = Replay { ends_with_part: true, ..Replay::at(lines, hash.map(Outcome::Hash)) };
        Ok(LastPart { replay, start, seed: header.seed, ticks: part.ticks.clone(), skipped })
    }
}

/// There is at least one. Also says whether the file is cut short.
fn parts(path: &Path) -> Result<(Vec<Part>, bool), FileError> {
    let (mut lines, _) = Lines::open(path)?;
    let mut parts = Vec::new();
    let mut part = Part { line: lines.number, cause: "start", ticks: None };
    while let Some(line) = lines.next_line()? {
        let cause = match line {
            Line::Reload(_) => "reload",
            Line::Jump(_) => "rewind or restart",
            Line::Tick(tick, _) => {
                let first = part.ticks.map_or(tick.saturating_sub(1), |ticks| *ticks.start());
                part.ticks = Some(first..=tick);
                continue;
            }
            _ => continue,
        };
        parts.push(std::mem::replace(&mut part, Part { line: lines.number, cause, ticks: None }));
    }
    parts.push(part);
    Ok((parts, lines.is_cut_short))
}

fn skipped_before(earlier: &[Part], part: &Part) -> Option<String> {
    let ticks = earlier.iter().filter_map(|part| part.ticks.as_ref());
    let lengths = ticks.map(|ticks| ticks.end().saturating_sub(*ticks.start()));
    let ticks = match lengths.fold(0, u64::saturating_add) {
        0 => return None,
        1 => "the tick".into(),
        count => format!("the {count} ticks"),
    };
    Some(format!("{ticks} before its {} at tick {}", part.cause, part.ticks.as_ref()?.start()))
}

fn skipped_after(later: &[Part]) -> Option<String> {
    let mut causes: Vec<_> = later.iter().map(|part| part.cause).collect();
    causes.sort_unstable();
    causes.dedup();
    let age = if causes.contains(&"reload") { ", so older code recorded these ticks" } else { "" };
    let causes = causes.join(" and the ");
    (!later.is_empty()).then(|| format!("the {causes} at its end: no whole tick follows it{age}"))
}
