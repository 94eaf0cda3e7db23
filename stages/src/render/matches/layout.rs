//! Which hits of a search go on which page, and how much room each gets.

use std::ops::Range;

use super::page::Page;
use crate::views::search::{Finding, Hits, Matches, Order, Room, Seen, Totals};

/// The most for one hit among many.
const HIT_BYTES: usize = 800;
/// The text around the matches fills a page up to this share, and no hit wishes for more than so many bytes.
const CONTEXT_PERCENT: usize = 55;
const MAX_WISH_BYTES: usize = 8_000;
/// The likeliest answer wishes for this share of a page, and each other one for so many bytes.
const BEST_PERCENT: usize = 30;
const LIKELY_BYTES: usize = 170;
/// Where hits are too many to show, their summary and the first few take this share of a page.
const SAMPLE_PERCENT: usize = 70;
/// What a hit in a list wishes for: enough for a few fields of a record.
const LISTED_WISH_BYTES: usize = 120;
/// So few uses of a name each wish for so many bytes. More get a line each.
const FEW_USES: usize = 3;
const USE_WISH_BYTES: usize = 220;
/// So few weak hits join the first page if they fit.
const FEW_WEAK: usize = 5;
/// How many hits a phrase or name gets that matched only in pieces, which may well be beside the point.
const FALLBACK_HITS: usize = 3;
/// The end of a page is filled with a shorter form of the next hit, if this much is left.
const MIN_FILLING_BYTES: usize = 120;
/// What a hit on a later page is expected to take, at least and at most.
const TYPICAL_HIT_BYTES: Range<usize> = 90..HIT_BYTES * 3 / 4;
/// Later hits are allowed one part in this many more than the first ones took.
const SLACK_SHARE: usize = 8;
/// No hit is shorter, which bounds how many must be put in order.
pub(super) const MIN_HIT_BYTES: usize = 16;

/// The bytes that the hits of one search may take.
#[derive(Clone, Copy)]
pub(super) struct Space {
    pub usual: usize,
    /// If that saves a page, or a hit from being cut.
    pub stretched: usize,
    /// If that holds every hit of a list, with nothing around any.
    pub listed: usize,
    /// Every hit is wanted, however many there are.
    pub is_unlimited: bool,
}

pub(super) struct Layout<'a, 'd> {
    matches: &'a Matches<'d>,
    finding: &'a Finding,
    hits: Hits<'a, 'd>,
    space: Space,
}

impl<'a, 'd> Layout<'a, 'd> {
    pub fn new(matches: &'a Matches<'d>, finding: &'a Finding, space: Space) -> Self {
        Self { matches, finding, hits: matches.hits(finding), space }
    }

    /// The first page, and what the hits are if they are too many for it.
    pub fn first(&mut self, seen: &Seen) -> (Page, Vec<String>) {
        let Space { usual, stretched, listed, is_unlimited } = self.space;
        let finding = self.finding;
        let is_doubtful = finding.is_fallback || matches!(finding.counts.totals, Totals::Parts);
        let strong = match finding.strong {
            _ if is_unlimited => finding.found.len(),
            strong if is_doubtful => strong.min(FALLBACK_HITS),
            strong => strong,
        };
        let wish = self.share(CONTEXT_PERCENT) / strong.max(1);
        if is_unlimited {
            return (self.filled(Page::after(seen), 0..strong, wish, usize::MAX), Vec::new());
        }
        let can_fit = strong <= usual / MIN_HIT_BYTES;
        if finding.order == Order::Likeliest || is_doubtful {
            let shown = 0..strong.min(usual / MIN_HIT_BYTES);
            let page = self.filled(Page::after(seen), shown, wish.max(LIKELY_BYTES), usual);
            return (self.with_weak(page, strong), Vec::new());
        }
        let with_context = (wish.max(Room::MIN_FOR_CONTEXT), if strong == 1 { stretched } else { usual });
        for (wish, room) in
            [with_context, (LISTED_WISH_BYTES, stretched), (0, listed)].into_iter().filter(|_| can_fit)
        {
            let page = self.filled(Page::after(seen), 0..strong, wish, room);
            if page.hits == strong {
                return (self.with_weak(page, strong), Vec::new());
            }
        }
        let mut summary = self.matches.summary(finding);
        let mut summary_bytes = 0;
        summary.retain(|line| {
            summary_bytes += line.len() + 1;
            summary_bytes <= usual / 2
        });
        let spent: usize = summary.iter().map(|line| line.len() + 1).sum();
        let room = if finding.order == Order::Document { usual / 100 * SAMPLE_PERCENT } else { usual };
        let room = room.saturating_sub(spent).max(usual / 2);
        (
            self.filled(Page::after(seen), 0..strong.min(usual / MIN_HIT_BYTES), LISTED_WISH_BYTES, room),
            summary,
        )
    }

