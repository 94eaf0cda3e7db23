//! `foldout connect`.

use std::sync::Arc;

use anyhow::bail;
use foldout_base::suggest::did_you_mean;

use crate::app::App;
use crate::connect;

#[derive(clap::Args)]
pub struct Args {
    /// A name under `servers` in the config [default: all of them, merged]
    server: Option<String>,
}

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    if let Some(name) = args.server.as_ref().filter(|name| !app.config.servers.contains_key(*name)) {
        let hint = did_you_mean(name, app.config.servers.keys().map(String::as_str));
        bail!("there is no server `{name}` in {}{hint}", app.paths.config.display());
    }
    connect::run(app, args.server.as_deref()).await
}
