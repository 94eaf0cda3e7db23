//! The command that gets a token with more scopes.

use indexmap::IndexSet;
use url::Url;

use super::Tokens;
use super::grant::{ClientKind, Registration};

/// What the user should do about a server that wants the `needed` scopes, which have spaces between them.
///
/// `hint` is the advice for a 401. If that has a login command in backticks, this is the same command with
/// the choices of the last login, the scopes that it had, and the new ones.
pub async fn login_advice(hint: &str, tokens: Option<&Tokens>, needed: &str) -> String {
    let command = hint.split('`').find(|part| part.starts_with("foldout login "));
    let Some((command, tokens)) = command.zip(tokens) else { return hint.to_owned() };
    let grant = tokens.grant().await;
    let registration = grant.as_ref().map(|grant| &grant.registration);
    let held = grant.iter().flat_map(|grant| [&grant.registration.scopes, &grant.credentials.granted_scopes]);
    let scopes: IndexSet<&str> =
        held.flatten().map(String::as_str).chain(needed.split_whitespace()).collect();

    let mut options: Vec<_> = scopes.into_iter().map(|scope| option("--scope", scope)).collect();
    options.extend(registration.map(client_options).unwrap_or_default());
    let words: String = options.iter().flatten().map(|option| format!(" {option}")).collect();
    let mut advice = format!("run `{command}{words}`");
    if registration
        .is_some_and(|client| kind_of(client) == ClientKind::Given && client.client_secret.is_some())
    {
        advice += " with FOLDOUT_CLIENT_SECRET set";
    }
    if options.contains(&None) {
        advice += " (this leaves out values that cannot safely be written in a command)";
    }
    if needed.trim().is_empty() {
        advice += ", and add --scope for what is missing, which the server does not name";
    }
    advice
}

fn client_options(registration: &Registration) -> Vec<Option<String>> {
    let mut options = Vec::new();
    let flag = match kind_of(registration) {
        ClientKind::Given => Some("--client-id"),
        ClientKind::Document => Some("--client-metadata-url"),
        ClientKind::Dynamic => None,
    };
    if let Some(flag) = flag {
        options.push(option(flag, &registration.client_id));
        let port = Url::parse(&registration.redirect_uri).ok().and_then(|url| url.port());
        options.extend(port.map(|port| Some(format!("--port {port}"))));
    }
    if registration.private_issuer {
        options.push(Some("--private-issuer".to_owned()));
    }
    options
}

fn kind_of(registration: &Registration) -> ClientKind {
    let could_register = registration.metadata.registration_endpoint.is_some();
    registration.client_kind.unwrap_or(if could_register { ClientKind::Dynamic } else { ClientKind::Given })
}

/// `flag` with `value`, which no shell takes for anything but text. `None` if that cannot be ensured.
fn option(flag: &str, value: &str) -> Option<String> {
    let separator = if value.starts_with('-') { '=' } else { ' ' };
    if value.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/+".contains(c)) {
        return Some(format!("{flag}{separator}{value}"));
    }
    // A backtick would end the command in the message, and shells differ on a backslash in quotes. The
    // shells of Windows share no way of quoting.
    let can_be_quoted = cfg!(unix) && value.chars().all(|c| c.is_ascii_graphic() && !"`\\\"".contains(c));
    can_be_quoted.then(|| format!("{flag}{separator}'{}'", value.replace('\'', r"'\''")))
}
