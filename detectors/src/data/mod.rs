//! What the data formats share.
//!
//! Each format finds its own byte ranges. To be described, it shows its values as JSON text
//! ([`describe::Reader`]), so that a record gets the same title and figures in any of them.

pub mod describe;
pub mod scan;
pub mod stray;
pub mod value;
pub mod write;
