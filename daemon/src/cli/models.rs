//! `foldout models`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use foldout_llm::{LOCAL_MODEL, LOCAL_MODEL_BYTES, pull_model};
use indicatif::{ProgressBar, ProgressStyle};

use super::output::print;
use crate::app::model_folder;
use crate::config::paths::{Paths, write_private};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download all-MiniLM-L6-v2 (91 MB), for clusters and recall by meaning
    Pull {
        /// Hugging Face, or a mirror of it
        #[arg(
            long,
            env = "HF_ENDPOINT",
            hide_env_values = true,
            default_value = "https://huggingface.co",
            value_name = "URL"
        )]
        hub: String,
        /// Where to put it, for `embeddings.folder` [default: where foldout looks by itself]
        #[arg(long)]
        folder: Option<PathBuf>,
    },
}

pub async fn run(paths: Paths, args: Args) -> anyhow::Result<()> {
    let Action::Pull { hub, folder } = args.action;
    let folder = std::path::absolute(folder.unwrap_or_else(|| model_folder(&paths)))?;
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(LOCAL_MODEL_BYTES).with_style(style);
    let pulled = pull_model(&hub, &folder, &|bytes| bar.inc(bytes), save).await;
    bar.finish_and_clear();
    pulled.context("the model was not pulled; try again, or name a mirror with --hub")?;
    Ok(print(&format!("{LOCAL_MODEL} is in {}", folder.display()))?)
}

fn save(path: &Path, contents: &[u8]) -> Result<(), String> {
    write_private(path, contents).map_err(|error| format!("{error:#}"))
}
