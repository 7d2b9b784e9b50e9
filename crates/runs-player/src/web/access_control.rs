//! Access control, which admits only the player's own page.
//!
//! Any site in the browser can send requests to loopback. The secret keeps out those that were not
//! given the URL. Checking `Origin` prevents cross-site requests, and checking `Host` prevents DNS
//! rebinding.

use std::io;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use runs_live::Secret;

const HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
    ),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
];

#[derive(Clone)]
pub(super) struct AccessControl {
    port: u16,
    secret: Secret,
}

impl AccessControl {
    pub(super) fn new(port: u16) -> io::Result<AccessControl> {
        Ok(AccessControl { port, secret: Secret::generate()? })
    }

    pub(super) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret.expose())
    }

    fn reason_to_refuse(&self, request: &Request) -> Option<&'static str> {
        let text = |name| request.headers().get(name).map(|it| it.to_str().unwrap_or_default());
        let player = text(header::HOST).unwrap_or_default();
        // A browser leaves out the origin of a plain visit, but never that of a socket.
        let is_own_page = match text(header::ORIGIN) {
            Some(origin) => origin.strip_prefix("http://") == Some(player),
            None => text(header::UPGRADE).is_none(),
        };
        let secret = request.uri().path().split('/').nth(1).unwrap_or_default();
        // Any port will do, since a tunnel from another machine may have its own.
        if !matches!(player.split(':').next(), Some("127.0.0.1" | "localhost")) {
            Some("The player answers only as 127.0.0.1 or localhost.")
        } else if !is_own_page {
            Some("The player answers only its own page.")
        } else if !self.secret.matches(secret.as_bytes()) {
            Some("Open the address that `runs play` printed. It is new each time.")
        } else {
            None
        }
    }
}

pub(super) async fn check(
    State(access): State<AccessControl>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match access.reason_to_refuse(&request) {
        Some(reason) => {
            tracing::info!(reason, "refused a request");
            (StatusCode::FORBIDDEN, reason).into_response()
        }
        None => next.run(request).await,
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
