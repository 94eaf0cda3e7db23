//! Groups unit vectors. On cancellation the groups are incomplete, and are meant to be thrown away.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use foldout_base::deadline::Cancellation;
use serde_json::Value;

const DEFAULT_K: usize = 5;
const ALLOWED_K: RangeInclusive<u64> = 2..=20;
const MAX_ROUNDS: usize = 25;

/// A record's row and its vector.
pub(crate) type Point<'a> = (usize, &'a [f32]);

/// Rows and their distances from the group's centre, the nearest first.
pub(crate) type Members = Vec<(usize, f64)>;

/// `k` if it is an integer in [`ALLOWED_K`], else the default.
pub(crate) fn cluster_count(k: Option<&Value>) -> usize {
    k.and_then(Value::as_u64).filter(|k| ALLOWED_K.contains(k)).map_or(DEFAULT_K, |k| k as usize)
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(*a) * f64::from(*b)).sum()
}

fn distance(a: &[f32], b: &[f32]) -> f64 {
    1.0 - dot(a, b)
}

pub(super) fn points(vectors: &[Option<Vec<f32>>]) -> Vec<Point<'_>> {
    vectors.iter().enumerate().filter_map(|(row, vector)| Some((row, vector.as_deref()?))).collect()
}

/// The members of each centre. A point as near to two joins the earlier.
pub(super) fn assign(
    points: &[Point<'_>],
    centres: &[impl AsRef<[f32]>],
    cancellation: &Cancellation,
) -> Vec<Members> {
    let mut groups = vec![Members::new(); centres.len()];
    for (row, vector) in points.iter().take_while(|_| !cancellation.is_cancelled()) {
        let distances = centres.iter().map(|centre| distance(vector, centre.as_ref())).enumerate();
        if let Some((nearest, distance)) = distances.min_by(|a, b| a.1.total_cmp(&b.1)) {
            groups[nearest].push((*row, distance));
        }
    }
    for members in &mut groups {
        members.sort_by(|a, b| a.1.total_cmp(&b.1));
    }
    groups
}

/// Up to `k` groups by k-means, the largest first. The order of the records does not affect them.
pub(crate) fn themes(vectors: &[Option<Vec<f32>>], k: usize, cancellation: &Cancellation) -> Vec<Members> {
    let mut points = points(vectors);
    points.sort_by(|a, b| a.1.iter().map(|x| x.to_bits()).cmp(b.1.iter().map(|x| x.to_bits())));
    let mut centres = seeds(&points, k, cancellation);
    let mut groups = assign(&points, &centres, cancellation);
    for _ in 0..MAX_ROUNDS {
        groups.retain(|members| !members.is_empty());
        let moved: Vec<_> = groups.iter().map(|members| centre(members, vectors)).collect();
        if moved == centres || cancellation.is_cancelled() {
            break;
        }
        centres = moved;
        groups = assign(&points, &centres, cancellation);
    }
    groups.retain(|members| !members.is_empty());
    groups.sort_by_key(|members| Reverse(members.len()));
    groups
}

/// Greedy k-means++ without randomness: of a few points spread evenly over the distance still
/// uncovered, each step takes the one that covers most.
fn seeds(points: &[Point<'_>], k: usize, cancellation: &Cancellation) -> Vec<Vec<f32>> {
    const CANDIDATES: usize = 8;
    const FARTHEST: f64 = 2.0;
    let mut seeds = Vec::new();
    let mut gaps = vec![FARTHEST; points.len()];
    for _ in 0..k {
        let total: f64 = gaps.iter().sum();
        let candidates = (0..CANDIDATES).take_while(|_| !cancellation.is_cancelled()).filter_map(|step| {
            let mut left = total * (step as f64 + 0.5) / CANDIDATES as f64;
            let at = gaps.iter().position(|gap| {
                left -= gap;
                left < 0.0
            })?;
            let seed = points[at].1;
            let narrowed =
                points.iter().zip(&gaps).map(|((_, vector), gap)| distance(vector, seed).clamp(0.0, *gap));
            let narrowed: Vec<_> = narrowed.collect();
            Some((narrowed.iter().sum::<f64>(), seed, narrowed))
        });
        let Some((_, seed, narrowed)) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        seeds.push(seed.to_vec());
        gaps = narrowed;
    }
    seeds
}

/// The mean direction of the members.
fn centre(members: &Members, vectors: &[Option<Vec<f32>>]) -> Vec<f32> {
    let mut sum: Vec<f64> = Vec::new();
    for vector in members.iter().filter_map(|(row, _)| vectors[*row].as_ref()) {
        sum.resize(vector.len(), 0.0);
        for (sum, x) in sum.iter_mut().zip(vector) {
            *sum += f64::from(*x);
        }
    }
    let length = sum.iter().map(|x| x * x).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    sum.iter().map(|x| (x / length) as f32).collect()
}
