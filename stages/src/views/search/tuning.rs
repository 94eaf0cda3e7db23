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
    /// The same for a heading over prose.
    pub heading_weight: f32,
    /// What is added to the score, as a share, when all the terms stand in the query's order.
    pub order_weight: f32,
    /// A query of up to this many words is keywords, which are all meant. A longer one is a question, whose
    /// answer often lacks some of them.
    pub max_keywords: u32,
    /// Where some unit has every word, one that lacks any counts for this share.
    pub partial_share: f32,
    /// About how long a passage of prose is.
    pub passage_bytes: usize,
    /// The share of its better neighbour's score that a passage gains, since sentences lean on each other.
    pub neighbour_share: f32,
    /// What is added to the boost of a section that the query names.
    pub named_boost: f32,
    /// The further boost if the name is the query, letter for letter.
    pub exact_boost: f32,
    /// The further boost of a named record whose keys are the rest of the query.
    pub keys_boost: f32,
    /// How much of the query the name of a definition or heading must be, and that of a record.
    pub named_coverage: f32,
    pub min_named_coverage: f32,
    /// What is added to the boost of a record whose title has all of the query.
    pub record_title_boost: f32,
    /// The power of what the names above a hit add to its coverage: keys and definitions, or headings.
    pub parent_power: f32,
    pub heading_power: f32,
    /// Bounds the boost of a hit that has next to nothing of the query itself.
    pub min_own_coverage: f32,
    /// What is left of a hit's score when another stands for the record that it is in.
    pub absorbed_share: f32,
    /// A hit that scores less than this share of the best waits for page 2.
    pub strong_share: f32,
}

pub(super) const RANKING: Tuning = Tuning {
    // A milder penalty on length than is usual, since units differ so much in kind.
    bm25: Bm25 { length_penalty: 0.6, ..Bm25::USUAL },
    folded_weight: 0.9,
    stem_weight: 0.75,
    part_weight: 0.45,
    prefix_weight: 0.45,
    query_part_weight: 0.3,
    coverage_by_parts: 0.7,
    title_weight: 3.0,
    title_floor: 0.4,
    phrase_distance: 3,
    shortlist: 40,
    heading_weight: 0.7,
    order_weight: 0.4,
    max_keywords: 3,
    partial_share: 0.55,
    passage_bytes: 400,
    neighbour_share: 0.3,
    named_boost: 1.5,
    exact_boost: 1.5,
    keys_boost: 2.0,
    named_coverage: 0.6,
    min_named_coverage: 0.35,
    record_title_boost: 1.2,
    parent_power: 2.0,
    heading_power: 0.5,
    min_own_coverage: 0.05,
    absorbed_share: 0.1,
    strong_share: 0.35,
};
