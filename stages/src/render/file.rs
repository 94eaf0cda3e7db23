//! The reply that stands for a text that was written to a file.

use foldout_detectors::{count, size};

use super::header::Header;
use super::reply::Shown;

/// `whole` is the view whose body is now in the file at `path`.
pub fn in_file(whole: Shown, path: &str) -> Shown {
    let value = |key| whole.header_value(key);
    let body = &whole.reply.body;
    let mut header = Header::new(value("result").unwrap_or_default(), "file");
    header.set("bytes", body.len());
    let kept = ["section", "type", "lang", "untrusted"].map(|key| Some(format!(" {key}={}", value(key)?)));
    let what = if value("view") == Some("values") { " What `jq -r` would print." } else { "" };
    let facts = format!(
        "{}, {}.{what} The file goes when its result does.",
        size(body.len()),
        count(body.lines().count(), "line")
    );
    let notes: String = [facts].iter().chain(&whole.caveat).flat_map(|note| ["\n# ", note]).collect();
    let mut shown = Shown::new(&header, format!("{path}{notes}"));
    shown.extend_header(&kept.into_iter().flatten().collect::<String>());
    let inputs = whole.ranges_by_result.into_iter().map(|(handle, _)| (handle, Vec::new()));
    Shown { caveat: whole.caveat, ranges_by_result: inputs.collect(), ..shown }
}
