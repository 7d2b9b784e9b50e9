//! `runs search --fits`: finds published Processors that accept a record structurally, or an enum.
//! Each candidate is fetched and analysed in the type's workspace, without becoming a dependency.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use runs_analysis::{
    Diagnostic, ItemKind, ItemType, Package, file_diagnostics, fits, item_type, lookup,
    package_items,
};
use runs_commons::Commons;
use runs_release::{Release, RemoteDependencies};
use runs_value::{Field, Type, display_type_parameters};
use runs_workspace::Workspace;

use super::Hit;
use crate::{output, project};

const MAX_CANDIDATES: usize = 200;

pub(super) struct RecordQuery {
    workspace: Workspace,
    package: Package,
    ty: Type,
}

/// A Processor that takes the type.
struct Match {
    /// Whether it does so only as a type parameter, and so would take anything.
    is_generic: bool,
    shown: String,
}

impl RecordQuery {
    pub(super) fn find(path: &Path, name: &str) -> anyhow::Result<RecordQuery> {
        let (workspace, package) = project::open(path)?;
        let db = workspace.db();
        let item = lookup(db, package, name)
            .with_context(|| format!("there is no record or enum `{name}` here"))?;
        let ty = match item_type(db, item) {
            ItemType::Type(ty @ (Type::Record(_) | Type::Enum(_) | Type::TaggedUnion(_))) => {
                ty.clone()
            }
            _ => anyhow::bail!(
                "`{name}` is {}, and `--fits` needs a record or an enum",
                item.kind(db).describe()
            ),
        };
        // A field whose type is unknown would fit anything.
        anyhow::ensure!(is_known(&ty), "`{name}` has errors; `runs check` shows them");
        Ok(RecordQuery { workspace, package, ty })
    }

    pub(super) fn dependencies(&self) -> RemoteDependencies {
        self.workspace.remote_dependencies_lossy(self.package)
    }

    pub(super) fn accepting_releases(
        mut self,
        releases: &[Arc<Release>],
        commons: &mut Commons,
    ) -> anyhow::Result<Vec<Hit>> {
        if releases.len() > MAX_CANDIDATES {
            output::warn(format!(
                "only {MAX_CANDIDATES} of {} packages are tried; narrow the search with words or \
                 `--author`",
                releases.len()
            ));
        }
        let ids = Vec::from_iter(releases.iter().take(MAX_CANDIDATES).map(|it| it.pin().id));
        let mut hits = Vec::new();
        for (release, stored) in releases.iter().zip(commons.download(&ids)?) {
            let Ok(stored) = stored.inspect_err(|why| output::warn(why)) else {
                continue;
            };
            let package = self.workspace.open(&stored.folder)?;
            if self.workspace.release_of(package).is_none() {
                let pin = release.pin();
                output::warn(format!("{pin} is left out, since it needs what cannot be fetched"));
            } else {
                hits.push((release.clone(), self.accepting_processors(package)));
            }
            self.workspace.remove_root(&stored.folder);
        }
        hits.retain(|(_, matches)| !matches.is_empty());
        hits.sort_by_key(|(_, matches)| matches.iter().all(|it| it.is_generic));
        let shown = |matches: Vec<Match>| matches.into_iter().map(|it| it.shown).collect();
        Ok(hits.into_iter().map(|(release, matches)| (release, shown(matches))).collect())
    }

    /// Each with the inputs that the type, or a list or a table of it, can be given to. Generic
    /// ones come last.
    fn accepting_processors(&self, package: Package) -> Vec<Match> {
        let db = self.workspace.db();
        let callable = package_items(db, package).filter(|item| {
            let errors = file_diagnostics(db, item.file(db)).iter().filter(|it| it.is_error());
            let is_inside = |it: &Diagnostic| {
                std::ops::Range::from(item.range(db)).contains(&it.location.range.start)
            };
            matches!(item.kind(db), ItemKind::Processor | ItemKind::SubNetwork)
                && !item.bare_name(db).starts_with('_')
                && !errors.into_iter().any(is_inside)
        });
        let described = callable.filter_map(|item| {
            let ItemType::Code(signature) = item_type(db, item) else { return None };
            let inputs = Vec::from_iter(signature.inputs.iter().filter(|it| self.suits(it)));
            let shown = inputs.iter().map(|input| format!("{}: {}", input.name, input.ty));
            let others = if inputs.len() < signature.inputs.len() { ", ..." } else { "" };
            let (name, parameters) =
                (item.name(db), display_type_parameters(&signature.type_parameters));
            (!inputs.is_empty()).then(|| Match {
                is_generic: inputs.iter().all(|it| matches!(it.ty.innermost(), Type::Parameter(_))),
                shown: format!("{name}{parameters}({}{others})", Vec::from_iter(shown).join(", ")),
            })
        });
        let mut matches = Vec::from_iter(described);
        matches.sort_by_key(|it| it.is_generic);
        matches
    }

    fn suits(&self, input: &Field) -> bool {
        match input.ty.innermost() {
            Type::Parameter(parameter) => !parameter.is_number,
            Type::Record(record) if record.fields().is_empty() => false,
            shape => is_known(shape) && fits(&self.ty, shape),
        }
    }
}

fn is_known(ty: &Type) -> bool {
    !Type::post_order([ty]).contains(&&Type::Unknown)
}
