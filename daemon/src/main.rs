//! A proxy that folds large MCP tool results into outlines.
fn main() {}
