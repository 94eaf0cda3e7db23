//! The files that `to_file` writes: a directory for each result, which goes when the result does.

use std::collections::HashSet;
use std::fs::File;
use std::io::Seek;
use std::path::PathBuf;

use anyhow::Context;
use foldout_stages::internal::Shown;
use tokio::task::spawn_blocking;

use crate::app::{App, LOCAL_OWNER};
use crate::config::paths::{replace_file, write_private};

const DIRECTORY: &str = "files";
/// Enough to tell apart the files of one result.
const NAME_DIGITS: usize = 8;

/// Writes the body of `whole`, and gives it back with the path. A file is named by its content, so no
/// later call changes it.
pub async fn write(app: &App, handle: &str, whole: Shown) -> anyhow::Result<(Shown, PathBuf)> {
    let directory = directory_of(app, handle);
    let writing = spawn_blocking(move || {
        let bytes = whole.reply.body.as_bytes();
        let name = format!("{}.{}", &blake3::hash(bytes).to_hex()[..NAME_DIGITS], extension(&whole));
        let path = directory.join(name);
        write_private(&path, bytes)?;
        Ok((whole, path))
    });
    writing.await.context("internal error")?
}

/// Keeps a copy of `file` for as long as the result `handle`.
pub fn keep_file(app: &App, handle: &str, mut file: File) -> std::io::Result<PathBuf> {
    let path = directory_of(app, handle).join("output");
    file.rewind()?;
    replace_file(&path, |copy| std::io::copy(&mut file, copy).map(drop))?;
    Ok(path)
}

fn directory_of(app: &App, handle: &str) -> PathBuf {
    app.paths.state.join(DIRECTORY).join(handle)
}

fn extension(whole: &Shown) -> &str {
    match whole.header_value("type") {
        Some(kind @ ("json" | "jsonl" | "yaml" | "xml" | "toml" | "rst" | "html" | "log" | "diff")) => kind,
        Some("markdown") => "md",
        // The type `csv` also covers tables with other separators.
        _ => "txt",
    }
}

/// Removes the files of results that are no longer stored. Any process may have evicted them.
pub async fn remove_orphans(app: &App) {
    // The directories come first: one that is made later belongs to a result that may not be listed yet.
    let Ok(directories) = std::fs::read_dir(app.paths.state.join(DIRECTORY)) else { return };
    let mut orphans: Vec<_> = directories.flatten().collect();
    if orphans.is_empty() {
        return;
    }
    let Ok(results) = app.store.results(LOCAL_OWNER, usize::MAX).await else { return };
    let stored: HashSet<_> = results.iter().map(|result| result.handle.as_str()).collect();
    orphans.retain(|directory| !directory.file_name().to_str().is_some_and(|name| stored.contains(name)));
    // A store that is failing lists nothing.
    if orphans.is_empty() || app.store.status().await.fault.is_some() {
        return;
    }
    for orphan in orphans {
        if let Err(error) = tokio::fs::remove_dir_all(orphan.path()).await {
            tracing::debug!("{} was not removed: {error}", orphan.path().display());
        }
    }
}
