//! Cuts sections into the units of a corpus.

use std::ops::Range;
use std::sync::Arc;

use foldout_base::lines::lines;
use foldout_detectors::Section;
use foldout_detectors::internal::{SearchUnit, Traits, likely_definitions, traits};

use super::clean::cleaned;
use super::corpus::{Anchor, AnchorId, Corpus, UnitKind};
use super::scope::without_overlaps;
use super::sections::{MAX_RECORD_BYTES, MAX_UNIT_BYTES, may_have_refolded_string, searched_by_parts, title};
use super::sieve::Sieve;
use super::{passages, strings};
use crate::tree::{Node, Source, Span};
use crate::work::Job;

/// What has no parts is cut into pieces between these lengths, at a line end or between words.
const PIECE_BYTES: Range<usize> = MAX_UNIT_BYTES / 16..MAX_UNIT_BYTES / 2;
/// JSON without parts is one unit up to this length, since a cut could fall inside an escape.
const MAX_UNCUT_JSON_BYTES: usize = 2 * MAX_RECORD_BYTES;
/// Code is parsed at a few megabytes a second. In a larger scope than this, it is cut without parsing.
/// Splitting a larger piece of code than this is quick again, since that only cuts it into windows.
const MAX_PARSED_BYTES: usize = 2 << 20;

/// With a `sieve`, the sections that it rules out are left out.
pub(super) fn cut(job: &Job, scope: &[Span<'_>], sieve: Option<&Sieve<'_>>) -> Corpus {
    let spans = without_overlaps(scope);
    let scope_bytes = spans.iter().map(|(_, range)| range.len()).sum();
    let mut cutter = Cutter { job, corpus: Corpus::default(), scope_bytes, sieve };
    if sieve.is_none() {
        cutter.corpus.text.reserve(scope_bytes + spans.len());
    }
    for (span, range) in spans {
        cutter.add_span(span, range);
        cutter.corpus.end_line();
    }
    cutter.corpus
}

struct Cutter<'a> {
    job: &'a Job,
    corpus: Corpus,
    scope_bytes: usize,
    sieve: Option<&'a Sieve<'a>>,
}

/// The source that is being cut.
#[derive(Clone, Copy)]
struct Within<'a> {
    source: &'a Source,
    anchor: AnchorId,
}

impl<'a> Cutter<'a> {
    /// Adds `range`, which is all of `span` unless another span overlaps it.
    fn add_span(&mut self, span: &Span<'_>, range: Range<usize>) {
        let within = self.enter(span.source(), span.range());
        let is_one_section = matches!(span, Span::Node(_)) || (span.is_raw() && !span.node().is_string());
        if is_one_section && range == span.range() {
            return self.add_node(within, span.node());
        }
        let Some((parent, run)) = span.parts() else { return self.add_lines(within, range) };
        let sections = &parent.children().sections[run.clone()];
        let before = sections.partition_point(|section| section.outer_start() < range.start);
        let up_to_end = sections.partition_point(|section| section.range.end <= range.end);
        self.add_children(within, &parent, run.start + before..run.start + up_to_end, range);
    }

