//! Names in the files of a package that are not source: its manifest, its data and its tests.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use jsonc_parser::ast::{Object, Value as Json};
use jsonc_parser::common::Ranged;
use runs_analysis::{Db, Item, Location, Meaning, Package, Symbol, lookup, meaning, package_items};
use runs_ir::{Field, SourceFile, Type};
use runs_syntax::ast::{self, AstNode, FieldLike, LiteralValue};

use crate::locate::{identifier_in, syntax_of};
use crate::spelling::{declared_type, signature_of};

#[derive(Debug, Clone)]
pub struct Companions {
    pub package: Package,
    /// What the paths of its data files start from.
    pub folder: PathBuf,
    pub manifest: Option<Arc<SourceFile>>,
    pub tests: Vec<Arc<SourceFile>>,
}

impl Companions {
    /// `init` and `view` are wired to the tick by name.
    pub(super) fn ties(&self, db: &dyn Db) -> Vec<(Symbol, Symbol)> {
        let Some((tick, of_tick)) =
            self.tick(db).and_then(|tick| Some((tick, signature_of(db, tick)?)))
        else {
            return Vec::new();
        };
        let mut ties = Vec::new();
        for wired in ["init", "view"].iter().filter_map(|key| self.game_key(db, key)) {
            let ports =
                signature_of(db, wired).into_iter().flat_map(|s| s.inputs.iter().chain(&s.outputs));
            for port in ports {
                let Some((_, state)) = of_tick.output(&port.name) else { continue };
                let [a, b] =
                    [wired, tick].map(|owner| Symbol::Part(owner.name(db), port.name.clone()));
                ties.extend([(a, b)].into_iter().chain(Symbol::shared_fields(&port.ty, &state.ty)));
            }
        }
        ties
    }

    /// Where any of some symbols is named.
    pub(super) fn mentions(&self, db: &dyn Db, symbols: &IndexSet<Symbol>) -> Vec<Location> {
        let names = self.manifest_names(db).into_iter();
        let mut found: Vec<_> =
            names.filter(|(symbol, _)| symbols.contains(symbol)).map(|(_, at)| at).collect();
        let mut search = |file: &Arc<SourceFile>, walk: &dyn Fn(&mut Search<'_>, &Json<'_>)| {
            let text = file.text.trim_start_matches('\u{feff}');
            let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
            let mut search =
                Search { file, start: file.text.len() - text.len(), symbols, found: &mut found };
            parsed
                .into_iter()
                .flat_map(|parsed| parsed.value)
                .for_each(|json| walk(&mut search, &json));
        };
        for file in &self.tests {
            search(file, &|search, json| {
                json.as_object().into_iter().for_each(|test| self.test(db, search, test))
            });
        }
        for (path, ty) in package_items(db, self.package).flat_map(|item| data_types(db, item)) {
            if let Some(file) = self.data_file(db, &path) {
                search(&file, &|search, json| search.value(json, &ty));
            }
        }
        found
    }

    pub(super) fn data_file(&self, db: &dyn Db, path: &str) -> Option<Arc<SourceFile>> {
        let text = self.package.data(db).get(path)?.clone().ok()?;
        Some(Arc::new(SourceFile { path: self.folder.join(path), text }))
    }

    fn test(&self, db: &dyn Db, search: &mut Search<'_>, test: &Object<'_>) {
        let named = test.get_string("processor").or_else(|| test.get_string("entry"));
        let subject =
            named.map_or_else(|| self.tick(db), |name| lookup(db, self.package, &name.value));
        let Some((subject, signature)) =
            subject.and_then(|item| Some((item, signature_of(db, item)?)))
        else {
            return;
        };
        let name = subject.name(db);
        named.into_iter().for_each(|written| search.name(written, &Symbol::Item(name.clone())));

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

/// Each data file that a declaration names, with the type that it is read as.
fn data_types(db: &dyn Db, item: Item<'_>) -> Vec<(String, Type)> {
    fn path(field: &impl FieldLike) -> Option<String> {
        let LiteralValue::String(path) = field.source()?.path()?.value()? else { return None };
        Some(path)
    }
    let has_source = item.file(db).source(db).text[item.range(db)].contains("source");
    let Some(syntax) = has_source.then(|| syntax_of(db, item)).flatten() else { return Vec::new() };
    if let (ast::Declaration::Const(written), Meaning::Constant(constant)) =
        (&syntax, meaning(db, item))
    {
        return path(written)
            .zip(constant.typed.as_ref().map(|(ty, _)| ty.clone()))
            .into_iter()
            .collect();
    }
    let type_of = |name: &str| match signature_of(db, item) {
        Some(signature) => signature.input(name).or(signature.output(name)),
        None => declared_type(db, item)?.as_record()?.field(name),
    };
    let source = |field: ast::Field| {
        Some((path(&field)?, type_of(&field.name()?.syntax().to_string())?.1.ty.clone()))
    };
    syntax.fields().filter_map(source).collect()
}

/// Walks JSON beside its type.
struct Search<'a> {
    file: &'a Arc<SourceFile>,
    /// Where the JSON starts in the file.
    start: usize,
    symbols: &'a IndexSet<Symbol>,
    found: &'a mut Vec<Location>,
}

impl Search<'_> {
    fn value(&mut self, json: &Json<'_>, ty: &Type) {
        match (json, ty.without_optional()) {
            (Json::Object(object), ty @ Type::Record(record)) => {
                self.fields(object, record.fields(), |field| Symbol::field(ty, &field.name));
            }
            (Json::Array(array), Type::List(list)) => {
                array.elements.iter().for_each(|element| self.value(element, &list.element));
            }
            (Json::StringLit(member), Type::Enum(of)) => {
                self.name(member, &Symbol::Part(of.name.clone(), member.value.as_ref().into()));
            }
            _ => {}
        }
    }

    fn fields(&mut self, object: &Object<'_>, fields: &[Field], symbol: impl Fn(&Field) -> Symbol) {
        for entry in &object.properties {
            if let Some(field) = fields.iter().find(|field| field.name == entry.name.as_str()) {
                self.name(&entry.name, &symbol(field));
                self.value(&entry.value, &field.ty);
            }
        }
    }

    fn name(&mut self, written: &impl Ranged, symbol: &Symbol) {
        if self.symbols.contains(symbol) {
            let range = identifier_in(
                &self.file.text,
                self.start + written.start()..self.start + written.end(),
            );
            self.found.push(Location { file: self.file.clone(), range });
        }
    }
}
