//! What commands print.

use std::io::Write;

/// Writes `text` to stdout, and ends its last line. Unlike `println!`, it survives a closed pipe.
pub fn print(text: &str) -> std::io::Result<()> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    if !text.ends_with('\n') {
        stdout.write_all(b"\n")?;
    }
    stdout.flush()
}
