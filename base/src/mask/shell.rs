//! Finds commands in any text, and hides the secrets among their words.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::command::Command;
use super::programs::PROGRAMS;
use super::{HIDDEN, regex};

/// How many quotes deep a command is looked for, as in `ssh host "sh -c 'mysql -pX'"`.
const MAX_DEPTH: usize = 4;

/// The word that names a known program, after the option before it, if there is one.
static START: LazyLock<Regex> = LazyLock::new(|| {
    let names: Vec<_> = PROGRAMS.iter().flat_map(|program| program.names).copied().collect();
    let names = names.join("|");
    regex(&format!(r#"(?:--?[a-z]+ )?(?P<program>(?-u:\b)(?:{names})(?:\.exe)?)(?:[ \t"']|\\\r?\n)"#))
});

/// The next word of a shell command.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?x)
        # White space, continued lines and redirections.
        ^(?: [\ \t] | \\\r?\n | [0-9]?[<>]+&?[\ \t]*[^\s"';|&]+ )+
        (
            # Where a value begins, a quote always opens. The text may have been cut before its end.
            (?: (?:-[A-Za-z]|[^\s"'\\;|&<>`]*[=:])?
                (?: \\"[^"]*(?:\\"|$) | "(?:[^"\\]|\\(?s:.))*(?:"|$) | '[^']*(?:'|$) ) )?
            # Further on, one that is followed by a separator closes the text around the command.
            (?: [^\s"'\\;|&<>`] | \\[^"\r\n] | "[^\s",;)\]}][^"]*" | '[^\s',;)\]}][^']*' )*
        )"#,
    )
});

/// The next item of a list of strings, as JSON and Python write it.
static ITEM: LazyLock<Regex> = LazyLock::new(|| regex(r#"^["']\s*,\s*["']((?:[^"'\\]|\\.)*)"#));

pub(super) fn hide_in_commands(text: &str) -> String {
    let mut secrets = Vec::new();
    find_secrets(text, 0, 0, &mut secrets);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for secret in secrets {
        masked.extend([&text[done..secret.start], HIDDEN]);
        done = secret.end;
    }
    masked + &text[done..]
}

/// Adds the places of the secrets from `at` on, in order.
fn find_secrets(text: &str, mut at: usize, depth: usize, secrets: &mut Vec<Range<usize>>) {
    while let Some(found) = START.captures_at(text, at)
        && let Some(program) = found.name("program")
    {
        let mut command = Command::after(&text[found.get_match().start()..program.end()]);
        at = program.end();
        let pattern = if ITEM.is_match(&text[at..]) { &ITEM } else { &WORD };
        // The program's path may be in quotes.
        if !pattern.is_match(&text[at..]) && text[at..].starts_with(['"', '\'']) {
            at += 1;
        }
        while let Some(word) = next_word(pattern, text, at) {
            at = word.end;
            let inside = without_quotes(text, word);
            match command.read(&text[inside.clone()]) {
                Some(start) => secrets.push(inside.start + start..inside.end),
                None if depth < MAX_DEPTH => {
                    find_secrets(&text[..inside.end], inside.start, depth + 1, secrets);
                }
                None => {}
            }
        }
    }
}

fn next_word(pattern: &Regex, text: &str, at: usize) -> Option<Range<usize>> {
    let word = pattern.captures(&text[at..])?.get(1)?;
    (!word.is_empty()).then(|| at + word.start()..at + word.end())
}

fn without_quotes(text: &str, word: Range<usize>) -> Range<usize> {
    let whole = &text[word.clone()];
    let is_quoted = |quote: &&str| whole.strip_prefix(*quote).is_some_and(|rest| rest.ends_with(*quote));
    let length = ["\"", "'", "\\\""].into_iter().find(is_quoted).map_or(0, str::len);
    word.start + length..word.end - length
}
