//! The figures in outlines of tables.
