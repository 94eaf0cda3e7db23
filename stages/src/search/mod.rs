//! Search over every byte of a result: ranked words, or phrases and patterns in document order.

mod clean;
mod corpus;
mod counts;
mod hit;
mod index;
mod matcher;
mod rank;
mod record;
mod terms;
mod words;

use std::sync::{Arc, Mutex};

use corpus::Corpus;
use foldout_detectors::{Kind, clip, one_line, thousands, to_json};
use hit::{Context, Found, Hit};
use matcher::Matcher;
use terms::Search;

use crate::tree::Span;
use crate::view::{Request, no_such_page};
use crate::{Error, Reply, lock};

/// A hit that scores less than this share of the best waits for page 2.
const STRONG_SHARE: f32 = 0.5;
/// The most for one hit: among many, and as one of a very few.
const HIT_BYTES: usize = 760;
const ROOMY_HIT_BYTES: usize = 1000;
const VERY_FEW: usize = 2;
const LEAST_HIT_BYTES: usize = 90;
/// Kept for `page=` in the header and "; showing 20" after the counts.
const RESERVED: usize = 72;

/// The corpora of the last scopes that were searched in a document.
#[derive(Default)]
pub(crate) struct SearchCache(Mutex<Vec<(String, Arc<Corpus>)>>);

impl SearchCache {
    fn corpus(&self, spans: &[Span<'_>]) -> Arc<Corpus> {
        let generation = spans.first().map(|span| span.node().document().levels.generation());
        let scope = format!("{generation:?} {:?}", spans.iter().map(Span::name).collect::<Vec<_>>());
        let mut recent = lock(&self.0);
        let known = recent.iter().position(|(known, _)| *known == scope).map(|at| recent.remove(at).1);
        let corpus = known.unwrap_or_else(|| Arc::new(Corpus::of(spans)));
        recent.insert(0, (scope, corpus.clone()));
        recent.truncate(2);
        corpus
    }
}

/// All that a search found, before it is cut into pages.
struct Results<'a> {
    /// In order, at least as far as the page that was asked for.
    found: Vec<Found>,
    total: usize,
    /// How many may go on the first page.
    strong: usize,
    counts: String,
    by_word: Option<String>,
    matcher: Matcher<'a>,
}

pub(crate) fn view(spans: &[Span<'_>], query: &str, request: &Request<'_>) -> Result<Reply, Error> {
    let scope = spans.first().ok_or_else(|| Error::BadQuery("section lists nothing.".into()))?;
    let (document, search) = (scope.node().document(), Search::parse(query)?);
    let corpus = document.searches.corpus(spans);
    let page = request.query.page.unwrap_or(1);
    let results = match &search {
        Search::Pattern(pattern) => {
            let (found, counts) = counts::of_pattern(&corpus, pattern);
            let by_word = (found.is_empty() && !query.starts_with('/'))
                .then(|| counts::missing_words(&corpus, query))
                .flatten();
            Results {
                total: found.len(),
                strong: found.len(),
                found,
                counts,
                by_word,
                matcher: Matcher::Pattern(pattern),
            }
        }
        Search::Words(terms) => {
            let wanted = (request.budget.hits / 16).saturating_mul(page);
            let ranking = rank::rank(document, &corpus, terms, wanted);
            let (counts, by_word) = counts::of_words(&corpus, terms, &ranking);
            let ranked = &ranking.hits[..wanted.min(ranking.hits.len())];
            let is_strong =
                |(score, _): &&(f32, usize)| request.query.all || *score >= ranked[0].0 * STRONG_SHARE;
            let found = ranked.iter().map(|&(_, unit)| Found { unit, offset: None }).collect();
            let (total, strong) = (ranking.hits.len(), ranked.iter().take_while(is_strong).count());
            Results { found, total, strong, counts, by_word: Some(by_word), matcher: ranking.matcher }
        }
    };

    let mut header = if spans.len() == 1 {
        scope.short_header("matches")
    } else {
        Span::Node(document.root()).short_header("matches")
    };
    header.flag("untrusted", spans.iter().any(Span::is_untrusted));
    let context = Context { document, corpus: &corpus, matcher: &results.matcher };
    let room = header.room_within(request.budget.hits).saturating_sub(results.counts.len() + RESERVED);
    let columns = results.found.first().and_then(|found| columns(&context, *found));
    let notes: String =
        results.by_word.iter().chain(&columns).map(|note| format!("\n{}", clip(note, room / 4))).collect();
    let Page { hits, text, pages } = Page::of(&context, &results, page, room.saturating_sub(notes.len()))?;
    if pages > 1 {
        header.set("page", format_args!("{page}/{pages}"));
    }
    let showing = match hits.len() {
        0 => String::new(),
        shown if shown == results.total => "; showing all".into(),
        shown if page == 1 && shown == results.strong => format!("; showing the best {}", thousands(shown)),
        shown => format!("; showing {}", thousands(shown)),
    };
    let reply = Reply::new(&header, format!("{}{showing}{notes}{text}", results.counts));
    Ok(Reply { sections: hits.iter().map(|hit| hit.node.id().to_string()).collect(), ..reply })
}

struct Page<'d> {
    hits: Vec<Hit<'d>>,
    text: String,
    pages: usize,
}

