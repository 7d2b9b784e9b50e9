//! Rewrites a test as a game, so that it has a history of ticks and can be debugged as any game is.
//!
//! The test becomes a stackless coroutine that is suspended after each tick of an `advance`. So
//! tick `n` of that game is the test's statements since the last tick, and then the real tick `n`.
//! The test's locals are the state, and what starts the real game is the `init`.
//!
//! The IR has no jumps. To resume, the body runs from its start and skips whatever comes before
//! the `advance` that [`RESUME`] names, while each `if` and loop around that goes the way it went.

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use runs_ir::{
    Arm, BinaryOp, Block, CompareOp, EntryPoint, Expr, ExprKind, Function, Local, LocalId,
    Metering, Operation, Projection, Site, Stmt, StmtKind,
};
use runs_value::{Field, Memory, Name, Region, Type, Value};
use rustc_hash::FxHashSet;

use crate::items::NAME_SITE;

/// The number, from 1, of the `advance` at which the test is suspended, or 0. No source can have
/// these names.
const RESUME: &str = "[resume]";
/// How many ticks that `advance` is to run, and how many it has.
const COUNT: &str = "[count]";
const DONE: &str = "[done]";

/// The site of all that is added.
const ADDED: Site = Site::DEBUGGER;

struct Rewriter {
    function: Function,
    resume: LocalId,
    count: LocalId,
    done: LocalId,
    /// How many `advance`s have been numbered.
    advances: i64,
}

/// The `init` and the tick.
pub(super) fn entries(test: &EntryPoint) -> [EntryPoint; 2] {
    let mut function = Function::clone(&test.program[test.program.root()].code);
    for output in take(&mut function.outputs) {
        function.locals[output.0 as usize].name = Name::default();
    }
    let mut start = take(&mut function.body);
    let body = start.split_off(start.iter().take_while(|it| it.site == NAME_SITE).count());
    let [resume, count, done] =
        [RESUME, COUNT, DONE].map(|name| add_local(&mut function, name.into(), Type::INT));
    let mut rewriter = Rewriter { function, resume, count, done, advances: 0 };
    let body = rewriter.block(body);
    let (copies, state) = rewriter.make_locals_state(&body);
    [start, body].map(|body| {
        let mut program = runs_ir::Program::clone(&test.program);
        let root = program.functions.last_mut().expect("it has a root");
        let body = [copies.clone(), body].concat();
        root.code = Arc::new(Function { body, ..rewriter.function.clone() });
        let [requires, produces] = [Vec::new(), Vec::new()].map(Type::shape);
        let (program, state) = (Arc::new(program), state.clone());
        EntryPoint { program, requires, state, produces, budget: test.budget }
    })
}

/// The ticks of the `advance` at which a test is suspended, once that many are complete.
pub(super) fn current_advance(memory: &Memory, ticks: u64) -> Option<Range<u64>> {
    let number = |name| match memory.field(Region::State, name)? {
        Value::Int(number) => u64::try_from(number).ok(),
        _ => None,
    };
    number(RESUME).filter(|&resume| resume > 0)?;
    let start = ticks.checked_sub(number(DONE)?)?;
    Some(start..start + number(COUNT)?)
}

impl Rewriter {
    fn block(&mut self, block: Block) -> Block {
        let mut rewritten = Vec::new();
        for run in block.chunk_by(|a, b| !suspends(a) && !suspends(b)) {
            rewritten.push(match run {
                [only] if suspends(only) => {
                    let body = self.suspending(only.clone());
                    when(
                        compare(CompareOp::LessOrEqual, self.read(self.resume), self.advances),
                        body,
                    )
                }
                plain => self.unless_resuming(plain.to_vec()),
            });
        }
        rewritten
    }

