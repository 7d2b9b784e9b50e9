//! The requests that inspect a stopped game, and the table of the frame ids and variable references
//! that they hand out.

use std::ops::Range;
use std::sync::Arc;

use dap::requests::{ScopesArguments, StackTraceArguments, VariablesArguments};
use dap::responses::{
    EvaluateResponse, ExceptionInfoResponse, ScopesResponse, StackTraceResponse, VariablesResponse,
};
use dap::types::{
    self, ExceptionBreakMode, ScopePresentationhint, StackFrame, VariablePresentationHint,
    VariablePresentationHintAttributes, VariablesArgumentsFilter,
};
use runs_debug::{ChildCount, Frame, Reason, Scope, ScopeKind, Sources, StatePath, Stop, Variable};

use crate::client::{Client, ClientPosition};

/// A client that does not page gets a longer list as this many groups at most.
const PAGE: usize = 1000;

/// A stop, and the numbers by which the client knows its frames and values.
pub(crate) struct Inspector {
    stop: Arc<Stop>,
    frames: Vec<Frame>,
    first: FirstIds,
    nodes: Vec<Node>,
}

/// Where the numbers of a stop's frames and nodes start. Once the game has moved, none is used
/// again, so a request that comes late cannot be given some other value.
#[derive(Clone, Copy)]
pub(crate) struct FirstIds {
    frame: i64,
    node: i64,
}

/// What a variable reference stands for. It is a path and not a value, so it stays valid when a
/// value is set.
#[derive(Clone)]
struct Node {
    root: Root,
    /// A position among the root's variables, and then among the parts of each.
    path: Vec<usize>,
    /// The elements of a long list that are in this group.
    group: Option<Range<usize>>,
}

#[derive(Clone)]
enum Root {
    /// Of the frame at that position.
    Scope(usize, ScopeKind),
    Result(Arc<Variable>),
}

/// What a node is at this stop.
enum Content {
    Scope(Vec<Variable>),
    Parts(Variable),
}

impl FirstIds {
    pub(crate) const FIRST: FirstIds = FirstIds { frame: 1, node: 1 };
}

impl Inspector {
    pub(crate) fn new(stop: Arc<Stop>, first: FirstIds) -> Inspector {
        Inspector { frames: stop.frames(), stop, first, nodes: Vec::new() }
    }

    pub(crate) fn next_ids(&self) -> FirstIds {
        let frame = self.first.frame + self.frames.len() as i64;
        FirstIds { frame, node: self.first.node + self.nodes.len() as i64 }
    }

    /// The frames keep their numbers, since an editor keeps the one that it has selected.
    pub(crate) fn ids_after_reload(&self) -> FirstIds {
        FirstIds { frame: self.first.frame, ..self.next_ids() }
    }

    pub(crate) fn stop(&self) -> &Stop {
        &self.stop
    }

    /// Replaces the stop by one at the same place with other values.
    pub(crate) fn update_values(&mut self, stop: Arc<Stop>) {
        self.frames.iter_mut().zip(stop.frames()).for_each(|(old, new)| *old = new);
        self.stop = stop;
    }

    pub(crate) fn stack_trace(
        &self,
        arguments: &StackTraceArguments,
        client: &mut Client,
        sources: &Sources,
    ) -> StackTraceResponse {
        let frame = |position: usize| {
            let Frame { name, location, .. } = &self.frames[position];
            let ClientPosition { source, line, column } =
                client.position_of_running_code(location, sources);
            let (id, name) = (self.first.frame + position as i64, name.clone());
            StackFrame { id, name, source: Some(source), line, column, ..StackFrame::default() }
        };
        let positions = page(0..self.frames.len(), arguments.start_frame, arguments.levels);
        StackTraceResponse {
            stack_frames: positions.map(frame).collect(),
            total_frames: Some(self.frames.len() as i64),
        }
    }

    pub(crate) fn scopes(
        &mut self,
        ScopesArguments { frame_id }: ScopesArguments,
    ) -> Result<ScopesResponse, String> {
        let scopes = self.stop.scopes(self.frame(Some(frame_id))?);
        let frame = (frame_id - self.first.frame) as usize;
        Ok(ScopesResponse { scopes: scopes.into_iter().map(|it| self.scope(frame, it)).collect() })
    }

    pub(crate) fn variables(
        &mut self,
        arguments: &VariablesArguments,
    ) -> Result<VariablesResponse, String> {
        let VariablesArguments { variables_reference: id, start, count, .. } = *arguments;
        let (node, content) = self.node(id)?;
        let (length, is_list) = match &content {
            Content::Scope(all) => (all.len(), false),
            Content::Parts(whole) => match whole.child_count() {
                Some(ChildCount::Elements(length)) => (length, true),
                Some(ChildCount::Fields(length)) => (length, false),
                None => (0, false),
            },
        };
        let is_wanted = (arguments.filter.as_ref())
            .is_none_or(|filter| matches!(filter, VariablesArgumentsFilter::Indexed) == is_list);
        let wanted = page(node.group.clone().unwrap_or(0..length), start, count);
        let children = match content {
            _ if !is_wanted => Vec::new(),
            _ if is_list && wanted.len() > PAGE && count.unwrap_or(0) <= 0 => {
                return Ok(VariablesResponse { variables: self.groups(&node, wanted) });
            }
            Content::Scope(all) => all[wanted.clone()].to_vec(),
            Content::Parts(whole) => whole.children(wanted.clone()),
        };
        let show = |(position, child)| {
            let path = [&node.path[..], &[position]].concat();
            self.show(child, Node { root: node.root.clone(), path, group: None })
        };
        Ok(VariablesResponse { variables: wanted.zip(children).map(show).collect() })
    }

