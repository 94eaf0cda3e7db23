//! Base64 and other content that is not worth reading.

use crate::detector::Detector;
use crate::{Fallback, Format, Kind, Label, Limits, Section};

pub(crate) struct Blob;

impl Detector for Blob {
    fn split(&self, _: &str, _: &Section, _: &Limits) -> Result<Vec<Section>, Fallback> {
        Ok(Vec::new())
    }

    fn label(&self, _: &str, _: &Section) -> Label {
        Label::default()
    }
}

pub(crate) fn sniff(_text: &str) -> Option<Format> {
    None
}

/// If `text` is a base64 image or a `data:` URI of one: its MIME type and its plain base64.
pub fn image_type(_text: &str) -> Option<(&'static str, String)> {
    None
}
