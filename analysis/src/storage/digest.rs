//! Short names for texts. They are parts of stored keys, so they must never change.

/// 96 bits, which no two texts of an analysis share by chance.
const HEX_DIGITS: usize = 24;

pub(crate) fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..HEX_DIGITS].to_owned()
}
