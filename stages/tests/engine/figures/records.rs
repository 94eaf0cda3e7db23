//! The figures in outlines of records.
