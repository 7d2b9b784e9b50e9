//! Generates a RUNS package from a Score. One tick fires one Verb.

mod names;

use std::fmt::{self, Formatter};

use runs_value::Name;
use serde_json::{Value as Json, json};

use self::names::{Names, Record};
use crate::guard::Precedence;
use crate::net::{Net, Verb};

/// The playthrough that the package's test repeats.
const TESTED_STEPS: usize = 12;

/// The files of a package, and what it calls each thing.
pub struct Scaffold<'a> {
    net: &'a Net,
    names: Names,
}

impl Net {
    pub fn scaffold(&self) -> Scaffold<'_> {
        Scaffold { net: self, names: Names::of(self) }
    }
}

impl Scaffold<'_> {
    /// Each file's path in the package, and its text.
    pub fn files(&self) -> Vec<(&'static str, String)> {
        let source = |write: fn(&Self, &mut Formatter<'_>) -> fmt::Result| {
            let text = fmt::from_fn(|f| write(self, f)).to_string();
            runs_syntax::format(&text).unwrap_or(text)
        };
        let manifest = format!(
            "[package]\nprefix = \"{}\"\nversion = \"0.1.0\"\n\n[game]\ntick = \"tick\"\n",
            self.names.prefix
        );
        vec![
            ("runs.toml", manifest),
            ("game.runs", source(Scaffold::write_network)),
            ("records.runs", source(Scaffold::write_records)),
            ("verbs.runs", source(Scaffold::write_verbs)),
            ("tests/playthrough.json", self.test()),
        ]
    }

    /// The tick's inputs that choose a Verb. The Score's own come first, then each import's.
    pub fn choice(&self, verb: usize) -> Json {
        json!({ "verb": self.names.verbs[verb] })
    }

    /// The tick's state, given the tokens of each State and then the amount of each Mark.
    pub fn state(&self, amounts: &[i64]) -> Json {
        let mut state = json!({});
        for (path, &amount) in self.names.places.iter().zip(amounts) {
            *path.split('.').fold(&mut state, |record, field| &mut record[field]) = amount.into();
        }
        state
    }

    fn write_network(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Scaffold { net, names } = self;
        net.description.iter().try_for_each(|text| writeln!(f, "# {text}\n#"))?;
        writeln!(
            f,
            "# The Score `{}`. Each tick fires the chosen Verb, if its Arcs allow it.",
            net.title
        )?;
        writeln!(f, "network tick\n  requires:\n    verb: verb")?;
        if !net.verbs.is_empty() {
            writeln!(
                f,
                "  produces:\n    fired: bool  # False if the chosen Verb was not enabled."
            )?;
        }
        writeln!(f, "  state:\n    states: states")?;
        if !net.marks().is_empty() {
            writeln!(f, "    marks: marks")?;
        }
        if !net.verbs.is_empty() {
            writeln!(f, "  phases:")?;
        }
        for (verb, name) in net.verbs.iter().zip(&names.verbs) {
            write!(f, "    - guard: verb == {name}")?;
            for condition in verb.conditions() {
                write!(
                    f,
                    " and {}",
                    condition
                        .map(&mut |&place| &names.places[place])
                        .parenthesized_for(Precedence::Not)
                )?;
            }
            writeln!(f, "\n      processor: {name}({})", self.records_of(verb).join(", "))?;
        }
        Ok(())
    }

    fn write_records(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.names.records.iter().try_for_each(|record| self.write_record(f, record))
    }

    fn write_record(&self, f: &mut Formatter<'_>, record: &Record) -> fmt::Result {
        writeln!(f, "# {}\nrecord {}", record.about, record.name)?;
        for (field, position) in &record.places {
            let place = &self.net.places[*position];
            write!(f, "  {field}: int")?;
            if self.net.start[*position] != 0 {
                write!(f, " = {}", self.net.start[*position])?;
            }
            let (_, path) = self.names.places[*position].split_once('.').unwrap_or_default();
            let visibility = place.visibility.as_ref().map(|rule| format!("Visibility: {rule}."));
            let comments = [
                place.description.as_ref().map(Name::to_string),
                visibility,
                origin(&place.id, path),
            ];
            match &*comments.into_iter().flatten().collect::<Vec<_>>().join(" ") {
                "" => writeln!(f)?,
                comments => writeln!(f, "  # {comments}")?,
            }
        }
        record.groups.iter().try_for_each(|(field, inner)| writeln!(f, "  {field}: {inner}"))?;
        writeln!(f)
    }

    fn write_verbs(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Scaffold { net, names } = self;
        writeln!(f, "# What the player does in one tick.\nenum verb\n  nothing")?;
        names.verbs.iter().try_for_each(|name| writeln!(f, "  {name}"))?;
        for (verb, name) in net.verbs.iter().zip(&names.verbs) {
            writeln!(f)?;
            let comments = [verb.description.as_ref().map(Name::to_string), origin(&verb.id, name)];
            comments.iter().flatten().try_for_each(|comment| writeln!(f, "# {comment}"))?;
            let records = self.records_of(verb).into_iter().map(|it| format!("inout {it}: {it}"));
            writeln!(f, "processor {name}({}) -> fired: bool", Vec::from_iter(records).join(", "))?;
            let (taken, given): (Vec<_>, Vec<_>) =
                verb.changes.iter().partition(|(_, change)| *change < 0);
            for (sign, changes) in [('-', taken), ('+', given)] {
                for &(place, change) in changes {
                    writeln!(f, "  {} {sign}= {}", names.places[place], i64::abs(change))?;
                }
            }
            writeln!(f, "  return true")?;
        }
        Ok(())
    }

    /// The Records that a Verb changes.
    fn records_of(&self, verb: &Verb) -> Vec<&'static str> {
        let records = [("states", self.net.states()), ("marks", self.net.marks())].into_iter();
        let changed = records
            .filter(|(_, places)| verb.changes.iter().any(|(place, _)| places.contains(place)));
        changed.map(|(name, _)| name).collect()
    }

    /// A playthrough that takes the Verb that it has used least.
    fn test(&self) -> String {
        let net = self.net;
        let (mut amounts, mut uses, mut inputs) =
            (net.start.clone(), vec![0; net.verbs.len()], Vec::new());
        while inputs.len() < TESTED_STEPS
            && let Some(verb) = (0..net.verbs.len())
                .filter(|&verb| net.verbs[verb].is_enabled(&amounts) == Ok(true))
                .min_by_key(|&verb| uses[verb])
        {
            net.verbs[verb].fire(&mut amounts);
            uses[verb] += 1;
            inputs.push(self.choice(verb));
        }
        let test = json!({
            "about": "One way to play, and where the Score says that it leads.",
            "ticks": inputs.len(),
            "inputs": inputs,
            "expected_state": self.state(&amounts),
        });
        format!("{test:#}\n")
    }
}

fn origin(id: &str, name: &str) -> Option<String> {
    (id != name).then(|| format!("In the Score this is `{id}`."))
}
