//! Checks a server of foldout's own config.

use super::finding::{Fault, Finding};
use super::redaction::Redaction;
use super::target::Target;
use super::trial::Trials;
use crate::app::App;
use crate::config::ServerConfig;

pub async fn check(app: &App, trials: &Trials, name: &str, server: &ServerConfig) -> Finding {
    let part = format!("server {name}");
    if !server.is_enabled() {
        return Finding::sound(&part, "disabled");
    }
    if let Err(error) = app.config.server(name) {
        return Finding::faulty(
            &part,
            Fault::new(error, "set that variable, or write its value in the config"),
        );
    }
    Finding::new(&part, try_out(app, trials, name).await)
}

async fn try_out(app: &App, trials: &Trials, name: &str) -> Result<String, Fault> {
    let holder = format!("`servers.{name}`");
    let target =
        Target::configured(app, name).map_err(|error| Fault::new(error, format!("correct {holder}")))?;
    let _turn = trials.turn_of(&target).await;
    let listed = trials.run(&target, "foldout", &Redaction::new(&app.config, [&target])).await;
    let listed = listed.map_err(|reason| Fault::new(reason, target.fix(&holder)))?;
    Ok(listed.summary() + &listed.note_on_speed())
}
