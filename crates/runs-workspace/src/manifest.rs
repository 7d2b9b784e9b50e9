//! Parses and validates `runs.toml`, with error recovery: each mistake becomes a diagnostic at its
//! span, and the rest is still read.

mod commons;
mod input;
mod variant;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use runs_analysis::{
    Code, DEFAULT_LIST_LIMIT, Diagnostic, Fix, GameSettings, Location, RESERVED_PREFIXES,
};
use runs_release::ReleaseRequirement;
use runs_text::SourceFile;
use runs_text::suggest::did_you_mean;
use runs_value::Name;
use toml_edit::{Document, Item, TableLike};

pub use self::commons::CommonsSettings;
use self::variant::VariantSettings;
use crate::input::InputLine;

#[derive(Debug, Clone, PartialEq)]
pub struct Manifest {
    pub file: Arc<SourceFile>,
    /// `None` if the manifest is too broken to say.
    pub prefix: Option<Name>,
    pub version: Option<semver::Version>,
    pub description: Option<String>,
    pub license: Option<String>,
    pub game: GameSettings,
    pub list_limit: u32,
    pub commons: CommonsSettings,
    pub(crate) dependencies: Vec<DependencyLine>,
    pub(crate) variant: VariantSettings,
    pub(crate) input: Vec<InputLine>,
    pub(crate) input_problems: Vec<Diagnostic>,
    /// Where the values of `tick`, `init`, `reload` and `view` are.
    pub(crate) tick_at: Option<Location>,
    pub(crate) init_at: Option<Location>,
    pub(crate) reload_at: Option<Location>,
    pub(crate) view_at: Option<Location>,
}

/// A line of `[dependencies]`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct DependencyLine {
    pub prefix: Name,
    pub prefix_at: Location,
    /// Exactly one of these is set, unless the line has an error, which has been reported.
    pub path: Option<(String, Location)>,
    pub requirement: Option<(ReleaseRequirement, Location)>,
}

impl Manifest {
    pub(crate) fn parse(file: Arc<SourceFile>) -> (Manifest, Vec<Diagnostic>) {
        let mut reader = Reader { manifest: Manifest::empty(file.clone()), problems: Vec::new() };
        if file.text.len() > MAX_BYTES {
            reader.report(Code::LimitExceeded, 0..0, "the manifest is larger than 256 KiB".into());
            return (reader.manifest, reader.problems);
        }
        match Document::parse(&*file.text) {
            Ok(document) => reader.document(document.as_table()),
            Err(error) => {
                let message = format!("this is not valid TOML: {}", error.message().trim_end());
                reader.report(Code::BadManifest, error.span().unwrap_or_default(), message);
            }
        }
        (reader.manifest, reader.problems)
    }

    pub(crate) fn empty(file: Arc<SourceFile>) -> Manifest {
        Manifest {
            file,
            prefix: None,
            version: None,
            description: None,
            license: None,
            game: GameSettings::default(),
            list_limit: DEFAULT_LIST_LIMIT,
            commons: CommonsSettings::default(),
            dependencies: Vec::new(),
            variant: VariantSettings::default(),
            input: Vec::new(),
            input_problems: Vec::new(),
            tick_at: None,
            init_at: None,
            reload_at: None,
            view_at: None,
        }
    }
}

/// Some checks are quadratic in the number of a table's lines.
const MAX_BYTES: usize = 256 << 10;
const TABLES: &[&str] = &["package", "dependencies", "game", "replace", "aems", "input", "commons"];
const PACKAGE_KEYS: &[&str] =
    &["prefix", "version", "description", "license", "language", "forked_from"];
const GAME_KEYS: &[&str] =
    &["tick", "init", "reload", "view", "tick_rate", "list_limit", "tick_budget", "from"];
const DEPENDENCY_KEYS: &[&str] = &["path", "author", "version", "prefix", "relays"];
const PATH_HELP: &str =
    "depend on a folder with `{ path = \"../common\" }`, or on a release with `runs add`";

struct Reader {
    manifest: Manifest,
    problems: Vec<Diagnostic>,
}

/// A key and its value.
struct Setting<'a> {
    key: &'a str,
    key_at: Range<usize>,
    value: &'a Item,
    value_at: Range<usize>,
}

