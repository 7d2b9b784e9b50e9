//! The text form of the IR. It is for people to read, and nothing parses it.
//!
//! A local is `name#id` and a function is `name@id`. Operators are written as calls, such as
//! `Add(a#0, 1)`, and a type follows an expression wherever its operands do not imply it.

use std::fmt::{self, Display};

use runs_value::Type;

use crate::{
    Call, Expr, ExprKind, FunctionId, FunctionKind, LinkedFunction, LocalId, Merge, Metering,
    Place, Program, Projection, Stmt, StmtKind,
};

/// Panics on a program that names a local or a callee that does not exist.
impl Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (linked, id) in self.functions.iter().zip((0..).map(FunctionId)) {
            f.write_str(if id.0 == 0 { "" } else { "\n" })?;
            Printer { program: self, linked }.function(id, f)?;
        }
        Ok(())
    }
}

struct Printer<'p> {
    program: &'p Program,
    linked: &'p LinkedFunction,
}

impl Printer<'_> {
    fn function(&self, id: FunctionId, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = &*self.linked.code;
        let kind = match code.kind {
            FunctionKind::Processor => "processor",
            FunctionKind::Network => "network",
            FunctionKind::Expression => "expression",
            FunctionKind::Test => "test",
        };
        writeln!(f, "{kind} {}@{}", code.name, id.0)?;
        let locals = (0..code.locals.len() as u32).map(LocalId);
        let others = locals.filter(|it| !code.inputs.contains(it) && !code.outputs.contains(it));
        let others: Vec<LocalId> = others.collect();
        for (role, ids) in [("input", &code.inputs), ("output", &code.outputs), ("local", &others)]
        {
            for &id in ids {
                writeln!(f, "  {role} {}: {}", self.local(id), code.local(id).ty)?;
            }
        }
        self.block(&code.body, 1, f)
    }

    fn block(&self, block: &[Stmt], depth: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for statement in block {
            for (line, body) in self.statement(&statement.kind) {
                writeln!(f, "{indent}{line}")?;
                self.block(body, depth + 1, f)?;
            }
        }
        Ok(())
    }

    /// Each line of a statement, with the block that goes under it.
    fn statement<'s>(&self, kind: &'s StmtKind) -> Vec<(String, &'s [Stmt])> {
        let line = |text: String| vec![(text, &[][..])];
        match kind {
            StmtKind::Assign { place, value } => {
                line(format!("{} = {}", self.place(place), self.expr(value)))
            }
            StmtKind::Call { call, writes } => {
                let writes = writes.iter().map(|write| {
                    let (place, merge) = (self.place(&write.place), merge(&write.merge));
                    format!("  {place} <- output {}, {merge}", write.output)
                });
                std::iter::once(self.call(call)).chain(writes).flat_map(line).collect()
            }
            StmtKind::Require(condition) => line(format!("require {}", self.expr(condition))),
            StmtKind::If { arms, otherwise } => {
                let arms = arms.iter().enumerate().flat_map(|(i, arm)| {
                    let keyword = if i == 0 { "if" } else { "elif" };
                    let prelude = (format!("before {keyword}:"), &arm.prelude[..]);
                    let test = (format!("{keyword} {}:", self.expr(&arm.condition)), &arm.body[..]);
                    (!arm.prelude.is_empty()).then_some(prelude).into_iter().chain([test])
                });
                arms.chain((!otherwise.is_empty()).then(|| ("else:".into(), &otherwise[..])))
                    .collect()
            }
            StmtKind::Range { variable, start, end, metering, body } => {
                let ends = join(start.iter().chain([end]).map(|it| self.expr(it)));
                let metering = match metering {
                    Metering::Shared => "",
                    Metering::PerIteration => " with a budget each",
                };
                vec![(format!("for {} in range({ends}){metering}:", self.local(*variable)), body)]
            }
            StmtKind::Each { variable, index, list, body } => {
                let variables = join(index.iter().chain([variable]).map(|&it| self.local(it)));
                vec![(format!("for {variables} in {}:", self.expr(list)), body)]
            }
            StmtKind::Break => line("break".into()),
            StmtKind::Continue => line("continue".into()),
            StmtKind::Return => line("return".into()),
            StmtKind::CheckIndices(place) => line(format!("check {}", self.place(place))),
            StmtKind::Dispatch(dispatch) => {
                let order = dispatch.order.as_ref().map_or(String::new(), |order| {
                    let direction = if order.descending { "descending" } else { "ascending" };
                    format!(" by {} {direction}", self.expr(&order.key))
                });
                let (slot, list) = (self.local(dispatch.slot), self.place(&dispatch.list));
                vec![(format!("dispatch {slot} over {list}{order}:"), &dispatch.body)]
            }
            StmtKind::Remove => line("remove".into()),
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        let ty = &expr.ty;
        let operands = || join(expr.operands().into_iter().map(|operand| self.expr(operand)));
        match &expr.kind {
            ExprKind::Constant(value) if *ty == Type::INT || *ty == Type::Bool => value.display(ty),
            ExprKind::Constant(value) => format!("{}: {ty}", value.display(ty)),
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Project(whole, projection) => {
                self.expr(whole) + &self.path(&whole.ty, std::slice::from_ref(projection))
            }
            ExprKind::Record(fields) => {
                let field = |(i, value): &_| format!("{} = {}", field(ty, *i), self.expr(value));
                format!("{{ {} }}: {ty}", join(fields.iter().map(field)))
            }
            ExprKind::Member(member, _) => {
                format!("{}({}): {ty}", member_name(ty, *member as usize), operands())
            }
            ExprKind::Truncate(..) => format!("Truncate({})", operands()),
            ExprKind::List(_) => format!("[{}]: {ty}", operands()),
            ExprKind::Repeat(_, count) => format!("[{}; {count}]: {ty}", operands()),
            ExprKind::With(base, updates) => {
                let updates = updates.iter();
                let updates =
                    updates.map(|(path, it)| self.path(ty, path) + " = " + &self.expr(it));
                format!("With({}, {})", self.expr(base), join(updates))
            }
            ExprKind::Concat(_) => format!("Concat({}): {ty}", operands()),
            ExprKind::Call(call) => self.call(call),
            ExprKind::If(..) => format!("If({})", operands()),
            ExprKind::And(_) => format!("And({})", operands()),
            ExprKind::Or(_) => format!("Or({})", operands()),
            ExprKind::Unary(op, _) => format!("{op:?}({})", operands()),
            ExprKind::Arithmetic(first, operations) => {
                let opened = operations.iter().rev().map(|it| format!("{:?}(", it.op));
                let closed = operations.iter().map(|it| format!(", {})", self.expr(&it.operand)));
                opened.chain([self.expr(first)]).chain(closed).collect()
            }
            ExprKind::Compare(op, ..) => format!("{op:?}({})", operands()),
            ExprKind::IsPresent(_) => format!("IsPresent({})", operands()),
            ExprKind::Length(_) => format!("Length({})", operands()),
            ExprKind::Capacity(_) => format!("Capacity({})", operands()),
            ExprKind::Cast(_) => format!("Cast({}): {ty}", operands()),
            ExprKind::Convert(_) => format!("Convert({}): {ty}", operands()),
        }
    }

    fn call(&self, call: &Call) -> String {
        let id = self.linked.callees[call.callee];
        let arguments = join(call.arguments.iter().map(|argument| self.expr(argument)));
        format!("{}@{}({arguments})", self.program[id].code.name, id.0)
    }

    fn local(&self, id: LocalId) -> String {
        format!("{}#{}", self.linked.code.local(id).name, id.0)
    }

    fn place(&self, Place { local, path }: &Place) -> String {
        self.local(*local) + &self.path(&self.linked.code.local(*local).ty, path)
    }

    fn path(&self, mut whole: &Type, path: &[Projection]) -> String {
        let mut text = String::new();
        for projection in path {
            text += &match projection {
                Projection::Field(position) => format!(".{}", field(whole, *position)),
                Projection::Index { index, .. } => format!("[{}]", self.expr(index)),
                Projection::Present => "!".into(),
                &Projection::MemberField { member, field } => {
                    let fields = whole.as_enum().expect("a tagged union").fields(member).fields();
                    format!(".<{}>.{}", member_name(whole, member), fields[field].name)
                }
            };
            whole = projection.part_of(whole);
        }
        text
    }
}

/// Stops at the fields of the outermost record, since the whole tree can be exponentially large.
fn merge(merge: &Merge) -> String {
    match merge {
        Merge::Replace => "replace".into(),
        Merge::Cast => "cast".into(),
        Merge::Fields(fields) => {
            format!(
                "fields({})",
                join(fields.iter().map(|(from, to, _)| format!("{from} to {to}")))
            )
        }
        Merge::Elements(inner) => format!("elements({})", self::merge(inner)),
        Merge::Present(inner) => format!("present({})", self::merge(inner)),
    }
}

fn field(record: &Type, position: usize) -> String {
    let field = record.as_record().and_then(|record| record.fields().get(position));
    field.map_or(position.to_string(), |field| field.name.to_string())
}

fn member_name(union: &Type, position: usize) -> String {
    let member = union.as_enum().and_then(|union| union.members.get(position));
    member.map_or(position.to_string(), |name| name.to_string())
}

fn join(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}
