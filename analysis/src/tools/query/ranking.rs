//! Ranks texts against a query: by meaning where there are embeddings, else by words.

use rust_stemmers::{Algorithm, Stemmer};

use crate::error::Result;
use crate::strategy::dot;
use crate::tools::vectors::{Vector, Vectors};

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
    texts: &[String],
    urgent: usize,
) -> Result<Ranking> {
    let wanted = match vectors.unavailable() {
        Some(reason) => Err(reason),
        None => vectors.of_query(query).await,
    };
    let mut ranking = match wanted {
        Ok(wanted) => {
            vectors.of_texts(&texts[..urgent]).await?;
            by_meaning(&wanted, &vectors.of_texts(texts).await?)
        }
        Err(reason) => {
            Ranking { hits: by_words(query, texts), method: format!("by words, not meaning, since {reason}") }
        }
    };
    ranking.hits.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(ranking)
}

fn by_meaning(wanted: &Vector, vectors: &[Option<Vector>]) -> Ranking {
    let scores =
        vectors.iter().enumerate().filter_map(|(at, vector)| Some((at, dot(wanted, vector.as_ref()?))));
    let mut hits: Vec<_> = scores.filter(|(_, score)| *score >= MIN_COSINE_OF_CLOSEST).collect();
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

/// BM25 over stemmed words.
fn by_words(query: &str, texts: &[String]) -> Vec<(usize, f64)> {
    const SATURATION: f64 = 1.2;
    const LENGTH_WEIGHT: f64 = 0.75;
    let stemmer = Stemmer::create(Algorithm::English);
    let mut wanted = terms(&stemmer, query);
    wanted.sort();
    wanted.dedup();
    let documents: Vec<_> = texts.iter().map(|text| terms(&stemmer, text)).collect();
    let total = documents.len() as f64;
    let mean_length = documents.iter().map(Vec::len).sum::<usize>().max(1) as f64 / total;

    let mut scores = vec![0.0; documents.len()];
    for term in &wanted {
        let counts: Vec<_> = documents
            .iter()
            .map(|terms| terms.iter().filter(|other| *other == term).count() as f64)
            .collect();
        let holders = counts.iter().filter(|count| **count > 0.0).count() as f64;
        let rarity = (1.0 + (total - holders + 0.5) / (holders + 0.5)).ln();
        for ((score, count), terms) in scores.iter_mut().zip(counts).zip(&documents) {
            let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * terms.len() as f64 / mean_length;
            *score += rarity * count * (SATURATION + 1.0) / (count + SATURATION * length);
        }
    }
    scores.into_iter().enumerate().filter(|(_, score)| *score > 0.0).collect()
}

/// Scripts that put no spaces between words are taken a character at a time.
fn terms(stemmer: &Stemmer, text: &str) -> Vec<String> {
    let is_unspaced = |c: char| matches!(c, '\u{3040}'..='\u{9fff}');
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() || is_unspaced(c)).filter(|word| !word.is_empty());
    let characters = text.chars().filter(|c| is_unspaced(*c)).map(String::from);
    words.map(|word| stemmer.stem(word).into_owned()).chain(characters).collect()
}
