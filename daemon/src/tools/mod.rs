//! The tools that foldout adds to a server's own. Each has a file, and a place in [`enabled`].

mod analysis;
pub mod arguments;
pub mod read_section;
pub mod summarize;
mod tool;

use std::sync::Arc;

use crate::app::App;
use crate::config::Toolset;
pub use tool::{Context, Output, ServerResult, SessionAccess, Tool};

/// The tools of `toolsets`, in the order in which they are listed.
pub fn enabled(app: &App, toolsets: &[Toolset]) -> Vec<Arc<dyn Tool>> {
    let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
    for toolset in Toolset::ALL.iter().filter(|toolset| toolsets.contains(toolset)) {
        match toolset {
            Toolset::Read => tools.push(Arc::new(read_section::ReadSection::new(app.config.references))),
            Toolset::Analysis => {
                tools.extend(app.analysis_tools().iter().map(|tool| tool.clone() as Arc<dyn Tool>))
            }
            Toolset::Narrative => tools.push(Arc::new(summarize::Summarize)),
        }
    }
    tools
}
