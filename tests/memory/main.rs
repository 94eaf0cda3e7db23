//! The memory that large results take, while they are in flight and afterwards.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod after_a_burst;
mod in_flight;

const MB: usize = 1_000_000;
