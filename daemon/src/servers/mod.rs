//! The MCP servers behind foldout: how each is reached, who shares it, and how several pass for one.

mod attachment;
mod backend;
mod connections;
mod endpoint;
mod launch;
mod list;
mod merged;
mod origin;
mod pool;
mod single;
mod trials;
pub mod trouble;
pub mod wrapped;

pub use attachment::Attachment;
pub use backend::{Backend, Target};
pub use connections::Connections;
pub use endpoint::{credentials_file, endpoint, read_env_file, remote};
pub use launch::Launches;
pub use list::TOOLS;
pub use merged::Merged;
pub use origin::Origin;
pub use pool::{Pool, PoolKey};
pub use single::Single;
pub use trials::Trials;
