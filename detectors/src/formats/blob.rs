//! Base64 and other content that is not worth reading.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use foldout_base::lines::head;

use crate::budget::Budget;
use crate::detector::Detector;
use crate::{Fallback, Format, Kind, Label, Role, Section, size};

/// The start of a PNG image, as base64 of more than [`MIN_BYTES`].
pub const EXAMPLE: &str = "iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAYAAAAf8/9h\
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

/// How much is checked at each end.
const SAMPLE_BYTES: usize = 4_096;
/// The most that the header of a `data:` URI may take.
const URI_HEADER_BYTES: usize = 200;
/// Base64 is wrapped at 64 or 76 digits. Shorter lines are a list of ids.
const MIN_WRAPPED_WIDTH: usize = 60;
/// Base64 writes three bytes as four digits.
const GROUP_BYTES: usize = 3;
const GROUP_DIGITS: usize = 4;
/// A text is binary if more than one character in this many is garbled.
const CHARACTERS_PER_GARBLED: usize = 10;

/// Anything shorter may be an id or a cursor, which an agent needs whole.
const MIN_BYTES: usize = 512;

/// The first bytes of a file, what it is, and its MIME type if models can see it.
const SIGNATURES: &[(&[u8], &str, Option<&str>)] = &[
    (b"\x89PNG\r\n\x1a\n", "PNG image", Some("image/png")),
    (b"\xff\xd8\xff", "JPEG image", Some("image/jpeg")),
    (b"GIF8", "GIF image", Some("image/gif")),
    (b"%PDF-", "PDF document", None),
    (b"PK\x03\x04", "ZIP archive", None),
    (b"\x1f\x8b", "gzip data", None),
    (b"\x28\xb5\x2f\xfd", "zstd data", None),
    (b"\x7fELF", "ELF executable", None),
    (b"\0asm", "WebAssembly module", None),
    (b"wOF", "web font", None),
    (b"OggS", "Ogg media", None),
    (b"ID3", "MP3 audio", None),
    (b"SQLite format 3", "SQLite database", None),
    (b"<svg", "SVG image", None),
];

pub struct Blob;

impl Detector for Blob {
    fn split(&self, _: &str, _: &Section, _: &Budget) -> Result<Vec<Section>, Fallback> {
        Ok(Vec::new())
    }

    fn label(&self, source: &str, section: &Section, _: &Budget) -> Label {
        let text = section.text(source);
        let summary = match Encoded::read(text) {
            _ if is_hex(text) => format!("hex data, {} decoded", size(text.trim().len() / 2)),
            Some(encoded) => encoded.describe(),
            None => format!("binary data, {}", size(text.len())),
        };
        Label { role: Role::Boilerplate, ..Label::new("", summary) }
    }
}

pub fn sniff(text: &str) -> Option<Format> {
    let is_base64 = || Encoded::read(text).is_some_and(|encoded| encoded.is_clear());
    let is_blob = text.len() >= MIN_BYTES && (is_hex(text) || is_base64() || is_binary(text));
    is_blob.then(|| Kind::Blob.into())
}

/// If `text` is a base64 image or a `data:` URI of one: its MIME type and its plain base64.
pub fn image_type(text: &str) -> Option<(&'static str, String)> {
    let encoded = Encoded::read(text)?;
    let mime = signature(&encoded.start)?.1?;
    let mut plain = standard_digits(encoded.digits)?;
    // A client refuses the whole reply if an image in it does not decode.
    STANDARD_NO_PAD.decode(&plain).ok()?;
    plain.extend(std::iter::repeat_n('=', plain.len().next_multiple_of(GROUP_DIGITS) - plain.len()));
    Some((mime, plain))
}

/// Text that is base64 at both ends.
struct Encoded<'a> {
    digits: &'a str,
    /// The MIME type of a `data:` URI.
    declared: Option<&'a str>,
    /// The first bytes, decoded.
    start: Vec<u8>,
}

