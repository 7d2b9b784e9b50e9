//! Draws a Network as a bipartite dataflow graph of Records and firings, in SVG, DOT or Mermaid.
//!
//! A Record is drawn again wherever it is written, as in SSA form, so the graph is acyclic and
//! reads from top to bottom in the order of the phases. The net of a MAPS Score is drawn in the
//! same style.
//!
//! | Module | Job |
//! |---|---|
//! | `model` | The graph that all formats share. |
//! | `network`, `phases`, `net` | Building it from a Network, and from a MAPS net. |
//! | `scope`, `def_use`, `constraints` | Reaching definitions, edges and rank constraints. |
//! | `svg`, `dot`, `mermaid`, `text` | Writing it, and the text of its labels. |

mod constraints;
mod def_use;
mod dot;
mod mermaid;
mod model;
mod net;
mod network;
mod phases;
mod scope;
mod svg;
mod text;

use std::path::Path;
use std::sync::Arc;

use runs_ir::Program;
use runs_text::SourceFile;
use runs_value::Name;

pub use crate::model::Graph;
pub use crate::svg::TooLarge;

impl Graph {
    /// The graph of a program's root, which is one firing if it is a Processor. `produced` names
    /// the state that the host also reads, as [`runs_ir::Game::produced`] does.
    pub fn new(program: &Program, produced: &[Name]) -> Graph {
        network::graph(program, produced)
    }

    /// Gives the paths below `base` relative to it, so that a picture can be shared.
    pub fn relative_to(mut self, base: &Path) -> Graph {
        let nodes = self.nodes.iter_mut();
        for location in nodes.flat_map(|node| node.target.iter_mut().chain([&mut node.location])) {
            let SourceFile { path, text } = &*location.file;
            let path = path.strip_prefix(base).unwrap_or(path).into();
            location.file = Arc::new(SourceFile { path, text: text.clone() });
        }
        self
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
