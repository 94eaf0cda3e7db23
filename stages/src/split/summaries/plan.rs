//! Which calls it takes to summarise some passages.
//!
//! A node's key depends on the text below it and on no answer, so one look at the store tells what is
//! left to do, and an edit changes only the keys above it.

use std::sync::Arc;

use foldout_detectors::clip;
use foldout_llm::LlmConfig;

use super::config::TreeConfig;
use super::passage::{Body, Passage};
use super::prompt;

/// Ollama's default, and the least that is common.
const ASSUMED_CONTEXT_TOKENS: usize = 4_096;
/// Text takes about four bytes a token. Prompts are sized for three, to be safe.
const BYTES_PER_TOKEN: usize = 4;
const SAFE_BYTES_PER_TOKEN: usize = 3;
const SMALLEST_PROMPT_BYTES: usize = 600;
/// A longer text is summarised in parts even if the context would hold it, so that an edit stays cheap.
const LARGEST_PROMPT_BYTES: usize = 32_000;
const TITLE_BYTES: usize = 120;
/// How much of the text before a break decides whether the cut is made there.
const CUT_CONTEXT_BYTES: usize = 48;

/// The limits of one call.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub summary_tokens: usize,
    /// A text no longer than this is its own summary.
    pub summary_bytes: usize,
    /// The most source text in one prompt.
    pub prompt_bytes: usize,
    /// The most summaries in one prompt.
    pub group: usize,
}

impl Sizes {
    pub fn new(config: &TreeConfig, llm: &LlmConfig) -> Self {
        let summary_tokens = config.max_summary_tokens.max(1);
        let summary_bytes = summary_tokens.saturating_mul(BYTES_PER_TOKEN);
        let prompt_bytes = (llm.context_tokens.unwrap_or(ASSUMED_CONTEXT_TOKENS))
            .saturating_sub(summary_tokens.saturating_add(prompt::INSTRUCTION_TOKENS))
            .saturating_mul(SAFE_BYTES_PER_TOKEN)
            .clamp(SMALLEST_PROMPT_BYTES, LARGEST_PROMPT_BYTES);
        let group = config.max_group_size.min(prompt_bytes / summary_bytes).max(2);
        Self { summary_tokens, summary_bytes, prompt_bytes, group }
    }
}

/// One call.
pub(super) struct Node {
    pub key: String,
    pub title: String,
    pub input: Input,
}

pub(super) enum Input {
    Text(String),
    Summaries(Vec<Piece>),
}

/// What a stretch of text gives to the summary above it.
#[derive(Clone)]
pub(super) enum Piece {
    /// Itself, since a summary would be no shorter.
    Verbatim(String),
    Summary(Arc<Node>),
}

impl Node {
    pub fn children(&self) -> impl Iterator<Item = &Arc<Node>> {
        let pieces = match &self.input {
            Input::Text(_) => &[][..],
            Input::Summaries(pieces) => pieces,
        };
        pieces.iter().filter_map(|piece| match piece {
            Piece::Verbatim(_) => None,
            Piece::Summary(node) => Some(node),
        })
    }
}

/// The passages that an LLM can summarise.
pub(super) struct Plan {
    /// Their ids and calls, the shallowest first, since those are what an outline shows.
    pub wanted: Vec<(String, Arc<Node>)>,
}

impl Plan {
    pub fn new(passages: &[Passage], sizes: Sizes, model: &str) -> Self {
        let settings = (prompt::VERSION, model, sizes.summary_tokens);
        let mut planner = Planner { sizes, settings: format!("{settings:?}"), wanted: Vec::new() };
        for passage in passages {
            planner.passage(passage, 0);
        }
        planner.wanted.sort_by_key(|(depth, ..)| *depth);
        Self { wanted: planner.wanted.into_iter().map(|(_, id, node)| (id, node)).collect() }
    }
}

