//! Breakpoint resolution: from a request (a line, a function or a part of the state) to the step or
//! the state path that the breakpoint is on.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use runs_analysis::{File, Item, ItemKind, Location, file_items, find, function, lookup, parse};
use runs_ir::LinkedFunction;
use runs_syntax::TextSize;
use runs_syntax::ast::{self, AstNode};
use runs_text::LineIndex;
use runs_value::DeclName;

use crate::condition::Condition;
use crate::path::{StatePath, may_have};
use crate::position_map::Anchor;
use crate::sources::Sources;
use crate::step_table::{StepInfo, collect_steps};

/// Chosen by the caller, and reported when the breakpoint is hit.
pub type BreakpointId = i64;

#[derive(Debug, Clone)]
pub struct BreakpointRequest {
    pub id: BreakpointId,
    pub target: BreakpointTarget,
    pub condition: Option<String>,
    /// Such as `3`, `>= 3` or `% 3`.
    pub hit_condition: Option<String>,
    /// Makes this a logpoint, which does not stop. An expression in braces is interpolated.
    pub log_message: Option<String>,
    /// Clones share the count, so it survives a reload.
    pub hits: Arc<AtomicU64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BreakpointTarget {
    /// A line, counted from 1.
    Line(PathBuf, i64),
    /// A Processor or a Network, by name.
    Function(String),
    /// A part of the state, such as `ships[2].fuel`.
    Data(String),
}

/// A request that has been resolved against the current source.
#[derive(Debug)]
pub struct Breakpoint {
    pub(crate) request: BreakpointRequest,
    pub(crate) site: BreakpointSite,
    /// The parsed hit condition.
    hit_condition: HitCondition,
}

#[derive(Debug)]
pub(crate) enum BreakpointSite {
    Step(Anchor, Location),
    Data(StatePath),
}

/// Why a breakpoint can never be hit.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ResolveError {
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
    #[error("this test is not being debugged")]
    OtherTest,
    #[error("`{0}` has no statement or phase to stop at")]
    NoSteps(DeclName),
    #[error("the state has no `{0}`")]
    NoSuchState(String),
    #[error("the condition is wrong: {0}")]
    Condition(String),
    #[error("a hit count must be such as `3`, `>= 3` or `% 3`")]
    HitCondition,
}

/// The steps of a declaration in the current source.
struct DeclarationSteps {
    function: LinkedFunction,
    steps: Vec<StepInfo>,
}

impl BreakpointRequest {
    /// An unconditional breakpoint.
    pub fn new(id: BreakpointId, target: BreakpointTarget) -> BreakpointRequest {
        BreakpointRequest {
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
        let request = BreakpointRequest::new(0, BreakpointTarget::Data(path.to_string()));
        Breakpoint { request, site: BreakpointSite::Data(path), hit_condition: (|_, _| true, 0) }
    }

    /// `None` for a data breakpoint.
    pub fn location(&self) -> Option<&Location> {
        let BreakpointSite::Step(_, location) = &self.site else { return None };
        Some(location)
    }

    /// Counts a hit, and returns whether the hit condition holds.
    pub(crate) fn count_hit(&self) -> bool {
        let (test, number) = self.hit_condition;
        test(self.request.hits.fetch_add(1, Ordering::Relaxed) + 1, number)
    }
}

impl Sources {
    pub fn resolve_breakpoint(
        &self,
        request: &BreakpointRequest,
    ) -> Result<Breakpoint, ResolveError> {
        let hit_condition = parse_hit_condition(request.hit_condition.as_deref().unwrap_or("> 0"));
        let hit_condition = hit_condition.ok_or(ResolveError::HitCondition)?;
        let site = match &request.target {
            BreakpointTarget::Line(path, line) => self.resolve_line(path, *line)?,
            BreakpointTarget::Function(name) => {
                let item = lookup(self.db(), self.package(), name.trim());
                let item = item.filter(|item| item.kind(self.db()).is_code());
                self.steps_of(item.ok_or_else(|| ResolveError::NoSuchFunction(name.clone()))?)?
                    .site_at(0)
            }
            BreakpointTarget::Data(text) => {
                let state = &self.running.last().expect("a game is running").entry.state;
                let path = text.parse().ok().filter(|it: &StatePath| may_have(state, &it.0));
                BreakpointSite::Data(path.ok_or_else(|| ResolveError::NoSuchState(text.clone()))?)
            }
        };
        if let (BreakpointSite::Step(anchor, _), Some(text)) = (&site, &request.condition) {
            // `init` and the view lack most of the tick's names, so the condition is checked
            // against the tick if that has the step. It need suit only one instance of a generic.
            let instances = |code| Vec::from_iter(anchor.find(code).filter(|it| it.2));
            if let Some(code) = self.running.iter().rfind(|code| !instances(code).is_empty()) {
                let outcomes = instances(code).into_iter().map(|(id, step_info, _)| {
                    Condition::compile(self, code, (id, step_info.scope), text).map(drop)
                });
                outcomes.reduce(Result::or).transpose().map_err(ResolveError::Condition)?;
            }
        }
        Ok(Breakpoint { request: request.clone(), site, hit_condition })
    }

