//! Fits summaries and requirements into the room that an outline's structure leaves.

use foldout_detectors::one_line;

use super::line::{Line, Requirement, bytes};
use super::tuning::{Lengths, TUNING};
use crate::split::{Excerpt, Model};
use crate::views::quotes::unwrapped;
use crate::views::requirements;

const BYTES_PER_TOKEN: usize = 4;
/// About what a quoted requirement takes besides its sentence: indent, mark and line end.
const REQUIREMENT_OVERHEAD: usize = 10;
/// The longest summaries that fit are found to within this many bytes.
const LENGTH_PRECISION: usize = 4;

/// Gives each line that shows prose, and no children, the requirements in it.
pub(super) fn note_requirements(lines: &mut [Line<'_>]) {
    for line in lines.iter_mut().filter(|line| !line.is_open()) {
        let Some(span) = line.span.as_ref().filter(|span| span.traits().is_prose) else { continue };
        line.requirements = requirements::sentences(span.node().job(), span.place())
            .iter()
            .inspect(|_| span.node().job().check())
            .map(|place| Requirement {
                sentence: unwrapped(place.source.slice(&place.range)),
                is_quoted: false,
            })
            .collect();
    }
}

/// Asks the proxy model's stages for better summaries, and caps those of prose.
pub(super) fn summarize(model: &Model, lines: &mut [Line<'_>], room: usize) {
    let cap = model.tree.max_summary_tokens.saturating_mul(BYTES_PER_TOKEN);
    let mut summarized = Vec::new();
    let mut excerpts = Vec::new();
    for at in lines_with_room(lines, room) {
        let Some(span) = lines[at].span.clone() else { continue };
        summarized.push(at);
        excerpts.push(Excerpt { span, levels_left: model.tree.max_depth.saturating_sub(lines[at].level) });
    }
    for (at, summary) in summarized.into_iter().zip(model.summarize(&excerpts)) {
        let line = &mut lines[at];
        if let Some(summary) = summary {
            // It starts no longer than the one that it replaces, so the plan still fits.
            line.lengths = Lengths::new(line.shown_summary().len(), TUNING.brief_stage_summary, cap);
            line.summary = one_line(&summary).into_owned();
            line.has_stage_summary = true;
        }
        if line.span.as_ref().is_some_and(|span| span.traits().is_prose) {
            let Lengths { shown, brief, most } = line.lengths;
            line.lengths = Lengths::new(shown.min(cap), brief.min(cap), most.min(cap));
        }
    }
}

/// Which lines will have room for a summary at all, as a trial run tells. It leaves them as they were.
fn lines_with_room(lines: &mut [Line<'_>], room: usize) -> Vec<usize> {
    let planned: Vec<Lengths> = lines.iter().map(|line| line.lengths).collect();
    give_brief_summaries(lines, room);
    let with_room = (0..lines.len()).filter(|&at| lines[at].lengths.shown > 0).collect();
    for (line, lengths) in lines.iter_mut().zip(planned) {
        line.lengths = lengths;
    }
    with_room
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
    quote_requirements(lines, room);
    lengthen(lines, room, |line| line.lengths.most);
}

/// From the top level down. Where there are requirements, summaries leave them up to half of the room.
fn give_brief_summaries(lines: &mut [Line<'_>], room: usize) {
    let requirements = lines.iter().flat_map(|line| &line.requirements);
    let wanted: usize = requirements.map(|each| each.sentence.len() + REQUIREMENT_OVERHEAD).sum();
    let for_summaries = room - wanted.min(room.saturating_sub(bytes(lines)) / 2);
    let deepest = lines.iter().map(|line| line.indent).max().unwrap_or(0);
    for indent in 0..=deepest {
        lengthen(lines, for_summaries, |line| if line.indent == indent { line.lengths.brief } else { 0 });
    }
}

/// Lengthens summaries evenly, each up to its `limit`. With too little room to go round, none gains.
fn lengthen(lines: &mut [Line<'_>], room: usize, limit: impl Fn(&Line<'_>) -> usize) {
    let before: Vec<usize> = lines.iter().map(|line| line.lengths.shown).collect();
    let set_cap = |lines: &mut [Line<'_>], cap: usize| {
        for (line, &shown) in lines.iter_mut().zip(&before) {
            line.lengths.shown = limit(line).min(cap).max(shown);
        }
    };
    let longest = lines.iter().map(&limit).max().unwrap_or(0);
    set_cap(lines, longest);
    if bytes(lines) <= room {
        return;
    }
    let mut fitting = 0;
    let mut too_long = longest;
    while too_long - fitting > LENGTH_PRECISION {
        let middle = fitting.midpoint(too_long);
        set_cap(lines, middle);
        if bytes(lines) <= room {
            fitting = middle;
        } else {
            too_long = middle;
        }
    }
    set_cap(lines, if fitting >= TUNING.min_useful_summary { fitting } else { 0 });
}

/// Each line's first requirement, then each line's second, and so on while the room lasts.
///
/// A line may stand for any number of requirements, so it is not measured again for each.
fn quote_requirements(lines: &mut [Line<'_>], room: usize) {
    let mut spare = room.saturating_sub(bytes(lines));
    let mut counted: Vec<usize> = lines.iter().map(|line| line.unsummarized_requirements().count()).collect();
    for round in 0..lines.iter().map(|line| line.requirements.len()).max().unwrap_or(0) {
        for (line, counted) in lines.iter_mut().zip(&mut counted) {
            let Some(requirement) = line.requirements.get(round) else { continue };
            if line.shown_summary().contains(&requirement.sentence) {
                continue;
            }
            let freed = line.requirement_count_bytes(*counted) - line.requirement_count_bytes(*counted - 1);
            if let Some(left) = (spare + freed).checked_sub(line.quote(requirement).len()) {
                spare = left;
                *counted -= 1;
                line.requirements[round].is_quoted = true;
            }
        }
    }
}
