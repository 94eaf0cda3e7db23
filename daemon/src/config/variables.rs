//! `${VAR}` in the config. Values are replaced one by one and quoted, so that what a variable holds can
//! never change the document's structure, and a comment is left alone.

use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

/// A shorter value would match ordinary words and numbers in an error message.
const MIN_SECRET_BYTES: usize = 6;

/// A config with its variables filled in. Every line keeps its number.
#[derive(Default)]
pub struct Expanded {
    pub text: String,
    pub unset: Vec<Unset>,
    /// The name and value of each variable that was used.
    used: Vec<(String, String)>,
}

/// A reference to a variable that the environment lacks. It stays in the text as it was written.
#[derive(Clone)]
pub struct Unset {
    name: String,
    line: usize,
    /// The keys that lead to it.
    pub path: Vec<String>,
}

impl std::fmt::Display for Unset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, line, path } = self;
        write!(f, "line {line}: `{}` needs the environment variable {name}, which is not set", path.join("."))
    }
}

impl Expanded {
    /// `message`, with each variable's value put back as its name.
    pub fn without_values(&self, message: String) -> String {
        let secrets = self.used.iter().filter(|(_, value)| value.len() >= MIN_SECRET_BYTES);
        secrets.fold(message, |message, (name, value)| message.replace(value, &format!("${{{name}}}")))
    }

    /// Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}`; `$${` is a plain `${`. Gives the names
    /// that are not set, too.
    fn fill(&mut self, value: &str, lookup: &impl Fn(&str) -> Option<String>) -> (String, Vec<String>) {
        let mut filled = String::new();
        let mut missing = Vec::new();
        let mut rest = value;
        while let Some((before, after)) = rest.split_once("${") {
            let Some((reference, after)) = after.split_once('}') else { break };
            rest = after;
            if let Some(before) = before.strip_suffix('$') {
                filled.extend([before, "${", reference, "}"]);
                continue;
            }
            filled.push_str(before);
            let (name, default) = reference.split_once(":-").map_or((reference, None), |(n, d)| (n, Some(d)));
            let name = name.strip_prefix("env:").unwrap_or(name);
            match (lookup(name).filter(|value| !value.is_empty() || default.is_none()), default) {
                (Some(value), _) => {
                    filled.push_str(&value);
                    self.used.push((name.to_owned(), value));
                }
                (None, Some(default)) => filled.push_str(default),
                (None, None) => {
                    filled.extend(["${", reference, "}"]);
                    missing.push(name.to_owned());
                }
            }
        }
        (filled + rest, missing)
    }
}

/// Fills in the variables of one value from the environment, where each must be set.
pub fn expand_value(value: &str) -> anyhow::Result<String> {
    let (filled, missing) = expand_if_set(value);
    match missing.first() {
        Some(name) => anyhow::bail!("the environment variable {name} is not set"),
        None => Ok(filled),
    }
}

/// Fills in the variables of one value that are set, and gives the names of the others.
pub fn expand_if_set(value: &str) -> (String, Vec<String>) {
    Expanded::default().fill(value, &|name| std::env::var(name).ok())
}

/// Where the parser is in one open collection.
enum Place {
    Sequence,
    BeforeKey,
    After(String),
}

/// Fills in the variables of `text`. A syntax error ends that, and is left for the parser to report.
pub fn expand(text: &str, lookup: impl Fn(&str) -> Option<String>) -> Expanded {
    let mut expanded = Expanded::default();
    let mut places = Vec::new();
    let mut copied = 0;
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        match event {
            Event::MappingStart { .. } => places.push(Place::BeforeKey),
            Event::SequenceStart { .. } => places.push(Place::Sequence),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                places.pop();
                step(&mut places, "");
            }
            Event::Alias { .. } => step(&mut places, ""),
            Event::Scalar { value, style, .. } => {
                if let Some(range) = span.byte_range().filter(|_| value.contains("${")) {
                    let written = &text[range.clone()];
                    let is_block = matches!(style, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. });
                    let (filled, missing) = expanded.fill(if is_block { written } else { &value }, &lookup);
                    expanded.text.push_str(&text[copied..range.start]);
                    expanded.text.push_str(&if is_block { filled } else { as_scalar(filled, written) });
                    copied = range.end;
                    for name in missing {
                        expanded.unset.push(Unset { name, line: span.start.line(), path: keys(&places) });
                    }
                }
                step(&mut places, &value);
            }
            _ => {}
        }
    }
    expanded.text.push_str(&text[copied..]);
    expanded
}

/// `text` with no value under the top-level key `name`. Every line keeps its number.
pub fn emptied(text: &str, name: &str) -> String {
    let Some(value) = after_key(text, name) else { return text.to_owned() };
    let blank: String =
        text[value.clone()].chars().skip(1).map(|c| if c == '\n' { c } else { ' ' }).collect();
    format!("{}:{blank}{}", &text[..value.start], &text[value.end..])
}

/// From the end of the top-level key `name` to the end of its value.
fn after_key(text: &str, name: &str) -> Option<Range<usize>> {
    let mut depth = 0;
    let mut is_key = true;
    let mut start = None;
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        match &event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                depth += 1;
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => depth -= 1,
            Event::Scalar { .. } | Event::Alias { .. } => {}
            _ => continue,
        }
        if depth == 1 {
            let end = span.byte_range()?.end;
            if let Some(start) = start {
                return Some(start..end).filter(|value| !value.is_empty());
            }
            start = (is_key && matches!(event, Event::Scalar { value, .. } if value == name)).then_some(end);
            is_key = !is_key;
        }
    }
    None
}

/// Moves past a key or a value.
fn step(places: &mut [Place], scalar: &str) {
    match places.last_mut() {
        Some(place @ Place::BeforeKey) => *place = Place::After(scalar.to_owned()),
        Some(place @ Place::After(_)) => *place = Place::BeforeKey,
        Some(Place::Sequence) | None => {}
    }
}

fn keys(places: &[Place]) -> Vec<String> {
    places
        .iter()
        .filter_map(|place| if let Place::After(key) = place { Some(key.clone()) } else { None })
        .collect()
}

/// `value` as YAML, on as many lines as `written` took. Numbers and booleans stay bare, to suit any key.
fn as_scalar(value: String, written: &str) -> String {
    let is_bare = value.parse::<u64>().is_ok() || value.parse::<bool>().is_ok();
    let scalar = if is_bare { value } else { serde_json::Value::String(value).to_string() };
    scalar + &"\n".repeat(written.matches('\n').count())
}
