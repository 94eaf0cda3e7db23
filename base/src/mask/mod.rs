//! Keeps secrets out of what is stored or shown.
//!
//! ```
//! use foldout_base::mask::Mask;
//!
//! let mask = Mask::new([("DEPLOY_TOKEN", "opaque-value"), ("LANG", "en_GB.UTF-8")]);
//! assert_eq!(mask.text("sent opaque-value with password=abc"), "sent *** with password=***");
//! assert_eq!(mask.json(r#"{"apiKey": 1, "n": 2}"#), r#"{"apiKey":"***","n":2}"#);
//! ```

mod command;
mod programs;
mod shell;

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use self::command::Command;

const HIDDEN: &str = "***";
/// Shorter values would match ordinary words.
const SHORTEST_KNOWN: usize = 8;

/// Names under which secrets go, in lowercase and without separators.
const SECRET_ENDINGS: [&str; 26] = [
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
    "accountkey",
    "sshpass",
    "storepass",
    "keypass",
    "requirepass",
    "masterauth",
];
const SECRET_LAST_WORDS: [&str; 8] = ["auth", "pass", "pwd", "pat", "jwt", "otp", "dsn", "bearer"];
/// The fields in which tools take a program, and those in which they take its arguments.
const PROGRAM_FIELDS: [&str; 4] = ["command", "cmd", "program", "executable"];
const ARGUMENT_FIELDS: [&str; 3] = ["args", "arguments", "argv"];

/// Secrets that are known by their shape. The text in a group named `keep…` is not hidden.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x)
          -----BEGIN[A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*-----(?s:.*?)(?:-----END[A-Z\ ]*-----|\z)
        | (?P<keep_scheme>(?-u:\b)(?:[Bb]earer|Basic)\ +)[A-Za-z0-9._~+/=-]{12,}
        | (?P<keep_user>://[^\s/:@]*:)(?:[^\s/]+|[0-9]*[A-Za-z+][A-Za-z0-9+/=]*)(?P<keep_at>@)
        | (?P<keep_slashes>://)[A-Za-z0-9_-]{20,}(?P<keep_host>@)
        | (?P<keep_login>(?-u:\b)[A-Za-z0-9_]+:)[^\s/]+(?P<keep_socket>@(?:tcp|unix)\()
        | (?P<keep_signature>(?:(?-u:\b)|\\u0026)(?:[Ss]ig|hmac)=)[A-Za-z0-9%+/=_.~-]+
        | (?P<keep_parameter>[?&](?:key|code)=)[A-Za-z0-9%+/=_.~-]{16,}
        | (?-u:\b)(?:[sr]k[-_]|csk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|nvapi-|hf_|npm_|AIza)[A-Za-z0-9_-]{12,}
        | (?-u:\b)A[KS]IA[A-Z0-9]{16}
        | (?-u:\b)eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}(?:\.[A-Za-z0-9_-]*)?
        ",
    )
});

/// What takes the place of a match of [`SHAPES`].
const SHAPE_HIDDEN: &str = "${keep_scheme}${keep_user}${keep_slashes}${keep_login}${keep_signature}\
    ${keep_parameter}***${keep_at}${keep_host}${keep_socket}";

/// A name and what leads to its value: `name=`, `"name": `, `--name `, `-name `, or an outline's `name — `.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?:--|(?-u:\B)-)(?P<flag>[A-Za-z][A-Za-z0-9_-]*)(?:=|[ \t]+(?:[:=—][ \t]*)?)|(?P<name>[A-Za-z][A-Za-z0-9_-]*)\\?["']?[ \t]*[:=—][ \t]*"#,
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
    /// Learns the values of those `settings`, such as environment variables and headers, whose names mark
    /// them as secrets.
    pub fn new<'a>(settings: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let secrets = settings.into_iter().filter(|(name, _)| is_secret_setting(name));
        let values = secrets.map(|(_, value)| value.trim());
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
            Value::Array(items) => self.words(items, Command::default()),
            Value::Object(fields) => self.fields(fields),
            _ => {}
        }
    }

    /// Any array may hold the words of a command.
    fn words(&self, items: &mut [Value], mut command: Command) {
        for item in items {
            let word = item.as_str().unwrap_or_default();
            match command.read(word) {
                Some(start) => *item = format!("{}{HIDDEN}", &word[..start]).into(),
                None => self.value(item),
            }
        }
    }

    fn fields(&self, fields: &mut Map<String, Value>) {
        let label = fields.get("name").or(fields.get("key")).and_then(Value::as_str);
        let is_secret_pair = label.is_some_and(is_secret_name);
        let program = PROGRAM_FIELDS.iter().find_map(|name| fields.get(*name)?.as_str()).map(str::to_owned);
        for (name, value) in fields {
            let program = program.as_deref().filter(|_| ARGUMENT_FIELDS.contains(&name.as_str()));
            if is_secret_name(name) || (is_secret_pair && name == "value") {
                *value = HIDDEN.into();
            } else if let Some(program) = program {
                self.arguments(program, value);
            } else {
                self.value(value);
            }
        }
    }

    /// Masks arguments that are given apart from their program.
    fn arguments(&self, program: &str, arguments: &mut Value) {
        match arguments {
            Value::Array(items) => self.words(items, Command::after(program)),
            Value::String(text) => {
                let start = self.text(program) + " ";
                let line = self.text(&format!("{start}{text}"));
                *text = line.strip_prefix(&start).unwrap_or(&line).to_owned();
            }
            other => self.value(other),
        }
    }

    /// Masks any text.
    pub fn text(&self, text: &str) -> String {
        let text = self.known_values(text);
        let text = SHAPES.replace_all(&text, SHAPE_HIDDEN);
        hide_named_values(&shell::hide_in_commands(&text))
    }

    /// Hides only the known values, for a message such as `bad token: expired` that must stay readable.
    pub fn known_values(&self, text: &str) -> String {
        self.known.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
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
        if is_secret && let Some(value) = VALUE.find(tail) {
            masked.push_str(HIDDEN);
            rest = &tail[value.end()..];
        }
    }
    masked + rest
}

/// Among settings, unlike among a tool's arguments, a `key` is nearly always a secret one.
fn is_secret_setting(name: &str) -> bool {
    name != "PWD" && (is_secret_name(name) || last_word(name) == "key")
}

fn is_secret_name(name: &str) -> bool {
    let plain: String = name.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
    SECRET_ENDINGS.iter().any(|ending| plain.ends_with(ending))
        || SECRET_LAST_WORDS.contains(&&*last_word(name))
}

fn last_word(name: &str) -> String {
    name.rsplit(['_', '-', '.']).next().unwrap_or(name).to_lowercase()
}
