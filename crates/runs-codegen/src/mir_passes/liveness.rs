//! Liveness analysis: backward dataflow over structured code.
//!
//! It inserts a `Release` after the last use of each variable in memory, which is what lets `emit`
//! update in place. It also removes dead reads and constants, fills in [`Body::changed`], and
//! zeroes whatever might be read before it is written.
//!
//! No fixpoint is needed. What is live at the head of a loop is what some path through the body
//! reads before writing it, and one extra walk of the body finds that.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::mir::{Body, Instr, Label, Routine, Var};

type Live = FixedBitSet;

pub(super) fn run(routine: &mut Routine) {
    let count = routine.variables.len();
    let set = |vars: &[Var]| {
        let mut set = Live::with_capacity(count);
        set.extend(vars.iter().map(|var| var.0));
        set
    };
    let in_memory: Vec<Var> = (0..count).map(Var).filter(|&var| routine.in_memory(var)).collect();
    let mut liveness = Liveness { in_memory: set(&in_memory), after_blocks: FxHashMap::default() };

    let (inputs, mut live) = (set(&routine.inputs), set(&routine.outputs));
    liveness.rewrite(&mut routine.body, &mut live);
    let unset = live.difference(&inputs).map(|var| Instr::Alloc { to: Var(var), zeroed: true });
    routine.body.splice(..0, liveness.releases(&inputs, &live).into_iter().chain(unset));
}

/// Works backwards: each method turns what is live after some code into what is live before it.
struct Liveness {
    in_memory: Live,
    /// What is live at the end of each block around the current instruction.
    after_blocks: FxHashMap<Label, Live>,
}

impl Liveness {
    fn rewrite(&mut self, code: &mut Vec<Instr>, live: &mut Live) {
        for mut instr in std::mem::take(code).into_iter().rev() {
            match &mut instr {
                Instr::Constant { to, .. } | Instr::Alloc { to, .. } | Instr::Read { to, .. }
                    if !live[to.0] =>
                {
                    continue;
                }
                Instr::Block(label, body) => {
                    self.record_changes(body, live);
                    self.after_blocks.insert(*label, live.clone());
                    self.rewrite(&mut body.code, live);
                    self.after_blocks.remove(label);
                }
                Instr::If(_, _, body) => {
                    self.record_changes(body, live);
                    let mut taken = live.clone();
                    self.rewrite(&mut body.code, &mut taken);
                    body.code.splice(..0, self.releases(live, &taken));
                    code.extend(self.releases(&taken, live));
                    live.union_with(&taken);
                }
                Instr::Loop(_, body) => {
                    live.clear();
                    self.analyze(&body.code, live);
                    self.record_changes(body, live);
                    let mut needed = live.clone();
                    self.rewrite(&mut body.code, &mut needed);
                    body.code.splice(..0, self.releases(live, &needed));
                }
                Instr::Break(label) => live.clone_from(&self.after_blocks[label]),
                _ => {
                    let touched = instr.uses().into_iter().chain(instr.defs().iter().copied());
                    let dead = touched.filter(|var| self.in_memory[var.0] && !live[var.0]);
                    code.extend(dead.map(Instr::Release));
                }
            }
            transfer(&instr, live);
            code.push(instr);
        }
        code.reverse();
    }

    /// As `rewrite`, but changes nothing.
    fn analyze(&mut self, code: &[Instr], live: &mut Live) {
        for instr in code.iter().rev() {
            match instr {
                Instr::Block(label, body) => {
                    self.after_blocks.insert(*label, live.clone());
                    self.analyze(&body.code, live);
                    self.after_blocks.remove(label);
                }
                Instr::If(_, _, body) => {
                    let not_taken = live.clone();
                    self.analyze(&body.code, live);
                    live.union_with(&not_taken);
                }
                Instr::Loop(_, body) => {
                    live.clear();
                    self.analyze(&body.code, live);
                }
                Instr::Break(label) => live.clone_from(&self.after_blocks[label]),
                _ => {}
            }
            transfer(instr, live);
        }
    }

    fn record_changes(&self, body: &mut Body, live: &Live) {
        let matters = |var: &&Var| live[var.0] && !self.in_memory[var.0];
        for instr in &body.code {
            instr.walk(&mut |inner| body.changed.extend(inner.defs().iter().filter(matters)));
        }
        body.changed.sort_unstable();
        body.changed.dedup();
    }

    fn releases(&self, live: &Live, needed: &Live) -> Vec<Instr> {
        let dead = live.difference(needed).filter(|&var| self.in_memory[var]);
        dead.map(|var| Instr::Release(Var(var))).collect()
    }
}

fn transfer(instr: &Instr, live: &mut Live) {
    instr.defs().iter().for_each(|var| live.remove(var.0));
    live.extend(instr.uses().into_iter().map(|var| var.0));
}
