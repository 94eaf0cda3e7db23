//! The numbers that decide how hits are ranked.
//!
//! `bench/run navigation` measures how often the first page holds the answer.

use foldout_base::bm25::Bm25;

pub(super) struct Tuning {
    pub bm25: Bm25,
    /// What a word of the text counts for, by how it matches. An identical one counts 1.
    pub folded_weight: f32,
    pub stem_weight: f32,
    pub part_weight: f32,
    pub prefix_weight: f32,
    /// What a part of an identifier in the query counts for, beside the whole.
    pub query_part_weight: f32,
    /// How much of a whole term is covered when only all of its parts are found.
    pub coverage_by_parts: f32,
    /// What a term in a unit's title counts for, beside one in its text.
    pub title_weight: f32,
    /// How much of that it gets however little of the title the query makes up.
    pub title_floor: f32,
    /// Terms this few tokens apart, in the query's order, count as a phrase.
    pub phrase_distance: usize,
    /// This many of the best hits have their own and their parents' titles looked at.
    pub shortlist: usize,
    /// The boost for a title that the query names, which must cover this much of the query.
    pub exact_title_boost: f32,
    pub exact_title_coverage: f32,
    /// What is added to the boost of a record whose title has all of the query.
    pub record_title_boost: f32,
    /// Bounds the boost of a hit that has next to nothing of the query itself.
    pub min_own_coverage: f32,
    /// A hit that scores less than this share of the best waits for page 2.
    pub strong_share: f32,
}

pub(super) const RANKING: Tuning = Tuning {
    // A milder penalty on length than is usual, since units differ so much in kind.
    bm25: Bm25 { length_penalty: 0.5, ..Bm25::USUAL },
    folded_weight: 0.9,
    stem_weight: 0.75,
    part_weight: 0.45,
    prefix_weight: 0.3,
    query_part_weight: 0.3,
    coverage_by_parts: 0.7,
    title_weight: 3.0,
    title_floor: 0.4,
    phrase_distance: 3,
    shortlist: 40,
    exact_title_boost: 2.5,
    exact_title_coverage: 0.6,
    record_title_boost: 1.2,
    min_own_coverage: 0.05,
    strong_share: 0.5,
};
