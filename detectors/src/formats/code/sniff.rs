//! Names the language of a text, from its file name or from its lines.

use foldout_base::lines::head;

use super::bare_code::{self, BareCode};
use super::clues::Hits;
use super::languages::{LANGUAGES, Language};
use crate::Format;
use crate::text::sample::{Sample, Share};

/// Enough to get past the comments that open a long header file.
const SAMPLE_BYTES: usize = 64_000;
const SAMPLE_LINES: usize = 300;
const LINE_BYTES: usize = 300;

/// Minified code has a long line among this many, of which this much is read.
const MINIFIED_OPENING_LINES: usize = 60;
const MINIFIED_SAMPLE_BYTES: usize = 8_000;
/// It has a keyword and a statement at least this often, and a space less often.
const BYTES_PER_KEYWORD: usize = 200;
const BYTES_PER_STATEMENT: usize = 80;
const BYTES_PER_SPACE: usize = 8;

/// A fence among this many first lines makes a text a document.
const FENCE_LINES: usize = 40;
/// A line with this many plain words in a row is prose, which one line in this many of a program may be.
const PROSE_WORDS: usize = 5;
const LINES_PER_PROSE: usize = 7;
/// A line that quotes code counts as this many of prose.
const QUOTING_WEIGHT: usize = 5;

/// How lines start in documents and tool output that merely quote code.
#[rustfmt::skip]
const QUOTING: [&str; 16] = [
    "```", "~~~", ">>> ", ".. ", "diff --git", "@@ -", "Traceback (", "File \"", "at ", "error[", "error:",
    "warning:", "E   ", "=====", "_____", "$ ",
];

/// The language that a file name (or `.` and a fence's info string) stands for; `text` settles doubts.
pub fn by_file_name(name: &str, text: &str) -> Option<Format> {
    let name = name.to_ascii_lowercase();
    let path = if name.contains("://") { name.split(['?', '#']).next()? } else { &name };
    let file = path.rsplit(['/', '\\']).next()?;
    let fence_tag = name.strip_prefix('.').and_then(|info| info.split([' ', ',', '{', ':']).next());
    // Without a dot, `go` or `sql` is more likely a directory than a file.
    let extension = file.rsplit_once('.').map(|(_, extension)| extension);
    let whole_name =
        Some(file).filter(|file| file.ends_with("file") || matches!(*file, "pkgbuild" | "sconstruct"));
    let alias = [fence_tag, extension, whole_name]
        .into_iter()
        .flatten()
        .find(|alias| Language::by_alias(alias).is_some())?;
    let language = Language::by_alias(alias)?;
    let language = match Language::named("cpp") {
        Some(cpp) if alias == "h" => {
            let bare = sample(text);
            Hits::new(&code_lines(bare.code())).best([language, cpp]).unwrap_or(language)
        }
        _ => language,
    };
    Some(super::format(language, None))
}

/// What is indented may be in a comment or a string, so only sentences and markup at the margin speak against
/// code.
pub fn explains(sample: &Sample) -> Share {
    if sample.is_web_page() {
        return Share::NONE;
    }
    let (mut against, mut all) = (0, 0);
    for window in &sample.windows {
        let text = window.join("\n");
        let at_margin = |line: &&str| text[..crate::text::offset_in(&text, line)].ends_with('\n');
        let is_foreign = |line: &&str| {
            line.starts_with("```") || line.contains("](") && !line.ends_with(';') || looks_like_prose(line)
        };
        against +=
            code_lines(&text).into_iter().filter(at_margin).filter(is_foreign).map(str::len).sum::<usize>();
        all += text.len();
    }
    Share::of(all - against, all)
}

/// The language of `text`, if it is clearly code.
pub fn sniff(text: &str) -> Option<Format> {
    let bare = sample(text);
    let code = bare.code().trim_start();
    let is_data = code.starts_with(['{', '[', '<']);
    let by_content = || minified(code).or_else(|| by_lines(&code_lines(code)));
    let language = by_first_line(code).or_else(|| if is_data { None } else { by_content() })?;
    Some(super::format(language, None))
}

/// The language of `text`, if it is code with line numbers, which other types would take for their own.
pub fn sniff_numbered(text: &str) -> Option<Format> {
    bare_code::is_numbered(text).then(|| sniff(text))?
}

fn sample(text: &str) -> BareCode<'_> {
    BareCode::of_sample(head(text, SAMPLE_BYTES))
}

fn by_first_line(code: &str) -> Option<&'static Language> {
    if code.starts_with("<?php") {
        return Language::named("php");
    }
    let command = code.strip_prefix("#!")?.lines().next()?;
    let mut programs = command.split_whitespace().filter_map(|word| word.rsplit('/').next());
    programs.find_map(|program| {
        Language::by_alias(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
    })
}

