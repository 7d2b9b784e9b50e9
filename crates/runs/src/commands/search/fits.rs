//! `runs search --fits`: finds published Processors that accept a record structurally. Each
//! candidate is fetched and analysed in the record's workspace, without becoming a dependency.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use runs_analysis::{
    Diagnostic, ItemKind, ItemType, Package, file_diagnostics, fits, item_type, lookup,
    package_items,
};
use runs_commons::Commons;
use runs_release::{Release, RemoteDependencies};
use runs_value::{Field, Type};
use runs_workspace::Workspace;

use super::Hit;
use crate::{output, project};

const MAX_CANDIDATES: usize = 200;

pub(super) struct RecordQuery {
    workspace: Workspace,
    package: Package,
    ty: Type,
}

impl RecordQuery {
    pub(super) fn find(path: &Path, name: &str) -> anyhow::Result<RecordQuery> {
        let (workspace, package) = project::open(path)?;
        let db = workspace.db();
        let item = lookup(db, package, name)
            .with_context(|| format!("there is no record `{name}` here"))?;
        let ty = match item_type(db, item) {
            ItemType::Type(ty @ Type::Record(_)) => ty.clone(),
            _ => anyhow::bail!(
                "`{name}` is {}, and `--fits` needs a record",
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
            } else if let names @ [_, ..] = &self.accepting_processors(package)[..] {
                hits.push((release.clone(), names.to_vec()));
            }
            self.workspace.remove_root(&stored.folder);
        }
        Ok(hits)
    }

    /// Each as its name, with the inputs that the record or a list of such records can be given to.
    fn accepting_processors(&self, package: Package) -> Vec<String> {
        let db = self.workspace.db();
        let accepts_record = |input: &&Field| {
            let shape = input.ty.innermost();
            shape.as_record().is_some_and(|it| !it.fields().is_empty())
                && is_known(shape)
                && fits(&self.ty, shape)
        };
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
            let inputs = signature.inputs.iter().filter(accepts_record);
            let inputs =
                Vec::from_iter(inputs.map(|input| format!("{}: {}", input.name, input.ty)));
            let others = if inputs.len() < signature.inputs.len() { ", ..." } else { "" };
            (!inputs.is_empty())
                .then(|| format!("{}({}{others})", item.name(db), inputs.join(", ")))
        });
        described.collect()
    }
}

fn is_known(ty: &Type) -> bool {
    fn visit<'a>(ty: &'a Type, seen: &mut std::collections::HashSet<&'a Type>) -> bool {
        match ty.innermost() {
            Type::Unknown => false,
            Type::Record(record) if seen.insert(ty) => {
                record.fields().iter().all(|it| visit(&it.ty, seen))
            }
            _ => true,
        }
    }
    visit(ty, &mut Default::default())
}
