//! `foldout completions` and `foldout man`, both drawn from the command line's own definition.

use std::path::PathBuf;

use anyhow::Context;
use clap::Command;
use clap_complete::Shell;

use super::output::print;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell to complete for
    shell: Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write a page for every command into this directory [default: print the main page]
    directory: Option<PathBuf>,
}

pub fn completions(mut command: Command, args: &CompletionsArgs) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "foldout", &mut script);
    Ok(print(&String::from_utf8(script)?)?)
}

pub fn man(command: Command, args: &ManArgs) -> anyhow::Result<()> {
    let command = command.disable_help_subcommand(true);
    match &args.directory {
        Some(directory) => std::fs::create_dir_all(directory)
            .and_then(|()| clap_mangen::generate_to(command, directory))
            .with_context(|| format!("cannot write to {}", directory.display())),
        None => Ok(clap_mangen::Man::new(command).render(&mut std::io::stdout().lock())?),
    }
}