    /// The current location of the breakpoint's step, which may be in another file.
    pub fn relocate_breakpoint(&self, breakpoint: &Breakpoint) -> Option<Location> {
        let BreakpointSite::Step(anchor, old) = &breakpoint.site else { return None };
        let found = find(self.db(), self.package(), &anchor.declaration).and_then(|item| {
            let declaration = self.steps_of(item).ok()?;
            let mapped = anchor.map_to(&declaration.function, &declaration.steps)?;
            Some(declaration.locate(mapped.nearest()))
        });
        Some(found.unwrap_or_else(|| self.map_to_current(old).unwrap_or_else(|nearest| nearest)))
    }

    /// Resolves to the first step that starts on the line or spans it. Failing that, to the nearest
    /// in the same phase, arc or declaration: the next if there is one, else the last.
    fn resolve_line(&self, path: &Path, line: i64) -> Result<BreakpointSite, ResolveError> {
        let db = self.db();
        let file = self.workspace().file(path).ok_or(ResolveError::ForeignFile)?;
        let line = line_range(&file.source(db).text, line).ok_or(ResolveError::NoSuchLine)?;
        let item = file_items(db, file).iter().copied().find(|item| {
            let range = Range::<usize>::from(item.range(db));
            range.start < line.end && line.start < range.end
        });
        let item = item.ok_or(ResolveError::OutsideDeclarations)?;
        let declaration = self.steps_of(item)?;
        let (all, range) =
            (0..declaration.steps.len(), |position| declaration.locate(position).range);
        let nearest_in = |within: Range<usize>| {
            let mut inside = all.clone().filter(|&it| within.contains(&range(it).start));
            inside.clone().find(|&it| range(it).end > line.start).or_else(|| inside.next_back())
        };
        let found = (all.clone().find(|&it| line.contains(&range(it).start)))
            .or_else(|| nearest_in(self.phase_or_arc_at(file, line.start)?))
            .or_else(|| nearest_in(item.range(db).into()));
        Ok(declaration.site_at(found.unwrap_or(0)))
    }

    /// The result has at least one step.
    fn steps_of(&self, item: Item) -> Result<DeclarationSteps, ResolveError> {
        let db = self.db();
        let (name, kind) = (item.name(db), item.kind(db).describe());
        let Some(code) = function(db, item) else {
            return Err(ResolveError::NotCode { name, kind });
        };
        if self.running.iter().all(|code| code.functions_of(&name).next().is_none()) {
            let is_test = item.kind(db) == ItemKind::Test;
            return Err(if is_test {
                ResolveError::OtherTest
            } else {
                ResolveError::Unreached(name)
            });
        }
        let function =
            LinkedFunction { code: code.clone(), callees: Vec::new(), source: item.source(db) };
        let steps = collect_steps(&function);
        if steps.is_empty() {
            Err(ResolveError::NoSteps(name))
        } else {
            Ok(DeclarationSteps { function, steps })
        }
    }

    fn phase_or_arc_at(&self, file: File, offset: usize) -> Option<Range<usize>> {
        let root = parse(self.db(), file).syntax();
        let token = root.token_at_offset(TextSize::try_from(offset).ok()?).right_biased()?;
        Some(token.parent_ancestors().find_map(ast::Step::cast)?.syntax().text_range().into())
    }
}

impl DeclarationSteps {
    fn locate(&self, position: usize) -> Location {
        let source = &self.function.source;
        Location { file: source.file.clone(), range: source.range(self.steps[position].site) }
    }

    fn site_at(&self, position: usize) -> BreakpointSite {
        BreakpointSite::Step(
            Anchor::new(&self.function, &self.steps, position),
            self.locate(position),
        )
    }
}

/// The byte range of a line, without its indentation.
fn line_range(text: &Arc<str>, line: i64) -> Option<Range<usize>> {
    let index = LineIndex::new(text.clone());
    let line = usize::try_from(line).ok()?.checked_sub(1).filter(|&it| it < index.line_count())?;
    let start = index.line_range(line).start;
    let indentation = index.line_text(line).bytes().take_while(|&byte| byte == b' ').count();
    Some(start + indentation..index.line_at(start).end)
}

/// A comparison of the hit count with a number, and that number.
type HitCondition = (fn(u64, u64) -> bool, u64);

fn parse_hit_condition(text: &str) -> Option<HitCondition> {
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
