//! Ranks texts against a query: by meaning where there are embeddings, else by words.

use foldout_base::bm25::{Bm25, idf};
use foldout_base::deadline::Cancellation;
use foldout_base::words::{folded, for_each_word, is_unspaced, parts, stem};

use crate::blocking::{blocking, check};
use crate::error::Result;
use crate::strategy::dot;
use crate::vectors::{Vector, Vectors};

/// This and the next hold for all-MiniLM-L6-v2 alone. Some models give 0.7 to texts with nothing in common.
const MIN_COSINE: f64 = 0.5;
/// A short question seldom comes within [`MIN_COSINE`] of a long finding that answers it.
const MIN_COSINE_OF_CLOSEST: f64 = 0.2;
const CLOSEST: usize = 5;

pub(super) struct Ranking {
    /// The places of the texts that match, and their scores, the best first.
    pub hits: Vec<(usize, f64)>,
    /// How they were ranked, to tell the agent.
    pub method: String,
}

/// If time is short, the first `urgent` texts are embedded before the others.
pub(super) async fn rank(
    vectors: &mut Vectors<'_>,
    query: &str,
    texts: Vec<String>,
    urgent: usize,
) -> Result<Ranking> {
    let wanted = match vectors.unavailable() {
        Some(reason) => Err(reason),
        None => vectors.of_query(query).await,
    };
    let mut ranking = match wanted {
        Ok(wanted) => {
            vectors.of_texts(&texts[..urgent]).await?;
            let scores = cosines(&wanted, &vectors.of_texts(&texts).await?);
            if vectors.are_minilms() { above_threshold(scores) } else { closest(scores) }
        }
        Err(reason) => {
            let query = query.to_owned();
            let hits = blocking(move |cancellation| by_words(&query, &texts, cancellation)).await?;
            Ranking { hits, method: format!("by words, not meaning, since {reason}") }
        }
    };
    ranking.hits.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(ranking)
}

fn cosines(wanted: &Vector, vectors: &[Option<Vector>]) -> Vec<(usize, f64)> {
    vectors.iter().enumerate().filter_map(|(at, vector)| Some((at, dot(wanted, vector.as_ref()?)))).collect()
}

/// For a model whose scale is not known: the closest few, and all that are nearer the best than the worst.
fn closest(mut hits: Vec<(usize, f64)>) -> Ranking {
    hits.sort_by(|a, b| b.1.total_cmp(&a.1));
    let middle = hits.first().zip(hits.last()).map_or(0.0, |(best, worst)| best.1.midpoint(worst.1));
    let upper_half = hits.partition_point(|(_, score)| *score >= middle);
    hits.truncate(upper_half.max(CLOSEST));
    hits.retain(|(_, score)| *score > 0.0);
    let method = "by meaning (the closest, which may be unrelated: this embedding model has no threshold)";
    Ranking { hits, method: method.to_owned() }
}

fn above_threshold(mut hits: Vec<(usize, f64)>) -> Ranking {
    hits.retain(|(_, score)| *score >= MIN_COSINE_OF_CLOSEST);
    if hits.is_empty() || hits.iter().any(|(_, score)| *score >= MIN_COSINE) {
        hits.retain(|(_, score)| *score >= MIN_COSINE);
        return Ranking { hits, method: format!("by meaning (cosine {MIN_COSINE} or more)") };
    }
    hits.sort_by(|a, b| b.1.total_cmp(&a.1));
    hits.truncate(CLOSEST);
    Ranking {
        hits,
        method: format!("by meaning; none reaches cosine {MIN_COSINE}, so these are only the closest"),
    }
}

/// What one text has of a query.
struct Occurrences {
    /// For each term of the query.
    counts: Vec<usize>,
    /// The number of all its terms.
    length: usize,
}

/// BM25 over the terms of the query.
fn by_words(query: &str, texts: &[String], cancellation: &Cancellation) -> Result<Vec<(usize, f64)>> {
    let wanted = query_terms(query);
    let mut documents = Vec::with_capacity(texts.len());
    for text in texts {
        check(cancellation)?;
        documents.push(occurrences(&wanted, text));
    }
    let total_length: usize = documents.iter().map(|document| document.length).sum();
    let mean_length = total_length.max(1) as f32 / documents.len() as f32;

    let mut scores = vec![0.0; documents.len()];
    for term in 0..wanted.len() {
        let with_term = documents.iter().filter(|document| document.counts[term] > 0).count();
        let rarity = idf(documents.len(), with_term);
        for (score, document) in scores.iter_mut().zip(&documents) {
            let relative_length = document.length as f32 / mean_length;
            *score += rarity * Bm25::USUAL.term_weight(document.counts[term] as f32, relative_length);
        }
    }
    Ok(scores.into_iter().map(f64::from).enumerate().filter(|(_, score)| *score > 0.0).collect())
}

/// Sorted, and each once.
fn query_terms(query: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for_each_term(query, |term| terms.push(term.to_owned()));
    terms.sort();
    terms.dedup();
    terms
}

fn occurrences(wanted: &[String], text: &str) -> Occurrences {
    let mut found = Occurrences { counts: vec![0; wanted.len()], length: 0 };
    for_each_term(text, |term| {
        found.length += 1;
        if let Ok(at) = wanted.binary_search_by(|other| other.as_str().cmp(term)) {
            found.counts[at] += 1;
        }
    });
    found
}

/// Calls `each` with the stem of every word and of its parts. A pair of characters in a script without
/// spaces also gives the two alone, since either may be a word.
fn for_each_term(text: &str, mut each: impl FnMut(&str)) {
    for_each_word(text, |range| {
        let word = &text[range];
        each(&stem(&folded(word)));
        let pieces = if word.starts_with(is_unspaced) {
            word.split_inclusive(is_unspaced).collect()
        } else {
            parts(word)
        };
        if pieces.len() > 1 {
            for piece in pieces {
                each(&stem(&folded(piece)));
            }
        }
    });
}
