//! `foldout read`.

use std::io::Write;
use std::sync::Arc;

use super::output::print;
use crate::app::App;
use crate::folder::{Folder, Shown, shell_reader};
pub use crate::tools::read_section::ReadArguments as Args;

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    let folder = Folder::for_command(app);
    let Shown { reply, caveat, .. } = args.read(&folder, &shell_reader()).await?;
    if args.all {
        let mut stdout = std::io::stdout();
        stdout.write_all(reply.body.as_bytes())?;
        stdout.flush()?;
        if let Some(caveat) = caveat {
            eprintln!("warning: {caveat}");
        }
    } else {
        print(&reply.to_string())?;
    }
    folder.close().await;
    Ok(())
}
