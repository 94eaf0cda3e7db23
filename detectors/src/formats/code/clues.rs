//! Scores lines against the clues in the table of languages.

use std::sync::LazyLock;

use indexmap::IndexMap;

use super::languages::{LANGUAGES, Language, Parsing};
use super::other_languages::{OTHER_LANGUAGES, UNKNOWN};

/// One clue counts this often at most, so that variety tells.
const MAX_HITS: usize = 4;
const MIN_SCORE: usize = 3;
/// A sign counts for this many clues.
const SIGN_WEIGHT: usize = 3;
/// In a program, at least one line in this many matches a clue.
const LINES_PER_HIT: usize = 25;
/// Signs are rarer.
const LINES_PER_SIGN: usize = 60;
/// Those of a style sheet are not, and other languages have such lines too.
const LINES_PER_STYLE: usize = 7;

/// Every clue and sign once, though languages share them.
static CLUES: LazyLock<IndexMap<&str, LinePattern, foldhash::fast::RandomState>> = LazyLock::new(|| {
    Language::all().flat_map(patterns).map(|pattern| (pattern, LinePattern::new(pattern))).collect()
});

/// How many lines matched each clue.
pub struct Hits {
    by_clue: Vec<usize>,
    lines: usize,
}

impl Hits {
    pub fn new(lines: &[&str]) -> Self {
        let mut by_clue = vec![0; CLUES.len()];
        for line in lines {
            let capitals = line.to_ascii_uppercase();
            let (bytes, capital_bytes) = (ByteSet::of(line), ByteSet::of(&capitals));
            for (clue, hits) in CLUES.values().zip(&mut by_clue) {
                let (line, bytes) =
                    if clue.ignores_case { (&*capitals, capital_bytes) } else { (*line, bytes) };
                *hits += usize::from(bytes.holds(clue.bytes) && clue.matches(line));
            }
        }
        Self { by_clue, lines: lines.len() }
    }

    /// The first of `candidates` with the highest score.
    pub fn best(&self, candidates: impl IntoIterator<Item = &'static Language>) -> Option<&'static Language> {
        candidates.into_iter().min_by_key(|language| std::cmp::Reverse(self.score(language)))
    }

    /// The language with a parser that the lines are most like, if they are enough like it.
    pub fn parsed_language(&self) -> Option<&'static Language> {
        self.best(&LANGUAGES).filter(|language| self.are_convincing(language))
    }

    /// The language without a parser whose signs are clear, unless one with a parser explains more.
    pub fn other_language(&self) -> Option<&'static Language> {
        let parsed = self.parsed_language();
        // One sign, however often, is not enough to set against the clues of another language.
        let min_signs = if parsed.is_some() { 2 } else { 1 };
        let others = OTHER_LANGUAGES.iter().chain([&UNKNOWN]);
        let other = self.best(others.filter(|language| self.has_clear_signs(language, min_signs)))?;
        let weight = if matches!(other.parsing, Parsing::Css) { 1 } else { SIGN_WEIGHT };
        let score = self.score(other) + (weight - 1) * self.score_of(other.signs.iter().copied());
        parsed.is_none_or(|parsed| score >= self.score(parsed)).then_some(other)
    }

    pub fn has_any_sign(&self, language: &Language) -> bool {
        self.score_of(language.signs.iter().copied()) > 0
    }

    fn has_clear_signs(&self, language: &Language, min_signs: usize) -> bool {
        let found: Vec<_> = self.of(language.signs.iter().copied()).collect();
        let is_alone = found.len() == 1;
        let lines_per_hit = match language.parsing {
            Parsing::Css => LINES_PER_STYLE,
            _ if is_alone => LINES_PER_HIT,
            _ => LINES_PER_SIGN,
        };
        let total: usize = self.of(patterns(language)).map(|(_, hits)| hits).sum();
        found.len() >= min_signs
            && (!is_alone || found[0].0.is_specific())
            && self.score_of(language.signs.iter().copied()) >= MIN_SCORE
            && total * lines_per_hit >= self.lines
    }

    /// A few stray lines, or one weak clue many times over, do not make a text a program.
    fn are_convincing(&self, language: &Language) -> bool {
        let found: Vec<_> = self.of(patterns(language)).collect();
        let is_varied = found.len() > 1 || found.iter().any(|(clue, _)| clue.start.len() >= "#define ".len());
        let total: usize = found.iter().map(|(_, hits)| hits).sum();
        is_varied && self.score(language) >= MIN_SCORE && total * LINES_PER_HIT >= self.lines
    }

    fn score(&self, language: &Language) -> usize {
        self.score_of(patterns(language))
    }

    fn score_of(&self, patterns: impl Iterator<Item = &'static str>) -> usize {
        self.of(patterns).map(|(_, hits)| hits.min(MAX_HITS)).sum()
    }

    /// Those of `patterns` that matched, and how often.
    fn of(
        &self,
        patterns: impl Iterator<Item = &'static str>,
    ) -> impl Iterator<Item = (&'static LinePattern, usize)> {
        patterns
            .filter_map(|pattern| CLUES.get_full(pattern))
            .map(|(at, _, clue)| (clue, self.by_clue[at]))
            .filter(|(_, hits)| *hits > 0)
    }
}

fn patterns(language: &Language) -> impl Iterator<Item = &'static str> {
    language.clues.iter().copied().chain([language.signs]).flatten().copied()
}

/// The ASCII characters of a text. Most patterns are ruled out by one that a line lacks.
#[derive(Clone, Copy)]
struct ByteSet(u128);

impl ByteSet {
    fn of(text: &str) -> Self {
        Self(
            text.bytes().filter(|byte| byte.is_ascii() && *byte != b'*').fold(0, |set, byte| set | 1 << byte),
        )
    }

    fn holds(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// A pattern, cut at its wildcards.
struct LinePattern {
    start: &'static str,
    middle: Vec<&'static str>,
    /// `None` if there is no wildcard.
    end: Option<&'static str>,
    ignores_case: bool,
    bytes: ByteSet,
}

impl LinePattern {
    fn new(pattern: &'static str) -> Self {
        let mut parts = pattern.split('*');
        let ignores_case = pattern.contains(' ')
            && pattern.contains(char::is_uppercase)
            && !pattern.contains(char::is_lowercase);
        Self {
            start: parts.next().unwrap_or_default(),
            end: parts.next_back(),
            middle: parts.collect(),
            ignores_case,
            bytes: ByteSet::of(pattern),
        }
    }

    /// Whether it has a long start and more after a wildcard, so that it can tell by itself.
    fn is_specific(&self) -> bool {
        self.start.len() >= "message ".len()
            && (self.end.is_some_and(|end| !end.is_empty()) || !self.middle.is_empty())
    }

    fn matches(&self, line: &str) -> bool {
        let Some(end) = self.end else { return line == self.start };
        let between = line.strip_prefix(self.start).and_then(|line| line.strip_suffix(end));
        // `contains` is much the quicker way to find that a part is absent.
        let after = |text, part| {
            str::contains(text, part).then(|| str::split_once(text, part))?.map(|(_, rest)| rest)
        };
        between.and_then(|text| self.middle.iter().copied().try_fold(text, after)).is_some()
    }
}
