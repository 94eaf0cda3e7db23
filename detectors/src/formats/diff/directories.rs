//! Gathers the files of a large diff under their directories.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::DiffNode;
use super::header::FileHeader;
use crate::budget::Budget;
use crate::text::excerpt::join_facts;
use crate::{Kind, Section, thousands};

/// Up to this many files are listed one by one.
const FEW_FILES: usize = 20;
const SHOWN_STEPS: usize = 5;

/// The path of each of `sections` that is a file, and nothing for any other.
pub fn paths(source: &str, sections: &[Section], budget: &Budget) -> Vec<String> {
    let path = |section: &Section| match DiffNode::of(section) {
        DiffNode::File => FileHeader::read(section.text(source)).path,
        _ => String::new(),
    };
    budget.sections(sections).map(path).collect()
}

/// `files`, with neighbours in one directory joined if there are many.
pub fn gather(source: &str, files: Vec<Section>, budget: &Budget) -> Vec<Section> {
    if files.len() <= FEW_FILES {
        return files;
    }
    let paths = paths(source, &files, budget);
    let shared = shared_directory(&paths).len();
    let mut parts: Vec<Section> = Vec::new();
    let mut open = None;
    for (file, path) in files.into_iter().zip(&paths) {
        let directory = Some(step(path, shared)).filter(|step| step.ends_with('/'));
        match parts.last_mut() {
            Some(last) if directory.is_some() && directory == open => {
                *last =
                    Section::new(last.range.start..file.range.end, DiffNode::Directory.format(Kind::Diff));
            }
            _ => parts.push(file),
        }
        open = directory;
    }
    parts
}

/// The longest directory that holds all of `paths`, with its last slash.
pub fn shared_directory(paths: &[String]) -> &str {
    let mut paths = paths.iter().filter(|path| !path.is_empty());
    let first = paths.next().map_or("", String::as_str);
    let common = |length: usize, path: &String| {
        first.bytes().zip(path.bytes()).take(length).take_while(|(a, b)| a == b).count()
    };
    let length = paths.fold(first.len(), common);
    &first[..first.as_bytes()[..length].iter().rposition(|byte| *byte == b'/').map_or(0, |slash| slash + 1)]
}

/// What is directly in the directory that `paths` share: its fullest directories, then its files.
pub fn contents(paths: &[String]) -> String {
    let shared = shared_directory(paths).len();
    let mut steps = IndexMap::<&str, usize>::new();
    for path in paths {
        *steps.entry(step(path, shared)).or_default() += 1;
    }
    steps.sort_by_cached_key(|_, files| Reverse(*files));
    let shown = steps.iter().take(SHOWN_STEPS).map(|(step, files)| match files {
        1 => (*step).to_owned(),
        _ => format!("{step} {}", thousands(*files)),
    });
    join_facts(shown.chain((steps.len() > SHOWN_STEPS).then(|| "…".to_owned())), ", ")
}

/// The file, or the directory with its slash, that follows the first `shared` bytes of `path`.
fn step(path: &str, shared: usize) -> &str {
    path.get(shared..).and_then(|rest| rest.split_inclusive('/').next()).unwrap_or_default()
}
