//! One firing: what it reads, where its outputs land, and the inside of a sub-Network.

use indexmap::IndexMap;
use runs_ir::{Call, FunctionKind, Linked, Place, Site, WriteBack};

use super::{Ends, Spot, Tracer};
use crate::ledger::{Purpose, Read, Row};
use crate::model::{Kind, Location, NodeId};
use crate::scope::{Origin, Scope};

/// A place that a firing writes.
struct Landing<'p> {
    place: &'p Place,
    /// The output's name, if the edge should give it.
    output: Option<&'p str>,
    site: Site,
}

impl<'a> Tracer<'a> {
    pub(super) fn firing(
        &mut self,
        scope: &mut Scope<'a>,
        (call, writes): (&Call, &[WriteBack]),
        site: Site,
        spot: &Spot,
    ) -> Ends {
        let callee = &self.program[scope.function.callees[call.callee]];
        let kind = match callee.code.kind {
            FunctionKind::Network if self.levels > 0 => Kind::Network,
            FunctionKind::Network => Kind::Closed,
            _ => Kind::Processor,
        };
        let node = self.add(scope, kind, &callee.code.name.qualified, site, spot);
        self.nodes[node.0].target = Some(Location::of_name(&callee.source));
        for write in writes {
            self.read(scope, node, spot.row, scope.index_origins(&write.place), write.site);
        }
        if kind == Kind::Network {
            return self.open(scope, node, callee, (call, writes));
        }
        if kind == Kind::Closed {
            self.nodes[node.0].notes.push("sub-Network".to_owned());
        }
        for argument in &call.arguments {
            self.read(scope, node, spot.row, scope.origins(argument), argument.site);
        }
        self.write(scope, node, writes.iter().map(|write| Landing::of(write, callee, call)));
        Ends::at(node)
    }

    /// A Processor that is the tick.
    pub(super) fn lone_firing(&mut self, scope: &mut Scope<'a>) {
        let (code, site) = (&scope.function.code, Site(0));
        let spot = Spot { number: String::new(), row: Row { group: None, leader: NodeId(0) } };
        let node = self.add(scope, Kind::Processor, &code.name.qualified, site, &spot);
        for &input in &code.inputs {
            self.read(scope, node, spot.row, scope.origins_at(&input.into()), site);
        }
        let places: Vec<Place> = code.outputs.iter().map(|&output| output.into()).collect();
        self.write(scope, node, places.iter().map(|place| Landing { place, output: None, site }));
    }

    pub(super) fn removal(&mut self, scope: &mut Scope<'a>, site: Site, spot: &Spot) -> Ends {
        let node = self.add(scope, Kind::Action, "remove", site, spot);
        let landing = scope.dispatch.map(|(_, place)| Landing { place, output: None, site });
        self.write(scope, node, landing);
        Ends::at(node)
    }

    fn open(
        &mut self,
        scope: &mut Scope<'a>,
        group: NodeId,
        callee: &'a Linked,
        (call, writes): (&Call, &[WriteBack]),
    ) -> Ends {
        let mut inner = Scope::new(callee);
        for (&input, argument) in callee.code.inputs.iter().zip(&call.arguments) {
            inner.values.insert(inner.key(input), scope.origins(argument));
        }
        for write in writes {
            let key = inner.key(callee.code.outputs[write.output]);
            let homes = scope.homes_at(&write.place, &mut self.ledger);
            if !homes.is_empty() {
                inner.homes.entry(key).or_default().extend(homes);
            }
        }

        let start = self.ledger.now();
        self.levels -= 1;
        let last = self.phases(&mut inner, &callee.code.body, Some(group));
        self.levels += 1;
        self.order.close(group, &last);

        let (mut written, mut passed_on) = (Vec::new(), Vec::new());
        let outer = self.nodes[group.0].group;
        for write in writes {
            let origins = inner.origins_at(&callee.code.outputs[write.output].into());
            let (key, landing) = (scope.key(write.place.local), Landing::of(write, callee, call));
            if origins.iter().any(|origin| origin.version >= start) {
                let homes = scope.homes_at(&write.place, &mut self.ledger);
                let lands = |it: &&Origin| {
                    homes.iter().any(|home| home.record == self.ledger.record(it.version))
                };
                written.extend(origins.iter().filter(lands).map(|it| (key.clone(), it.version)));
            } else if landing.output.is_some() {
                // No phase touches it, so it is the sub-Network itself that moves it.
                self.read(scope, group, Row { group: outer, leader: group }, origins, write.site);
                passed_on.push(landing);
            }
        }
        scope.settle(&written, outer, &mut self.ledger);
        self.write(scope, group, passed_on);
        Ends { first: vec![group], last }
    }

    fn read(&mut self, scope: &Scope<'a>, by: NodeId, row: Row, origins: Vec<Origin>, site: Site) {
        for Origin { version, path, .. } in origins {
            let location = Location::of(&scope.function.source, site);
            self.ledger.read(version, Read { by, row, purpose: Purpose::Argument(path), location });
        }
    }

    /// Makes one new version of each Record that `by` writes to.
    fn write<'p>(
        &mut self,
        scope: &mut Scope<'a>,
        by: NodeId,
        landings: impl IntoIterator<Item = Landing<'p>>,
    ) {
        let (group, mut versions) = (self.nodes[by.0].group, IndexMap::new());
        let mut written = Vec::new();
        for Landing { place, output, site } in landings {
            for home in scope.homes_at(place, &mut self.ledger) {
                let version = *versions.entry(home.record).or_insert_with(|| {
                    let location = Location::of(&scope.function.source, site);
                    self.ledger.version(home.record, group, location)
                });
                let name = self.ledger.name(home.record);
                let part = match output.filter(|&output| output != name) {
                    Some(output) => format!("{name}{}: .{output}", home.path),
                    None => home.path,
                };
                self.ledger.write(version, by, part);
                written.push((scope.key(place.local), version));
            }
        }
        scope.settle(&written, group, &mut self.ledger);
    }
}

impl<'p> Landing<'p> {
    fn of(write: &'p WriteBack, callee: &'p Linked, call: &Call) -> Landing<'p> {
        let code = &callee.code;
        let name = &code.local(code.outputs[write.output]).name;
        let input = code.inputs.iter().position(|&input| code.local(input).name == *name);
        let mut goes_back = false;
        if let Some(input) = input {
            let is_its_local = runs_ir::ExprKind::Local(write.place.local);
            call.arguments[input].walk(&mut |part| goes_back |= part.kind == is_its_local);
        }
        Landing { place: &write.place, output: (!goes_back).then_some(name), site: write.site }
    }
}
