//! Averages.

/// The middle value, or the mean of the middle two. Reorders `values`, which must not be empty.
pub(super) fn median(values: &mut [f64]) -> f64 {
    let is_even = values.len().is_multiple_of(2);
    let (below, middle, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    let before = below.iter().copied().reduce(f64::max).filter(|_| is_even);
    before.map_or(*middle, |before| before.midpoint(*middle))
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}
