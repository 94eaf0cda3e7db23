//! What the other foldout crates use beyond the released interface. It may change in any release.

pub use crate::address::is_tied_to_result;
pub use crate::engine::NewResult;
pub use crate::render::file::in_file;
pub use crate::render::marked::{MarkedText, TextQuery};
pub use crate::render::several::{Selected, Selection};
pub use crate::render::{FollowUp, Reader, Shown, ShownRange, header_value};
pub use crate::settings::DEFAULT_SEARCH_TIME;
pub use crate::views::coverage::Mark;
pub use crate::views::records::Extract;
pub use crate::views::{Baseline, Request, jq_program};