    fn suspending(&mut self, statement: Stmt) -> Block {
        self.save_temporaries_of(&statement);
        let Stmt { site, step, kind } = statement;
        // The statement's step comes before it evaluates anything.
        let step =
            Stmt { site, step, kind: StmtKind::If { arms: Vec::new(), otherwise: Vec::new() } };
        let (mut begin, rest) = match kind {
            StmtKind::Range { metering: Metering::PerIteration, variable, end, body, .. } => {
                let (start, metering) = (None, Metering::PerIteration);
                let once = StmtKind::Range { variable, start, end: int(1), metering, body };
                self.advance(end, Stmt { site, step: None, kind: once })
            }
            StmtKind::Range { variable, start, end, body, .. } => {
                let (counter, saved_end) = (self.saved(Type::INT), self.saved(Type::INT));
                let begin =
                    vec![assign(counter, start.unwrap_or(int(0))), assign(saved_end, as_int(end))];
                let enter = vec![assign(variable, self.read(counter))];
                (begin, self.counted_loop(site, counter, self.read(saved_end), enter, body))
            }
            StmtKind::Each { variable, index, list, body } => {
                let (counter, saved) = (self.saved(Type::INT), self.saved(list.ty.clone()));
                let at = Projection::Index { index: self.read(counter), site };
                let element = ExprKind::Project(self.read(saved).into(), at.into());
                let mut enter = vec![assign(variable, expr(self.read(variable).ty, element))];
                enter.extend(index.map(|index| assign(index, self.read(counter))));
                let end = expr(Type::INT, ExprKind::Length(self.read(saved).into()));
                let begin = vec![assign(saved, list), assign(counter, int(0))];
                (begin, self.counted_loop(site, counter, end, enter, body))
            }
            StmtKind::If { arms, otherwise } => self.choice(site, arms, otherwise),
            _ => unreachable!("a test has no dispatch"),
        };
        begin.insert(0, step);
        [vec![self.unless_resuming(begin)], rest].concat()
    }

    /// This and the next two return what runs when the statement is reached, and what also runs
    /// when it is resumed.
    fn advance(&mut self, count: Expr, tick: Stmt) -> (Block, Block) {
        self.advances += 1;
        let plus_one = Operation { op: BinaryOp::Add, operand: int(1), site: ADDED };
        let one_more = ExprKind::Arithmetic(self.read(self.done).into(), vec![plus_one]);
        let has_more = ExprKind::Compare(
            CompareOp::Less,
            self.read(self.done).into(),
            self.read(self.count).into(),
        );
        let tick_and_suspend = vec![
            assign(self.done, expr(Type::INT, one_more)),
            assign(self.resume, int(self.advances)),
            tick,
            statement(StmtKind::Return),
        ];
        (
            vec![assign(self.count, as_int(count)), assign(self.done, int(0))],
            vec![assign(self.resume, int(0)), when(expr(Type::Bool, has_more), tick_and_suspend)],
        )
    }

    fn choice(&mut self, site: Site, mut arms: Vec<Arm>, mut otherwise: Block) -> (Block, Block) {
        let taken = self.saved(Type::INT);
        let bodies = arms.iter_mut().map(|arm| &mut arm.body).chain([&mut otherwise]);
        let branches = bodies.zip(0..).map(|(body, number)| {
            let body = self.block(std::mem::replace(body, vec![assign(taken, int(number))]));
            when(compare(CompareOp::Equal, self.read(taken), number), body)
        });
        let branches = branches.collect();
        (vec![Stmt { site, step: None, kind: StmtKind::If { arms, otherwise } }], branches)
    }

    /// A loop from `counter`, which follows it. `enter` sets the variables of a new iteration.
    fn counted_loop(
        &mut self,
        site: Site,
        counter: LocalId,
        end: Expr,
        enter: Block,
        body: Block,
    ) -> Block {
        let variable = add_local(&mut self.function, Name::default(), Type::INT);
        let first = vec![assign(counter, self.read(variable)), self.unless_resuming(enter)];
        let (start, body) = (Some(self.read(counter)), [first, self.block(body)].concat());
        let kind = StmtKind::Range { variable, start, end, metering: Metering::Shared, body };
        vec![Stmt { site, step: None, kind }]
    }

    fn unless_resuming(&self, body: Block) -> Stmt {
        when(compare(CompareOp::Equal, self.read(self.resume), 0), body)
    }

