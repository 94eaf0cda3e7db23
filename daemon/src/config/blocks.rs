//! Lenient reading of the config's blocks.

use serde::{Deserialize, Deserializer};

/// Reads a block whose entries are all commented out as if it were absent.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(block: D) -> Result<T, D::Error> {
    Option::deserialize(block).map(Option::unwrap_or_default)
}
