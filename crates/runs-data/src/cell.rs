//! Values from text that a person has typed, in a spreadsheet's cell or a level's editor.

use runs_value::{Field, Type, Value};

use crate::fill::assemble;
use crate::number::{self, NumberError};
use crate::problem::{Result, Span, count, quote};
use crate::reader::{Reader, plain_list};

/// A spreadsheet saves a truth value in its user's language.
const TRUE: [&str; 11] =
    ["true", "yes", "y", "x", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"];
const FALSE: [&str; 8] = ["false", "no", "n", "0", "falsch", "faux", "falso", "onwaar"];

impl Reader<'_> {
    pub(crate) fn cell(&mut self, whole: &str, span: Span, ty: &Type) -> Result<Value> {
        let text = whole.trim();
        match ty {
            Type::Optional(_) if text.is_empty() => Ok(Value::None),
            Type::Optional(inner) => self.cell(whole, span, inner),
            Type::String => Ok(Value::String(whole.into())),
            Type::Asset(kind) => Ok(self.handle(*kind, text, span)),
            Type::Bool => self.truth(text, span),
            Type::Number(_) => self.typed_number(text, span, ty),
            Type::Enum(_) => Ok(Value::Member(self.member(ty, text, span)? as u32)),
            Type::TaggedUnion(_) => {
                let call = text.strip_suffix(')').and_then(|it| it.split_once('('));
                let (name, arguments) = call.unwrap_or((text, ""));
                let member = self.member(ty, name.trim(), span)?;
                let parts = self.parts(ty, Some(member));
                let fields = self.in_order(&parts.fields, arguments, span, name.trim())?;
                Ok(Value::tagged(member as u32, fields))
            }
            _ if let Some(list) = plain_list(ty) => {
                let items = self.split(text);
                self.list(list, span, &items, |reader, it| reader.cell(it, span, &list.element))
            }
            Type::Record(_) | Type::List(_) => {
                let parts = self.parts(ty, None);
                Ok(assemble(ty, self.in_order(&parts.fields, text, span, &ty.to_string())?))
            }
            Type::Unknown => Ok(Value::None),
            _ => Err(self.misfit(span, format!("data cannot give a `{ty}`"))),
        }
    }

    fn truth(&self, text: &str, span: Span) -> Result<Value> {
        let is_among = |words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(text));
        match (is_among(&TRUE), is_among(&FALSE)) {
            (false, false) => {
                Err(self.misfit(span, format!("expected TRUE or FALSE, found {}", quote(text))))
            }
            (is_true, _) => Ok(Value::Bool(is_true)),
        }
    }

    fn typed_number(&self, text: &str, span: Span, ty: &Type) -> Result<Value> {
        let is_integer = ty.repr().is_some_and(|repr| repr.is_integer());
        let shown = || quote(text);
        match number::to_json(text, self.decimals, is_integer) {
            Ok(json) => self.number(&json, span, ty),
            Err(NumberError::Malformed) => {
                Err(self.misfit(span, format!("expected a number (`{ty}`), found {}", shown())))
            }
            Err(NumberError::Percentage) => Err(self
                .misfit(span, format!("{} is a fraction, which `{ty}` cannot hold", shown()))
                .help("leave out the `%`, or read it as a `float`")),
            Err(NumberError::Ambiguous) => Err(self
                .misfit(span, format!("{} may have decimals or a thousands separator", shown()))
                .help(format!("write `{}` or `{text}0`", text.replace(['.', ','], "")))),
        }
    }

    /// Fields from their values in order. Last fields that have defaults may be left out.
    fn in_order(
        &mut self,
        fields: &[Field],
        text: &str,
        span: Span,
        owner: &str,
    ) -> Result<Vec<Value>> {
        let items = self.split(text);
        if !fields.get(items.len()..).is_some_and(|rest| rest.iter().all(Field::may_be_left_out)) {
            let (wanted, found) = (count(fields.len(), "value"), items.len());
            return Err(
                self.misfit(span, format!("`{owner}` takes {wanted}, but this has {found}"))
            );
        }
        let value = |(at, field): (usize, &Field)| match items.get(at) {
            Some(item) => self.cell(item, span, &field.ty),
            None => Ok(field.default_value()),
        };
        fields.iter().enumerate().map(value).collect()
    }

    /// The items between commas, semicolons and line breaks that are not in brackets.
    fn split<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let text = unbracketed(text.trim());
        let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let (mut items, mut start) = (Vec::new(), 0);
        for (at, byte) in outside_brackets(text) {
            let is_decimal =
                || self.decimals.is_comma() && at > 0 && is_digit(at - 1) && is_digit(at + 1);
            if matches!(byte, b';' | b'\n') || (byte == b',' && !is_decimal()) {
                items.push(text[start..at].trim());
                start = at + 1;
            }
        }
        items.push(text[start..].trim());
        items.retain(|item| !item.is_empty());
        items
    }
}

fn unbracketed(text: &str) -> &str {
    let inner = text.strip_prefix(['(', '[']).and_then(|it| it.strip_suffix([')', ']']));
    inner.filter(|_| outside_brackets(text).next().is_none()).unwrap_or(text)
}

fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut depth = 0_usize;
    text.bytes().enumerate().filter(move |&(_, byte)| {
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            _ => return depth == 0,
        }
        false
    })
}
