//! `foldout outline`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::input;
use super::output::print;
use crate::app::App;
use crate::folder::{Folder, Source, shell_reader};
use crate::install::launch;

#[derive(clap::Args)]
pub struct Args {
    /// The file to fold [default: stdin]
    file: Option<PathBuf>,
    /// Show only what matches, in place of the outline: words, "a phrase", /regex/, or jq PROGRAM
    #[arg(long, allow_hyphen_values = true, value_name = "QUERY")]
    find: Option<String>,
    /// The proxy model [default: `model` in the config]
    #[arg(long)]
    model: Option<String>,
}

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    let model = args.model.as_deref().unwrap_or(&app.config.model);
    let file = args.file.as_deref().and_then(input::named_file);
    let arguments = serde_json::json!({"file": file.map_or("-".into(), Path::to_string_lossy)});
    let mut source =
        Source::from_shell("outline", &arguments, input::read(file)?, input::file_name(file), model);
    source.is_requested = true;
    source.request.find = args.find;
    source.postscript = launch::temporary_location_note();
    let folder = Folder::for_command(app);
    print(&folder.fold(&shell_reader(), source).await?.into_text())?;
    folder.close().await;
    Ok(())
}
