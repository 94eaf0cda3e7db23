//! The clues to plain text, for texts that would otherwise pass for another type.

use foldout_base::lines::non_blank_lines;

use super::markup::Language;
use crate::formats::log;
use crate::formats::markdown::Markup;
use crate::text::lines::sample_of;
use crate::text::sample::Sample;
use crate::text::{base_name, without_number};
use crate::{Format, Kind};

const MARKUP_EXTENSIONS: &[&str] = &["tex", "ltx", "adoc", "asciidoc", "wiki", "mediawiki", "textile", "org"];
/// A line of running text has this many words, nearly all of them plain.
const MIN_WORDS: usize = 6;
/// A document has this much running text. Tools print `=== Step ===` above their output too.
const MIN_WORDING_PERCENT: usize = 25;

/// Plain text, if `name` is that of a licence, or of a document in a markup that `text` has.
pub fn by_file_name(name: &str, text: &str) -> Option<Format> {
    let file = base_name(name).to_ascii_lowercase();
    let (stem, extension) = without_number(&file).rsplit_once('.').unwrap_or((&file, ""));
    let is_licence = matches!(stem, "license" | "licence" | "copying") && matches!(extension, "" | "txt");
    let is_markup = MARKUP_EXTENSIONS.contains(&extension) && Language::of(text).is_some();
    (is_licence || is_markup).then(|| Kind::Prose.into())
}

/// Plain text, if `text` has running text under the headings of a wiki, LaTeX, AsciiDoc or Org.
pub fn sniff_markup(text: &str) -> Option<Format> {
    Language::of(text)?;
    (Sample::of(text).share(is_wording).percent >= MIN_WORDING_PERCENT).then(|| Kind::Prose.into())
}

fn is_wording(line: &str) -> bool {
    let is_plain = |word: &&str| word.trim_end_matches([',', '.', ';']).chars().all(char::is_alphabetic);
    let plain = line.split_ascii_whitespace().filter(is_plain).count();
    let has_words = plain >= MIN_WORDS && plain * 3 >= line.split_ascii_whitespace().count() * 2;
    let is_unspaced = line.contains(['。', '、', '，']);
    let is_comment = line.trim_start().starts_with(['#', '/']);
    (has_words || is_unspaced) && !is_comment && !log::is_log_line(line)
}

/// Plain text, if over a third of the lines of `text` end as code does, and no fence explains that.
pub fn sniff_unknown_code(text: &str) -> Option<Format> {
    let sample = sample_of(text);
    let punctuated = non_blank_lines(sample)
        .filter(|line| line.trim_end().ends_with([',', ';', '{', '}', '(', '[']))
        .count();
    let is_code = punctuated * 3 > non_blank_lines(sample).count() && Markup::of(sample).fences == 0;
    is_code.then(|| Kind::Prose.into())
}