    /// Later pages take a fixed number of hits, judged by the `first`, so that their count is known without
    /// making every hit.
    pub fn hits_per_later_page(&self, first: &Page) -> usize {
        let typical = (first.bytes / first.hits.max(1)).clamp(TYPICAL_HIT_BYTES.start, TYPICAL_HIT_BYTES.end);
        (self.space.usual / (typical + typical / SLACK_SHARE)).max(1)
    }

    pub fn later(&mut self, run: Range<usize>) -> Page {
        let mut page = Page::default();
        let end = run.end.min(self.finding.found.len());
        for at in run.start..end {
            let share = self.space.stretched.saturating_sub(page.bytes) / (end - at);
            let wish = if self.finding.order == Order::Likeliest { LIKELY_BYTES } else { 0 };
            let limit = page.bytes + share;
            self.add_somehow(
                &mut page,
                at,
                Room { wish: wish.min(share), most: share.min(HIT_BYTES) },
                limit,
            );
        }
        page
    }

    /// `page` with the hits of `run`, as far as they fit in `room`.
    fn filled(&mut self, mut page: Page, run: Range<usize>, wish: usize, room: usize) -> Page {
        for at in run.start..run.end.min(self.finding.found.len()) {
            let wish = self.wish_of(at, wish).min(room);
            let hit_room = Room { wish, most: (wish + wish / 2).max(HIT_BYTES).min(room) };
            if at == 0 {
                self.add_somehow(&mut page, at, hit_room, room);
                continue;
            }
            if page.add(self.hits.get(self.finding.found[at], hit_room, &page.seen), room) {
                continue;
            }
            let left = room - page.bytes;
            let is_worth_filling = self.finding.order == Order::Likeliest && left >= MIN_FILLING_BYTES;
            let shorter = is_worth_filling
                .then(|| self.hits.get(self.finding.found[at], Room { wish: 0, most: left }, &page.seen));
            if !shorter.is_some_and(|hit| !hit.is_cut && page.add(hit, room)) {
                break;
            }
        }
        page
    }

    /// For a hit that must be on this page: it gets ever less room until it fits, and at last only its id.
    fn add_somehow(&mut self, page: &mut Page, at: usize, mut room: Room, limit: usize) {
        loop {
            let mut hit = self.hits.get(self.finding.found[at], room, &page.seen);
            if room.most < MIN_HIT_BYTES {
                hit.rows.clear();
                hit.detail.text.clear();
                hit.trail.clear();
                page.add(hit, usize::MAX);
                return;
            }
            if page.add(hit, limit) {
                return;
            }
            room = Room { wish: room.wish * 3 / 4, most: room.most * 3 / 4 };
        }
    }

    /// Adds the weak hits if they are few and all fit, so that they cost no call.
    fn with_weak(&mut self, page: Page, strong: usize) -> Page {
        let total = self.finding.total;
        if page.hits < strong || strong == total || total - strong > FEW_WEAK || page.bytes > self.space.usual
        {
            return page;
        }
        let whole = self.filled(page.clone(), strong..total, 0, self.space.usual);
        if whole.hits == total { whole } else { page }
    }

    /// A definition and the likeliest answer get more than the others, and a use less.
    fn wish_of(&self, at: usize, wish: usize) -> usize {
        match self.finding.order {
            Order::DefinitionsFirst(definitions) if at < definitions => {
                self.share(CONTEXT_PERCENT) / definitions
            }
            Order::DefinitionsFirst(definitions) if self.finding.strong - definitions > FEW_USES => 0,
            Order::DefinitionsFirst(_) => wish.min(USE_WISH_BYTES),
            Order::Likeliest | Order::Complete if at == 0 => wish.max(self.share(BEST_PERCENT)),
            _ => wish,
        }
    }

    fn share(&self, percent: usize) -> usize {
        (self.space.usual / 100 * percent).min(MAX_WISH_BYTES)
    }
}
