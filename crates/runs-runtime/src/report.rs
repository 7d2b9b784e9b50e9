//! The report that a host gets after a tick: the state, the outputs, the hash and any fault.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use runs_value::{Field, Flat, FlatBuf, Name, Region, Type, state_hash};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json};

use crate::FaultReport;
use crate::files::BUFFER_BYTES;
use crate::snapshot::Snapshot;

/// A copy of a snapshot's values. [`Runner::print`](crate::Runner::print) needs none.
#[derive(Debug, Clone)]
pub struct Report {
    /// Completed ticks.
    pub tick: u64,
    pub state: FlatBuf,
    pub produces: FlatBuf,
    pub hash: String,
    /// What stopped the next tick.
    pub fault: Option<FaultReport>,
}

/// The members of a report besides the game's values.
#[derive(Debug, Default)]
pub struct ReportExtras {
    pub fault: Option<FaultReport>,
    /// More members, for the end of the object.
    pub members: Map<String, Json>,
}

#[derive(Serialize)]
struct ReportJson<'a> {
    tick: u64,
    state: Flat<'a>,
    #[serde(serialize_with = "as_object")]
    produces: Vec<(&'a Name, Flat<'a>)>,
    hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<Json>,
    #[serde(flatten)]
    members: Map<String, Json>,
}

impl Report {
    pub(crate) fn of(snapshot: &Snapshot) -> Report {
        let (state, produced) = (snapshot.memory.flat(Region::State), produced(snapshot));
        let fields =
            produced.iter().map(|&(name, value)| Field::new(name.clone(), value.ty().clone()));
        let mut produces = FlatBuf::zeroed(Type::shape(fields.collect())).expect("there is memory");
        for (position, (_, value)) in produced.into_iter().enumerate() {
            produces.flat_mut().part(position).expect("it has the field").copy_from(value);
        }
        let hash = state_hash(state);
        Report { tick: snapshot.at.tick, state: state.into(), produces, hash, fault: None }
    }

    /// A fault's paths below `base` are given relative to it.
    pub fn into_json(self, base: &Path) -> Json {
        serde_json::to_value(self.printed(base, Map::new())).expect("every key is a string")
    }

    /// Writes the same as a line, with more members at its end.
    pub fn print(
        &self,
        out: impl Write,
        base: &Path,
        members: Map<String, Json>,
    ) -> io::Result<()> {
        self.printed(base, members).write(out)
    }

    fn printed(&self, base: &Path, members: Map<String, Json>) -> ReportJson<'_> {
        ReportJson {
            tick: self.tick,
            state: self.state.flat(),
            produces: self.produces.flat().fields().map(|(it, value)| (&it.name, value)).collect(),
            hash: self.hash.clone(),
            fault: self.fault.as_ref().map(|fault| fault.to_json(base)),
            members,
        }
    }
}

/// Writes a snapshot's report as a line, straight from its memory.
pub(crate) fn print(
    snapshot: &Snapshot,
    out: impl Write,
    base: &Path,
    extras: &ReportExtras,
) -> io::Result<()> {
    let state = snapshot.memory.flat(Region::State);
    let printed = ReportJson {
        tick: snapshot.at.tick,
        state,
        produces: produced(snapshot),
        hash: state_hash(state),
        fault: extras.fault.as_ref().map(|fault| fault.to_json(base)),
        members: extras.members.clone(),
    };
    printed.write(out)
}

impl ReportJson<'_> {
    fn write(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        serde_json::to_writer(&mut out, self)?;
        out.write_all(b"\n")?;
        out.flush()
    }
}

fn produced(Snapshot { code, memory, .. }: &Snapshot) -> Vec<(&Name, Flat<'_>)> {
    let values = code.game.produced.iter().map(|name| {
        let (region, position) = code.game.tick.home(name, Region::Produces);
        (name, memory.flat(region).part(position).expect("the region has the field"))
    });
    values.collect()
}

fn as_object<S: Serializer>(values: &[(&Name, Flat<'_>)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(values.iter().map(|(name, value)| (name.as_str(), value)))
}
