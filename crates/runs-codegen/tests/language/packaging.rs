//! The ways in which a case can be a package. It must mean the same in all of them.

use std::collections::BTreeSet;

use runs_analysis::{
    Copies, Database, Dependency, File, ItemKind, ItemType, Package, Symbol, Usage, file_items,
    find, item_type, semantic_info_of,
};
use salsa::Setter;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Packaging {
    /// As it is written.
    Alone,
    /// With its prefix before each of its names, and used by another package.
    Dependency,
    /// The same, where the other is a variant, and has the case's `extend`s.
    VariantBase,
}

/// A case in a database.
pub(crate) struct Loaded {
    pub db: Database,
    /// The package from which it is run.
    pub user: Package,
    /// Their lines are numbered as the case's are.
    pub files: Vec<File>,
    /// What the user writes before the case's names, unless the case is the user.
    prefix: Option<String>,
    /// Its declarations and the members of its enums.
    names: BTreeSet<String>,
}

impl Packaging {
    pub(crate) const ALL: [Packaging; 3] =
        [Packaging::Alone, Packaging::Dependency, Packaging::VariantBase];

    /// `None` if the case cannot be packaged so.
    pub(crate) fn load(self, text: &str, settings: &[&str]) -> Option<Loaded> {
        let mut db = Database::default();
        let lone = db.add_lone_file("case.runs", text);
        let package = lone.package(&db);
        settings.iter().for_each(|setting| configure(&mut db, package, setting));
        if self == Packaging::Alone {
            return Some(Loaded {
                db,
                user: package,
                files: vec![lone],
                prefix: None,
                names: [].into(),
            });
        }
        let items = file_items(&db, lone);
        let extends = items.iter().any(|item| item.kind(&db) == ItemKind::Extend);
        if settings.contains(&"no manifest") || extends && self == Packaging::Dependency {
            return None;
        }
        let declared = items.iter().filter(|item| item.kind(&db) != ItemKind::Extend);
        let written = declared.filter_map(|item| item.prefix(&db).as_deref());
        let mut prefixes = package.prefix(&db).as_deref().into_iter().chain(written);
        let prefix = prefixes.find(|it| !runs_analysis::RESERVED_PREFIXES.contains(it));
        let prefix = prefix.unwrap_or("base").to_owned();
        let (names, texts) =
            (names(&db, lone), split_extensions(&with_prefixes(&db, lone, &prefix)));

        let [base, own] = [(&*prefix, &texts[0]), ("user", &texts[1])].map(|(prefix, text)| {
            let package = db.add_package(prefix, Some(prefix));
            let others = settings.iter().filter(|setting| !setting.starts_with("prefix "));
            others.for_each(|setting| configure(&mut db, package, setting));
            let file = File::create(&db, package, format!("{prefix}.runs").into(), text);
            package.set_files(&mut db).to(vec![file]);
            file.mark_durable(&mut db);
            file
        });
        let (user, mut copies) = (own.package(&db), Copies::default());
        let mut dependencies =
            vec![Dependency { prefix: (&*prefix).into(), package: Some(base.package(&db)) }];
        if self == Packaging::VariantBase {
            dependencies = copies.update(&mut db, user, &dependencies);
        }
        user.set_dependencies(&mut db).to(dependencies);
        let files = vec![copies.of_file(user, base).unwrap_or(base), own];
        Some(Loaded { db, user, files, prefix: Some(format!("{prefix}:")), names })
    }
}

impl Loaded {
    /// A name or an expression of the case, as the user writes it.
    pub(crate) fn qualified(&self, text: &str, is_local: impl Fn(&str) -> bool) -> String {
        let Some(prefix) = &self.prefix else { return text.to_owned() };
        let (mut written, mut rest, mut brackets) = (String::new(), text, Vec::new());
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
            let (token, after) = rest.split_at(word.unwrap_or(rest.len()).max(first.len_utf8()));
            let before = written.trim_end();
            let is_key = brackets.last() == Some(&'{') && before.ends_with(['{', ',']);
            let is_other = is_key || before.ends_with('.') || is_local(token);
            match (first, brackets.last()) {
                ('"', Some('"')) if !written.ends_with('\\') => _ = brackets.pop(),
                (_, Some('"')) => {}
                ('(' | '[' | '{' | '"', _) => brackets.push(first),
                (')' | ']' | '}', _) => _ = brackets.pop(),
                _ if self.names.contains(token) && !is_other => written += prefix,
                _ => {}
            }
            written += token;
            rest = after;
        }
        written
    }

    /// Some text with the prefix taken out wherever it stands, to be compared with another.
    pub(crate) fn unqualified(&self, text: &str) -> String {
        self.prefix.as_ref().map_or(text.to_owned(), |prefix| text.replace(prefix, ""))
    }
}

