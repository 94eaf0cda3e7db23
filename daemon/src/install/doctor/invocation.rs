//! What a client would start or reach for an entry: in its directory, with its environment, and with the
//! references in the entry filled in.

use std::path::Path;

use foldout_mcp::Program;
use serde_json::Value;

use super::target::{Remote, Target};
use crate::clients::{References, Start};
use crate::install::setup::{Entry, entry, is_public};
use crate::servers;

/// A client at work in one directory.
pub struct Invocation<'a> {
    pub start: &'a Start,
    pub directory: &'a Path,
}

/// The error says why only the client can start it.
type Filled<T> = Result<T, String>;

impl Invocation<'_> {
    pub fn target(&self, entry: &Entry) -> Filled<Target> {
        if entry::is_sandboxed(entry) {
            return Err("it belongs in the client's sandbox".to_owned());
        }
        match (entry::command(entry), entry::url(entry)) {
            (Some(command), _) => self.program(entry, command).map(Target::Program),
            (None, Some(url)) => self.remote(entry, url).map(Target::Remote),
            (None, None) => Err("it has neither a command nor a URL".to_owned()),
        }
    }

    fn program(&self, entry: &Entry, command: &str) -> Filled<Program> {
        let args = entry::args(entry).iter().map(|arg| self.path(&text_of(arg)));
        let cwd = entry.get("cwd").and_then(Value::as_str).filter(|_| self.start.follows_cwd);
        let cwd = cwd.map(|cwd| self.path(cwd)).transpose()?;
        let mut env = self.variables_of_file(entry)?;
        env.extend(self.members(entry, "env")?);
        Ok(Program {
            command: self.path(command)?,
            args: args.collect::<Filled<_>>()?,
            env,
            hidden_env: self.withheld(entry),
            cwd: Some(cwd.map_or_else(|| self.directory.to_owned(), |cwd| self.directory.join(cwd))),
        })
    }

    fn variables_of_file(&self, entry: &Entry) -> Filled<Vec<(String, String)>> {
        let is_editor = self.start.references == References::Editor;
        let file = entry.get("envFile").and_then(Value::as_str).filter(|_| is_editor);
        let Some(file) = file else { return Ok(Vec::new()) };
        servers::read_env_file(&self.directory.join(self.path(file)?)).map_err(|error| format!("{error:#}"))
    }

    /// The variables of this process that the client would not pass on.
    fn withheld(&self, entry: &Entry) -> Vec<String> {
        let named = entry.get("env_vars").and_then(Value::as_array).into_iter().flatten();
        // Codex takes a name, or a table with one.
        let named: Vec<_> = named.filter_map(|item| item.as_str().or(item["name"].as_str())).collect();
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        names.filter(|name| !self.start.passes_on(name, &named)).collect()
    }

    fn remote(&self, entry: &Entry, url: &str) -> Filled<Remote> {
        let mut headers = self.members(entry, "headers")?;
        headers.extend(self.members(entry, "http_headers")?);
        for (header, variable) in self.members(entry, "env_http_headers")? {
            headers.extend(std::env::var(variable).ok().map(|value| (header, value)));
        }
        let url = self.text(url)?;
        let text_at = |key| entry.get(key).and_then(Value::as_str).map(str::to_owned);
        Ok(Remote {
            login_name: if is_public(&url) { url.clone() } else { "<its URL>".to_owned() },
            url,
            headers,
            bearer_token_env_var: text_at("bearer_token_env_var"),
            transport: text_at("type"),
        })
    }

    /// The map under `key`, with its values filled in.
    fn members(&self, entry: &Entry, key: &str) -> Filled<Vec<(String, String)>> {
        let members = entry.get(key).and_then(Value::as_object).into_iter().flatten();
        let members = members.filter(|(_, value)| !value.is_null());
        members.map(|(name, value)| Ok((name.clone(), self.text(&text_of(value))?))).collect()
    }

    fn text(&self, text: &str) -> Filled<String> {
        self.start.expand(text, self.directory).map_err(only_the_client_knows)
    }

    fn path(&self, text: &str) -> Filled<String> {
        self.start.expand_path(text, self.directory).map_err(only_the_client_knows)
    }
}

fn only_the_client_knows(reference: String) -> String {
    format!("only the client can fill in `{reference}`")
}

/// A number or a boolean as it is written.
fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
