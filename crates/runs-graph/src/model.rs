//! The graph model that all output formats share.

use std::fmt;
use std::sync::Arc;

use runs_ir::{Site, SourceMap};
use runs_text::SourceFile;

/// The Records and firings of one Network, and what flows between them.
#[derive(Debug)]
pub struct Graph {
    pub(crate) title: String,
    /// What the kinds of node mean.
    pub(crate) legend: &'static [(NodeKind, &'static str)],
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) rank_constraints: Vec<RankConstraint>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(pub usize);

#[derive(Debug)]
pub(crate) struct Node {
    pub kind: NodeKind,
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
pub(crate) enum NodeKind {
    Record(Role),
    Processor,
    /// A sub-Network whose phases are not shown.
    Collapsed,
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

/// An invisible edge, which keeps one node some ranks above another.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct RankConstraint {
    pub above: NodeId,
    pub below: NodeId,
    pub min_ranks: u8,
}

#[derive(Debug, Clone)]
pub(crate) struct Location {
    pub file: Arc<SourceFile>,
    pub offset: usize,
}

/// The outline and the fill of a kind of node, on a light page.
pub(crate) type Colours = (&'static str, &'static str);

pub(crate) const GUARD_COLOUR: &str = "#b4530a";

pub(crate) const NETWORK_LEGEND: &[(NodeKind, &str)] = &[
    (NodeKind::Record(Role::Requires), "requires"),
    (NodeKind::Record(Role::State), "state"),
    (NodeKind::Record(Role::Produces), "produces"),
    (NodeKind::Record(Role::Local), "within the tick"),
    (NodeKind::Processor, "Processor"),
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

impl RankConstraint {
    /// Whether it joins two phases, which have a row of Records between them.
    pub(crate) fn is_sequence(&self) -> bool {
        self.min_ranks > 1
    }
}

impl NodeKind {
    pub(crate) fn is_group(self) -> bool {
        matches!(self, NodeKind::Network | NodeKind::Phase)
    }

    /// Its class in SVG and Mermaid.
    pub(crate) fn class(self) -> &'static str {
        match self {
            NodeKind::Record(Role::Requires) => "requires",
            NodeKind::Record(Role::State) => "state",
            NodeKind::Record(Role::Published) => "published",
            NodeKind::Record(Role::Produces) => "produces",
            NodeKind::Record(Role::Local) => "local",
            NodeKind::Processor => "processor",
            NodeKind::Collapsed => "closed",
            NodeKind::Action => "action",
            NodeKind::Network => "network",
            NodeKind::Phase => "phase",
        }
    }

    pub(crate) fn colours(self) -> Colours {
        match self {
            NodeKind::Record(Role::Requires) => ("#1f8a5b", "#e3f6ec"),
            NodeKind::Record(Role::State) => ("#2b6cd4", "#e6effd"),
            NodeKind::Record(Role::Published) => ("#a23fb8", "#e6effd"),
            NodeKind::Record(Role::Produces) => ("#a23fb8", "#f8e9fb"),
            NodeKind::Record(Role::Local) | NodeKind::Action => ("#8791a1", "#ffffff"),
            NodeKind::Processor | NodeKind::Collapsed => ("#2a3342", "#ffffff"),
            NodeKind::Network => ("#aeb7c6", "#eef1f6"),
            NodeKind::Phase => ("#aeb7c6", "#f8f9fb"),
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
    pub(crate) fn of(source: &SourceMap, site: Site) -> Location {
        Location { file: source.file.clone(), offset: source.range(site).start }
    }

    /// The name of a declaration, which is its first site.
    pub(crate) fn of_name(source: &SourceMap) -> Location {
        Location::of(source, Site(0))
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n{}", self.0)
    }
}
