//! Reads an atrib mirror: the `*.jsonl` files of one directory.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use foldout_detectors::count;
use serde_json::Value;

use super::record::{Record, hash};

/// What to look for.
#[derive(Clone)]
pub(super) struct Wanted {
    pub context: Option<String>,
    pub hashes: HashSet<String>,
}

/// What was found, and what stood in the way.
#[derive(Default)]
pub(super) struct Found {
    pub records: Vec<Record>,
    pub problems: Vec<String>,
}

/// The wanted records, by file name and line. No directory is an empty mirror.
pub(super) fn read(directory: &Path, wanted: &Wanted) -> Found {
    let mut found = Found::default();
    let files = files(directory).unwrap_or_else(|error| {
        if error.kind() != io::ErrorKind::NotFound {
            found.problems.push(format!("cannot read the mirror {}: {error}", directory.display()));
        }
        Vec::new()
    });
    let mut bad_lines = Vec::new();
    for path in files {
        let name = path.file_name().unwrap_or_default().display();
        match read_file(&path, wanted, &mut found.records) {
            Ok(bad) => bad_lines.extend(bad.first().map(|first| (format!("{name}:{first}"), bad.len()))),
            Err(error) => found.problems.push(format!("cannot read {name} in the mirror: {error}")),
        }
    }
    if let Some((first, _)) = bad_lines.first() {
        let lines = count(bad_lines.iter().map(|(_, lines)| lines).sum(), "line");
        found.problems.push(format!("{lines} of the mirror skipped as broken or incomplete, first {first}"));
    }
    found
}

fn files(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = std::fs::read_dir(directory)?.flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|end| end == "jsonl") && path.is_file()).collect();
    files.sort();
    Ok(files)
}

/// Adds the wanted records of one file, and gives the numbers of its bad lines.
fn read_file(path: &Path, wanted: &Wanted, records: &mut Vec<Record>) -> io::Result<Vec<usize>> {
    let mut bad = Vec::new();
    for (index, line) in BufReader::new(File::open(path)?).split(b'\n').enumerate() {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\u{feff}').trim();
        match parse(line) {
            Some((fields, sidecar)) => {
                let in_context = wanted.context.as_deref().is_some_and(|id| fields["context_id"] == id);
                if in_context || (!wanted.hashes.is_empty() && wanted.hashes.contains(&hash(&fields))) {
                    records.push(Record::new(fields, &sidecar));
                }
            }
            None if line.is_empty() => {}
            None => bad.push(index + 1),
        }
    }
    Ok(bad)
}

/// The record and sidecar of a bare line or an envelope.
fn parse(line: &str) -> Option<(Value, Value)> {
    let mut line: Value = serde_json::from_str(line).ok()?;
    let (fields, sidecar) = match line["record"].get("context_id") {
        Some(_) => (line["record"].take(), line["_local"].take()),
        None => (line, Value::Null),
    };
    let has_text = |name: &str| fields[name].as_str().is_some_and(|text| !text.is_empty());
    let has_time = fields["timestamp"].as_f64().is_some_and(|time| time != 0.0);
    (has_text("context_id") && has_text("signature") && has_time).then_some((fields, sidecar))
}
