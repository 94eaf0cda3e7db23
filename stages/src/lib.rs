//! Folds a large text into an outline, and reads it back.
