//! MCP on raw JSON: framing, transports, ids and revisions.
