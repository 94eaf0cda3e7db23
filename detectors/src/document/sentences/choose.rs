//! Picks the sentences that tell most about a section.

use foldhash::HashMap;

use super::padding::is_padding;
use super::phrases::Phrases;
use super::sentences;
use crate::text::excerpt::collapse;
use crate::text::lines::starts_with_any;
use crate::{clip, count};

/// What a passage is, whatever the markup that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassageKind {
    Heading,
    Paragraph,
    Item,
    /// Code or a table row: quoted only when there is nothing else.
    Verbatim,
}

/// A block of a document as a reader sees it, without markup.
pub struct Passage {
    pub kind: PassageKind,
    pub text: String,
    /// How many links and images it has.
    pub links: usize,
    /// How many bytes of `text` are in links.
    pub linked_bytes: usize,
}

impl Passage {
    pub fn new(kind: PassageKind, text: &str) -> Self {
        Self { kind, text: collapse(text), links: 0, linked_bytes: 0 }
    }

    /// Moves what has been gathered so far, if anything, to `passages`.
    pub fn flush_to(&mut self, passages: &mut Vec<Passage>) {
        let text = collapse(&self.text);
        if !text.is_empty() || self.links > 0 {
            passages.push(Self { text, ..*self });
        }
        self.text.clear();
        self.links = 0;
        self.linked_bytes = 0;
    }

    pub fn is_links(&self) -> bool {
        let own_bytes = self.text.len().saturating_sub(self.linked_bytes);
        self.links > 0
            && (own_bytes * 100 <= self.text.len() * OWN_TEXT_PERCENT
                || own_bytes < self.links * SEPARATOR_BYTES)
    }
}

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

static DEFINING: Phrases =
    Phrases::new(&["is a ", "is an ", "is the ", "provides ", "lets ", "returns ", "means "]);
static POINTING: Phrases = Phrases::new(&["more information"]);

/// A sentence under this score is quoted only if it is the best there is.
const WORTH_ADDING: f32 = 0.8;
/// One sentence is weighed for each this many bytes of summary, and a few more.
const BYTES_PER_CANDIDATE: usize = 50;
/// A long list of parameters must not crowd out the paragraph after it.
const MAX_ITEMS: usize = 10;
const MIN_CANDIDATES: usize = 3;
const MAX_MORE_CANDIDATES: usize = 80;
/// This many times as many sentences are weighed while none opens the section well.
const OPENING_SEARCH_FACTOR: usize = 4;
const MAX_QUOTED_PASSAGES: usize = 40;

/// A passage is a list of links if no more than this much of it is other text, or this little for each link.
const OWN_TEXT_PERCENT: usize = 40;
const SEPARATOR_BYTES: usize = 3;
/// Wording has this many letters.
const LETTERS_PERCENT: usize = 40;

/// Fewer words than these are a fragment, and a short sentence.
const FRAGMENT_WORDS: usize = 4;
const SHORT_WORDS: usize = 7;
/// Scripts without spaces take about this many bytes a word.
const UNSPACED_WORD_BYTES: usize = 6;
/// Shorter words are mostly grammar, and say nothing of the topic.
const MIN_TERM_BYTES: usize = 5;
const MAX_TERMS: usize = 40;
const USUAL_TERMS: usize = 8;

/// What adds to the score of a sentence. The snapshots of documents show the effect of a change.
mod weight {
    // What it is in, and where.
    pub const PARAGRAPH: f32 = 2.0;
    pub const ITEM: f32 = 1.4;
    pub const OPENS_SECTION: f32 = 1.5;
    pub const FIRST_CANDIDATE: f32 = 0.5;
    pub const OPENS_PASSAGE: f32 = 0.7;

    // What it loses for each thing before it, and at most.
    pub const PER_HEADING: f32 = 1.0;
    pub const PER_PARAGRAPH: f32 = 0.2;
    pub const PER_ITEM: f32 = 0.05;
    pub const MAX_DISTANCE: f32 = 2.0;

    // How well it stands alone.
    pub const FRAGMENT: f32 = -1.5;
    pub const FRAGMENT_IN_ITEM: f32 = -0.4;
    pub const LEAD_IN: f32 = -1.0;
    pub const QUESTION: f32 = -0.7;
    pub const UNFINISHED: f32 = -0.7;
    pub const DEPENDENT: f32 = -1.2;
    pub const DEFINING: f32 = 0.3;

    // Its words, which count for little in an unfinished sentence.
    pub const SHARED_WORDS: f32 = 0.5;
    pub const TITLE_WORD: f32 = 0.4;
    pub const UNFINISHED_FACTOR: f32 = 0.1;
}

struct Candidate<'a> {
    text: &'a str,
    /// Counts all sentences, so that a gap between two chosen ones can be marked.
    position: usize,
    score: f32,
}

