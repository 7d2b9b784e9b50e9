//! What is drawn, in a form that every writer shares.

use std::fmt;
use std::sync::Arc;

use runs_ir::{Site, Source, SourceFile};

/// The Records and firings of one Network, and what flows between them.
#[derive(Debug)]
pub struct Graph {
    pub(crate) title: String,
    /// What the kinds of node mean.
    pub(crate) key: &'static [(Kind, &'static str)],
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) ties: Vec<Tie>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(pub usize);

#[derive(Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    /// Its place among the phases, such as `2b.1`. A Record has none.
    pub number: String,
    pub name: String,
    /// Lines under the name.
    pub notes: Vec<String>,
    pub group: Option<NodeId>,
    pub location: Location,
    /// The declaration of what it runs.
    pub target: Option<Location>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Record(Role),
    Processor,
    /// A sub-Network whose phases are not shown.
    Closed,
    /// A `skip:` or a `remove:`.
    Action,
    /// An open sub-Network.
    Network,
    /// A dispatch, an iterate, or phases under one guard.
    Phase,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Requires,
    State,
    /// State that the host reads too.
    Published,
    Produces,
    /// A name that one phase makes for later ones.
    Local,
}

/// It has a Record at one end, and a firing or a group at the other.
#[derive(Debug)]
pub(crate) struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    /// The lines of a guard.
    pub guard: Vec<String>,
    /// The parts of the Record that are meant, one to a line. None means all of it.
    pub parts: Vec<String>,
    /// Whether the Record only decides if, or how often, something runs.
    pub is_test: bool,
    /// Whether it points at `from`. That is always the end that is drawn higher.
    pub is_upward: bool,
}

/// An edge that is not drawn. It only keeps one node some rows above another.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tie {
    pub above: NodeId,
    pub below: NodeId,
    pub rows: u8,
}

#[derive(Debug, Clone)]
pub(crate) struct Location {
    pub file: Arc<SourceFile>,
    pub offset: usize,
}

/// The outline and the fill of a kind of node, on a light page.
pub(crate) type Colours = (&'static str, &'static str);

pub(crate) const GUARD_COLOUR: &str = "#b4530a";

pub(crate) const NETWORK_KEY: &[(Kind, &str)] = &[
    (Kind::Record(Role::Requires), "requires"),
    (Kind::Record(Role::State), "state"),
    (Kind::Record(Role::Produces), "produces"),
    (Kind::Record(Role::Local), "within the tick"),
    (Kind::Processor, "Processor"),
];

impl Graph {
    pub(crate) fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().map(|(id, node)| (NodeId(id), node))
    }

    pub(crate) fn is_group(&self, id: NodeId) -> bool {
        self.nodes[id.0].kind.is_group()
    }

    /// Visits every node, and calls `visit` with `None` after the last one in a group.
    pub(crate) fn walk(
        &self,
        mut visit: impl FnMut(usize, Option<(NodeId, &Node)>) -> fmt::Result,
    ) -> fmt::Result {
        let mut members = vec![Vec::new(); self.nodes.len() + 1];
        for (id, node) in self.nodes() {
            members[node.group.map_or(self.nodes.len(), |group| group.0)].push(id);
        }
        let mut open = vec![members[self.nodes.len()].iter()];
        while let Some(rest) = open.last_mut() {
            if let Some(&id) = rest.next() {
                visit(open.len(), Some((id, &self.nodes[id.0])))?;
                open.extend(self.is_group(id).then(|| members[id.0].iter()));
            } else if open.pop().is_some() && !open.is_empty() {
                visit(open.len(), None)?;
            }
        }
        Ok(())
    }
}

impl Node {
    /// The number and the name, and then the notes.
    pub(crate) fn lines(&self) -> Vec<String> {
        let heading = format!("{} {}", self.number, self.name).trim_start().to_owned();
        std::iter::once(heading).chain(self.notes.iter().cloned()).collect()
    }
}

impl Edge {
    pub(crate) fn lines(&self) -> Vec<String> {
        [&self.guard[..], &self.parts].concat()
    }

    pub(crate) fn is_control(&self) -> bool {
        self.is_test || !self.guard.is_empty()
    }
}

impl Tie {
    /// Whether it joins two phases, which have a row of Records between them.
    pub(crate) fn is_sequence(&self) -> bool {
        self.rows > 1
    }
}

impl Kind {
    pub(crate) fn is_group(self) -> bool {
        matches!(self, Kind::Network | Kind::Phase)
    }

    /// Its class in SVG and Mermaid.
    pub(crate) fn class(self) -> &'static str {
        match self {
            Kind::Record(Role::Requires) => "requires",
            Kind::Record(Role::State) => "state",
            Kind::Record(Role::Published) => "published",
            Kind::Record(Role::Produces) => "produces",
            Kind::Record(Role::Local) => "local",
            Kind::Processor => "processor",
            Kind::Closed => "closed",
            Kind::Action => "action",
            Kind::Network => "network",
            Kind::Phase => "phase",
        }
    }

    pub(crate) fn colours(self) -> Colours {
        match self {
            Kind::Record(Role::Requires) => ("#1f8a5b", "#e3f6ec"),
            Kind::Record(Role::State) => ("#2b6cd4", "#e6effd"),
            Kind::Record(Role::Published) => ("#a23fb8", "#e6effd"),
            Kind::Record(Role::Produces) => ("#a23fb8", "#f8e9fb"),
            Kind::Record(Role::Local) | Kind::Action => ("#8791a1", "#ffffff"),
            Kind::Processor | Kind::Closed => ("#2a3342", "#ffffff"),
            Kind::Network => ("#aeb7c6", "#eef1f6"),
            Kind::Phase => ("#aeb7c6", "#f8f9fb"),
        }
    }
}

impl Role {
    /// What stands before a Record's type.
    pub(crate) fn prefix(self) -> &'static str {
        match self {
            Role::Requires => "requires ",
            Role::State => "state ",
            Role::Published => "state, produces ",
            Role::Produces => "produces ",
            Role::Local => "",
        }
    }
}

impl Location {
    pub(crate) fn of(source: &Source, site: Site) -> Location {
        Location { file: source.file.clone(), offset: source.range(site).start }
    }

    /// The name of a declaration, which is its first site.
    pub(crate) fn of_name(source: &Source) -> Location {
        Location::of(source, Site(0))
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n{}", self.0)
    }
}
