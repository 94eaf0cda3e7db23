//! Keeps secrets out of what is stored.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::Environment;

const HIDDEN: &str = "***";
/// Shorter values would match ordinary words.
const SHORTEST_KNOWN: usize = 8;

/// Names under which secrets go, in lowercase and without separators.
const SECRET_ENDINGS: [&str; 20] = [
    "password",
    "passwords",
    "passwd",
    "passphrase",
    "secret",
    "secrets",
    "token",
    "apikey",
    "apikeys",
    "accesskey",
    "privatekey",
    "secretkey",
    "signingkey",
    "credential",
    "credentials",
    "authorization",
    "cookie",
    "cookies",
    "signature",
    "connectionstring",
];
const SECRET_LAST_WORDS: [&str; 8] = ["auth", "pass", "pwd", "pat", "jwt", "otp", "dsn", "bearer"];

/// Secrets that show what they are. What is in a group named `keep…` stays.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x)
          -----BEGIN[A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*-----(?s:.*?)(?:-----END[A-Z\ ]*-----|\z)
        | (?P<keep_scheme>(?-u:\b)(?:[Bb]earer|Basic)\ +)[A-Za-z0-9._~+/=-]{12,}
        | (?P<keep_user>://[^\s/:@]*:)[^\s/]+(?P<keep_at>@)
        | (?-u:\b)(?:[sr]k[-_]|csk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|nvapi-|hf_|npm_|AIza)[A-Za-z0-9_-]{12,}
        | (?-u:\b)A[KS]IA[A-Z0-9]{16}
        | (?-u:\b)eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}(?:\.[A-Za-z0-9_-]*)?
        ",
    )
});

/// A name and what leads to its value: `name=`, `"name": `, `--name `, or an outline's `name — `.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"--(?P<flag>[A-Za-z][A-Za-z0-9_-]*)[ =]|(?P<name>[A-Za-z][A-Za-z0-9_-]*)\\?["']?[ \t]*[:=—][ \t]*"#,
    )
});

/// The value at the start of a text.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"^(?:\\".*?(?:\\"|$)|"(?:[^"\\]|\\.)*"?|'[^']*'?|(?:(?:[Bb]earer|Basic|[Tt]oken) +)?[^\s&"']+)"#)
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Hides secrets: by the name they go under, by their shape, and by their known values.
pub struct Mask {
    /// Longest first, in case one holds another.
    known: Vec<String>,
}

impl Mask {
    /// Learns the values of those variables and `settings`, such as headers, whose names mark them as secrets.
    pub fn new<'a>(environment: &'a Environment, settings: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let settings = environment.variables().chain(settings);
        // Among settings, unlike among a tool's arguments, a `key` is nearly always a secret one.
        let is_secret = |name: &str| name != "PWD" && (is_secret_name(name) || last_word(name) == "key");
        let values = settings.filter(|(name, _)| is_secret(name)).map(|(_, value)| value.trim());
        // A header's value may turn up without its scheme.
        let forms = values.flat_map(|value| [value, value.rsplit(' ').next().unwrap_or(value)]);
        let mut known: Vec<_> =
            forms.filter(|form| form.len() >= SHORTEST_KNOWN).map(str::to_owned).collect();
        known.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self { known }
    }

    /// Masks JSON text, or any text if it does not parse.
    pub fn json(&self, text: &str) -> String {
        let Ok(mut value) = serde_json::from_str(text) else { return self.text(text) };
        self.value(&mut value);
        value.to_string()
    }

    fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => {
                let mut follows_secret_flag = false;
                for item in items {
                    let is_flag = |text: &str| text.starts_with("--") && is_secret_name(text);
                    let is_secret_flag = item.as_str().is_some_and(is_flag);
                    self.hide_or_mask(item, follows_secret_flag);
                    follows_secret_flag = is_secret_flag;
                }
            }
            Value::Object(fields) => {
                let label = fields.get("name").or(fields.get("key")).and_then(Value::as_str);
                let is_secret_pair = label.is_some_and(is_secret_name);
                for (name, value) in fields {
                    self.hide_or_mask(value, is_secret_name(name) || (is_secret_pair && name == "value"));
                }
            }
            _ => {}
        }
    }

    fn hide_or_mask(&self, value: &mut Value, is_secret: bool) {
        if is_secret { *value = HIDDEN.into() } else { self.value(value) }
    }

    /// Masks any text.
    pub fn text(&self, text: &str) -> String {
        let text = self.known.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN));
        let text = SHAPES.replace_all(&text, |found: &Captures| {
            let kept = |name| found.name(name).map_or("", |part| part.as_str());
            [kept("keep_scheme"), kept("keep_user"), HIDDEN, kept("keep_at")].concat()
        });
        hide_named_values(&text)
    }
}

