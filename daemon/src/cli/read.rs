//! `foldout read`.

use std::io::Write;
use std::sync::Arc;

use super::output::print;
use crate::app::App;
use crate::folder::{Folder, shell_reader};
pub use crate::tools::read_section::ReadArguments as Args;

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    let folder = Folder::for_command(app);
    let reply = folder.read(&shell_reader(), &args.result, &args.request()).await?;
    if args.all {
        let mut stdout = std::io::stdout();
        stdout.write_all(reply.body.as_bytes())?;
        stdout.flush()?;
    } else {
        print(&reply.to_string())?;
    }
    folder.close().await;
    Ok(())
}
