//! Malformed IR of each kind is refused before any code is generated. Each case starts from what
//! the analyzer made of one program, and breaks one rule.

use std::sync::Arc;

use runs_codegen::{Error, Jit, Library, ProgramObject};
use runs_ir::{
    Arm, BinaryOp, CompareOp, Dispatch, EntryPoint, Expr, ExprKind, Function, FunctionId,
    FunctionKind, Game, Local, LocalId, Merge, Metering, Projection, Site, Step, StepKind, Stmt,
    StmtKind, UnaryOp, WriteBack,
};
use runs_value::{Bound, EnumMember, Field, Type, TypeParameter, Value};

use crate::analyze;

const SOURCE: &str = "
record ship
  x: int
  log: int[max: 2]

processor steer
  inputs:
    x: int
  outputs:
    x: int
  x += 1

network tick
  state:
    ships: ship[max: 4]
  phases:
    - dispatch: ships
      arcs:
        - guard: true
          processor: steer(.x)
";

/// The input of `steer`.
const X: LocalId = LocalId(0);

/// The intact program stays loaded, so whatever an edit leaves alone is found in the cache.
#[track_caller]
fn refused(expected: &str, edit: impl FnOnce(&mut EntryPoint)) {
    let mut entry = analyze(SOURCE).unwrap();
    let _loaded = Jit::compile(&entry).unwrap();
    edit(&mut entry);
    match Jit::compile(&entry).err() {
        Some(Error::InvalidIr(error)) => assert_eq!(error.problem, expected),
        other => panic!("expected \"{expected}\", but got {other:?}"),
    }
}

fn function(entry: &mut EntryPoint, position: usize) -> &mut Function {
    Arc::make_mut(&mut Arc::make_mut(&mut entry.program).functions[position].code)
}

fn steer(entry: &mut EntryPoint) -> &mut Function {
    function(entry, 0)
}

fn tick(entry: &mut EntryPoint) -> &mut Function {
    function(entry, 1)
}

fn dispatch(entry: &mut EntryPoint) -> &mut Dispatch {
    let found = tick(entry).body.iter_mut().find_map(|statement| match &mut statement.kind {
        StmtKind::Dispatch(dispatch) => Some(dispatch),
        _ => None,
    });
    found.unwrap()
}

/// Edits the call of `steer`.
#[track_caller]
fn refused_call(expected: &str, edit: impl Fn(&mut runs_ir::Call, &mut WriteBack)) {
    refused(expected, |entry| {
        dispatch(entry).body[0].walk_mut(&mut |statement| {
            if let StmtKind::Call { call, writes } = &mut statement.kind {
                edit(call, &mut writes[0]);
            }
        });
    });
}

/// Adds a statement to `steer`.
#[track_caller]
fn refused_statement(expected: &str, kind: StmtKind) {
    refused(expected, |entry| steer(entry).body.push(statement(kind)));
}

/// Assigns the expression to a new local of its own type.
#[track_caller]
fn refused_expr(expected: &str, ty: Type, kind: ExprKind) {
    refused(expected, |entry| {
        let code = steer(entry);
        let place = LocalId(code.locals.len() as u32).into();
        code.locals.push(Local { name: "new".into(), ty: ty.clone() });
        code.body.push(statement(StmtKind::Assign { place, value: *expr(ty, kind) }));
    });
}

fn statement(kind: StmtKind) -> Stmt {
    Stmt { site: Site(0), step: None, kind }
}

fn range(start: Option<Type>, end: Type, metering: Metering, body: Vec<Stmt>) -> StmtKind {
    StmtKind::Range { variable: X, start: start.map(|ty| *any(ty)), end: *any(end), metering, body }
}

fn expr(ty: Type, kind: ExprKind) -> Box<Expr> {
    Box::new(Expr { site: Site(0), ty, kind })
}

/// A constant: the type's default.
fn any(ty: Type) -> Box<Expr> {
    expr(ty.clone(), ExprKind::Constant(ty.default_value()))
}

fn ints(length: u32) -> Type {
    Type::list(Type::INT, Bound::Exactly(length))
}

fn record(ty: Type) -> Type {
    Type::shape(vec![Field::new("a".into(), ty)])
}

