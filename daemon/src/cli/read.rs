//! `foldout read`.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::output::print;
use crate::app::App;
use crate::config::Config;
use crate::config::paths::Paths;
use crate::folder::{Folder, Shown, shell_reader};
pub use crate::tools::read_section::ReadArguments as Args;

/// `setup --hooks` lets an agent run whatever starts with `foldout read`, and the agent may have written the file
/// that it names after `--config`. So no program is run from that.
pub fn load_app(named: Option<&Path>) -> anyhow::Result<Arc<App>> {
    let paths = Paths::find(named)?;
    let mut config = Config::load(&paths)?;
    let starts_with_read = std::env::args_os().nth(1).is_some_and(|first| first == "read");
    let is_usual = || Paths::find(None).is_ok_and(|usual| usual.config == paths.config);
    if starts_with_read && !is_usual() && replace_command_stages(&mut config) {
        tracing::warn!(
            "the `command` stages in {} are not run; to run them, put --config before `read`",
            paths.config.display()
        );
    }
    App::new(paths, config)
}

/// Says whether there were any. They are not just dropped, since a model with no stage hides its stored sections.
fn replace_command_stages(config: &mut Config) -> bool {
    let mut has_any = false;
    for stage in config.models.values_mut().flatten().filter(|stage| stage.kind == "command") {
        stage.kind = "section-split".to_owned();
        stage.config = serde_json::Value::Null;
        has_any = true;
    }
    has_any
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
