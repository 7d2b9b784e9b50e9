//! Filling a constant or a state entry from the data file that its `source:` names.

use std::cell::RefCell;
use std::sync::Arc;

use runs_data::{NameUse, Outcome, ProblemKind, Request, Span};
use runs_ir::Site;
use runs_syntax::ast::{Expr, LiteralValue};
use runs_text::SourceFile;
use runs_value::{Bound, Name, Type, Value};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::InferenceContext;
use super::asset::{asset_kind_of, path_in_data};
use super::expr::Expectation;
use crate::diagnostic::{Anchor, Code, Location, Problem};
use crate::hir;
use crate::shapes::grow;
use crate::symbol::{DataRead, Symbol};

impl InferenceContext<'_> {
    /// A `T[]` grows to hold the data.
    pub(super) fn read_file(
        &mut self,
        source: &str,
        legend: &[hir::LegendEntry],
        ty: &Type,
        site: Site,
    ) -> Option<(Type, Value)> {
        let legend = self.legend(source, legend, ty, site);
        let mut read = DataRead { ty: ty.clone(), value: None, names: Vec::new() };
        let file = runs_data::file_of(source);
        if !self.report.incomplete {
            let outcome = self.read_data(source, &legend, ty);
            self.charge(outcome.files.iter().map(|(_, text)| text.len() as u64).sum(), site);
            let folder = self.package.folder(self.db);
            let file = |(path, text)| Arc::new(SourceFile { path: folder.join(path), text });
            let files: Vec<_> = outcome.files.into_iter().map(file).collect();
            let locate =
                |span: Span| Location { file: files[span.file()].clone(), range: span.range() };
            for found in outcome.problems {
                let (location, problem) = (found.span.map(locate), to_problem(found, site));
                self.report(location.into_iter().fold(problem, Problem::in_data));
            }
            let names = outcome.names.iter().map(|it| (symbol_of(it), it.span.map(locate)));
            (read.value, read.names) = (outcome.value, names.collect());
        } else if let Err(why) = self.data_text(file) {
            self.report(Problem::new(
                Code::BadData,
                site,
                format!("`{file}` cannot be read: {why}"),
            ));
        }
        let value = read.value.clone();
        if let Some(tables) = &mut self.source {
            tables.data_reads.push(read);
        }
        let value = value?;
        let ty = grown_for_value(ty, &value);
        self.charge_for_filling(&ty, site).then_some((ty, value))
    }

    fn read_data(&mut self, source: &str, legend: &[(char, Value)], ty: &Type) -> Outcome {
        let named_assets = RefCell::new(Vec::new());
        let handle = |kind, file: &str, written: &str| {
            let path = path_in_data(file, written)?;
            named_assets.borrow_mut().extend(asset_kind_of(&path).map(|_| path.clone()));
            self.handle(&path, kind)
        };
        let outcome = runs_data::read(&Request {
            source,
            ty,
            legend,
            open: &|path| self.data_text(path),
            handle: &handle,
            lists_names: self.source.is_some(),
        });
        self.report.named_assets.extend(named_assets.into_inner());
        outcome
    }

    fn data_text(&self, path: &str) -> Result<Arc<str>, String> {
        let text = self.package.data(self.db).get(path).cloned();
        text.unwrap_or_else(|| Err("it is not a file of this package".to_owned()))
    }

    /// Says whether a value of this type is within the limits.
    pub(super) fn charge_for_filling(&mut self, ty: &Type, site: Site) -> bool {
        let size = runs_data::check_size(ty).map_err(|error| self.report(to_problem(error, site)));
        size.is_ok() && self.charge(ty.layout().size, site)
    }

    /// What a field's `source_key:` says, with or without quotes.
    pub(super) fn source_key(&mut self, annotations: &[hir::Annotation]) -> Option<Name> {
        let mut lines = annotations.iter().filter(|it| it.key.name == "source_key");
        let hir::Annotation { text, site, .. } = lines.next()?;
        for again in lines {
            let message = "a field has one `source_key:`, so this is kept only as a note";
            self.report(Problem::new(Code::UnknownKey, again.key.site, message));
        }
        let key = if text.is_empty() || text.starts_with('"') {
            unquote(text)
        } else {
            Some(text.clone())
        };
        if key.is_none() {
            let message = "this `source_key:` names no key, since it is not followed by one string";
            self.report(
                Problem::new(Code::UnknownKey, *site, message).help("write `source_key: \"from\"`"),
            );
        }
        key
    }

    /// The value of each character, as a cell of the grid `ty`.
    fn legend(
        &mut self,
        source: &str,
        entries: &[hir::LegendEntry],
        ty: &Type,
        site: Site,
    ) -> Vec<(char, Value)> {
        let Some(first) = entries.first() else { return Vec::new() };
        if !runs_data::takes_legend(source) {
            let message =
                "only a `.txt` file is read by a legend, so this one is kept only as a note";
            self.report(Problem::new(Code::UnknownKey, first.key.site, message));
            return Vec::new();
        }
        let cell = match runs_data::cell_type(ty) {
            Ok(cell) => cell,
            Err(_) if self.report.incomplete => return Vec::new(),
            Err(error) => {
                self.report(to_problem(error, site));
                return Vec::new();
            }
        };
        let (mut legend, mut sites) = (Vec::new(), FxHashMap::default());
        for hir::LegendEntry { key, value } in entries {
            let character = key.name.parse::<char>().ok();
            let first = *sites.entry(&key.name).or_insert(key.site);
            if character.is_none() {
                let message = "a legend gives a value to one character at a time";
                self.report(Problem::new(Code::BadDeclaration, key.site, message));
            } else if first != key.site {
                let message = format!("the legend already has {:?}", key.name);
                let problem = Problem::new(Code::DuplicateName, key.site, message);
                self.report(problem.label("again here").related(Anchor::Here(first), "first here"));
            }
            let operand = self.infer(value, Expectation::CoerceTo(cell));
            self.coerce_growing(operand, cell);
            legend.extend(character.zip(self.evaluate(value)));
        }
        legend
    }
}