fn settings(table: &dyn TableLike) -> Vec<Setting<'_>> {
    let setting = |(key, value): (_, _)| {
        let key_at = table.key(key).and_then(|key| key.span()).unwrap_or_default();
        Setting { key, value_at: Item::span(value).unwrap_or(key_at.clone()), key_at, value }
    };
    table.iter().map(setting).collect()
}

impl Reader {
    fn document(&mut self, document: &dyn TableLike) {
        for table in settings(document) {
            match table.key {
                "package" => self.table(&table).iter().for_each(|it| self.package(it)),
                "game" => self.table(&table).iter().for_each(|it| self.game(it)),
                "dependencies" => self.table(&table).iter().for_each(|it| self.dependency(it)),
                "replace" => self.table(&table).iter().for_each(|it| self.replacement(it)),
                "aems" => self.table(&table).iter().for_each(|it| self.manifestation(it)),
                "input" => self.input(&table),
                "commons" => self.table(&table).iter().for_each(|it| self.commons(it)),
                _ => self.unknown(&table, "a manifest", TABLES),
            }
        }
        let package = document.get("package");
        if package.is_none_or(|it| it.as_table_like().is_some_and(|it| !it.contains_key("prefix")))
        {
            let at = document.key("package").and_then(|key| key.span()).unwrap_or_default();
            self.report(Code::BadManifest, at, "the manifest gives no prefix".into()).help =
                Some("write `prefix = \"my_game\"` under `[package]`".into());
        }
        self.check_from();
        let own = self.manifest.prefix.clone();
        if let Some(dependencies) = document.get("dependencies").and_then(Item::as_table_like)
            && let Some(key) = own.as_ref().and_then(|own| dependencies.key(own))
        {
            let message = format!("`{}` is this package's own prefix", key.get());
            self.report(Code::BadManifest, key.span().unwrap_or_default(), message).help =
                Some("give the dependency another key; any name will do".into());
            self.manifest.dependencies.retain(|it| Some(&it.prefix) != own.as_ref());
        }
    }

    fn package(&mut self, setting: &Setting) {
        match setting.key {
            "prefix" => {
                let written = self.string(setting);
                self.manifest.prefix = written.and_then(|it| self.prefix(&it, &setting.value_at));
            }
            "version" => {
                let parse = |value: &Item| value.as_str()?.parse().ok();
                self.manifest.version = self.expect(setting, "a version such as \"0.1.0\"", parse);
            }
            "description" => self.manifest.description = self.string(setting),
            "license" => self.manifest.license = self.string(setting),
            "forked_from" => self.forked_from(setting),
            "language" => {
                let parse = |value: &Item| -> Option<Vec<u64>> {
                    value.as_str()?.split('.').map(|part| part.parse().ok()).collect()
                };
                if let Some(parts) = self.expect(setting, "a version such as \"1.0\"", parse)
                    && (parts[0] > 1 || parts[0] == 1 && parts[1..].iter().any(|&part| part > 0))
                {
                    let message = "the package asks for a version of RUNS later than 1.0".into();
                    self.report(Code::Unsupported, setting.value_at.clone(), message).help =
                        Some("this toolchain reads version 1.0".into());
                }
            }
            _ => self.unknown(setting, "`[package]`", PACKAGE_KEYS),
        }
    }

    fn game(&mut self, setting: &Setting) {
        let at = Some(self.locate(setting.value_at.clone()));
        self.manifest.variant.own_keys.push(setting.key.into());
        match setting.key {
            "tick" => (self.manifest.game.tick, self.manifest.tick_at) = (self.string(setting), at),
            "init" => (self.manifest.game.init, self.manifest.init_at) = (self.string(setting), at),
            "reload" => {
                (self.manifest.game.reload, self.manifest.reload_at) = (self.string(setting), at);
            }
            "view" => (self.manifest.game.view, self.manifest.view_at) = (self.string(setting), at),
            "tick_rate" => {
                let parse = |value: &Item| {
                    let rate = value.as_float().or(value.as_integer().map(|rate| rate as f64));
                    rate.filter(|rate| rate.is_normal() && *rate > 0.0)
                };
                if let Some(rate) = self.expect(setting, "a number above 0", parse) {
                    self.manifest.game.tick_rate = rate;
                }
            }
            "list_limit" => {
                if let Some(limit) = self.whole_number(setting, 1..=u32::MAX.into()) {
                    self.manifest.list_limit = limit as u32;
                }
            }
            "tick_budget" => {
                if let Some(budget) = self.whole_number(setting, 1..=i64::MAX) {
                    self.manifest.game.tick_budget = budget as u64;
                }
            }
            "from" => self.manifest.variant.from = self.string(setting).map(Name::from).zip(at),
            _ => self.unknown(setting, "`[game]`", GAME_KEYS),
        }
    }

