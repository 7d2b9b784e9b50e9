//! `runs relay`: a relay on the loopback interface, which stores what it is sent.

mod event_log;
mod socket;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use hyper::body::Incoming;
use hyper::header::{
    ACCESS_CONTROL_ALLOW_ORIGIN, CONNECTION, CONTENT_TYPE, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY,
    UPGRADE,
};
use hyper::server::conn::http1;
use hyper::{Request, Response, StatusCode, http};
use hyper_util::rt::TokioIo;
use nostr_relay_builder::builder::RateLimit;
use nostr_relay_builder::{LocalRelay as Engine, RelayBuilder};
use runs_release::FileError;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tracing::info;

use self::event_log::EventLog;
use crate::{Error, Result};

/// A relay that is bound to its port, and answers once [`LocalRelay::serve`] is called.
pub struct LocalRelay {
    pub address: SocketAddr,
    listener: TcpListener,
    engine: Engine,
    runtime: Runtime,
}

impl LocalRelay {
    /// Port 0 takes any that is free.
    pub fn open(folder: &Path, port: u16) -> Result<LocalRelay> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let path = folder.join("events.jsonl");
        let log = runtime.block_on(EventLog::open(&path)).map_err(FileError::at("open", &path))?;
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, port)));
        let listener = listener.map_err(|error| {
            Error::Unavailable(format!("cannot listen on port {port}: {error}"))
        })?;
        let unlimited = RateLimit { notes_per_minute: 10_000_000, ..RateLimit::default() };
        let builder = RelayBuilder::default().database(log.database.clone()).rate_limit(unlimited);
        let engine = Engine::new(builder.write_policy(log));
        Ok(LocalRelay { address: listener.local_addr()?, listener, engine, runtime })
    }

    /// Serves until the process ends.
    pub fn serve(self) -> Result<()> {
        info!(address = %self.address, "listening");
        self.runtime.block_on(async {
            loop {
                let (stream, peer) = self.listener.accept().await?;
                _ = stream.set_nodelay(true);
                let engine = self.engine.clone();
                let service = hyper::service::service_fn(move |request| {
                    std::future::ready(respond(request, engine.clone(), peer))
                });
                let connection =
                    http1::Builder::new().serve_connection(TokioIo::new(stream), service);
                tokio::spawn(connection.with_upgrades());
            }
        })
    }
}

/// A WebSocket goes to the engine. Anything else gets the relay's description, as in NIP-11.
fn respond(
    request: Request<Incoming>,
    engine: Engine,
    peer: SocketAddr,
) -> http::Result<Response<String>> {
    let Some(key) = request.headers().get(SEC_WEBSOCKET_KEY) else {
        let description = json!({
            "name": "runs relay",
            "description": "A relay for one machine",
            "version": env!("CARGO_PKG_VERSION"),
            "supported_nips": [1, 9, 11],
        });
        let response = Response::builder().header(CONTENT_TYPE, "application/nostr+json");
        return response.header(ACCESS_CONTROL_ALLOW_ORIGIN, "*").body(description.to_string());
    };
    let response = Response::builder()
        .status(StatusCode::SWITCHING_PROTOCOLS)
        .header(CONNECTION, "Upgrade")
        .header(UPGRADE, "websocket")
        .header(SEC_WEBSOCKET_ACCEPT, derive_accept_key(key.as_bytes()));
    tokio::spawn(async move {
        if let Ok(socket) = hyper::upgrade::on(request).await {
            info!(%peer, "client connected");
            // A client that breaks off or sends garbage loses only its own connection.
            let error = socket::serve(TokioIo::new(socket), &engine, peer).await.err();
            info!(%peer, error = error.map(tracing::field::display), "client disconnected");
        }
    });
    response.body(String::new())
}
