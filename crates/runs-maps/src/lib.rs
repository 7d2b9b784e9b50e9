//! MAPS, the design notation that RUNS implements: checking a Score, learning how it plays, and
//! turning it into RUNS source. Nothing here does I/O.
//!
//! A [`Library`] holds the `*.maps.yaml` files of some packages. It gives their diagnostics,
//! answers an editor through [`ide`], and merges a Score with its Patterns into a [`Net`].
//!
//! ```
//! use runs_maps::Library;
//!
//! let text = "imports: [maps:locked-transition@1.0]\nmarks: { inventory.keys: 1 }\n";
//! let (library, score) = Library::of_one("gate.maps.yaml", text);
//! let net = library.net(score, None).expect("the Score has no errors");
//! let found = net.analyze(1000, |_| ()).expect("no guard faults").to_json();
//! assert_eq!(found["shortest"]["door_open"], 1);
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `yaml`, `ast`, `guard`, `rules` | Parsing one file, and what it defines. |
//! | `library`, `link`, `net` | The files of some packages, linking, and the Petri net. |
//! | `analysis`, `simulation` | Reachability analysis, and Monte Carlo simulation. |
//! | `scaffold`, `graph`, `ide` | A RUNS package, a graph to draw, and editor features. |
//! | `start`, `formatting`, `limits` | The reports' opening and formatting, and the size limits. |

mod analysis;
mod ast;
mod formatting;
mod graph;
mod guard;
pub mod ide;
mod library;
pub mod limits;
mod link;
mod net;
mod rules;
mod scaffold;
mod simulation;
mod start;
mod yaml;

pub use analysis::{Analysis, Progress};
pub use formatting::number;
pub use graph::{NetArc, NetGraph, NetNode, NetRole};
pub use guard::Fault;
pub use library::{
    BUNDLED_PATTERNS, Document, DocumentId, Library, PackageDocuments, declared_pattern, is_score,
    pattern_mentions,
};
pub use net::{GuardFault, MarkError, Net};
pub use rules::IdKind;
pub use scaffold::Scaffold;
pub use simulation::{Simulation, SimulationError, SimulationOptions};
