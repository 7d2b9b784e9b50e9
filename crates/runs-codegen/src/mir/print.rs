//! The text form of MIR. It is for people to read, and nothing parses it.
//!
//! A variable is `v3`, with its type wherever it is defined, and a label is `L1`.

use std::fmt::{self, Display};

use runs_ir::Function;

use super::{Address, Body, Callee, Instr, Op, Part, Routine, RoutineKind, Var};

impl Routine {
    /// The function's name, with the routine's position unless it is the function's own.
    pub(crate) fn name(&self, function: &Function, position: usize) -> String {
        match self.kind {
            RoutineKind::Function => function.name.to_string(),
            RoutineKind::Dispatch { .. } | RoutineKind::Helper => {
                format!("{}.{position}", function.name)
            }
        }
    }

    /// `function` is what this was lowered from, and has the names of the callees.
    pub(crate) fn display<'a>(&'a self, function: &'a Function) -> impl Display + 'a {
        Printer { routine: self, function }
    }
}

struct Printer<'a> {
    routine: &'a Routine,
    function: &'a Function,
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Routine { kind, inputs, outputs, body, .. } = self.routine;
        let kind = match kind {
            RoutineKind::Function => "function",
            RoutineKind::Dispatch { parallel_capacity: None } => "dispatch",
            RoutineKind::Dispatch { parallel_capacity: Some(_) } => "parallel dispatch",
            RoutineKind::Helper => "helper",
        };
        writeln!(f, "{kind}({}) -> ({})", self.typed(inputs), self.typed(outputs))?;
        self.code(body, 1, f)
    }
}

impl Printer<'_> {
    fn code(&self, code: &[Instr], depth: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for instr in code {
            f.write_str(&"  ".repeat(depth))?;
            if !instr.defs().is_empty() {
                write!(f, "{} = ", self.typed(instr.defs()))?;
            }
            f.write_str(&self.operation(instr))?;
            match instr.body() {
                None => writeln!(f)?,
                Some(Body { code, changed }) => {
                    if !changed.is_empty() {
                        write!(f, " changes {}", list(changed))?;
                    }
                    writeln!(f, ":")?;
                    self.code(code, depth + 1, f)?;
                }
            }
        }
        Ok(())
    }

    /// An instruction, less what it defines and its body.
    fn operation(&self, instr: &Instr) -> String {
        match instr {
            Instr::Constant { to, value } => value.display(&self.routine.variables[to.0]),
            Instr::Alloc { zeroed: true, .. } => "alloc zeroed".into(),
            Instr::Alloc { zeroed: false, .. } => "alloc".into(),
            Instr::Read { from, .. } => from.to_string(),
            Instr::Write { to, from } => format!("{to} <- {from}"),
            Instr::Shorten { list, length } => format!("shorten({list}, {length})"),
            Instr::Compute { op, operands, .. } => format!("{op}({})", list(operands)),
            Instr::Check { check, operands, .. } => format!("check {check:?}({})", list(operands)),
            Instr::IsShared { a, b, .. } => format!("is_shared({a}, {b})"),
            Instr::BeginOverwrite { place, new_type } => {
                format!("begin_overwrite {place} with {new_type}")
            }
            Instr::EndOverwrite(var) => format!("end_overwrite {var}"),
            Instr::SaveBudget { .. } => "save_budget".into(),
            Instr::RestoreBudget(var) => format!("restore_budget {var}"),
            Instr::Sort { pairs, count } => format!("sort({pairs}, {count})"),
            Instr::Call { callee, inputs, .. } => {
                let name = match *callee {
                    Callee::Function(position) => self.function.callees[position].name.to_string(),
                    Callee::Sibling(position) => format!("{}.{position}", self.function.name),
                };
                format!("call {name}({})", list(inputs))
            }
            Instr::Block(label, _) => format!("block L{}", label.0),
            Instr::If(condition, true, _) => format!("if {condition}"),
            Instr::If(condition, false, _) => format!("if not {condition}"),
            Instr::Loop(bounds, _) => format!("loop {}..{}", bounds.first, bounds.limit),
            Instr::Break(label) => format!("break L{}", label.0),
            Instr::Release(var) => format!("release {var}"),
        }
    }

    fn typed(&self, vars: &[Var]) -> String {
        list(vars.iter().map(|var| format!("{var}: {}", self.routine.variables[var.0])))
    }
}

impl Display for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.var)?;
        self.path.iter().try_for_each(|part| match part {
            Part::Field(name) => write!(f, ".{name}"),
            Part::Element(index) => write!(f, "[{index}]"),
            Part::Length => f.write_str(".<length>"),
            Part::Flag => f.write_str(".<present>"),
            Part::Payload => f.write_str(".<payload>"),
            Part::Tag => f.write_str(".<tag>"),
            Part::MemberField { member, field } => write!(f, ".<member {member} field {field}>"),
            Part::Word(offset, _) => write!(f, ".<word at {offset}>"),
        })
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Op::Unary(op) => write!(f, "{op:?}"),
            Op::Binary(op) => write!(f, "{op:?}"),
            Op::Compare(op) => write!(f, "{op:?}"),
            _ => write!(f, "{self:?}"),
        }
    }
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
