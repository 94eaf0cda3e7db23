//! `foldout setup`.

use std::io::Write;

use anyhow::{Context, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::output::print;
use crate::clients::{self, Client};
use crate::config::paths::Paths;
use crate::install::copy::{self, PendingCopy};
use crate::install::setup::{Edit, Goal, IdleDaemon, Ledger, Lock, Plan, Scope};

#[derive(clap::Args)]
pub struct Args {
    /// The client to set up [default: every one that is found]
    #[arg(value_parser = client_parser())]
    client: Option<&'static Client>,
    /// Move the servers to the daemon, in place of wrapping each
    #[arg(long, conflicts_with = "undo")]
    daemon: bool,
    /// Fold long shell output too: install the hook, and leave the servers as they are
    #[arg(long, conflicts_with = "daemon")]
    hooks: bool,
    /// Take foldout out again; with --hooks, only the hook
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
    fn scope(&self) -> Scope {
        Scope { client: self.client, servers: !self.hooks, hooks: self.hooks || self.undo }
    }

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

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let mut ledger = Ledger::load(paths)?;
    let mut plan = Plan::new(args.goal(), args.scope(), paths, &ledger)?;
    let daemon = if args.undo && !args.hooks { IdleDaemon::find(paths, &ledger, &plan)? } else { None };
    show(&plan)?;
    if daemon.is_some() {
        print("foldout: the daemon\n  is stopped, since no client needs it\n\n")?;
    }

    if plan.edits().next().is_none() && plan.copy.is_none() && daemon.is_none() {
        print("Nothing to change.")?;
    } else if args.dry_run {
        print("This was a dry run: nothing is changed.")?;
    } else {
        ensure!(args.yes || confirm()?, "nothing is changed; pass --yes to go ahead without being asked");
        plan = carry_out(&plan, paths, &mut ledger, args)?;
        daemon.map(IdleDaemon::stop).transpose()?;
    }
    ensure!(plan.failures.is_empty(), "{}", plan.failures.join("\n"));
    Ok(())
}

fn show(plan: &Plan) -> anyhow::Result<()> {
    if let Some(copy) = &plan.copy {
        print(&format!("{}\n", copy.report()))?;
    }
    for change in &plan.changes {
        print(&format!("{}\n", change.report))?;
    }
    Ok(())
}

/// A running client writes its file at any time, so the plan is made again under the client's lock.
/// Gives the plan that was carried out.
fn carry_out(shown: &Plan, paths: &Paths, ledger: &mut Ledger, args: &Args) -> anyhow::Result<Plan> {
    let _locks = shown
        .edits()
        .filter_map(|edit| edit.lock.as_deref())
        .map(Lock::take)
        .collect::<anyhow::Result<Vec<_>>>()?;
    let plan = Plan::new(args.goal(), args.scope(), paths, ledger)?;
    if plan.report() != shown.report() {
        ensure!(
            args.yes,
            "nothing is changed, since another program has just changed your servers; run this again"
        );
        print("Another program has just changed your servers, so the change is now:\n\n")?;
        show(&plan)?;
    }
    let edits: Vec<_> = plan.edits().collect();
    if args.undo {
        revert(ledger, &edits)?;
        mention_copy(paths)?;
    } else {
        // At no moment may a client name a program that is not there.
        plan.copy.as_ref().map(PendingCopy::make).transpose()?;
        apply(ledger, &edits)?;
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
        let done = if edit.after.is_some() { "Changed" } else { "Removed" };
        print(&format!("{done} {}", edit.file.display()))?;
    }
    print("Restart your clients to see the change.")?;
    Ok(())
}

/// A service, or an entry that setup does not know of, may still start the copy.
fn mention_copy(paths: &Paths) -> std::io::Result<()> {
    let copy = copy::place(paths);
    if !copy.exists() {
        return Ok(());
    }
    print(&format!("The copy of foldout stays. Delete {} once nothing starts it.", copy.display()))
}

fn confirm() -> std::io::Result<bool> {
    eprint!("Go ahead? [y/N] ");
    std::io::stderr().flush()?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