/// The best sentence, then the best of those after it that fit, in their order. `None` if none tells.
pub fn choose(title: &str, passages: &[Passage], max_bytes: usize) -> Option<String> {
    let limit = MIN_CANDIDATES + (max_bytes / BYTES_PER_CANDIDATE).min(MAX_MORE_CANDIDATES);
    let mut candidates = candidates(title, passages, limit);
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
pub fn describe(title: &str, passages: &[Passage], max_bytes: usize) -> String {
    let texts = |kind| {
        let matching = passages.iter().filter(move |passage| passage.kind == kind && !passage.is_links());
        matching
            .map(|passage| passage.text.as_str())
            .filter(|text| !is_padding(title, text))
            .take(MAX_QUOTED_PASSAGES)
    };
    let links: usize = passages.iter().map(|passage| passage.links).sum();
    let quoted = [PassageKind::Verbatim, PassageKind::Heading, PassageKind::Item, PassageKind::Paragraph]
        .into_iter()
        .map(|kind| texts(kind).collect::<Vec<_>>().join("; "))
        .find(|text| text.contains(char::is_alphanumeric));
    let description = quoted.or_else(|| (links > 0).then(|| count(links, "link"))).unwrap_or_default();
    clip(&description, max_bytes).into_owned()
}

fn candidates<'a>(title: &str, passages: &'a [Passage], limit: usize) -> Vec<Candidate<'a>> {
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut position = 0;
    let mut items = 0;
    let mut distance = 0.0_f32;
    let mut has_opening = false;
    for passage in passages {
        let base = match passage.kind {
            PassageKind::Paragraph if !passage.is_links() => weight::PARAGRAPH,
            PassageKind::Item if !passage.is_links() && items < MAX_ITEMS => {
                items += 1;
                weight::ITEM
            }
            kind => {
                // What a section says before its first sub-heading speaks for all of it.
                distance +=
                    if kind == PassageKind::Heading && has_opening { weight::PER_HEADING } else { 0.0 };
                position += 1;
                continue;
            }
        };
        for (index, text) in sentences(&passage.text).enumerate() {
            position += 1;
            if candidates.len() >= items + if has_opening { limit } else { OPENING_SEARCH_FACTOR * limit } {
                return candidates;
            }
            if !is_wording(text) || is_padding(title, text) {
                continue;
            }
            let merit = merit(text, passage.kind);
            let is_opening = !has_opening && merit >= 0.0 && passage.kind == PassageKind::Paragraph;
            has_opening |= is_opening;
            let place = if is_opening {
                weight::OPENS_SECTION
            } else if candidates.is_empty() {
                weight::FIRST_CANDIDATE
            } else {
                0.0
            };
            let place = place + if index == 0 { weight::OPENS_PASSAGE } else { 0.0 };
            candidates.push(Candidate {
                text,
                position,
                score: base + merit + place - distance.min(weight::MAX_DISTANCE),
            });
        }
        distance += if passage.kind == PassageKind::Item { weight::PER_ITEM } else { weight::PER_PARAGRAPH };
    }
    candidates
}

/// How well a sentence stands on its own.
fn merit(text: &str, kind: PassageKind) -> f32 {
    let words = (1 + text.bytes().filter(|&byte| byte == b' ').count())
        .max(text.bytes().filter(|byte| !byte.is_ascii()).count() / UNSPACED_WORD_BYTES);
    let signs = [
        (
            words < FRAGMENT_WORDS,
            if kind == PassageKind::Item { weight::FRAGMENT_IN_ITEM } else { weight::FRAGMENT },
        ),
        (text.ends_with(':') && words < SHORT_WORDS, weight::LEAD_IN),
        (text.ends_with('?'), weight::QUESTION),
        (kind == PassageKind::Paragraph && !is_finished(text) && words < SHORT_WORDS, weight::UNFINISHED),
        (starts_with_any(text, DEPENDENT) || POINTING.are_in(text), weight::DEPENDENT),
        (DEFINING.are_in(text), weight::DEFINING),
    ];
    signs.iter().filter(|(applies, _)| *applies).map(|(_, weight)| weight).sum()
}

/// Favours sentences that use the words of the title, and words that the section keeps coming back to.
fn reward_shared_words(title: &str, candidates: &mut [Candidate]) {
    fn terms(text: &str) -> impl Iterator<Item = &str> {
        let long_words = text.split_ascii_whitespace().filter(|word| word.len() >= MIN_TERM_BYTES);
        long_words.map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation())).take(MAX_TERMS)
    }
    let mut uses: HashMap<&str, usize> =
        HashMap::with_capacity_and_hasher(candidates.len() * USUAL_TERMS, Default::default());
    for term in candidates.iter().flat_map(|candidate| terms(candidate.text)) {
        *uses.entry(term).or_default() += 1;
    }
    let title: Vec<&str> = terms(title).collect();
    for candidate in candidates {
        let mut all = 1.0;
        let mut shared = 0.0;
        let mut is_on_title = false;
        for term in terms(candidate.text) {
            all += 1.0;
            shared += if uses.get(term).is_some_and(|&uses| uses > 1) { 1.0 } else { 0.0 };
            is_on_title |= title.iter().any(|word| word.eq_ignore_ascii_case(term));
        }
        let factor = if is_finished(candidate.text) { 1.0 } else { weight::UNFINISHED_FACTOR };
        candidate.score += factor
            * (weight::SHARED_WORDS * shared / all + if is_on_title { weight::TITLE_WORD } else { 0.0 });
    }
}

fn is_finished(text: &str) -> bool {
    text.trim_end_matches(['"', ')', '”']).ends_with(['.', '!', '?', '。', '！', '？'])
}

/// Whether `text` is made of words, as against a bare address or numbers.
fn is_wording(text: &str) -> bool {
    let letters = text.bytes().filter(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()).count();
    let is_address = text.contains("://") && !text.contains(' ');
    letters * 100 >= text.len() * LETTERS_PERCENT && !is_address
}
