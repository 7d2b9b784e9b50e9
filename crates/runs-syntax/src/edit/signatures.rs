//! Rewrites a signature in its other spelling: ports in brackets, or under `inputs:` and `outputs:`.

use std::iter::successors;
use std::ops::Range;

use super::{INDENT, SyntaxEditor};
use crate::SyntaxKind::{Comment, Newline, Whitespace};
use crate::ast::{self, AstNode, Documented, FieldLike, FieldListKind};
use crate::lines::{indentation_at, line_at};
use crate::{SyntaxNode, SyntaxToken, parse};

/// A signature that would be wider gets a line for each port.
const MAX_WIDTH: usize = 100;

/// All that is written of a port, in either spelling.
#[derive(Clone, Default)]
struct Port {
    name: String,
    ty: String,
    default: Option<String>,
    /// Each is `key: text`.
    annotations: Vec<String>,
    is_inout: bool,
    comments: Vec<SyntaxToken>,
    /// How many of the comments are above it. The next may be beside it, and the rest are under it.
    above: usize,
}

impl SyntaxEditor<'_> {
    /// Moves the ports under `inputs:` and `outputs:` into brackets, keeping their order. It does
    /// nothing, and gives `None`, if a comment or an annotation would have no place there.
    pub fn move_ports_to_brackets(&mut self, owner: &ast::Declaration) -> Option<()> {
        let sections: Vec<_> = owner.field_lists().collect();
        let ports = |kind| {
            let fields = sections.iter().filter(|it| it.kind() == kind).flat_map(|it| it.fields());
            fields.map(|field| Port::read(&field)).collect::<Option<Vec<_>>>()
        };
        let (mut inputs, outputs) = (ports(FieldListKind::Inputs)?, ports(FieldListKind::Outputs)?);
        let is_ports = |it: &ast::FieldList| {
            matches!(it.kind(), FieldListKind::Inputs | FieldListKind::Outputs)
        };
        if sections.is_empty() || !sections.iter().all(is_ports) || owner.param_list().is_some() {
            return None;
        }
        let results = merge_inouts(&mut inputs, outputs);
        let lines: Vec<_> = sections.iter().map(|it| self.section_lines(it)).collect();
        let written = lines.iter().flat_map(|range| comments_in(owner.syntax(), range.clone()));
        if written.count() != inputs.iter().map(|port| port.comments.len()).sum() {
            return None;
        }

        let start = header_end(owner)?;
        let line = line_at(self.text, start);
        let comment = &self.text[start..line.end];
        let arrow = Some(result_list(&results, ", ")).filter(|arrow| arrow.len() < MAX_WIDTH);
        let arrow = arrow.unwrap_or_else(|| result_list(&results, &format!(",\n{INDENT}{INDENT}")));
        let in_line: Vec<_> = inputs.iter().map(Port::in_brackets).collect();
        let one_line = format!("({}){arrow}", in_line.join(", "));
        let is_short = start - line.start + one_line.len() <= MAX_WIDTH || inputs.is_empty();
        let has_comments = inputs.iter().any(|port| !port.comments.is_empty())
            || (arrow.contains('\n') && !comment.trim().is_empty());
        let signature = if is_short && !has_comments {
            one_line + comment
        } else {
            let ports = inputs.iter().map(|port| port.lines(INDENT, port.in_brackets() + ","));
            format!("({comment}{}\n){arrow}", ports.collect::<String>())
        };
        // An annotation's text may be anything, but in brackets its own must be balanced.
        parse(&format!("processor p{signature}")).errors().is_empty().then_some(())?;

        self.push(start..line.end, signature.replace('\n', self.line_ending));
        let is_last = owner.syntax().last_child().as_ref() == sections.last().map(AstNode::syntax);
        let mut removed_to = line.end;
        for (at, range) in lines.iter().enumerate() {
            // The blank lines that parted the sections from the body go too.
            let next = self.text.len() - self.text[range.end..].trim_start().len();
            let end = match is_last && at + 1 == lines.len() {
                true => range.end,
                false => self.end_of_line_above(next),
            };
            self.push(self.end_of_line_above(range.start).max(removed_to)..end, String::new());
            removed_to = end;
        }
        Some(())
    }

    /// Moves the ports in brackets and after `->` under `inputs:` and `outputs:`. It does nothing,
    /// and gives `None`, if a comment would have no place there.
    pub fn move_ports_to_sections(&mut self, owner: &ast::Declaration) -> Option<()> {
        let list = owner.param_list()?;
        let inputs: Vec<_> = list.fields().map(|it| Port::read(&it)).collect::<Option<_>>()?;
        let results = owner.result_list().into_iter().flat_map(|list| list.fields());
        let inouts = inputs.iter().filter(|port| port.is_inout).map(|port| {
            Some(Port { name: port.name.clone(), ty: port.ty.clone(), ..Port::default() })
        });
        let outputs: Vec<_> =
            inouts.chain(results.map(|it| Port::read(&it))).collect::<Option<_>>()?;

        let last = owner.result_list().map_or(list.syntax().clone(), |it| it.syntax().clone());
        let start = header_end(owner)?;
        let end = line_at(self.text, last.text_range().end().into()).end;
        let is_ports =
            |it: &SyntaxToken| inputs.iter().chain(&outputs).any(|port| port.comments.contains(it));
        let own: Vec<_> =
            comments_in(owner.syntax(), start..end).filter(|it| !is_ports(it)).collect();
        let mut text = match &own[..] {
            _ if inputs.is_empty() && outputs.is_empty() => return None,
            [] => String::new(),
            [comment] if !starts_line(comment) => format!("  {comment}"),
            _ => return None,
        };

        let body = last.next_sibling();
        let indent = body.as_ref().map_or(INDENT, |body| self.indentation(body));
        let inner = [indent, if indent.is_empty() { INDENT } else { indent }].concat();
        for (key, ports) in [("inputs", &inputs), ("outputs", &outputs)] {
            if !ports.is_empty() {
                text += &format!("\n{indent}{key}:");
            }
            for port in ports {
                text += &port.lines(&inner, port.without_annotations());
                text.extend(port.annotations.iter().map(|it| format!("\n{inner}{INDENT}{it}")));
            }
        }
        let next = self.text.len() - self.text[end..].trim_start().len();
        if body.is_some_and(|it| ast::Block::can_cast(it.kind()))
            && self.end_of_line_above(next) == end
        {
            text.push('\n');
        }
        self.push(start..end, text.replace('\n', self.line_ending));
        Some(())
    }

    /// The whole lines of a section, with the comments under its last port.
    fn section_lines(&self, section: &ast::FieldList) -> Range<usize> {
        let range = section.syntax().text_range();
        let last = section.fields().last().and_then(|field| field.doc_comments().pop());
        let end = last.map_or(range.end(), |comment| comment.text_range().end().max(range.end()));
        let start = usize::from(range.start());
        start - indentation_at(self.text, start).len()..line_at(self.text, end.into()).end
    }

    fn end_of_line_above(&self, offset: usize) -> usize {
        let above = &self.text[..line_at(self.text, offset).start];
        let above = above.strip_suffix('\n').unwrap_or(above);
        above.strip_suffix('\r').unwrap_or(above).len()
    }
}

