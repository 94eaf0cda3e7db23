//! Puts foldout in place: in the config files of clients, and as a service.

pub mod launch;
pub mod service;
pub mod setup;
