//! A hit in JSON: the whole value if it is small, else the fields that match and those that tell it apart.

use std::ops::Range;

use foldout_base::lines::head;
use foldout_detectors::{Step, clip, count, one_line};

use super::facts;
use super::json::{as_text, joined, step, whole};
use super::markup::AS_TEXT;
use super::quote::{places_in, quote};
use super::room::Room;
use super::row::Row;
use crate::tree::Node;
use crate::views::search::clean::cleaned;
use crate::views::search::corpus::{Found, Subject};
use crate::views::search::matcher::Matcher;
use crate::views::search::terms::TermSet;

/// A value this short is shown whole, not searched for the field that matches: in a list of hits, and else.
const TINY_BYTES: usize = 240;
const SMALL_BYTES: usize = 400;
/// The same for one of its fields.
const SHORT_FIELD_BYTES: usize = 160;
/// Kept for the count of matching fields that are left out.
const COUNT_BYTES: usize = 48;
const MAX_FIELDS: usize = 60;
/// In a longer value, no field is looked for. It is a hit by its name alone.
const MAX_SEARCHED_BYTES: usize = 100_000;
const NAME_BYTES: usize = 60;
/// How much a record that is not named has for its other fields, at least and at most. In a list of hits it
/// has only its wish.
const FACTS_BYTES: Range<usize> = 200..360;
/// Where those of an inner map are shown, the record's own get one part in this many.
const OUTER_SHARE: usize = 3;

struct Field<'d> {
    row: Row,
    /// The large map below the hit's own value that has it as a member, and the path of that.
    inner: Option<(Node<'d>, String)>,
    terms: TermSet,
    /// Whether it lacks the spelling of the query, and whether it is a link. Either puts it behind its equals.
    rank: (bool, bool),
}

/// The value on one line, if it is small enough.
pub(super) fn small(node: &Node<'_>, room: Room) -> Option<Row> {
    let limit = room.at_least(if room.is_brief() { TINY_BYTES } else { SMALL_BYTES });
    whole(node, limit).map(|json| Row::unnumbered(json, vec![node.place()]))
}

/// The rows of a value that is not small.
pub(super) fn rows(node: &Node<'_>, found: Found, matcher: &Matcher, room: Room) -> Vec<Row> {
    let is_named = found.subject != Subject::Match;
    if node.is_string() {
        return vec![field(node, ".", None, matcher, room).row];
    }
    let mut fields = Vec::new();
    if node.bytes() <= MAX_SEARCHED_BYTES {
        let room = Room { wish: room.wish * 2 / 3, most: room.most * 2 / 3 };
        Finder { matcher, room, fields: &mut fields }.find(node, "", "");
    }
    // The trail shows the title. A hit that was found by one place must show that place all the same.
    let in_title = if found.offset.is_none() { matcher.terms_in(&node.label().title) } else { 0 };
    // Stable, so that fields which match alike stay in their order.
    fields
        .sort_by(|a, b| matcher.weigh(b.terms).total_cmp(&matcher.weigh(a.terms)).then(a.rank.cmp(&b.rank)));
    let best_terms = fields.first().map(|best| best.terms);
    let mut equals = fields.iter().take_while(|field| Some(field.terms) == best_terms);
    let inner = equals.find_map(|field| field.inner.clone()).filter(|_| !is_named && !room.is_brief());
    let mut rows = best_fields(fields, matcher, in_title, room, is_named);
    rows.retain(|row| !facts::is_in_title(node, &row.text));
    let spent: usize = rows.iter().map(|row| row.text.len() + 1).sum();
    let spare = match (is_named, room.is_brief()) {
        (true, _) => room.at_least(spent + FACTS_BYTES.start).saturating_sub(spent),
        (false, true) if room.wish == 0 => return rows,
        (false, true) => room.wish,
        (false, _) => room.at_least(spent + FACTS_BYTES.start).saturating_sub(spent).min(FACTS_BYTES.end),
    };
    let beside = inner.and_then(|(map, path)| beside(&map, &path, &rows, spare));
    let spare = beside.as_ref().map_or(spare, |_| spare / OUTER_SHARE);
    rows.extend(beside);
    rows.extend(facts::rows(node, &rows, spare, is_named));
    rows
}

/// The other fields of the `map` at `path`, in which a match is.
fn beside(map: &Node<'_>, path: &str, rows: &[Row], room: usize) -> Option<Row> {
    let own = |row: &Row| {
        let (name, _) = row.text.strip_prefix(path)?.split_once([':', ' '])?;
        Some(Row::unnumbered(format!("{name}:"), Vec::new()))
    };
    let shown: Vec<Row> = rows.iter().filter_map(own).collect();
    let facts = facts::rows(map, &shown, room.saturating_sub(path.len()), false).pop()?;
    let has_values = !shown.is_empty() && !facts.shows.is_empty();
    has_values.then(|| Row::unnumbered(format!("{path} also has {}", facts.text), facts.shows))
}

