//! `foldout doctor`.

use std::time::Duration;

use anyhow::ensure;
use foldout_detectors::count;

use super::output::print;
use crate::config::paths::Paths;
use crate::install::doctor;

#[derive(clap::Args)]
pub struct Args {
    /// How long to wait for each server and for the LLM [default: 60 and 15]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// Try out the server on stdin, for another foldout process
    #[arg(long, hide = true)]
    probe: bool,
}

pub async fn run(paths: Paths, args: Args) -> anyhow::Result<()> {
    if args.probe {
        let request = std::io::read_to_string(std::io::stdin())?;
        print(&doctor::answer_probe(&paths, &request).await?)?;
        return Ok(());
    }
    let mut faults = 0;
    doctor::examine(paths, args.timeout.map(Duration::from_secs), |finding| {
        faults += usize::from(finding.is_fault());
        print(&finding.to_string())
    })
    .await?;
    ensure!(faults == 0, "found {}", count(faults, "fault"));
    Ok(())
}
