//! Edits that know where a construct belongs in its parent.

use std::slice;

use rowan::TextRange;

use super::{INDENT, SyntaxEditor, make};
use crate::SyntaxNode;
use crate::ast::{self, AstNode, FieldListKind};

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
    /// section, it is created in its usual place.
    pub fn add_port(&mut self, owner: &ast::Declaration, kind: FieldListKind, port: &ast::Field) {
        if let Some(section) = owner.field_lists().find(|it| it.kind() == kind) {
            return match section.fields().last() {
                Some(last) => self.insert_after(last.syntax(), slice::from_ref(port)),
                None => self.append_indented(section.syntax(), port),
            };
        }
        let section = make::field_list(kind, slice::from_ref(port));
        let previous = owner.field_lists().filter(|it| it.kind() < kind).last();
        // The first child is the declaration's name.
        match (previous, owner.syntax().children().nth(1)) {
            (Some(previous), _) => self.insert_after(previous.syntax(), &[section]),
            (None, Some(first)) => self.insert_before(&first, &section),
            (None, None) => self.append_indented(owner.syntax(), &section),
        }
    }

    /// Appends a `key: text` line to those under a field or an enum member.
    pub fn add_annotation(&mut self, owner: &SyntaxNode, annotation: &ast::Annotation) {
        let is_key = |child: &SyntaxNode| {
            let kind = child.kind();
            ast::DefaultValue::can_cast(kind)
                || ast::Source::can_cast(kind)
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
