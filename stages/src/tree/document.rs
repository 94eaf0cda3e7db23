//! An open result: its text, and what is known of its tree.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use foldhash::HashMap;
use foldout_detectors::internal::{plain, traits};
use foldout_detectors::{Hints, Label, Role, Section, decode, detect, label};
use parking_lot::Mutex;

use super::id::Id;
use super::level::Level;
use super::levels::{Levels, StoredLevel};
use super::manifest::{Block, Manifest};
use super::source::Source;

/// A block of text this short is shown whole.
const SHORT_BLOCK_BYTES: usize = 400;

/// What a result's proxy model says of its tree.
#[derive(Clone, Copy)]
pub(crate) struct TreeOptions {
    /// Without any stage that splits, the result has no sections, and is read in pages.
    pub has_sections: bool,
    /// A section longer than this lists its sub-sections.
    pub split_chars: usize,
    /// How many levels an outline opens.
    pub max_depth: usize,
}

pub(crate) struct Document {
    pub handle: String,
    pub manifest: Manifest,
    pub options: TreeOptions,
    pub original: Arc<Source>,
    pub levels: Levels,
    /// How much more CPU time than usual the parsing of its code has taken.
    pub parse_overrun: Mutex<Duration>,
    /// The sizeable sections that the text around them marks as untrusted.
    pub(super) untrusted: OnceLock<Vec<Id>>,
    top: OnceLock<Arc<Level>>,
    strings: Mutex<Strings>,
}

#[derive(Default)]
struct Strings {
    /// By range too, since an id may move when another process's level wins.
    decoded: HashMap<(Id, Range<usize>), Arc<Decoded>>,
    bytes: usize,
}

/// The content of an escaped string.
pub(super) struct Decoded {
    pub source: Arc<Source>,
    pub section: Section,
}

impl Document {
    pub fn new(
        handle: &str,
        text: Arc<String>,
        manifest: Manifest,
        options: TreeOptions,
        stored_levels: Vec<StoredLevel>,
    ) -> Self {
        Self {
            handle: handle.into(),
            manifest,
            options,
            original: Source::new(text, None),
            levels: Levels::new(stored_levels),
            parse_overrun: Mutex::default(),
            untrusted: OnceLock::new(),
            top: OnceLock::new(),
            strings: Mutex::default(),
        }
    }

    /// The length of its text.
    pub fn bytes(&self) -> usize {
        self.original.text.len()
    }

    /// About how much memory it takes: its text, levels and decoded strings.
    pub fn heap_bytes(&self) -> usize {
        self.bytes() + self.levels.heap_bytes() + self.strings.lock().bytes
    }

    /// A level whose only section is the whole text.
    pub(super) fn top(&self) -> &Arc<Level> {
        self.top.get_or_init(|| {
            let whole = Section::new(0..self.bytes(), plain());
            Arc::new(Level::new(self.original.clone(), whole, vec![self.whole_section()]).implied())
        })
    }

    /// `None` unless `section` is an escaped string.
    pub(super) fn decoded(&self, id: &Id, source: &Source, section: &Section) -> Option<Arc<Decoded>> {
        let key = (id.clone(), section.range.clone());
        if let Some(decoded) = self.strings.lock().decoded.get(&key) {
            return Some(decoded.clone());
        }
        let text = decode(&source.text, section)?;
        let section = Section::new(0..text.len(), detect(&text, 0..text.len(), &Hints::default()));
        let source = Source::new(Arc::new(text), Some(id.clone()));

        let strings = &mut *self.strings.lock();
        let decoded = strings.decoded.entry(key).or_insert_with(|| {
            strings.bytes += size_of::<Decoded>() + size_of::<Source>() + source.text.len();
            Arc::new(Decoded { source, section })
        });
        Some(decoded.clone())
    }

    fn whole_section(&self) -> Section {
        let text = self.original.text.as_str();
        let blocks = &self.manifest.blocks;
        let sections: Vec<Section> = blocks
            .iter()
            .map(|block| Section::new(block.range.clone(), detect(text, block.range.clone(), &block.hints)))
            .collect();
        let largest = sections.iter().max_by_key(|section| section.range.len());
        let format = largest.map_or_else(plain, |section| section.format.clone());
        // A lone blob is listed too: one line about it serves better than its first page.
        let lists_blocks = self.options.has_sections && (blocks.len() > 1 || traits(&format).is_opaque);
        if !lists_blocks {
            return Section::new(0..text.len(), format);
        }
        let children = sections.into_iter().zip(blocks).map(|(section, block)| {
            let label = block_label(text, &section, block);
            section.with_label(label)
        });
        Section::new(0..text.len(), Level::assembled_format(format.kind)).with_children(children.collect())
    }
}

fn block_label(source: &str, section: &Section, block: &Block) -> Label {
    let text = section.text(source);
    let mut label = if text.len() <= SHORT_BLOCK_BYTES {
        Label { role: Role::Value, ..Label::new("", text.trim()) }
    } else {
        Label { step: None, role: Role::Content, ..label(source, section) }
    };
    if let Some(title) = &block.title {
        label.title.clone_from(title);
    }
    label
}
