//! Names the language of a text, from its file name or from its lines.
//!
//! Without a file name, a dialect that reads as its parent language may get the parent's name, as
//! Starlark may get Python's.

use foldout_base::lines::{head, without_bom};

use super::bare_code::{self, BareCode};
use super::clues::Hits;
use super::dialect::Dialect;
use super::item::{Item, ItemKind, is_value};
use super::languages::Language;
use super::other_languages::{ANY, SHARED_EXTENSIONS, UNKNOWN};
use super::top_level;
use crate::Format;
use crate::budget::Budget;
use crate::formats::commits::{self, blame};
use crate::formats::{diff, listing};
use crate::text::lines::{sample_of, starts_with_any};
use crate::text::sample::{Sample, Share};
use crate::text::without_number;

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

/// How common properties of a style sheet start, and how much is read for rules that have a line each.
const PROPERTIES: [&str; 10] =
    ["color:", "display:", "margin", "padding", "width:", "font-", "border", "background", "content:", "--"];
const RULES_SAMPLE_BYTES: usize = 2_000;

/// So many lines of a program look like code, or so many if its language shows signs. Few look like YAML.
const CODE_PERCENT: usize = 50;
const SPARSE_CODE_PERCENT: usize = 35;
const YAML_PERCENT: usize = 33;

const LINE_COMMENTS: [&str; 10] = ["//", "# ", "##", "-- ", "---", ";; ", "% ", "%%", "\"\"\"", "'''"];
#[rustfmt::skip]
const BLOCK_COMMENTS: [(&str, &str); 8] = [
    ("/*", "*/"), ("{-", "-}"), ("<#", "#>"), ("--[[", "]]"), ("(* ", "*)"), ("(**", "*)"),
    ("=head", "=cut"), ("=pod", "=cut"),
];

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
    let alias = alias_in(&name).filter(|_| !is_report_on_file(text))?;
    let language = Language::by_alias(alias)?;
    let hits = || Hits::new(&code_lines(sample(text).code()));
    let language = if alias == "h" {
        let hits = hits();
        let other = hits.other_language().filter(|other| other.name == "objective-c");
        other.or_else(|| hits.best([language, Language::named("cpp")]))?
    } else if SHARED_EXTENSIONS.contains(&alias) {
        let hits = hits();
        hits.other_language().or(hits.has_any_sign(language).then_some(language))?
    } else {
        language
    };
    Some(Dialect::plain(language.name).format())
}

/// Whether the name is that of a file of code.
pub fn is_source_file(name: &str) -> bool {
    alias_in(&name.to_ascii_lowercase()).is_some()
}

/// A tool that is given the path of a source file may answer with its history, or with hits in it.
fn is_report_on_file(text: &str) -> bool {
    [blame::sniff, commits::sniff, diff::sniff, listing::sniff_hits].iter().any(|sniff| sniff(text).is_some())
}

fn alias_in(name: &str) -> Option<&str> {
    let path = if name.contains("://") { name.split(['?', '#']).next()? } else { name };
    let file = path.rsplit(['/', '\\']).next()?;
    let fence_tag = name.strip_prefix('.').and_then(|info| info.split([' ', ',', '{', ':']).next());
    // Without a dot, `go` or `sql` is more likely a directory than a file.
    let extension = file.rsplit_once('.').map(|(_, extension)| extension);
    let whole_name =
        Some(file).filter(|file| file.ends_with("file") || matches!(*file, "pkgbuild" | "sconstruct"));
    [fence_tag, extension, whole_name].into_iter().flatten().find(|alias| Language::by_alias(alias).is_some())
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
    if let Some(language) = by_first_line(code) {
        // TypeScript names `node` too, for what it is compiled to.
        let scripts = [language, Language::named("typescript")];
        let by_clues = (language.name == "javascript").then(|| Hits::new(&code_lines(code)).best(scripts));
        let language = by_clues.flatten().unwrap_or(language);
        return Some(Dialect::plain(language.name).format());
    }
    if is_data(code) {
        return None;
    }
    let language = minified(code).or_else(|| by_lines(&code_lines(code)))?;
    Some(Dialect { is_doubtful: language.grammar().is_some(), ..Dialect::plain(language.name) }.format())
}

/// Code in an unknown language, if most of `text` is named blocks.
pub fn guess(text: &str) -> Option<Format> {
    let bare = BareCode::of_sample(sample_of(text));
    let code = bare.code().trim_start();
    let lines = code_lines(code);
    // The fields of a schema look like YAML, but for the braces around them.
    let is_schema = lines.contains(&"}")
        && share(&lines, |line| looks_like_code(line) || looks_like_yaml(line)) >= CODE_PERCENT;
    if is_data(code) || is_document(&lines) || !(is_mostly_code(&lines) || is_schema) {
        return None;
    }
    let items = top_level::items(code, &ANY, &Budget::unlimited());
    let bytes = |test: fn(&Item) -> bool| -> usize {
        items.iter().filter(|item| test(item)).map(|item| item.range.len()).sum()
    };
    // A line that only assigns a value may as well be a setting or a measurement.
    let is_block = |item: &Item| matches!(&item.kind, ItemKind::Definition(found) if !is_value(found.noun));
    (bytes(is_block) * 2 > code.len() - bytes(|item| !item.is_definition()))
        .then(|| Dialect::plain(UNKNOWN.name).format())
}

