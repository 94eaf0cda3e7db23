//! The MCP servers behind foldout: how each is reached, who shares it, and how several pass for one.

mod backend;
mod connections;
mod endpoint;
mod list;
mod merged;
mod pool;
mod probe;
mod single;

pub use backend::{Backend, Target};
pub use connections::Connections;
pub use endpoint::{credentials_file, endpoint, remote};
pub use merged::Merged;
pub use pool::{Launches, Pool, PoolKey};
pub use probe::probe;
pub use single::Single;
