//! `foldout outline`.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use foldout_stages::{Block, Hints, Query};

use super::print;
use crate::app::{App, LOCAL_OWNER};
use crate::journal::usage;

#[derive(clap::Args)]
pub struct Args {
    /// The file to fold [default: stdin]
    file: Option<PathBuf>,
    /// The proxy model [default: `model` in the config]
    #[arg(long)]
    model: Option<String>,
}

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    let model = args.model.as_deref().unwrap_or(&app.config.model);
    let folds = app.engine.folds(model)?;
    let file = args.file.filter(|path| path != Path::new("-"));
    let text = decode(read(file.as_deref())?);
    if !folds || foldout_stages::is_reply(&text) {
        return Ok(print(&text)?);
    }
    let file_name = file.and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
    let block = Block { range: 0..text.len(), title: None, hints: Hints { mime: None, file_name } };
    let text_bytes = text.len();
    let handle = app.engine.put(LOCAL_OWNER, text, vec![block], model).await?;
    let reply = app.engine.read(LOCAL_OWNER, &handle, &Query { shell: true, ..Query::default() }).await?;
    let outline = reply.to_string();
    print(&outline)?;
    usage::record_shell_fold(&app, "outline", &handle, text_bytes, &outline).await;
    app.store.flush().await;
    Ok(())
}

pub(super) fn read(file: Option<&Path>) -> anyhow::Result<Vec<u8>> {
    if let Some(path) = file {
        return std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    }
    let mut stdin = std::io::stdin();
    ensure!(!stdin.is_terminal(), "there is nothing to fold: name a file, or pipe text in");
    let mut bytes = Vec::new();
    stdin.read_to_end(&mut bytes).context("cannot read stdin")?;
    Ok(bytes)
}

/// UTF-8, or UTF-16 behind its byte order mark, which is what PowerShell's `>` writes.
pub(super) fn decode(bytes: Vec<u8>) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    String::from_utf8(bytes).unwrap_or_else(|error| match error.as_bytes() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        bytes => {
            tracing::warn!("the input is not UTF-8; each invalid sequence is kept as U+FFFD");
            String::from_utf8_lossy(bytes).into_owned()
        }
    })
}
