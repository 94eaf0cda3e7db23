use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use foldout_detectors::{Kind, image_type, label};

use crate::support::root;

fn png() -> Vec<u8> {
    let header = b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\x03\x20\0\0\x02\x58";
    header.iter().copied().chain((0..=255).cycle().take(2_977)).collect()
}

fn wrapped(text: &str) -> String {
    text.as_bytes().chunks(76).map(|line| format!("{}\r\n", String::from_utf8_lossy(line))).collect()
}

#[test]
fn a_blob_is_one_line_with_its_kind_and_size() {
    let cases = [
        (STANDARD.encode(png()), "base64 PNG image, 800×600, 3 KB decoded"),
        (wrapped(&STANDARD.encode(b"%PDF-1.7 ".repeat(100))), "base64 PDF document, 900 B decoded"),
        (STANDARD.encode("Plain words. ".repeat(60)), "base64 text, 780 B decoded"),
        (format!("data:audio/wav;base64,{}", "AAAA".repeat(200)), "base64 audio/wav, 600 B decoded"),
        ("00ff9a".repeat(100), "hex data, 300 B decoded"),
        ("\0\u{fffd}ab".repeat(100), "binary data, 600 B"),
    ];
    for (text, summary) in cases {
        let root = root(&text, "");
        assert_eq!((root.format.kind, label(&text, &root).summary.as_str()), (Kind::Blob, summary));
    }
}

#[test]
fn words_and_ids_are_not_blobs() {
    for text in ["x".repeat(9_000), "Kettle\nQueue\n".repeat(200), "Y3Vyc29yOjEyMDQ=".to_owned()] {
        assert_ne!(root(&text, "").format.kind, Kind::Blob);
    }
}

#[test]
fn an_image_in_any_spelling_comes_back_as_plain_base64() {
    let plain = STANDARD.encode(png());
    for text in [
        plain.clone(),
        wrapped(&plain),
        URL_SAFE_NO_PAD.encode(png()),
        format!("data:image/jpeg;base64,{plain}"),
    ] {
        assert_eq!(image_type(&text), Some(("image/png", plain.clone())));
    }
}

#[test]
fn a_damaged_image_is_not_offered_as_one() {
    let long = STANDARD.encode(png().repeat(4));
    assert_eq!(image_type(&format!("{} {}", &long[..8_000], &long[8_000..])), None);
    assert_eq!(image_type(&long[..8_001]), None);
    assert_eq!(image_type(&STANDARD.encode("no image")), None);
}
