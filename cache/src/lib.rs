//! The store behind foldout.