struct Planner {
    sizes: Sizes,
    /// What a summary depends on besides its text.
    settings: String,
    wanted: Vec<(usize, String, Arc<Node>)>,
}

impl Planner {
    fn passage(&mut self, passage: &Passage, depth: usize) -> Option<Piece> {
        let title = clip(&passage.title, TITLE_BYTES);
        let mut pieces = Vec::new();
        match &passage.body {
            Body::Text(text) => self.add_text(&title, text, &mut pieces),
            Body::Parts(parts) => self.add_parts(&title, parts, depth + 1, &mut pieces),
        }
        let piece = self.merge(&title, pieces)?;
        if let (Some(id), Piece::Summary(node)) = (&passage.id, &piece) {
            self.wanted.push((depth, id.clone(), node.clone()));
        }
        Some(piece)
    }

    /// Short neighbours are read together, or a list of one-liners would take a call for every few.
    fn add_parts(&mut self, title: &str, parts: &[Passage], depth: usize, pieces: &mut Vec<Piece>) {
        let mut short = String::new();
        for part in parts {
            match self.passage(part, depth) {
                Some(Piece::Verbatim(text)) => short.extend([&text, "\n\n"]),
                Some(summary) => {
                    self.add_text(title, &std::mem::take(&mut short), pieces);
                    pieces.push(summary);
                }
                None => {}
            }
        }
        self.add_text(title, &short, pieces);
    }

    fn add_text(&self, title: &str, text: &str, pieces: &mut Vec<Piece>) {
        let text = text.trim();
        if text.len() > self.sizes.prompt_bytes {
            let (head, tail) = halves(text);
            self.add_text(title, head, pieces);
            self.add_text(title, tail, pieces);
        } else if text.len() > self.sizes.summary_bytes {
            pieces.push(self.node(title, Input::Text(text.to_owned())));
        } else if !text.is_empty() {
            pieces.push(Piece::Verbatim(text.to_owned()));
        }
    }

    fn merge(&self, title: &str, mut pieces: Vec<Piece>) -> Option<Piece> {
        while pieces.len() > 1 {
            let merge = |group: &[Piece]| match group {
                [alone] => alone.clone(),
                _ => self.node(title, Input::Summaries(group.to_vec())),
            };
            pieces = pieces.chunks(self.sizes.group).map(merge).collect();
        }
        pieces.pop()
    }

    fn node(&self, title: &str, input: Input) -> Piece {
        let mut hasher = blake3::Hasher::new();
        let mut add = |kind: u8, text: &str| {
            hasher.update(&[kind]).update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
        };
        add(b's', &self.settings);
        add(b'h', title);
        match &input {
            Input::Text(text) => add(b't', text),
            Input::Summaries(pieces) => pieces.iter().for_each(|piece| match piece {
                Piece::Verbatim(text) => add(b'v', text),
                Piece::Summary(node) => add(b'n', &node.key),
            }),
        }
        let key = hasher.finalize().to_hex().to_string();
        Piece::Summary(Arc::new(Node { key, title: title.to_owned(), input }))
    }
}

/// Cuts `text` in its middle half, at the best kind of break there is. Among those, the words before
/// each decide and not its offset, so an edit elsewhere seldom moves the cut.
pub(super) fn halves(text: &str) -> (&str, &str) {
    let start = text.ceil_char_boundary(text.len() / 4);
    let middle = &text[start..text.ceil_char_boundary(text.len() - text.len() / 4)];
    let rank =
        |at: &usize| *blake3::hash(&text.as_bytes()[at.saturating_sub(CUT_CONTEXT_BYTES)..*at]).as_bytes();
    let best = ["\n\n", "\r\n\r\n", "\n", ". ", "。", " "]
        .into_iter()
        .find_map(|mark| middle.match_indices(mark).map(|(at, _)| start + at + mark.len()).min_by_key(rank));
    text.split_at(best.unwrap_or_else(|| text.floor_char_boundary(text.len() / 2)))
}
