//! The hits on one page: those of a section together, its lines in order, and none twice.

use std::fmt::{self, Display};

use foldhash::HashMap;

use crate::views::search::{Hit, Row, Seen};

const GAP: &str = "\n…";
const ABOVE: &str = " (shown above)";

#[derive(Clone, Default)]
pub(super) struct Page {
    /// One for each head, with the rows of all the hits under it.
    pub sections: Vec<Hit>,
    by_head: HashMap<String, usize>,
    /// What this page shows, and the earlier searches of its reply.
    pub seen: Seen,
    /// How many hits it stands for.
    pub hits: usize,
    /// Its text is no longer than this.
    pub bytes: usize,
}

impl Page {
    pub fn after(seen: &Seen) -> Self {
        Self { seen: seen.clone(), ..Self::default() }
    }

    /// Adds `hit` if the page then takes at most `room`, and says whether it did.
    pub fn add(&mut self, mut hit: Hit, room: usize) -> bool {
        if hit.is_repeat && !self.sections.is_empty() {
            self.hits += 1;
            return true;
        }
        if hit.is_repeat {
            hit.rows.clear();
            hit.detail.text.clear();
            hit.is_continued = false;
        }
        let head = head(&hit);
        let known = self.by_head.get(&head).copied();
        let bytes = match known {
            Some(_) => Written(&hit).to_string().len() - head.len() + GAP.len(),
            None => Written(&hit).to_string().len(),
        };
        if self.bytes + bytes > room {
            return false;
        }
        self.bytes += bytes;
        self.hits += 1;
        hit.places().for_each(|place| self.seen.add(place));
        match known {
            Some(at) => self.sections[at].rows.extend(hit.rows),
            None => {
                self.by_head.insert(head, self.sections.len());
                self.sections.push(hit);
            }
        }
        true
    }

    /// The text, from the line end before it. Parts of a long section follow its best one, in order.
    pub fn text(&self) -> String {
        let mut firsts: HashMap<&str, usize> = HashMap::default();
        let mut keyed = Vec::new();
        for (at, hit) in self.sections.iter().enumerate() {
            let first = if hit.trail.is_empty() { at } else { *firsts.entry(&hit.trail).or_insert(at) };
            keyed.push(((first, hit.rows.first().and_then(Row::start)), hit));
        }
        keyed.sort_by_key(|(key, _)| *key);
        keyed.into_iter().map(|(_, hit)| Written(hit).to_string()).collect()
    }
}

struct Written<'a>(&'a Hit);

impl Display for Written<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hit = self.0;
        write!(f, "\n{}{}", head(hit), if hit.is_repeat { ABOVE } else { "" })?;
        let mut rows = hit.rows.clone();
        rows.sort_by_key(Row::start);
        rows.dedup_by(|next, last| last.absorb(next) || (next.line.is_none() && next.text == last.text));
        let is_one_line =
            hit.trail.is_empty() && hit.detail.text.is_empty() && rows.len() == 1 && !hit.is_continued;
        for (at, row) in rows.iter().enumerate() {
            let skips_lines =
                |last: &Row| last.line.zip(row.line).is_some_and(|(last, line)| line > last + 1);
            if rows[..at].last().is_some_and(|last| skips_lines(last) && last.has_gap_before(row)) {
                f.write_str(GAP)?;
            }
            f.write_str(if is_one_line { " " } else { "\n" })?;
            match (row.line, row.remark.as_str()) {
                (None, _) => {}
                (Some(line), "") => write!(f, "L{line}: ")?,
                (Some(line), remark) => write!(f, "L{line} ({remark}): ")?,
            }
            f.write_str(&row.text)?;
        }
        f.write_str(if hit.is_continued { GAP } else { "" })
    }
}

fn head(hit: &Hit) -> String {
    let parts = [&format!("[{}]", hit.id), &hit.trail, &hit.detail.text];
    parts.into_iter().filter(|part| !part.is_empty()).map(String::as_str).collect::<Vec<_>>().join(" ")
}
