//! Draws a Network as a bipartite graph of Records and firings.
//!
//! A Record is drawn again wherever it is written, so the graph has no cycles and reads from top to
//! bottom in the order of the phases. [`Graph::of_net`] draws a MAPS Score in the same style.

mod dot;
mod ledger;
mod mermaid;
mod model;
mod net;
mod order;
mod scope;
mod svg;
mod text;
mod trace;

use runs_ir::{Name, Program};

pub use crate::model::Graph;
pub use crate::net::{NetArc, NetNode, NetRole};
pub use crate::svg::{TooLarge, escape};

impl Graph {
    /// The graph of a program's root, which is one firing if it is a Processor. `produced` names
    /// the state that the host also reads, as [`runs_ir::Game::produced`] does.
    pub fn new(program: &Program, produced: &[Name]) -> Graph {
        trace::graph(program, produced)
    }

    /// A picture that follows the reader's light or dark theme. Each node has `data-file` and
    /// `data-line`, and a firing also has `data-target-file` and `data-target-line`.
    pub fn to_svg(&self) -> Result<String, TooLarge> {
        svg::Svg::new(self).map(|svg| svg.to_string())
    }

    pub fn to_dot(&self) -> String {
        dot::Dot(self).to_string()
    }

    pub fn to_mermaid(&self) -> String {
        mermaid::Mermaid(self).to_string()
    }
}
