//! Finds uses of a name in the files of a package that are not source: its manifest and its tests.

use std::path::PathBuf;
use std::sync::Arc;

use jsonc_parser::ast::{Object, ObjectProp, Value as Json};
use jsonc_parser::common::Ranged;
use runs_analysis::{Db, Location, Package, Symbol, lookup, replacement_of};
use runs_text::SourceFile;
use runs_value::{EnumType, Field, Type};

use super::{Game, NameUse};
use crate::display::signature_of;
use crate::locate::identifier_in;

#[derive(Debug, Clone)]
pub struct NonSourceFiles {
    pub package: Package,
    /// What the paths of its data files start from.
    pub folder: PathBuf,
    pub manifest: Option<Arc<SourceFile>>,
    pub tests: Vec<Arc<SourceFile>>,
}

impl NonSourceFiles {
    /// Every name in the manifest, and those of one spelling in the tests.
    pub(super) fn name_uses(&self, db: &dyn Db, game: &Game<'_>, old_name: &str) -> Vec<NameUse> {
        let mut found = self.manifest_names(db, game);
        for file in self.tests.iter().filter(|file| file.text.contains(old_name)) {
            let text = file.text.trim_start_matches('\u{feff}');
            let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
            if let Some(Json::Object(test)) = parsed.ok().and_then(|parsed| parsed.value) {
                let start = file.text.len() - text.len();
                self.test(
                    db,
                    game,
                    &mut JsonSearch { file, start, old_name, found: &mut found },
                    &test,
                );
            }
        }
        found
    }

    /// The file that a `source:` names, under one path however the name is spelt.
    pub(super) fn data_file(&self, name: &str, text: Arc<str>) -> Arc<SourceFile> {
        let mut path = self.folder.clone();
        for part in name.split('/') {
            match part {
                "" | "." => {}
                ".." => _ = path.pop(),
                _ => path.push(part),
            }
        }
        Arc::new(SourceFile { path, text })
    }

    fn test(&self, db: &dyn Db, game: &Game<'_>, search: &mut JsonSearch<'_>, test: &Object<'_>) {
        let subject = match test.get_string("processor").or_else(|| test.get_string("entry")) {
            None => game.tick,
            Some(written) => lookup(db, self.package, &written.value).map(|named| {
                search.name(written, Symbol::Item(named.name(db)));
                replacement_of(db, named).unwrap_or(named)
            }),
        };
        let Some((name, signature)) =
            subject.and_then(|item| Some((item.name(db), signature_of(db, item)?)))
        else {
            return;
        };

        let cases = test
            .get_array("cases")
            .into_iter()
            .flat_map(|cases| &cases.elements)
            .filter_map(Json::as_object);
        for entry in cases.chain([test]).flat_map(|case| &case.properties) {
            let ports = match entry.name.as_str() {
                "inputs" | "state" => &signature.inputs,
                "expected_outputs" | "expected_state" | "expected_produces" => &signature.outputs,
                _ => continue,
            };
            let rows = entry
                .value
                .as_array()
                .map_or(std::slice::from_ref(&entry.value), |rows| &rows.elements);
            for row in rows.iter().filter_map(Json::as_object) {
                search.fields(row, ports, |port| Symbol::Part(name.clone(), port.name.clone()));
            }
        }
    }
}

/// Finds a name in JSON, guided by the type that it is read as.
struct JsonSearch<'a> {
    file: &'a Arc<SourceFile>,
    /// Where the JSON starts in the file.
    start: usize,
    old_name: &'a str,
    found: &'a mut Vec<NameUse>,
}

impl JsonSearch<'_> {
    fn value(&mut self, json: &Json<'_>, ty: &Type) {
        match (json, ty.without_optional()) {
            (Json::Object(object), ty @ Type::Record(record)) => {
                self.fields(object, record.fields(), |field| Symbol::field(ty, &field.name));
            }
            (Json::Array(array), Type::List(list)) => {
                array.elements.iter().for_each(|element| self.value(element, &list.element));
            }
            (Json::Object(table), Type::List(list)) if let Some(keys) = &list.keys => {
                for entry in &table.properties {
                    self.name(
                        &entry.name,
                        Symbol::Part(keys.name.clone(), entry.name.as_str().into()),
                    );
                    self.value(&entry.value, &list.element);
                }
            }
            (Json::Object(tagged), Type::Enum(of) | Type::TaggedUnion(of)) => {
                tagged.properties.iter().for_each(|entry| self.member(entry, of));
            }
            (Json::StringLit(member), Type::Enum(of) | Type::TaggedUnion(of)) => {
                self.name(member, Symbol::Part(of.name.clone(), member.value.as_ref().into()));
            }
            _ => {}
        }
    }

    /// The `"damage": {"amount": 6}` of a member with fields.
    fn member(&mut self, entry: &ObjectProp<'_>, of: &EnumType) {
        let Some(position) = of.position(entry.name.as_str()) else { return };
        let member = &of.members[position];
        self.name(&entry.name, Symbol::Part(of.name.clone(), member.clone()));
        if let Some(object) = entry.value.as_object() {
            self.fields(object, of.fields(position).fields(), |field| {
                Symbol::MemberField(of.name.clone(), member.clone(), field.name.clone())
            });
        }
    }

    fn fields(&mut self, object: &Object<'_>, fields: &[Field], symbol: impl Fn(&Field) -> Symbol) {
        for entry in &object.properties {
            if let Some(field) = fields.iter().find(|field| field.name == entry.name.as_str()) {
                self.name(&entry.name, symbol(field));
                self.value(&entry.value, &field.ty);
            }
        }
    }

    fn name(&mut self, written: &impl Ranged, symbol: Symbol) {
        let text = &self.file.text;
        let range = identifier_in(text, self.start + written.start()..self.start + written.end());
        if text[range.clone()] == *self.old_name {
            self.found.push((symbol, Location { file: self.file.clone(), range }));
        }
    }
}
