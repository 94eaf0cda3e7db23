//! Findings over record sets, and the narrative of past calls. Knows no MCP.

pub mod narrative;
