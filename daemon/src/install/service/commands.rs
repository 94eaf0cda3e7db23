//! Runs the commands of a service manager.

use std::process::Command;

use anyhow::{Context, ensure};

/// Runs a program that must succeed, and gives its stdout.
pub fn run(program: &str, args: &[&str]) -> anyhow::Result<String> {
    let output =
        Command::new(program).args(args).output().with_context(|| format!("cannot run `{program}`"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{program} {}` failed: {}", args.join(" "), stderr.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs a program that prints a log, and takes `-n` and `-f` as `tail` does.
pub fn show_log(program: &str, lines: usize, follow: bool, args: &[&str]) -> anyhow::Result<()> {
    let mut command = Command::new(program);
    command.args(["-n", &lines.to_string()]);
    if follow {
        command.arg("-f");
    }
    let status = command.args(args).status().with_context(|| format!("cannot run `{program}`"))?;
    ensure!(status.success(), "`{program}` could not show the log");
    Ok(())
}
