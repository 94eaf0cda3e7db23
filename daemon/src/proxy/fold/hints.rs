//! Finds the name of a file among a call's arguments.

use foldout_mcp::json::{self, Object};

/// An argument whose name has one of these in it may name a file.
const TELLING_KEYS: [&str; 7] = ["path", "file", "uri", "url", "source", "document", "key"];
/// A tool that fetches such a page as often gives Markdown or plain text.
const WEB_PAGES: [&str; 7] = ["html", "htm", "php", "asp", "aspx", "jsp", "cgi"];
const LONGEST_PATH: usize = 2048;

/// The last part of the path that `arguments` name, if they name just one.
pub fn file_name(arguments: &str) -> Option<String> {
    let arguments = Object::parse(arguments)?;
    let is_telling =
        |key: &str| key == "name" || TELLING_KEYS.iter().any(|part| key.to_lowercase().contains(part));
    let paths = arguments.iter().filter(|(key, value)| value.len() <= LONGEST_PATH && is_telling(key));
    let mut names = paths.filter_map(|(_, value)| last_part(&json::text(value)?));
    names.next().filter(|_| names.next().is_none())
}

/// The file's own name, if that can say something of its type: `main.py`, `Makefile`.
pub fn last_part(path: &str) -> Option<String> {
    let on_web = path.strip_prefix("https://").or(path.strip_prefix("http://"));
    let path = match on_web {
        Some(address) => address.split(['?', '#']).next()?.split_once('/')?.1,
        None => path,
    };
    let name = path.rsplit(['/', '\\']).next()?;
    let is_telling = match name.rsplit_once('.') {
        Some((_, extension)) => {
            (1..=12).contains(&extension.len())
                && extension.chars().all(|c| c.is_ascii_alphanumeric() || c == '+')
                && !(on_web.is_some() && WEB_PAGES.contains(&extension))
        }
        None => name.ends_with("file") && name.starts_with(char::is_uppercase),
    };
    (is_telling && !name.contains(['\n', '*'])).then(|| name.to_owned())
}
