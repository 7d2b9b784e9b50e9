//! Definitions from headers: the type, value or signature that a declaration gives to others.

use std::sync::Arc;

use runs_ir::Site;
use runs_text::suggest::did_you_mean;
use runs_value::{Bound, EnumMember, Field, Name, RecordType, Type, Value};
use rustc_hash::FxHashMap;

use super::InferenceContext;
use crate::definition::{ItemType, Signature};
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir::{self, Header};
use crate::items::{Item, NAME_SITE};
use crate::shapes::map_open_bounds;
use crate::symbol::{Symbol, Usage};

impl<'db> InferenceContext<'db> {
    pub(super) fn header(&mut self, item: Item<'db>, header: &Header) -> ItemType {
        let name = self.name.clone();
        self.record_name(NAME_SITE, Usage::Declare, || Symbol::Item(name));
        self.declare_type_parameters(item);
        let item_type = match header {
            Header::Number(_) if let Some(ty) = self.asset_type() => Some(ItemType::Type(ty)),
            Header::Number(keys) => self.number_type(keys).map(ItemType::Type),
            Header::Enum(members) => self.enum_definition(item, members).map(ItemType::Type),
            Header::Alias(field) => Some(ItemType::Type(self.alias_definition(field))),
            Header::Record { fields, annotations } => {
                Some(ItemType::Type(self.record_definition(item, fields, annotations)))
            }
            Header::Const { ty, value } => {
                self.declare_constant(ty.as_ref(), value).map(ItemType::Constant)
            }
            Header::Extend(fields) => self.extension(item, fields).map(ItemType::Type),
            Header::Processor(ports) | Header::Network(ports) => {
                Some(ItemType::Code(self.signature(item.kind(self.db), ports)))
            }
            Header::Test => Some(ItemType::Code(Signature::default())),
        };
        match item_type {
            Some(ItemType::Type(_)) if self.names_oversized_type => ItemType::Oversized,
            Some(item_type) => item_type,
            None => {
                self.report.incomplete = true;
                ItemType::Unknown
            }
        }
    }

    /// A field or a port, with each `T[]` still open.
    pub(super) fn declared_field(&mut self, field: &hir::Field) -> Field {
        let written = self.resolve_type(&field.ty);
        let (ty, default) = match &field.initial {
            None => (written, None),
            Some(initial) => match self.initial_value(initial, &written) {
                Some((ty, value)) => (ty, Some(value)),
                // It still has a default, so literals may still leave it out.
                None => (written, Some(Value::None)),
            },
        };
        self.record_part(&field.name);
        self.record_type(field.name.site, &ty);
        self.check_keys(&field.annotations, &["default", "source", "source_key", "was"]);
        let was = self.former_names(&field.annotations);
        let source_key = self.source_key(&field.annotations);
        Field { default, was, source_key, ..Field::new(field.name.name.clone(), ty) }
    }

