//! Texts are made from a known model, and every figure in their outlines is checked against it.

mod logs;
mod records;
mod tables;
