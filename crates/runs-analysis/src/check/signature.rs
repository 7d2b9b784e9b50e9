//! The inputs and outputs of a Processor or a Network.

use runs_ir::{Field, HostValue, Name, Type};
use rustc_hash::FxHashMap;

use super::Checker;
use super::declaration::closed;
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir::{self, Section};
use crate::items::{ItemKind, NAME_SITE};
use crate::shapes::fits;

/// In a top-level Network, what it requires is an input, what it produces is an output, and its
/// state is both.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Signature {
    pub inputs: Vec<Field>,
    pub outputs: Vec<Field>,
    /// What a host reads after a tick. It may include state.
    pub produced: Vec<Name>,
    /// The inputs that a host can fill by itself.
    pub host_values: Vec<(Name, HostValue)>,
    /// Each name's position among the inputs, and among the outputs.
    positions: [FxHashMap<Name, usize>; 2],
}

impl Signature {
    pub(crate) fn new(inputs: Vec<Field>, outputs: Vec<Field>) -> Signature {
        Signature {
            positions: [positions(&inputs), positions(&outputs)],
            inputs,
            outputs,
            ..Signature::default()
        }
    }

    pub fn input(&self, name: &str) -> Option<(usize, &Field)> {
        self.positions[0].get(name).map(|&position| (position, &self.inputs[position]))
    }

    pub fn output(&self, name: &str) -> Option<(usize, &Field)> {
        self.positions[1].get(name).map(|&position| (position, &self.outputs[position]))
    }
}

fn positions(ports: &[Field]) -> FxHashMap<Name, usize> {
    ports.iter().map(|port| port.name.clone()).zip(0..).collect()
}

impl Checker<'_> {
    pub(super) fn signature(&mut self, kind: ItemKind, ports: &[hir::Port]) -> Signature {
        let is_top_level = kind == ItemKind::Network;
        let is_plain =
            |port: &&hir::Port| matches!(port.section, Section::Inputs | Section::Outputs);
        if let Some(stray) = ports.iter().find(|port| is_plain(port) == is_top_level) {
            let message = "a Network has `inputs:` and `outputs:`, or else `requires:`, `produces:` and `state:`";
            self.report(Problem::new(Code::BadDeclaration, stray.field.name.site, message));
        }
        let of = |sections: &'static [Section]| {
            ports.iter().filter(move |port| sections.contains(&port.section))
        };
        let incoming = self
            .distinct(of(&[Section::Inputs, Section::Requires, Section::State]), |port| {
                &port.field.name
            });
        let outgoing =
            self.distinct(of(&[Section::Outputs, Section::Produces]), |port| &port.field.name);

        let mut declare = |port: &hir::Port| {
            let field = self.declared_field(&port.field);
            if is_top_level { closed(field) } else { field }
        };
        let mut inputs: Vec<_> = incoming.iter().map(|port| declare(port)).collect();
        let outputs: Vec<_> = outgoing.iter().map(|port| declare(port)).collect();

        let (mut produced, mut produced_only, twins) = (Vec::new(), Vec::new(), positions(&inputs));
        for (port, output) in outgoing.iter().zip(outputs) {
            let twin = twins.get(&output.name).copied();
            if port.section == Section::Produces || twin.is_none() {
                produced.push(output.name.clone());
            }
            match twin.filter(|_| port.section == Section::Produces) {
                Some(twin) => {
                    self.share_place(&mut inputs[twin], incoming[twin], output, &port.field)
                }
                None => produced_only.push(output),
            }
        }
        let state = incoming.iter().zip(&inputs).filter(|(port, _)| port.section == Section::State);
        let outputs = state.map(|(_, field)| field.clone()).chain(produced_only).collect();
        let mut signature = Signature { produced, ..Signature::new(inputs, outputs) };
        let is_required = |port: &&&hir::Port| signature.output(&port.field.name.name).is_none();
        let host_value = |port: &&hir::Port| {
            Some((port.field.name.name.clone(), self.host_value(&port.field.ty)?))
        };
        signature.host_values =
            incoming.iter().filter(is_required).filter_map(host_value).collect();

        if is_top_level && !self.names_oversized_type {
            self.check_size(&Type::shape(signature.inputs.clone()), NAME_SITE);
        }
        signature
    }

    /// A `produces:` entry with the name of a `state:` entry is the same place.
    fn share_place(
        &mut self,
        state: &mut Field,
        port: &hir::Port,
        produced: Field,
        written: &hir::Field,
    ) {
        let first = port.field.name.site;
        if port.section != Section::State {
            return self.report(super::declaration::duplicate(
                &written.name,
                first,
                &format!("`{}`", self.name),
            ));
        }
        if !fits(&state.ty, &produced.ty) || !fits(&produced.ty, &state.ty) {
            let message = format!(
                "`{}` is produced as `{}`, but its state is `{}`",
                state.name, produced.ty, state.ty
            );
            let problem = Problem::new(Code::TypeMismatch, written.ty.site, message);
            self.report(problem.related(Anchor::Here(first), "the same place"));
        } else if state.ty == produced.ty {
            state.default = state.default.take().or(produced.default);
        }
    }

    fn host_value(&self, ty: &hir::TypeExpr) -> Option<HostValue> {
        let hir::TypeKind::Named(path) = &ty.kind else { return None };
        match self.resolve(path).found()?.name(self.db).qualified.as_str() {
            "runs:delta_time" => Some(HostValue::DeltaTime),
            "runs:frame_number" => Some(HostValue::FrameNumber),
            _ => None,
        }
    }
}
