//! Parses a variant's settings, `[replace]` and `[game] from`, and inherits the base game's.

use runs_analysis::{Code, Diagnostic, Location, Replacement};
use runs_text::suggest::did_you_mean;
use runs_value::Name;

use super::{Manifest, Reader, Setting};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct VariantSettings {
    pub replacements: Vec<Replacement>,
    /// Where the two names of each are.
    pub places: Vec<[Location; 2]>,
    pub from: Option<(Name, Location)>,
    /// The keys that the manifest sets under `[game]`, and so does not inherit.
    pub own_keys: Vec<String>,
}

impl Reader {
    pub(super) fn replacement(&mut self, line: &Setting) {
        if let Some(new) = self.string(line) {
            let places = [&line.key_at, &line.value_at].map(|at| self.locate(at.clone()));
            let variant = &mut self.manifest.variant;
            variant.replacements.push(Replacement { old: line.key.into(), new });
            variant.places.push(places);
        }
    }

    pub(super) fn check_from(&mut self) {
        let Some((from, at)) = &self.manifest.variant.from else { return };
        let known = self.manifest.dependencies.iter().map(|line| &line.prefix);
        if known.clone().all(|prefix| prefix != from) {
            let help = did_you_mean(from, known).map_or_else(
                || "`from` names a key of `[dependencies]`".into(),
                |meant| format!("did you mean `{meant}`?"),
            );
            let message = format!("there is no dependency called `{from}`");
            let problem = Diagnostic::new(Code::BadManifest, at.clone(), message);
            self.problems.push(Diagnostic { help: Some(help), ..problem });
        }
    }
}

impl Manifest {
    /// Fills in what `[game]` and `[input]` leave out, from the dependency that `from` names.
    pub(crate) fn inherit(&mut self, base: &Manifest) {
        let Some((from, at)) = self.variant.from.clone() else { return };
        let lacks = |key: &str| self.variant.own_keys.iter().all(|own| own != key);
        let as_seen_here = |name: &String| {
            let own =
                name.split_once(':').filter(|(prefix, _)| base.prefix == Some((*prefix).into()));
            format!("{from}:{}", own.map_or(&**name, |(_, bare)| bare))
        };
        let (game, inherited) = (&mut self.game, &base.game);
        for (key, name, name_at, inherited) in [
            ("tick", &mut game.tick, &mut self.tick_at, &inherited.tick),
            ("init", &mut game.init, &mut self.init_at, &inherited.init),
            ("reload", &mut game.reload, &mut self.reload_at, &inherited.reload),
            ("view", &mut game.view, &mut self.view_at, &inherited.view),
        ] {
            if lacks(key) {
                (*name, *name_at) = (inherited.as_ref().map(as_seen_here), Some(at.clone()));
            }
        }
        if lacks("tick_rate") {
            game.tick_rate = inherited.tick_rate;
        }
        if lacks("tick_budget") {
            game.tick_budget = inherited.tick_budget;
        }
        if lacks("list_limit") {
            self.list_limit = base.list_limit;
        }
        let lines = base.input.iter();
        let lines = lines.filter(|line| self.input.iter().all(|own| own.path != line.path));
        self.input.splice(..0, lines.cloned().collect::<Vec<_>>());
        self.input_problems.extend(base.input_problems.iter().cloned());
    }
}
