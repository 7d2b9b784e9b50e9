//! Lowers the phases and arcs of a Network.

use runs_syntax::SyntaxKind;
use runs_syntax::ast::{self, AstNode, Named};

use super::{Lowerer, first_line};
use crate::hir::{Action, Arc, Bind, Dispatch, Expr, ExprKind, Firing, Order, Phase, PhaseKind};
use crate::stack::ensure_stack;

impl Lowerer {
    pub(super) fn network(&mut self, node: &ast::NetworkDecl) -> Vec<Phase> {
        let mut phases: Vec<_> = node.phases().flat_map(|list| self.phases(&list)).collect();
        for arcs in node.arcs() {
            let site = self.site(first_line(arcs.syntax()));
            phases.push(Phase { site, guard: None, kind: self.choice(&arcs) });
        }
        phases
    }

    fn phases(&mut self, list: &ast::Phases) -> Vec<Phase> {
        let phases = list.steps().map(|step| Phase {
            site: self.site(first_line(step.syntax())),
            guard: self.guard(&step),
            kind: ensure_stack(|| self.phase_kind(&step)).unwrap_or(PhaseKind::Error),
        });
        phases.collect()
    }

    fn phase_kind(&mut self, step: &ast::Step) -> Option<PhaseKind> {
        Some(if let Some(dispatch) = step.dispatch() {
            PhaseKind::Dispatch(Box::new(self.dispatch(&dispatch, step)?))
        } else if let Some(iterate) = step.iterate() {
            PhaseKind::Iterate {
                site: self.site_of(&iterate),
                count: self.required(iterate.count(), iterate.syntax()),
                phases: self.phases(&step.phases()?),
            }
        } else if let Some(arcs) = step.arcs() {
            // With a line unread, these may be the arcs of a dispatch.
            (!has_unread_line(step) && step.order().is_none()).then(|| self.choice(&arcs))?
        } else if let Some(phases) = step.phases() {
            PhaseKind::Group(self.phases(&phases))
        } else {
            PhaseKind::Fire(self.firing(step)?)
        })
    }

    fn dispatch(&mut self, node: &ast::Dispatch, step: &ast::Step) -> Option<Dispatch> {
        Some(Dispatch {
            site: self.site_of(node),
            list: self.required(node.list(), node.syntax()),
            restated_max: node.bound().and_then(|bound| Some(self.expr(&bound.length()?))),
            order: step.order().and_then(|order| self.order(&order)),
            arcs: match step.arcs() {
                Some(arcs) => self.arcs(&arcs),
                None => {
                    let site = self.site(first_line(step.target()?.syntax()));
                    let action = self.firing(step).map_or(Action::Error, Action::Fire);
                    vec![Arc { site, guard: None, action }]
                }
            },
        })
    }

    fn order(&mut self, node: &ast::Order) -> Option<Order> {
        let (key, descending) = (node.key(), node.is_descending());
        if let Some(ast::Expr::Name(name)) = &key
            && name.prefix().is_none()
            && matches!(name.ident().text(), "slot" | "insertion")
        {
            // Both are the order of the slots, so reversed they are `slot descending`.
            let mut path = descending.then(|| self.path(name))?;
            path.name = "slot".into();
            let key = Expr::new(path.site, ExprKind::Path(path));
            return Some(Order { key, descending });
        }
        Some(Order { key: self.required(key, node.syntax()), descending })
    }

    fn choice(&mut self, arcs: &ast::Arcs) -> PhaseKind {
        PhaseKind::Choice(self.site(first_line(arcs.syntax())), self.arcs(arcs))
    }

    fn arcs(&mut self, list: &ast::Arcs) -> Vec<Arc> {
        let arcs = list.steps().map(|step| Arc {
            site: self.site(first_line(step.syntax())),
            guard: self.guard(&step),
            action: match (step.skip(), step.remove()) {
                (Some(skip), _) => Action::Skip(self.site_of(&skip)),
                (_, Some(remove)) => Action::Remove(self.site_of(&remove)),
                _ => self.firing(&step).map_or(Action::Error, Action::Fire),
            },
        });
        arcs.collect()
    }

    /// A line that went unread may have been the guard, so it counts as a broken one.
    fn guard(&mut self, step: &ast::Step) -> Option<Expr> {
        match step.guard() {
            Some(guard) => Some(self.required(guard.condition(), guard.syntax())),
            None => has_unread_line(step).then(|| self.error(step.syntax())),
        }
    }

    fn firing(&mut self, step: &ast::Step) -> Option<Firing> {
        let call = step.target()?.call()?;
        let (target, arguments) = match &call {
            ast::Expr::Name(name) => (self.path(name), None),
            ast::Expr::Call(call) => {
                (self.path(&call.callee()?), Some(self.exprs(call.arguments()?.items())))
            }
            _ => return None,
        };
        let binds = step.binds().into_iter().flat_map(|section| section.binds());
        let binds = binds.map(|bind| Bind {
            place: self.required(bind.place(), bind.syntax()),
            output: bind.output().map(|name| self.ident(&name)),
        });
        let binds = binds.collect();
        Some(Firing { site: self.site_of(&call), target, arguments, binds })
    }
}

fn has_unread_line(step: &ast::Step) -> bool {
    step.syntax().children().any(|child| child.kind() == SyntaxKind::Skipped)
}