    fn enter<'s>(&mut self, source: &'s Arc<Source>, scope: Range<usize>) -> Within<'s> {
        let id = source.string.clone().unwrap_or_default();
        Within {
            source,
            anchor: self.corpus.add_anchor(Anchor { source: source.clone(), id, scope, is_unparsed: false }),
        }
    }

    /// The content of `node` must be `within`.
    fn add_node(&mut self, within: Within<'_>, node: &Node<'_>) {
        let content = node.content().1;
        if self.is_left_unparsed(node) {
            self.add_unparsed_code(node);
        } else if node.children().len() == 0 {
            self.add_leaf(within, content, node.traits(), "");
        } else {
            self.add_children(within, node, node.all_children(), content.range.clone());
        }
    }

    /// Code that is most of the scope is parsed anyway, as its outline has done already.
    fn is_left_unparsed(&self, node: &Node<'_>) -> bool {
        self.scope_bytes > MAX_PARSED_BYTES
            && node.needs_slow_parse()
            && node.text().len() <= MAX_PARSED_BYTES
            && node.bytes() * 2 <= self.scope_bytes
    }

    fn add_unparsed_code(&mut self, node: &Node<'_>) {
        let (source, content) = node.content();
        let anchor = Anchor {
            source: source.clone(),
            id: node.id().clone(),
            scope: content.range.clone(),
            is_unparsed: true,
        };
        let within = Within { source, anchor: self.corpus.add_anchor(anchor) };
        let mut rest = content.range.clone();
        while !rest.is_empty() {
            let near = self.sieve_of(within).map(|sieve| sieve.next_lines(&rest, MAX_UNIT_BYTES));
            let near =
                near.filter(|near| self.leave_out(within, rest.start..near.start)).unwrap_or(rest.clone());
            rest.start = near.end;
            self.add_definitions(within, near);
        }
    }

    /// Starts a unit at each line that looks like a definition, so that it still ranks by its name.
    fn add_definitions(&mut self, within: Within<'_>, range: Range<usize>) {
        let mut start = range.start;
        let mut title = "";
        let last = (range.end, "");
        for (next_start, next_title) in likely_definitions(&within.source.text, range).chain([last]) {
            if next_start > start {
                self.add_pieces(within, start..next_start, UnitKind::Text, title);
            }
            start = next_start;
            title = next_title;
        }
    }

    /// Adds all of `whole`, in which lies a `run` of the children of `parent`.
    fn add_children(
        &mut self,
        within: Within<'_>,
        parent: &Node<'_>,
        run: Range<usize>,
        whole: Range<usize>,
    ) {
        let level = parent.children();
        let mut end = whole.start;
        let mut index = run.start;
        while index < run.end {
            let left_out = self.leave_out_sections(within, end, &level.sections[index..run.end]);
            if left_out > 0 {
                index += left_out;
                end = level.sections[index - 1].range.end;
                continue;
            }
            let section = &level.sections[index];
            self.add_gap(within, end..section.outer_start(), "");
            end = section.range.end;
            let traits = traits(&section.format);
            match searched_by_parts(parent, index, traits) {
                Some(child) => self.add_by_parts(within, &child),
                None => self.add_leaf(within, section, traits, &title(parent, section, traits)),
            }
            index += 1;
        }
        self.add_gap(within, end..whole.end, "");
    }

    /// Leaves out the text from `start` to the end of as many of `sections` as the sieve allows, and counts them.
    fn leave_out_sections(&mut self, within: Within<'_>, start: usize, sections: &[Section]) -> usize {
        let Some(sieve) = self.sieve_of(within) else {
            return 0;
        };
        let place = sieve.next_place(start).unwrap_or(usize::MAX);
        // A place between two sections goes with the first of them.
        let before =
            &sections[..sections.partition_point(|next| next.outer_start() <= place).saturating_sub(1)];
        let count = before.iter().take_while(|section| !may_have_refolded_string(section)).count();
        let end = before[..count].last().map_or(start, |last| last.range.end);
        if self.leave_out(within, start..end) { count } else { 0 }
    }

    /// Puts a joint in place of `range`, and says whether the sieve allowed that.
    fn leave_out(&mut self, within: Within<'_>, range: Range<usize>) -> bool {
        if range.is_empty() {
            return true;
        }
        let Some(joint) = self.sieve.and_then(|sieve| sieve.joint(&range)) else {
            // The next try would fail too, after as long a look.
            self.sieve = None;
            return false;
        };
        self.add_unit(within, range.start..range.start, UnitKind::Gap, "");
        self.corpus.text.push_str(&joint);
        true
    }

    /// The content of a string has no sieve.
    fn sieve_of(&self, within: Within<'_>) -> Option<&'a Sieve<'a>> {
        self.sieve.filter(|sieve| std::ptr::eq(sieve.source, within.source))
    }

    fn add_by_parts(&mut self, within: Within<'_>, node: &Node<'_>) {
        let key = node.section().outer_start()..node.section().range.start;
        self.add_gap(within, key.clone(), &cleaned(within.source.slice(&key), true));
        if !node.is_string() {
            return self.add_node(within, node);
        }
        let entry = node.section().range.clone();
        let margins =
            node.outer_traits().items_span_lines.then(|| strings::margins(&within.source.text, entry));
        let [before, after] = margins.unwrap_or_default();
        self.add_gap(within, before, "");
        let (source, content) = node.content();
        let decoded = self.enter(source, content.range.clone());
        self.corpus.end_line();
        self.add_node(decoded, node);
        self.corpus.end_line();
        self.add_gap(within, after, "");
    }

    fn add_leaf(&mut self, within: Within<'_>, section: &Section, traits: &Traits, title: &str) {
        let range = section.outer_start()..section.range.end;
        match traits.search_unit {
            SearchUnit::Passages if traits.is_prose && traits.readable_blocks.is_none() => {
                self.add_passages(within, range, title);
            }
            SearchUnit::Lines => self.add_lines(within, range),
            SearchUnit::Records if range.len() <= MAX_UNCUT_JSON_BYTES => {
                let kind = if section.lead > 0 { UnitKind::Member } else { UnitKind::Record };
                self.add_unit(within, range, kind, title);
            }
            SearchUnit::Records | SearchUnit::Passages => {
                self.add_pieces(within, range, UnitKind::Text, title)
            }
        }
    }

    fn add_passages(&mut self, within: Within<'_>, range: Range<usize>, mut title: &str) {
        passages::for_each(&within.source.text, range, !title.is_empty(), |passage| {
            self.add_pieces(within, passage, UnitKind::Passage, std::mem::take(&mut title));
        });
    }

    fn add_lines(&mut self, within: Within<'_>, range: Range<usize>) {
        for line in lines(&within.source.text, range) {
            self.add_pieces(within, line.start..line.end, UnitKind::Line, "");
        }
    }

    /// Cuts what is too long for one unit. The first piece gets the title.
    fn add_pieces(&mut self, within: Within<'_>, mut range: Range<usize>, kind: UnitKind, mut title: &str) {
        while range.len() > MAX_UNIT_BYTES {
            let end = range.start + piece_length(within.source.slice(&range));
            self.add_unit(within, range.start..end, kind, title);
            range.start = end;
            title = "";
        }
        self.add_unit(within, range, kind, title);
    }

    /// Mere punctuation joins the unit before it.
    fn add_gap(&mut self, within: Within<'_>, range: Range<usize>, title: &str) {
        if range.is_empty() {
            return;
        }
        let text = within.source.slice(&range);
        let can_join = !self.corpus.units.is_empty() || text.trim().is_empty();
        if can_join && !text.contains(char::is_alphanumeric) {
            self.corpus.text.push_str(text);
        } else {
            self.add_pieces(within, range, UnitKind::Gap, title);
        }
    }

    fn add_unit(&mut self, within: Within<'_>, range: Range<usize>, kind: UnitKind, title: &str) {
        self.job.check();
        self.corpus.add_unit(within.anchor, range, kind, title);
    }
}

fn piece_length(text: &str) -> usize {
    let head = &text[..text.floor_char_boundary(PIECE_BYTES.end)];
    let gap = head.rfind('\n').or_else(|| head.rfind([' ', ',']));
    gap.filter(|&at| at > PIECE_BYTES.start).map_or(head.len(), |at| at + 1)
}
