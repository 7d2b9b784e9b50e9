//! Def-use chains: which firings write and read each version of a Record. When they are complete
//! they become the graph's Record nodes and its edges.

use indexmap::{IndexMap, IndexSet};
use runs_ir::Local;

use crate::model::{Edge, Location, Node, NodeId, NodeKind, Role};
use crate::text;

#[derive(Default)]
pub(crate) struct DefUse {
    records: Vec<Record>,
    versions: Vec<Version>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RecordId(usize);

/// Later versions have larger ids.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VersionId(usize);

/// Where the Records that belong beside one phase are drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    pub group: Option<NodeId>,
    /// The first firing of the phase, which its other arcs stand beside.
    pub leader: NodeId,
}

pub(crate) struct Read {
    pub by: NodeId,
    pub row: Row,
    pub kind: ReadKind,
    pub location: Location,
}

pub(crate) enum ReadKind {
    /// An argument, with the path to it within the Record.
    Argument(String),
    /// A guard, a count or an order, with any text for the edge.
    Test(Vec<String>),
}

struct Record {
    local: Local,
    role: Role,
    is_written: bool,
}

struct Version {
    record: RecordId,
    /// Each firing that may have made it, with the part that it writes.
    writers: IndexSet<(NodeId, String)>,
    reads: Vec<Read>,
    group: Option<NodeId>,
    location: Location,
    /// Whether a later version has its writers too.
    is_merged: bool,
}

impl DefUse {
    pub(crate) fn declare(&mut self, local: &Local, role: Role) -> RecordId {
        self.records.push(Record { local: local.clone(), role, is_written: false });
        RecordId(self.records.len() - 1)
    }

    pub(crate) fn name(&self, record: RecordId) -> &str {
        &self.records[record.0].local.name
    }

    pub(crate) fn record(&self, version: VersionId) -> RecordId {
        self.versions[version.0].record
    }

    /// The id that the next version will have.
    pub(crate) fn next_version(&self) -> VersionId {
        VersionId(self.versions.len())
    }

    pub(crate) fn version(
        &mut self,
        record: RecordId,
        group: Option<NodeId>,
        location: Location,
    ) -> VersionId {
        let (writers, reads) = Default::default();
        self.versions.push(Version { record, writers, reads, group, location, is_merged: false });
        VersionId(self.versions.len() - 1)
    }

    pub(crate) fn write(&mut self, version: VersionId, by: NodeId, part: String) {
        let version = &mut self.versions[version.0];
        version.writers.insert((by, part));
        self.records[version.record.0].is_written = true;
    }

    pub(crate) fn read(&mut self, version: VersionId, read: Read) {
        self.versions[version.0].reads.push(read);
    }

    /// A phi: one version, in `group`, that stands for whichever of a Record's `versions` was written.
    pub(crate) fn merge(&mut self, versions: &[VersionId], group: Option<NodeId>) -> VersionId {
        let Version { record, ref location, ref reads, .. } = self.versions[versions[0].0];
        if versions.len() == 1 && !reads.is_empty() {
            return versions[0];
        }
        let merged = self.version(record, group, location.clone());
        for version in versions {
            self.versions[version.0].is_merged = true;
            let writers = self.versions[version.0].writers.clone();
            self.versions[merged.0].writers.extend(writers);
        }
        merged
    }

    /// Adds the Records to `nodes`, and gives all the edges.
    pub(crate) fn draw(self, nodes: &mut Vec<Node>) -> Vec<Edge> {
        let mut edges = IndexMap::<_, EdgeBuilder>::new();
        for version in self.versions {
            let record = &self.records[version.record.0];
            let mut add = |group, location: &Location| {
                nodes.push(record.node(group, location.clone()));
                NodeId(nodes.len() - 1)
            };
            let is_defined = !version.writers.is_empty();
            let is_shown = if is_defined { !version.is_merged } else { !record.is_written };
            let mut copies = IndexMap::new();
            if is_shown && version.reads.is_empty() {
                copies.insert(None, add(version.group, &version.location));
            }
            for Read { by, row, kind, location } in version.reads {
                // What never changes is repeated beside each phase, which saves many long edges.
                let row = Some(row).filter(|_| !record.is_written);
                let copy = *copies.entry(row).or_insert_with(|| {
                    let group = row.map_or(version.group, |row| row.group);
                    add(group, if is_defined { &version.location } else { &location })
                });
                edges.entry((copy, by)).or_default().add(kind);
            }
            for (writer, part) in version.writers {
                if let Some(&copy) = copies.get(&None) {
                    edges.entry((writer, copy)).or_default().add(ReadKind::Argument(part));
                }
            }
        }
        edges.into_iter().map(|((from, to), builder)| builder.edge(from, to)).collect()
    }
}

impl Record {
    fn node(&self, group: Option<NodeId>, location: Location) -> Node {
        Node {
            kind: NodeKind::Record(self.role),
            number: String::new(),
            name: self.local.name.to_string(),
            notes: text::wrap(&format!("{}{}", self.role.prefix(), self.local.ty)),
            group,
            location,
            target: None,
        }
    }
}

/// Collects the reads and writes between two nodes into one edge.
#[derive(Default)]
struct EdgeBuilder {
    guard: Vec<String>,
    parts: IndexSet<String>,
}

impl EdgeBuilder {
    fn add(&mut self, kind: ReadKind) {
        match kind {
            ReadKind::Argument(part) => drop(self.parts.insert(part)),
            ReadKind::Test(lines) => self.guard.extend(lines),
        }
    }

    fn edge(self, from: NodeId, to: NodeId) -> Edge {
        let (is_test, is_whole) = (self.parts.is_empty(), self.parts.contains(""));
        let parts = self.parts.iter().filter(|_| !is_whole).flat_map(|part| text::wrap(part));
        Edge {
            from,
            to,
            guard: self.guard,
            parts: text::clip(parts.collect()),
            is_test,
            is_upward: false,
        }
    }
}
