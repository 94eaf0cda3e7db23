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
mod probe;
mod single;

pub use attachment::Attachment;
pub use backend::{Backend, Target};
pub use connections::Connections;
pub use endpoint::{credentials_file, endpoint, remote};
pub use launch::Launches;
pub use merged::Merged;
pub use origin::Origin;
pub use pool::{Pool, PoolKey};
pub use probe::probe;
pub use single::Single;
