//! Follows the pages of a list tool.
//!
//! A short page is not taken for the last, since servers cap page sizes. The end is a total that is
//! reached, a flag, a missing cursor, an empty page or one seen before.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::page::{Page, places};
use super::upstream::Upstream;
use crate::domain::{ListTool, PagingKind, Pointer};
use crate::error::{Result, error};
use crate::records::{Records, json};
use crate::storage::digest;
use crate::storage::models::Bookmark;

pub(super) const DEFAULT_PER_PAGE: usize = 50;
const DEFAULT_MAX_PAGES: usize = 50;

impl Bookmark {
    pub(super) fn at(
        list: &ListTool,
        arguments: Map<String, Value>,
        page: usize,
        per_page: usize,
    ) -> Result<Self> {
        if page > 1 && list.paging.as_ref().is_none_or(|paging| paging.kind == PagingKind::Cursor) {
            return Err(error!(
                "`{}` cannot go to a page by its number; use `ingest_all` or `resume`",
                list.tool
            ));
        }
        let before =
            page.saturating_sub(1).checked_mul(per_page).filter(|before| u32::try_from(*before).is_ok());
        let before = before.ok_or_else(|| error!("`page` is too large"))?;
        Ok(Self { arguments, per_page, page, before, skipped: page > 1, cursor: None })
    }

    fn arguments_for(&self, list: &ListTool) -> Map<String, Value> {
        let mut arguments = self.arguments.clone();
        arguments.extend(list.arguments.clone());
        let Some(paging) = &list.paging else { return arguments };
        let (usual, place) = match paging.kind {
            PagingKind::Number => {
                ("page", Some((self.page.saturating_sub(1) + paging.first.unwrap_or(1)).into()))
            }
            PagingKind::Offset => ("offset", Some((self.before + paging.first.unwrap_or(0)).into())),
            PagingKind::Cursor => ("cursor", self.cursor.clone()),
        };
        arguments.extend(place.map(|place| (paging.argument.as_deref().unwrap_or(usual).to_owned(), place)));
        arguments.extend(paging.size_argument.clone().map(|name| (name, self.per_page.into())));
        arguments
    }
}

pub(super) struct Pager<'a> {
    upstream: Upstream<'a>,
    list: &'a ListTool,
    pub bookmark: Bookmark,
    pub ended: bool,
    /// It ended on a page seen before, so the paging argument may be the wrong one.
    pub repeated: bool,
    /// The total that the tool gave, less the records so far.
    pub left: Option<usize>,
    seen: HashSet<String>,
}

impl<'a> Pager<'a> {
    pub fn new(upstream: Upstream<'a>, list: &'a ListTool, bookmark: Bookmark) -> Self {
        Self { upstream, list, bookmark, ended: false, repeated: false, left: None, seen: HashSet::new() }
    }

    /// The most pages that one call reads.
    pub fn max_pages(&self) -> usize {
        self.list.paging.as_ref().and_then(|paging| paging.max_pages).map_or(DEFAULT_MAX_PAGES, usize::from)
    }

    /// Reads the page at the bookmark, and moves that on.
    pub async fn next(&mut self) -> Result<Page> {
        let tool = &self.list.tool;
        let result = self.upstream.call(tool, self.bookmark.arguments_for(self.list)).await?;
        let text = self.list.records_in(&result)?;
        let records = Records::parse_async(text.to_owned()).await;
        let mut records = records.map_err(|cause| error!("`{tool}`: {cause}"))?;
        if !records.is_empty() && !self.seen.insert(digest(text)) {
            self.repeated = true;
            records = records.subset(&[]).await?;
        }

        let hints = PagingHints::read(self.list, &result);
        let Bookmark { page: number, before, skipped, .. } = self.bookmark;
        let after = before + records.len();
        self.left = hints.total.filter(|_| !skipped).map(|total| total.saturating_sub(after));
        self.ended = self.is_last_page(&hints, &records);
        let total_pages = match self.left {
            _ if self.ended => Some(number),
            Some(left) if !records.is_empty() => {
                Some(number.saturating_add(left.div_ceil(records.len()).max(1)))
            }
            _ => None,
        };
        if !self.ended {
            self.bookmark.page = number + 1;
            self.bookmark.before = after;
            self.bookmark.cursor = hints.cursor;
        }
        let source = format!("{tool} {}", Value::from(self.bookmark.arguments.clone()));
        Ok(Page { records, number, total_pages, places: places(&source, before..after) })
    }

    fn is_last_page(&self, hints: &PagingHints, records: &Records) -> bool {
        if self.repeated || hints.has_more == Some(false) {
            return true;
        }
        match self.list.paging.as_ref().map(|paging| paging.kind) {
            None => true,
            Some(PagingKind::Cursor) => hints.cursor.is_none() || hints.cursor == self.bookmark.cursor,
            Some(_) => records.is_empty() || (self.left == Some(0) && hints.has_more.is_none()),
        }
    }
}

/// What a result says about the pages after it.
struct PagingHints {
    total: Option<usize>,
    cursor: Option<Value>,
    has_more: Option<bool>,
}

impl PagingHints {
    fn read(list: &ListTool, result: &str) -> Self {
        let paging = list.paging.as_ref();
        let total = value_at(result, list.total.as_ref());
        let cursor = value_at(result, paging.and_then(|paging| paging.next.as_ref()));
        let has_more = value_at(result, paging.and_then(|paging| paging.has_more.as_ref()));
        Self {
            total: total.and_then(|total| total.to_string().trim_matches('"').parse().ok()),
            cursor: cursor.filter(|cursor| !cursor.is_null() && cursor != "" && *cursor != false),
            has_more: has_more.and_then(|has_more| has_more.as_bool()),
        }
    }
}

fn value_at(result: &str, pointer: Option<&Pointer>) -> Option<Value> {
    serde_json::from_str(json::at(result, &pointer?.0)?).ok()
}
