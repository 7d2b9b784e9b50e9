//! Parses YAML into a tree with source ranges.
//!
//! The parser only gives events, so the limits hold before anything large is built. An alias shares
//! its anchor's node, and counts against the limit as a copy would.

use std::ops::Range;
use std::rc::Rc;

use runs_analysis::Code;
use rustc_hash::{FxHashMap, FxHashSet};
use saphyr_parser::{Event, Parser, ScalarStyle, ScanError};

use crate::limits;

pub(crate) struct Node {
    pub value: Value,
    /// The bytes of a text, less its quotes. A list or mapping has those of its first text.
    pub range: Range<usize>,
    /// Whether it is written between brackets or braces.
    pub is_flow: bool,
    depth: usize,
    expanded_size: usize,
}

pub(crate) enum Value {
    Null,
    /// Any other scalar. What it means depends on its key, so `no` can be an id.
    Text(String),
    List(Vec<Rc<Node>>),
    Map(Vec<MapEntry>),
}

pub(crate) type MapEntry = (Rc<Node>, Rc<Node>);

pub(crate) struct YamlError {
    pub code: Code,
    pub range: Range<usize>,
    pub message: String,
}

/// After an error the tree holds what came before it, which an editor can still use.
pub(crate) fn parse(source: &str) -> (Option<Rc<Node>>, Option<YamlError>) {
    let mut builder = Builder::default();
    let yaml_error = builder.read(source).err();
    while !builder.open.is_empty() {
        builder.close();
    }
    (builder.root, yaml_error)
}

/// Where each byte of a scalar's value is in `source[within]`. Quotes, folded lines and indentation
/// only add to what is written, so the value is found in order.
pub(crate) fn align(source: &str, within: Range<usize>, value: &str) -> Vec<usize> {
    let mut at = within.start;
    let mut offsets = Vec::with_capacity(value.len());
    for character in value.chars() {
        let found = (!character.is_whitespace()).then(|| source[at..within.end].find(character));
        match found {
            Some(Some(skipped)) => {
                offsets.extend((0..character.len_utf8()).map(|byte| at + skipped + byte));
                at += skipped + character.len_utf8();
                continue;
            }
            // It is written as an escape, so the place of the rest is not known.
            Some(None) => at = within.end,
            None => {}
        }
        offsets.extend(std::iter::repeat_n(at, character.len_utf8()));
    }
    offsets
}

/// The bytes of the source that hold a part of a value, given the value's [`align`]ment.
pub(crate) fn locate(source: &str, offsets: &[usize], part: Range<usize>) -> Option<Range<usize>> {
    let (&first, &last) = offsets.get(part).and_then(|it| it.first().zip(it.last()))?;
    Some(first..source.ceil_char_boundary(last + 1))
}

impl Node {
    pub(crate) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }
}

#[derive(Default)]
struct Builder {
    open: Vec<OpenCollection>,
    anchors: FxHashMap<usize, Rc<Node>>,
    root: Option<Rc<Node>>,
    expanded_size: usize,
}

struct OpenCollection {
    is_map: bool,
    is_flow: bool,
    anchor: usize,
    range: Range<usize>,
    items: Vec<Rc<Node>>,
}

impl Builder {
    fn read(&mut self, source: &str) -> Result<(), YamlError> {
        let text = source.strip_prefix('\u{feff}').unwrap_or(source);
        // The parser counts characters.
        let bytes: Vec<_> =
            text.char_indices().map(|(at, _)| at + source.len() - text.len()).collect();
        let byte = |character: usize| bytes.get(character).copied().unwrap_or(source.len());
        for event in Parser::new_from_str(text) {
            let (event, span) =
                event.map_err(|error| yaml_error(&error, byte(error.marker().index())))?;
            let start = byte(span.start.index());
            let range = start..byte(span.end.index()).max(start);
            let outcome =
                self.take(event, source, range.clone()).and_then(|()| self.check_limits());
            outcome.map_err(|(code, message)| YamlError { code, range, message })?;
        }
        Ok(())
    }

