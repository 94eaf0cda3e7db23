//! Downloads the local model.

use std::path::Path;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::EmbedError;
use crate::endpoint::{client_builder, root_cause};

/// The model that runs in this process, as Hugging Face names it.
pub const LOCAL_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// The size of its files together.
pub const LOCAL_MODEL_BYTES: u64 = (FILES[0].bytes + FILES[1].bytes + FILES[2].bytes) as u64;

pub(super) const CONFIG: &str = "config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const WEIGHTS: &str = "model.safetensors";

const REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
const MAX_SILENCE: Duration = Duration::from_secs(120);

struct File {
    name: &'static str,
    bytes: usize,
    sha256: &'static str,
}

const FILES: [File; 3] = [
    File {
        name: CONFIG,
        bytes: 612,
        sha256: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
    },
    File {
        name: TOKENIZER,
        bytes: 466_247,
        sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    },
    File {
        name: WEIGHTS,
        bytes: 90_868_376,
        sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
];

/// Whether these are the weights of [`LOCAL_MODEL`].
#[cfg(feature = "local-model")]
pub(super) fn are_its_weights(contents: &[u8]) -> bool {
    FILES.iter().any(|file| file.name == WEIGHTS && file.bytes == contents.len() && file.matches(contents))
}

impl File {
    fn matches(&self, contents: &[u8]) -> bool {
        format!("{:x}", Sha256::digest(contents)) == self.sha256
    }

    async fn download(&self, hub: &str, advance: &(dyn Fn(u64) + Sync)) -> Result<Vec<u8>, String> {
        // Unlike an API's client this one follows redirects: hubs serve from a CDN, and no key is sent.
        let client = client_builder().connect_timeout(MAX_SILENCE).read_timeout(MAX_SILENCE).build();
        let url = format!("{}/{LOCAL_MODEL}/resolve/{REVISION}/{}", hub.trim_end_matches('/'), self.name);
        let response = client.map_err(root_cause)?.get(url).send().await;
        let mut response = response.and_then(reqwest::Response::error_for_status).map_err(root_cause)?;
        let mut contents = Vec::with_capacity(self.bytes);
        while contents.len() <= self.bytes
            && let Some(chunk) = response.chunk().await.map_err(root_cause)?
        {
            contents.extend_from_slice(&chunk);
            advance(chunk.len() as u64);
        }
        if self.matches(&contents) { Ok(contents) } else { Err("its checksum is wrong".into()) }
    }
}

/// Brings the files of [`LOCAL_MODEL`] that `folder` lacks from `hub`, such as `https://huggingface.co`.
///
/// Each is checked against its known hash before `save` is given its path and contents. `advance` hears
/// of every byte that is done, up to [`LOCAL_MODEL_BYTES`].
pub async fn pull_model(
    hub: &str,
    folder: &Path,
    advance: &(dyn Fn(u64) + Sync),
    save: impl Fn(&Path, &[u8]) -> Result<(), String>,
) -> Result<(), EmbedError> {
    for file in &FILES {
        let path = folder.join(file.name);
        if tokio::fs::read(&path).await.is_ok_and(|contents| file.matches(&contents)) {
            advance(file.bytes as u64);
            continue;
        }
        let contents = file.download(hub, advance).await;
        let contents =
            contents.map_err(|cause| EmbedError(format!("cannot download {}: {cause}", file.name)))?;
        save(&path, &contents).map_err(EmbedError)?;
    }
    Ok(())
}
