//! Parses a test file, which is either cases for one Processor or a scenario of ticks.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use runs_runtime::without_bom;
use runs_text::suggest::did_you_mean;
use runs_value::{Type, Value};
use serde::Deserialize;
use serde::de::{Deserializer, Error};
use serde_json::Value as Json;

pub(super) enum TestFile {
    Cases { processor: String, cases: Vec<Case> },
    Scenario(Box<Scenario>),
}

/// One call of a Processor.
#[derive(Deserialize)]
pub(super) struct Case {
    pub name: Option<String>,
    #[serde(default = "empty_object")]
    pub inputs: Json,
    pub expected_outputs: Option<Json>,
    pub expected_fault: Option<String>,
}

/// Some ticks of a game.
#[derive(Deserialize)]
pub(super) struct Scenario {
    pub entry: Option<String>,
    #[serde(default)]
    pub seed: u64,
    #[serde(deserialize_with = "count")]
    pub ticks: u64,
    #[serde(default = "empty_object")]
    pub state: Json,
    #[serde(default)]
    pub inputs: Vec<Json>,
    #[serde(default = "empty_object")]
    pub expected_state: Json,
    #[serde(default = "empty_object")]
    pub expected_produces: Json,
    pub expected_fault: Option<String>,
}

#[derive(Deserialize)]
struct Cases {
    processor: String,
    cases: Vec<Case>,
}

const CASE_KEYS: &[&str] = &["name", "inputs", "expected_outputs", "expected_fault"];
const SCENARIO_KEYS: &[&str] = &[
    "entry",
    "seed",
    "ticks",
    "state",
    "inputs",
    "expected_state",
    "expected_produces",
    "expected_fault",
];

impl TestFile {
    pub(super) fn read(path: &Path) -> anyhow::Result<TestFile> {
        let text = runs_workspace::read_text(path).context("the file cannot be read")?;
        let text = without_bom(&text);
        let json: Json = runs_files::json::from_str(text).context("the file is not JSON")?;
        // The text is read again as its form, so that an error has a line.
        if json.get("processor").is_none() && json.get("cases").is_none() {
            check_keys(&json, SCENARIO_KEYS)?;
            let scenario = serde_json::from_str(text).context("this is not a scenario")?;
            return Ok(TestFile::Scenario(scenario));
        }
        check_keys(&json, &["processor", "cases"])?;
        for (case, number) in json["cases"].as_array().into_iter().flatten().zip(1..) {
            check_keys(case, CASE_KEYS).with_context(|| format!("case {number}"))?;
            ensure!(
                case["expected_outputs"].is_null() != case["expected_fault"].is_null(),
                "case {number} needs either `expected_outputs` or `expected_fault`"
            );
        }
        let Cases { processor, cases } =
            serde_json::from_str(text).context("this is not a Processor's cases")?;
        ensure!(!cases.is_empty(), "`cases` is empty");
        Ok(TestFile::Cases { processor, cases })
    }
}

impl Case {
    pub(super) fn warning(&self) -> Option<&'static str> {
        self.expected_outputs
            .as_ref()
            .is_some_and(expects_nothing)
            .then_some("`expected_outputs` names no value, so only a fault can fail this case")
    }
}

impl Scenario {
    pub(super) fn warning(&self) -> Option<&'static str> {
        let expected = [&self.expected_state, &self.expected_produces];
        (self.expected_fault.is_none() && expected.into_iter().all(expects_nothing)).then_some(
            "this scenario expects nothing, so only a fault can fail it; give it `expected_state`, \
             `expected_produces` or `expected_fault`",
        )
    }
}

/// An object may leave out keys at any depth, so `{"ball": {}}` holds of any ball.
fn expects_nothing(expected: &Json) -> bool {
    expected.as_object().is_some_and(|object| object.values().all(expects_nothing))
}

/// Other keys are notes, unless they look as if they were meant to count.
fn check_keys(json: &Json, known: &[&str]) -> anyhow::Result<()> {
    let object = json.as_object().context("expected an object")?;
    for key in object.keys().filter(|key| !known.contains(&key.as_str())) {
        if let Some(meant) = did_you_mean(key, known) {
            bail!("unknown key `{key}`; did you mean `{meant}`?");
        }
        ensure!(
            !key.starts_with("expect"),
            "unknown key `{key}`; the keys are `{}`",
            known.join("`, `")
        );
    }
    Ok(())
}

/// Reads it as a game's integers are read, so `60.0` will do.
fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    match runs_value::json::read(&Type::INT, &Json::deserialize(deserializer)?) {
        Ok(Value::Int(n @ 0..)) => Ok(n as u64),
        _ => Err(Error::custom("`ticks` must be a whole number, 0 or more")),
    }
}

fn empty_object() -> Json {
    Json::Object(serde_json::Map::new())
}
