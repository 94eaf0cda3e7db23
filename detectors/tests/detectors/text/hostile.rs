use std::time::Duration;

use foldout_detectors::{
    Fallback, Format, Kind, Limits, Section, describe_run, digest, extract, label, requirements, split,
};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{SAMPLES, sample};
use crate::support::{assert_lossless, children, root};

const KINDS: [Kind; 7] =
    [Kind::Markdown, Kind::Rst, Kind::Html, Kind::Log, Kind::Diff, Kind::Tree, Kind::Prose];

const SCRAPS: &[&str] = &[
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "  ",
    "\t",
    "\u{feff}",
    "\u{a0}",
    "é",
    "漢",
    "\0",
    "\x1b[31m",
    "\x1b",
    "# ",
    "```",
    "---",
    "===",
    "- ",
    "> ",
    "1. ",
    "|",
    "`",
    "<h2>",
    "<nav>",
    "<script>",
    "</",
    "&",
    "@@ ",
    "/",
    "\\",
    ":",
    "\"",
    " MUST ",
    ". ",
    "10:00:01",
    "##[group]",
    "[ref=",
    "├── ",
];

/// Asks all that the engine might of every section, down to `depth`.
fn walk(text: &str, section: &Section, depth: usize) {
    label(text, section);
    assert!(extract(text, section, 50).len() <= 50);
    let parts = children(text, section);
    digest(text, section, &parts);
    describe_run(text, section, &parts, &[0..parts.len() / 2, parts.len() / 2..parts.len()]);
    for part in parts.iter().filter(|part| depth > 0 && KINDS.contains(&part.format.kind)).take(40) {
        assert!(
            part.range != section.range || part.format.kind != section.format.kind,
            "{part:?} is its own parent"
        );
        walk(text, part, depth - 1);
    }
}

/// A sample with scraps of markup put in, and perhaps cut off.
fn damaged() -> impl Strategy<Value = (Format, String)> {
    let edits = prop::collection::vec((any::<Index>(), select(SCRAPS), any::<bool>()), 0..30);
    (select(SAMPLES), edits, any::<Option<Index>>()).prop_map(|((_, sample), edits, cut)| {
        let mut text = sample.to_owned();
        for (place, scrap, starts_line) in edits {
            let at = text.floor_char_boundary(place.index(text.len()));
            text.insert_str(
                if starts_line { text[..at].rfind('\n').map_or(0, |end| end + 1) } else { at },
                scrap,
            );
        }
        text.truncate(cut.map_or(text.len(), |cut| text.floor_char_boundary(cut.index(text.len()))));
        (root(sample, "").format, text)
    })
}

/// Pieces of the lines that introduce a file, a page or a section.
const MARKS: &[&str] = &[
    "\n",
    "\n\n",
    "\r\n",
    "\x0c",
    "é漢",
    "\u{feff}",
    "==> a.json <==\n",
    "/é/b.py:\n",
    "/c.md: Error - x",
    "\n---\n",
    "====\nFile: d.csv\n====\n",
    "<file path=\"e\">\n",
    "</file>\n",
    "```\n",
    "Title: ",
    "URL: http://x/\n",
    "Content: ",
    "\nRaw Content: ",
    "== A ==\n",
    "== B\n",
    "h1. C\n",
    "\\section{",
    "}",
    "\\section{D}\n",
    "[[f]]\n",
    "** E\n",
    "1 Jobs\n",
    "1.1",
    " Leases",
    "CHAPTER\n",
    "II. ",
    "Appendix A\n",
    "### Note\n",
    "## Contents\n",
    " . . . 3\n",
    "[1]\n",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_sample_loses_nothing_as_any_type((format, text) in damaged(), other in select(&KINDS[..])) {
        assert_lossless(&text, "");
        walk(&text, &Section::new(0..text.len(), format), 5);
        walk(&text, &Section::new(0..text.len(), other), 5);
    }

    #[test]
    fn any_mix_of_banners_and_headings_loses_nothing(pieces in proptest::collection::vec(select(MARKS), 0..40)) {
        assert_lossless(&pieces.concat(), "");
    }

    #[test]
    fn requirements_lie_in_order_and_hold_their_key_word((_, text) in damaged()) {
        let mut end = 0;
        for range in requirements(&text, 0..text.len()) {
            prop_assert!(end <= range.start);
            end = range.end;
            prop_assert!(["MUST", "SHALL", "SHOULD", "REQUIRED"].iter().any(|word| text[range.clone()].contains(word)));
        }
    }
}

#[test]
fn deep_nesting_and_endless_lines_lose_nothing() {
    for unit in
        [">", "- ", "[", "*a", "<div>", "<ul><li>x", "<h1>", "<nav>", "a/", "\x1b[", " ", "MUST ", "é"]
    {
        let text = unit.repeat(140_000 / unit.len());
        requirements(&text, 0..text.len());
        for kind in KINDS {
            walk(&text, &Section::new(0..text.len(), kind), 1);
        }
    }
}

#[test]
fn countless_tiny_parts_are_joined() {
    let text = "a\n\n".repeat(200_000);
    assert!(children(&text, &Section::new(0..text.len(), Kind::Prose)).len() < 70_000);
}

#[test]
fn limits_stop_every_split_but_that_of_prose() {
    let no_time = Limits { time: Duration::ZERO, ..Limits::default() };
    let no_depth = Limits { depth: 0, ..Limits::default() };
    for name in [
        "guide.md",
        "guide.rst",
        "page.html",
        "service.log",
        "change.diff",
        "history.txt",
        "grep.txt",
        "figma.txt",
    ] {
        let text = sample(name).repeat(300);
        let section = Section::new(0..text.len(), root(sample(name), "").format);
        assert_eq!(split(&text, &section, &no_time), Err(Fallback::TimedOut), "{name}");
        assert_eq!(split(&text, &section, &no_depth), Err(Fallback::TooDeep), "{name}");
        let prose = Section::new(0..text.len(), Kind::Prose);
        assert!(split(&text, &prose, &no_time).is_ok() && split(&text, &prose, &no_depth).is_ok());
    }
}