    fn dependency(&mut self, line: &Setting) {
        let Some(prefix) = self.prefix(line.key, &line.key_at) else { return };
        let parts = line.value.as_table_like().map(settings).unwrap_or_default();
        for part in parts.iter().filter(|part| !DEPENDENCY_KEYS.contains(&part.key)) {
            self.unknown(part, "a dependency", DEPENDENCY_KEYS);
        }
        let (mut path, mut requirement) = (None, None);
        let is_nip19 = |text: &str| text.contains("nevent1") || text.contains("note1");
        if line.value.as_str().is_some_and(is_nip19) {
            requirement = self.exact_release(line);
        } else if parts.iter().any(|part| part.key == "author") {
            requirement = self.range_of_releases(line, &parts);
        } else if let Some(part) = parts.iter().find(|part| part.key == "path") {
            path = self.string(part).map(|path| (path, self.locate(part.value_at.clone())));
        } else {
            let message = format!("the dependency `{}` does not say where it is", line.key);
            self.report(Code::BadManifest, line.value_at.clone(), message).help =
                Some(PATH_HELP.into());
        }
        let requirement =
            requirement.map(|requirement| (requirement, self.locate(line.value_at.clone())));
        let prefix_at = self.locate(line.key_at.clone());
        self.manifest.dependencies.push(DependencyLine { prefix, prefix_at, path, requirement });
    }

    fn prefix(&mut self, text: &str, at: &Range<usize>) -> Option<Name> {
        let is_name = text.starts_with(|c: char| !c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if RESERVED_PREFIXES.contains(&text) {
            let message = format!("the prefix `{text}` is reserved for the bundled package");
            self.report(Code::ReservedPrefix, at.clone(), message);
        } else if !is_name {
            self.report(Code::BadManifest, at.clone(), format!("`{text}` cannot be a prefix"))
                .help = Some("use letters, digits and `_`, and start with a letter".into());
        } else {
            return Some(text.into());
        }
        None
    }

    fn table<'a>(&mut self, setting: &Setting<'a>) -> Vec<Setting<'a>> {
        self.expect(setting, "a table", Item::as_table_like).map(settings).unwrap_or_default()
    }

    fn string(&mut self, setting: &Setting) -> Option<String> {
        self.expect(setting, "a string in quotes", Item::as_str).map(String::from)
    }

    fn whole_number(&mut self, setting: &Setting, range: RangeInclusive<i64>) -> Option<i64> {
        let wanted = format!("a whole number from {} to {}", range.start(), range.end());
        self.expect(setting, &wanted, |value| value.as_integer().filter(|n| range.contains(n)))
    }

    fn expect<'a, T>(
        &mut self,
        setting: &Setting<'a>,
        wanted: &str,
        parse: impl FnOnce(&'a Item) -> Option<T>,
    ) -> Option<T> {
        let value = parse(setting.value);
        if value.is_none() {
            let message = format!("`{}` must be {wanted}", setting.key);
            self.report(Code::BadManifest, setting.value_at.clone(), message);
        }
        value
    }

    fn unknown(&mut self, setting: &Setting, owner: &str, known: &[&str]) {
        let message = format!("{owner} has no key `{}`", setting.key);
        let problem = self.report(Code::UnknownKey, setting.key_at.clone(), message);
        if let Some(meant) = did_you_mean(setting.key, known) {
            problem.help = Some(format!("did you mean `{meant}`?"));
            let edits = vec![(problem.location.clone(), meant.to_string())];
            problem.fix = Some(Fix { title: format!("Change to `{meant}`"), edits });
        } else {
            problem.help = Some(format!("the keys are `{}`", known.join("`, `")));
        }
    }

    fn report(&mut self, code: Code, at: Range<usize>, message: String) -> &mut Diagnostic {
        self.problems.push_mut(Diagnostic::new(code, self.locate(at), message))
    }

    fn locate(&self, range: Range<usize>) -> Location {
        Location { file: self.manifest.file.clone(), range }
    }
}
