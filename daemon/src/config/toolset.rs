//! The names of the sets of tools that foldout can add.

use serde::Deserialize;

/// A toolset, as the config and `--toolsets` name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Toolset {
    Read,
    Analysis,
    Narrative,
}

impl Toolset {
    /// In the order in which their tools are listed.
    pub const ALL: &[Self] = &[Self::Read, Self::Analysis, Self::Narrative];
}
