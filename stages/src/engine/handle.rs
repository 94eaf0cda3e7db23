//! The name under which a result is stored.

use std::time::SystemTime;

use foldout_cache::StoredResult;

/// Crockford's base 32, which has no letters that look like others.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// 65 bits.
const LENGTH: usize = 13;
/// This many tries at one content have handles that any process can find again.
const NUMBERED_TRIES: u64 = 8;

/// A keyed hash of all that decides a result's ids.
pub(super) struct ContentHash(blake3::Hasher);

impl ContentHash {
    /// It reads the whole text, so call it on a blocking thread.
    pub fn new(secret: &[u8; 32], owner: &str, model_fingerprint: &str, result: &StoredResult) -> Self {
        let mut hasher = blake3::Hasher::new_keyed(secret);
        for part in [owner.as_bytes(), model_fingerprint.as_bytes(), &result.meta, result.text.as_bytes()] {
            hasher.update(&(part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self(hasher)
    }

    /// The handles of the first few tries at splitting this content, in order.
    pub fn numbered_handles(&self) -> impl Iterator<Item = String> {
        (0..NUMBERED_TRIES).map(|number| self.handle(&number.to_le_bytes()))
    }

    /// A handle that no earlier try has had.
    pub fn fresh_handle(&self) -> String {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.handle(&now.as_nanos().to_le_bytes())
    }

    fn handle(&self, salt: &[u8]) -> String {
        let hash = self.0.clone().update(salt).finalize();
        let letter = |byte: &u8| char::from(ALPHABET[usize::from(*byte) % ALPHABET.len()]);
        hash.as_bytes()[..LENGTH].iter().map(letter).collect()
    }
}
