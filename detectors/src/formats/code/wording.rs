//! Titles, names and summaries, drawn from the text of code.

use std::borrow::Cow;

use foldout_base::lines::head;

use crate::clip;

const SIGNATURE_BYTES: usize = 140;
const LINE_BYTES: usize = 80;
const END_LINE_BYTES: usize = 60;
const DOC_BYTES: usize = 160;
/// More than any title needs, so that a huge line costs no more than a short one.
const LOOK_BYTES: usize = 600;

/// The length of the first line, or of enough of it.
pub fn line_length(text: &str) -> usize {
    let text = head(text, LOOK_BYTES);
    text.find('\n').unwrap_or(text.len())
}

/// A signature on one line, without what opens its body.
pub fn signature(text: &str, noun: &str) -> String {
    let mut line = String::new();
    for word in head(text, LOOK_BYTES).split_whitespace() {
        if word.starts_with(')') && line.ends_with(',') {
            line.pop();
        } else if !line.is_empty() && !line.ends_with('(') && !word.starts_with(')') {
            line.push(' ');
        }
        line.push_str(word);
    }
    let line = line.strip_suffix("=>").unwrap_or(&line).trim_end_matches([' ', '{', ':', ';', '=', '\\']);
    let callback = line.rsplit_once(", ").filter(|(_, last)| noun == "block" && last.ends_with("()"));
    let line = callback.map_or(Cow::Borrowed(line), |(call, _)| Cow::Owned(format!("{call}, …)")));
    clip(&line, if super::item::is_value(noun) { LINE_BYTES } else { SIGNATURE_BYTES }).into_owned()
}

/// The bare name and, if it has an owner, `Owner.name`.
pub fn names(owner: Option<&str>, name: &str) -> Vec<String> {
    fn without_generics(name: &str) -> &str {
        let name = head(name, LINE_BYTES).trim_start_matches(['*', '&']);
        name.split(['<', '['])
            .next()
            .filter(|name| !name.is_empty() && !name.ends_with("operator"))
            .unwrap_or(name)
    }
    let name = name.trim_matches('`');
    let (scope, name) = match name.rsplit_once("::").filter(|(_, last)| !last.contains('>')) {
        Some((scope, name)) => (Some(scope), name),
        None => (owner, name),
    };
    let path = scope.into_iter().chain([name]).flat_map(|part| without_generics(part).split(['.', ':']));
    let path: Vec<_> = path.filter(|step| !matches!(*step, "" | "prototype")).collect();
    match path[..] {
        [] => Vec::new(),
        [bare] => vec![bare.to_owned()],
        [.., owner, bare] => vec![bare.to_owned(), format!("{owner}.{bare}")],
    }
}

/// The first line of a comment that says something.
pub fn doc_line(comment: &str) -> Option<String> {
    const COMMENT_MARKS: [char; 11] = ['/', '*', '#', '!', '-', '=', '%', ';', '|', ' ', '\t'];
    const FOR_TOOLS: [&str; 10] = [
        "@",
        ".SYNOPSIS",
        "eslint",
        "go:",
        "nolint",
        "shellcheck ",
        "pylint:",
        "prettier-",
        "-*-",
        "[MDN Reference]",
    ];
    head(comment, 4 * LOOK_BYTES).lines().find_map(|line| {
        let line = line.trim().trim_start_matches("#'").trim_start_matches(COMMENT_MARKS);
        let quoted = ["@doc ", "@typedoc ", "\"\"\""].iter().find_map(|tag| line.strip_prefix(tag));
        let line = quoted
            .map_or(line, |rest| rest.trim_start_matches("~S").trim_start_matches("false").trim_matches('"'));
        let line = line.trim_end_matches(['/', '*', '#', '-', '=', ' ']);
        let line = line.trim_start_matches("<summary>").trim_end_matches("</summary>");
        let line = line.trim_start_matches("@brief").trim_start_matches("\\brief").trim();
        let says_something =
            line.contains(char::is_alphabetic) && !FOR_TOOLS.iter().any(|tag| line.starts_with(tag));
        says_something.then(|| clip(line, DOC_BYTES).into_owned())
    })
}

/// The first line of a Python docstring.
pub fn docstring(literal: &str) -> Option<String> {
    doc_line(literal.trim_start_matches(['r', 'u', 'R', 'U']).trim_matches(['"', '\'']))
}

/// What stands for a stretch of code: its first line with words in it.
pub fn first_line(code: &str) -> String {
    let mut lines =
        head(code.trim_start_matches([';', ',']).trim_start(), 4 * LOOK_BYTES).lines().map(str::trim);
    let first = lines.clone().next().unwrap_or_default();
    let line = lines.find(|line| line.contains(char::is_alphanumeric)).unwrap_or(first);
    clip(line, LINE_BYTES).into_owned()
}

/// The first and the last line of `code` that open something at the left margin.
pub fn first_to_last_line(code: &str) -> String {
    let opens = |line: &&str| line.starts_with(char::is_alphabetic) && line.contains(' ');
    let mut lines =
        code.lines().filter(opens).map(|line| clip(&signature(line, ""), END_LINE_BYTES).into_owned());
    match (lines.next(), lines.next_back()) {
        (Some(first), Some(last)) => format!("{first} … {last}"),
        _ => first_line(code),
    }
}

pub fn is_licence(comment: &str) -> bool {
    let comment = head(comment, LOOK_BYTES).to_ascii_lowercase();
    ["copyright", "spdx-license", "licensed ", "@license", "license:"]
        .iter()
        .any(|word| comment.contains(word))
}

/// The modules that an import statement names.
pub fn imported(statement: &str) -> Vec<&str> {
    const KEYWORDS: [&str; 26] = [
        "import",
        "from",
        "use",
        "using",
        "pub",
        "pub(crate)",
        "mod",
        "extern",
        "crate",
        "static",
        "global",
        "#include",
        "#",
        "include",
        "source",
        "try:",
        "namespace",
        "package",
        "alias",
        "require",
        "qualified",
        "open",
        "#import",
        "@import",
        "local",
        "const",
    ];
    let statement = head(statement, 4 * LOOK_BYTES);
    let quoted: Vec<_> = statement.split(['"', '\'']).skip(1).step_by(2).collect();
    if !quoted.is_empty() {
        return quoted;
    }
    let import = statement.lines().find(|line| line.contains("import ")).unwrap_or(statement);
    let word = import.split_whitespace().find(|word| !KEYWORDS.contains(word) && !word.starts_with("<?"));
    let module = word.and_then(|word| word.split('{').next());
    module.map(|module| module.trim_matches(['<', '>', ';', ':', ','])).into_iter().collect()
}
