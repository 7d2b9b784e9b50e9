//! The requests that look at a stopped game.

use std::ops::Range;
use std::sync::Arc;

use dap::requests::{EvaluateArguments, StackTraceArguments, VariablesArguments};
use dap::responses::{
    EvaluateResponse, ExceptionInfoResponse, ScopesResponse, StackTraceResponse, VariablesResponse,
};
use dap::types::{
    self, ExceptionBreakMode, ScopePresentationhint, StackFrame, VariablesArgumentsFilter,
};
use runs_debug::{Debugger, Frame, Parts, Reason, Scope, ScopeKind, Stop, Variable};

use crate::client::{Client, Spot};

/// A client that does not page gets a longer list as this many groups at most.
const PAGE: usize = 1000;

/// A stop, and the numbers by which the client knows its frames and values.
pub(crate) struct Inspector {
    stop: Arc<Stop>,
    frames: Vec<Frame>,
    /// The frames are numbered from here, and then the nodes. No number of an earlier stop is used
    /// again, so a request that comes late cannot be given some other value.
    first_id: i64,
    nodes: Vec<Node>,
}

/// Something that expands.
#[derive(Clone)]
enum Node {
    Scope(Vec<Variable>),
    Parts(Variable, Range<usize>),
}

impl Inspector {
    pub(crate) fn new(stop: Arc<Stop>, first_id: i64) -> Inspector {
        Inspector { frames: stop.frames(), stop, first_id, nodes: Vec::new() }
    }

    pub(crate) fn next_id(&self) -> i64 {
        self.first_id + (self.frames.len() + self.nodes.len()) as i64
    }

    pub(crate) fn stack_trace(
        &self,
        arguments: &StackTraceArguments,
        client: &Client,
    ) -> StackTraceResponse {
        let frame = |position: usize| {
            let Frame { name, location, .. } = &self.frames[position];
            let Spot { source, line, column } = client.spot(location);
            let (id, name, source) = (self.first_id + position as i64, name.clone(), Some(source));
            StackFrame { id, name, source, line, column, ..StackFrame::default() }
        };
        let positions = page(0..self.frames.len(), arguments.start_frame, arguments.levels);
        StackTraceResponse {
            stack_frames: positions.map(frame).collect(),
            total_frames: Some(self.frames.len() as i64),
        }
    }

    pub(crate) fn scopes(&mut self, frame_id: i64) -> Result<ScopesResponse, String> {
        let scopes = self.stop.scopes(self.frame(frame_id)?);
        Ok(ScopesResponse { scopes: scopes.into_iter().map(|scope| self.scope(scope)).collect() })
    }

    pub(crate) fn variables(
        &mut self,
        arguments: &VariablesArguments,
    ) -> Result<VariablesResponse, String> {
        let VariablesArguments { variables_reference: id, start, count, .. } = *arguments;
        let node =
            self.offset(id).and_then(|it| self.nodes.get(it.checked_sub(self.frames.len())?));
        let node = node.ok_or_else(|| format!("this stop has no variables numbered {id}"))?.clone();
        let is_list = matches!(&node, Node::Parts(whole, _) if matches!(whole.parts(), Some(Parts::Elements(_))));
        let is_wanted = (arguments.filter.as_ref())
            .is_none_or(|filter| matches!(filter, VariablesArgumentsFilter::Indexed) == is_list);
        let variables = match node {
            _ if !is_wanted => Vec::new(),
            Node::Scope(all) => self.show_all(all[page(0..all.len(), start, count)].to_vec()),
            Node::Parts(whole, all) => match page(all, start, count) {
                wanted if is_list && wanted.len() > PAGE && count.unwrap_or(0) <= 0 => {
                    self.groups(&whole, wanted)
                }
                wanted => self.show_all(whole.children(wanted)),
            },
        };
        Ok(VariablesResponse { variables })
    }

