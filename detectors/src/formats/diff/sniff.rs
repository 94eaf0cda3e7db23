//! Recognises a diff.

use foldout_base::ansi;
use foldout_base::lines::{head_lines, non_blank_lines, without_bom};

use super::marks::hunk_lengths;
use crate::text::lines::{first_line, starts_with_any};
use crate::text::sample::{Sample, Share};
use crate::{Format, Kind};

/// The first file or hunk comes within this many lines: of a diff, and of a mail or commit.
const OPENING_LINES: usize = 12;
const MAIL_OPENING_LINES: usize = 400;
/// The lines of `--stat` do not count, and may take this much.
const OPENING_BYTES: usize = 64_000;

pub fn explains(sample: &Sample) -> Share {
    #[rustfmt::skip]
    const HEADERS: &[&str] = &[
        "diff ", "index ", "Index: ", "====", "new ", "old ", "deleted ", "similarity ", "rename ", "copy ",
        "Binary files ", "Only in ", "commit ", "Commit: ", "Message: ", "Author", "Date: ", "From", "Subject: ",
    ];
    // The message of a mail, and the data of a binary patch, can be longer than the hunks.
    let is_mail = sample
        .lines()
        .next()
        .is_some_and(|line| starts_with_any(line, &["From ", "From: ", "Description: "]));
    sample.share(|line| {
        is_mail
            || line.starts_with(['+', '-', ' ', '@', '\\', '<', '>', '!', '*'])
            || starts_with_any(line, HEADERS)
            || !line.contains(' ')
    })
}

pub fn sniff(text: &str) -> Option<Format> {
    let sample = head_lines(without_bom(text), OPENING_BYTES);
    let first = ansi::strip(first_line(sample));
    let is_mail =
        starts_with_any(&first, &["From ", "From: ", "commit ", "Commit: ", "Subject: ", "Description: "]);
    let opening = || {
        let lines = non_blank_lines(sample).map(ansi::strip).filter(|line| !is_stat(line));
        lines.take(if is_mail { MAIL_OPENING_LINES } else { OPENING_LINES })
    };
    let start = opening().position(|line| {
        starts_with_any(&line, &["diff --git ", "diff --cc "]) || hunk_lengths(&line).is_some()
    })?;
    let is_quoted =
        opening().take(start).any(|line| starts_with_any(&line, &["```", "~~~"]) || line.contains("\"\"\""));
    (is_mail || !is_quoted).then(|| Kind::Diff.into())
}

/// ` src/lib.rs | 4 ++--`.
pub fn is_stat(line: &str) -> bool {
    let is_size = |size: &str| size.starts_with(|c: char| c.is_ascii_digit()) || size.starts_with("Bin");
    line.starts_with(' ') && line.split_once(" | ").is_some_and(|(_, size)| is_size(size.trim_start()))
}
