//! `foldout-floors FILE STORE_DIRECTORY` prints the milliseconds that a bare parser takes over a
//! file, and those that the store takes to keep it.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use foldout_cache::{StoreConfig, StoredResult};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [file, directory] = &arguments[..] else { bail!("usage: foldout-floors FILE STORE_DIRECTORY") };
    let text = std::fs::read_to_string(file)?;
    // The first parse only warms the process up.
    parse(file, &text)?;
    let parsed = parse(file, &text)?;
    let stored = store(directory, &file.to_string_lossy(), text).await?;
    println!("{} {}", parsed.as_secs_f64() * 1e3, stored.as_secs_f64() * 1e3);
    Ok(())
}

fn parse(file: &Path, text: &str) -> anyhow::Result<Duration> {
    let started = Instant::now();
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("py") => {
            let mut parser = tree_sitter::Parser::new();
            parser.set_language(&tree_sitter_python::LANGUAGE.into())?;
            black_box(parser.parse(text, None).context("the parse was stopped")?);
        }
        Some("yaml") => {
            for event in granit_parser::Parser::new_from_str(text) {
                black_box(event?);
            }
        }
        Some("md") => pulldown_cmark::Parser::new(text).for_each(|event| drop(black_box(event))),
        _ => bail!("the file must end in .py, .yaml or .md"),
    }
    Ok(started.elapsed())
}

async fn store(directory: &Path, handle: &str, text: String) -> anyhow::Result<Duration> {
    let store = foldout_cache::open(&StoreConfig::default(), directory);
    store.put_result("floors", "opened", StoredResult { meta: Vec::new(), text: Arc::default() }).await?;
    let started = Instant::now();
    store.put_result("floors", handle, StoredResult { meta: Vec::new(), text: Arc::new(text) }).await?;
    let elapsed = started.elapsed();
    store.flush().await;
    Ok(elapsed)
}
