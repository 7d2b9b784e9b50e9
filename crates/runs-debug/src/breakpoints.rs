//! From what a user asks for to the step or the part of the state that a breakpoint is on.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ropey::Rope;
use runs_analysis::{File, Item, Location, file_items, find, function, lookup, parse};
use runs_ir::{DeclName, Linked};
use runs_syntax::TextSize;
use runs_syntax::ast::{self, AstNode};

use crate::follow::Anchor;
use crate::formula::Condition;
use crate::outline::{Point, points};
use crate::path::{StatePath, positions};
use crate::sources::Sources;

/// Chosen by the caller, who gets it back when the breakpoint is hit.
pub type BreakpointId = i64;

#[derive(Debug, Clone)]
pub struct Wish {
    pub id: BreakpointId,
    pub target: Target,
    pub condition: Option<String>,
    /// Such as `3`, `>= 3` or `% 3`.
    pub hit_condition: Option<String>,
    /// With one, the game does not stop. An expression in braces gives its value.
    pub log_message: Option<String>,
    /// Clones share the count, so it outlasts a reload.
    pub hits: Arc<AtomicU64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// From 1.
    Line(PathBuf, i64),
    /// A Processor or a Network, by name.
    Function(String),
    /// A part of the state, such as `ships[2].fuel`.
    Data(String),
}

/// A wish that can be honoured.
#[derive(Debug)]
pub struct Breakpoint {
    pub(crate) wish: Wish,
    pub(crate) on: On,
    /// Whether a count of hits is one to stop at, given the number.
    hit_test: HitTest,
}

#[derive(Debug)]
pub(crate) enum On {
    Step(Anchor, Location),
    Data(StatePath),
}

/// Why a breakpoint can never be hit.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unplaced {
    #[error("this file is not part of the game")]
    ForeignFile,
    #[error("the file has no such line")]
    NoSuchLine,
    #[error("this line is outside any Processor or Network")]
    OutsideDeclarations,
    #[error("there is no Processor or Network called `{0}`")]
    NoSuchFunction(String),
    #[error("`{name}` is {kind}, so nothing on this line runs")]
    NotCode { name: DeclName, kind: &'static str },
    #[error("`{0}` never runs, because the game does not reach it")]
    Unreached(DeclName),
    #[error("`{0}` has no statement or phase to stop at")]
    NoSteps(DeclName),
    #[error("the state has no `{0}`")]
    NoSuchState(String),
    #[error("the condition is wrong: {0}")]
    Condition(String),
    #[error("a hit count must be such as `3`, `>= 3` or `% 3`")]
    HitCondition,
}

/// The steps of a declaration, as the source has it now.
struct Steps {
    function: Linked,
    points: Vec<Point>,
}

impl Wish {
    /// One that stops at every hit.
    pub fn new(id: BreakpointId, target: Target) -> Wish {
        Wish {
            id,
            target,
            condition: None,
            hit_condition: None,
            log_message: None,
            hits: Arc::default(),
        }
    }
}

impl Breakpoint {
    pub(crate) fn on_data(path: StatePath) -> Breakpoint {
        let wish = Wish::new(0, Target::Data(path.to_string()));
        Breakpoint { wish, on: On::Data(path), hit_test: (|_, _| true, 0) }
    }

    /// `None` for a data breakpoint.
    pub fn location(&self) -> Option<&Location> {
        let On::Step(_, location) = &self.on else { return None };
        Some(location)
    }

    /// Counts a hit, and says whether it is one that was asked for.
    pub(crate) fn count_hit(&self) -> bool {
        let (test, number) = self.hit_test;
        test(self.wish.hits.fetch_add(1, Ordering::Relaxed) + 1, number)
    }
}

impl Sources {
    pub fn place(&self, wish: &Wish) -> Result<Breakpoint, Unplaced> {
        let hit_test = hit_test(wish.hit_condition.as_deref().unwrap_or("> 0"));
        let hit_test = hit_test.ok_or(Unplaced::HitCondition)?;
        let on = match &wish.target {
            Target::Line(path, line) => self.on_line(path, *line)?,
            Target::Function(name) => {
                let item = lookup(self.db(), self.package, name.trim());
                let item = item.filter(|item| item.kind(self.db()).is_code());
                self.steps_of(item.ok_or_else(|| Unplaced::NoSuchFunction(name.clone()))?)?.on(0)
            }
            Target::Data(text) => {
                let state = &self.running.last().expect("a game was adopted").entry.state;
                let path =
                    text.parse().ok().filter(|it: &StatePath| positions(state, &it.0).is_some());
                On::Data(path.ok_or_else(|| Unplaced::NoSuchState(text.clone()))?)
            }
        };
        if let (On::Step(anchor, _), Some(text)) = (&on, &wish.condition) {
            // `init` and the view lack most of the tick's names, so the tick decides if it has the step.
            let found =
                self.running.iter().flat_map(|code| anchor.find(code).map(move |it| (code, it)));
            if let Some((code, (id, point, _))) = found.filter(|(_, it)| it.2).last() {
                Condition::compile(self, code, (id, point.scope), text)
                    .map_err(Unplaced::Condition)?;
            }
        }
        Ok(Breakpoint { wish: wish.clone(), on, hit_test })
    }