#[test]
fn links() {
    fn callees(entry: &mut EntryPoint) -> &mut Vec<FunctionId> {
        &mut Arc::make_mut(&mut entry.program).functions[1].callees
    }
    refused("0 of 1 callees are linked", |entry| callees(entry).clear());
    refused("a callee does not come before its caller", |entry| callees(entry)[0] = FunctionId(1));
    refused("the program has no functions", |it| Arc::make_mut(&mut it.program).functions.clear());
}

#[test]
fn ports_and_regions() {
    refused("there is no local 99", |entry| steer(entry).outputs.push(LocalId(99)));
    refused("local 0 is a port twice", |entry| steer(entry).outputs.push(X));
    refused("a region is a `int`, not a record", |entry| entry.produces = Type::INT);
    refused("`ships` has no field", |entry| entry.state = record(Type::INT));
    refused("a port is a `ship[max: 4]`, not a `int`", |entry| {
        entry.state = Type::shape(vec![Field::new("ships".into(), Type::INT)]);
    });
    refused("the state `ships` is not both an input and an output", |it| tick(it).outputs.clear());
    refused("two ports share the field `ships`", |entry| {
        let code = tick(entry);
        code.locals.push(code.local(code.outputs[0]).clone());
        code.outputs.push(LocalId(code.locals.len() as u32 - 1));
    });
}

#[test]
fn a_cached_caller_is_verified_again_when_its_callee_takes_other_inputs() {
    refused("`steer` takes 2 arguments, not 1", |entry| {
        let code = steer(entry);
        code.inputs.push(LocalId(code.locals.len() as u32));
        code.locals.push(Local { name: "more".into(), ty: Type::INT });
    });
}

#[test]
fn types_and_constants() {
    let local =
        |ty| move |entry: &mut EntryPoint| steer(entry).locals.push(Local { name: "".into(), ty });
    refused("a type is unknown", local(record(Type::Unknown)));
    refused("an optional holds an optional", local(Type::Optional(Type::INT.optional().into())));
    let field = Field { default: Some(Value::None), ..Field::new("a".into(), Type::INT) };
    refused("a constant is not a `int`", local(Type::shape(vec![field])));
    let list = |element| ExprKind::Constant(Value::list(vec![element]));
    refused_expr("a constant is not a `int[2]`", ints(2), list(Value::Int(0)));
    refused_expr("a constant is not a `int`", ints(1), list(Value::Float(0.0)));
}

#[test]
fn reads() {
    let int = || Type::INT;
    let part = |whole, projection| ExprKind::Project(any(whole), Box::new(projection));
    let index = |ty| Projection::Index { index: *any(ty), site: Site(0) };
    refused_expr("there is no local 99", int(), ExprKind::Local(LocalId(99)));
    refused_expr("an expression is a `int[9]`, not a `int`", ints(9), ExprKind::Local(X));
    refused_expr("a `{ a: int }` has no field 1", int(), part(record(int()), Projection::Field(1)));
    refused_expr("a `int` is not a record", int(), part(int(), Projection::Field(0)));
    refused_expr("a `int` is not a list", int(), part(int(), index(int())));
    refused_expr("an index is a `float`", int(), part(ints(1), index(Type::FLOAT)));
    refused_expr("a `int` is not optional", int(), part(int(), Projection::Present));
    refused_expr("a `int` is not optional", Type::Bool, ExprKind::IsPresent(any(int())));
    refused_expr("a `int` is not a list", int(), ExprKind::Length(any(int())));
}

#[test]
fn aggregates() {
    let (one, flag) = (|| record(Type::INT), || *any(Type::Bool));
    refused_expr("a `{ a: int }` is not given each field once", one(), ExprKind::Record(vec![]));
    refused_expr("a field is a `bool`, not a `int`", one(), ExprKind::Record(vec![(0, flag())]));
    refused_expr("a `int[2]` is given 3 elements", ints(2), ExprKind::Repeat(any(Type::INT), 3));
    refused_expr("an element is a `bool`, not a `int`", ints(1), ExprKind::List(vec![flag()]));
    let flags = *any(Type::list(Type::Bool, Bound::Exactly(1)));
    refused_expr("an element is a `bool`, not a `int`", ints(1), ExprKind::Concat(vec![flags]));
    let update = ExprKind::With(any(one()), vec![(vec![Projection::Field(0)], flag())]);
    refused_expr("a new part is a `bool`, not a `int`", one(), update);
    let convert = ExprKind::Convert(any(record(Type::FLOAT)));
    refused_expr("a `float` does not convert to a `int`", one(), convert);
}

