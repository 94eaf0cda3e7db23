//! What may be kept or shown of a server's failure.

use foldout_detectors::clip;
use foldout_mcp::Trouble;

use crate::app::App;
use crate::journal;

/// A reason may quote the server's own error, which can be of any length.
const MAX_REASON_BYTES: usize = 2000;

/// `trouble` without the secrets of the config. Those that the server was given are masked already.
pub fn masked(app: &App, trouble: Trouble) -> Trouble {
    let mask = journal::mask(&app.config);
    let reason = clip(&mask.text(&trouble.reason), MAX_REASON_BYTES).into_owned();
    Trouble { reason, stderr: mask.text(&trouble.stderr), ..trouble }
}
