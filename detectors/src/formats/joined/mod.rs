//! Several files or pages in one text. Each is a section, whose content has a type of its own.

mod banner;
mod files;
mod pages;
mod part;

use std::borrow::Cow;

use foldout_base::lines::head;

use crate::budget::Budget;
use crate::data::stray::stray_text;
use crate::detect::detector;
use crate::detector::Detector;
use crate::text::excerpt::join_facts;
use crate::text::lines::{first_line, indent};
use crate::{Digest, Fallback, Format, Highlight, Kind, Label, Role, Section, count};
use banner::{Banner, Layout};

pub const EXAMPLE: &str =
    "==> shelf.json <==\n{\"books\": 2}\n\n==> notes.md <==\n# Shelf\n\nIt holds books.\n";

/// The whole is plain text, since no one type is true of it. A part has the kind of its content.
pub const DIALECT: &str = "joined";
const WHOLE: Format = Format::constant(Kind::Prose, DIALECT);

/// The second banner is looked for this far. A file can be longer than a page.
const FILE_REACH: usize = 16 << 20;
const PAGE_REACH: usize = 1 << 20;
/// Each part's type is detected, so those after this many are left to a section of their own.
const MAX_PARTS: usize = 2_000;
/// A directory that all files share is left out of their titles if it is longer than this.
const MAX_REPEATED_DIRECTORY_BYTES: usize = 16;

pub struct Joined;

pub fn sniff(text: &str) -> Option<Format> {
    let first = banner::first(text)?;
    let reach = if first.is_file() { FILE_REACH } else { PAGE_REACH };
    let second = banner::after(head(text, reach), &first, &Budget::unlimited()).next()?;
    let is_yaml_key = |banner: &Banner| {
        banner.layout == Layout::Files(files::Layout::Colon)
            && indent(first_line(&text[banner.range.end..])) > 0
    };
    (!(is_yaml_key(&first) && is_yaml_key(&second))).then_some(WHOLE)
}

impl Detector for Joined {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        let text = section.text(source);
        let first = banner::first(text).ok_or_else(|| Fallback::Syntax("it has no files or pages".into()))?;
        let later = banner::after(text, &first, budget).take(MAX_PARTS);
        let mut banners: Vec<Banner> = std::iter::once(first).chain(later).collect();
        let offset = section.range.start;
        for banner in &mut banners {
            banner.range = offset + banner.range.start..offset + banner.range.end;
        }

        let mut children = Vec::new();
        let preamble = offset..banners[0].range.start;
        if banner::lists_repository(&source[preamble.clone()]) {
            let label = Label { role: Role::Boilerplate, ..Label::new("", "directory structure") };
            children.push(Section::new(preamble, Kind::Prose).with_label(label));
        } else if source[preamble.clone()].contains(char::is_alphanumeric) {
            children.push(stray_text(source, preamble));
        } else {
            banners[0].range.start = offset;
        }
        let directory = shared_directory(&banners);
        for (index, banner) in banners.iter().enumerate().take(MAX_PARTS) {
            budget.check()?;
            let end = banners.get(index + 1).map_or(section.range.end, |next| next.range.start);
            children.push(part::section(source, banner, end, directory, budget));
        }
        if let Some(next) = banners.get(MAX_PARTS) {
            let label = Label::new("", format!("{} and those after it", next.name));
            children.push(Section::new(next.range.start..section.range.end, WHOLE).with_label(label));
        }
        Ok(children)
    }

    /// A part comes with its label, so this is the whole.
    fn label(&self, source: &str, section: &Section, _: &Budget) -> Label {
        let summary = banner::first(section.text(source)).map(|first| {
            format!("several {}, from {}", if first.is_file() { "files" } else { "pages" }, first.name)
        });
        Label::new("", summary.unwrap_or_default())
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        if parent.known_children().is_some() {
            return Digest::default();
        }
        let labels = || budget.sections(children).filter_map(|child| Some((child, child.known_label()?)));
        let parts = || labels().filter(|(_, label)| !label.title.is_empty());
        let highlights: Vec<Highlight> = parts()
            .filter(|(_, label)| label.role == Role::Value)
            .map(|(child, label)| Highlight {
                range: child.range.clone(),
                text: format!("{}: {}", label.title, label.summary),
            })
            .collect();
        let is_files = banner::first(parent.text(source)).is_some_and(|first| first.is_file());
        let has_rest = children.last().is_some_and(|last| last.known_children().is_none());
        let total = count(parts().count(), if is_files { "file" } else { "page" });
        let unread =
            if highlights.is_empty() { String::new() } else { format!("{} not read", highlights.len()) };
        let directory =
            parts().next().and_then(|(_, label)| part::omitted_directory(label)).filter(|_| is_files);
        Digest {
            summary: (!has_rest).then(|| join_facts([total, unread], ", ")),
            notes: directory.map(|directory| format!("in {directory}")).into_iter().collect(),
            highlights,
            ..Digest::default()
        }
    }

    fn to_json<'a>(&self, source: &'a str, section: &Section, budget: &Budget) -> Option<Cow<'a, str>> {
        let children = section.known_children().filter(|_| section.format.kind.is_data())?;
        let content = children.iter().find(|child| child.format.kind == section.format.kind)?;
        detector(&content.format).to_json(source, content, budget)
    }
}

/// The directory that all files are in, with its last slash, if it is too long to repeat.
fn shared_directory<'a>(banners: &[Banner<'a>]) -> &'a str {
    let Some(first) = banners.first().filter(|first| first.is_file()) else { return "" };
    let shared_bytes =
        |other: &Banner| first.name.bytes().zip(other.name.bytes()).take_while(|(a, b)| a == b).count();
    let shared = head(first.name, banners.iter().map(shared_bytes).min().unwrap_or_default());
    let slash = shared.trim_end_matches(|c| c != '/' && c != '\\');
    let leaves_names = banners.iter().all(|banner| banner.name.len() > slash.len());
    if slash.len() > MAX_REPEATED_DIRECTORY_BYTES && leaves_names { slash } else { "" }
}
