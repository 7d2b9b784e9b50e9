//! Which columns fill which parts of a row's value.

use runs_value::{Type, Value};
use smol_str::SmolStr;

use super::rows::Row;
use crate::fill::assemble;
use crate::names::{Parts, key_of};
use crate::node::Key;
use crate::problem::{Problem, Result, Span};
use crate::reader::{Reader, Step};

pub(super) enum Columns {
    /// No column, so the default.
    None,
    /// A column's position and its name.
    One(usize, SmolStr),
    /// Each part of a record or a table, with its type.
    Parts(Vec<(Columns, Type)>),
}

/// Whether a type's parts have columns of their own.
pub(super) fn has_parts(ty: &Type) -> bool {
    let ty = ty.without_optional();
    ty.as_record().is_some() || ty.keys().is_some()
}

/// For a heading such as `at.x`, the position of `at` and the two names.
pub(super) fn dotted<'a>(parts: &Parts, heading: &'a str) -> Option<(usize, &'a str, &'a str)> {
    let (outer, inner) = heading.split_once('.').filter(|_| parts.find(heading).is_none())?;
    let position = parts.find(outer)?.position;
    has_parts(&parts.fields[position].ty).then_some((position, outer, inner))
}

impl Columns {
    /// Matches headings, which come with their positions, with the parts of a type.
    pub(super) fn bind(
        reader: &mut Reader,
        ty: &Type,
        headings: &[(usize, Key)],
        header: Span,
    ) -> Result<Columns> {
        let parts = reader.parts(ty, None);
        let (mut outer, mut inner) = (Vec::new(), vec![Vec::new(); parts.fields.len()]);
        for (column, key) in headings {
            match dotted(&parts, &key.name) {
                None => outer.push((Some(*column), key.clone())),
                Some((position, name, rest)) => {
                    outer.extend(
                        inner[position].is_empty().then(|| (None, Key::new(name, key.span))),
                    );
                    inner[position].push((*column, Key::new(rest, key.span)));
                }
            }
        }
        let chosen = reader.bind(&parts, &outer.iter().map(|(_, key)| key).collect::<Vec<_>>())?;
        let mut bound = Vec::new();
        for ((field, at), inner) in parts.fields.iter().zip(chosen).zip(inner) {
            let columns = match at.map(|at| &outer[at]) {
                Some((Some(column), key)) => Columns::One(*column, key.name.clone()),
                Some((None, key)) => Columns::bind(reader, &field.ty, &inner, key.span)?,
                None if field.may_be_left_out() || reader.has_warned_of(field) => Columns::None,
                None => {
                    let message = format!("there is no column `{}`", key_of(field));
                    let help =
                        "add one, name another with `source_key:`, or give the field a default";
                    reader.warn(Problem::new(header, message).help(help));
                    Columns::None
                }
            };
            bound.push((columns, field.ty.clone()));
        }
        Ok(Columns::Parts(bound))
    }

    /// The columns that are read as numbers.
    pub(super) fn numeric(&self, ty: &Type) -> Vec<usize> {
        match self {
            Columns::One(column, _) if ty.without_optional().repr().is_some() => vec![*column],
            Columns::Parts(parts) => parts.iter().flat_map(|(it, ty)| it.numeric(ty)).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn are_empty(&self, row: &Row) -> bool {
        match self {
            Columns::None => true,
            Columns::One(column, _) => row.get(*column).is_none(),
            Columns::Parts(parts) => parts.iter().all(|(it, _)| it.are_empty(row)),
        }
    }

    /// `default` is what empty cells give.
    pub(super) fn read(
        &self,
        reader: &mut Reader,
        row: &Row,
        ty: &Type,
        default: &Value,
    ) -> Result<Value> {
        match self {
            Columns::One(column, name) if let Some(cell) = row.get(*column) => {
                let step = Step::Name(name.clone());
                let value = reader.within(step, |it| it.cell(&cell.text, cell.span, ty));
                reader.recover(value)
            }
            Columns::Parts(parts) if !self.are_empty(row) => {
                let default = match default {
                    Value::None => &ty.without_optional().default_value(),
                    present => present,
                };
                let parts = parts.iter().zip(default.parts());
                let values = parts.map(|((it, ty), default)| it.read(reader, row, ty, default));
                Ok(assemble(ty, values.collect::<Result<_>>()?))
            }
            _ => Ok(default.clone()),
        }
    }
}
