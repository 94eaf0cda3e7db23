//! The daemon.

pub mod access;
pub mod address;
pub mod routes;
