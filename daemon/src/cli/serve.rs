//! `foldout serve`.

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Context;

use crate::app::App;
use crate::{http, platform};

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on [default: `listen` in the config, or 127.0.0.1:7411]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// A client has started it, and not the user
    #[arg(long, hide = true)]
    on_demand: bool,
}

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    platform::program::restore_name();
    let address = args.listen.as_deref().unwrap_or(&app.config.listen);
    let listener = match platform::activated_listener().context("cannot take the socket from systemd")? {
        Some(listener) => listener,
        None => TcpListener::bind(address).with_context(|| {
            format!("cannot listen on {address} (if a daemon already runs there, stop it or give another --listen)")
        })?,
    };
    http::run(app, listener, args.on_demand).await
}

/// `foldout start-daemon`.
pub fn start(app: &App, args: &Args) -> anyhow::Result<()> {
    http::startup::launch(app, args.listen.as_deref().unwrap_or(&app.config.listen))
}
