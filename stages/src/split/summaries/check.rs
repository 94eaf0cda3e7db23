//! Whether a model's summary may be shown.

use std::collections::HashSet;
use std::sync::LazyLock;

use foldout_base::lines::single_spaced;
use regex::Regex;

use super::prompt::FENCE;

/// Numbers in words. "One" and "two" are missing, since they mostly are not claims.
const SPELLED: [(&str, &str); 21] = [
    ("three", "3"),
    ("four", "4"),
    ("five", "5"),
    ("six", "6"),
    ("seven", "7"),
    ("eight", "8"),
    ("nine", "9"),
    ("ten", "10"),
    ("eleven", "11"),
    ("twelve", "12"),
    ("fifteen", "15"),
    ("twenty", "20"),
    ("thirty", "30"),
    ("forty", "40"),
    ("fifty", "50"),
    ("sixty", "60"),
    ("ninety", "90"),
    ("hundred", "100"),
    ("thousand", "1000"),
    ("million", "1000000"),
    ("billion", "1000000000"),
];

static NUMBER: LazyLock<Regex> = LazyLock::new(|| regex(r"\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\d+(?:\.\d+)*"));

/// Anything that a reader would take for a name in code, or for a normative key word.
static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x-u)
          `(?P<quoted>(?u:[^`])+)`
        | (?P<call>\b\w+)\(\)
        | \B(?:--?|[$~.]?/|\$)[A-Za-z](?:[\w/.-]*\w)?   # --flag, /path, $VARIABLE
        | \b[A-Za-z]\w+(?:(?:::|\.|://|->)[A-Za-z]\w+)+ # module::item, file.name, URLs
        | \b\w*[A-Za-z0-9]_+[A-Za-z0-9]\w*              # snake_case
        | \b\w*[a-z][A-Z]\w*                            # camelCase
        | \b[A-Za-z]+[0-9]\w*                           # sha256
        | \b[A-Z][A-Za-z]*(?:-[A-Z][A-Za-z]*)+          # Retry-After
        | \b(?:MUST|SHALL|SHOULD)(?:\ NOT)?\b | \bREQUIRED\b
        ",
    )
});

/// List markers, headings and labels, which models add however they are asked.
static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?im)^\s*(?:(?:[-*•]|#+|\d{1,2}[.)])[ \t]+|```.*|(?:here is (?:a|the) )?\**summary\**:\**)")
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Why a summary is not shown.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Rejection {
    #[error("it has a number that its source lacks")]
    InventedNumber,
    #[error("it has an identifier that its source lacks")]
    InventedIdentifier,
    #[error("it is not a summary")]
    Garbage,
}

/// `answer` as one line, if all its numbers and identifiers are in `source`.
pub(super) fn checked(answer: &str, source: &str) -> Result<String, Rejection> {
    let summary = single_spaced(&DECORATION.replace_all(answer, ""));
    let is_garbled = summary.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER);
    let is_echo = summary.contains(&format!("<{FENCE}")) || summary.contains(&format!("</{FENCE}"));
    if is_garbled || is_echo || !summary.contains(char::is_alphabetic) {
        return Err(Rejection::Garbage);
    }
    let source = single_spaced(&source.replace("\\_", "_"));
    if !numbers(&summary).is_subset(&numbers(&source)) {
        return Err(Rejection::InventedNumber);
    }
    if !identifiers(&summary).all(|name| has_word(&source, name)) {
        return Err(Rejection::InventedIdentifier);
    }
    Ok(summary)
}

fn numbers(text: &str) -> HashSet<String> {
    let spelled = text.split(|c: char| !c.is_alphabetic()).filter_map(|word| {
        SPELLED.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, digits)| digits.to_string())
    });
    NUMBER.find_iter(text).map(|number| number.as_str().replace(',', "")).chain(spelled).collect()
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    IDENTIFIER.captures_iter(text).map(|found| {
        let name = found.name("quoted").or(found.name("call")).unwrap_or(found.get_match());
        name.as_str().trim_end_matches("()")
    })
}

/// Whether `word` is in `text`, and not just as a part of a longer name.
fn has_word(text: &str, word: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        let runs_on = word.ends_with(joins) && text[at + word.len()..].starts_with(joins);
        let runs_in = word.starts_with(joins) && text[..at].ends_with(joins);
        !runs_on && !runs_in
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "Since v2.14, `Pool::acquire(id)` in src/pool.rs waits 1,500 ms for five slots.\n\
        Set max\\_idle or --no-wait; retryCount MUST\nNOT pass 3. It sends Retry-After. 最多重试7次。";

    #[test]
    fn what_the_source_says_passes_however_it_is_spelled() {
        for summary in [
            "Waits 1500 ms for 5 slots since 2.14.",
            "`Pool::acquire()` and acquire() in pool.rs obey `max_idle`, --no-wait and Retry-After.",
            "retryCount MUST NOT pass three, e.g. for read/write calls - one of two well-known limits.",
            "重试7次",
        ] {
            assert_eq!(checked(summary, SOURCE).as_deref(), Ok(summary));
        }
    }

    #[test]
    fn an_invented_number_is_caught() {
        for summary in ["Waits 500 ms.", "Waits 150 ms.", "Since 2.1.", "Has twelve slots.", "重试8次"] {
            assert_eq!(checked(summary, SOURCE), Err(Rejection::InventedNumber), "{summary}");
        }
    }

    #[test]
    fn an_invented_identifier_is_caught() {
        for name in [
            "`release`",
            "`retry`",
            "release()",
            "max_busy",
            "MAX_IDLE",
            "retryLimit",
            "Pool::release",
            "pool.toml",
            "--force",
            "/etc/pool",
            "$POOL",
            "X-Pool",
            "http3",
            "SHALL",
        ] {
            assert_eq!(
                checked(&format!("See {name}."), SOURCE),
                Err(Rejection::InventedIdentifier),
                "{name}"
            );
        }
    }

    #[test]
    fn decoration_goes_and_lines_are_joined() {
        let summary = checked("**Summary:**\n1. It waits.\n2. It retries.\n[foldout x]", SOURCE);
        assert_eq!(summary.unwrap(), "It waits. It retries. [foldout x]");
    }

    #[test]
    fn garbage_is_caught() {
        for answer in ["...", "a\u{0}b", "a\u{fffd}", "<source-abc> Since"] {
            assert_eq!(checked(answer, SOURCE), Err(Rejection::Garbage), "{answer:?}");
        }
    }
}
