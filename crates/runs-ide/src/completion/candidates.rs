//! Lists and ranks the names that fit a completion context.

use runs_analysis::{
    BUILT_IN_FUNCTIONS, BUILT_IN_TYPES, Cursor, Db, Item, ItemKind, Package, Signature,
    VisibleVariable, file_items, find, fits, lookup, search_symbols,
};
use runs_ir::Role;
use runs_value::{Field, Name, Type};
use rustc_hash::FxHashSet;

use super::context::{Context, Surroundings};
use super::{Completion, match_quality};
use crate::display::{display_member_fields, display_type, is_inout, signature_of};
use crate::hover::documentation;
use crate::locate::{FilePosition, SemanticKind, item_at};

/// How many declarations of one kind a package offers at once, however large it is.
const MAX_DECLARATIONS: usize = 100;
/// The same among values, where they come after the variables and are found by typing.
const MAX_DECLARATIONS_AMONG_VALUES: usize = 24;

pub(super) struct Candidates<'a> {
    db: &'a dyn Db,
    position: FilePosition,
    package: Package,
    typed: &'a str,
    /// A `(` follows, so a callee needs none.
    has_arguments: bool,
    pub(super) items: Vec<Completion>,
    pub(super) is_incomplete: bool,
}

impl<'a> Candidates<'a> {
    pub(super) fn new(
        db: &'a dyn Db,
        position: FilePosition,
        typed: &'a str,
        has_arguments: bool,
    ) -> Candidates<'a> {
        let package = position.file.package(db);
        Candidates {
            db,
            position,
            package,
            typed,
            has_arguments,
            items: Vec::new(),
            is_incomplete: false,
        }
    }

    pub(super) fn add(&mut self, context: Context) {
        let Context { cursor, surroundings, type_parameters } = context;
        match cursor {
            Cursor::Value { scope, .. } if matches!(surroundings, Surroundings::Reference) => {
                self.variables(None, &scope);
            }
            Cursor::Value { expected, scope } => {
                self.values(
                    expected.as_ref(),
                    &scope,
                    matches!(surroundings, Surroundings::Operand),
                );
            }
            Cursor::Callee { scope } => self.callees(&scope),
            Cursor::Part(ty) => match surroundings {
                Surroundings::MemberTest { is_negated } => {
                    self.items.extend(self.parts(&ty));
                    self.items.extend(
                        (!is_negated).then(|| Completion::new("not", SemanticKind::Keyword)),
                    );
                }
                Surroundings::MatchArm { listed } => self.arms(&ty, &listed),
                _ => self.items.extend(self.parts_as_values(&ty)),
            },
            Cursor::QuotedMember(ty) => self.items.extend(self.parts(&ty)),
            Cursor::Key { record, listed } => self.keys(&record, &listed),
            Cursor::Output(outputs) => {
                let outputs: Vec<_> = outputs
                    .iter()
                    .map(|output| self.typed(&output.name, &output.ty, SemanticKind::Port))
                    .collect();
                self.items.extend(outputs);
            }
            Cursor::Type => {
                self.items.extend(
                    BUILT_IN_TYPES
                        .map(|(name, _)| Completion::new(name, SemanticKind::BuiltInType)),
                );
                let types = self.declarations(ItemKind::is_type, MAX_DECLARATIONS);
                let own = type_parameters
                    .iter()
                    .map(|it| Completion::new(it, SemanticKind::TypeParameter));
                self.items.splice(0..0, own.chain(types));
            }
        }
    }

    fn values(&mut self, expected: Option<&Type>, scope: &[VisibleVariable], is_operand: bool) {
        let sections = self.items.iter().take_while(|key| key.label.ends_with(':')).count();
        let keywords = self.items.split_off(sections);
        let expected_enum =
            expected.map(Type::without_optional).filter(|it| it.as_enum().is_some());
        self.items.extend(expected_enum.map(|ty| self.parts_as_values(ty)).unwrap_or_default());
        self.variables(expected, scope);
        self.items.extend(keywords);
        // After a prefix, the user is looking through that package.
        let max =
            if self.typed.contains(':') { MAX_DECLARATIONS } else { MAX_DECLARATIONS_AMONG_VALUES };
        let constants = self.declarations(|kind| kind == ItemKind::Const, max);
        self.items.extend(constants);
        self.items.extend(
            ["true", "false", "none", "not", "if"]
                .map(|word| Completion::new(word, SemanticKind::Keyword)),
        );
        for function in &BUILT_IN_FUNCTIONS {
            let completion = Completion {
                detail: Some(format!("({})", function.inputs.join(", "))),
                documentation: Some(function.documentation.to_owned()),
                ..Completion::new(function.name, SemanticKind::BuiltInFunction)
            };
            self.items.push(self.called(completion, function.inputs.iter().copied()));
        }
        for (completion, signature) in self.callables(max) {
            // With no output left for a value, `&` would be an error.
            let has_value = signature.outputs.iter().any(|it| !is_inout(signature, &it.name));
            let inputs = signature.inputs.iter().map(|input| {
                let is_updated = is_operand && has_value && is_inout(signature, &input.name);
                format!("{}{}", if is_updated { "&" } else { "" }, input.name)
            });
            self.items.push(self.called(completion, Vec::from_iter(inputs).iter().map(|it| &**it)));
        }
        // As in `for c in card`, `len(card)` and `effect.damage(6)`.
        let enums = self.declarations(|kind| kind == ItemKind::Enum, max);
        self.items.extend(enums);
        let mut seen = FxHashSet::default();
        self.items.retain(|item| seen.insert((item.label.clone(), item.kind)));
    }

    /// Those that fit come first.
    fn variables(&mut self, expected: Option<&Type>, scope: &[VisibleVariable]) {
        let mut variables: Vec<_> =
            scope.iter().filter(|variable| variable.role != Role::Element).collect();
        variables
            .sort_by_key(|variable| !expected.is_some_and(|expected| fits(&variable.ty, expected)));
        for VisibleVariable { name, ty, role } in variables {
            let kind = if matches!(role, Role::Local | Role::LoopVariable) {
                SemanticKind::Local
            } else {
                SemanticKind::Port
            };
            self.items.push(self.typed(name, ty, kind));
        }
    }

    /// The members that a `match` has no block for. They go before `else:`.
    fn arms(&mut self, ty: &Type, listed: &[String]) {
        let rest = self.text_after_word();
        let ending = if rest.trim_start_matches(' ').starts_with([':', ',']) { "" } else { ":" };
        let members = self.parts(ty).into_iter().filter(|member| !listed.contains(&member.label));
        self.items
            .splice(0..0, members.map(|it| Completion { snippet: it.snippet + ending, ..it }));
    }

    /// Those whose inputs all fit what is in scope come first, with their arguments filled in.
    fn callees(&mut self, scope: &[VisibleVariable]) {
        let mut callees = Vec::new();
        for (completion, signature) in self.callables(MAX_DECLARATIONS) {
            let arguments = guess_arguments(signature, scope);
            let unfilled = arguments.iter().filter(|argument| argument.is_none()).count();
            let takes_element =
                arguments.iter().flatten().any(|argument| argument.role == Role::Element);
            let shown = arguments
                .iter()
                .zip(&signature.inputs)
                .map(|(argument, input)| argument.map_or(&input.name, |a| &a.name).as_str());
            callees.push((
                (unfilled > 0, arguments.is_empty(), !takes_element, unfilled),
                self.called(completion, shown),
            ));
        }
        callees.sort_by_key(|&(rank, _)| rank);
        self.items.extend(callees.into_iter().map(|(_, completion)| completion));
    }

    /// The fields that a literal still lacks, those that it must have first.
    fn keys(&mut self, record: &Type, listed: &[Name]) {
        let fields = record.as_record().into_iter().flat_map(|record| record.fields());
        let mut keys: Vec<_> = fields
            .zip(self.parts(record))
            .filter(|(field, _)| !listed.contains(&field.name))
            .collect();
        keys.sort_by_key(|(field, _)| field.may_be_left_out());
        let has_value = self.text_after_word().trim_start_matches(' ').starts_with('=');
        let ending = if has_value { "" } else { " = $0" };
        self.items.extend(
            keys.into_iter().map(|(_, key)| Completion { snippet: key.snippet + ending, ..key }),
        );
    }

    fn text_after_word(&self) -> &'a str {
        let text = &self.position.file.source(self.db).text[self.position.offset..];
        text.trim_start_matches(crate::locate::is_name_char)
    }

    /// As [`Self::parts`], but a member comes with the fields that it must be given.
    fn parts_as_values(&self, ty: &Type) -> Vec<Completion> {
        let Type::TaggedUnion(union) = ty else { return self.parts(ty) };
        let with_fields = |(position, member)| {
            let fields = union.fields(position).fields();
            match fields.iter().rposition(|field| field.default.is_none()) {
                Some(last) => self.called(member, fields[..=last].iter().map(|it| &*it.name)),
                None => member,
            }
        };
        self.parts(ty).into_iter().enumerate().map(with_fields).collect()
    }

    /// A record's fields, or an enum's members.
    fn parts(&self, ty: &Type) -> Vec<Completion> {
        let mut parts: Vec<_> = match ty {
            Type::Record(record) => record
                .fields()
                .iter()
                .map(|f| self.typed(&f.name, &f.ty, SemanticKind::Field))
                .collect(),
            Type::Enum(of) => of
                .members
                .iter()
                .map(|member| self.typed(member, ty, SemanticKind::Member))
                .collect(),
            Type::TaggedUnion(of) => {
                let member = |(position, name): (usize, &Name)| {
                    let fields = display_member_fields(self.db, self.package, of, position);
                    let plain = self.typed(name, ty, SemanticKind::Member);
                    let detail = Some(fields).filter(|fields| !fields.is_empty());
                    Completion { detail: detail.or(plain.detail), ..plain }
                };
                of.members.iter().enumerate().map(member).collect()
            }
            _ => Vec::new(),
        };
        if let Some(owner) = ty.declaration().and_then(|name| find(self.db, self.package, name)) {
            for part in parts.iter_mut().take(MAX_DECLARATIONS) {
                part.documentation = documentation(self.db, owner, Some(&part.label));
            }
        }
        parts
    }

    /// The declarations of some kinds that match what was typed, those of this file first.
    fn declarations(&mut self, wanted: fn(ItemKind) -> bool, max: usize) -> Vec<Completion> {
        let (db, package) = (self.db, self.package);
        let own = package.prefix(db).as_ref().map(|own| format!("{own}:"));
        let mut optional = ["runs:"].into_iter().chain(own.as_deref());
        let prefix = optional.find(|prefix| self.typed.starts_with(prefix)).unwrap_or_default();
        let typed = &self.typed[prefix.len()..];

        let written = |item: Item<'_>| match own {
            Some(_) => item.bare_name(db).clone(),
            None => item.name(db).qualified,
        };
        let here = file_items(db, self.position.file).iter().map(|&it| (written(it), it.kind(db)));
        let here =
            here.filter(|(name, kind)| wanted(*kind) && match_quality(typed, name).is_some());
        let (elsewhere, has_more) = search_symbols(db, package, wanted, typed, max);
        self.is_incomplete |= has_more;
        let all = here.take(max).chain(elsewhere.into_iter().map(|it| (it.written, it.kind)));

        let mut seen = FxHashSet::from_iter(item_at(db, self.position).map(written));
        all.filter(|(name, _)| seen.insert(name.clone()))
            .map(|(name, kind)| {
                Completion::new(format!("{prefix}{name}"), SemanticKind::Item(kind))
            })
            .filter(|it| prefix.is_empty() || lookup(db, package, &it.label).is_some())
            .collect()
    }

    fn callables(&mut self, max: usize) -> Vec<(Completion, &'a Signature)> {
        let found = self.declarations(|kind| kind.is_code() && kind != ItemKind::Network, max);
        let with_signature = |completion: Completion| {
            let item = lookup(self.db, self.package, &completion.label)?;
            Some((completion, signature_of(self.db, item)?))
        };
        found.into_iter().filter_map(with_signature).collect()
    }

    fn typed(&self, name: &str, ty: &Type, kind: SemanticKind) -> Completion {
        Completion {
            detail: Some(display_type(self.db, self.package, ty)),
            ..Completion::new(name, kind)
        }
    }

    fn called<'n>(
        &self,
        callee: Completion,
        arguments: impl Iterator<Item = &'n str>,
    ) -> Completion {
        if self.has_arguments {
            return callee;
        }
        let stops = arguments.zip(1..).map(|(argument, stop)| {
            let (mark, name) = argument.split_at(usize::from(argument.starts_with('&')));
            format!("{mark}${{{stop}:{name}}}")
        });
        let stops = Vec::from_iter(stops);
        Completion { snippet: format!("{}({})", callee.label, stops.join(", ")), ..callee }
    }
}

