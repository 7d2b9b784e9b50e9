//! The page's files, which are part of the binary.

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &embed![
    "connection.js",
    "controls.js",
    "dom.js",
    "frames.js",
    "frontend/canvas.js",
    "frontend/frontend.js",
    "frontend/gamepads.js",
    "frontend/input.js",
    "frontend/memory.js",
    "frontend/mixer.js",
    "frontend/music.js",
    "frontend/quad-format.js",
    "frontend/quads-canvas.js",
    "frontend/quads-webgl.js",
    "frontend/quads.js",
    "frontend/rasterizer.js",
    "frontend/shape.js",
    "frontend/shapes.js",
    "frontend/sounds.js",
    "frontend/sprites.js",
    "frontend/stage.js",
    "frontend/text.js",
    "frontend/tones.js",
    "frontend/voice.js",
    "icons.svg",
    "index.html",
    "inspector.css",
    "inspector.js",
    "layout.css",
    "main.js",
    "notices.js",
    "phases.js",
    "plots.js",
    "reloads.js",
    "replay-bar.js",
    "theme.css",
    "timeline.js",
    "transport.css",
    "transport.js",
    "tree.js"
];

pub(super) fn file(name: &str) -> Response {
    tracing::debug!(name, "a file was requested");
    let Some((_, text)) = FILES.iter().find(|(known, _)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(CONTENT_TYPE, media_type)], *text).into_response()
}