    /// What the `was:` lines say.
    fn former_names(&mut self, annotations: &[hir::Annotation]) -> Vec<Name> {
        let mut names = Vec::new();
        for hir::Annotation { text, site, .. } in
            annotations.iter().filter(|it| it.key.name == "was")
        {
            if text.is_empty() || !text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                let message = "this `was:` keeps no value, since it is not followed by one name";
                let help = "write `was: old_name`, on a line of its own for each old name";
                self.report(Problem::new(Code::UnknownKey, *site, message).help(help));
            } else if !names.contains(text) {
                names.push(text.clone());
            }
        }
        names
    }

    /// Warns of each annotation whose key is a likely typo of one that has a meaning.
    pub(super) fn check_keys(&mut self, annotations: &[hir::Annotation], real: &[&str]) {
        for hir::Annotation { key, .. } in
            annotations.iter().filter(|a| !real.contains(&&*a.key.name))
        {
            if let Some(meant) = did_you_mean(&key.name, real) {
                let message =
                    format!("`{}:` means nothing here, and is kept only as a note", key.name);
                self.report(Problem::new(Code::UnknownKey, key.site, message).suggest(Some(meant)));
            }
        }
    }

    /// The parts whose names are not taken by an earlier part. The others are reported.
    pub(super) fn distinct<'h, T>(
        &mut self,
        parts: impl IntoIterator<Item = &'h T>,
        name_of: impl Fn(&T) -> &hir::Ident,
    ) -> Vec<&'h T> {
        let mut seen: FxHashMap<Name, Site> = FxHashMap::default();
        let owner = format!("`{}`", self.name);
        let is_first = |part: &&T| {
            let name = name_of(part);
            let first = *seen.entry(name.name.clone()).or_insert(name.site);
            if first != name.site {
                self.report(duplicate(name, first, &owner));
            }
            first == name.site
        };
        parts.into_iter().filter(is_first).collect()
    }

    fn record_part(&mut self, part: &hir::Ident) {
        let owner = self.name.clone();
        self.record_name(part.site, Usage::Declare, || Symbol::Part(owner, part.name.clone()));
    }

    fn enum_definition(&mut self, item: Item<'db>, members: &[hir::Member]) -> Option<Type> {
        if members.is_empty() && !item.has_syntax_error(self.db) {
            self.report(Problem::new(
                Code::BadDeclaration,
                NAME_SITE,
                "an enum needs at least one member",
            ));
        }
        for member in members {
            self.record_part(&member.name);
            self.check_keys(&member.annotations, &["was"]);
            for it in member.annotations.iter().filter(|it| it.key.name == "source_key") {
                let message =
                    "`source_key:` means nothing under a member, and is kept only as a note";
                let problem = Problem::new(Code::UnknownKey, it.key.site, message);
                self.report(problem.help("data may call a member by a name that `was:` gives"));
            }
        }
        let members: Vec<_> = (self.distinct(members, |member| &member.name).iter())
            .map(|member| self.enum_member(member))
            .collect();
        let ty = (!members.is_empty()).then(|| Type::enumeration(self.name.clone(), members))?;
        if !self.names_oversized_type {
            self.check_size(&ty, NAME_SITE);
        }
        Some(ty)
    }

    fn enum_member(&mut self, member: &hir::Member) -> EnumMember {
        let name = member.name.name.clone();
        let fields =
            self.distinct(&member.fields, |field| &field.name).into_iter().map(|written| {
                let field = with_closed_bounds(self.declared_field(written));
                let symbol =
                    Symbol::MemberField(self.name.clone(), name.clone(), field.name.clone());
                self.record_name(written.name.site, Usage::Declare, || symbol);
                field
            });
        EnumMember { fields: fields.collect(), name, was: self.former_names(&member.annotations) }
    }

    fn alias_definition(&mut self, field: &hir::Field) -> Type {
        if field.initial.is_some() {
            let message = "a named Field is only another name for its type, and has no default";
            let problem = Problem::new(Code::BadDeclaration, NAME_SITE, message);
            self.report(problem.help("give the default where the Field is used"));
        }
        self.resolve_type(&field.ty)
    }

    fn record_definition(
        &mut self,
        item: Item<'db>,
        fields: &[hir::Field],
        annotations: &[hir::Annotation],
    ) -> Type {
        self.check_keys(annotations, &["fields"]);
        let fields = self.distinct(fields, |field| &field.name);
        let mut fields: Vec<_> = fields
            .into_iter()
            .map(|field| with_closed_bounds(self.declared_field(field)))
            .collect();
        fields.extend(self.added_fields(item));
        let ty = Type::Record(Arc::new(RecordType::new(Some(self.name.clone()), fields)));
        if !self.names_oversized_type {
            self.check_size(&ty, NAME_SITE);
        }
        ty
    }
}

/// A field of a record or of state has a place of one size, whoever passes it.
pub(super) fn with_closed_bounds(field: Field) -> Field {
    Field { ty: map_open_bounds(&field.ty, &mut Bound::AtMost), ..field }
}

pub(super) fn duplicate(name: &hir::Ident, first: Site, owner: &str) -> Problem {
    Problem::new(Code::DuplicateName, name.site, format!("{owner} already has `{}`", name.name))
        .label("again here")
        .related(Anchor::Here(first), "first here")
}
