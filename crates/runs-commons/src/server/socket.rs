//! One client's WebSocket. The engine would keep the last value of a repeated key, and has no hook
//! for a message's text. So each message is checked here, and passed on through a socket in memory.

use std::future::pending;
use std::net::SocketAddr;

use async_wsocket::futures_util::future::join;
use async_wsocket::futures_util::{SinkExt, StreamExt};
use nostr_relay_builder::LocalRelay as Engine;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Mutex;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::Role;

const BUFFER_BYTES: usize = 1 << 16;

/// Serves until the engine has ended the connection, which it does once the client has.
pub(super) async fn serve(
    client: impl AsyncRead + AsyncWrite + Unpin,
    engine: &Engine,
    peer: SocketAddr,
) -> Result<(), String> {
    let (our_end, engines_end) = tokio::io::duplex(BUFFER_BYTES);
    let (to_client, mut from_client) =
        WebSocketStream::from_raw_socket(client, Role::Server, None).await.split();
    let (mut to_engine, mut from_engine) =
        WebSocketStream::from_raw_socket(our_end, Role::Client, None).await.split();
    let to_client = Mutex::new(to_client);
    // What a client sent before it left is still handled, so a failure to answer ends nothing.
    let answer = async |message| _ = to_client.lock().await.send(message).await;

    let requests = async {
        while let Some(Ok(message)) = from_client.next().await {
            if let Message::Text(text) = &message
                && let Some(error) = runs_files::json::find_repeated_key(text.as_bytes())
            {
                let notice = json!(["NOTICE", format!("invalid: {error}")]);
                answer(Message::text(notice.to_string())).await;
            } else if message.is_text() || message.is_binary() {
                _ = to_engine.send(message).await;
            }
        }
        _ = to_engine.close().await;
        pending().await
    };
    let answers = async {
        while let Some(Ok(message @ Message::Text(_))) = from_engine.next().await {
            answer(message).await;
        }
    };
    let served = async {
        engine.take_connection(engines_end, peer).await.map_err(|error| error.to_string())
    };
    tokio::select! {
        (outcome, ()) = join(served, answers) => outcome,
        never = requests => never,
    }
}
