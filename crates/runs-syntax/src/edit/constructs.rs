//! Edits that know where a construct belongs in its parent.

use std::iter::successors;
use std::slice;

use rowan::TextRange;

use super::{INDENT, SyntaxEditor, make};
use crate::ast::{self, AstNode, Documented, FieldLike, FieldListKind};
use crate::lines::line_at;
use crate::{SyntaxKind, SyntaxNode, SyntaxToken};

impl SyntaxEditor<'_> {
    /// Appends a field to a `record` or an `extend`.
    pub fn add_field(&mut self, record: &ast::Declaration, field: &ast::Field) {
        match (record.fields().last(), record.field_lists().next()) {
            (Some(last), _) => self.insert_after(last.syntax(), slice::from_ref(field)),
            (None, Some(section)) => self.append_indented(section.syntax(), field),
            (None, None) => self.append_indented(record.syntax(), field),
        }
    }

    /// Appends a port to a section of a Processor, a bundle or a Network. If there is no such
    /// section, it is created in its usual place. Where the ports are in brackets, an input goes
    /// there, and an output after `->`.
    pub fn add_port(&mut self, owner: &ast::Declaration, kind: FieldListKind, port: &ast::Field) {
        match (owner.param_list(), kind) {
            (Some(list), FieldListKind::Inputs) => return self.add_param(&list, port),
            (Some(list), FieldListKind::Outputs) => {
                let (end, separator) = match owner.result_list() {
                    Some(results) => (results.syntax().text_range().end(), ", "),
                    None => (list.syntax().text_range().end(), " -> "),
                };
                return self.push(end.into()..end.into(), format!("{separator}{}", port.syntax()));
            }
            _ => {}
        }
        if let Some(section) = owner.field_lists().find(|it| it.kind() == kind) {
            return match section.fields().last() {
                Some(last) => self.insert_after(last.syntax(), slice::from_ref(port)),
                None => self.append_indented(section.syntax(), port),
            };
        }
        let section = make::field_list(kind, slice::from_ref(port));
        let previous = owner.field_lists().filter(|it| it.kind() < kind).last();
        match (previous, owner.syntax().children().find(|child| !is_in_header(child))) {
            (Some(previous), _) => self.insert_after(previous.syntax(), &[section]),
            (None, Some(first)) => self.insert_before(&first, &section),
            (None, None) => self.append_indented(owner.syntax(), &section),
        }
    }

    /// Makes an input an output too: with `inout`, or with a line under `outputs:`.
    pub fn add_output_for(&mut self, owner: &ast::Declaration, input: &ast::Field) -> Option<()> {
        if owner.param_list().is_some() {
            let start = input.syntax().text_range().start().into();
            self.push(start..start, "inout ".to_owned());
        } else {
            let output = make::field(&input.name()?.syntax().to_string(), &input.ty()?, None)?;
            self.add_port(owner, FieldListKind::Outputs, &output);
        }
        Some(())
    }

    fn add_param(&mut self, list: &ast::ParamList, port: &ast::Field) {
        let Some(last) = list.fields().last() else {
            let start = usize::from(list.syntax().text_range().start()) + 1;
            return self.push(start..start, port.syntax().to_string());
        };
        self.append_items(last.syntax(), &[port.syntax().to_string()]);
    }

    /// Appends to a list with commas: a line for each item if the `last` has one to itself, and
    /// otherwise on its line.
    fn append_items(&mut self, last: &SyntaxNode, items: &[String]) {
        let range = std::ops::Range::<usize>::from(last.text_range());
        let (indentation, line_end) = (self.indentation(last), line_at(self.text, range.end).end);
        let after = self.text[range.end..line_end].trim_start();
        let rest = after.trim_start_matches([',', ' ']);
        let starts_line = line_at(self.text, range.start).start + indentation.len() == range.start;
        if !starts_line || !(rest.is_empty() || rest.starts_with('#')) {
            return self.push(range.end..range.end, format!(", {}", items.join(", ")));
        }
        if !after.starts_with(',') {
            self.push(range.end..range.end, ",".to_owned());
        }
        let comment = ast::Field::cast(last.clone()).and_then(|field| field.doc_comments().pop());
        let end = comment.map_or(line_end, |it| line_end.max(it.text_range().end().into()));
        let lines = items.iter().map(|item| format!("{}{indentation}{item},", self.line_ending));
        self.push(end..end, lines.collect());
    }

    /// Appends arms to a `match` that has no `else:`.
    pub fn add_arms(&mut self, statement: &ast::MatchStmt, arms: &[ast::MatchArm]) {
        let outer = self.indentation(statement.syntax());
        let last = statement.arms().last();
        let own = last.map_or([outer, INDENT].concat(), |it| self.indentation(it.syntax()).into());
        // Comments that are indented under the last arm stay with it.
        let after = successors(statement.syntax().last_token(), SyntaxToken::next_token).skip(1);
        let comments = after.take_while(|it| it.kind().is_trivia());
        let end = comments
            .filter(|token| token.kind() == SyntaxKind::Comment)
            .map(|comment| usize::from(comment.text_range().start()))
            .take_while(|&start| start - line_at(self.text, start).start > outer.len())
            .last()
            .unwrap_or(statement.syntax().text_range().end().into());
        let end = line_at(self.text, end).end;
        let lines = arms.iter().map(|arm| format!("{}{own}{}", self.line_ending, arm.syntax()));
        self.push(end..end, lines.collect());
    }

    /// Gives a Processor that has no statements one, after its sections.
    pub fn add_first_statement(&mut self, processor: &ast::ProcessorDecl, statement: &ast::Stmt) {
        match processor.syntax().last_child().filter(|last| !is_in_header(last)) {
            Some(section) => self.insert_after(&section, slice::from_ref(statement)),
            None => self.append_indented(processor.syntax(), statement),
        }
    }

    /// Inserts an annotation in front of another, in the same spelling.
    pub fn add_annotation_before(&mut self, next: &ast::Annotation, annotation: &ast::Annotation) {
        let start = next.syntax().text_range().start().into();
        match self.text[start..].starts_with('(') {
            true => self.push(start..start, format!("({}) ", annotation.syntax())),
            false => self.insert_before(next.syntax(), annotation),
        }
    }

    /// Passes an argument as `&place`.
    pub fn add_reference(&mut self, place: &ast::Expr) {
        let start = place.syntax().text_range().start().into();
        self.push(start..start, "&".to_owned());
    }

    /// Appends a `key: text` line to those under a field or an enum member. In a signature it goes
    /// after the type, as `(key: text)`.
    pub fn add_annotation(&mut self, owner: &SyntaxNode, annotation: &ast::Annotation) {
        if let Some(field) = ast::Field::cast(owner.clone()).filter(ast::Field::is_in_signature) {
            let parts = field.syntax().children().filter(|it| !ast::Expr::can_cast(it.kind()));
            let end = parts.last().unwrap_or(owner.clone()).text_range().end().into();
            return self.push(end..end, format!(" ({})", annotation.syntax()));
        }
        let is_key = |child: &SyntaxNode| {
            let kind = child.kind();
            ast::DefaultValue::can_cast(kind)
                || ast::Source::can_cast(kind)
                || ast::Legend::can_cast(kind)
                || ast::Annotation::can_cast(kind)
        };
        match owner.children().find(is_key) {
            Some(key) => {
                self.insert_below(owner, self.indentation(&key), slice::from_ref(annotation));
            }
            None => self.append_indented(owner, annotation),
        }
    }

    /// Appends entries to a record literal, on the line of its last one.
    pub fn add_entries(&mut self, literal: &ast::RecordExpr, entries: &[ast::Entry]) {
        let Some(last) = literal.entries().last() else {
            return self.replace(literal.syntax(), &make::record_expr(entries));
        };
        let indentation = self.indentation(last.syntax());
        let text =
            entries.iter().map(|it| format!(", {}", self.reindented(it.syntax(), indentation)));
        let end = last.syntax().text_range().end().into();
        self.push(end..end, text.collect());
    }

    /// Converts `range` of an expression with `as`, in parentheses if precedence calls for them.
    /// The range is all of the expression, or the first few operands of a flat operator chain.
    pub fn add_cast(&mut self, expr: &ast::Expr, range: TextRange, ty: &ast::Type) {
        let (value, ty) = (&self.text[range], ty.syntax());
        let text = match expr {
            ast::Expr::Binary(_) | ast::Expr::Is(_) | ast::Expr::If(_) => {
                format!("({value}) as {ty}")
            }
            _ => format!("{value} as {ty}"),
        };
        self.push(range.into(), text);
    }

    /// Inserts a node after the end of `parent`, one level further in.
    fn append_indented<N: AstNode<Language = crate::RunsLanguage>>(
        &mut self,
        parent: &SyntaxNode,
        node: &N,
    ) {
        let indentation = [self.indentation(parent), INDENT].concat();
        self.insert_below(parent, &indentation, slice::from_ref(node));
    }
}

/// Whether a child of a declaration is its name or a part of its signature.
fn is_in_header(child: &SyntaxNode) -> bool {
    use SyntaxKind::{Name, ParamList, ResultList, TypeParamList};
    matches!(child.kind(), Name | TypeParamList | ParamList | ResultList)
}