    /// The part of the state that a variable is, and the frame that it was seen from.
    pub(crate) fn state_path(&self, parent: i64, name: &str) -> Result<(Frame, StatePath), String> {
        let (node, content) = self.node(parent)?;
        let siblings = match content {
            Content::Scope(all) => all,
            Content::Parts(whole) => match name.trim_matches(['[', ']']).parse::<usize>() {
                Ok(index) => whole.children(index..index.saturating_add(1)),
                Err(_) => whole.children(0..usize::MAX),
            },
        };
        let variable = siblings.into_iter().find(|it| it.name == name);
        let state_path = variable.ok_or_else(|| format!("there is no `{name}` here"))?.state_path;
        let frame = if let Root::Scope(frame, _) = node.root { frame } else { 0 };
        Ok((
            self.frames[frame].clone(),
            state_path.ok_or_else(|| format!("`{name}` is not a part of the state"))?,
        ))
    }

    pub(crate) fn result(&mut self, value: Variable) -> EvaluateResponse {
        let node = Node { root: Root::Result(Arc::new(value.clone())), path: vec![0], group: None };
        let shown = self.show(value, node);
        EvaluateResponse {
            result: shown.value,
            type_field: shown.type_field,
            variables_reference: shown.variables_reference,
            named_variables: shown.named_variables,
            indexed_variables: shown.indexed_variables,
            ..EvaluateResponse::default()
        }
    }

    /// With no number, the innermost.
    pub(crate) fn frame(&self, id: Option<i64>) -> Result<&Frame, String> {
        let id = id.unwrap_or(self.first.frame);
        let frame = offset(self.first.frame, id).and_then(|offset| self.frames.get(offset));
        frame.ok_or_else(|| format!("this stop has no frame numbered {id}"))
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

    fn node(&self, id: i64) -> Result<(Node, Content), String> {
        let find = || {
            let node = self.nodes.get(offset(self.first.node, id)?)?;
            let all = match &node.root {
                Root::Scope(frame, kind) => self.stop.scope(&self.frames[*frame], *kind),
                Root::Result(value) => vec![Variable::clone(value)],
            };
            let Some((first, inside)) = node.path.split_first() else {
                return Some((node.clone(), Content::Scope(all)));
            };
            let part = |whole: Variable, &at: &usize| whole.children(at..at + 1).pop();
            Some((
                node.clone(),
                Content::Parts(inside.iter().try_fold(all.into_iter().nth(*first)?, part)?),
            ))
        };
        find().ok_or_else(|| format!("this stop has no variables numbered {id}"))
    }

    fn add(&mut self, node: Node) -> i64 {
        self.nodes.push(node);
        self.next_ids().node - 1
    }

    fn scope(&mut self, frame: usize, Scope { kind, variables }: Scope) -> types::Scope {
        let (name, presentation_hint) = match kind {
            ScopeKind::Guards => ("Guards", None),
            ScopeKind::Locals => ("Locals", Some(ScopePresentationhint::Locals)),
            ScopeKind::Element => ("Element", None),
            ScopeKind::Inputs => ("Inputs", Some(ScopePresentationhint::Arguments)),
            ScopeKind::Outputs => ("Outputs", None),
            ScopeKind::Changed => ("Changed this tick", None),
            ScopeKind::State => ("State", None),
            ScopeKind::Requires => ("Requires", None),
            ScopeKind::Produces => ("Produces", None),
        };
        types::Scope {
            name: name.into(),
            presentation_hint,
            named_variables: Some(variables.len() as i64),
            variables_reference: self.add(Node {
                root: Root::Scope(frame, kind),
                path: Vec::new(),
                group: None,
            }),
            ..types::Scope::default()
        }
    }

    fn show(&mut self, variable: Variable, node: Node) -> types::Variable {
        let read_only = VariablePresentationHint {
            attributes: Some(vec![VariablePresentationHintAttributes::ReadOnly]),
            ..VariablePresentationHint::default()
        };
        let mut shown = types::Variable {
            name: variable.name.clone(),
            value: variable.summary(),
            type_field: Some(variable.ty.to_string()),
            presentation_hint: variable.state_path.is_none().then_some(read_only),
            evaluate_name: variable.expression.clone(),
            ..types::Variable::default()
        };
        let (counter, count) = match variable.child_count() {
            None => return shown,
            Some(ChildCount::Fields(count)) => (&mut shown.named_variables, count),
            Some(ChildCount::Elements(count)) => (&mut shown.indexed_variables, count),
        };
        *counter = Some(count as i64);
        shown.variables_reference = self.add(node);
        shown
    }

    fn groups(&mut self, list: &Node, all: Range<usize>) -> Vec<types::Variable> {
        let size = PAGE.pow((all.len() - 1).ilog(PAGE));
        let group = |start: usize| {
            let part = start..all.end.min(start + size);
            types::Variable {
                name: format!("[{}..{}]", part.start, part.end - 1),
                indexed_variables: Some(part.len() as i64),
                variables_reference: self.add(Node { group: Some(part), ..list.clone() }),
                ..types::Variable::default()
            }
        };
        all.clone().step_by(size).map(group).collect()
    }
}

fn offset(first: i64, id: i64) -> Option<usize> {
    id.checked_sub(first)?.try_into().ok()
}

/// The part of `all` that a request asks for. A count of 0 means all the rest.
fn page(all: Range<usize>, start: Option<i64>, count: Option<i64>) -> Range<usize> {
    let positive = |n: Option<i64>| usize::try_from(n?).ok().filter(|&n| n > 0);
    let start = all.start + positive(start).unwrap_or(0).min(all.len());
    start..start + positive(count).unwrap_or(usize::MAX).min(all.end - start)
}
