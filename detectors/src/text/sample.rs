//! The lines by which all content types are compared.

use std::borrow::Cow;

use foldout_base::ansi;
use foldout_base::lines::{head, head_lines, non_blank_lines, tail_lines, without_bom};

/// A long text is read at its start, at its end, and at even steps between them.
const WINDOWS: usize = 5;
const WINDOW_BYTES: usize = 4_000;
/// No more of a line is read, and no line counts for more.
const LINE_BYTES: usize = 400;

/// How much of a [`Sample`] something accounts for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub percent: usize,
}

impl Share {
    pub const NONE: Self = Self { percent: 0 };
    pub const ALL: Self = Self { percent: 100 };

    /// All of nothing is explained, since nothing speaks against it.
    pub fn of(part: usize, whole: usize) -> Self {
        (part * 100).checked_div(whole).map_or(Self::ALL, |percent| Self { percent })
    }

    pub fn is_most(self) -> bool {
        self.percent >= 50
    }
}

/// Stretches of lines from all over a text: none blank, none coloured, and none very long.
pub struct Sample<'a> {
    /// The whole text.
    pub text: &'a str,
    /// The first is the start of the text. The others may start inside a comment, a string or a fence.
    pub windows: Vec<Vec<Cow<'a, str>>>,
}

impl<'a> Sample<'a> {
    pub fn of(text: &'a str) -> Self {
        let text = without_bom(text);
        let lines =
            |window| non_blank_lines(window).map(|line| ansi::strip(head(line, LINE_BYTES))).collect();
        if text.len() <= WINDOWS * WINDOW_BYTES {
            return Self { text, windows: vec![lines(text)] };
        }
        let step = (text.len() - WINDOW_BYTES) / (WINDOWS - 1);
        let middle = (1..WINDOWS - 1).map(|number| {
            let window = head(&text[text.floor_char_boundary(number * step)..], WINDOW_BYTES);
            window.split_once('\n').map_or("", |(_, rest)| head_lines(rest, rest.len().saturating_sub(1)))
        });
        let windows = [head_lines(text, WINDOW_BYTES)].into_iter().chain(middle);
        Self { text, windows: windows.chain([tail_lines(text, WINDOW_BYTES)]).map(lines).collect() }
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> + Clone {
        self.windows.iter().flatten().map(|line| &**line)
    }

    /// The share of the sample's bytes that are in lines which `fit`.
    pub fn share(&self, mut fit: impl FnMut(&str) -> bool) -> Share {
        let fitting = self.lines().filter(|line| fit(line)).map(str::len).sum();
        Share::of(fitting, self.lines().map(str::len).sum())
    }

    /// Whether it opens as a web page does, as the answer to a URL often does whatever the URL's name.
    pub fn is_web_page(&self) -> bool {
        let opening = self.lines().next().unwrap_or_default().trim_ascii_start().to_ascii_lowercase();
        opening.starts_with("<!doctype html") || opening.starts_with("<html")
    }
}
