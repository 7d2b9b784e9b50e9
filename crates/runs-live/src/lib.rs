//! The live session: hot reload and debugger attachment, for any program that hosts a game.
//!
//! ```text
//! file watcher ──▶ rebuild thread ── new version ──▶ job queue ──▶ host, between two ticks
//!                        ▲                               ▲
//!                        └── unsaved text ── debugger ───┘
//! ```
//!
//! A host owns its game and its loop. It implements [`Host`], calls [`LiveSession::run_jobs`]
//! between ticks, and passes each new version to [`swap`]. A host that also implements
//! [`DebuggableHost`] can be attached to. This crate knows no protocol and has no clock.
//!
//! | Module | Job |
//! |---|---|
//! | `session` | The job queue, the rebuild thread and the swap. |
//! | `builder` | From a workspace to a version of the game. |
//! | `attach` | The interface between a host and a debugger. |
//! | `discovery` | How a debugger in another process finds a host and connects to it. |
//! | `secret` | The token that guards each loopback server. |

mod attach;
mod builder;
pub mod discovery;
mod secret;
mod session;

pub use attach::{AttachTarget, DebuggableHost, HostedGame, TickHook};
pub use builder::{BuildOptions, Builder, Presentation, RebuildError, Version};
pub use secret::Secret;
pub use session::{Handle, Host, LiveSession, StartWatchError, swap};
