//! The command line. Each command has a module with its `Args` and its `run`.

mod analyze;
mod cache;
mod connect;
mod doctor;
mod hook;
mod input;
mod logging;
mod login;
mod manual;
mod models;
mod outline;
mod output;
mod owner;
mod read;
mod run;
mod serve;
mod service;
mod setup;
mod stats;
mod summarize;
mod table;
mod ui;
mod wrap;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;

use self::logging::LogFormat;
use crate::app::App;
use crate::config::paths::Paths;
use crate::platform::runtime::{block_on, relay};

/// Folds large MCP tool results into outlines, from which an agent reads only what it needs.
#[derive(Parser)]
#[command(name = "foldout", version)]
pub struct Cli {
    /// The config file [default: config.yaml in the config directory, or in $FOLDOUT_HOME]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How logs are written to stderr; FOLDOUT_LOG sets their level
    #[arg(
        long,
        global = true,
        value_enum,
        default_value_t,
        env = "FOLDOUT_LOG_FORMAT",
        value_name = "FORMAT"
    )]
    log_format: LogFormat,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Stand in front of one MCP server, on stdio
    Wrap(wrap::Args),
    /// Run the daemon: every configured server, over Streamable HTTP
    Serve(serve::Args),
    /// Bridge a stdio client to the daemon, which is started if need be
    Connect(connect::Args),
    /// Log in to a remote server with OAuth
    Login(login::Args),
    /// Fold a file or stdin, and print what an agent would see
    Outline(outline::Args),
    /// Run a command, and fold its output if that is long
    Run(run::Args),
    /// Read, search or query a folded result
    Read(read::Args),
    /// Get findings on a file of records
    Analyze(analyze::Args),
    /// Install the embedding model
    Models(models::Args),
    /// Tell the story of past calls, as JSON
    Summarize(summarize::Args),
    /// Show the tokens that folding saved, by server and tool
    Stats(stats::Args),
    /// Open the inspector: what agents saw, beside the originals
    Ui(ui::Args),
    /// List or remove stored results
    Cache(cache::Args),
    /// Put foldout in front of the servers in your clients' config files
    Setup(setup::Args),
    /// Check the config, servers, store and LLM, and say how to fix each fault
    Doctor(doctor::Args),
    /// Run the daemon as a systemd or launchd service
    Service(service::Args),
    /// Fold the output of a client's built-in tools; `setup --hooks` installs this
    Hook,
    /// Print a script that completes foldout's commands in a shell
    Completions(manual::CompletionsArgs),
    /// Print or write the man pages
    Man(manual::ManArgs),
    /// Parse and run jq for another foldout process, which can then kill it
    #[command(hide = true)]
    Worker,
    /// Start the daemon in the background, for another foldout process
    #[command(hide = true)]
    StartDaemon(serve::Args),
}

impl Command {
    /// What is logged unless the environment says otherwise.
    fn usual_logs(&self) -> Targets {
        let warnings = Targets::new().with_default(LevelFilter::WARN);
        match self {
            Self::Serve(_) => warnings.with_default(LevelFilter::INFO),
            // An agent's sandbox is often read-only. These work all the same, and their stderr is context too.
            Self::Read(_) | Self::Run(_) => {
                warnings.with_target("foldout_cache::fallback", LevelFilter::ERROR)
            }
            _ => warnings,
        }
    }
}

impl Cli {
    /// Runs the command to its end. Call it before any thread is started.
    pub fn run(self) -> anyhow::Result<ExitCode> {
        crate::platform::allocator::configure();
        if let Some(path) = crate::install::uvx::users_path() {
            #[allow(unsafe_code)]
            // SAFETY: no other thread has been started yet.
            unsafe {
                std::env::set_var("PATH", path);
            }
        }
        crate::platform::keep_stdio_from_children();
        logging::start(self.log_format, self.command.usual_logs());
        let config = self.config.as_deref();
        match self.command {
            Command::Wrap(args) => relay(wrap::run(Paths::find(config)?, args))?,
            Command::Serve(args) => relay(serve::run(load_app(config)?, args))?,
            Command::Connect(args) => relay(connect::run(load_app(config)?, args))?,
            Command::Login(args) => block_on(login::run(load_app(config)?, args))?,
            Command::Outline(args) => block_on(outline::run(load_app(config)?, args))?,
            Command::Run(args) => return block_on(run::run(load_app(config), args)),
            Command::Read(args) => block_on(read::run(read::load_app(config)?, args))?,
            Command::Analyze(args) => block_on(analyze::run(load_app(config)?, args))?,
            Command::Models(args) => block_on(models::run(Paths::find(config)?, args))?,
            Command::Summarize(args) => block_on(summarize::run(load_app(config)?, args))?,
            Command::Stats(args) => block_on(stats::run(load_app(config)?, args))?,
            Command::Ui(args) => ui::run(&*load_app(config)?, args)?,
            Command::Cache(args) => block_on(cache::run(load_app(config)?, args))?,
            Command::Setup(args) => setup::run(&Paths::find(config)?, &args)?,
            Command::Doctor(args) => block_on(doctor::run(Paths::find(config)?, args))?,
            Command::Service(args) => return service::run(Paths::find(config)?, &args),
            Command::Hook => hook::run(|| load_app(config))?,
            Command::Completions(args) => manual::completions(Self::command(), &args)?,
            Command::Man(args) => manual::man(Self::command(), &args)?,
            Command::Worker => {
                crate::platform::allocator::configure_worker();
                crate::platform::program::restore_name();
                foldout_stages::serve_worker()?;
            }
            Command::StartDaemon(args) => serve::start(&*load_app(config)?, &args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// `config` is the value of `--config`.
fn load_app(config: Option<&Path>) -> anyhow::Result<Arc<App>> {
    App::load(Paths::find(config)?)
}
