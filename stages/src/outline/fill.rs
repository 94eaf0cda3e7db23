//! Spends the room that an outline's structure leaves: brief summaries, requirements, longer summaries.

use std::cmp::Reverse;

use foldout_detectors::{count, one_line, requirements};

use super::line::{Lengths, Line, Requirement, bytes};
use crate::model::Excerpt;
use crate::tree::Document;
use crate::view::as_one_line;

/// A summary cut shorter than this tells nothing.
const LEAST_USEFUL: usize = 48;
const BYTES_PER_TOKEN: usize = 4;

/// Gives each line that shows prose, and no children, the requirements in it.
pub(super) fn note_requirements(lines: &mut [Line<'_>]) {
    for line in lines.iter_mut().filter(|line| !line.is_open()) {
        let Some(span) = line.span.as_ref().filter(|span| span.format().kind.is_prose()) else { continue };
        let (source, range) = span.place();
        let requirement =
            |range| Requirement { sentence: as_one_line(source.slice(&range)), is_put_back: false };
        line.requirements = requirements(&source.text, range).into_iter().map(requirement).collect();
    }
}

/// Asks the proxy model's stages for better summaries, and caps them all.
pub(super) fn summarize<'a, 'd>(document: &Document, lines: &'a mut [Line<'d>], room: usize) {
    let tree = &document.model.tree;
    let cap = tree.max_summary_tokens.saturating_mul(BYTES_PER_TOKEN);
    // A trial run tells which lines will have room for a summary at all.
    let planned: Vec<Lengths> = lines.iter().map(|line| line.lengths).collect();
    give_brief_summaries(lines, room);
    let with_room = |(line, planned): (&'a mut Line<'d>, Lengths)| {
        let tried = std::mem::replace(&mut line.lengths, planned);
        (line.span.is_some() && tried.shown > 0).then_some(line)
    };
    let mut lines: Vec<&mut Line<'d>> = lines.iter_mut().zip(planned).filter_map(with_room).collect();
    let excerpt = |line: &&mut Line<'d>| {
        Some(Excerpt { span: line.span.clone()?, levels_left: tree.max_depth.saturating_sub(line.level) })
    };
    let summaries = document.model.summarize(&lines.iter().filter_map(excerpt).collect::<Vec<_>>());
    for (line, summary) in lines.iter_mut().zip(summaries) {
        if let Some(summary) = summary {
            // It starts no longer than the one that it replaces, so the plan still fits.
            line.lengths = Lengths::new(line.shown_summary().len(), 200, cap);
            line.summary = one_line(&summary).into_owned();
        }
        if line.span.as_ref().is_some_and(|span| span.format().kind.is_prose()) {
            let Lengths { shown, brief, most } = line.lengths;
            line.lengths = Lengths::new(shown.min(cap), brief.min(cap), most.min(cap));
        }
    }
}

pub(super) fn spend(lines: &mut [Line<'_>], room: usize) {
    // A new summary may have dropped a requirement, whose count then takes room.
    while bytes(lines) > room
        && let Some(longest) =
            lines.iter_mut().filter(|line| line.lengths.shown > 0).max_by_key(|line| line.lengths.shown)
    {
        longest.lengths.shown /= 2;
    }
    give_brief_summaries(lines, room);
    put_back_requirements(lines, room);
    count_sub_sections(lines, room);
    lengthen(lines, room, |line| line.lengths.most);
}

/// From the top level down.
fn give_brief_summaries(lines: &mut [Line<'_>], room: usize) {
    let deepest = lines.iter().map(|line| line.indent).max().unwrap_or(0);
    // Where there are requirements, summaries leave them some of the room.
    let sentences =
        lines.iter().flat_map(|line| &line.requirements).map(|requirement| requirement.sentence.len() + 10);
    let for_summaries = room - sentences.sum::<usize>().min(room.saturating_sub(bytes(lines)) / 2);
    for indent in 0..=deepest {
        lengthen(lines, for_summaries, |line| if line.indent == indent { line.lengths.brief } else { 0 });
    }
}

/// Lengthens summaries evenly, each up to its `limit`.
fn lengthen(lines: &mut [Line<'_>], room: usize, limit: impl Fn(&Line<'_>) -> usize) {
    let before: Vec<usize> = lines.iter().map(|line| line.lengths.shown).collect();
    let fits_at = |lines: &mut [Line<'_>], cap: usize| {
        lines
            .iter_mut()
            .zip(&before)
            .for_each(|(line, &shown)| line.lengths.shown = limit(line).min(cap).max(shown));
        bytes(lines) <= room
    };
    let (mut fitting, mut too_long) = (0, lines.iter().map(&limit).max().unwrap_or(0));
    if fits_at(lines, too_long) {
        return;
    }
    while too_long - fitting > 4 {
        let middle = fitting.midpoint(too_long);
        *(if fits_at(lines, middle) { &mut fitting } else { &mut too_long }) = middle;
    }
    fits_at(lines, if fitting >= LEAST_USEFUL { fitting } else { 0 });
    if fitting < LEAST_USEFUL {
        // Too little to go round, so the largest sections get it.
        let mut spare = room.saturating_sub(bytes(lines));
        let mut by_size: Vec<&mut Line<'_>> = lines.iter_mut().collect();
        by_size.sort_by_key(|line| Reverse(line.span.as_ref().map(|span| span.text().len())));
        for line in by_size {
            let (shown, longer) = (line.lengths.shown, limit(line).min(LEAST_USEFUL + 16));
            try_change(line, &mut spare, |line, is_on| {
                line.lengths.shown = if is_on { longer.max(shown) } else { shown }
            });
        }
    }
}

/// Each line's first requirement, then each line's second, and so on while the room lasts.
fn put_back_requirements(lines: &mut [Line<'_>], room: usize) {
    let mut spare = room.saturating_sub(bytes(lines));
    for round in 0..lines.iter().map(|line| line.requirements.len()).max().unwrap_or(0) {
        for line in lines.iter_mut() {
            if line.requirements.get(round).is_some_and(|requirement| requirement.sentence.len() < spare + 12)
            {
                try_change(line, &mut spare, |line, is_on| line.requirements[round].is_put_back = is_on);
            }
        }
    }
}

/// For every opened section whose notes do not say it, or for none.
fn count_sub_sections(lines: &mut [Line<'_>], room: usize) {
    let is_told = |at: usize| lines.get(at + 1).is_some_and(|next| next.span.is_none());
    let fact = |at: usize| Some((at, count(lines[at].node()?.children().len(), "sub-section")));
    let facts: Vec<(usize, String)> =
        (0..lines.len()).filter(|&at| lines[at].is_open() && !is_told(at)).filter_map(fact).collect();
    if bytes(lines) + facts.iter().map(|(_, fact)| fact.len() + 3).sum::<usize>() <= room {
        facts.into_iter().for_each(|(at, fact)| lines[at].facts.push(fact));
    }
}

/// Makes a change, and takes it back if it costs more than is `spare`.
fn try_change<'d>(line: &mut Line<'d>, spare: &mut usize, set: impl Fn(&mut Line<'d>, bool)) {
    let before = line.bytes();
    set(line, true);
    match (*spare + before).checked_sub(line.bytes()) {
        Some(left) => *spare = left,
        None => set(line, false),
    }
}