fn is_data(code: &str) -> bool {
    code.starts_with(['{', '[', '<']) && !starts_with_any(code, &["{-", "<#", "[Cmdlet"])
}

/// The language of `text`, if it is a script, has line numbers or has a style rule on each line. Other types
/// would take those for their own.
pub fn sniff_marked(text: &str) -> Option<Format> {
    if has_a_rule_a_line(text) {
        return Some(Dialect::plain("css").format());
    }
    (without_bom(text).starts_with("#!/") || bare_code::is_numbered(text)).then(|| sniff(text))?
}

fn has_a_rule_a_line(text: &str) -> bool {
    let is_rule = |line: &str| {
        line.strip_suffix('}').and_then(|line| line.split_once('{')).is_some_and(|(selector, body)| {
            !selector.is_empty()
                && !selector.contains([';', '=', '(', '"'])
                && !selector.contains(": ")
                && !selector.starts_with("- ")
                && starts_with_any(body.trim_start(), &PROPERTIES)
                && body.contains(':')
        })
    };
    share(&code_lines(head(text, RULES_SAMPLE_BYTES)), is_rule) >= CODE_PERCENT
}

fn sample(text: &str) -> BareCode<'_> {
    BareCode::of_sample(head(text, SAMPLE_BYTES))
}

fn by_first_line(code: &str) -> Option<&'static Language> {
    if code.starts_with("<?php") {
        return Some(Language::named("php"));
    }
    let command = code.strip_prefix("#!")?.lines().next()?.to_ascii_lowercase();
    let mut programs = command.split_whitespace().filter_map(|word| word.rsplit('/').next());
    let known = programs.find_map(|program| {
        Language::by_alias(program).or_else(|| Language::by_alias(without_number(program)))
    });
    known.or(command.trim_start().starts_with('/').then_some(&UNKNOWN))
}

/// JavaScript and CSS are shipped without their line breaks.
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
    let styles = count(&PROPERTIES);
    let is_styles = keywords == 0
        && styles * BYTES_PER_KEYWORD >= line.len()
        && count(&["}"]) > 1
        && count(&[":"]) > count(&[": "]) * 2
        && !line.contains("</");
    ((is_dense || is_styles) && !is_quoted && !line.starts_with(|c: char| c.is_ascii_digit()))
        .then(|| Language::named(if is_styles { "css" } else { "javascript" }))
}

fn by_lines(lines: &[&str]) -> Option<&'static Language> {
    let has_blocks = lines.iter().any(|line| line.ends_with(" {"));
    let is_mostly_code = is_mostly_code(lines);
    // Signs can tell a schema from YAML, and find code in lines that have little punctuation.
    let may_be_code = is_mostly_code || has_blocks || share(lines, looks_like_code) >= SPARSE_CODE_PERCENT;
    if !may_be_code || is_document(lines) || (!has_blocks && share(lines, looks_like_yaml) > YAML_PERCENT) {
        return None;
    }
    let hits = Hits::new(lines);
    hits.other_language().or_else(|| hits.parsed_language().filter(|_| is_mostly_code))
}

fn share(lines: &[&str], test: fn(&str) -> bool) -> usize {
    lines.iter().filter(|line| test(line)).count() * 100 / lines.len().max(1)
}

fn is_mostly_code(lines: &[&str]) -> bool {
    share(lines, looks_like_code) >= CODE_PERCENT && share(lines, looks_like_yaml) <= YAML_PERCENT
}

/// Whether the lines are those of a text that merely quotes code.
fn is_document(lines: &[&str]) -> bool {
    let quoting = lines.iter().filter(|line| starts_with_any(line, &QUOTING)).count();
    let prose = lines.iter().filter(|line| looks_like_prose(line)).count();
    lines.iter().take(FENCE_LINES).any(|line| line.starts_with("```"))
        || (prose + QUOTING_WEIGHT * quoting) * LINES_PER_PROSE > lines.len()
}

/// The first lines that are neither blank, comments nor inside a long string, trimmed.
fn code_lines(code: &str) -> Vec<&str> {
    let mut closer: Option<&str> = None;
    let is_code = |line: &&str| {
        if let Some(end) = closer {
            closer = closer.filter(|_| !line.contains(end));
            return false;
        }
        if let Some((_, end)) = BLOCK_COMMENTS.iter().find(|(start, _)| line.starts_with(start)) {
            closer = Some(*end).filter(|end| !line.contains(end));
            return line.starts_with("{-#");
        }
        let is_template =
            line.contains('`') && (line.ends_with("= `") || line.ends_with('`') && !line.ends_with(" `"));
        let quotes = ["\"\"\"", "'''"].into_iter().chain(is_template.then_some("`"));
        closer = quotes.into_iter().find(|quotes| line.matches(quotes).count() == 1);
        !starts_with_any(line, &LINE_COMMENTS) && !matches!(*line, "" | "#" | "--" | "%" | ";")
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
    !line.ends_with([';', '{', ':'])
        && !line.contains(" = ")
        && words.windows(PROSE_WORDS).any(|run| run.iter().all(is_plain))
}
