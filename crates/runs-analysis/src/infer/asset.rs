//! Handles of images and samples, from a `source:` that names the file or from a path in data.
//!
//! A handle is made from the file's path alone. Of its contents, the analyzer learns only whether
//! they are sound, so editing them changes no IR.

use std::path::Path;

use runs_ir::Site;
use runs_value::{AssetKind, RecordType, Storage, Type, Value, json};

use super::InferenceContext;
use crate::bundled;
use crate::db::{Db, Package};
use crate::diagnostic::{Code, Problem};
use crate::outline::MANIFESTATION_SOURCE;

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
fn asset_kind_of(source: &str) -> Option<AssetKind> {
    let file = source.split_once('#').map(|(file, _)| Path::new(file));
    AssetKind::of_file(source).filter(|_| file.and_then(Path::extension).is_none())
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
        self.or_bad_data(handle, site).map(|handle| (ty.clone(), handle))
    }

    /// Data has a path wherever its type has a handle. This makes each one a handle.
    pub(super) fn resolve_asset_paths(
        &mut self,
        (ty, value): (Type, Value),
        source: &str,
        site: Site,
    ) -> Option<(Type, Value)> {
        if !Type::post_order([&ty]).iter().any(|it| matches!(it, Type::Asset(_))) {
            return Some((ty, value));
        }
        let resolved = map_assets(&ty, &value, &mut |kind, written| {
            let path = path_in_data(source, written)?;
            self.report.named_assets.extend(asset_kind_of(&path).map(|_| path.clone()));
            self.handle(&path, kind)
        });
        let resolved = resolved.map_err(|error| format!("in `{source}`, {error}"));
        self.or_bad_data(resolved, site).map(|value| (ty, value))
    }

    fn handle(&self, path: &str, kind: AssetKind) -> Result<Value, String> {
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

    fn or_bad_data(&mut self, outcome: Result<Value, String>, site: Site) -> Option<Value> {
        self.report.incomplete |= outcome.is_err();
        outcome.map_err(|message| self.report(Problem::new(Code::BadData, site, message))).ok()
    }
}

/// A path in a data file starts at that file's folder, as the paths that map editors write do.
fn path_in_data(source: &str, written: &str) -> Result<String, String> {
    if source.starts_with(MANIFESTATION_SOURCE) {
        return Err("a Manifestation cannot name a file".into());
    }
    let file = source.split('#').next().unwrap_or(source);
    let folder = file.rfind('/').map_or("", |slash| &file[..=slash]);
    let relative = Some(written.replace('\\', "/"));
    let relative = relative.filter(|path| !path.starts_with('/') && !path.contains(':'));
    relative
        .and_then(|path| normalized_path(&format!("{folder}{path}")))
        .ok_or_else(|| format!("`{written}` must be a relative path that stays inside the package"))
}

type Resolver<'a> = dyn FnMut(AssetKind, &str) -> Result<Value, String> + 'a;

/// Replaces each path in a value. It gives the first error, but only after it has seen every path,
/// so that all the files can be loaded at once.
fn map_assets(ty: &Type, value: &Value, resolve: &mut Resolver<'_>) -> Result<Value, json::Error> {
    match (ty.storage(), value) {
        _ if !ty.holds_strings() || *value == Value::None => Ok(value.clone()),
        (Storage::Optional { value: inner, .. }, _) => map_assets(inner, value, resolve),
        (_, Value::String(path)) if let (Type::Asset(kind), false) = (ty, path.is_empty()) => {
            resolve(*kind, path).map_err(|message| json::Error { path: String::new(), message })
        }
        (Storage::List(list), _) => {
            let step = |i: usize| match list.keys {
                Some(keys) => keys.members[i].to_string(),
                None => format!("[{i}]"),
            };
            let elements = Vec::from_iter(value.parts().iter().enumerate().map(|(i, element)| {
                map_assets(list.element, element, resolve).map_err(|error| error.inside(&step(i)))
            }));
            elements.into_iter().collect::<Result<_, _>>().map(Value::list)
        }
        (Storage::Record(record), _) => map_fields(record, value, resolve).map(Value::record),
        (Storage::TaggedUnion(enumeration), &Value::Tagged(member, _)) => {
            let fields = map_fields(enumeration.fields(member as usize), value, resolve);
            let fields = fields.map_err(|it| it.inside(&enumeration.members[member as usize]))?;
            Ok(Value::tagged(member, fields))
        }
        _ => Ok(value.clone()),
    }
}

fn map_fields(
    record: &RecordType,
    value: &Value,
    resolve: &mut Resolver<'_>,
) -> Result<Vec<Value>, json::Error> {
    let fields = Vec::from_iter(record.fields().iter().zip(value.parts()).map(|(field, value)| {
        // A default has handles already. No path is taken for one, since a path has no `:`.
        if field.default.as_ref() == Some(value) {
            return Ok(value.clone());
        }
        map_assets(&field.ty, value, resolve).map_err(|error| error.inside(&field.name))
    }));
    fields.into_iter().collect()
}
