//! Type-checks the manifest's `[input]` against the tick's `requires:`, and produces the bindings.

use runs_analysis::{Code, Diagnostic, Location, Package};
use runs_ir::Game;
use runs_text::suggest::did_you_mean;
use runs_value::{Encoding, ListStorage, Storage, Type};

use crate::diagnostics::sort;
use crate::{BuildError, Manifest, Snapshot};

/// A line of `[input]` that was checked against a game.
#[derive(Debug, Clone, PartialEq)]
pub struct InputBinding {
    /// As written, such as `pads[1].turn`.
    pub path: String,
    /// The path's field names and indices, such as `pads`, `1` and `turn`.
    pub steps: Vec<String>,
    pub ty: Type,
    pub source: InputSource,
}

/// Controls have canonical names: a key is its `KeyboardEvent.code`, and a gamepad has its number,
/// as in `Gamepad1A`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum InputSource {
    Held(Vec<String>),
    /// Went down since the last tick.
    Pressed(Vec<String>),
    Axis {
        negative: Vec<String>,
        positive: Vec<String>,
        analog: Vec<String>,
    },
    Pointer,
    PointerX,
    PointerY,
}

/// A line of `[input]` that is parsed but not yet checked.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct InputLine {
    pub path: String,
    pub path_at: Location,
    pub source: InputSource,
    pub source_at: Location,
}

impl Snapshot {
    /// How a player fills the `requires:` of the package's game.
    pub fn input(&self, package: Package, game: &Game) -> Result<Vec<InputBinding>, BuildError> {
        let Some(manifest) = self.info(package).and_then(|info| info.manifest.as_ref()) else {
            return Ok(Vec::new());
        };
        let (bindings, mut diagnostics) = manifest.bind_input(game);
        diagnostics.extend(manifest.input_problems.iter().filter(|it| it.is_error()).cloned());
        if diagnostics.is_empty() {
            return Ok(bindings);
        }
        sort(&mut diagnostics);
        Err(BuildError { message: "the manifest's `[input]` has errors".into(), diagnostics })
    }
}

impl Manifest {
    /// The lines that suit the game, and a diagnostic for each other one.
    pub(crate) fn bind_input(&self, game: &Game) -> (Vec<InputBinding>, Vec<Diagnostic>) {
        let (mut bindings, mut problems) = (Vec::new(), Vec::new());
        for line in &self.input {
            match line.bind(&game.tick.requires, &bindings) {
                Ok(binding) => bindings.push(binding),
                Err(problem) => problems.push(*problem),
            }
        }
        (bindings, problems)
    }
}

impl InputLine {
    fn bind(
        &self,
        requires: &Type,
        others: &[InputBinding],
    ) -> Result<InputBinding, Box<Diagnostic>> {
        let InputLine { path, path_at, source, source_at } = self.clone();
        let refuse = |at, message: String, help| {
            Box::new(Diagnostic { help, ..Diagnostic::new(Code::BadManifest, at, message) })
        };
        let (steps, ty) = match resolve_path(requires, &path) {
            Ok(found) => found,
            Err(help) => {
                return Err(refuse(path_at, format!("`{path}` is not in `requires:`"), Some(help)));
            }
        };
        let overlaps = |other: &&InputBinding| other.steps.iter().zip(&steps).all(|(a, b)| a == b);
        if let Some(other) = others.iter().find(overlaps) {
            let message = format!("`{path}` is already filled by the line for `{}`", other.path);
            return Err(refuse(path_at, message, None));
        }
        let has_coordinate = |name| {
            let field = ty.as_record().and_then(|record| record.field(name));
            field.is_some_and(|(_, field)| is_signed(&field.ty))
        };
        let (suits, gives) = match source {
            InputSource::Held(_) | InputSource::Pressed(_) => (ty == Type::Bool, "a `bool`"),
            InputSource::Pointer => {
                (has_coordinate("x") && has_coordinate("y"), "a record with signed `x` and `y`")
            }
            _ => (is_signed(&ty), "a signed number"),
        };
        if !suits {
            let help = "an axis is written `{ negative = \"A\", positive = \"D\" }`";
            let message = format!("this gives {gives}, but the type of `{path}` is `{ty}`");
            return Err(refuse(source_at, message, is_signed(&ty).then(|| help.into())));
        }
        Ok(InputBinding { path, steps, ty, source })
    }
}

/// A path's steps and the type at its end. The error is a help message.
fn resolve_path(requires: &Type, path: &str) -> Result<(Vec<String>, Type), String> {
    let (mut steps, mut ty) = (Vec::new(), requires);
    for part in path.split('.') {
        let mut pieces = part.split('[');
        let name = pieces.next().unwrap_or_default();
        ty = named_child(ty, name, steps.is_empty())?;
        steps.push(name.to_owned());
        for piece in pieces {
            let list = ty.as_list().filter(|list| list.bound.is_exact());
            let list = list.ok_or_else(|| format!("`{ty}` is not a list of a fixed length"))?;
            if let Some(member) = piece.strip_suffix(']').filter(|_| list.keys.is_some()) {
                ty = named_child(ty, member, false)?;
                steps.push(member.to_owned());
                continue;
            }
            let index = piece.strip_suffix(']').and_then(|digits| digits.parse::<u32>().ok());
            let index = index.filter(|&index| index < list.bound.capacity());
            steps.push(index.ok_or_else(|| format!("`{ty}` has no `[{piece}`"))?.to_string());
            ty = &list.element;
        }
    }
    Ok((steps, ty.clone()))
}

/// The type of a record's field or of a table's element. The error is a help message.
fn named_child<'a>(ty: &'a Type, name: &str, is_requires: bool) -> Result<&'a Type, String> {
    let children: Vec<(&str, &Type)> = match ty.storage() {
        Storage::Record(record) => record.fields().iter().map(|it| (&*it.name, &it.ty)).collect(),
        Storage::List(ListStorage { element, keys: Some(keys), .. }) => {
            keys.members.iter().map(|member| (&**member, element)).collect()
        }
        Storage::TaggedUnion(_) => {
            return Err(format!("a `{ty}` may hold any member, so its fields cannot be bound"));
        }
        _ => Vec::new(),
    };
    if let Some((_, child)) = children.iter().find(|(key, _)| *key == name) {
        return Ok(child);
    }
    let names: Vec<_> = children.iter().map(|(name, _)| *name).collect();
    Err(match did_you_mean(name, &names) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if !names.is_empty() => format!("there is only `{}`", names.join("`, `")),
        None if is_requires => "the tick requires nothing".into(),
        None => format!("`{ty}` has no fields"),
    })
}

fn is_signed(ty: &Type) -> bool {
    ty.repr().is_some_and(|repr| repr.bits().is_none_or(|bits| bits.encoding != Encoding::Unsigned))
}
