//! The lines that count the hits of a search.

use foldout_detectors::{clip, count, one_line, thousands};

use crate::views::search::{Counts, Finding, Order, Totals, WordCount};

const WORD_BYTES: usize = 40;

pub(super) fn totals(finding: &Finding) -> String {
    let hits = count(finding.total, finding.counts.noun);
    let totals = match finding.counts.totals {
        Totals::Hits => hits,
        Totals::Parts => format!("Nothing has this name. Its parts: {hits}"),
        Totals::Places { .. } if finding.total == 0 => "0 lines match".into(),
        Totals::Places { lines: Some(lines) } => format!("{} in {hits}", count(lines, "line")),
        Totals::Places { lines: None } => hits,
        Totals::Uses { definitions, definition_noun, uses, lesser } => {
            let lesser =
                if lesser > 0 { format!(", {}", count(lesser, "lesser mention")) } else { String::new() };
            format!("{} of this name, {}{lesser}", count(definitions, definition_noun), count(uses, "use"))
        }
    };
    match finding.is_fallback {
        true if finding.total == 0 => "0 lines match the phrase, or its words".into(),
        true if matches!(finding.counts.totals, Totals::Parts) => totals,
        true => format!("0 lines match the phrase. Its words: {totals}"),
        false => totals,
    }
}

/// What follows the totals on a page that has `shown` hits.
pub(super) fn showing(finding: &Finding, shown: usize, is_first: bool) -> String {
    match (shown, finding.order) {
        (0, _) => String::new(),
        _ if shown == finding.total => "; showing all".into(),
        (_, Order::DefinitionsFirst(definitions)) if is_first && shown >= definitions => {
            match finding.strong.checked_sub(shown) {
                Some(1..) => format!("; showing the first {}", count(shown - definitions, "use")),
                _ => "; the lesser ones are on later pages".into(),
            }
        }
        (_, Order::Complete | Order::Likeliest) if is_first => {
            format!("; showing the best {}", thousands(shown))
        }
        _ if matches!(finding.counts.totals, Totals::Places { lines: Some(_) }) => {
            format!("; showing {}", count(shown, finding.counts.noun))
        }
        _ => format!("; showing {}", thousands(shown)),
    }
}

pub(super) fn by_word(counts: &Counts) -> Option<String> {
    if counts.words.is_empty() {
        return None;
    }
    let words: Vec<String> = counts.words.iter().map(word_count).collect();
    let together = match counts.with_all_words {
        Some(0) if counts.words.iter().all(|word| word.hits > 0) => "; no hit has them all".into(),
        None | Some(0) => String::new(),
        Some(hits) => format!("; {} with all", thousands(hits)),
    };
    Some(format!("By word: {}{together}", words.join(", ")))
}

fn word_count(WordCount { word, hits, with_parts, missing_parts, near }: &WordCount) -> String {
    let mut text = format!("{} {}", clip(&one_line(word), WORD_BYTES), thousands(*hits));
    if *with_parts > 0 {
        text.extend([" (", &thousands(*with_parts), " with its parts)"]);
    }
    if !missing_parts.is_empty() {
        text.extend([" (no ", &clip(&one_line(&missing_parts.join(" or ")), WORD_BYTES), " either)"]);
    }
    if !near.is_empty() {
        let near: Vec<_> = near.iter().map(|word| clip(word, WORD_BYTES)).collect();
        text.extend([" (near: ", &near.join(", "), ")"]);
    }
    text
}
