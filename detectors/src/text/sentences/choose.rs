//! Picks the sentences that tell most about a section.

use foldhash::HashMap;

use super::phrases::Phrases;
use super::sentences;
use crate::text::lines::{collapse, starts_with_any};
use crate::{clip, count};

/// What a passage is, whatever the markup that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::text) enum Voice {
    Heading,
    Paragraph,
    Item,
    /// Code or a table row: quoted only when there is nothing else.
    Verbatim,
}

/// A block of a document as a reader sees it, without markup.
pub(in crate::text) struct Passage {
    pub voice: Voice,
    pub text: String,
    /// How many links and images it has.
    pub links: usize,
    /// How many bytes of `text` are in links.
    pub linked_bytes: usize,
}

impl Passage {
    pub fn new(voice: Voice, text: &str) -> Self {
        Self { voice, text: collapse(text), links: 0, linked_bytes: 0 }
    }

    /// Moves what has been gathered so far, if anything, to `passages`.
    pub fn flush_to(&mut self, passages: &mut Vec<Passage>) {
        let text = collapse(&self.text);
        if !text.is_empty() || self.links > 0 {
            passages.push(Self { text, ..*self });
        }
        self.text.clear();
        (self.links, self.linked_bytes) = (0, 0);
    }

    pub fn is_links(&self) -> bool {
        let own_bytes = self.text.len().saturating_sub(self.linked_bytes);
        self.links > 0 && (own_bytes * 10 <= self.text.len() * 4 || own_bytes < self.links * 3)
    }
}

/// Signs of a sentence that could stand in any document.
const BOILERPLATE: Phrases = Phrases::new(&[
    "all rights reserved",
    "copyright (c)",
    "copyright ©",
    "copyright 19",
    "copyright 20",
    "spdx-license",
    "licensed under the",
    "permitted to copy and distribute verbatim",
    "table of contents",
    "skip to content",
    "skip to main",
    "back to top",
    "click here",
    "edit this page",
    "was this page helpful",
    "we use cookies",
    "uses cookies",
    "enable javascript",
    "our newsletter",
    "follow us on",
    "give us a star",
    "last updated",
    "do not edit",
    "interpreted as described in",
    "notable changes to this project",
    "[page ",
]);

/// Openings of a sentence that leans on the one before it, or only points elsewhere.
const DEPENDENT: &[&str] = &[
    "It ",
    "They ",
    "These ",
    "That ",
    "However",
    "But ",
    "And ",
    "Also",
    "Otherwise",
    "Then ",
    "Thus",
    "So ",
    "For example",
    "For instance",
    "For more",
    "For details",
    "See ",
    "(",
    "Here ",
    "Let's",
    "Now ",
    "Please ",
    "Thanks",
    "Welcome",
    "Source: ",
    "Added in",
    "Stability:",
];

const DEFINING: Phrases =
    Phrases::new(&["is a ", "is an ", "is the ", "provides ", "lets ", "returns ", "means "]);
const POINTING: Phrases = Phrases::new(&["more information"]);

/// A sentence under this score is quoted only if it is the best there is.
const WORTH_ADDING: f32 = 0.8;
/// One sentence is weighed for each this many bytes of summary, and a few more.
const BYTES_PER_CANDIDATE: usize = 50;
/// A long list of parameters must not crowd out the paragraph after it.
const MAX_ITEMS: usize = 10;

struct Candidate<'a> {
    text: &'a str,
    /// Counts all sentences, so that a gap between two chosen ones can be marked.
    position: usize,
    score: f32,
}

/// The best sentence, then the best of those after it that fit, in their order. `None` if none tells.
pub(in crate::text) fn choose(title: &str, passages: &[Passage], max_bytes: usize) -> Option<String> {
    let mut candidates = candidates(passages, 3 + (max_bytes / BYTES_PER_CANDIDATE).min(80));
    reward_shared_words(title, &mut candidates);
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let (best, others) = candidates.split_first()?;

    const GAP: &str = " … ";
    let mut chosen = vec![best];
    let mut room = max_bytes.saturating_sub(best.text.len());
    for other in others.iter().filter(|other| other.position > best.position && other.score >= WORTH_ADDING) {
        let cost = other.text.len() + GAP.len();
        if cost <= room && chosen.iter().all(|taken| taken.text != other.text) {
            room -= cost;
            chosen.push(other);
        }
    }
    chosen.sort_by_key(|candidate| candidate.position);

    let mut summary = clip(best.text, max_bytes).into_owned();
    for pair in chosen.windows(2) {
        summary.push_str(match pair[1].position - pair[0].position {
            1 if is_finished(pair[0].text) || pair[0].text.ends_with([':', ';', ',']) => " ",
            1 => "; ",
            _ => GAP,
        });
        summary.push_str(pair[1].text);
    }
    Some(summary)
}

