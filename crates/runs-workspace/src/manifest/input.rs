//! Parses the lines of `[input]`. [`crate::input`] checks them against the game.

use std::ops::Range;

use runs_analysis::{Code, Fix};
use toml_edit::{Item, Value};

use super::{Reader, Setting, settings};
use crate::InputSource;
use crate::control::Control;
use crate::input::InputLine;

const FORMS: &[&str] = &["held", "pressed", "negative", "positive", "analog"];

/// A control, with its name as written and where that is.
type LocatedControl = (Control, String, Range<usize>);

impl Reader {
    /// The mistakes are kept apart from the manifest's others, since they stop only the player.
    pub(super) fn input(&mut self, table: &Setting) {
        let earlier = self.problems.len();
        self.table(table).iter().for_each(|line| self.input_line("", line));
        self.manifest.input_problems = self.problems.split_off(earlier);
    }

    fn input_line(&mut self, parent: &str, line: &Setting) {
        let path = format!("{parent}{}", line.key);
        let source = match line.value.as_table_like() {
            // With no quotes around it, `pad.fire` is a table to TOML.
            Some(table) if table.is_dotted() => {
                let parent = format!("{path}.");
                return settings(table).iter().for_each(|line| self.input_line(&parent, line));
            }
            Some(table) => self.table_form(line, &settings(table)),
            None => self.short_form(line),
        };
        if let Some(source) = source {
            let [path_at, source_at] =
                [&line.key_at, &line.value_at].map(|at| self.locate(at.clone()));
            self.manifest.input.push(InputLine { path, path_at, source, source_at });
        }
    }

    fn short_form(&mut self, line: &Setting) -> Option<InputSource> {
        let controls = self.controls(line)?;
        Some(match &controls[..] {
            [(Control::Pointer, ..)] => InputSource::Pointer,
            [(Control::PointerX, ..)] => InputSource::PointerX,
            [(Control::PointerY, ..)] => InputSource::PointerY,
            [(Control::Analog(_), ..), ..] => {
                let analog = self.names_of_kind("analog", controls)?;
                InputSource::Axis { negative: Vec::new(), positive: Vec::new(), analog }
            }
            _ => InputSource::Held(self.names_of_kind("held", controls)?),
        })
    }

    fn table_form(&mut self, line: &Setting, parts: &[Setting]) -> Option<InputSource> {
        let mut lists = [const { Vec::new() }; FORMS.len()];
        let earlier = self.problems.len();
        for part in parts {
            let Some(position) = FORMS.iter().position(|&form| form == part.key) else {
                self.unknown(part, "a binding", FORMS);
                continue;
            };
            let names =
                self.controls(part).and_then(|controls| self.names_of_kind(part.key, controls));
            lists[position] = names.unwrap_or_default();
        }
        if self.problems.len() > earlier {
            return None;
        }
        let [held, pressed, negative, positive, analog] = lists;
        let is_axis = [&negative, &positive, &analog].iter().any(|names| !names.is_empty());
        match (!held.is_empty(), !pressed.is_empty(), is_axis) {
            (true, false, false) => Some(InputSource::Held(held)),
            (false, true, false) => Some(InputSource::Pressed(pressed)),
            (false, false, true) => Some(InputSource::Axis { negative, positive, analog }),
            _ => {
                let message = format!("`{}` must be one of held, pressed and an axis", line.key);
                self.report(Code::BadManifest, line.value_at.clone(), message).help = Some(
                    "give `held`, or `pressed`, or `negative`, `positive` and `analog`".into(),
                );
                None
            }
        }
    }

    fn controls(&mut self, setting: &Setting) -> Option<Vec<LocatedControl>> {
        let wanted = "the name of a key or a control, such as \"Space\", or a list of names";
        let names = self.expect(setting, wanted, |item: &Item| {
            let values: Vec<_> = match item.as_value()? {
                Value::Array(list) => list.iter().collect(),
                one => vec![one],
            };
            let names = values.iter().map(|value| Some((value.as_str()?, value.span()?)));
            names.collect::<Option<Vec<_>>>()
        })?;
        let found: Vec<_> = names.into_iter().map(|(name, at)| self.control(name, at)).collect();
        found.into_iter().collect()
    }

    fn control(&mut self, name: &str, at: Range<usize>) -> Option<LocatedControl> {
        let meant = match Control::named(name) {
            Ok(control) => return Some((control, name.to_owned(), at)),
            Err(meant) => meant,
        };
        let message = format!("there is no key or control called `{name}`");
        let problem = self.report(Code::BadManifest, at, message);
        problem.help = Some(match &meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "names look like `W`, `Space`, `ArrowUp`, `PointerLeft` and `GamepadA`".into(),
        });
        problem.fix = meant.map(|meant| Fix {
            title: format!("Change to `{meant}`"),
            edits: vec![(problem.location.clone(), format!("\"{meant}\""))],
        });
        None
    }

    /// The controls' full names, if they are all of the kind that this one of [`FORMS`] takes.
    fn names_of_kind(&mut self, form: &str, controls: Vec<LocatedControl>) -> Option<Vec<String>> {
        let full_name = |(control, written, at): LocatedControl| match (control, form == "analog") {
            (Control::Button(name), false) | (Control::Analog(name), true) => Some(name),
            (_, is_analog) => {
                let kind = if is_analog { "an analog control" } else { "a key or a button" };
                self.report(Code::BadManifest, at, format!("`{written}` is not {kind}"));
                None
            }
        };
        controls.into_iter().map(full_name).collect()
    }
}
