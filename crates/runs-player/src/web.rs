//! The HTTP server for the page and its socket, on loopback.

mod access_control;
mod assets;
mod socket;

use std::io;
use std::net::Ipv4Addr;

use axum::Router;
use axum::extract::Path;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use tokio::net::TcpListener;

use self::access_control::AccessControl;
use crate::Player;

/// It needs a tokio runtime whose threads have [`runs_workspace::stack_bytes`] of stack.
pub struct Server {
    listener: TcpListener,
    access: AccessControl,
}

impl Server {
    /// Port 0 means any that is free.
    pub async fn bind(port: u16) -> io::Result<Server> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let port = listener.local_addr()?.port();
        let access = AccessControl::new(port)?;
        tracing::info!(port, "serving the page");
        Ok(Server { listener, access })
    }

    /// Whoever has it can drive the game.
    pub fn url(&self) -> String {
        self.access.url()
    }

    /// Goes on until it is dropped.
    pub async fn serve(self, player: Player) -> io::Result<()> {
        let file = async |Path((_, name)): Path<(String, String)>| assets::file(&name);
        let routes = Router::new()
            .route("/{secret}/", get(async || assets::file("index.html")))
            .route("/{secret}/socket", get(socket::open))
            .route("/{secret}/{*file}", get(file))
            .layer(from_fn_with_state(self.access, access_control::check))
            .with_state(player);
        // Frames and key presses are small, and must not wait to be sent with others.
        let listener =
            axum::serve::ListenerExt::tap_io(self.listener, |it| _ = it.set_nodelay(true));
        axum::serve(listener, routes).await
    }
}
