//! What the agent was told of one result.

use std::collections::HashMap;

use foldout_stages::internal::{ShownRange, header_value};
use serde_json::{Value, json};

use super::error::ApiError;
use crate::app::App;
use crate::folder::{Folder, Reader, Request};
use crate::journal::usage::folds::Fold;
use crate::journal::usage::reads::{self, Read, Repeated};

/// How many reads are traced to their sections by the names in their records.
const MAX_TRACED_READS: usize = 200;

/// The replies about one result.
pub struct History<'a> {
    app: &'a App,
    folder: &'a Folder,
    reader: Reader,
    handle: &'a str,
    reads: Vec<Repeated>,
}

impl<'a> History<'a> {
    pub async fn load(
        app: &'a App,
        folder: &'a Folder,
        reader: Reader,
        handle: &'a str,
    ) -> Result<Self, ApiError> {
        let reads = reads::of_result(&*app.store, &reader.owner, handle).await?;
        Ok(Self { app, folder, reader, handle, reads })
    }

    /// It changes with each new record.
    pub fn version(&self) -> usize {
        self.reads.iter().map(|repeated| repeated.times).sum()
    }

    /// The bytes of the result that the replies showed.
    pub async fn seen(&self) -> Vec<ShownRange> {
        let reads = || self.reads.iter().map(|repeated| &repeated.read);
        let mut seen: Vec<_> = reads().flat_map(|read| read.ranges.iter().flatten().cloned()).collect();
        // Earlier versions recorded no ranges. Only a text that came whole can be traced by its name.
        let whole_texts = reads().filter(|read| read.ranges.is_none() && is_whole_text(read));
        for name in whole_texts.flat_map(|read| &read.shown).take(MAX_TRACED_READS) {
            let request = Request { section: Some(name.clone()), all: true, ..Request::default() };
            let shown = self.folder.preview(&self.reader, self.handle, &request).await;
            seen.extend(shown.into_iter().flat_map(|shown| shown.ranges));
        }
        seen
    }

    /// The outline, the reads that followed, and how much they add up to.
    pub async fn report(self, fold: Option<&Fold>) -> Result<Value, ApiError> {
        let Self { app, folder, ref reader, handle, .. } = self;
        let (bytes, seen_bytes) = app.engine.share_seen(&reader.owner, handle, self.seen().await).await?;
        let outline = match fold {
            Some(fold) => fold.outline.clone(),
            None => folder.preview(reader, handle, &Request::default()).await?.reply.to_string(),
        };
        let outline_key = Some(reads::reply_key(&outline)).filter(|_| fold.is_some());
        let is_outline = |read: &Read| outline_key.is_some() && read.is_of_call && read.reply == outline_key;

        let delivered = self.reads.iter().filter(|repeated| repeated.read.reached_agent());
        let mut replies: Vec<_> =
            delivered.map(|Repeated { read, times, .. }| (*times, read.bytes)).collect();
        if fold.is_some() && !self.reads.iter().any(|repeated| is_outline(&repeated.read)) {
            replies.push((1, outline.len()));
        }
        let (version, places) = (self.version(), self.places().await?);
        let (outlines, listed): (Vec<_>, Vec<_>) = self
            .reads
            .into_iter()
            .partition(|Repeated { read, .. }| is_outline(read) && !read.asks_for_part());
        let listed = listed.into_iter().map(|each| Repeated { read: each.read.without_ranges(), ..each });
        Ok(json!({
            "version": version,
            "outline": outline,
            "outlineReply": outline_key,
            "outlineTimes": outlines.iter().map(|outline| outline.times).sum::<usize>(),
            "recorded": fold.is_some(),
            "reads": listed.collect::<Vec<_>>(),
            "places": places,
            "bytes": bytes,
            "seenBytes": seen_bytes,
            "replies": replies.iter().map(|(times, _)| times).sum::<usize>(),
            "replyBytes": replies.iter().map(|(times, bytes)| times * bytes).sum::<usize>(),
        }))
    }

    /// For each run of lines that was read, the sections that it lies in.
    async fn places(&self) -> Result<HashMap<String, String>, ApiError> {
        let names = self.reads.iter().flat_map(|repeated| &repeated.read.shown);
        let mut places = HashMap::new();
        for lines in names.filter(|name| name.contains('L')).take(MAX_TRACED_READS) {
            let place = self.app.engine.overlapping(&self.reader.owner, self.handle, lines).await?;
            places.insert(lines.clone(), place);
        }
        Ok(places)
    }
}

fn is_whole_text(read: &Read) -> bool {
    let value = |key| header_value(&read.header, key);
    value("view") == Some("text") && matches!(value("page"), None | Some("1/1"))
}
