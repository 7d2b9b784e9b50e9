//! Plays a game in real time, swaps in each saved edit, and presents it in a browser.
//!
//! ```text
//! builder ── versions ──▶ host ◀── commands, questions ── web ◀── one socket ──▶ page/
//! ```
//!
//! Each has its own threads. [`Host`] owns the game and knows nothing of HTTP, so anything else can
//! drive it too. The game's thread only draws and copies out what is asked for: compiling, timing
//! phases and rebuilding the past of a plot all happen elsewhere.

mod builder;
mod controls;
mod host;
mod literal;
mod pacer;
mod rows;
mod scene;
mod session;
mod shape;
mod tones;
mod web;

pub use host::{Command, Event, Host, LaunchError, Options, Refusal, Reply, Start, Stopped};
pub use session::{Conductor, Loan};
pub use web::Server;
