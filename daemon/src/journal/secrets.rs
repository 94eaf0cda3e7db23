//! Keeps secrets out of records.

use foldout_analysis::narrative::{Environment, Mask};
use foldout_llm::Secret;

use crate::config::Config;

/// Hides secrets in arguments and results, those of the config and the environment among them.
pub fn mask(config: &Config) -> Mask {
    let variables = config.servers.values().flat_map(|server| &server.env);
    let variables = variables.map(|(name, value)| (name.as_str(), value.as_str()));
    let headers = config.servers.values().flat_map(|server| server.headers.values());
    let key = config.llm.api_key.as_ref().map(Secret::expose);
    let secrets = headers.chain(config.tokens.values()).map(String::as_str).chain(key);
    // The mask goes by names, and these are secret whatever they are called.
    let secrets = secrets.map(|secret| ("secret", secret));
    Mask::new(&Environment::of_process(), variables.chain(secrets))
}
