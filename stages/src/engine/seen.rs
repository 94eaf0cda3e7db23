//! What a reader has seen of a result, for a person who looks on.

use super::Engine;
use crate::address;
use crate::error::Error;
use crate::render::ShownRange;
use crate::render::marked::{self, MarkedText, TextQuery};
use crate::tree::{Id, RAW, Tree};
use crate::views::coverage::{Coverage, Mark};
use crate::work::Workload;

impl Engine {
    /// Internal. The length of a result, and how many of its bytes are `seen`. None counts twice.
    #[doc(hidden)]
    pub async fn share_seen(
        &self,
        owner: &str,
        handle: &str,
        seen: Vec<ShownRange>,
    ) -> Result<(usize, usize), Error> {
        self.inspect(owner, handle, Workload::Read, move |context| {
            Ok((context.tree.document.bytes(), coverage(context.tree, &seen).bytes()))
        })
        .await
    }

    /// Internal. How much is `seen` of each of `sections`, which are ids with commas between them.
    #[doc(hidden)]
    pub async fn marks(
        &self,
        owner: &str,
        handle: &str,
        sections: String,
        seen: Vec<ShownRange>,
    ) -> Result<Vec<Option<Mark>>, Error> {
        self.inspect(owner, handle, Workload::Read, move |context| {
            let read = coverage(context.tree, seen.iter().filter(|shown| shown.is_text));
            let seen = coverage(context.tree, &seen);
            let spans = address::all(context.tree, Some(&sections))?;
            Ok(spans.iter().map(|span| Mark::of(span, &read, &seen)).collect())
        })
        .await
    }

    /// Internal. A page of text, with what is `seen` of it and what a search matches.
    #[doc(hidden)]
    pub async fn marked_text(
        &self,
        owner: &str,
        handle: &str,
        query: TextQuery,
        seen: Vec<ShownRange>,
    ) -> Result<MarkedText, Error> {
        let workload = if query.search.is_some() { Workload::Search } else { Workload::Read };
        self.inspect(owner, handle, workload, move |context| {
            let span = address::one(context.tree, query.section.as_deref().or(Some(RAW)))?;
            marked::render(context, &span, &query, &coverage(context.tree, &seen))
        })
        .await
    }
}

fn coverage<'a, 'd>(tree: Tree<'d>, ranges: impl IntoIterator<Item = &'a ShownRange>) -> Coverage<'d> {
    let located = ranges.into_iter().filter_map(|shown| match &shown.string {
        Some(id) => Some((Some(Id::parse(id)?), shown.range.clone())),
        None => Some((None, shown.range.clone())),
    });
    Coverage::new(tree, located)
}
