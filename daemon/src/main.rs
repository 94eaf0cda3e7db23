//! A proxy that folds large MCP tool results into outlines. This crate wires the others together.

mod app;
mod cli;
mod config;
mod inspector;
mod launch;
mod logging;
mod observe;
mod paths;
mod platform;
mod proxy;
mod runtime;
mod serve;
mod service;
mod setup;
mod toolset;
mod usage;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    cli::Cli::parse().run().unwrap_or_else(|error| {
        // `foldout read … | head` is no failure.
        if error.downcast_ref::<std::io::Error>().is_some_and(|e| e.kind() == std::io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
