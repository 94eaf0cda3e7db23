//! Which changes get a line. One that most rows share, such as a new age, must not crowd out a rare one.

use foldhash::HashMap;
use foldout_detectors::thousands;

use super::detail::{self, Detail};
use super::{Change, Status};
use crate::tree::Span;
use crate::views::outline::line::{Line, bytes};

/// No more changes are described to choose from, nor more bytes of changed sections.
const MAX_DESCRIBED: usize = 1000;
const MAX_DESCRIBED_BYTES: usize = 1 << 20;
/// Of a change that more sections than this share, there are only a few examples.
const COMMON: usize = 20;
const EXAMPLES: usize = 3;
/// Kept for the note on changes that were left out.
const NOTE_BYTES: usize = 30;

/// The rarest changes first, while `room` lasts.
pub(super) fn of<'d>(changes: &[Change<'d>], room: usize) -> Vec<Line<'d>> {
    let mut kinds = by_kind(changes);
    kinds.sort_by_key(Vec::len);
    let chosen = kinds.into_iter().flat_map(|alike| {
        let wanted = if alike.len() > COMMON { EXAMPLES } else { COMMON };
        alike.into_iter().take(wanted)
    });
    let mut lines = Vec::new();
    let mut unlisted: usize = changes.iter().map(|change| change.run.len()).sum();
    for (change, detail) in chosen {
        let span = (change.status != Status::Gone).then(|| Span::run(&change.parent, change.run.clone()));
        let line = Line::whole(span, &format!("{}: {detail}", change.status.word()));
        if bytes(&lines) + line.bytes() + NOTE_BYTES > room {
            break;
        }
        lines.push(line);
        unlisted -= change.run.len();
    }
    if unlisted > 0 && !lines.is_empty() {
        lines.push(Line::whole(None, &format!("+{} more", thousands(unlisted))));
    }
    lines
}

/// The first changes with what their lines would say. Those that differ only in their figures go together.
fn by_kind<'a, 'd>(changes: &'a [Change<'d>]) -> Vec<Vec<(&'a Change<'d>, Detail)>> {
    let mut kinds: Vec<Vec<_>> = Vec::new();
    let mut indexes: HashMap<String, usize> = HashMap::default();
    let mut described_bytes = 0;
    for change in changes.iter().take(MAX_DESCRIBED) {
        change.parent.job().check();
        let detail = match change.status {
            Status::Changed => {
                let (old, new) =
                    (change.old_parent.child(change.origin), change.parent.child(change.run.start));
                described_bytes += old.bytes().max(new.bytes());
                detail::of_changed(&old, &new)
            }
            Status::New => detail::of_run(&change.parent, &change.run),
            Status::Gone => detail::of_run(&change.old_parent, &change.run),
        };
        let kind = detail.what.replace(|c: char| c.is_ascii_digit(), "");
        let index = *indexes.entry(kind).or_insert_with(|| {
            kinds.push(Vec::new());
            kinds.len() - 1
        });
        kinds[index].push((change, detail));
        if described_bytes > MAX_DESCRIBED_BYTES {
            break;
        }
    }
    kinds
}