impl<'a> Encoded<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}').trim_ascii();
        let header =
            head(text, URI_HEADER_BYTES).strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
        let declared = header.map(|(mime, _)| mime);
        let digits = &text[declared.map_or(0, |mime| "data:;base64,".len() + mime.len())..];
        standard_digits(tail(digits, SAMPLE_BYTES))?;
        let sample = standard_digits(head(digits, SAMPLE_BYTES))?;
        let start = STANDARD_NO_PAD.decode(&sample[..sample.len() / GROUP_DIGITS * GROUP_DIGITS]).ok()?;
        Some(Self { digits, declared, start })
    }

    /// Whether it is more than a run of letters, or a list of words or ids.
    fn is_clear(&self) -> bool {
        let sample = head(self.digits, SAMPLE_BYTES);
        let width = sample.lines().next().map_or(0, str::len);
        let is_wrapped_evenly =
            width >= MIN_WRAPPED_WIDTH && sample.lines().rev().skip(1).all(|line| line.len() == width);
        let is_mixed = sample.contains(char::is_uppercase) && sample.contains(char::is_lowercase);
        self.declared.is_some() || signature(&self.start).is_some() || (is_wrapped_evenly && is_mixed)
    }

    fn describe(&self) -> String {
        let is_text = || {
            self.start
                .utf8_chunks()
                .next()
                .is_some_and(|chunk| chunk.valid().len() + size_of::<char>() > self.start.len())
        };
        let what = match (signature(&self.start), self.declared) {
            (Some((name, _)), _) => name,
            (None, Some(mime)) if !mime.is_empty() => mime,
            _ if is_text() && !self.start.contains(&0) => "text",
            _ => "data",
        };
        let pixels =
            dimensions(&self.start).map(|(width, height)| format!(", {width}×{height}")).unwrap_or_default();
        let line_ends = memchr::memchr2_iter(b'\n', b'\r', self.digits.as_bytes()).count();
        let digits = self.digits.trim_end_matches('=').len().saturating_sub(line_ends);
        format!("base64 {what}{pixels}, {} decoded", size(digits * GROUP_BYTES / GROUP_DIGITS))
    }
}

/// `text` in the standard alphabet, without line ends or padding, if it is base64 in either alphabet.
fn standard_digits(text: &str) -> Option<String> {
    let digits = text.trim_end_matches('=').bytes().filter(|byte| !matches!(byte, b'\n' | b'\r'));
    digits
        .map(|byte| match byte {
            b'-' => Some('+'),
            b'_' => Some('/'),
            _ => (byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')).then_some(char::from(byte)),
        })
        .collect()
}

fn signature(bytes: &[u8]) -> Option<(&'static str, Option<&'static str>)> {
    if bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP") {
        return Some(("WebP image", Some("image/webp")));
    }
    SIGNATURES.iter().find(|(magic, ..)| bytes.starts_with(magic)).map(|&(_, name, mime)| (name, mime))
}

/// The width and height of a PNG or GIF image.
fn dimensions(bytes: &[u8]) -> Option<(u32, u32)> {
    let big = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
    let little = |at: usize| Some(u32::from(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?)));
    match signature(bytes)?.1? {
        "image/png" if bytes.get(12..16) == Some(b"IHDR") => big(16).zip(big(20)),
        "image/gif" => little(6).zip(little(8)),
        _ => None,
    }
}

fn is_hex(text: &str) -> bool {
    let digits = text.trim_ascii().trim_start_matches("0x");
    let is_all_hex = |part: &str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let sample = head(digits, SAMPLE_BYTES);
    let is_mixed = sample.contains(char::is_numeric) && sample.contains(char::is_alphabetic);
    is_all_hex(sample) && is_all_hex(tail(digits, SAMPLE_BYTES)) && is_mixed
}

/// Whether `text` is a file that was read as text though it is none.
fn is_binary(text: &str) -> bool {
    let sample = head(text, SAMPLE_BYTES);
    let is_garbled = |c: &char| *c == '\u{fffd}' || (c.is_control() && !"\t\n\r\x0c\x08\x1b".contains(*c));
    sample.chars().filter(is_garbled).count() * CHARACTERS_PER_GARBLED > sample.chars().count()
}

fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
