//! Compiles a `test` to a program, and reads a failed `expect` from what that produces.
//!
//! A test's first output is the site of the `expect` that failed. Each of the others holds the last
//! value of one operand of one `expect`.

mod coroutine;

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use runs_ir::{Arm, EntryPoint, Expr, ExprKind, Game, Site, Stmt, StmtKind, UnaryOp};
use runs_text::suggest::did_you_mean;
use runs_value::{Memory, Tree, Type, Value, ValueView};

use super::{CompileError, compile_item};
use crate::db::{Db, Package};
use crate::diagnostic::Location;
use crate::infer::infer_body;
use crate::items::{NAME_SITE, package_items};
use crate::tables::StatementResolution;

/// A test that is ready to run. One run of an entry is the whole test, and needs no input.
#[derive(Debug, Clone)]
pub struct Test {
    /// A failed `expect` is a `precondition` fault here, at which a debugger stops.
    pub entry: EntryPoint,
    /// For each output after the first, the sites of its `expect`'s condition and of its operand.
    operands: Vec<(Site, Site)>,
    tick_rate: f64,
}

/// An `expect` whose condition was false.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ExpectFailure {
    pub condition: Location,
    /// The source and the value of each operand that was evaluated, and is not a literal.
    pub operands: Vec<(String, String)>,
}

pub fn compile_test(db: &dyn Db, package: Package, title: &str) -> Result<Test, CompileError> {
    let Some(test) = package_items(db, package).find(|it| it.test_title(db) == Some(title)) else {
        let titles = package_items(db, package).filter_map(|it| it.test_title(db));
        let hint = did_you_mean(title, titles).map(|meant| format!("; did you mean \"{meant}\"?"));
        let reason = format!("there is no test called \"{title}\"{}", hint.unwrap_or_default());
        return Err(CompileError::BadEntry { name: Some(format!("\"{title}\"")), reason });
    };
    let (program, [_, outputs]) = compile_item(db, package, test, &[])?;
    let [requires, state, produces] = [Vec::new(), Vec::new(), outputs].map(Type::shape);
    let (budget, tick_rate) = (package.game(db).tick_budget, package.game(db).tick_rate);

    let tables = &infer_body(db, test).tables;
    let mut operands = Vec::new();
    for statement in tables.statements.values() {
        if let StatementResolution::Expect(expect) = &statement.resolution {
            let each = expect.operands.iter();
            operands.extend(each.map(|&(id, output)| (output, (expect.condition, id.site))));
        }
    }
    operands.sort();
    let operands = operands.into_iter().map(|(_, sites)| sites).collect();
    Ok(Test {
        entry: EntryPoint { program, requires, state, produces, budget },
        operands,
        tick_rate,
    })
}

impl Test {
    /// Whether it has no `expect`, so that only a fault can fail it.
    pub fn expects_nothing(&self) -> bool {
        !self.has_statement(|it| matches!(it.kind, StmtKind::Require(_)))
    }

    /// Whether a call from this site of the test is a tick.
    pub fn is_advance(&self, site: Site) -> bool {
        site != NAME_SITE && self.has_statement(|it| it.site == site && coroutine::is_advance(it))
    }

    /// The same test as a game, whose tick `n` is the test's statements since the last tick and
    /// then the real tick `n`. The test is over after a tick that leaves no
    /// [`Test::current_advance`].
    pub fn as_game(&self) -> Game {
        let [init, tick] = coroutine::entries(&self.entry);
        let (host_values, produced) = Default::default();
        Game {
            tick,
            init: Some(init),
            reload: None,
            tick_rate: self.tick_rate,
            host_values,
            produced,
        }
    }

    /// The ticks of the `advance` that [`Test::as_game`] is in, given its memory once that many
    /// ticks are complete.
    pub fn current_advance(memory: &Memory, ticks: u64) -> Option<Range<u64>> {
        coroutine::current_advance(memory, ticks)
    }

