//! The text that a command takes from a file or from stdin.

use std::io::{IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, ensure};

/// The file that an argument names, unless it is `-`, which means stdin.
pub fn named_file(argument: &Path) -> Option<&Path> {
    (argument != Path::new("-")).then_some(argument)
}

/// The last part of `file`, as a hint of its type.
pub fn file_name(file: Option<&Path>) -> Option<String> {
    Some(file?.file_name()?.to_string_lossy().into_owned())
}

/// The text of `file`, or else of stdin.
pub fn read(file: Option<&Path>) -> anyhow::Result<String> {
    let bytes = match file {
        Some(path) => std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
        None => read_stdin()?,
    };
    Ok(decode(bytes))
}

fn read_stdin() -> anyhow::Result<Vec<u8>> {
    let mut stdin = std::io::stdin();
    ensure!(!stdin.is_terminal(), "there is nothing to fold: name a file, or pipe text in");
    let mut bytes = Vec::new();
    stdin.read_to_end(&mut bytes).context("cannot read stdin")?;
    Ok(bytes)
}

/// UTF-8, or UTF-16 behind its byte order mark, which is what PowerShell's `>` writes.
fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| match error.as_bytes() {
        [0xff, 0xfe, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        bytes => {
            tracing::warn!("the input is not UTF-8; each invalid sequence is kept as U+FFFD");
            String::from_utf8_lossy(bytes).into_owned()
        }
    })
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let (pairs, _) = bytes.as_chunks();
    String::from_utf16_lossy(&pairs.iter().copied().map(unit).collect::<Vec<_>>())
}