fn hide_named_values(mut rest: &str) -> String {
    let mut masked = String::with_capacity(rest.len());
    while let Some(found) = NAME.captures(rest) {
        let (head, tail) = rest.split_at(found.get_match().end());
        masked.push_str(head);
        rest = tail;
        let name = found.name("flag").or(found.name("name")).map_or("", |name| name.as_str());
        let is_secret = is_secret_name(name) || name.ends_with("_KEY");
        if let Some(value) = is_secret.then(|| VALUE.find(tail)).flatten() {
            masked.push_str(HIDDEN);
            rest = &tail[value.end()..];
        }
    }
    masked + rest
}

fn is_secret_name(name: &str) -> bool {
    let plain: String = name.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
    SECRET_ENDINGS.iter().any(|ending| plain.ends_with(ending))
        || SECRET_LAST_WORDS.contains(&&*last_word(name))
}

fn last_word(name: &str) -> String {
    name.rsplit(['_', '-', '.']).next().unwrap_or(name).to_lowercase()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn mask() -> Mask {
        let environment = Environment::with(&[("X_KEY", "planted-value"), ("PWD", "/home/work")], None);
        Mask::new(&environment, [("Authorization", "Bearer in-a-header")].into_iter())
    }

    #[test]
    fn secrets_in_text_are_hidden() {
        for (text, wanted) in [
            ("a planted-value, in-a-header", "a ***, ***"),
            ("curl -H 'Authorization: Bearer abc' x", "curl -H 'Authorization: ***' x"),
            ("postgres://app:p@ss@db/x", "postgres://app:***@db/x"),
            ("http://h/?q=1&access_token=abc&r=2", "http://h/?q=1&access_token=***&r=2"),
            ("DB_PASS='a b' STRIPE_KEY=c run --api-key d", "DB_PASS=*** STRIPE_KEY=*** run --api-key ***"),
            (r#"{"password": "a \" b", "n": 1}"#, r#"{"password": ***, "n": 1}"#),
            (r#"[1] client_secret — "abc""#, "[1] client_secret — ***"),
            ("use ghp_0123456789abcdefghij now", "use *** now"),
            ("-----BEGIN RSA PRIVATE KEY-----\ncut off", "***"),
        ] {
            assert_eq!(mask().text(text), wanted);
        }
    }

    #[test]
    fn secrets_in_arguments_are_hidden_at_any_depth() {
        let arguments = |secret: Value| {
            json!({
                "db": {"credentials": secret},
                "headers": [{"name": "X-Api-Key", "value": secret}],
                "argv": ["--token", secret, "push"],
            })
        };
        let masked = mask().json(&arguments(json!({"any": 1})).to_string());
        assert_eq!(masked, arguments(json!("***")).to_string());
    }

    #[test]
    fn ordinary_arguments_stay() {
        let arguments = json!({
            "path": "/home/work/task-0123456789abcdef", "key": "PROJ-1", "max_tokens": 5, "author": "é",
            "url": "http://127.0.0.1:80/a?b=c", "text": "Basic set-up: the token is in a file",
        });
        assert_eq!(mask().json(&arguments.to_string()), arguments.to_string());
    }
}
