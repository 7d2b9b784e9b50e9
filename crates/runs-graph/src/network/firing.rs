//! Adds one firing to the graph: its reads, its writes, and the inside of an expanded sub-Network.

use indexmap::IndexMap;
use runs_ir::{Call, FunctionKind, LinkedFunction, Place, Site, WriteBack};

use super::{GraphBuilder, PhaseEnds, Placement};
use crate::def_use::{Read, ReadKind, Row};
use crate::model::{Location, NodeId, NodeKind};
use crate::scope::{Origin, Scope};

/// A place that a firing writes.
struct WriteTarget<'p> {
    place: &'p Place,
    /// The output's name, if the edge should give it.
    output: Option<&'p str>,
    site: Site,
}

impl<'a> GraphBuilder<'a> {
    pub(super) fn firing(
        &mut self,
        scope: &mut Scope<'a>,
        (call, writes): (&Call, &[WriteBack]),
        site: Site,
        placement: &Placement,
    ) -> PhaseEnds {
        let callee = &self.program[scope.function.callees[call.callee]];
        let kind = match callee.code.kind {
            FunctionKind::Network if self.levels > 0 => NodeKind::Network,
            FunctionKind::Network => NodeKind::Collapsed,
            _ => NodeKind::Processor,
        };
        let node = self.add(scope, kind, &callee.code.name.qualified, site, placement);
        self.nodes[node.0].target = Some(Location::of_name(&callee.source));
        for write in writes {
            self.read(scope, node, placement.row, scope.index_origins(&write.place), write.site);
        }
        if kind == NodeKind::Network {
            return self.open(scope, node, callee, (call, writes));
        }
        if kind == NodeKind::Collapsed {
            self.nodes[node.0].notes.push("sub-Network".to_owned());
        }
        for argument in &call.arguments {
            self.read(scope, node, placement.row, scope.origins(argument), argument.site);
        }
        self.write(scope, node, writes.iter().map(|write| WriteTarget::of(write, callee, call)));
        PhaseEnds::at(node)
    }

    /// A Processor that is the tick.
    pub(super) fn lone_firing(&mut self, scope: &mut Scope<'a>) {
        let (code, site) = (&scope.function.code, Site(0));
        let placement =
            Placement { number: String::new(), row: Row { group: None, leader: NodeId(0) } };
        let node = self.add(scope, NodeKind::Processor, &code.name.qualified, site, &placement);
        for &input in &code.inputs {
            self.read(scope, node, placement.row, scope.origins_at(&input.into()), site);
        }
        let places: Vec<Place> = code.outputs.iter().map(|&output| output.into()).collect();
        self.write(
            scope,
            node,
            places.iter().map(|place| WriteTarget { place, output: None, site }),
        );
    }

    pub(super) fn removal(
        &mut self,
        scope: &mut Scope<'a>,
        site: Site,
        placement: &Placement,
    ) -> PhaseEnds {
        let node = self.add(scope, NodeKind::Action, "remove", site, placement);
        let target = scope.dispatch.map(|(_, place)| WriteTarget { place, output: None, site });
        self.write(scope, node, target);
        PhaseEnds::at(node)
    }

    fn open(
        &mut self,
        scope: &mut Scope<'a>,
        group: NodeId,
        callee: &'a LinkedFunction,
        (call, writes): (&Call, &[WriteBack]),
    ) -> PhaseEnds {
        let mut inner = Scope::new(callee);
        for (&input, argument) in callee.code.inputs.iter().zip(&call.arguments) {
            inner.values.insert(inner.key(input), scope.origins(argument));
        }
        for write in writes {
            let key = inner.key(callee.code.outputs[write.output]);
            let destinations = scope.destinations_at(&write.place, &mut self.def_use);
            if !destinations.is_empty() {
                inner.destinations.entry(key).or_default().extend(destinations);
            }
        }

        let start = self.def_use.next_version();
        self.levels -= 1;
        let last = self.phases(&mut inner, &callee.code.body, Some(group));
        self.levels += 1;
        self.constraints.set_bottom(group, &last);

        let (mut written, mut passed_on) = (Vec::new(), Vec::new());
        let outer = self.nodes[group.0].group;
        for write in writes {
            let origins = inner.origins_at(&callee.code.outputs[write.output].into());
            let (key, target) =
                (scope.key(write.place.local), WriteTarget::of(write, callee, call));
            if origins.iter().any(|origin| origin.version >= start) {
                let destinations = scope.destinations_at(&write.place, &mut self.def_use);
                let is_destination = |it: &&Origin| {
                    destinations
                        .iter()
                        .any(|destination| destination.record == self.def_use.record(it.version))
                };
                written.extend(
                    origins.iter().filter(is_destination).map(|it| (key.clone(), it.version)),
                );
            } else if target.output.is_some() {
                // No phase touches it, so it is the sub-Network itself that moves it.
                self.read(scope, group, Row { group: outer, leader: group }, origins, write.site);
                passed_on.push(target);
            }
        }
        scope.merge_writes(&written, outer, &mut self.def_use);
        self.write(scope, group, passed_on);
        PhaseEnds { first: vec![group], last }
    }

    fn read(&mut self, scope: &Scope<'a>, by: NodeId, row: Row, origins: Vec<Origin>, site: Site) {
        for Origin { version, path, .. } in origins {
            let location = Location::of(&scope.function.source, site);
            self.def_use.read(version, Read { by, row, kind: ReadKind::Argument(path), location });
        }
    }

    /// Makes one new version of each Record that `by` writes to.
    fn write<'p>(
        &mut self,
        scope: &mut Scope<'a>,
        by: NodeId,
        targets: impl IntoIterator<Item = WriteTarget<'p>>,
    ) {
        let (group, mut versions) = (self.nodes[by.0].group, IndexMap::new());
        let mut written = Vec::new();
        for WriteTarget { place, output, site } in targets {
            for destination in scope.destinations_at(place, &mut self.def_use) {
                let version = *versions.entry(destination.record).or_insert_with(|| {
                    let location = Location::of(&scope.function.source, site);
                    self.def_use.version(destination.record, group, location)
                });
                let name = self.def_use.name(destination.record);
                let part = match output.filter(|&output| output != name) {
                    Some(output) => format!("{name}{}: .{output}", destination.path),
                    None => destination.path,
                };
                self.def_use.write(version, by, part);
                written.push((scope.key(place.local), version));
            }
        }
        scope.merge_writes(&written, group, &mut self.def_use);
    }
}

impl<'p> WriteTarget<'p> {
    fn of(write: &'p WriteBack, callee: &'p LinkedFunction, call: &Call) -> WriteTarget<'p> {
        let code = &callee.code;
        let name = &code.local(code.outputs[write.output]).name;
        let input = code.inputs.iter().position(|&input| code.local(input).name == *name);
        let mut is_written_back = false;
        if let Some(input) = input {
            let is_its_local = runs_ir::ExprKind::Local(write.place.local);
            call.arguments[input].walk(&mut |part| is_written_back |= part.kind == is_its_local);
        }
        WriteTarget {
            place: &write.place,
            output: (!is_written_back).then_some(name),
            site: write.site,
        }
    }
}
