//! Findings over record sets, and the narrative of past calls.