impl Port {
    /// `None` if some part of it is broken, spans lines, or comes from a `source:`.
    fn read(field: &ast::Field) -> Option<Port> {
        let one_line =
            |node: &SyntaxNode| Some(node.to_string()).filter(|text| !text.contains(['\n', '\r']));
        let default = match field.value().or_else(|| field.default()?.value()) {
            Some(value) => Some(one_line(value.syntax())?),
            None => None,
        };
        let annotations = field.annotations().map(|annotation| {
            one_line(annotation.syntax())?;
            let text = annotation.text().map_or(String::new(), |text| format!(" {text}"));
            Some(format!("{}:{text}", annotation.key()?.syntax()))
        });
        let comments = field.doc_comments();
        let start = field.syntax().text_range().start();
        field.source().is_none().then_some(Port {
            name: field.name().map_or("result".to_owned(), |name| name.syntax().to_string()),
            ty: one_line(field.ty()?.syntax())?,
            default,
            annotations: annotations.collect::<Option<_>>()?,
            is_inout: field.inout().is_some(),
            above: comments.partition_point(|comment| comment.text_range().start() < start),
            comments,
        })
    }

    fn without_annotations(&self) -> String {
        format!("{}: {}{}", self.name, self.ty, self.equals_default())
    }

    fn in_brackets(&self) -> String {
        let inout = if self.is_inout { "inout " } else { "" };
        format!("{inout}{}: {}", self.name, self.after_name())
    }

