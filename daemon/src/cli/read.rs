//! `foldout read`.

use std::io::Write;
use std::sync::Arc;

use foldout_stages::Query;

use super::print;
use crate::app::{App, LOCAL_OWNER};
use crate::journal::{self, Event, SectionRead};

#[derive(clap::Args)]
pub struct Args {
    /// The handle from the header of an outline
    result: String,
    /// An id, lines such as L120-180, a JSON Pointer, a name, or `raw` [default: the top]
    section: Option<String>,
    /// Words, "a phrase" or /regex/
    #[arg(long, allow_hyphen_values = true)]
    search: Option<String>,
    /// A jq program over the section's data
    #[arg(long, allow_hyphen_values = true, value_name = "PROGRAM")]
    jq: Option<String>,
    /// The page, from 1
    #[arg(long, value_name = "N")]
    page: Option<usize>,
    /// The limit for this reply, 500 to 200000
    #[arg(long, value_name = "N")]
    max_bytes: Option<usize>,
    /// Print the whole body and no header, for pipes
    #[arg(long, conflicts_with_all = ["page", "max_bytes"])]
    all: bool,
}

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    let Args { result, section, search, jq, page, max_bytes, all } = args;
    let query = Query { section, search, jq, page, max_bytes, all, shell: true, ..Query::default() };
    let reply = app.engine.read(LOCAL_OWNER, &result, &query).await?;
    let read = SectionRead::new(LOCAL_OWNER, &result, &query, Some(&reply));
    if all {
        let mut stdout = std::io::stdout();
        stdout.write_all(reply.body.as_bytes())?;
        stdout.flush()?;
    } else {
        print(&reply.to_string())?;
    }
    journal::record(&app, &[Event::Read(read)]).await;
    app.store.flush().await;
    Ok(())
}