#[test]
fn operators() {
    let (int, float) = (|| any(Type::INT), || any(Type::FLOAT));
    let binary = |op, left, right: Box<Expr>| {
        ExprKind::Arithmetic(left, vec![runs_ir::Operation { op, operand: *right, site: Site(0) }])
    };
    let sum = binary(BinaryOp::Add, int(), float());
    refused_expr("Add of a `int` and a `float` does not give a `int`", Type::INT, sum);
    let bits = binary(BinaryOp::BitOr, float(), float());
    refused_expr("BitOr of a `float` and a `float` does not give a `float`", Type::FLOAT, bits);
    refused_expr(
        "Sqrt is not defined on a `int`",
        Type::INT,
        ExprKind::Unary(UnaryOp::Sqrt, int()),
    );
    let equal = ExprKind::Compare(CompareOp::Equal, int(), float());
    refused_expr("Equal does not compare a `int` with a `float`", Type::Bool, equal);
    let less = ExprKind::Compare(CompareOp::Less, any(ints(1)), any(ints(1)));
    refused_expr("Less does not compare a `int[1]` with a `int[1]`", Type::Bool, less);
    refused_expr("a `int` is cast to a `string`", Type::String, ExprKind::Cast(int()));
    refused_expr("an `and` or an `or` has no operands", Type::Bool, ExprKind::And(vec![]));
    let choice = ExprKind::If(vec![(*any(Type::Bool), *float())], int());
    refused_expr("an expression is a `int`, not a `float`", Type::INT, choice);
}

#[test]
fn statements() {
    let assign = StmtKind::Assign { place: X.into(), value: *any(ints(9)) };
    refused_statement("an assigned value is a `int[9]`, not a `int`", assign);
    refused_statement("a condition is a `int`, not a `bool`", StmtKind::Require(*any(Type::INT)));
    refused_statement("a count is a `float`", range(None, Type::FLOAT, Metering::Shared, vec![]));
    let from_float = range(Some(Type::FLOAT), Type::INT, Metering::Shared, vec![]);
    refused_statement("the start of a range is a `float`, not a `int`", from_float);
    let advance = range(None, Type::INT, Metering::PerIteration, vec![]);
    refused_statement("a loop outside a test has a budget for each iteration", advance);
    let list = *any(Type::list(ints(1), Bound::Exactly(1)));
    let each = StmtKind::Each { variable: X, index: None, list, body: vec![] };
    refused_statement("a loop variable is a `int`, not a `int[1]`", each);
    refused_statement("a `break` is outside any loop", StmtKind::Break);
    refused_statement("a `continue` is outside any loop", StmtKind::Continue);
    refused_statement("a `remove` is outside any dispatch", StmtKind::Remove);
}

#[test]
fn preludes() {
    let with_prelude = |only: Stmt| {
        let condition = *any(Type::Bool);
        let arm = Arm { site: Site(0), step: None, prelude: vec![only], condition, body: vec![] };
        let branch = statement(StmtKind::If { arms: vec![arm], otherwise: vec![] });
        range(None, Type::INT, Metering::Shared, vec![branch])
    };
    refused_statement("a `break` is outside any loop", with_prelude(statement(StmtKind::Break)));
    let returning = with_prelude(statement(StmtKind::Return));
    refused_statement("a `return` is in a dispatch or a prelude", returning);
    let step = Some(Step { kind: StepKind::Statement, scope: None });
    let stepped = Stmt { step, ..statement(StmtKind::CheckIndices(X.into())) };
    refused_statement("a prelude has a step", with_prelude(stepped));
}