    fn after_name(&self) -> String {
        let annotations: String = self.annotations.iter().map(|it| format!(" ({it})")).collect();
        format!("{}{annotations}{}", self.ty, self.equals_default())
    }

    fn equals_default(&self) -> String {
        self.default.as_ref().map_or(String::new(), |value| format!(" = {value}"))
    }

    /// `code` and the comments around it. Each line has a line break before it.
    fn lines(&self, indent: &str, code: String) -> String {
        let (above, later) = self.comments.split_at(self.above);
        let mut text: String = above.iter().map(|it| format!("\n{indent}{it}")).collect();
        text += &format!("\n{indent}{code}");
        for (at, comment) in later.iter().enumerate() {
            text += &match at == 0 && !starts_line(comment) {
                true => format!("  {comment}"),
                false => format!("\n{indent}{INDENT}{comment}"),
            };
        }
        text
    }
}

/// Marks as `inout` the inputs that the first outputs repeat, and gives the other outputs.
fn merge_inouts(inputs: &mut [Port], outputs: Vec<Port>) -> Vec<Port> {
    let mut later_inputs = inputs.iter_mut();
    let mut results = Vec::new();
    for output in outputs {
        let is_plain = results.is_empty() && output.default.is_none();
        let input = later_inputs.find(|input| is_plain && input.name == output.name);
        let adds_nothing = |input: &Port| {
            input.ty == output.ty
                && output.annotations.iter().all(|it| input.annotations.contains(it))
        };
        match input.filter(|input| adds_nothing(input)) {
            Some(input) => {
                input.is_inout = true;
                input.comments.extend(output.comments);
            }
            None => results.push(output),
        }
    }
    results
}

fn result_list(results: &[Port], separator: &str) -> String {
    match results {
        [] => String::new(),
        [only] if only.name == "result" => format!(" -> {}", only.after_name()),
        _ => {
            format!(" -> {}", Vec::from_iter(results.iter().map(Port::in_brackets)).join(separator))
        }
    }
}

/// Where the name ends, or the type parameters after it.
fn header_end(owner: &ast::Declaration) -> Option<usize> {
    let params = owner.type_params().map(|it| it.syntax().text_range());
    Some(params.or(owner.name().map(|it| it.syntax().text_range()))?.end().into())
}

/// The comments in `range`, which starts within `node`.
fn comments_in(node: &SyntaxNode, range: Range<usize>) -> impl Iterator<Item = SyntaxToken> {
    let start = |token: &SyntaxToken| usize::from(token.text_range().start());
    successors(node.first_token(), SyntaxToken::next_token)
        .take_while(move |token| start(token) < range.end)
        .filter(move |token| start(token) >= range.start && token.kind() == Comment)
}

fn starts_line(token: &SyntaxToken) -> bool {
    let mut before = successors(token.prev_token(), SyntaxToken::prev_token);
    before.find(|it| it.kind() != Whitespace).is_none_or(|it| it.kind() == Newline)
}
