//! The figures of a run of commits: how many, when and by whom.

use foldhash::HashSet;
use indexmap::IndexMap;

use crate::text::commit::Commit;
use crate::text::dates::is_date;
use crate::text::excerpt::join_facts;
use crate::{count, thousands};

const SHOWN_AUTHORS: usize = 3;

#[derive(Default)]
pub struct Tally {
    commits: usize,
    hashes: HashSet<String>,
    authors: IndexMap<String, usize>,
    /// The earliest day and the latest, which need not be those at the ends.
    days: Option<(String, String)>,
    lacks_a_day: bool,
}

impl Tally {
    /// A commit that is listed again, as a merge is for each parent, counts once.
    pub fn of(commits: impl IntoIterator<Item = Commit>) -> Self {
        let mut tally = Self::default();
        for Commit { hash, author, date, .. } in commits {
            // Mailed patches may all have zeros for a hash.
            if !is_null(&hash) && !tally.hashes.insert(hash) {
                continue;
            }
            tally.commits += 1;
            *tally.authors.entry(author).or_default() += 1;
            tally.lacks_a_day |= !is_date(&date);
            tally.days = Some(match tally.days {
                Some((first, last)) => (first.min(date.clone()), last.max(date)),
                None => (date.clone(), date),
            });
        }
        tally
    }

    /// `2026-01-03…2026-03-28`, if every commit has a date.
    pub fn span(&self) -> Option<String> {
        let (first, last) = self.days.as_ref().filter(|_| !self.lacks_a_day)?;
        Some(if first == last { first.clone() } else { format!("{first}…{last}") })
    }

    pub fn is_one_day(&self) -> bool {
        self.days.as_ref().is_some_and(|(first, last)| first == last)
    }

    /// `160 commits, 2026-01-03…2026-03-28`.
    pub fn count_and_span(&self) -> String {
        join_facts([count(self.commits, "commit"), self.span().unwrap_or_default()], ", ")
    }

    /// That, and who made the most.
    pub fn summary(mut self) -> String {
        self.authors.sort_by(|_, a, _, b| b.cmp(a));
        let authors = match self.authors.first() {
            _ if self.authors.contains_key("") => String::new(),
            Some((only, _)) if self.authors.len() == 1 => format!("by {only}"),
            Some(_) => {
                let busiest = self.authors.iter().take(SHOWN_AUTHORS);
                let others = (self.authors.len() > SHOWN_AUTHORS).then(|| "…".to_owned());
                let listed =
                    busiest.map(|(name, commits)| format!("{name} {}", thousands(*commits))).chain(others);
                format!("{}: {}", count(self.authors.len(), "author"), join_facts(listed, ", "))
            }
            None => String::new(),
        };
        join_facts([self.count_and_span(), authors], "; ")
    }
}

/// Whether `hash` is the one that stands for no commit.
pub fn is_null(hash: &str) -> bool {
    hash.bytes().all(|byte| byte == b'0')
}
