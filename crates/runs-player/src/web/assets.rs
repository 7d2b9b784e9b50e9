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
    "icons.svg",
    "index.html",
    "inspector.css",
    "inspector.js",
    "layout.css",
    "main.js",
    "notices.js",
    "phases.js",
    "plots.js",
    "rasterizer.js",
    "reloads.js",
    "replay-bar.js",
    "shape.js",
    "shapes.js",
    "sound.js",
    "stage.js",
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
