//! The figures in outlines of logs.
