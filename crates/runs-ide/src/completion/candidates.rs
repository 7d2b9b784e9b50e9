//! Lists and ranks the names that fit a completion context.

use runs_analysis::{
    BUILT_IN_FUNCTIONS, BUILT_IN_TYPES, Cursor, Db, Item, ItemKind, Package, Signature,
    VisibleVariable, file_items, find, fits, lookup, search_symbols,
};
use runs_ir::Role;
use runs_value::{Field, Name, Type};
use rustc_hash::FxHashSet;

use super::{Completion, match_quality};
use crate::display::{display_type, signature_of};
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

    pub(super) fn add(&mut self, cursor: Cursor) {
        match cursor {
            Cursor::Value { expected, scope } => self.values(expected.as_ref(), &scope),
            Cursor::Callee { scope } => self.callees(&scope),
            Cursor::Part(ty) | Cursor::QuotedMember(ty) => self.items.extend(self.parts(&ty)),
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
                self.items.splice(0..0, types);
            }
        }
    }

    fn values(&mut self, expected: Option<&Type>, scope: &[VisibleVariable]) {
        let sections = self.items.iter().take_while(|key| key.label.ends_with(':')).count();
        let keywords = self.items.split_off(sections);
        self.items.extend(
            expected
                .filter(|ty| matches!(ty, Type::Enum(_)))
                .into_iter()
                .flat_map(|ty| self.parts(ty))
                .collect::<Vec<_>>(),
        );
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
            let inputs = signature.inputs.iter().map(|input| &*input.name);
            self.items.push(self.called(completion, inputs));
        }
        let mut seen = FxHashSet::default();
        self.items.retain(|item| seen.insert((item.label.clone(), item.kind)));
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
        let text = &self.position.file.source(self.db).text[self.position.offset..];
        let has_value = text
            .trim_start_matches(crate::locate::is_name_char)
            .trim_start_matches(' ')
            .starts_with('=');
        let ending = if has_value { "" } else { " = $0" };
        self.items.extend(
            keys.into_iter().map(|(_, key)| Completion { snippet: key.snippet + ending, ..key }),
        );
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
        let stops: Vec<_> =
            arguments.zip(1..).map(|(argument, stop)| format!("${{{stop}:{argument}}}")).collect();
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
            !is_for_another && !chosen.contains(&Some(variable)) && fits(&variable.ty, ty)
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
