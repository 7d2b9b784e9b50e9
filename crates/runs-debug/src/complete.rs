//! Completion of names and fields in an expression that is evaluated at a stop.

use runs_analysis::{BUILT_IN_FUNCTIONS, ItemKind, search_symbols};
use runs_value::Type;

use crate::condition::operands;
use crate::frames::Frame;
use crate::path::{fields_of, is_in_name};
use crate::sources::Sources;
use crate::stop::Stop;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// The type, if it is a value.
    pub detail: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CompletionKind {
    Variable,
    Field,
    Function,
    Constant,
}

impl Sources {
    /// Takes the text before the cursor. Also returns the suffix of it that a completion replaces.
    pub fn complete<'a>(
        &self,
        stop: &Stop,
        frame: &Frame,
        text: &'a str,
    ) -> (&'a str, Vec<Completion>) {
        let before = text.trim_end_matches(|c| is_in_name(c) || c == ':');
        let typed = &text[before.len()..];
        let tested = before.trim_end();
        let tested = tested.strip_suffix(" not").unwrap_or(tested).trim_end().strip_suffix(" is");
        let type_before = |text: &str| {
            let operand = self.evaluate(stop, frame, operand_at_end(text.trim_end()));
            operand.ok().map(|it| it.ty.without_optional().clone())
        };
        let mut all = if let Some(before) = before.strip_suffix('.') {
            self.fields(stop, frame, operand_at_end(before))
        } else if let Some(ty) = tested.and_then(type_before) {
            members(&ty).collect()
        } else {
            let keys = before.strip_suffix('[').and_then(type_before).and_then(|it| it.keys());
            let mut all = Vec::from_iter(keys.iter().flat_map(members));
            self.add_names(stop, frame, &mut all);
            all
        };
        all.retain(|it| it.label.starts_with(typed));
        (typed, all)
    }

    fn fields(&self, stop: &Stop, frame: &Frame, receiver: &str) -> Vec<Completion> {
        let receiver = self.evaluate(stop, frame, if receiver.is_empty() { "." } else { receiver });
        let record = receiver.as_ref().ok().and_then(|it| fields_of(&it.ty, it.value.as_ref()?));
        let fields = record.into_iter().flat_map(|record| record.fields());
        fields
            .map(|field| completion(&field.name, CompletionKind::Field, Some(&field.ty)))
            .collect()
    }

    fn add_names(&self, stop: &Stop, frame: &Frame, all: &mut Vec<Completion>) {
        let call = &stop.calls[frame.call];
        for (field, _) in operands(self, &stop.code, call.function, call.scope) {
            all.extend(
                (field.name != ".")
                    .then(|| completion(&field.name, CompletionKind::Variable, Some(&field.ty))),
            );
            let record = field.ty.innermost().as_record();
            let types =
                record.into_iter().flat_map(|it| it.fields()).map(|it| &it.ty).chain([&field.ty]);
            for ty in types.map(Type::innermost) {
                all.extend(Vec::from_iter(members(ty).filter(|member| !all.contains(member))));
            }
        }
        let package = self.package_of(stop.function_of(call));
        for indexed in search_symbols(self.db(), package, |_| true, "", usize::MAX).0 {
            let kind = match indexed.kind {
                ItemKind::Const => CompletionKind::Constant,
                ItemKind::Processor | ItemKind::SubNetwork => CompletionKind::Function,
                _ => continue,
            };
            all.push(completion(&indexed.written, kind, None));
        }
        all.extend(
            BUILT_IN_FUNCTIONS.iter().map(|it| completion(it.name, CompletionKind::Function, None)),
        );
    }
}

/// There are none unless the type is an enum.
fn members(ty: &Type) -> impl Iterator<Item = Completion> {
    let names = ty.as_enum().into_iter().flat_map(|it| &it.members);
    names.map(move |name| completion(name, CompletionKind::Constant, Some(ty)))
}

fn completion(label: &str, kind: CompletionKind, ty: Option<&Type>) -> Completion {
    Completion { label: label.into(), kind, detail: ty.map(Type::to_string) }
}

/// The last operand, such as `ships[i + 1].target` of `1 + ships[i + 1].target`.
fn operand_at_end(text: &str) -> &str {
    let mut depth = 0;
    let before = text.trim_end_matches(|c| {
        let is_inside = depth > 0 || is_in_name(c) || ".:])".contains(c);
        depth += i32::from("])".contains(c)) - i32::from("[(".contains(c));
        is_inside
    });
    &text[before.len()..]
}
