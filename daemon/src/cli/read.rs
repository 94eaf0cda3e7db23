//! `foldout read`.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::output::print;
use crate::app::{App, known_stages};
use crate::config::Config;
use crate::config::paths::Paths;
use crate::folder::{Folder, Shown, shell_reader};
pub use crate::tools::read_section::ReadArguments as Args;

/// A config that is named after `read` keeps only its [`known_stages`].
pub fn load_app(named: Option<&Path>) -> anyhow::Result<Arc<App>> {
    let paths = Paths::find(named)?;
    let mut config = Config::load(&paths)?;
    let starts_with_read = std::env::args_os().nth(1).is_some_and(|first| first == "read");
    let is_usual = || Paths::find(None).is_ok_and(|usual| usual.config == paths.config);
    if starts_with_read && !is_usual() && known_stages::replace_unknown(&paths, &mut config) {
        tracing::warn!(
            "a `command` stage in {} is new, and is not run; to run it, put --config before `read`",
            paths.config.display()
        );
    }
    App::new(paths, config)
}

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
