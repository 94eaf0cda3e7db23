//! The `--owner` flag of the commands that look into the store.

use anyhow::bail;
use foldout_base::suggest::did_you_mean;

use crate::app::{App, LOCAL_OWNER, token_owner};

#[derive(clap::Args)]
pub struct OwnerArg {
    /// The name of one of the config's `tokens` [default: this user's `wrap`, shell and generated token]
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
}

impl OwnerArg {
    pub fn resolve(&self, app: &App) -> anyhow::Result<String> {
        let Some(name) = &self.owner else { return Ok(LOCAL_OWNER.to_owned()) };
        let tokens = &app.config.tokens;
        if !tokens.contains_key(name) {
            let hint = did_you_mean(name, tokens.keys().map(String::as_str));
            bail!("there is no token `{name}` under `tokens` in the config{hint}");
        }
        Ok(token_owner(name))
    }
}
