//! `foldout stats`.

use std::fmt::Write;
use std::sync::Arc;

use foldout_detectors::{count, one_line, thousands};

use super::output::print;
use super::owner::OwnerArg;
use super::table::table;
use crate::app::App;
use crate::journal::usage::KEEP_DAYS;
use crate::journal::usage::report::{BYTES_PER_TOKEN, Comparison, Figures, Report};

const NO_FIGURE: &str = "-";

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON, with byte counts and figures by the hour
    #[arg(long)]
    json: bool,
    /// How far back to count
    #[arg(long, value_name = "N", default_value_t = KEEP_DAYS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(KEEP_DAYS)))]
    days: u32,
    #[command(flatten)]
    owner: OwnerArg,
}

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    let report = Report::new(&app, &args.owner.resolve(&app)?, args.days).await?;
    if report.servers.is_empty() {
        super::cache::ensure_available(&app).await?;
    }
    let text = if args.json { serde_json::to_string_pretty(&report)? } else { describe(&report, args.days)? };
    Ok(print(&text)?)
}

fn describe(report: &Report, days: u32) -> Result<String, std::fmt::Error> {
    let period = count(days as usize, "day");
    if report.servers.is_empty() {
        return Ok(format!("Nothing went through foldout in the last {period}."));
    }
    let mut text = String::new();
    against_clients(&mut text, report, &period)?;
    against_servers(&mut text, report)?;
    advise(&mut text, report)?;
    Ok(text)
}

fn against_clients(text: &mut String, report: &Report, period: &str) -> std::fmt::Result {
    let Figures { counts, against_client, follow_ups_per_fold, .. } = &report.total;
    match against_client {
        Some(Comparison { saved, without, .. }) => {
            let verb = if *saved < 0 { "Cost" } else { "Saved" };
            let more = if *saved < 0 { " more" } else { "" };
            let amount = format!("{}{more} tokens{}", signed(saved.abs()), share(saved.abs(), *without));
            let baseline = "against what the clients would have shown without foldout";
            writeln!(text, "{verb} about {amount} in the last {period}, {baseline}.")?;
        }
        None => writeln!(text, "What the clients would have shown in the last {period} is not on record.")?,
    }
    if let Some(follow_ups) = follow_ups_per_fold {
        writeln!(text, "The agent made {follow_ups:.1} follow-up calls per folded result.")?;
    }
    let rows = rows(report, ["SERVER / TOOL", "WITHOUT", "WITH", "SAVED", "FOLLOW-UPS"], |name, figures| {
        let [without, with, saved] = match figures.against_client {
            Some(Comparison { without, with, saved }) => [without as i64, with as i64, saved].map(signed),
            None => [NO_FIGURE; 3].map(String::from),
        };
        let follow_ups =
            figures.follow_ups_per_fold.map_or(NO_FIGURE.to_owned(), |each| format!("{each:.1}"));
        [name, without, with, saved, follow_ups]
    });
    writeln!(text, "\n{}", table(&rows, 1..))?;
    writeln!(
        text,
        "WITHOUT is each result as its client cuts it; reading on in a saved file is not counted."
    )?;
    writeln!(text, "WITH includes reads and foldout's tool descriptions.")?;
    if counts.assumed_calls > 0 {
        let calls = count(counts.assumed_calls as usize, "call");
        let limit = thousands(report.assumed_limit_bytes);
        writeln!(text, "For {calls} the client's limit is not known, and is taken to be {limit} bytes.")?;
    }
    if let left_out @ 1.. = counts.calls.saturating_sub(counts.compared_calls) {
        let calls = count(left_out as usize, "call");
        writeln!(text, "Left out of both: {calls} recorded by an older version of foldout.")?;
    }
    Ok(())
}

fn against_servers(text: &mut String, report: &Report) -> std::fmt::Result {
    let tokens = &report.total.estimated_tokens;
    let saved = format!("{} tokens{}", signed(tokens.saved), share(tokens.saved, tokens.from_servers));
    writeln!(text, "\nAgainst all that servers sent, the saving is about {saved}.")?;
    let headings = ["SERVER / TOOL", "CALLS", "FOLDED", "READS", "IN", "OUT", "SAVED"];
    let rows = rows(report, headings, |name, Figures { counts, estimated_tokens: tokens, .. }| {
        let [calls, folds, reads, from_servers, to_agent] =
            [counts.calls, counts.folds, counts.reads, tokens.from_servers, tokens.to_agent]
                .map(|number| thousands(number as usize));
        [name, calls, folds, reads, from_servers, to_agent, signed(tokens.saved)]
    });
    writeln!(text, "\n{}", table(&rows, 1..))?;
    writeln!(
        text,
        "IN is tokens from servers, OUT tokens to the agent; estimated at {BYTES_PER_TOKEN} bytes a token."
    )?;
    let reads = thousands(tokens.reads as usize);
    let lists = thousands(tokens.tool_lists as usize);
    writeln!(
        text,
        "OUT includes {reads} that the agent read back and {lists} of foldout's tool descriptions."
    )
}

fn advise(text: &mut String, report: &Report) -> std::fmt::Result {
    for advice in &report.advice {
        writeln!(text)?;
        for flagged in &advice.tools {
            let name = format!("{} on {}", one_line(&flagged.tool), one_line(&flagged.server));
            writeln!(text, "The agent read back {}% of what was folded from {name}.", flagged.percent)?;
        }
        let them = if advice.tools.len() == 1 { "it" } else { "them" };
        let scope = if advice.is_for_all_servers { " on every server" } else { "" };
        let place = one_line(&advice.place);
        writeln!(text, "To stop folding {them}{scope}, put this {place}:\n  {}", one_line(&advice.line))?;
    }
    Ok(())
}

/// The headings, then a `row` for each server, for each of its tools, and for the total.
fn rows<const N: usize>(
    report: &Report,
    headings: [&str; N],
    row: impl Fn(String, &Figures) -> [String; N],
) -> Vec<[String; N]> {
    let mut rows = vec![headings.map(String::from)];
    for server in &report.servers {
        let name = if server.server.is_empty() { "(all, merged)" } else { &server.server };
        rows.push(row(name.to_owned(), &server.figures));
        rows.extend(server.tools.iter().map(|tool| row(format!("  {}", tool.tool), &tool.figures)));
    }
    rows.push(row("Total".to_owned(), &report.total));
    rows
}

/// In brackets after a space, or empty if `total` is zero.
fn share(part: i64, total: u64) -> String {
    (100 * part).checked_div(total as i64).map(|percent| format!(" ({percent}%)")).unwrap_or_default()
}

fn signed(number: i64) -> String {
    format!("{}{}", if number < 0 { "-" } else { "" }, thousands(number.unsigned_abs() as usize))
}