    pub(crate) fn evaluate(
        &mut self,
        arguments: &EvaluateArguments,
        debugger: &Debugger,
    ) -> Result<EvaluateResponse, String> {
        if arguments.expression.trim_start().starts_with(':') {
            return Err("commands that start with a colon are not supported".into());
        }
        let frame = self.frame(arguments.frame_id.unwrap_or(self.first_id))?;
        let value = debugger.evaluate(&self.stop, frame, &arguments.expression);
        let shown = self.show(value.map_err(|error| error.to_string())?);
        Ok(EvaluateResponse {
            result: shown.value,
            type_field: shown.type_field,
            variables_reference: shown.variables_reference,
            named_variables: shown.named_variables,
            indexed_variables: shown.indexed_variables,
            ..EvaluateResponse::default()
        })
    }

    pub(crate) fn exception_info(&self) -> Result<ExceptionInfoResponse, String> {
        let Reason::Fault { code, message } = &self.stop.reason else {
            return Err("the game did not stop at a fault".into());
        };
        Ok(ExceptionInfoResponse {
            exception_id: (*code).into(),
            description: Some(message.clone()),
            break_mode: ExceptionBreakMode::Always,
            details: None,
        })
    }

    fn offset(&self, id: i64) -> Option<usize> {
        id.checked_sub(self.first_id)?.try_into().ok()
    }

    fn frame(&self, id: i64) -> Result<&Frame, String> {
        let frame = self.offset(id).and_then(|offset| self.frames.get(offset));
        frame.ok_or_else(|| format!("this stop has no frame numbered {id}"))
    }

    fn add(&mut self, node: Node) -> i64 {
        self.nodes.push(node);
        self.next_id() - 1
    }

    fn scope(&mut self, Scope { kind, variables }: Scope) -> types::Scope {
        let (name, presentation_hint) = match kind {
            ScopeKind::Locals => ("Locals", Some(ScopePresentationhint::Locals)),
            ScopeKind::Element => ("Element", None),
            ScopeKind::Inputs => ("Inputs", Some(ScopePresentationhint::Arguments)),
            ScopeKind::Outputs => ("Outputs", None),
            ScopeKind::State => ("State", None),
            ScopeKind::Requires => ("Requires", None),
            ScopeKind::Produces => ("Produces", None),
        };
        types::Scope {
            name: name.into(),
            presentation_hint,
            named_variables: Some(variables.len() as i64),
            variables_reference: self.add(Node::Scope(variables)),
            ..types::Scope::default()
        }
    }

    fn show_all(&mut self, variables: Vec<Variable>) -> Vec<types::Variable> {
        variables.into_iter().map(|variable| self.show(variable)).collect()
    }

    fn show(&mut self, variable: Variable) -> types::Variable {
        let mut shown = types::Variable {
            name: variable.name.clone(),
            value: variable.summary(),
            type_field: Some(variable.ty.to_string()),
            evaluate_name: variable.expression.clone(),
            ..types::Variable::default()
        };
        let (counter, count) = match variable.parts() {
            None => return shown,
            Some(Parts::Fields(count)) => (&mut shown.named_variables, count),
            Some(Parts::Elements(count)) => (&mut shown.indexed_variables, count),
        };
        *counter = Some(count as i64);
        shown.variables_reference = self.add(Node::Parts(variable, 0..count));
        shown
    }

    fn groups(&mut self, list: &Variable, all: Range<usize>) -> Vec<types::Variable> {
        let size = PAGE.pow((all.len() - 1).ilog(PAGE));
        let group = |start: usize| {
            let part = start..all.end.min(start + size);
            types::Variable {
                name: format!("[{}..{}]", part.start, part.end - 1),
                indexed_variables: Some(part.len() as i64),
                variables_reference: self.add(Node::Parts(list.clone(), part)),
                ..types::Variable::default()
            }
        };
        all.clone().step_by(size).map(group).collect()
    }
}

/// The part of `all` that a request asks for. A count of 0 means all the rest.
fn page(all: Range<usize>, start: Option<i64>, count: Option<i64>) -> Range<usize> {
    let positive = |n: Option<i64>| usize::try_from(n?).ok().filter(|&n| n > 0);
    let start = all.start + positive(start).unwrap_or(0).min(all.len());
    start..start + positive(count).unwrap_or(usize::MAX).min(all.end - start)
}
