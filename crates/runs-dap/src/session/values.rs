//! The requests that name a value: to see it, complete it, set it or watch it.

use dap::requests::{
    CompletionsArguments, DataBreakpointInfoArguments, EvaluateArguments, SetExpressionArguments,
    SetVariableArguments,
};
use dap::responses::{CompletionsResponse, SetVariableResponse};
use dap::types::{CompletionItem, CompletionItemType};
use runs_debug::{CompletionKind, Frame, StatePath, Variable};
use serde_json::json;

use super::Session;
use super::console::complete_command;
use crate::messages::{Reply, Request, RequestResult, body};

impl Session {
    pub(super) fn evaluate(&mut self, request: &Request) -> RequestResult {
        let arguments: EvaluateArguments = request.arguments()?;
        if let Some(command) = arguments.expression.trim().strip_prefix(':') {
            return self.run_console_command(command, &arguments, request);
        }
        let (inspector, debuggee) = self.state.at_stop(&self.debuggee)?;
        let (sources, frame) = (debuggee.sources.lock(), inspector.frame(arguments.frame_id)?);
        let value = sources.evaluate(inspector.stop(), frame, &arguments.expression);
        let mut value = value.map_err(|error| error.to_string())?;
        value.state_path = sources.state_path(inspector.stop(), frame, &arguments.expression).ok();
        body(inspector.result(value))
    }

    pub(super) fn complete(&mut self, arguments: CompletionsArguments) -> RequestResult {
        let text = self.client.before(&arguments.text, arguments.line, arguments.column);
        if let Some(targets) = complete_command(text) {
            return body(CompletionsResponse { targets });
        }
        let (inspector, debuggee) = self.state.at_stop(&self.debuggee)?;
        let frame = inspector.frame(arguments.frame_id)?;
        let (typed, completions) = debuggee.sources.lock().complete(inspector.stop(), frame, text);
        let targets = completions.into_iter().map(|it| CompletionItem {
            label: it.label,
            detail: it.detail,
            type_field: Some(match it.kind {
                CompletionKind::Variable => CompletionItemType::Variable,
                CompletionKind::Field => CompletionItemType::Field,
                CompletionKind::Function => CompletionItemType::Function,
                CompletionKind::Constant => CompletionItemType::Value,
            }),
            length: Some(typed.encode_utf16().count() as i64),
            ..CompletionItem::default()
        });
        body(CompletionsResponse { targets: targets.collect() })
    }

    pub(super) fn set_variable(&mut self, request: &Request) -> RequestResult {
        let SetVariableArguments { variables_reference, name, value, .. } = request.arguments()?;
        let (frame, path) = self.state.inspector()?.state_path(variables_reference, &name)?;
        self.set(request, &frame, path, &value, show_set)
    }

    pub(super) fn set_expression(&mut self, request: &Request) -> RequestResult {
        let SetExpressionArguments { expression, value, frame_id, .. } = request.arguments()?;
        let (frame, path) = self.state_path(frame_id, &expression)?;
        self.set(request, &frame, path, &value, show_set)
    }

    pub(super) fn data_breakpoint_info(
        &mut self,
        arguments: DataBreakpointInfoArguments,
    ) -> RequestResult {
        let found = match arguments.variables_reference.filter(|&id| id != 0) {
            Some(id) => self.state.inspector()?.state_path(id, &arguments.name),
            None => self.state_path(arguments.frame_id, &arguments.name),
        };
        // The `null` is required here, so this is not for the corrections, which drop it.
        Ok(Reply::Now(Some(match found.map(|(_, path)| path.to_string()) {
            Ok(path) => {
                json!({ "dataId": path, "description": path, "accessTypes": ["write"], "canPersist": true })
            }
            Err(reason) => json!({ "dataId": null, "description": reason }),
        })))
    }

    pub(super) fn state_path(
        &mut self,
        frame_id: Option<i64>,
        place: &str,
    ) -> Result<(Frame, StatePath), String> {
        let (inspector, debuggee) = self.state.at_stop(&self.debuggee)?;
        let frame = inspector.frame(frame_id)?;
        Ok((frame.clone(), debuggee.sources.lock().state_path(inspector.stop(), frame, place)?))
    }

    /// `answer` is given what is at the path once the tick has run again.
    pub(super) fn set(
        &mut self,
        request: &Request,
        frame: &Frame,
        path: StatePath,
        text: &str,
        answer: fn(Variable) -> RequestResult,
    ) -> RequestResult {
        let (inspector, debuggee) = self.state.at_stop(&self.debuggee)?;
        let value = debuggee.sources.lock().value_for(inspector.stop(), frame, &path, text)?;
        self.defer(request, move |controller, target| {
            answer(controller.set_state(target, &path, &value)?)
        })
    }
}

fn show_set(now: Variable) -> RequestResult {
    body(SetVariableResponse {
        value: now.summary(),
        type_field: Some(now.ty.to_string()),
        ..Default::default()
    })
}
