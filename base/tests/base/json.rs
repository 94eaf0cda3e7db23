//! The scanner and the unescaper, against `serde_json` and on what only the lenient dialect accepts.

use foldout_base::json::{
    Dialect, Entries, Lenient, Standard, Stop, array, push_quoted, quote, string_end, unescape,
    unescape_where, unquote, value_end,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

/// Long enough to cross the scanner's blocks, and full of what it has to tell from syntax.
fn texts() -> impl Strategy<Value = String> {
    prop_oneof!["[a-z]{0,20}", r#"["\\'/*\[\]{},: a\né🙂]{0,12}"#, r#"("|\\|abc|\\"|"a":){0,90}"#, ".{0,40}"]
}

fn values() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        texts().prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 40, 6, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::vec((texts(), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

/// Pieces of syntax in any order.
fn noise() -> impl Strategy<Value = String> {
    r#"[\[{"']([\[\]{}()<>"'\\/*,: \naé1]|\\u|\\ud83d|\\x|\u{feff}){0,60}"#
}

/// The value that the scanner and the unescaper find in `json`. Only bare words are left to `serde_json`.
fn rebuilt<D: Dialect>(json: &str) -> Value {
    let bracket = json.as_bytes()[0];
    if bracket == b'"' {
        return unquote::<D>(json).into();
    }
    if !matches!(bracket, b'[' | b'{') {
        return serde_json::from_str(json).unwrap();
    }
    let mut entries = Entries::<D>::new(json.as_bytes(), 0);
    let found: Vec<_> = entries.by_ref().collect();
    assert!(entries.is_whole_text(), "{json}");
    let values = found.iter().map(|entry| rebuilt::<D>(&json[entry.value.clone()]));
    if bracket == b'[' {
        return values.collect();
    }
    found.iter().map(|entry| unquote::<D>(&json[entry.key.clone().unwrap()])).zip(values).collect()
}

/// The text of each value in a container, and why there are no more.
fn walk<D: Dialect>(text: &str) -> (Vec<&str>, Stop) {
    let mut entries = Entries::<D>::new(text.as_bytes(), 0);
    let values = entries.by_ref().map(|entry| &text[entry.value]).collect();
    (values, entries.stop.unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn both_dialects_read_what_serde_json_wrote(value in values()) {
        for written in [format!("{value}"), format!("{value:#}")] {
            prop_assert_eq!(&rebuilt::<Standard>(&written), &value);
            prop_assert_eq!(&rebuilt::<Lenient>(&written), &value);
        }
    }

    #[test]
    fn a_value_ends_where_it_does_and_no_prefix_of_it_does(value in values(), after in noise()) {
        let written = array([value.to_string()]);
        let text = written.clone() + &after;
        prop_assert_eq!(value_end::<Standard>(text.as_bytes(), 0), Some(written.len()));
        prop_assert_eq!(value_end::<Lenient>(text.as_bytes(), 0), Some(written.len()));
        for cut in (0..written.len()).step_by(7) {
            prop_assert_eq!(value_end::<Standard>(&text.as_bytes()[..cut], 0), None);
            prop_assert_eq!(value_end::<Lenient>(&text.as_bytes()[..cut], 0), None);
        }
    }

    #[test]
    fn a_quoted_text_reads_back(text in texts()) {
        let mut written = String::new();
        push_quoted(&text, &mut written);
        prop_assert_eq!(&written, &quote(&text));
        prop_assert_eq!(string_end(written.as_bytes(), 1, b'"'), Some(written.len()));

        let units: String = text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect();
        prop_assert_eq!(unescape::<Standard>(&units), text);
    }

    #[test]
    fn any_text_is_walked_in_order_and_cut_between_characters(text in noise()) {
        for (values, _) in [walk::<Standard>(&text), walk::<Lenient>(&text)] {
            prop_assert!(values.iter().all(|value| !value.is_empty()));
            prop_assert!(values.windows(2).all(|pair| pair[0].as_bytes().as_ptr_range().end <= pair[1].as_ptr()));
        }
        prop_assert!(unquote::<Lenient>(&text).len() <= text.len());
        prop_assert_eq!(unescape_where(&text, |_| false), text.as_str());
    }
}

#[test]
fn only_the_lenient_dialect_takes_extensions() {
    for (text, values) in [
        ("[1, 2,]", vec!["1", "2"]),
        ("[1, /* ] */ 2 // ]\n]", vec!["1", "2"]),
        ("{'a': 'it\\'s ]', 'b': None}", vec!["'it\\'s ]'", "None"]),
        ("[(1, 2), Decimal('1,5'), <Thing at 0x1>]", vec!["(1, 2)", "Decimal('1,5')", "<Thing at 0x1>"]),
        ("{1, 2}", vec!["1", "2"]),
        ("[1}", vec!["1"]),
    ] {
        assert_eq!(walk::<Lenient>(text), (values, Stop::Closed(text.len())));
        assert_eq!(walk::<Standard>(text).1, Stop::Broken, "{text}");
    }
}

#[test]
fn neither_dialect_takes_a_missing_comma_or_value() {
    for text in ["[1 2]", "[,1]", r#"{"a" 1}"#, r#"{"a":}"#] {
        assert_eq!(walk::<Standard>(text).1, Stop::Broken, "{text}");
        assert_eq!(walk::<Lenient>(text).1, Stop::Broken, "{text}");
    }
}

#[test]
fn a_cut_value_is_kept_only_by_the_lenient_dialect() {
    let text = r#"{"a": NaN, "b": ["x", "#;
    assert_eq!(walk::<Lenient>(text), (vec!["NaN", r#"["x","#], Stop::Cut));
    assert_eq!(walk::<Standard>(text), (vec!["NaN"], Stop::Cut));
    let entries = Entries::<Standard>::new(text.as_bytes(), 0);
    assert_eq!(entries.seek(|key| &text[key] == r#""b""#), text.find('['));
}

#[test]
fn an_entry_leads_with_its_comment() {
    let text = "[1,\n  // why\n  2]";
    let second = Entries::<Lenient>::new(text.as_bytes(), 0).nth(1).unwrap();
    assert_eq!(&text[second.lead..second.value.end], "// why\n  2");
}

#[test]
fn nesting_has_no_limit() {
    let text = "[".repeat(1_000_000) + &"]".repeat(1_000_000);
    assert_eq!(value_end::<Standard>(text.as_bytes(), 0), Some(text.len()));
}

#[test]
fn odd_escapes_lose_nothing() {
    for (written, standard, lenient) in [
        (r#""\ud83d!""#, "\u{fffd}!", "\u{fffd}!"),
        (r#""\q\u12""#, r"\q\u12", r"\q\u12"),
        (r#""\xe9\U0001F642\'""#, r"\xe9\U0001F642\'", "é🙂'"),
        (r#""cut \""#, "cut \"", "cut \""),
        ("'a'", "'a'", "a"),
    ] {
        assert_eq!(unquote::<Standard>(written), standard);
        assert_eq!(unquote::<Lenient>(written), lenient);
    }
    assert_eq!(unescape_where(r"\ude42\n\u00e9\\u00e9", |c| !c.is_ascii()), r"\ude42\né\\u00e9");
}