    fn take(
        &mut self,
        event: Event,
        source: &str,
        range: Range<usize>,
    ) -> Result<(), (Code, String)> {
        let syntax = |message: &str| Err((Code::Syntax, message.to_owned()));
        match event {
            Event::Scalar(.., Some(tag))
            | Event::SequenceStart(_, Some(tag))
            | Event::MappingStart(_, Some(tag))
                if !tag.is_yaml_core_schema() =>
            {
                return syntax("YAML reads a leading `!` as a tag; in a guard, write `not`");
            }
            Event::Scalar(text, style, anchor, _) => {
                let is_null = style == ScalarStyle::Plain && matches!(&*text, "" | "~" | "null");
                let offsets = align(source, range.clone(), &text);
                let range = locate(source, &offsets, 0..text.trim_end().len())
                    .unwrap_or(range.start..range.start);
                let expanded_size = 1 + text.len();
                let value = if is_null { Value::Null } else { Value::Text(text.into_owned()) };
                if self.open.is_empty() && self.root.is_some() && is_null {
                    return Ok(());
                }
                self.check_is_first_document()?;
                self.expanded_size += expanded_size;
                self.add(
                    Rc::new(Node { value, range, is_flow: false, depth: 0, expanded_size }),
                    anchor,
                );
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                self.check_is_first_document()?;
                let is_map = matches!(event, Event::MappingStart(..));
                let is_flow = source[range.start..].starts_with(['[', '{']);
                self.expanded_size += 1;
                self.open.push(OpenCollection {
                    is_map,
                    is_flow,
                    anchor,
                    range,
                    items: Vec::new(),
                });
            }
            Event::SequenceEnd | Event::MappingEnd => self.close(),
            Event::Alias(anchor) => {
                let Some(node) = self.anchors.get(&anchor).cloned() else {
                    return syntax("this alias is inside the value that it stands for");
                };
                self.expanded_size += node.expanded_size;
                if self.open.len() + node.depth > limits::YAML_DEPTH {
                    return Err(too_deep());
                }
                self.check_limits()?;
                self.add(node, 0);
            }
            _ => {}
        }
        Ok(())
    }

    fn check_is_first_document(&self) -> Result<(), (Code, String)> {
        match self.root {
            Some(_) => {
                Err((Code::Syntax, "a file holds one YAML document, and this is a second".into()))
            }
            None => Ok(()),
        }
    }

    fn check_limits(&self) -> Result<(), (Code, String)> {
        if self.expanded_size > limits::EXPANDED_BYTES {
            let most = limits::EXPANDED_BYTES >> 20;
            let message =
                format!("with its aliases written out, this file is larger than {most} MiB");
            return Err((Code::LimitExceeded, message));
        }
        if self.open.len() > limits::YAML_DEPTH { Err(too_deep()) } else { Ok(()) }
    }

    fn close(&mut self) {
        let Some(OpenCollection { is_map, is_flow, anchor, range, items }) = self.open.pop() else {
            return;
        };
        let node = Node {
            range: items.first().map_or(range, |first| first.range.clone()),
            is_flow,
            depth: 1 + items.iter().map(|item| item.depth).max().unwrap_or(0),
            expanded_size: 1 + items.iter().map(|item| item.expanded_size).sum::<usize>(),
            value: if is_map { Value::Map(entries(&items)) } else { Value::List(items) },
        };
        self.add(Rc::new(node), anchor);
    }

    fn add(&mut self, node: Rc<Node>, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.items.push(node),
            None => self.root = Some(node),
        }
    }
}

/// Pairs keys with values. `<<` brings in the keys of other mappings that this one lacks. A key that
/// one mapping repeats stays repeated, `<<` too, so that it is reported.
fn entries(items: &[Rc<Node>]) -> Vec<MapEntry> {
    let keys = items.iter().step_by(2).map(|key| key.text());
    let may_merge = keys.clone().filter(|key| *key == Some("<<")).count() == 1;
    let (mut own, mut merged) = (Vec::new(), Vec::new());
    for [key, value] in items.as_chunks().0 {
        let sources = match &value.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(value),
        };
        let inherited = sources.iter().map(|source| match &source.value {
            Value::Map(entries) if may_merge && key.text() == Some("<<") => Some(entries),
            _ => None,
        });
        match inherited.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()) {
            Some(inherited) => merged.extend(inherited),
            None => own.push((key.clone(), value.clone())),
        }
    }
    let mut seen: FxHashSet<_> = keys.collect();
    for mapping in merged {
        own.extend(mapping.iter().filter(|(key, _)| !seen.contains(&key.text())).cloned());
        seen.extend(mapping.iter().map(|(key, _)| key.text()));
    }
    own
}

fn yaml_error(error: &ScanError, at: usize) -> YamlError {
    let (code, message) = match error.info() {
        "recursion limit exceeded" => too_deep(),
        cause => (Code::Syntax, format!("this is not valid YAML: {cause}")),
    };
    YamlError { code, range: at..at, message }
}

fn too_deep() -> (Code, String) {
    (Code::LimitExceeded, format!("this is nested more than {} levels deep", limits::YAML_DEPTH))
}