    /// The same test, in which a failed `expect` returns, so that [`Test::failure`] can read its
    /// operands. What is produced after a fault is not specified.
    pub fn reporting_entry(&self) -> EntryPoint {
        let mut entry = self.entry.clone();
        let root = Arc::make_mut(&mut entry.program).functions.last_mut().expect("it has a root");
        let root = Arc::make_mut(&mut root.code);
        let (failed, failed_type) = (root.outputs[0], root.local(root.outputs[0]).ty.clone());
        let mut report = |statement: &mut Stmt| {
            let StmtKind::Require(condition) = &statement.kind else { return };
            let site = statement.site;
            let value = ExprKind::Constant(Value::Int(site.0.into()));
            let value = Expr { site, ty: failed_type.clone(), kind: value };
            let body = [StmtKind::Assign { place: failed.into(), value }, StmtKind::Return];
            let negated = ExprKind::Unary(UnaryOp::Not, Box::new(condition.clone()));
            let arm = Arm {
                site,
                step: None,
                prelude: Vec::new(),
                condition: Expr { site, ty: Type::Bool, kind: negated },
                body: body.map(|kind| Stmt { site, step: None, kind }).into(),
            };
            statement.kind = StmtKind::If { arms: vec![arm], otherwise: Vec::new() };
        };
        root.body.iter_mut().for_each(|statement| statement.walk_mut(&mut report));
        entry
    }

    /// The `expect` that failed, if one did in the run of [`Test::reporting_entry`] that produced
    /// this.
    pub fn failure(&self, produced: &Value) -> Option<ExpectFailure> {
        let &Value::Int(failed) = produced.parts().first()? else { return None };
        let (failed, program) = (Site(failed as u32), &self.entry.program);
        let source = &program[program.root()].source;
        let outputs = Tree { ty: &self.entry.produces, value: produced };
        let operands = self.operands.iter().zip(1..).filter(|((of, _), _)| *of == failed);
        let operands = operands.filter_map(|(&(_, site), output)| {
            let text = Vec::from_iter(source.text(site).lines().map(str::trim)).join(" ");
            Some((text, outputs.child(output)?.child(0)?))
        });
        let mut operands = Vec::from_iter(operands);
        // Two long values may look the same once they are cut off.
        if let [(left, a), (right, b), ..] = &operands[..]
            && a.ty == b.ty
            && a.display().ends_with("...")
            && let (path, a, b) = first_difference(*a, *b)
        {
            let parts = [(format!("{left}{path}"), a), (format!("{right}{path}"), b)];
            operands.extend(parts);
        }
        let operands = operands.into_iter().map(|(text, value)| (text, value.display()));
        let operands = operands.collect::<IndexSet<_>>().into_iter().collect();
        let condition = Location { file: source.file.clone(), range: source.range(failed) };
        Some(ExpectFailure { condition, operands })
    }

    fn has_statement(&self, is_wanted: impl Fn(&Stmt) -> bool) -> bool {
        let (program, mut is_found) = (&self.entry.program, false);
        for outer in &program[program.root()].code.body {
            outer.walk(&mut |inner| is_found |= is_wanted(inner));
        }
        is_found
    }
}

/// The path to the first part at which two values of one type differ, and that part of each.
fn first_difference<'a>(a: Tree<'a>, b: Tree<'a>) -> (String, Tree<'a>, Tree<'a>) {
    let mut pairs = a.value.parts().iter().zip(b.value.parts());
    let found = pairs.position(|(a, b)| a != b).and_then(|position| {
        let step = match a.ty.without_optional() {
            Type::Record(record) => format!(".{}", record.fields()[position].name),
            Type::List(list) if let Some(keys) = &list.keys => {
                format!("[{}]", keys.members[position])
            }
            Type::List(_) => format!("[{position}]"),
            _ => return None,
        };
        let (rest, a, b) = first_difference(a.child(position)?, b.child(position)?);
        Some((step + &rest, a, b))
    });
    found.unwrap_or((String::new(), a, b))
}