/// Each field that adds a term to those that are `covered`, then others while the wish allows. Every match of a
/// pattern is wanted, so those are all shown or counted. `fields` must have the best first.
fn best_fields(
    fields: Vec<Field<'_>>,
    matcher: &Matcher,
    mut covered: TermSet,
    room: Room,
    is_named: bool,
) -> Vec<Row> {
    let in_title = covered;
    let is_pattern = matches!(matcher, Matcher::Pattern(_));
    let total = fields.len();
    let mut rows = Vec::new();
    let mut spent = 0;
    for Field { row, terms, rank: (_, is_link), .. } in fields {
        let limit = match terms & !covered {
            0 if is_pattern => room.most.saturating_sub(COUNT_BYTES),
            0 if is_link || (is_named && terms & !in_title == 0) => 0,
            0 => room.wish * 2 / 3,
            _ if rows.is_empty() => usize::MAX,
            _ => room.most,
        };
        if spent + row.text.len() < limit {
            spent += row.text.len() + 1;
            covered |= terms;
            rows.push(row);
        }
    }
    if is_pattern && rows.len() < total {
        let at_least = if total < MAX_FIELDS { "" } else { " at least" };
        let note = format!("+{} with a match{at_least}", count(total - rows.len(), "more field"));
        rows.push(Row::unnumbered(note, Vec::new()));
    }
    rows
}

struct Finder<'a, 'd> {
    matcher: &'a Matcher,
    room: Room,
    fields: &'a mut Vec<Field<'d>>,
}

impl<'d> Finder<'_, 'd> {
    /// `owner` is the name of the nearest record below the hit's own that `node` is in, if any.
    fn find(&mut self, node: &Node<'d>, path: &str, owner: &str) {
        let small = whole(node, self.room.at_least(SHORT_FIELD_BYTES)).filter(|_| !path.is_empty());
        if small.is_some() || node.is_string() || node.children().len() == 0 {
            return self.add(node, path, owner, small);
        }
        let label = node.label();
        let is_record = !path.is_empty() && label.step == Some(Step::Item) && !label.title.is_empty();
        let inner_owner = if is_record { &label.title } else { owner };
        let level = node.children();
        let found_before = self.fields.len();
        for index in node.all_children() {
            if self.fields.len() >= MAX_FIELDS {
                break;
            }
            node.job().check();
            let text = cleaned(level.source.slice(&level.range_of(&(index..index + 1))), true);
            if self.matcher.terms_in(&text) != 0 {
                self.find(&node.child(index), &joined(path, &step(node, index)), inner_owner);
            }
        }
        // Only the key matched, or a phrase runs across fields.
        if self.fields.len() == found_before && !path.is_empty() {
            if let Some(json) = whole(node, self.room.at_least(SMALL_BYTES)) {
                return self.add(node, path, owner, Some(json));
            }
            let facts = facts::rows(node, &[], self.room.at_least(TINY_BYTES), false);
            let texts: Vec<&str> = facts.iter().map(|row| row.text.as_str()).collect();
            let text = format!("{}: {}", heading(path, owner), texts.join(", "));
            let shows = facts.iter().flat_map(|row| row.shows.clone()).collect();
            self.fields.push(Field {
                row: Row::unnumbered(text, shows),
                inner: None,
                terms: self.matcher.terms_in(path),
                rank: (false, false),
            });
        }
    }

    fn add(&mut self, node: &Node<'d>, path: &str, owner: &str, json: Option<String>) {
        let mut field = field(node, &heading(path, owner), json, self.matcher, self.room);
        field.terms |= self.matcher.terms_in(path);
        field.inner = inner_map(node, path);
        field.rank.0 &= !self.matcher.has_as_spelt(path);
        // A pattern may have matched the key and the value together.
        field.terms |= TermSet::from(matches!(self.matcher, Matcher::Pattern(_)));
        self.fields.push(field);
    }
}

/// The map that `member` is in, and its path, unless that is the value of the hit itself.
fn inner_map<'d>(member: &Node<'d>, path: &str) -> Option<(Node<'d>, String)> {
    let map = member.parent().filter(|_| matches!(member.label().step, Some(Step::Key(_))))?;
    let own_step = step(map, *member.id().steps().last()?);
    let map_path = path.strip_suffix(&own_step).filter(|map_path| !map_path.is_empty())?;
    Some((map.clone(), map_path.to_owned()))
}

/// `json` is all of the value, if that is short.
fn field<'d>(node: &Node<'_>, name: &str, json: Option<String>, matcher: &Matcher, room: Room) -> Field<'d> {
    let text = cleaned(head(node.text(), MAX_SEARCHED_BYTES), !node.is_string());
    let terms = matcher.terms_in(&text);
    let rank = (!matcher.has_as_spelt(&text), text.starts_with("http") || text.contains("\"http"));
    let room = room.less(name.len());
    let readable = || as_text(&text).filter(|readable| matcher.terms_in(readable) == terms);
    let row = if let Some(json) = json {
        Row::unnumbered(format!("{name}: {json}"), vec![node.place()])
    } else if let Some(readable) = readable() {
        let (quote, _) = quote(&readable, &matcher.telling_places(&readable), room.less(AS_TEXT.len()));
        Row::unnumbered(format!("{name}: \"{}\" {AS_TEXT}", one_line(&quote)), Vec::new())
    } else {
        let (quote, ranges) = quote(&text, &matcher.telling_places(&text), room);
        Row::unnumbered(format!("{name}: \"{}\"", one_line(&quote)), places_in(node, &ranges))
    };
    Field { row, inner: None, terms, rank }
}

fn heading(path: &str, owner: &str) -> String {
    match (path, owner) {
        ("", _) => ".".into(),
        (_, "") => path.into(),
        _ => format!("{path} (in {})", one_line(&clip(owner, NAME_BYTES))),
    }
}
