//! `foldout cache`.

use std::io::IsTerminal;
use std::sync::Arc;

use anyhow::{bail, ensure};
use foldout_cache::{Amount, Status};
use foldout_detectors::{clip, count, size};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::output::print;
use super::owner::OwnerArg;
use super::table::table;
use crate::app::App;
use crate::config::Feature;
use crate::folder::remove_orphans;
use crate::journal::usage::folds::{self, Listed};

/// Enough to tell one call from another, on one line.
const ARGUMENT_BYTES: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List stored results, the most recently used first
    List(OwnerArg),
    /// Remove all results, summaries, records and analyses; persistent memories and usage figures stay
    Clear {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Remove what is past store.maxBytes or store.keepDays, and give the space back
    Gc,
}

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    // The local store is not the one that the user means to see or empty.
    if let Some(cause) = app.config.disabled.get(&Feature::StoreUrl) {
        anyhow::bail!("in {}: {cause}", app.paths.config.display());
    }
    let removed = match args.action {
        Action::List(owner) => return list(&app, &owner.resolve(&app)?).await,
        Action::Clear { yes } => {
            if !yes {
                confirm(&app).await?;
            }
            app.store.purge().await?
        }
        Action::Gc => app.store.gc().await?,
    };
    remove_orphans(&app).await;
    Ok(print(&format!("Removed {}.", describe(removed)))?)
}

async fn list(app: &App, owner: &str) -> anyhow::Result<()> {
    let results = folds::recent(&*app.store, owner, usize::MAX).await?;
    if results.is_empty() {
        ensure_available(app).await?;
    } else {
        let heading = ["RESULT", "LAST USED", "SERVER", "TOOL", "SIZE", "ARGUMENTS"].map(String::from);
        let rows: Vec<_> = std::iter::once(heading).chain(results.into_iter().map(row)).collect();
        print(&table(&rows, 4..5))?;
    }
    let status = app.store.status().await;
    let limit = size(app.config.store.max_bytes as usize);
    eprintln!("{} holds {}; the limit is {limit}.", status.location, describe(status.held));
    Ok(())
}

/// Keeps a store that cannot be read from passing for an empty one.
pub async fn ensure_available(app: &App) -> anyhow::Result<()> {
    match app.store.status().await {
        Status { location, fault: Some(fault), .. } => {
            bail!("the store at {location} is unavailable: {fault}")
        }
        _ => Ok(()),
    }
}

fn row(result: Listed) -> [String; 6] {
    let used = Timestamp::from_millisecond(result.used).unwrap_or_default().to_zoned(TimeZone::system());
    let unknown = || ["-"; 3].map(String::from);
    let [server, tool, arguments] =
        result.fold.map_or_else(unknown, |fold| [fold.server, fold.tool, fold.arguments]);
    let arguments = clip(&arguments, ARGUMENT_BYTES).into_owned();
    [result.handle, used.strftime("%F %R").to_string(), server, tool, size(result.bytes as usize), arguments]
}

async fn confirm(app: &App) -> anyhow::Result<()> {
    let status = app.store.status().await;
    let what = format!("{} from {}", describe(status.held), status.location);
    ensure!(std::io::stdin().is_terminal(), "this would remove {what}; add --yes to go ahead");
    eprint!("Remove {what}? Agents will no longer be able to read them. [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was removed");
    Ok(())
}

fn describe(amount: Amount) -> String {
    let results = count(amount.results as usize, "result");
    let entries = count(amount.entries as usize, "other entry");
    format!("{results} and {entries} ({})", size(amount.bytes as usize))
}
