//! The three places that records come from.

use futures_util::{StreamExt, stream};
use serde_json::{Map, Value};

use super::hops::CONCURRENT_CALLS;
use super::intake::Intake;
use super::page::{PARENT_FIELD, Page, places};
use super::pager::{DEFAULT_PER_PAGE, Pager};
use super::upstream::Upstream;
use crate::call::Call;
use crate::domain::ListTool;
use crate::error::{Result, error, unknown};
use crate::filter::Filter;
use crate::records::{Records, json};
use crate::storage::digest;
use crate::storage::models::{self, Bookmark};
use crate::wording::{count, thousands};

pub(crate) enum Source {
    /// A table in a result that foldout has stored.
    Stored { handle: String, section: Option<String> },
    /// The list tool of the model.
    Listed,
    /// The children of these records of the model `parent`, or of all that are stored.
    Nested { parent: String, resource: String, ids: Option<Vec<Value>> },
}

/// Which records of a source are wanted.
pub(crate) struct Wanted {
    pub filters: Map<String, Value>,
    pub user_id: Option<Value>,
    pub page: Option<usize>,
    pub per_page: Option<usize>,
    pub all_pages: bool,
    pub resume: bool,
}

impl Source {
    /// Gives each page to `intake`.
    pub async fn read(self, call: &mut Call<'_>, intake: &mut Intake<'_>, wanted: &Wanted) -> Result<()> {
        match self {
            Self::Stored { handle, section } => {
                stored(call, intake, wanted, &handle, section.as_deref()).await
            }
            Self::Listed => listed(call, intake, wanted).await,
            Self::Nested { parent, resource, ids } => {
                nested(call, intake, wanted, &parent, &resource, ids).await
            }
        }
    }
}

/// All of the table, unless `page` picks a part.
async fn stored(
    call: &mut Call<'_>,
    intake: &mut Intake<'_>,
    wanted: &Wanted,
    handle: &str,
    section: Option<&str>,
) -> Result<()> {
    let filter = Filter::parse(&wanted.filters)?;
    let extract = call.services.engine.extract_records(call.caller.owner(), handle.trim(), section).await?;
    call.is_untrusted |= extract.is_untrusted;
    if let Some(note) = extract.note {
        call.note(note);
    }
    let source = digest(&extract.text);
    let records = Records::parse_async(extract.text).await?;
    let (records, rows) = filter.apply(records).await?;

    let per_page = wanted.per_page.or(wanted.page.map(|_| DEFAULT_PER_PAGE)).unwrap_or(usize::MAX).max(1);
    let total = rows.len().div_ceil(per_page).max(1);
    let first = wanted.page.unwrap_or(1);
    let last = if wanted.page.is_some() && !wanted.all_pages { first } else { total };
    if !(1..=total).contains(&first) {
        return Err(error!(
            "there is no page {first}: the result has {} of {per_page} records",
            count(total, "page")
        ));
    }
    let total_pages = Some(total);
    if total == 1 && rows.len() == records.len() {
        return intake
            .add(call, Page { records, number: 1, total_pages, places: places(&source, rows) })
            .await;
    }
    for number in first..=last {
        let rows = rows.chunks(per_page).nth(number - 1).unwrap_or_default();
        let places = places(&source, rows.iter().copied());
        let records = records.subset(rows).await?;
        intake.add(call, Page { records, number, total_pages, places }).await?;
    }
    if last < total {
        call.note(format!("This is page {last} of {total}. Leave out `page` to ingest all."));
    }
    Ok(())
}

/// The pages of a model's list tool. What was read is kept if a later page fails.
async fn listed(call: &mut Call<'_>, intake: &mut Intake<'_>, wanted: &Wanted) -> Result<()> {
    let models = &call.services.domain.models;
    let Some((model, list)) = models.get(intake.model).and_then(|model| Some((model, model.list.as_ref()?)))
    else {
        let listable = models.iter().filter(|(_, model)| model.list.is_some()).map(|(name, _)| name.as_str());
        let cause = unknown("listable model", intake.model, listable);
        return Err(error!(
            "{cause}. Give `result` for a folded result, or add to `domain.models` in the config"
        ));
    };
    let upstream = Upstream { caller: call.caller, server: model.server.as_deref() };
    let mut pager = Pager::new(upstream, list, starting_point(call, intake, wanted, list)?);
    let most = if wanted.all_pages || wanted.resume { pager.max_pages() } else { 1 };
    for read in 0..most {
        let page = match pager.next().await {
            Ok(page) => page,
            Err(cause) if read == 0 => return Err(cause),
            Err(cause) => {
                call.note(format!("On page {}, {cause}", pager.bookmark.page));
                break;
            }
        };
        if read == 0 || !page.records.is_empty() {
            intake.add(call, page).await?;
            intake.state.bookmark = Some(pager.bookmark.clone());
            models::save(call.shelves, intake.model, &intake.state).await?;
        }
        if pager.ended {
            break;
        }
    }
    if let Some(note) = about_the_rest(&pager) {
        call.note(note);
    }
    Ok(())
}

