//! A child's stderr: passed on to ours as it is, and its end kept to explain a failure.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use foldout_base::ansi;
use foldout_base::mask::Mask;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::ChildStderr;

use super::{Program, Variables};

/// More is kept than is shown, since a secret of many lines is known by its first.
const KEPT_BYTES: usize = 16 << 10;
const SHOWN_LINES: usize = 20;
const SHOWN_LINE_BYTES: usize = 300;
const CHUNK_BYTES: usize = 4 << 10;

/// The end of what one process wrote, and what it was given that may be secret.
pub(crate) struct Stderr {
    program: Program,
    inherited: Option<Variables>,
    tail: Mutex<VecDeque<u8>>,
}

impl Stderr {
    pub(super) fn new(program: &Program, inherited: Option<&Variables>) -> Self {
        Self { program: program.clone(), inherited: inherited.cloned(), tail: Mutex::default() }
    }

    /// Copies `pipe` until it closes. The child waits while our stderr does, as if it wrote there itself.
    pub(super) async fn copy(self: Arc<Self>, mut pipe: ChildStderr) {
        let mut ours = tokio::io::stderr();
        let mut chunk = vec![0; CHUNK_BYTES];
        while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
            self.keep(&chunk[..length]);
            ours.write_all(&chunk[..length]).await.ok();
            ours.flush().await.ok();
        }
    }

    fn keep(&self, bytes: &[u8]) {
        let mut tail = self.tail.lock();
        tail.extend(bytes);
        let excess = tail.len().saturating_sub(KEPT_BYTES);
        tail.drain(..excess);
    }

    /// The last lines, without colours or secrets. A cut is marked with `…`.
    pub fn last_lines(&self) -> String {
        let bytes = Vec::from(self.tail.lock().clone());
        if bytes.is_empty() {
            return String::new();
        }
        let text = String::from_utf8_lossy(&bytes);
        let is_cut = bytes.len() == KEPT_BYTES;
        // A line that is cut may begin with half a secret, which no mask would know.
        let text = if is_cut { text.split_once('\n').unwrap_or_default().1 } else { &text };
        let masked = self.mask().text(&ansi::strip(text));
        let lines: Vec<_> = masked.lines().filter(|line| !line.trim().is_empty()).collect();
        let skipped = lines.len().saturating_sub(SHOWN_LINES);
        let mark = (is_cut || skipped > 0).then(|| "…".to_owned());
        mark.into_iter()
            .chain(lines[skipped..].iter().map(|line| shortened(line)))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn mask(&self) -> Mask {
        let inherited: Vec<(OsString, OsString)> =
            self.inherited.as_ref().map_or_else(|| std::env::vars_os().collect(), |given| given.to_vec());
        let inherited = inherited.iter().filter_map(|(name, value)| name.to_str().zip(value.to_str()));
        // The name of a variable that is set for one server does not always tell that it is a secret.
        let own = self.program.env.iter().map(|(_, value)| value.as_str());
        let own = own.filter(|value| !Path::new(value).exists());
        let secrets = own.chain(secret_arguments(&self.program.args)).map(|value| ("secret", value));
        Mask::new(inherited.chain(secrets))
    }
}

/// The values of such arguments as `--api-key VALUE`, which a server may print without their flags.
fn secret_arguments(args: &[String]) -> impl Iterator<Item = &str> {
    let masked: Value =
        serde_json::from_str(&Mask::new([]).json(&json!(args).to_string())).unwrap_or_default();
    let secret = args.iter().enumerate().filter(move |(at, arg)| masked[at] != **arg);
    secret.flat_map(|(_, arg)| [arg.as_str(), arg.split_once('=').unwrap_or_default().1])
}

fn shortened(line: &str) -> String {
    let start = &line[..line.floor_char_boundary(SHOWN_LINE_BYTES)];
    if start.len() < line.len() { format!("{start}…") } else { line.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_lines(program: &Program, written: &str) -> String {
        let inherited: Variables = [("SITE_TOKEN".into(), "from-the-client".into())].into();
        let stderr = Stderr::new(program, Some(&inherited));
        written.as_bytes().chunks(7).for_each(|chunk| stderr.keep(chunk));
        stderr.last_lines()
    }

    #[test]
    fn what_the_server_was_given_is_masked() {
        let program = Program {
            args: ["--api-key", "from-a-flag", "--token=joined-to-one", "plain-argument"]
                .map(String::from)
                .into(),
            env: vec![("SITE".to_owned(), "from-the-config".to_owned())],
            ..Program::default()
        };
        let written =
            "\x1b[31mfrom-the-client\x1b[0m from-the-config\nfrom-a-flag joined-to-one plain-argument\n";
        assert_eq!(last_lines(&program, written), "*** ***\n*** *** plain-argument");
    }

    #[test]
    fn a_long_output_is_cut_and_marked() {
        let program = Program::default();
        let shown = last_lines(&program, &format!("{}{}", "line\n".repeat(9000), "é".repeat(1000)));
        assert_eq!(shown, format!("…\n{}{}…", "line\n".repeat(19), "é".repeat(150)));
        assert_eq!(last_lines(&program, &"x".repeat(2 * KEPT_BYTES)), "…");
    }
}
