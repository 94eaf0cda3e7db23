//! `foldout setup`.

use std::io::Write;

use anyhow::{bail, ensure};

use super::print;
use crate::config::paths::Paths;
use crate::install::setup::{self, Change, Client, Goal, Ledger, Planner};

#[derive(clap::Args)]
pub struct Args {
    /// The client to set up [default: every one that is found]
    client: Option<Client>,
    /// Move the servers to the daemon, in place of wrapping each
    #[arg(long, conflicts_with = "undo")]
    daemon: bool,
    /// Take foldout out again
    #[arg(long)]
    undo: bool,
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let goal = match (args.undo, args.daemon) {
        (true, _) => Goal::Undo,
        (_, true) => Goal::Daemon,
        _ => Goal::Wrap,
    };
    let mut ledger = Ledger::load(paths)?;
    let (changes, failures) = plan(Planner::new(goal, paths, &ledger)?, goal, args.client)?;
    changes.iter().try_for_each(|change| print(&format!("{}\n", change.report)))?;

    let edits: Vec<_> = changes.iter().flat_map(|change| &change.edit).collect();
    if edits.is_empty() {
        print("Nothing to change.")?;
    } else if args.dry_run {
        print("This was a dry run: nothing is changed.")?;
    } else {
        ensure!(args.yes || confirm()?, "nothing is changed; pass --yes to go ahead without being asked");
        for edit in edits {
            let backup =
                if goal == Goal::Undo { ledger.revert(edit).map(|()| None) } else { ledger.apply(edit) }?;
            let backup = backup.map(|backup| format!(" (backup: {})", backup.display())).unwrap_or_default();
            print(&format!("Changed {}{backup}", edit.file.display()))?;
        }
        let undo = if goal == Goal::Undo { "" } else { " `foldout setup --undo` takes it back." };
        print(&format!("Restart your clients to see the change.{undo}"))?;
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

/// The changes in the order to make them, and why any file was left out.
fn plan(
    mut planner: Planner,
    goal: Goal,
    client: Option<Client>,
) -> anyhow::Result<(Vec<Change>, Vec<String>)> {
    let places = setup::places(client)?;
    let (mut changes, mut failures) = (Vec::new(), Vec::new());
    for place in &places {
        match planner.client(place) {
            Ok(change) => changes.extend(change),
            Err(error) => failures.push(format!("{error:#}")),
        }
    }
    if changes.is_empty() && failures.is_empty() && goal != Goal::Undo {
        let files: String = places.iter().map(|place| format!("\n  {}", place.file.display())).collect();
        bail!("found no MCP servers; add one to your client first. These files were tried:{files}");
    }
    if let Some(change) = planner.daemon(&changes) {
        // At no moment may a client name a server that the daemon lacks.
        changes.insert(if goal == Goal::Undo { changes.len() } else { 0 }, change);
    }
    Ok((changes, failures))
}

fn confirm() -> std::io::Result<bool> {
    eprint!("Go ahead? [y/N] ");
    std::io::stderr().flush()?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
