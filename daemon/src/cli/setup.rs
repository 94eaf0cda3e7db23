//! `foldout setup`.

use std::io::Write;

use anyhow::{Context, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::output::print;
use crate::clients::{self, Client};
use crate::config::paths::Paths;
use crate::install::setup::{self, Change, Edit, Goal, Ledger, Planner};

#[derive(clap::Args)]
pub struct Args {
    /// The client to set up [default: every one that is found]
    #[arg(value_parser = client_parser())]
    client: Option<&'static Client>,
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

impl Args {
    fn goal(&self) -> Goal {
        if self.undo {
            Goal::Undo
        } else if self.daemon {
            Goal::Daemon
        } else {
            Goal::Wrap
        }
    }
}

fn client_parser() -> impl TypedValueParser<Value = &'static Client> {
    let names = clients::ALL.iter().map(|client| PossibleValue::new(client.name).aliases(client.aliases));
    PossibleValuesParser::new(names)
        .try_map(|name| clients::by_name(&name).context("there is no such client"))
}

#[derive(Default)]
struct Plan {
    /// In the order in which to make them.
    changes: Vec<Change>,
    /// Why any file was left out.
    failures: Vec<String>,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let mut ledger = Ledger::load(paths)?;
    let Plan { changes, failures } = plan(paths, &ledger, args)?;
    for change in &changes {
        print(&format!("{}\n", change.report))?;
    }

    let edits: Vec<_> = changes.iter().filter_map(|change| change.edit.as_ref()).collect();
    if edits.is_empty() {
        print("Nothing to change.")?;
    } else if args.dry_run {
        print("This was a dry run: nothing is changed.")?;
    } else {
        ensure!(args.yes || confirm()?, "nothing is changed; pass --yes to go ahead without being asked");
        if args.undo {
            revert(&mut ledger, &edits)?;
        } else {
            apply(&mut ledger, &edits)?;
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn plan(paths: &Paths, ledger: &Ledger, args: &Args) -> anyhow::Result<Plan> {
    let mut planner = Planner::new(args.goal(), paths, ledger)?;
    let places = setup::places(args.client)?;
    let mut plan = Plan::default();
    for place in &places {
        match planner.client(place) {
            Ok(change) => plan.changes.extend(change),
            Err(error) => plan.failures.push(format!("{error:#}")),
        }
    }
    if plan.changes.is_empty() && plan.failures.is_empty() && !args.undo {
        let files: String = places.iter().map(|place| format!("\n  {}", place.file.display())).collect();
        bail!("found no MCP servers; add one to your client first. These files were tried:{files}");
    }
    // At no moment may a client name a server that the daemon lacks.
    match planner.daemon(&plan.changes) {
        Some(change) if args.undo => plan.changes.push(change),
        Some(change) => plan.changes.insert(0, change),
        None => {}
    }
    Ok(plan)
}

fn apply(ledger: &mut Ledger, edits: &[&Edit]) -> anyhow::Result<()> {
    for edit in edits {
        let file = edit.file.display();
        match ledger.apply(edit)? {
            Some(backup) => print(&format!("Changed {file} (backup: {})", backup.display()))?,
            None => print(&format!("Changed {file}"))?,
        }
    }
    print("Restart your clients to see the change. `foldout setup --undo` takes it back.")?;
    Ok(())
}

fn revert(ledger: &mut Ledger, edits: &[&Edit]) -> anyhow::Result<()> {
    for edit in edits {
        ledger.revert(edit)?;
        print(&format!("Changed {}", edit.file.display()))?;
    }
    print("Restart your clients to see the change.")?;
    Ok(())
}

fn confirm() -> std::io::Result<bool> {
    eprint!("Go ahead? [y/N] ");
    std::io::stderr().flush()?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
