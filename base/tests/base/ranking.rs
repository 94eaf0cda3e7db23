//! BM25, and suggestions for mistyped names.

use foldout_base::bm25::{Bm25, idf};
use foldout_base::suggest::{closest_first, did_you_mean};

#[test]
fn a_rare_term_weighs_more_and_a_common_one_still_counts() {
    assert!((idf(2, 1) - 2_f32.ln()).abs() < 1e-6);
    assert!(idf(100, 1) > idf(100, 50));
    assert!(idf(100, 100) > 0.0);
}

#[test]
fn repeats_saturate_and_length_counts_against_a_document() {
    let bm25 = Bm25::USUAL;
    assert!((bm25.term_weight(1.0, 1.0) - 1.0).abs() < 1e-6);
    assert!(bm25.term_weight(1_000.0, 1.0) < bm25.saturation + 1.0);
    assert!(bm25.term_weight(1.0, 2.0) < bm25.term_weight(1.0, 1.0));
}

#[test]
fn a_name_that_holds_the_text_comes_before_one_that_is_like_it() {
    assert_eq!(
        closest_first("TOKEN", ["url", "toker", "apiToken"], |name| name),
        ["apiToken", "toker", "url"]
    );
    assert_eq!(did_you_mean("anything", []), "");
}
