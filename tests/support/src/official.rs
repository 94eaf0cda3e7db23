//! The official MCP servers, which are installed when they are first needed.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Once;

use crate::repository;

/// The script of `@modelcontextprotocol/server-NAME`.
pub fn node_server(name: &str) -> PathBuf {
    installed(&format!("tests/clients/node_modules/@modelcontextprotocol/server-{name}/dist/index.js"))
}

/// The program `mcp-server-sqlite`.
pub fn sqlite_server() -> PathBuf {
    installed("target/test-tools/sqlite/bin/mcp-server-sqlite")
}

fn installed(path: &str) -> PathBuf {
    static INSTALLED: Once = Once::new();
    let install = || Command::new(repository().join("scripts/install-test-tools")).status();
    INSTALLED.call_once(|| assert!(install().expect("the script runs").success()));
    repository().join(path)
}
