//! Replies about several results: their list, their hits, and one jq answer over them all.

use std::time::Duration;

use foldout_detectors::{clip, count, one_line, size, thousands};

use super::budget::Budget;
use super::header::{Header, short_age};
use super::reply::{Rendered, Shown};
use super::{pages, values};
use crate::error::Error;
use crate::views::Request;
use crate::views::jq::Values;

/// A header names no more handles than this.
const MAX_NAMED: usize = 8;
const CALL_BYTES: usize = 160;
/// The most results whose hits are shown, and the least room that each of them needs.
const MAX_SHOWN: usize = 6;
const MIN_SHARE_BYTES: usize = 600;
/// Each result after the first adds this share of a page of hits, within the limit on a reply.
const FURTHER_RESULT_PERCENT: usize = 30;
/// Kept for the names of the results whose hits are not shown.
const NAMES_BYTES: usize = 1_500;
const NAMES_SHARE: usize = 4;

/// The results that one read is about.
#[derive(Clone, Debug)]
pub struct Selection {
    /// Whether they were asked for as `*`, and not by their handles.
    pub is_recent: bool,
    /// In the order of jq's array, and of the list.
    pub results: Vec<Selected>,
}

/// One result of a [`Selection`].
#[derive(Clone, Debug)]
pub struct Selected {
    /// Its handle.
    pub handle: String,
    /// The tool that gave it, with masked arguments. Empty if that is not on record.
    pub call: String,
    /// Its `type`. Empty if that is not on record.
    pub kind: String,
    /// The length of its text.
    pub bytes: usize,
    /// How long ago it was stored.
    pub age: Duration,
}

impl Selection {
    fn header(&self, view: &str) -> Header {
        let named = self.results.iter().take(MAX_NAMED).map(|result| result.handle.as_str());
        let named: Vec<&str> = named.chain((self.results.len() > MAX_NAMED).then_some("…")).collect();
        Header::new(&if self.is_recent { "*".to_owned() } else { named.join(",") }, view)
    }
}

impl Selected {
    fn description(&self) -> String {
        let call = clip(&one_line(&self.call), CALL_BYTES).into_owned();
        let facts = [self.kind.clone(), size(self.bytes), format!("{} ago", short_age(self.age))];
        let facts: Vec<String> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
        if call.is_empty() { facts.join(", ") } else { format!("{call} — {}", facts.join(", ")) }
    }
}

pub(crate) fn list(selection: &Selection, request: &Request, budget: Budget) -> Result<Shown, Error> {
    let line = |result: &Selected| format!("{} {}\n", result.handle, result.description());
    let mut body: String = selection.results.iter().map(line).collect();
    if body.is_empty() {
        body.push_str("# No result was stored here in the last day.");
    }
    Ok(pages::of_body(selection.header("results"), &body, request.page, budget.outline)?.shown)
}

pub(crate) fn values(
    selection: &Selection,
    answer: Values<'_>,
    request: &Request,
    budget: Budget,
) -> Result<Rendered, Error> {
    values::render(selection.header("values"), answer, request, budget)
}

/// What a search of several results found, before any hit is written.
pub(crate) struct Survey<'a> {
    pub selection: &'a Selection,
    pub searched: usize,
    /// The results that have hits, the best first.
    pub matching: Vec<&'a Selected>,
    /// No result has all that was asked for, so these have only some of it.
    pub is_partial: bool,
    /// Why the rest of the selection was not searched.
    pub left_out: Option<String>,
}

impl Survey<'_> {
    /// How many results get their hits shown, and the budget of each.
    pub fn shares(&self, request: &Request, budget: Budget) -> (usize, Budget) {
        if request.all {
            return (self.matching.len(), budget);
        }
        let wanted = self.matching.len().min(MAX_SHOWN);
        let frame = self.selection.header("matches").bytes() + self.counts().len() + self.names_room(budget);
        let most = budget.hits + budget.hits / 100 * FURTHER_RESULT_PERCENT * wanted.saturating_sub(1);
        let room = budget.reply.saturating_sub(frame);
        let shown = wanted.min(room / (MIN_SHARE_BYTES + 2 * CALL_BYTES));
        let share = (room / shown.max(1)).saturating_sub(2 * CALL_BYTES);
        let hits = (most / shown.max(1)).max(MIN_SHARE_BYTES);
        (shown, Budget { hits, ..budget }.at_most(if shown > 1 { share.min(2 * hits) } else { share }))
    }

    /// `hits` are those of the first results that match. Each keeps its own header.
    pub fn reply(&self, hits: &[Shown], budget: Budget) -> Shown {
        let mut header = self.selection.header("matches");
        header.flag("untrusted", hits.iter().any(|hits| hits.header_value("untrusted").is_some()));
        let mut body = self.counts();
        for (result, Shown { reply, .. }) in self.matching.iter().zip(hits) {
            body += &format!("\n{}\nFrom {}\n{}", reply.header, result.description(), reply.body);
        }
        let room = header.room_within(budget.reply).saturating_sub(body.len());
        body += &names(&self.matching[hits.len()..], room.min(NAMES_BYTES));
        let quoted =
            self.matching.iter().zip(hits).map(|(result, hits)| (result.handle.clone(), hits.ranges.clone()));
        let body = clip(&body, header.room_within(budget.reply)).into_owned();
        Shown { ranges_by_result: quoted.collect(), ..Shown::new(&header, body) }
    }

    fn counts(&self) -> String {
        let matching = thousands(self.matching.len());
        let verdict = match self.matching.len() {
            0 => "no hits".to_owned(),
            _ if self.is_partial => format!("no hit has all of it; some of it is in {matching}"),
            _ => format!("hits in {matching}"),
        };
        let left_out = self.left_out.as_ref().map(|note| format!(" {note}")).unwrap_or_default();
        format!("Searched {}: {verdict}.{left_out}", count(self.searched, "result"))
    }

    fn names_room(&self, budget: Budget) -> usize {
        if self.matching.len() > 1 { NAMES_BYTES.min(budget.reply / NAMES_SHARE) } else { 0 }
    }
}

/// Names `results` in at most `room`: with their calls if that fits, else by as many handles as do.
fn names(results: &[&Selected], room: usize) -> String {
    if results.is_empty() {
        return String::new();
    }
    let mut text = format!("\nHits of {} are not shown:", count(results.len(), "result"));
    let lines: String = results.iter().map(|it| format!("\n{} {}", it.handle, it.description())).collect();
    if text.len() + lines.len() <= room {
        return text + &lines;
    }
    let rest = |count: usize| format!(" +{} more", thousands(count));
    for (at, result) in results.iter().enumerate() {
        if text.len() + 1 + result.handle.len() + rest(results.len()).len() > room {
            return text + &rest(results.len() - at);
        }
        text.extend([if at == 0 { " " } else { "," }, &result.handle]);
    }
    text
}