fn configure(db: &mut Database, package: Package, setting: &str) {
    match setting.splitn(3, ' ').collect::<Vec<_>>()[..] {
        ["no", "manifest"] => {}
        ["prefix", prefix] => drop(package.set_prefix(db).to(Some(prefix.into()))),
        ["list_limit", limit] => drop(package.set_list_limit(db).to(limit.parse().unwrap())),
        ["file", path, line] => {
            let mut data = package.data(db).clone();
            let above = data.remove(path).and_then(Result::ok).unwrap_or_default();
            data.insert(path.into(), Ok(format!("{above}{line}\n").into()));
            package.set_data(db).to(data);
        }
        _ => panic!("`{setting}` is not a setting, and has no ` -> `"),
    }
}

fn names(db: &Database, file: File) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for &item in file_items(db, file).iter().filter(|item| item.kind(db) != ItemKind::Extend) {
        names.insert(item.bare_name(db).to_string());
        if let ItemType::Type(ty) = item_type(db, item)
            && let Some(enumeration) = ty.as_enum()
        {
            names.extend(enumeration.members.iter().map(ToString::to_string));
        }
    }
    names
}

/// A file's text, with a prefix on each bare name of a declaration or an enum member of its own.
fn with_prefixes(db: &Database, file: File, prefix: &str) -> String {
    let (package, mut text) = (file.package(db), file.source(db).text.to_string());
    let own = |name| find(db, package, name).filter(|item| item.file(db) == file);
    let mut starts = BTreeSet::new();
    let notes: Vec<_> =
        file_items(db, file).iter().map(|&item| (item, semantic_info_of(db, item))).collect();
    for (item, notes) in &notes {
        for (&site, occurrence) in &notes.occurrences {
            let name = match &occurrence.symbol {
                Symbol::Item(name) if own(name).is_some_and(|it| it.kind(db) != ItemKind::Test) => {
                    name.bare()
                }
                Symbol::Part(owner, member)
                    if occurrence.usage != Usage::Declare
                        && own(owner).is_some_and(|it| it.kind(db) == ItemKind::Enum) =>
                {
                    member
                }
                _ => continue,
            };
            let range = item.locate(db, site).range;
            let is_key = text[range.end..].starts_with(" =")
                && matches!(occurrence.symbol, Symbol::Part(..))
                && text[..range.start].trim_end().ends_with(['{', ',']);
            let is_qualified = text[..range.start].ends_with(['.', ':', '"']);
            if text[range.clone()] == *name && !is_key && !is_qualified {
                starts.insert(range.start);
            }
        }
    }
    starts.iter().rev().for_each(|&start| text.insert_str(start, &format!("{prefix}:")));
    text
}

/// All but the `extend` declarations, and those. Each has empty lines in place of the other's.
fn split_extensions(text: &str) -> [String; 2] {
    let (mut texts, mut is_extension) = ([String::new(), String::new()], false);
    for line in text.split_inclusive('\n') {
        if line.starts_with(char::is_alphabetic) {
            is_extension = line.starts_with("extend ");
        }
        texts[usize::from(is_extension)] += line;
        texts[usize::from(!is_extension)] += "\n";
    }
    texts
}

#[test]
fn a_dependency_has_a_prefix_on_every_name() {
    let text = "enum mode\n  idle\nrecord ship\n  mode: mode = idle\nconst SHIP: ship = {}\n";
    let case = Packaging::Dependency.load(text, &[]).unwrap();
    assert_eq!(
        &*case.files[0].source(&case.db).text,
        "enum base:mode\n  idle\nrecord base:ship\n  mode: base:mode = base:idle\nconst base:SHIP: base:ship = {}\n"
    );
    assert_eq!(
        case.qualified("[SHIP.mode, ship, \"idle\", { mode = idle }]", |name| name == "ship"),
        "[base:SHIP.mode, ship, \"idle\", { mode = base:idle }]"
    );
}
