//! Finds the name of a file among a call's arguments.

use foldout_mcp::json::{self, Object};

/// An argument whose name has one of these in it may name a file.
const PATH_WORDS: [&str; 7] = ["path", "file", "uri", "url", "source", "document", "key"];
/// A tool that fetches a page with one of these extensions often gives Markdown or plain text.
const WEB_PAGES: [&str; 7] = ["html", "htm", "php", "asp", "aspx", "jsp", "cgi"];
/// A longer value is content, not a path.
const MAX_PATH_BYTES: usize = 2048;
/// What follows the last dot is no extension if it is longer.
const MAX_EXTENSION_BYTES: usize = 12;

/// The last part of the path that `arguments` name, if they name just one.
pub fn file_name(arguments: &str) -> Option<String> {
    let arguments = Object::parse(arguments)?;
    let paths = arguments.iter().filter(|(key, value)| value.len() <= MAX_PATH_BYTES && may_name_file(key));
    let mut names = paths.filter_map(|(_, value)| last_part(&json::text(value)?));
    let first = names.next()?;
    names.next().is_none().then_some(first)
}

fn may_name_file(key: &str) -> bool {
    key == "name" || PATH_WORDS.iter().any(|word| key.to_lowercase().contains(word))
}

/// The file's own name, if that can say something of its type: `main.py`, `Makefile`.
pub fn last_part(path: &str) -> Option<String> {
    let on_web = path.strip_prefix("https://").or(path.strip_prefix("http://"));
    let path = match on_web {
        Some(address) => address.split(['?', '#']).next()?.split_once('/')?.1,
        None => path,
    };
    let name = path.rsplit(['/', '\\']).next()?;
    let tells_type = match name.rsplit_once('.') {
        Some((_, extension)) if on_web.is_some() && WEB_PAGES.contains(&extension) => false,
        Some((_, extension)) => is_extension(extension),
        None => name.ends_with("file") && name.starts_with(char::is_uppercase),
    };
    (tells_type && !name.contains(['\n', '*'])).then(|| name.to_owned())
}

fn is_extension(text: &str) -> bool {
    (1..=MAX_EXTENSION_BYTES).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '+')
}

#[cfg(test)]
mod tests {
    use super::file_name;

    #[test]
    fn only_a_lone_name_that_tells_a_type_is_a_hint() {
        for (arguments, expected) in [
            (r#"{"filePath": "src\\main.py"}"#, Some("main.py")),
            (r#"{"name": "Makefile"}"#, Some("Makefile")),
            (r#"{"url": "https://example.com/a/data.csv?v=1.2"}"#, Some("data.csv")),
            (r#"{"url": "https://example.com/index.html"}"#, None),
            (r#"{"url": "https://example.com"}"#, None),
            (r#"{"path": "src/*.rs"}"#, None),
            (r#"{"query": "main.py"}"#, None),
            (r#"{"source": "a.py", "path": "b.rb"}"#, None),
        ] {
            assert_eq!(file_name(arguments).as_deref(), expected, "{arguments}");
        }
    }
}