fn unquote(text: &str) -> Option<Name> {
    let parse = runs_syntax::parse_expression(text);
    let Expr::Literal(literal) = parse.tree().expression()? else { return None };
    let LiteralValue::String(key) = literal.value()? else { return None };
    parse.errors().is_empty().then(|| key.into())
}

fn to_problem(found: runs_data::Problem, site: Site) -> Problem {
    let code = match found.kind {
        ProblemKind::BadData => Code::BadData,
        ProblemKind::LimitExceeded => Code::LimitExceeded,
        ProblemKind::UnknownKey => Code::UnknownKey,
    };
    found.help.into_iter().fold(Problem::new(code, site, found.message), Problem::help)
}

fn symbol_of(NameUse { owner, member, name, .. }: &NameUse) -> Symbol {
    match (owner.declaration(), member) {
        (Some(of), Some(member)) => Symbol::MemberField(of.clone(), member.clone(), name.clone()),
        _ => Symbol::field(owner, name),
    }
}

/// A type whose `T[]`s are large enough for the lists of a value.
fn grown_for_value(ty: &Type, value: &Value) -> Type {
    let Some(list) = ty.without_optional().as_list() else { return ty.clone() };
    let inner =
        if list.element.without_optional().as_list().is_some() { value.parts() } else { &[] };
    let element = inner.iter().fold(list.element.clone(), |ty, it| grown_for_value(&ty, it));
    grow(ty, &Type::list(element, Bound::Exactly(value.parts().len() as u32)))
}

/// A type whose `T[]`s are large enough for the arrays of some JSON.
pub(crate) fn grown_for_json(ty: &Type, data: &Json) -> Type {
    let Some(list) = ty.without_optional().as_list() else { return ty.clone() };
    let elements: Vec<&Json> = match (data, &list.keys) {
        (Json::Array(elements), None) => elements.iter().collect(),
        (Json::Object(entries), Some(_)) => entries.values().collect(),
        _ => return ty.clone(),
    };
    let element =
        elements.iter().fold(list.element.clone(), |ty, element| grown_for_json(&ty, element));
    grow(ty, &Type::list(element, Bound::Exactly(elements.len().try_into().unwrap_or(u32::MAX))))
}
