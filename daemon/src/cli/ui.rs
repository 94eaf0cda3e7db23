//! `foldout ui`.

use std::process::Stdio;

use super::output::print;
use crate::app::App;
use crate::config::paths::write_private;
use crate::http::{access, startup};
use crate::platform;

#[derive(clap::Args)]
pub struct Args {
    /// Only print the link
    #[arg(long)]
    no_browser: bool,
}

pub fn run(app: &App, args: Args) -> anyhow::Result<()> {
    let address = startup::find_or_start(app, None)?.address;
    let token: String = url::form_urlencoded::byte_serialize(access::client_token(app)?.as_bytes()).collect();
    // A browser never sends the fragment, so the token reaches no access log.
    let link = format!("http://{address}/ui/#token={token}");
    print(&link)?;
    if !args.no_browser
        && let Err(error) = open(app, &link)
    {
        eprintln!("No browser could be started ({error:#}). Open the link above.");
    }
    Ok(())
}

/// Other users can read a command line, so the browser gets a private file that leads to the link.
fn open(app: &App, link: &str) -> anyhow::Result<()> {
    let file = app.paths.state.join("inspector.html");
    let page = format!(
        r#"<!doctype html><meta http-equiv="refresh" content="0;url={link}"><a href="{link}">foldout</a>"#
    );
    write_private(&file, page.as_bytes())?;
    let url = url::Url::from_file_path(&file).map_or_else(|()| file.display().to_string(), String::from);
    let mut browser = platform::browser(&url);
    platform::detach(&mut browser);
    browser.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    Ok(())
}
