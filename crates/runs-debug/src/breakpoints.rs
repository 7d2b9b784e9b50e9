//! From a line of a file to the step that a breakpoint there stops at.

use std::ops::Range;

use ropey::Rope;
use runs_analysis::{Db, File, Item, Location, file_items, parse};
use runs_ir::{DeclName, FunctionId, Site};
use runs_syntax::TextSize;
use runs_syntax::ast::{self, AstNode};
use rustc_hash::FxHashMap;

use crate::outline::{GameCode, Stage};

/// Chosen by the caller, who gets it back when the breakpoint is hit.
pub type BreakpointId = i64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Breakpoint {
    pub id: BreakpointId,
    /// From 1.
    pub line: i64,
}

/// Why a breakpoint can never be hit.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unplaced {
    #[error("this file is not part of the game that was launched")]
    ForeignFile,
    #[error("this file has changed since the launch; launch again to debug the new text")]
    ChangedFile,
    #[error("the file has no such line")]
    NoSuchLine,
    #[error("this line is outside any Processor or Network")]
    OutsideDeclarations,
    #[error("`{name}` is {kind}, so nothing on this line runs")]
    NotCode { name: DeclName, kind: &'static str },
    #[error("`{0}` never runs, because the game does not reach it")]
    Unreached(DeclName),
    #[error("`{0}` has no statement or phase to stop at")]
    NoSteps(DeclName),
}

/// A step of a declaration, in every function that is made from it.
#[derive(Debug, Clone)]
pub(crate) struct Placed {
    declaration: DeclName,
    site: Site,
    pub(crate) location: Location,
}

/// The breakpoints at each step.
#[derive(Default)]
pub(crate) struct Traps(FxHashMap<(Stage, FunctionId, Site), Vec<BreakpointId>>);

/// Places breakpoints in one file.
pub(crate) struct Placer<'a> {
    db: &'a dyn Db,
    game: &'a GameCode,
    file: File,
    lines: Rope,
}

impl Traps {
    pub(crate) fn new<'a>(
        game: &GameCode,
        breakpoints: impl Iterator<Item = &'a (BreakpointId, Placed)>,
    ) -> Traps {
        let mut traps = Traps::default();
        for (id, Placed { declaration, site, .. }) in breakpoints {
            for (code, function) in game.functions() {
                if code.function(function).code.name == *declaration {
                    traps.0.entry((code.stage, function, *site)).or_default().push(*id);
                }
            }
        }
        traps
    }

    pub(crate) fn at(&self, stage: Stage, function: FunctionId, site: Site) -> &[BreakpointId] {
        self.0.get(&(stage, function, site)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn any_in(&self, stage: Stage) -> bool {
        self.0.keys().any(|key| key.0 == stage)
    }
}

impl<'a> Placer<'a> {
    pub(crate) fn new(db: &'a dyn Db, game: &'a GameCode, file: File) -> Placer<'a> {
        Placer { db, game, file, lines: Rope::from_str(&file.source(db).text) }
    }

    /// The first step that starts on the line or runs over it. Failing that, the nearest in the
    /// same phase, arc or declaration: the next if there is one, else the last.
    pub(crate) fn place(&self, line: i64) -> Result<Placed, Unplaced> {
        let line = self.bytes_of(line).ok_or(Unplaced::NoSuchLine)?;
        let item = self.declaration_on(&line).ok_or(Unplaced::OutsideDeclarations)?;
        let steps = self.steps_of(item)?;
        let range = |step: &Placed| step.location.range.clone();
        let nearest_in = |within: Range<usize>| {
            let mut steps = steps.iter().filter(|step| within.contains(&range(step).start));
            steps.clone().find(|step| range(step).end > line.start).or_else(|| steps.next_back())
        };
        let found = (steps.iter().find(|step| line.contains(&range(step).start)))
            .or_else(|| nearest_in(self.phase_or_arc_at(line.start)?))
            .or_else(|| nearest_in(item.range(self.db).into()));
        found.cloned().ok_or_else(|| Unplaced::NoSteps(item.name(self.db)))
    }

    /// The line without its indentation.
    fn bytes_of(&self, line: i64) -> Option<Range<usize>> {
        let index = usize::try_from(line).ok()?.checked_sub(1)?;
        let text = self.lines.get_line(index)?;
        let start = self.lines.line_to_byte(index);
        let indentation = text.bytes().take_while(|&byte| byte == b' ').count();
        Some(start + indentation..start + text.len_bytes())
    }

    fn declaration_on(&self, line: &Range<usize>) -> Option<Item<'a>> {
        file_items(self.db, self.file).iter().copied().find(|item| {
            let range = Range::<usize>::from(item.range(self.db));
            range.start < line.end && line.start < range.end
        })
    }

    fn steps_of(&self, item: Item<'a>) -> Result<Vec<Placed>, Unplaced> {
        let (name, kind) = (item.name(self.db), item.kind(self.db));
        if !kind.is_code() {
            return Err(Unplaced::NotCode { name, kind: kind.describe() });
        }
        let mut functions = self.game.functions();
        let (code, function) = functions
            .find(|(code, function)| code.function(*function).code.name == name)
            .ok_or_else(|| Unplaced::Unreached(name.clone()))?;
        let placed = |site| Placed {
            declaration: name.clone(),
            site,
            location: code.locate(function, site),
        };
        Ok(code.points(function).iter().map(|point| placed(point.site)).collect())
    }

    fn phase_or_arc_at(&self, offset: usize) -> Option<Range<usize>> {
        let root = parse(self.db, self.file).syntax();
        let token = root.token_at_offset(TextSize::try_from(offset).ok()?).right_biased()?;
        Some(token.parent_ancestors().find_map(ast::Step::cast)?.syntax().text_range().into())
    }
}