    /// A temporary that a statement's blocks read but do not write may be read after a suspension.
    fn save_temporaries_of(&mut self, outer: &Stmt) {
        let (mut read, mut written) = (Vec::new(), FxHashSet::from_iter(outer.loop_variables()));
        let mut visit = |inner: &Stmt| {
            written.extend(inner.operands().0.iter().map(|place| place.local));
            written.extend(inner.loop_variables());
            for operand in inner.exprs() {
                operand.walk(&mut |part| {
                    if let ExprKind::Local(local) = part.kind {
                        read.push(local);
                    }
                });
            }
        };
        outer.blocks().into_iter().flatten().for_each(|inner| inner.walk(&mut visit));
        read.into_iter()
            .filter(|local| !written.contains(local))
            .for_each(|local| self.save(local));
    }

    /// A new local that keeps its value from tick to tick.
    fn saved(&mut self, ty: Type) -> LocalId {
        let local = add_local(&mut self.function, Name::default(), ty);
        self.save(local);
        local
    }

    /// A local is saved if it has a name.
    fn save(&mut self, local: LocalId) {
        let name = &mut self.function.locals[local.0 as usize].name;
        if name.is_empty() {
            *name = format!("[{}]", local.0).into();
        }
    }

    /// Makes an output of each named local that no loop sets, with an input to match. Returns the
    /// copies from the inputs, and the type of the state.
    fn make_locals_state(&mut self, body: &Block) -> (Block, Type) {
        let mut loop_variables = FxHashSet::default();
        for outer in body {
            outer.walk(&mut |inner| loop_variables.extend(inner.loop_variables()));
        }
        let (mut copies, mut fields, mut names) = (Vec::new(), Vec::new(), FxHashSet::default());
        for output in (0..self.function.locals.len() as u32).map(LocalId) {
            let Local { name: written, ty } = self.function.local(output).clone();
            if written.is_empty() || loop_variables.contains(&output) {
                continue;
            }
            // A name may be bound several times. The game's own come first.
            let numbered = (2..).map(|number| Name::from(format!("{written}_{number}")));
            let mut choices = std::iter::once(written.clone()).chain(numbered);
            let name = choices.find(|name| names.insert(name.clone())).expect("they never end");
            self.function.locals[output.0 as usize].name = name.clone();
            let input = add_local(&mut self.function, name.clone(), ty.clone());
            self.function.inputs.push(input);
            self.function.outputs.push(output);
            copies.push(assign(output, self.read(input)));
            fields.push(Field::new(name, ty));
        }
        (copies, Type::shape(fields))
    }

    fn read(&self, local: LocalId) -> Expr {
        expr(self.function.local(local).ty.clone(), ExprKind::Local(local))
    }
}

pub(super) fn is_advance(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Range { metering: Metering::PerIteration, .. })
}

/// Whether this is, or contains, an `advance`.
fn suspends(statement: &Stmt) -> bool {
    is_advance(statement) || statement.blocks().into_iter().flatten().any(suspends)
}

fn add_local(function: &mut Function, name: Name, ty: Type) -> LocalId {
    function.locals.push(Local { name, ty });
    LocalId(function.locals.len() as u32 - 1)
}

fn statement(kind: StmtKind) -> Stmt {
    Stmt { site: ADDED, step: None, kind }
}

fn assign(local: LocalId, value: Expr) -> Stmt {
    statement(StmtKind::Assign { place: local.into(), value })
}

fn when(condition: Expr, body: Block) -> Stmt {
    let arm = Arm { site: ADDED, step: None, prelude: Vec::new(), condition, body };
    statement(StmtKind::If { arms: vec![arm], otherwise: Vec::new() })
}

fn expr(ty: Type, kind: ExprKind) -> Expr {
    Expr { site: ADDED, ty, kind }
}

fn int(number: i64) -> Expr {
    expr(Type::INT, ExprKind::Constant(Value::Int(number)))
}

fn as_int(integer: Expr) -> Expr {
    Expr { site: integer.site, ty: Type::INT, kind: ExprKind::Cast(integer.into()) }
}

fn compare(op: CompareOp, left: Expr, right: i64) -> Expr {
    expr(Type::Bool, ExprKind::Compare(op, left.into(), int(right).into()))
}
