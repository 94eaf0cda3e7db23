//! `foldout stats`.

use std::fmt::Write;
use std::sync::Arc;

use foldout_detectors::{count, one_line, thousands};

use super::output::print;
use super::owner::OwnerArg;
use super::table::table;
use crate::app::App;
use crate::journal::usage::KEEP_DAYS;
use crate::journal::usage::report::{BYTES_PER_TOKEN, Figures, Report};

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
    let mut rows =
        vec![["SERVER / TOOL", "CALLS", "FOLDED", "READS", "IN", "OUT", "SAVED"].map(String::from)];
    for server in &report.servers {
        rows.push(row(
            if server.server.is_empty() { "(all, merged)" } else { &server.server },
            &server.figures,
        ));
        rows.extend(server.tools.iter().map(|tool| row(&format!("  {}", tool.tool), &tool.figures)));
    }
    rows.push(row("Total", &report.total));

    let tokens = &report.total.estimated_tokens;
    let share = (100 * tokens.saved).checked_div(tokens.from_servers as i64);
    let share = share.map(|percent| format!(" ({percent}%)")).unwrap_or_default();
    let mut text = format!("Saved about {} tokens{share} in the last {period}.\n\n", signed(tokens.saved));
    writeln!(text, "{}", table(&rows, 1..))?;
    writeln!(
        text,
        "IN is tokens from servers, OUT tokens to the agent; estimated at {BYTES_PER_TOKEN} bytes a token."
    )?;
    let reads = thousands(tokens.reads as usize);
    let lists = thousands(tokens.tool_lists as usize);
    writeln!(
        text,
        "OUT includes {reads} that the agent read back and {lists} of foldout's tool descriptions."
    )?;
    for tool in report.servers.iter().flat_map(|server| &server.tools) {
        if let Some(advice) = &tool.read_back {
            let name = one_line(&tool.tool);
            let percent = advice.percent;
            let place = one_line(&advice.place);
            writeln!(text, "\nThe agent read back {percent}% of what was folded from {name}.")?;
            writeln!(text, "To stop folding it, add this {place}:\n  {}", one_line(&advice.line))?;
        }
    }
    Ok(text)
}

fn row(name: &str, Figures { counts, estimated_tokens: tokens }: &Figures) -> [String; 7] {
    let [calls, folds, reads, from_servers, to_agent] =
        [counts.calls, counts.folds, counts.reads, tokens.from_servers, tokens.to_agent]
            .map(|number| thousands(number as usize));
    [name.to_owned(), calls, folds, reads, from_servers, to_agent, signed(tokens.saved)]
}

fn signed(number: i64) -> String {
    format!("{}{}", if number < 0 { "-" } else { "" }, thousands(number.unsigned_abs() as usize))
}
