//! The names that can stand where the analyzer found the cursor, best first.

use runs_analysis::{
    BUILT_IN_FUNCTIONS, BUILT_IN_TYPES, Cursor, Db, Item, ItemKind, Letters, Meaning, Package,
    Signature, Visible, find, fits, lookup, meaning, nameables,
};
use runs_ir::{Field, Name, Role, Type};

use super::{Completion, match_quality};
use crate::hover::documentation;
use crate::locate::{Kind, Position, item_at};
use crate::spelling::{shown_signature, shown_type, signature_of};

/// How many declarations are offered at once, however large the package is.
const MOST_DECLARATIONS: usize = 100;

pub(super) struct Candidates<'a> {
    db: &'a dyn Db,
    position: Position,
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
        position: Position,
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
                    .map(|output| self.typed(&output.name, &output.ty, Kind::Port))
                    .collect();
                self.items.extend(outputs);
            }
            Cursor::Type => {
                self.items.extend(
                    BUILT_IN_TYPES.map(|(name, _)| Completion::new(name, Kind::BuiltInType)),
                );
                let types = self.declarations(ItemKind::is_type);
                self.items.splice(0..0, types.into_iter().map(|(_, completion)| completion));
            }
        }
    }

    fn values(&mut self, expected: Option<&Type>, scope: &[Visible]) {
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
        for Visible { name, ty, role } in variables {
            let kind = if matches!(role, Role::Local | Role::LoopVariable) {
                Kind::Local
            } else {
                Kind::Port
            };
            self.items.push(self.typed(name, ty, kind));
        }
        self.items.extend(keywords);
        let constants = self.declarations(|kind| kind == ItemKind::Const);
        self.items.extend(constants.into_iter().map(|(_, completion)| completion));
        self.items.extend(
            ["true", "false", "none", "not", "if"].map(|word| Completion::new(word, Kind::Keyword)),
        );
        for function in &BUILT_IN_FUNCTIONS {
            let completion = Completion {
                detail: Some(format!("({})", function.inputs.join(", "))),
                documentation: Some(function.documentation.to_owned()),
                ..Completion::new(function.name, Kind::BuiltInFunction)
            };
            self.items.push(self.called(completion, function.inputs.iter().copied()));
        }
        for (item, completion) in self.declarations(can_be_called) {
            let inputs =
                signature_of(self.db, item).into_iter().flat_map(|signature| &signature.inputs);
            self.items.push(self.called(completion, inputs.map(|input| &*input.name)));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        self.items.retain(|item| seen.insert((item.label.clone(), item.kind)));
    }

    /// Those whose inputs all fit what is in scope come first, with their arguments filled in.
    fn callees(&mut self, scope: &[Visible]) {
        let mut callees = Vec::new();
        for (item, completion) in self.declarations(can_be_called) {
            let Some(signature) = signature_of(self.db, item) else { continue };
            let arguments = arguments_for(signature, scope);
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
            .trim_start_matches(crate::locate::is_in_name)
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
            Type::Record(record) => {
                record.fields().iter().map(|f| self.typed(&f.name, &f.ty, Kind::Field)).collect()
            }
            Type::Enum(of) => {
                of.members.iter().map(|member| self.typed(member, ty, Kind::Member)).collect()
            }
            _ => Vec::new(),
        };
        if let Some(owner) = ty.declaration().and_then(|name| find(self.db, self.package, name)) {
            for part in parts.iter_mut().take(MOST_DECLARATIONS) {
                part.documentation = documentation(self.db, owner, Some(&part.label));
            }
        }
        parts
    }

    /// The declarations of a kind that match what was typed. If there are too many, those in this
    /// file and the best matches are kept.
    fn declarations(&mut self, wanted: fn(ItemKind) -> bool) -> Vec<(Item<'a>, Completion)> {
        let (db, package) = (self.db, self.package);
        let own = package.prefix(db).as_ref().map(|own| format!("{own}:"));
        let prefix = ["runs:"]
            .into_iter()
            .chain(own.as_deref())
            .find(|prefix| self.typed.starts_with(prefix))
            .unwrap_or_default();
        let typed = &self.typed[prefix.len()..];
        let letters = Letters::of(typed);
        let may_match = |other: &&runs_analysis::Nameable| {
            wanted(other.kind)
                && (letters.lacking_in(other.letters) == 0 || other.written.contains(':'))
        };
        let matches =
            nameables(db, package).iter().enumerate().filter(|(_, other)| may_match(other));
        let mut matches: Vec<_> = matches
            .filter_map(|(order, other)| {
                Some((
                    match_quality(typed, &other.written)?,
                    other.file != self.position.file,
                    order,
                ))
            })
            .collect();
        if matches.len() > MOST_DECLARATIONS {
            self.is_incomplete = true;
            matches.select_nth_unstable(MOST_DECLARATIONS);
            matches.truncate(MOST_DECLARATIONS);
        }
        matches.sort_unstable();
        let around = item_at(db, self.position);
        let found = matches.into_iter().filter_map(|(.., order)| {
            let written = format!("{prefix}{}", nameables(db, package)[order].written);
            let item = lookup(db, package, &written).filter(|&item| Some(item) != around)?;
            let detail = match meaning(db, item) {
                Meaning::Code(signature) => Some(shown_signature(db, package, signature)),
                Meaning::Constant(constant) => {
                    constant.typed.as_ref().map(|(ty, value)| value.display(ty))
                }
                _ => None,
            };
            let documentation = documentation(db, item, None);
            Some((
                item,
                Completion {
                    detail,
                    documentation,
                    ..Completion::new(written, Kind::Item(item.kind(db)))
                },
            ))
        });
        found.collect()
    }

    fn typed(&self, name: &str, ty: &Type, kind: Kind) -> Completion {
        Completion {
            detail: Some(shown_type(self.db, self.package, ty)),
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

fn can_be_called(kind: ItemKind) -> bool {
    kind.is_code() && kind != ItemKind::Network
}

/// For each input, the variable that is most plainly meant for it: the one of its name, else the
/// element, else the first other that fits.
fn arguments_for<'s>(signature: &Signature, scope: &'s [Visible]) -> Vec<Option<&'s Visible>> {
    let mut chosen: Vec<Option<&Visible>> = Vec::new();
    for Field { name, ty, .. } in &signature.inputs {
        let is_free = |variable: &&Visible| {
            let is_for_another =
                variable.name != *name && signature.input(&variable.name).is_some();
            !is_for_another && !chosen.contains(&Some(variable)) && fits(&variable.ty, ty)
        };
        // Any number fits any other of its type, which says nothing of what it is for.
        let is_telling = |variable: &&Visible| {
            variable.name == *name || variable.role == Role::Element || ty.repr().is_none()
        };
        let fitting = scope.iter().filter(is_free).filter(is_telling);
        chosen.push(
            fitting.min_by_key(|variable| (variable.name != *name, variable.role != Role::Element)),
        );
    }
    chosen
}