    /// Where the step that a breakpoint is on has gone, even to another file.
    pub fn follow(&self, breakpoint: &Breakpoint) -> Option<Location> {
        let On::Step(anchor, old) = &breakpoint.on else { return None };
        let found = find(self.db(), self.package, &anchor.declaration).and_then(|item| {
            let steps = self.steps_of(item).ok()?;
            Some(steps.locate(anchor.among(&steps.function, &steps.points)?.nearest()))
        });
        Some(found.unwrap_or_else(|| self.current(old).unwrap_or_else(|nearest| nearest)))
    }

    /// The first step that starts on the line or runs over it. Failing that, the nearest in the
    /// same phase, arc or declaration: the next if there is one, else the last.
    fn on_line(&self, path: &Path, line: i64) -> Result<On, Unplaced> {
        let db = self.db();
        let file = self.workspace.file(path).ok_or(Unplaced::ForeignFile)?;
        let line = bytes_of(&file.source(db).text, line).ok_or(Unplaced::NoSuchLine)?;
        let item = file_items(db, file).iter().copied().find(|item| {
            let range = Range::<usize>::from(item.range(db));
            range.start < line.end && line.start < range.end
        });
        let item = item.ok_or(Unplaced::OutsideDeclarations)?;
        let steps = self.steps_of(item)?;
        let (all, range) = (0..steps.points.len(), |position| steps.locate(position).range);
        let nearest_in = |within: Range<usize>| {
            let mut inside = all.clone().filter(|&it| within.contains(&range(it).start));
            inside.clone().find(|&it| range(it).end > line.start).or_else(|| inside.next_back())
        };
        let found = (all.clone().find(|&it| line.contains(&range(it).start)))
            .or_else(|| nearest_in(self.phase_or_arc_at(file, line.start)?))
            .or_else(|| nearest_in(item.range(db).into()));
        Ok(steps.on(found.unwrap_or(0)))
    }

    /// There is at least one.
    fn steps_of(&self, item: Item) -> Result<Steps, Unplaced> {
        let db = self.db();
        let (name, kind) = (item.name(db), item.kind(db).describe());
        let Some(code) = function(db, item) else { return Err(Unplaced::NotCode { name, kind }) };
        if self.running.iter().all(|code| code.functions_of(&name).next().is_none()) {
            return Err(Unplaced::Unreached(name));
        }
        let function = Linked { code: code.clone(), callees: Vec::new(), source: item.source(db) };
        let points = points(&function);
        if points.is_empty() {
            Err(Unplaced::NoSteps(name))
        } else {
            Ok(Steps { function, points })
        }
    }

    fn phase_or_arc_at(&self, file: File, offset: usize) -> Option<Range<usize>> {
        let root = parse(self.db(), file).syntax();
        let token = root.token_at_offset(TextSize::try_from(offset).ok()?).right_biased()?;
        Some(token.parent_ancestors().find_map(ast::Step::cast)?.syntax().text_range().into())
    }
}

impl Steps {
    fn locate(&self, position: usize) -> Location {
        let source = &self.function.source;
        Location { file: source.file.clone(), range: source.range(self.points[position].site) }
    }

    fn on(&self, position: usize) -> On {
        On::Step(Anchor::new(&self.function, &self.points, position), self.locate(position))
    }
}

/// A line without its indentation.
fn bytes_of(text: &str, line: i64) -> Option<Range<usize>> {
    let (lines, index) = (Rope::from_str(text), usize::try_from(line).ok()?.checked_sub(1)?);
    let text = lines.get_line(index)?;
    let start = lines.line_to_byte(index);
    let indentation = text.bytes().take_while(|&byte| byte == b' ').count();
    Some(start + indentation..start + text.len_bytes())
}

type HitTest = (fn(u64, u64) -> bool, u64);

fn hit_test(text: &str) -> Option<HitTest> {
    let (operator, digits) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let test: fn(u64, u64) -> bool = match operator.trim() {
        "" | "=" | "==" => |hits, n| hits == n,
        ">" => |hits, n| hits > n,
        ">=" => |hits, n| hits >= n,
        "<" => |hits, n| hits < n,
        "<=" => |hits, n| hits <= n,
        "%" => u64::is_multiple_of,
        _ => return None,
    };
    Some((test, digits.trim().parse().ok()?))
}
