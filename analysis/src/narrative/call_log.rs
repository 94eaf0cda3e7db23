//! atrib's log of calls to its read tools, which its own reports are made from.

use std::fs::{DirBuilder, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::environment::Environment;
use super::reply::Narrative;
use super::request::Request;

const SAMPLED_HASHES: usize = 10;

/// Adds one line. A log that cannot be written costs the caller nothing.
pub(super) async fn append(
    environment: &Environment,
    request: &Request,
    reply: &Narrative,
    elapsed: Duration,
) {
    let Some(path) = environment.call_log() else { return };
    let hashes = &reply.cited_record_hashes;
    let elapsed_ms = elapsed.as_millis() as i64;
    let line = json!({
        "invoked_at": Timestamp::now().as_millisecond() - elapsed_ms,
        "session_id": environment.context_id(),
        "primitive": "summarize",
        "query_shape": request.shape(),
        "result_count": hashes.len(),
        "elapsed_ms": elapsed_ms,
        "sample_result_hashes": hashes[..hashes.len().min(SAMPLED_HASHES)],
        // With records selected, only the LLM can be why there is no narrative.
        "errored": !hashes.is_empty() && reply.narrative.is_none(),
    });
    if let Ok(Err(error)) = tokio::task::spawn_blocking(move || write(&path, &format!("{line}\n"))).await {
        tracing::debug!("cannot write the call log: {error}");
    }
}

fn write(path: &Path, line: &str) -> io::Result<()> {
    let mut directory = DirBuilder::new();
    let mut file = OpenOptions::new();
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut directory, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    if let Some(parent) = path.parent() {
        directory.recursive(true).create(parent)?;
    }
    file.create(true).append(true).open(path)?.write_all(line.as_bytes())
}