/// For each input, the variable that is most plainly meant for it: the one of its name, else the
/// element, else the first other that fits.
fn guess_arguments<'s>(
    signature: &Signature,
    scope: &'s [VisibleVariable],
) -> Vec<Option<&'s VisibleVariable>> {
    let mut chosen: Vec<Option<&VisibleVariable>> = Vec::new();
    for Field { name, ty, .. } in &signature.inputs {
        let is_free = |variable: &&VisibleVariable| {
            let is_for_another =
                variable.name != *name && signature.input(&variable.name).is_some();
            !is_for_another && !chosen.contains(&Some(variable)) && may_fit(&variable.ty, ty)
        };
        // Any number fits any other of its type, which says nothing of what it is for.
        let is_distinctive = |variable: &&VisibleVariable| {
            variable.name == *name || variable.role == Role::Element || ty.repr().is_none()
        };
        let fitting = scope.iter().filter(is_free).filter(is_distinctive);
        chosen.push(
            fitting.min_by_key(|variable| (variable.name != *name, variable.role != Role::Element)),
        );
    }
    chosen
}

/// Whether a value fits an input, for some choice of a generic callee's types.
fn may_fit(value: &Type, input: &Type) -> bool {
    match (value, input) {
        (_, Type::Parameter(parameter)) => !parameter.is_number || value.repr().is_some(),
        (Type::List(own), Type::List(list)) if matches!(input.innermost(), Type::Parameter(_)) => {
            may_fit(&own.element, &list.element)
        }
        _ => fits(value, input),
    }
}