impl<'d> Page<'d> {
    /// The first page takes the strong hits while they fit. Later ones take a fixed number, judged by
    /// the first, so that their count is known without rendering every hit.
    fn of(context: &Context<'_, 'd>, results: &Results<'_>, page: usize, room: usize) -> Result<Self, Error> {
        let is_roomy = results.strong <= VERY_FEW;
        let hit_room = if is_roomy {
            (room / results.strong.max(1)).min(ROOMY_HIT_BYTES.max(room / 2))
        } else {
            HIT_BYTES.min(room)
        };
        let mut shown = Self { hits: Vec::new(), text: String::new(), pages: 1 };
        for &found in &results.found[..results.strong] {
            let hit = context.hit(found, hit_room, is_roomy);
            if !shown.hits.is_empty() && shown.text.len() + hit.text_after(shown.hits.last()).len() > room {
                break;
            }
            shown.push(hit, room);
        }
        let on_first = shown.hits.len();
        let typical = (shown.text.len() / on_first.max(1)).clamp(LEAST_HIT_BYTES, HIT_BYTES * 3 / 4);
        let per_page = (room / (typical + typical / 8)).max(1);
        let pages = 1 + (results.total - on_first).div_ceil(per_page);
        if page > pages {
            return Err(no_such_page(page, pages));
        }
        if page > 1 {
            (shown.hits, shown.text) = Default::default();
            let later: Vec<Found> =
                results.found.iter().skip(on_first + (page - 2) * per_page).take(per_page).copied().collect();
            for (at, &found) in later.iter().enumerate() {
                let share = (room - shown.text.len()) / (later.len() - at);
                shown.push(context.hit(found, share.min(HIT_BYTES), false), share);
            }
        }
        Ok(Self { pages, ..shown })
    }

    fn push(&mut self, hit: Hit<'d>, room: usize) {
        self.text.push_str(&clip(&hit.text_after(self.hits.last()), room));
        self.hits.push(hit);
    }
}

/// A table's rows mean little without its header.
fn columns(context: &Context<'_, '_>, found: Found) -> Option<String> {
    let row = context.corpus.node_of(context.document, found.unit);
    let json = (row.kind() == Kind::Csv).then(|| to_json(&row.source().text, row.section()))??;
    let cells: serde_json::Map<String, serde_json::Value> = serde_json::from_str(&json).ok()?;
    Some(format!("Columns: {}", one_line(&cells.keys().map(String::as_str).collect::<Vec<_>>().join(", "))))
}
