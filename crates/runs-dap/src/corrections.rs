//! Workarounds for where the `dap` crate's JSON is not the protocol's. All that is read and written
//! passes through here.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// The keys that the crate has in snake case. No key of ours is made from a user's text.
const KEYS: &[(&str, &str)] = &[
    // `Source`
    ("source_reference", "sourceReference"),
    ("presentation_hint", "presentationHint"),
    ("adapter_data", "adapterData"),
    // `SourceBreakpoint`
    ("hit_condition", "hitCondition"),
    ("log_message", "logMessage"),
    // `Breakpoint`
    ("end_line", "endLine"),
    ("end_column", "endColumn"),
    ("instruction_reference", "instructionReference"),
    // `ExceptionBreakpointsFilter`
    ("supports_condition", "supportsCondition"),
    ("condition_description", "conditionDescription"),
    // `ContinueResponse`
    ("all_threads_continued", "allThreadsContinued"),
];

/// The reasons of a `stopped` event that lack their second word.
const SHORT_REASONS: [&str; 3] = ["function", "data", "instruction"];

/// A reply's body or an event, as the protocol spells it.
pub(crate) fn to_protocol(message: &impl Serialize) -> Value {
    let mut json = serde_json::to_value(message).expect("the protocol's types are plain data");
    correct_objects(&mut json);
    if json["event"] == "stopped"
        && let Some(Value::String(reason)) = json.pointer_mut("/body/reason")
        && SHORT_REASONS.contains(&reason.as_str())
    {
        reason.push_str(" breakpoint");
    }
    json
}

/// A request's arguments, which may be `null` or absent. An error names the key.
pub(crate) fn from_protocol<T: DeserializeOwned>(arguments: &Value) -> Result<T, String> {
    let mut json = if arguments.is_null() { Map::new().into() } else { arguments.clone() };
    if let Some(source) = json.get_mut("source").and_then(Value::as_object_mut) {
        // We never give a hint, and the crate cannot read `deemphasize`.
        source.remove("presentationHint");
        rename(source, |&(ours, protocol)| (protocol, ours));
    }
    let breakpoints = json.get_mut("breakpoints").and_then(Value::as_array_mut);
    for breakpoint in breakpoints.into_iter().flatten().filter_map(Value::as_object_mut) {
        // Only a `SourceBreakpoint` has a line. The other kinds are spelt right.
        if breakpoint.contains_key("line") {
            rename(breakpoint, |&(ours, protocol)| (protocol, ours));
        }
    }
    serde_path_to_error::deserialize(json).map_err(|error| error.to_string())
}

fn correct_objects(json: &mut Value) {
    match json {
        Value::Object(object) => {
            // What is optional must be left out, but the crate writes some of it as `null`.
            object.retain(|_, value| !value.is_null());
            rename(object, |&pair| pair);
            object.values_mut().for_each(correct_objects);
        }
        Value::Array(values) => values.iter_mut().for_each(correct_objects),
        _ => {}
    }
}

type KeyPair = (&'static str, &'static str);

fn rename(object: &mut Map<String, Value>, direction: fn(&KeyPair) -> KeyPair) {
    for (from, to) in KEYS.iter().map(direction) {
        if let Some(value) = object.remove(from) {
            object.insert(to.into(), value);
        }
    }
}

#[cfg(test)]
mod tests {
    use dap::events::{Event, StoppedEventBody};
    use dap::requests::{DisconnectArguments, SetBreakpointsArguments, SourceArguments};
    use dap::responses::ContinueResponse;
    use dap::types::{
        Breakpoint, ExceptionBreakpointsFilter, PresentationHint, Source, StoppedEventReason,
    };
    use serde_json::json;

    use super::*;

    /// Also fails once the crate needs no correction.
    #[track_caller]
    fn check(message: impl Serialize, expected: Value) {
        assert_eq!(to_protocol(&message), expected);
        assert_ne!(serde_json::to_value(&message).unwrap(), expected);
    }

    #[test]
    fn source() {
        let presentation_hint = Some(PresentationHint::Normal);
        check(
            Source { source_reference: Some(3), presentation_hint, ..Source::default() },
            json!({"sourceReference": 3, "presentationHint": "normal"}),
        );
        let source = json!({"sourceReference": 3, "presentationHint": "deemphasize"});
        let read: SourceArguments =
            from_protocol(&json!({"source": source, "sourceReference": 4})).unwrap();
        assert_eq!((read.source.unwrap().source_reference, read.source_reference), (Some(3), 4));
    }

    #[test]
    fn source_breakpoint() {
        let breakpoints = json!([{"line": 1, "hitCondition": "2", "logMessage": "here"}]);
        let read: SetBreakpointsArguments =
            from_protocol(&json!({"source": {}, "breakpoints": breakpoints})).unwrap();
        let breakpoint = &read.breakpoints.unwrap()[0];
        assert_eq!(breakpoint.hit_condition.as_deref(), Some("2"));
        assert_eq!(breakpoint.log_message.as_deref(), Some("here"));
    }

    #[test]
    fn breakpoint() {
        check(
            Breakpoint { end_line: Some(1), end_column: Some(2), ..Breakpoint::default() },
            json!({"verified": false, "endLine": 1, "endColumn": 2}),
        );
    }

    #[test]
    fn exception_breakpoints_filter() {
        let (supports_condition, condition_description) = (Some(true), Some("c".into()));
        check(
            ExceptionBreakpointsFilter {
                supports_condition,
                condition_description,
                ..ExceptionBreakpointsFilter::default()
            },
            json!({"filter": "", "label": "", "supportsCondition": true, "conditionDescription": "c"}),
        );
    }

    #[test]
    fn continue_response() {
        check(
            ContinueResponse { all_threads_continued: Some(true) },
            json!({"allThreadsContinued": true}),
        );
    }

    #[test]
    fn stop_reasons() {
        for (reason, expected) in [
            (StoppedEventReason::Function, "function breakpoint"),
            (StoppedEventReason::Data, "data breakpoint"),
            (StoppedEventReason::Instruction, "instruction breakpoint"),
        ] {
            let body = StoppedEventBody {
                reason,
                description: None,
                thread_id: None,
                preserve_focus_hint: None,
                text: None,
                all_threads_stopped: None,
                hit_breakpoint_ids: None,
            };
            check(Event::Stopped(body), json!({"event": "stopped", "body": {"reason": expected}}));
        }
    }

    #[test]
    fn nothing_is_null() {
        check(Event::Terminated(None), json!({"event": "terminated"}));
    }

    #[test]
    fn arguments_may_be_null_or_empty() {
        for arguments in [Value::Null, json!({})] {
            assert_eq!(from_protocol::<DisconnectArguments>(&arguments).unwrap().restart, None);
        }
    }
}
