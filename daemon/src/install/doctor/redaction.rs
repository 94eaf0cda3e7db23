//! Keeps secrets out of what servers and errors are quoted as saying.

use std::cmp::Reverse;

use foldout_analysis::narrative::Mask;
use serde_json::{Value, json};
use url::Url;

use super::target::Target;
use crate::config::Config;
use crate::install::setup::is_public;
use crate::journal;

/// Shorter values, such as `1`, would match all over a message.
const SHORTEST_VALUE: usize = 5;

pub struct Redaction {
    mask: Mask,
    /// Longest first, in case one holds another.
    values: Vec<String>,
}

impl Redaction {
    /// Hides what records hide, and also whatever `targets` are given that could be a secret: a variable's
    /// name does not always tell.
    pub fn new<'a>(config: &Config, targets: impl IntoIterator<Item = &'a Target>) -> Self {
        let mask = journal::mask(config);
        let given: Vec<_> = targets.into_iter().flat_map(|target| given_to(target, &mask)).collect();
        // A header's value may turn up without its name or scheme.
        let last_words =
            given.iter().flat_map(|value| value.lines()).filter_map(|line| line.rsplit(' ').next());
        let mut values: Vec<_> = last_words.map(str::to_owned).chain(given.iter().cloned()).collect();
        values.retain(|value| value.len() >= SHORTEST_VALUE);
        values.sort_by_key(|value| Reverse(value.len()));
        Self { mask, values }
    }

    pub fn apply(&self, text: &str) -> String {
        let text = self.values.iter().fold(text.to_owned(), |text, value| text.replace(value, "***"));
        self.mask.text(&text)
    }
}

fn given_to(target: &Target, mask: &Mask) -> Vec<String> {
    match target {
        Target::Program(program) => {
            let variables = program.env.iter().map(|(_, value)| value.clone());
            let variables = variables.filter(|value| !std::path::Path::new(value).exists());
            variables.chain(secret_arguments(&program.args, mask)).collect()
        }
        Target::Remote(remote) => {
            let headers = remote.headers.iter().map(|(_, value)| value.clone());
            let token = remote.bearer_token_env_var.as_ref().and_then(|name| std::env::var(name).ok());
            headers.chain(token).chain(url_secrets(&remote.url)).collect()
        }
    }
}

fn secret_arguments(args: &[String], mask: &Mask) -> Vec<String> {
    let masked: Value = serde_json::from_str(&mask.json(&json!(args).to_string())).unwrap_or_default();
    let secret = args.iter().enumerate().filter(|(index, arg)| masked[index] != **arg).map(|(_, arg)| arg);
    // The value of `--key=value` may turn up alone.
    let values = secret.map(|arg| arg.split_once('=').map_or(arg.as_str(), |(_, value)| value));
    values.map(str::to_owned).chain(args.iter().flat_map(|arg| url_secrets(arg))).collect()
}

/// The user, the password, the values of the query, and a path that may have a key in it.
fn url_secrets(url: &str) -> Vec<String> {
    let Some(url) = Url::parse(url).ok().filter(|parsed| parsed.has_host() && !is_public(url)) else {
        return Vec::new();
    };
    let credentials = [url.username(), url.password().unwrap_or_default(), url.path()].map(str::to_owned);
    url.query_pairs().map(|(_, value)| value.into_owned()).chain(credentials).collect()
}