/// A note, unless the last page was plainly reached.
fn about_the_rest(pager: &Pager<'_>) -> Option<String> {
    let page = pager.bookmark.page;
    let left = pager.left.filter(|left| *left > 0).map(|left| count(left, "more record"));
    if pager.repeated {
        Some(format!(
            "Page {page} repeated an earlier one. If there are more records, check `paging` in the config."
        ))
    } else if pager.ended {
        left.map(|left| {
            format!("Incomplete: the tool counts {left} than it gave. Check `paging` in the config.")
        })
    } else {
        let left = left.unwrap_or_else(|| "more".into());
        Some(format!(
            "Incomplete: {left} may follow. Call again with `resume: true` to go on from page {page}."
        ))
    }
}

fn starting_point(
    call: &Call<'_>,
    intake: &Intake<'_>,
    wanted: &Wanted,
    list: &ListTool,
) -> Result<Bookmark> {
    let chosen = list.chosen_arguments(&wanted.filters, wanted.user_id.as_ref())?;
    match intake.state.bookmark.clone().filter(|_| wanted.resume) {
        Some(bookmark) if !chosen.is_empty() && bookmark.arguments != chosen => {
            Err(error!("the ingest to resume had other `filters` or `user_id`; leave out those, or `resume`"))
        }
        Some(bookmark) => Ok(bookmark),
        // To start over would fetch other records than those asked for, and replace the bookmark.
        None if wanted.resume && call.shelves.outage().is_some() => {
            Err(error!("the place to resume from cannot be read; try again later, or leave out `resume`"))
        }
        None => {
            Bookmark::at(list, chosen, wanted.page.unwrap_or(1), wanted.per_page.unwrap_or(DEFAULT_PER_PAGE))
        }
    }
}

/// The children of several parents, as one page. It is an error only if every parent fails.
async fn nested(
    call: &mut Call<'_>,
    intake: &mut Intake<'_>,
    wanted: &Wanted,
    parent: &str,
    resource: &str,
    ids: Option<Vec<Value>>,
) -> Result<()> {
    let models = &call.services.domain.models;
    let model =
        models.get(parent).ok_or_else(|| unknown("model", parent, models.keys().map(String::as_str)))?;
    let list = model.children.get(resource);
    let list =
        list.ok_or_else(|| unknown("child resource", resource, model.children.keys().map(String::as_str)))?;
    let chosen = list.chosen_arguments(&wanted.filters, wanted.user_id.as_ref())?;
    let ids = match ids {
        Some(ids) => ids,
        None => stored_ids(call, parent).await?,
    };

    let upstream = Upstream { caller: call.caller, server: model.server.as_deref() };
    let per_page = wanted.per_page.unwrap_or(DEFAULT_PER_PAGE);
    let fetches: Vec<_> =
        ids.iter().map(|id| children(upstream, list, chosen.clone(), id, per_page)).collect();
    let mut fetches = stream::iter(fetches).buffered(CONCURRENT_CALLS).enumerate();
    let mut records = Vec::new();
    let mut all_places = Vec::new();
    let mut failures = Vec::new();
    while let Some((at, fetched)) = fetches.next().await {
        match fetched {
            Ok(children) => {
                let source = format!("{} {} {}", list.tool, ids[at], Value::from(chosen.clone()));
                all_places.extend(places(&source, 0..children.len()));
                records.extend(children);
            }
            Err(cause) => failures.push(format!("parent {}: {cause}", ids[at])),
        }
        call.caller.progress(&format!("parent {} of {}", thousands(at + 1), thousands(ids.len())));
    }
    if let Some(first) = failures.first() {
        if failures.len() == ids.len() {
            return Err(error!("every parent failed; {first}"));
        }
        call.note(format!(
            "{} of {} failed; the first was {first}",
            failures.len(),
            count(ids.len(), "parent")
        ));
    }
    let records = Records::parse_async(json::array(records)).await?;
    intake.add(call, Page { records, number: 1, total_pages: Some(1), places: all_places }).await
}

async fn stored_ids(call: &mut Call<'_>, model: &str) -> Result<Vec<Value>> {
    let records = call.open(Some(model)).await?.records;
    Ok((0..records.len())
        .filter_map(|row| serde_json::from_str(&records.own_id(row)?.to_json()).ok())
        .collect())
}

/// Every child of one parent, each marked with its parent's id.
async fn children(
    upstream: Upstream<'_>,
    list: &ListTool,
    mut arguments: Map<String, Value>,
    parent: &Value,
    per_page: usize,
) -> Result<Vec<String>> {
    arguments.extend(list.parent_argument.clone().map(|name| (name, parent.clone())));
    let mut pager = Pager::new(upstream, list, Bookmark::at(list, arguments, 1, per_page)?);
    let mut children = Vec::new();
    let parent = parent.to_string();
    for _ in 0..pager.max_pages() {
        let page = pager.next().await?;
        children.extend(page.records.all_json().map(|child| json::with_member(child, PARENT_FIELD, &parent)));
        if pager.ended {
            return Ok(children);
        }
    }
    Err(error!("it has more than {} pages; raise `per_page`, or `paging.maxPages`", pager.max_pages()))
}
