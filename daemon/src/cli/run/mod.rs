//! `foldout run`: runs a command, and folds its output if that is long.
//!
//! Whatever goes wrong on foldout's side, the command runs, its output is printed, and its status is kept.

mod capture;
mod process;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::process::{ExitCode, ExitStatus};
use std::sync::Arc;

use capture::Capture;
use serde_json::json;
use tokio::process::Command;

use super::output::print;
use crate::app::App;
use crate::folder::{Fold, Folder, Reader, Source, keep_file, shell_reader};
use crate::install::launch;
use crate::{clients, platform};

/// The name that records and the config's `tools` know it by.
const TOOL: &str = "run";
/// What a shell exits with if it cannot start a command.
const NOT_FOUND: u8 = 127;
const NOT_EXECUTABLE: u8 = 126;

#[derive(clap::Args)]
pub struct Args {
    /// Show only what matches, in place of the outline: words, "a phrase", /regex/, or jq PROGRAM
    #[arg(long, allow_hyphen_values = true, value_name = "QUERY")]
    find: Option<String>,
    /// The command and its arguments. No shell reads them: for a pipeline, give sh -c '…'
    #[arg(trailing_var_arg = true, required = true)]
    command: Vec<OsString>,
}

pub async fn run(app: anyhow::Result<Arc<App>>, args: Args) -> anyhow::Result<ExitCode> {
    let mut command = Command::new(platform::executable(&args.command[0]));
    command.args(&args.command[1..]);
    let outcome = match app {
        Ok(app) if can_fold(&app).await => run_and_fold(app, command, &args).await,
        Ok(_) => process::run_uncaptured(command).await,
        Err(error) => {
            tracing::warn!("the output is not folded: {error:#}");
            process::run_uncaptured(command).await
        }
    };
    Ok(outcome.map_or_else(
        |error| {
            eprintln!("error: cannot run {}: {error}", args.command[0].display());
            ExitCode::from(if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE })
        },
        platform::exit_like,
    ))
}

/// In a read-only sandbox, for one, no later `foldout read` would find the result.
async fn can_fold(app: &App) -> bool {
    app.engine.folds(app.config.model_for("", TOOL)).unwrap_or(false)
        && app.store.status().await.fault.is_none()
}

async fn run_and_fold(app: Arc<App>, command: Command, args: &Args) -> io::Result<ExitStatus> {
    let mut capture = Capture::new(&app);
    let status = process::run(command, &mut capture, app.config.reply_bytes()).await?;
    let folder = Folder::for_command(app.clone());
    // A reader who has gone, as `head` does, changes nothing about how the command ended.
    let printed = match fold(&app, &folder, &mut capture, args, status).await {
        Ok(Some(folded)) => print_folded(&app, capture, folded),
        Ok(None) => capture.print(),
        Err(error) => {
            tracing::warn!("the output is not folded: {error:#}");
            capture.print()
        }
    };
    if let Some(error) = printed.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
        tracing::error!("cannot print the output: {error}");
    }
    folder.close().await;
    Ok(status)
}

struct FoldedOutput {
    handle: String,
    reply: String,
    /// How the stored text differs from the output.
    caveat: Option<&'static str>,
}

/// `None` if the output is short.
async fn fold(
    app: &App,
    folder: &Folder,
    capture: &mut Capture,
    args: &Args,
    status: ExitStatus,
) -> anyhow::Result<Option<FoldedOutput>> {
    let configured = app.config.reply_bytes_for("", TOOL).or(app.config.max_reply_bytes);
    let of_client = clients::failed_command_bytes().filter(|_| !status.success());
    let reader = Reader { limit: configured.or(of_client), ..shell_reader() };
    let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy()).collect();
    let arguments = json!({"command": words.join(" ")});
    let (text, caveat) = capture.text();
    let mut source = Source::from_shell(TOOL, &arguments, text, None, app.config.model_for("", TOOL))
        .cut_by(clients::shell_cut(!status.success()));
    source.request.find.clone_from(&args.find);
    // Bytes that are no UTF-8 grow in the text, and must not make short output count as long.
    if capture.bytes() <= folder.longest_whole(&reader, &source) {
        return Ok(None);
    }
    source.is_requested = true;
    source.postscript = launch::temporary_location_note();
    Ok(match folder.fold(&reader, source).await? {
        Fold::Folded(folded) => {
            Some(FoldedOutput { handle: folded.handle, reply: folded.answer.text, caveat })
        }
        Fold::Whole(_) => None,
    })
}

fn print_folded(app: &App, capture: Capture, folded: FoldedOutput) -> io::Result<()> {
    print(&folded.reply)?;
    let Some(caveat) = folded.caveat else { return Ok(()) };
    match capture.into_file().and_then(|file| keep_file(app, &folded.handle, file)) {
        Ok(path) => print(&format!("# {caveat} Every byte is in {}", path.display())),
        Err(error) => {
            print(&format!("# {caveat} No copy is kept, since {error}. Redirect it to a file for that."))
        }
    }
}
