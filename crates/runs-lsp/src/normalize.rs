//! Normalizes messages that real clients send, and that the protocol library would reject or leave
//! unanswered.

use std::future::ready;
use std::pin::Pin;
use std::task::{Context, Poll};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};
use tower::Service;
use tower_lsp_server::jsonrpc::{Error, Request, Response};
use tower_lsp_server::ls_types::Uri;

use crate::input::REFUSED_METHOD;

/// What RFC 3986 does not allow in a path, but for `%`.
const NOT_IN_A_PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// Middleware that normalizes each message.
pub(crate) struct NormalizeRequests<S>(pub(crate) S);

type Reply<E> = Pin<Box<dyn Future<Output = Result<Option<Response>, E>> + Send>>;

impl<S> Service<Request> for NormalizeRequests<S>
where
    S: Service<Request, Response = Option<Response>, Future: Send + 'static, Error: Send + 'static>,
{
    type Response = Option<Response>;
    type Error = S::Error;
    type Future = Reply<S::Error>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let (method, id, mut params) = request.into_parts();
        if let Some(id) = id.clone().filter(|_| method.starts_with("$/")) {
            let refusal = params.filter(|_| method == REFUSED_METHOD);
            let error = refusal.and_then(|error| serde_json::from_value(error).ok());
            let response = Response::from_error(id, error.unwrap_or_else(Error::method_not_found));
            return Box::pin(ready(Ok(Some(response))));
        }
        match &*method {
            "shutdown" | "exit" => params = None,
            "initialized" => params = Some(json!({})),
            _ => params.iter_mut().for_each(normalize_uris),
        }
        let mut request = Request::build(method);
        if let Some(id) = id {
            request = request.id(id);
        }
        if let Some(params) = params {
            request = request.params(params);
        }
        Box::pin(self.0.call(request.finish()))
    }
}

/// Reads a URI in which some characters may have been left unencoded, as Helix leaves `[` and `|`.
pub(crate) fn parse_uri(written: &str) -> Option<Uri> {
    // A file has no query or fragment, so there `?` and `#` are part of its name.
    let is_file = written.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:"));
    let is_misleading = is_file && written.contains(['?', '#']);
    written.parse().ok().filter(|_| !is_misleading).or_else(|| encoded(written).parse().ok())
}

fn encoded(written: &str) -> String {
    let mut parts = written.split('%');
    let first = utf8_percent_encode(parts.next().unwrap_or_default(), NOT_IN_A_PATH).to_string();
    parts.fold(first, |text, part| {
        let is_escape = part.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
        let percent = if is_escape { "%" } else { "%25" };
        format!("{text}{percent}{}", utf8_percent_encode(part, NOT_IN_A_PATH))
    })
}

fn normalize_uris(value: &mut Value) {
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(normalize_uris),
        Value::Object(object) => {
            for (key, value) in object {
                let is_uri = key == "uri" || key.ends_with("Uri");
                match value.as_str().filter(|_| is_uri).and_then(parse_uri) {
                    Some(uri) => *value = uri.as_str().into(),
                    None => normalize_uris(value),
                }
            }
        }
        _ => {}
    }
}
