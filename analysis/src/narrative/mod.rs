//! The story of past calls.
