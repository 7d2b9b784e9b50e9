//! Middleware that logs each request and notification, with its method, duration and outcome.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Instant;

use tower::Service;
use tower_lsp_server::jsonrpc::{Request, Response};
use tracing::{Instrument, debug, field, info, info_span};

pub(crate) struct LogRequests<S>(pub(crate) S);

impl<S> Service<Request> for LogRequests<S>
where
    S: Service<Request, Response = Option<Response>, Future: Send + 'static, Error: Send + 'static>,
{
    type Response = Option<Response>;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<Option<Response>, S::Error>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let id = request.id().map(field::display);
        let span = info_span!("message", method = request.method(), id);
        let (started, reply) = (Instant::now(), self.0.call(request));
        let logged = async move {
            let response = reply.await?;
            let elapsed = started.elapsed();
            match response.as_ref().map(Response::error) {
                None => debug!(?elapsed, "handled a notification"),
                Some(None) => info!(?elapsed, "answered a request"),
                Some(Some(error)) => info!(?elapsed, %error, "a request failed"),
            }
            Ok(response)
        };
        Box::pin(logged.instrument(span))
    }
}
