//! Plays a game in real time, swaps in each saved edit, and presents it in a browser.
//!
//! ```text
//! runs-live ── versions ──▶ host ◀── commands, queries ── web ◀── one socket ──▶ page/
//! ```
//!
//! Each has its own threads. The host owns the game and knows nothing of HTTP, so anything else can
//! drive it through a [`Player`] too. The game's thread only draws and copies out what is asked
//! for: compiling, timing phases and rebuilding the past of a plot all happen elsewhere.
//!
//! | Module | Job |
//! |---|---|
//! | `player` | The public handle, with its commands and events. |
//! | `host` | All that lives on the game's thread. |
//! | `pacer`, `controls` | When ticks are due, and what their inputs are. |
//! | `scene`, `audio`, `layout`, `asset_store` | What the game draws and sounds, for `page/frontend/`. |
//! | `inspector`, `literal` | Showing and editing values. |
//! | `web` | The HTTP server, its access control, and the page's socket. |

mod asset_store;
mod audio;
mod controls;
mod host;
mod inspector;
mod layout;
mod literal;
mod pacer;
mod player;
mod scene;
mod web;

pub use player::{BUILD_OPTIONS, Command, Event, Options, Player, Refusal, Reply, Start, Stopped};
pub use web::Server;
