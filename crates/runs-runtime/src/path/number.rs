//! The number that a plot's path names, in one version of a game or back through several.

use std::sync::Arc;

use runs_ir::EntryPoint;
use runs_value::{Memory, Node, Region, Scalar, Type, ValueView, json};

use super::{Key, Step, error, parse};
use crate::engine::CodeVersion;
use crate::migration::{child_origins, successors};

/// Each tagged union along a path multiplies its routes.
const MAX_ROUTES: usize = 4096;

/// A path, resolved against one version's types.
#[derive(Debug, Clone)]
pub(crate) struct NumberPath {
    region: Region,
    /// One for each choice of members that has the number. A value has at most one of them.
    routes: Vec<Vec<Step>>,
}

impl NumberPath {
    /// Fails unless a plot can show what the path names.
    pub(crate) fn resolve(memory: &Memory, path: &str) -> Result<NumberPath, json::Error> {
        NumberPath::among(Region::ALL.map(|region| memory.ty(region)), path)
    }

    /// Where each of these successive versions has one number. The path is that of the last version
    /// that has it.
    pub(crate) fn in_each_version(
        path: &str,
        versions: &[Arc<CodeVersion>],
    ) -> Vec<Option<NumberPath>> {
        let named = |entry: &EntryPoint| {
            NumberPath::among(Region::ALL.map(|region| entry.ty(region)), path).ok()
        };
        let mut targets = vec![None::<NumberPath>; versions.len()];
        for (i, code) in versions.iter().enumerate().rev() {
            let later = versions.get(i + 1).map(|code| (&code.game.tick, &targets[i + 1]));
            targets[i] = match later {
                Some((later, Some(target))) => target.before_reload(&code.game.tick, later),
                // The later field of this name is another.
                Some((later, None)) if named(later).is_some() => None,
                // A field may be gone for a while, and come back.
                _ => named(&code.game.tick),
            };
        }
        targets
    }

    /// `None` if nothing is there now.
    pub(crate) fn number(&self, memory: &Memory) -> Option<f64> {
        let whole = memory.flat(self.region);
        let read = |route: &Vec<Step>| route.iter().try_fold(whole, |value, step| step.read(value));
        match self.routes.iter().find_map(read)?.present()?.node() {
            Node::Scalar(Scalar::Bool(b)) => Some(u8::from(b).into()),
            Node::Scalar(Scalar::Float64(x)) => Some(x),
            Node::Scalar(Scalar::Float32(x)) => Some(x.into()),
            Node::Scalar(Scalar::Integer(bits, raw)) => Some(bits.units(raw) as f64 / bits.scale()),
            _ => None,
        }
    }

    /// The number that a reload from `old` moves to this path in `new`.
    fn before_reload(&self, old: &EntryPoint, new: &EntryPoint) -> Option<NumberPath> {
        let (old, new) = (old.ty(self.region), new.ty(self.region));
        if old == new {
            return Some(self.clone());
        }
        let routes = self.routes.iter().flat_map(|route| routes_before_reload(route, old, new));
        let routes = Vec::from_iter(routes.take(MAX_ROUTES));
        (!routes.is_empty()).then_some(NumberPath { region: self.region, routes })
    }

    /// Looks in the state, then in what is produced, then in the inputs. `types` has those of
    /// [`Region::ALL`].
    fn among(types: [&Type; 3], path: &str) -> Result<NumberPath, json::Error> {
        let keys = parse(path)?;
        let has_it = |region: &Region| keys[0].steps(types[*region as usize], true).is_ok();
        let region = [Region::State, Region::Produces, Region::Requires].into_iter().find(has_it);
        let region = region.unwrap_or(Region::State);
        let mut routes = vec![Route { steps: Vec::new(), ty: types[region as usize] }];
        for key in keys {
            routes = follow(&routes, key).map_err(|message| error(path, message))?;
        }
        let first = routes[0].ty.without_optional();
        match numbers_among(routes) {
            routes if routes.is_empty() => Err(error(path, format!("a `{first}` is not a number"))),
            routes => Ok(NumberPath { region, routes }),
        }
    }
}

struct Route<'a> {
    steps: Vec<Step>,
    /// At its end.
    ty: &'a Type,
}

impl<'a> Route<'a> {
    fn then(&self, step: Step) -> Route<'a> {
        Route { steps: [&self.steps[..], &[step]].concat(), ty: step.child(self.ty).0 }
    }
}

/// The routes that go on by this key. It is an error if none does.
fn follow<'a>(routes: &[Route<'a>], key: Key<'_>) -> Result<Vec<Route<'a>>, String> {
    let (mut longer, mut refusal) = (Vec::new(), None);
    for route in routes {
        match key.steps(route.ty, route.steps.is_empty()) {
            Ok(steps) => longer.extend(steps.into_iter().map(|step| route.then(step))),
            Err(message) => _ = refusal.get_or_insert(message),
        }
        if longer.len() > MAX_ROUTES {
            return Err(format!("more than {MAX_ROUTES} choices of members have such a field"));
        }
    }
    refusal.filter(|_| longer.is_empty()).map_or(Ok(longer), Err)
}

/// There are several if several members have become one.
fn routes_before_reload(route: &[Step], old: &Type, mut new: &Type) -> Vec<Vec<Step>> {
    let mut routes = vec![Route { steps: Vec::new(), ty: old }];
    for &step in route {
        let longer = routes.iter().flat_map(|route| {
            steps_before_reload(step, route.ty, new).into_iter().map(|step| route.then(step))
        });
        routes = longer.take(MAX_ROUTES).collect();
        new = step.child(new).0;
    }
    numbers_among(routes)
}

fn steps_before_reload(step: Step, old: &Type, new: &Type) -> Vec<Step> {
    let members = match [old, new].map(|ty| ty.without_optional().as_enum()) {
        [Some(old), Some(new)] => {
            let members = successors(old, new).into_iter().zip(0..);
            members.filter(|(to, _)| *to == step.member).map(|(_, from)| Some(from)).collect()
        }
        [None, None] => vec![None],
        _ => Vec::new(),
    };
    let earlier = members.into_iter().filter_map(|member| {
        let origins = child_origins(Step { member, ..step }.container(old), step.container(new))?;
        Some(Step { member, position: origins.origin(step.position)? })
    });
    earlier.collect()
}

fn numbers_among(routes: Vec<Route<'_>>) -> Vec<Vec<Step>> {
    let is_number = |it: &Route| matches!(it.ty.without_optional(), Type::Number(_) | Type::Bool);
    routes.into_iter().filter(is_number).map(|route| route.steps).collect()
}