/// What to say of passages in which no sentence tells.
pub(in crate::text) fn describe(passages: &[Passage], max_bytes: usize) -> String {
    let texts = |voice| {
        let matching = passages.iter().filter(move |passage| passage.voice == voice && !passage.is_links());
        matching.map(|passage| passage.text.as_str()).filter(|text| !is_boilerplate(text)).take(40)
    };
    let links: usize = passages.iter().map(|passage| passage.links).sum();
    let quoted = [Voice::Verbatim, Voice::Heading, Voice::Item, Voice::Paragraph]
        .into_iter()
        .map(|voice| texts(voice).collect::<Vec<_>>().join("; "))
        .find(|text| text.contains(char::is_alphanumeric));
    let description = quoted.or_else(|| (links > 0).then(|| count(links, "link"))).unwrap_or_default();
    clip(&description, max_bytes).into_owned()
}

fn candidates(passages: &[Passage], limit: usize) -> Vec<Candidate<'_>> {
    let mut candidates: Vec<Candidate> = Vec::new();
    let (mut position, mut items, mut distance, mut has_opening) = (0, 0, 0.0_f32, false);
    for passage in passages {
        let base = match passage.voice {
            Voice::Paragraph if !passage.is_links() => 2.0,
            Voice::Item if !passage.is_links() && items < MAX_ITEMS => {
                items += 1;
                1.4
            }
            voice => {
                // What a section says before its first sub-heading speaks for all of it.
                distance += if voice == Voice::Heading && has_opening { 1.0 } else { 0.0 };
                position += 1;
                continue;
            }
        };
        for (index, text) in sentences(&passage.text).enumerate() {
            position += 1;
            if candidates.len() >= items + if has_opening { limit } else { 4 * limit } {
                return candidates;
            }
            if !is_wording(text) || is_boilerplate(text) {
                continue;
            }
            let merit = merit(text, passage.voice);
            let is_opening = !has_opening && merit >= 0.0 && passage.voice == Voice::Paragraph;
            has_opening |= is_opening;
            let place = if is_opening {
                1.5
            } else if candidates.is_empty() {
                0.5
            } else {
                0.0
            } + if index == 0 { 0.7 } else { 0.0 };
            candidates.push(Candidate { text, position, score: base + merit + place - distance.min(2.0) });
        }
        distance += if passage.voice == Voice::Item { 0.05 } else { 0.2 };
    }
    candidates
}

/// How well a sentence stands on its own.
fn merit(text: &str, voice: Voice) -> f32 {
    // Scripts without spaces take about six bytes a word.
    let words = (1 + text.bytes().filter(|&byte| byte == b' ').count())
        .max(text.bytes().filter(|byte| !byte.is_ascii()).count() / 6);
    let signs = [
        (words < 4, if voice == Voice::Item { -0.4 } else { -1.5 }),
        (text.ends_with(':') && words < 7, -1.0),
        (text.ends_with('?'), -0.7),
        (voice == Voice::Paragraph && !is_finished(text) && words < 7, -0.7),
        (starts_with_any(text, DEPENDENT) || POINTING.are_in(text), -1.2),
        (DEFINING.are_in(text), 0.3),
    ];
    signs.iter().filter(|(applies, _)| *applies).map(|(_, weight)| weight).sum()
}

/// Favours sentences that use the words of the title, and words that the section keeps coming back to.
fn reward_shared_words(title: &str, candidates: &mut [Candidate]) {
    fn terms(text: &str) -> impl Iterator<Item = &str> {
        let long_words = text.split_ascii_whitespace().filter(|word| word.len() > 4);
        long_words.map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation())).take(40)
    }
    let mut uses: HashMap<&str, usize> =
        HashMap::with_capacity_and_hasher(candidates.len() * 8, Default::default());
    for term in candidates.iter().flat_map(|candidate| terms(candidate.text)) {
        *uses.entry(term).or_default() += 1;
    }
    let title: Vec<&str> = terms(title).collect();
    for candidate in candidates {
        let (mut all, mut shared, mut is_on_title) = (1.0, 0.0, false);
        for term in terms(candidate.text) {
            all += 1.0;
            shared += if uses.get(term).is_some_and(|&uses| uses > 1) { 1.0 } else { 0.0 };
            is_on_title |= title.iter().any(|word| word.eq_ignore_ascii_case(term));
        }
        let weight = if is_finished(candidate.text) { 1.0 } else { 0.1 };
        candidate.score += weight * (0.5 * shared / all + if is_on_title { 0.4 } else { 0.0 });
    }
}

fn is_finished(text: &str) -> bool {
    text.trim_end_matches(['"', ')', '”']).ends_with(['.', '!', '?', '。', '！', '？'])
}

/// Whether `text` is made of words, as against a bare address or numbers.
fn is_wording(text: &str) -> bool {
    let letters = text.bytes().filter(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()).count();
    let is_address = text.contains("://") && !text.contains(' ');
    letters * 5 >= text.len() * 2 && !is_address
}

fn is_boilerplate(text: &str) -> bool {
    let has_leaders = text.contains("....") || text.contains(". . . .");
    has_leaders || (text.len() < 400 && BOILERPLATE.are_in(text))
}
