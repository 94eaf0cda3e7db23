//! Scores lines against the clues in the table of languages.

use std::sync::LazyLock;

use indexmap::IndexMap;

use super::languages::{LANGUAGES, Language};

/// One clue counts this often at most, so that variety tells.
const MAX_HITS: usize = 4;
const MIN_SCORE: usize = 3;
/// In a program, at least one line in this many matches a clue.
const LINES_PER_HIT: usize = 25;

/// Every clue once, though languages share them.
static CLUES: LazyLock<IndexMap<&str, LinePattern>> = LazyLock::new(|| {
    LANGUAGES.iter().flat_map(patterns).map(|pattern| (pattern, LinePattern::new(pattern))).collect()
});

/// How many lines matched each clue.
pub struct Hits {
    by_clue: Vec<usize>,
    lines: usize,
}

impl Hits {
    pub fn new(lines: &[&str]) -> Self {
        let capitals: Vec<_> = lines.iter().map(|line| line.to_ascii_uppercase()).collect();
        let count = |clue: &LinePattern| match clue.ignores_case {
            true => capitals.iter().filter(|line| clue.matches(line)).count(),
            false => lines.iter().filter(|line| clue.matches(line)).count(),
        };
        Self { by_clue: CLUES.values().map(count).collect(), lines: lines.len() }
    }

    /// The first of `candidates` with the highest score.
    pub fn best(&self, candidates: impl IntoIterator<Item = &'static Language>) -> Option<&'static Language> {
        candidates.into_iter().min_by_key(|language| std::cmp::Reverse(self.score(language)))
    }

    /// A few stray lines, or one weak clue many times over, do not make a text a program.
    pub fn are_convincing(&self, language: &Language) -> bool {
        let found: Vec<_> = self.of(language).filter(|(_, hits)| *hits > 0).collect();
        let is_varied = found.len() > 1 || found.iter().any(|(clue, _)| clue.start.len() >= "#define ".len());
        let total: usize = found.iter().map(|(_, hits)| hits).sum();
        is_varied && self.score(language) >= MIN_SCORE && total * LINES_PER_HIT >= self.lines
    }

    fn score(&self, language: &Language) -> usize {
        self.of(language).map(|(_, hits)| hits.min(MAX_HITS)).sum()
    }

    fn of(&self, language: &Language) -> impl Iterator<Item = (&'static LinePattern, usize)> {
        patterns(language)
            .filter_map(|pattern| CLUES.get_full(pattern))
            .map(|(at, _, clue)| (clue, self.by_clue[at]))
    }
}

fn patterns(language: &Language) -> impl Iterator<Item = &'static str> {
    language.clues.iter().flat_map(|list| list.iter().copied())
}

/// A pattern, cut at its wildcards.
struct LinePattern {
    start: &'static str,
    middle: Vec<&'static str>,
    /// `None` if there is no wildcard.
    end: Option<&'static str>,
    ignores_case: bool,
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
        }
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
