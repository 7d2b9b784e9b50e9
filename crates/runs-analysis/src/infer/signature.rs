//! Signatures: the inputs and outputs of a Processor or a Network.

use runs_ir::HostValue;
use runs_value::{Field, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::InferenceContext;
use super::header::{duplicate, with_closed_bounds};
use crate::definition::{Signature, port_positions};
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir::{self, ItemKind, Section};
use crate::items::NAME_SITE;
use crate::shapes::fits;

impl InferenceContext<'_> {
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
        // A repeated `inout` port has been reported as an input.
        let repeated: FxHashSet<_> = of(&[Section::Inputs]).map(|it| it.field.name.site).collect();
        let repeated = &repeated - &incoming.iter().map(|it| it.field.name.site).collect();
        let outgoing = of(&[Section::Outputs, Section::Produces]);
        let outgoing = outgoing.filter(|port| !repeated.contains(&port.field.name.site));
        let outgoing = self.distinct(outgoing, |port| &port.field.name);

        // An `inout` port is one declaration, whose mistakes are reported once.
        let mut declared = FxHashMap::default();
        let mut declare = |port: &hir::Port| {
            let field = declared.entry(port.field.name.site);
            let field = field.or_insert_with(|| self.declared_field(&port.field)).clone();
            if is_top_level { with_closed_bounds(field) } else { field }
        };
        let mut inputs: Vec<_> = incoming.iter().map(|port| declare(port)).collect();
        let outputs: Vec<_> = outgoing.iter().map(|port| declare(port)).collect();

        let (mut produced, mut produced_only, input_positions) =
            (Vec::new(), Vec::new(), port_positions(&inputs));
        for (port, output) in outgoing.iter().zip(outputs) {
            let input = input_positions.get(&output.name).copied();
            if port.section == Section::Produces || input.is_none() {
                produced.push(output.name.clone());
            }
            match input.filter(|_| port.section == Section::Produces) {
                Some(input) => {
                    self.share_place(&mut inputs[input], incoming[input], output, &port.field)
                }
                None => produced_only.push(output),
            }
        }
        let state = incoming.iter().zip(&inputs).filter(|(port, _)| port.section == Section::State);
        let outputs = state.map(|(_, field)| field.clone()).chain(produced_only).collect();
        let type_parameters = self.signature_type_parameters(&inputs);
        let mut signature =
            Signature { type_parameters, produced, ..Signature::new(inputs, outputs) };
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
            return self.report(duplicate(&written.name, first, &format!("`{}`", self.name)));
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
