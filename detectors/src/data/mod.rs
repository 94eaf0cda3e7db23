//! JSON, YAML, TOML, XML and tables.

use crate::Kind;
use crate::detector::Detector;

pub(crate) fn detector(_kind: Kind) -> &'static dyn Detector {
    &crate::blob::Blob
}
