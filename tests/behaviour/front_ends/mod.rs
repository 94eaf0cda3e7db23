//! The front ends, each behind one small interface. Each public function here starts one.

mod connection;
mod inspector;
mod interface;
mod mcp;
mod shell;

pub use inspector::inspector;
pub use interface::{FrontEnd, Start};
pub use mcp::{Mcp, connect, http, merged, own_tool, wrap};
pub use shell::{hook, shell};
