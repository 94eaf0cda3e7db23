//! One module for each content type: its clues, its dialects and its detector.

pub mod blob;
pub mod code;
pub mod commits;
pub mod diff;
pub mod html;
pub mod joined;
pub mod json;
pub mod jsonl;
pub mod listing;
pub mod log;
pub mod markdown;
pub mod plain;
pub mod rst;
pub mod table;
pub mod toml;
pub mod tree;
pub mod wrapped;
pub mod xml;
pub mod yaml;
