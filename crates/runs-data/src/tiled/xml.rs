//! Parses Tiled's XML to the tree that its JSON has, so that one reader serves both.

use std::collections::BTreeMap;

use roxmltree::{Document, Error, Node as Element, ParsingOptions};
use runs_text::truncate;

use crate::node::{Entry, Node};
use crate::problem::{Problem, Result, Span, quote};
use crate::reader::File;

const MAX_DEPTH: usize = 128;

pub(super) fn parse(file: &File) -> Result<Node> {
    let whole = file.span(file.start()..file.text.len());
    let text = &file.text[whole.range()];
    // Old maps have a DOCTYPE. None has entities, with which a small file can stand for a huge one.
    let options = ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..Default::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| {
        let at = offset_of(&error, text);
        let why = truncate(error.to_string().replace(&format!(" at {}", error.pos()), ""));
        Problem::new(whole.part(at..at), format!("{} is not XML: {why}", quote(&file.path)))
    })?;
    Converter { whole, text }.element(document.root_element(), 0)
}

fn offset_of(error: &Error, text: &str) -> usize {
    if matches!(error, Error::UnexpectedEndOfStream | Error::UnclosedRootNode) {
        return text.trim_end().len();
    }
    let (row, column) = (error.pos().row as usize, error.pos().col as usize);
    let line: usize = text.split_inclusive('\n').take(row - 1).map(str::len).sum();
    text[line..].char_indices().nth(column - 1).map_or(text.len(), |(at, _)| line + at)
}

struct Converter<'a> {
    whole: Span,
    text: &'a str,
}

impl Converter<'_> {
    fn element(&self, element: Element<'_, '_>, depth: usize) -> Result<Node> {
        let (tag, span) = (element.tag_name().name(), self.span(element));
        if depth > MAX_DEPTH {
            return Err(Problem::limit(span, format!("this is more than {MAX_DEPTH} levels deep")));
        }
        let mut entries = Vec::new();
        let mut add = |key: &str, value: Node| entries.push(Entry::new(key, value.span, value));
        match tag {
            "layer" => add("type", Node::string(span, "tilelayer")),
            "map" | "objectgroup" | "imagelayer" | "group" => add("type", Node::string(span, tag)),
            _ => {}
        }
        self.attributes(element).for_each(|(key, value)| add(key, value));
        let mut lists = BTreeMap::<&str, Vec<Node>>::new();
        for child in element.children().filter(Element::is_element) {
            let convert = || self.element(child, depth + 1);
            match (tag, child.tag_name().name()) {
                ("template", key @ ("tileset" | "object")) => add(key, convert()?),
                ("map" | "group", "layer" | "objectgroup" | "imagelayer" | "group") => {
                    lists.entry("layers").or_default().push(convert()?);
                }
                ("map", "tileset") => lists.entry("tilesets").or_default().push(convert()?),
                ("tileset", "tile") => lists.entry("tiles").or_default().push(convert()?),
                ("objectgroup", "object") => lists.entry("objects").or_default().push(convert()?),
                ("property" | "item", "item") => lists.entry("value").or_default().push(convert()?),
                ("properties", "property") => lists.entry("all").or_default().push(convert()?),
                (_, "properties") => {
                    convert()?
                        .get("all")
                        .into_iter()
                        .for_each(|all| add("properties", all.clone()));
                }
                ("layer", "data") => {
                    self.attributes(child).for_each(|(key, value)| add(key, value));
                    for chunk in child.children().filter(|it| it.has_tag_name("chunk")) {
                        lists.entry("chunks").or_default().push(self.element(chunk, depth + 1)?);
                    }
                    add("data", self.tiles(child));
                }
                ("object", key @ ("polygon" | "polyline")) => add(key, self.points(child)),
                ("object", "text") => add("text", convert()?),
                _ => {}
            }
        }
        let content = || Node::string(span, element.text().unwrap_or_default());
        match tag {
            "chunk" => add("data", self.tiles(element)),
            "text" => add("text", content()),
            // Text with a line break in it is not kept in an attribute.
            "property" | "item" if element.first_element_child().is_none() => {
                add("value", content())
            }
            _ => {}
        }
        lists.into_iter().for_each(|(key, nodes)| add(key, Node::array(span, nodes)));
        Ok(Node::object(span, entries))
    }

    fn attributes<'a>(&self, element: Element<'a, 'a>) -> impl Iterator<Item = (&'a str, Node)> {
        let whole = self.whole;
        let convert = move |it: roxmltree::Attribute<'a, 'a>| {
            (it.name(), Node::string(whole.part(it.range()), it.value()))
        };
        element.attributes().map(convert)
    }

    /// Encoded tiles are kept exactly as they are written, so that each can be located.
    fn tiles(&self, data: Element<'_, '_>) -> Node {
        if data.children().any(|it| it.has_tag_name("tile")) {
            let tiles = data.children().filter(Element::is_element);
            let gid = |it: Element| Node::string(self.span(it), it.attribute("gid").unwrap_or("0"));
            return Node::array(self.span(data), tiles.map(gid).collect());
        }
        let range = data
            .children()
            .find(Element::is_text)
            .map_or(data.range().end..data.range().end, |it| it.range());
        Node::string(self.whole.part(range.clone()), &self.text[range])
    }

    fn points(&self, shape: Element<'_, '_>) -> Node {
        let span = self.span(shape);
        let points =
            shape.attribute("points").unwrap_or_default().split_whitespace().map(|point| {
                let (x, y) = point.split_once(',').unwrap_or((point, ""));
                let entry = |key, text| Entry::new(key, span, Node::string(span, text));
                Node::object(span, vec![entry("x", x), entry("y", y)])
            });
        Node::array(span, points.collect())
    }

    /// The `<` and the name after it.
    fn span(&self, element: Element<'_, '_>) -> Span {
        let start = element.range().start;
        let length = self.text[start..].find([' ', '\t', '\r', '\n', '/', '>']).unwrap_or(0);
        self.whole.part(start..start + length)
    }
}