#[test]
fn tagged_unions_and_truncation() {
    let name = steer(&mut analyze(SOURCE).unwrap()).name.clone();
    let member = |fields| vec![EnumMember { name: "only".into(), was: vec![], fields }];
    let plain = Type::enumeration(name.clone(), member(vec![]));
    let union = || Type::enumeration(name.clone(), member(vec![Field::new("a".into(), Type::INT)]));
    refused_expr("a `steer` has no member 1", union(), ExprKind::Member(1, vec![]));
    refused_expr("a member of `steer` has 1 fields, not 0", union(), ExprKind::Member(0, vec![]));
    refused_expr(
        "a field is a `bool`, not a `int`",
        union(),
        ExprKind::Member(0, vec![*any(Type::Bool)]),
    );
    refused_expr("a `steer` is not a tagged union", plain.clone(), ExprKind::Member(0, vec![]));
    let mistyped = ExprKind::Constant(Value::tagged(0, vec![Value::Bool(true)]));
    refused_expr("a constant is not a `int`", union(), mistyped);
    let second = Projection::MemberField { member: 0, field: 1 };
    refused_expr(
        "member 0 of `steer` has no field 1",
        Type::INT,
        ExprKind::Project(any(union()), second.into()),
    );
    refused_expr("a `steer` is cast to a `float`", Type::FLOAT, ExprKind::Cast(any(union())));
    refused_expr("a `int` is cast to a `steer`", union(), ExprKind::Cast(any(Type::INT)));
    refused_expr("a `float` is cast to a `steer`", plain, ExprKind::Cast(any(Type::FLOAT)));
    refused_expr(
        "a `int[2]` is truncated",
        ints(2),
        ExprKind::Truncate(any(ints(2)), any(Type::INT)),
    );
    let parameter = Type::Parameter(TypeParameter { name: "T".into(), is_number: false }.into());
    refused_expr("the type parameter `T` is not substituted", parameter, ExprKind::Local(X));
}

#[test]
fn calls() {
    refused("a test is called", |entry| steer(entry).kind = FunctionKind::Test);
    refused_call("there is no callee 1", |call, _| call.callee = 1);
    refused_call("`steer` takes 1 arguments, not 0", |call, _| call.arguments.clear());
    refused_call("an argument is a `bool`, not a `int`", |it, _| {
        it.arguments[0] = *any(Type::Bool)
    });
    refused_call("a callee has no output 1", |_, write| write.output = 1);
    refused_call("a `int` does not convert to a `ship`", |_, write| _ = write.place.path.pop());
    refused_call("a `int` is not a list", |_, it| {
        it.merge = Merge::Elements(Merge::Replace.into())
    });
    refused_call("a write-back casts a `int` to a `ship`", |_, write| {
        write.place.path.pop();
        write.merge = Merge::Cast;
    });
}

#[test]
fn dispatches() {
    const MOVED: &str = "a dispatch writes its own list, an index of that, or its slot";
    refused_call(MOVED, |_, write| write.place.path.clear());
    refused(MOVED, |entry| {
        let Dispatch { slot, body, .. } = dispatch(entry);
        body.push(statement(StmtKind::Assign { place: (*slot).into(), value: *any(Type::INT) }));
    });
    refused(MOVED, |entry| {
        let Dispatch { slot, body, .. } = dispatch(entry);
        let (variable, list) = (*slot, *any(ints(1)));
        body.push(statement(StmtKind::Each { variable, index: None, list, body: vec![] }));
    });
    refused("a `return` is in a dispatch or a prelude", |entry| {
        dispatch(entry).body.push(statement(StmtKind::Return));
    });
    refused("a dispatch holds a dispatch", |entry| {
        let outer = dispatch(entry);
        outer.body.push(statement(StmtKind::Dispatch(Box::new(outer.clone()))));
    });
    refused("a dispatch is ordered by a `string`", |entry| {
        dispatch(entry).order = Some(runs_ir::Order { key: *any(Type::String), descending: false });
    });
    refused("an element is removed from a `int[2]`", |entry| {
        let code = steer(entry);
        let list = LocalId(code.locals.len() as u32).into();
        code.locals.push(Local { name: "".into(), ty: ints(2) });
        let dispatch =
            Dispatch { list, slot: X, order: None, body: vec![statement(StmtKind::Remove)] };
        code.body.push(statement(StmtKind::Dispatch(Box::new(dispatch))));
    });
}

#[test]
fn object_files_and_libraries_are_verified_too() {
    let mut tick = analyze(SOURCE).unwrap();
    for statement in &mut steer(&mut tick).body {
        for expr in statement.exprs_mut() {
            expr.walk_mut(&mut |part| {
                if let ExprKind::Constant(value) = &mut part.kind {
                    *value = Value::None;
                }
            });
        }
    }
    let game = Game {
        tick,
        init: None,
        reload: None,
        tick_rate: 60.0,
        host_values: vec![],
        produced: vec![],
    };
    for error in [ProgramObject::compile(&game).err(), Library::compile(&game, "game").err()] {
        assert_eq!(
            error.unwrap().to_string(),
            "internal error: the IR is invalid: in `steer`, a constant is not a `int`"
        );
    }
}