/// JavaScript is the only one of our languages that is shipped without its line breaks.
fn minified(code: &str) -> Option<&'static Language> {
    let line = code.lines().take(MINIFIED_OPENING_LINES).find(|line| line.len() >= LINE_BYTES)?;
    let is_quoted = code.contains("\n```") || code.starts_with("```") || line.contains("\\\":");
    let line = head(line, MINIFIED_SAMPLE_BYTES);
    let count = |needles: &[&str]| needles.iter().map(|needle| line.matches(needle).count()).sum::<usize>();
    let keywords =
        count(&["function(", "function ", "=>", "return ", ";return", "{return", "var ", "const ", "this."]);
    let is_dense = keywords * BYTES_PER_KEYWORD >= line.len()
        && count(&[" "]) * BYTES_PER_SPACE < line.len()
        && count(&["{", ";"]) * BYTES_PER_STATEMENT >= line.len();
    (is_dense && !is_quoted && !line.starts_with(|c: char| c.is_ascii_digit()))
        .then(|| Language::named("javascript"))?
}

fn by_lines(lines: &[&str]) -> Option<&'static Language> {
    let count = |test: fn(&str) -> bool| lines.iter().filter(|line| test(line)).count();
    let quoting = count(|line| QUOTING.iter().any(|start| line.starts_with(start)));
    let is_fenced = lines.iter().take(FENCE_LINES).any(|line| line.starts_with("```"));
    if is_fenced
        || count(looks_like_yaml) * 3 > lines.len()
        || count(looks_like_code) * 2 < lines.len()
        || (count(looks_like_prose) + QUOTING_WEIGHT * quoting) * LINES_PER_PROSE > lines.len()
    {
        return None;
    }
    let hits = Hits::new(lines);
    let language = hits.best(&LANGUAGES)?;
    hits.are_convincing(language).then_some(language)
}

/// The first lines that are neither blank, comments nor inside a long string, trimmed.
fn code_lines(code: &str) -> Vec<&str> {
    let mut closer: Option<&str> = None;
    let is_code = |line: &&str| {
        if let Some(end) = closer {
            closer = closer.filter(|_| !line.contains(end));
            return false;
        }
        let open_string = ["\"\"\"", "'''"].into_iter().find(|quotes| line.matches(quotes).count() == 1);
        closer =
            if line.starts_with("/*") { Some("*/").filter(|end| !line.contains(end)) } else { open_string };
        let is_comment =
            ["//", "/*", "# ", "##", "-- ", "\"\"\"", "'''"].iter().any(|start| line.starts_with(start));
        !is_comment && !matches!(*line, "" | "#" | "--")
    };
    let lines = code.lines().map(str::trim).filter(is_code);
    lines.map(|line| head(line, LINE_BYTES)).take(SAMPLE_LINES).collect()
}

fn looks_like_code(line: &str) -> bool {
    #[rustfmt::skip]
    const KEYWORDS: [&str; 34] = [
        "import", "from", "return", "end", "fi", "done", "esac", "def", "class", "module", "require", "if", "else",
        "elsif", "case", "when", "echo", "package", "select", "where", "and", "join", "left", "group", "order",
        "as", "returns", "create", "do", "begin", "let", "val", "var", "pass",
    ];
    let first_word = line.split(' ').next().unwrap_or_default();
    let is_stamped = line.trim_start_matches('[').bytes().take(2).filter(u8::is_ascii_digit).count() == 2;
    !is_stamped
        && (line.ends_with(['{', '}', '(', ')', '[', ']', ';', ',', ':', '|', '>', '\\'])
            || line.starts_with(['#', '@'])
            || line.contains(['=', '$', '_'])
            || (line.contains('(') && !line.contains(" ("))
            || KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(first_word)))
}

/// A build pipeline is YAML, however much shell there is in it.
fn looks_like_yaml(line: &str) -> bool {
    let Some((key, value)) = line.trim_start_matches("- ").split_once(':') else {
        return line.starts_with("- ");
    };
    let is_key = key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
    is_key
        && !value.contains('=')
        && !value.ends_with([';', ',', '{', '(', '['])
        && !matches!(key, "else" | "try")
}

/// Whether the line has a run of plain words outside any string or comment.
fn looks_like_prose(line: &str) -> bool {
    let unquoted = line.split(['"', '\'', '`', '#', '/']).next().unwrap_or_default();
    let is_plain =
        |word: &&str| !word.is_empty() && word.trim_end_matches([',', '.']).chars().all(char::is_lowercase);
    let words: Vec<_> = unquoted.split(' ').collect();
    !line.ends_with([';', '{', ':']) && words.windows(PROSE_WORDS).any(|run| run.iter().all(is_plain))
}
