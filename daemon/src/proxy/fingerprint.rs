//! Tells whether two JSON texts say the same, without rounding a number.

use std::io::{BufWriter, Result, Write};

use foldout_mcp::json::{self, Object};

/// Below this depth, values are compared as text.
const MAX_DEPTH: usize = 24;
/// A double holds any decimal of this many digits.
const EXACT_DIGITS: usize = 15;

/// A hash of `value` that does not depend on white space, escapes or the order of keys.
pub fn fingerprint(value: &str) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    let mut buffered = BufWriter::new(&mut hasher);
    write_value(&mut buffered, value.trim_ascii(), MAX_DEPTH).expect("a hasher takes any bytes");
    drop(buffered);
    hasher.finalize()
}

fn write_value(out: &mut impl Write, value: &str, depth: usize) -> Result<()> {
    if depth > 0
        && let Some(object) = Object::parse(value)
    {
        let mut members: Vec<_> = object.iter().collect();
        members.sort_by(|a, b| a.0.cmp(&b.0));
        out.write_all(b"{")?;
        for (key, value) in members {
            write_atom(out, b'k', key.as_bytes())?;
            write_value(out, value, depth - 1)?;
        }
        out.write_all(b"}")
    } else if depth > 0
        && let Some(items) = json::items(value)
    {
        out.write_all(b"[")?;
        items.into_iter().try_for_each(|item| write_value(out, item, depth - 1))?;
        out.write_all(b"]")
    } else if let Some(text) = json::text(value) {
        write_atom(out, b's', text.as_bytes())
    } else if value.len() <= EXACT_DIGITS
        && let Ok(number) = value.parse::<f64>()
    {
        write_atom(out, b'n', &number.to_le_bytes())
    } else {
        write_atom(out, b'r', value.as_bytes())
    }
}

fn write_atom(out: &mut impl Write, tag: u8, bytes: &[u8]) -> Result<()> {
    out.write_all(&[tag])?;
    out.write_all(&bytes.len().to_le_bytes())?;
    out.write_all(bytes)
}
