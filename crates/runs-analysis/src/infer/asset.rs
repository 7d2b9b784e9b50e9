//! Handles of images and samples, from a `source:` that names the file or from a path in data.
//!
//! A handle is made from the file's path alone. Of its contents, the analyzer learns only whether
//! they are sound, so editing them changes no IR.

use runs_ir::Site;
use runs_value::{AssetKind, Type, Value};

use super::InferenceContext;
use crate::bundled;
use crate::db::{Db, Package};
use crate::diagnostic::{Code, Problem};

/// The value of a handle of one of a package's files, such as `arcade:art/hero.png`. It is the same
/// on every machine and in every version of the package. `None` if the path leaves the package.
pub fn asset_handle(db: &dyn Db, package: Package, path: &str) -> Option<String> {
    let prefix = package.prefix(db).as_deref().unwrap_or_default();
    Some(format!("{prefix}:{}", normalized_path(path)?))
}

/// A path from a package's folder, with no `.` or `..` in it. `None` if it leaves the package.
pub fn normalized_path(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    (!path.starts_with('/')).then(|| parts.join("/"))
}

/// The kind of asset that a `source:` names, if it names one. `c#4.wav` does, but
/// `atlas.json#/hero.png` is a part of a data file.
pub(super) fn asset_kind_of(source: &str) -> Option<AssetKind> {
    AssetKind::of_file(runs_data::file_of(source))
}

/// Whether the file or the type says that a `source:` is of an asset.
pub(super) fn is_asset_source(path: &str, ty: &Type) -> bool {
    asset_kind_of(path).is_some() || matches!(ty.without_optional(), Type::Asset(_))
}

impl InferenceContext<'_> {
    /// The type that this declaration stands for, if it is one of the two in `view`.
    pub(super) fn asset_type(&self) -> Option<Type> {
        let is_bundled = bundled::package(self.db, "view") == Some(self.package);
        let mut kinds = AssetKind::ALL.into_iter().filter(|_| is_bundled);
        kinds.find(|kind| kind.to_string() == self.name.qualified).map(Type::Asset)
    }

    pub(super) fn read_asset(
        &mut self,
        path: &str,
        ty: &Type,
        site: Site,
    ) -> Option<(Type, Value)> {
        let handle = match (ty.without_optional(), asset_kind_of(path)) {
            (Type::Asset(kind), _) => self.handle(path, *kind),
            (Type::Unknown, _) | (_, None) => return None,
            (_, Some(kind)) => Err(format!("`{path}` can fill a `{kind}`, but not `{ty}`")),
        };
        let handle = handle.map_err(|why| self.report(Problem::new(Code::BadData, site, why)));
        Some((ty.clone(), handle.ok()?))
    }

    pub(super) fn handle(&self, path: &str, kind: AssetKind) -> Result<Value, String> {
        if asset_kind_of(path) != Some(kind) {
            let formats = match kind {
                AssetKind::Image => "a `.png`",
                AssetKind::Sample => "a `.wav`, `.ogg` or `.opus`",
            };
            return Err(format!("a `{kind}` needs {formats} file, and `{path}` is not one"));
        }
        match (self.package.data(self.db).get(path), asset_handle(self.db, self.package, path)) {
            (Some(Ok(_)), Some(handle)) => Ok(Value::String(handle.into())),
            (Some(Err(why)), _) => Err(format!("`{path}` cannot be read: {why}")),
            _ => Err(format!("`{path}` is not a file of this package")),
        }
    }
}

/// A path in a data file starts at that file's folder, as the paths that map editors write do.
pub(super) fn path_in_data(file: &str, written: &str) -> Result<String, String> {
    let folder = file.rfind('/').map_or("", |slash| &file[..=slash]);
    let relative = Some(written.replace('\\', "/"));
    let relative = relative.filter(|path| !path.starts_with('/') && !path.contains(':'));
    relative
        .and_then(|path| normalized_path(&format!("{folder}{path}")))
        .ok_or_else(|| format!("`{written}` must be a relative path that stays inside the package"))
}
