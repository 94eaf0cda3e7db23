//! One thing that an agent did, in atrib's record format.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::signature::{ED25519, UnparsedPublicKey};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::content;

const HASH_PREFIX: &str = "sha256:";
const CITED_DIGITS: usize = 12;

#[derive(Clone)]
pub(super) struct Record {
    pub hash: String,
    /// The part that is hashed and signed.
    pub fields: Value,
    /// What the sidecar tells, as labelled lines.
    pub content: Vec<String>,
    /// It has a signature, which its creator's key did not make. Checked only for chosen records.
    pub is_unverified: bool,
}

impl Record {
    pub fn new(fields: Value, sidecar: &Value) -> Self {
        let hash = hash(&fields);
        let content = content::lines(sidecar, kind(&fields));
        Self { hash, fields, content, is_unverified: false }
    }

    pub fn has_content(&self) -> bool {
        !self.content.is_empty()
    }

    /// In milliseconds since 1970.
    pub fn timestamp(&self) -> f64 {
        self.fields["timestamp"].as_f64().unwrap_or_default()
    }

    pub fn context_id(&self) -> &str {
        self.fields["context_id"].as_str().unwrap_or_default()
    }

    /// Such as `tool_call` or `observation`.
    pub fn kind(&self) -> &str {
        kind(&self.fields)
    }

    pub fn check_signature(&mut self) {
        self.is_unverified = self.fields.get("signature").is_some() && verify(&self.fields).is_none();
    }
}

/// SHA-256 of the RFC 8785 form.
pub(super) fn hash(fields: &Value) -> String {
    format!("{HASH_PREFIX}{:x}", Sha256::digest(canonical(fields)))
}

/// The hex digits of a hash.
pub(super) fn digits(hash: &str) -> &str {
    hash.strip_prefix(HASH_PREFIX).unwrap_or(hash)
}

/// The digits by which a narrative cites a hash.
pub(super) fn short(hash: &str) -> &str {
    let digits = digits(hash);
    &digits[..digits.floor_char_boundary(CITED_DIGITS)]
}

fn kind(fields: &Value) -> &str {
    let last_segment = fields["event_type"].as_str().and_then(|uri| uri.rsplit('/').next());
    last_segment.filter(|kind| !kind.is_empty()).unwrap_or("unknown")
}

fn canonical(fields: &Value) -> Vec<u8> {
    // Only NaN and repeated keys have no canonical form, and a `Value` holds neither.
    serde_json_canonicalizer::to_vec(fields).unwrap_or_default()
}

/// The signature is Ed25519, by `creator_key`, over the canonical form of all other fields.
fn verify(fields: &Value) -> Option<()> {
    let decode = |name: &str| URL_SAFE_NO_PAD.decode(fields[name].as_str()?.trim_end_matches('=')).ok();
    let key = decode("creator_key")?;
    let signature = decode("signature")?;
    let mut signed = fields.clone();
    signed.as_object_mut()?.remove("signature");
    UnparsedPublicKey::new(&ED25519, key).verify(&canonical(&signed), &signature).ok()
}
