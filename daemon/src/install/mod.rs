//! Puts foldout in place: in the config files of clients, and as a service. Checks that it works there.

pub mod copy;
pub mod doctor;
pub mod launch;
pub mod service;
pub mod setup;
pub mod uvx;
