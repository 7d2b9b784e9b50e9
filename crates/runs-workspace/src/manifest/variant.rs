//! `[replace]`, and `from` under `[game]`.

use runs_analysis::{Code, Diagnostic, Location, Replacement, near_miss};
use runs_ir::Name;

use super::{Manifest, Reader, Setting};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Variation {
    pub replacements: Vec<Replacement>,
    /// Where the two names of each are.
    pub places: Vec<[Location; 2]>,
    pub from: Option<(Name, Location)>,
    /// The keys that the manifest has under `[game]`, and so does not take from another.
    pub own_keys: Vec<String>,
}

impl Reader {
    pub(super) fn replacement(&mut self, line: &Setting) {
        if let Some(new) = self.string(line) {
            let places = [&line.key_at, &line.value_at].map(|at| self.locate(at.clone()));
            let variation = &mut self.manifest.variation;
            variation.replacements.push(Replacement { old: line.key.into(), new });
            variation.places.push(places);
        }
    }

    pub(super) fn check_from(&mut self) {
        let Some((from, at)) = &self.manifest.variation.from else { return };
        let known = self.manifest.dependencies.iter().map(|requirement| &requirement.prefix);
        if known.clone().all(|prefix| prefix != from) {
            let help = near_miss(from, known).map_or_else(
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
    /// Takes what this leaves out of `[game]` and `[input]` from the dependency that `from` names.
    pub(crate) fn inherit(&mut self, lender: &Manifest) {
        let Some((from, at)) = self.variation.from.clone() else { return };
        let lacks = |key: &str| self.variation.own_keys.iter().all(|own| own != key);
        let as_seen_here = |name: &String| {
            let own =
                name.split_once(':').filter(|(prefix, _)| lender.prefix == Some((*prefix).into()));
            format!("{from}:{}", own.map_or(&**name, |(_, bare)| bare))
        };
        let (game, lent) = (&mut self.game, &lender.game);
        for (key, name, name_at, lent) in [
            ("tick", &mut game.tick, &mut self.tick_at, &lent.tick),
            ("init", &mut game.init, &mut self.init_at, &lent.init),
            ("view", &mut game.view, &mut self.view_at, &lent.view),
        ] {
            if lacks(key) {
                (*name, *name_at) = (lent.as_ref().map(as_seen_here), Some(at.clone()));
            }
        }
        if lacks("tick_rate") {
            game.tick_rate = lent.tick_rate;
        }
        if lacks("tick_budget") {
            game.tick_budget = lent.tick_budget;
        }
        if lacks("list_limit") {
            self.list_limit = lender.list_limit;
        }
        let lines = lender.input.iter();
        let lines = lines.filter(|line| self.input.iter().all(|own| own.path != line.path));
        self.input.splice(..0, lines.cloned().collect::<Vec<_>>());
        self.input_problems.extend(lender.input_problems.iter().cloned());
    }
}
