//! An open result: its text, its proxy model and what is known of its tree.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use foldhash::HashMap;
use foldout_cache::Entry;
use foldout_detectors::{Hints, Kind, Label, Role, Section, decode, detect, label};

use super::levels::Levels;
use super::{Id, Level, Node, Source};
use crate::manifest::Manifest;
use crate::model::Model;
use crate::search::SearchCache;
use crate::view::PageCache;
use crate::{Block, lock};

/// A block of text this short is shown whole.
const SHORT_BLOCK: usize = 400;

pub(crate) struct Document {
    pub owner: String,
    pub handle: String,
    pub manifest: Manifest,
    pub model: Arc<Model>,
    pub original: Arc<Source>,
    pub levels: Levels,
    pub claiming: tokio::sync::Mutex<()>,
    pub searches: SearchCache,
    pub pages: PageCache,
    /// How much longer than usual the parsing of its code has taken.
    pub stalled: Mutex<Duration>,
    /// A level whose only section is the whole text.
    top: OnceLock<Arc<Level>>,
    untrusted: OnceLock<Vec<Id>>,
    decoded: Mutex<HashMap<StringKey, Arc<Decoded>>>,
}

/// With its range, since an id may move when another process's level wins.
type StringKey = (Id, Range<usize>);

/// The content of an escaped string.
pub(super) struct Decoded {
    pub source: Arc<Source>,
    pub section: Section,
}

impl Document {
    pub fn new(
        owner: &str,
        handle: &str,
        text: Arc<String>,
        manifest: Manifest,
        model: Arc<Model>,
        stored_levels: Vec<Entry>,
    ) -> Self {
        Self {
            owner: owner.into(),
            handle: handle.into(),
            manifest,
            model,
            original: Source::new(text, false),
            levels: Levels::new(stored_levels),
            claiming: tokio::sync::Mutex::default(),
            searches: SearchCache::default(),
            pages: PageCache::default(),
            stalled: Mutex::default(),
            top: OnceLock::new(),
            untrusted: OnceLock::new(),
            decoded: Mutex::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.original.text.len()
    }

    pub fn root(&self) -> Node<'_> {
        let top = self.top.get_or_init(|| {
            let whole = Section::new(0..self.bytes(), Kind::Prose);
            Arc::new(Level::new(self.original.clone(), whole, vec![self.whole_section()], true))
        });
        Node::root(self, top.clone())
    }

    /// The sizeable sections that the text around them marks as untrusted.
    pub(super) fn untrusted_regions(&self) -> Vec<Node<'_>> {
        let root = self.root();
        let ids = self.untrusted.get_or_init(|| {
            let regions = root.regions(&(0..root.children().len()));
            regions.iter().filter(|region| region.is_untrusted()).map(|region| region.id().clone()).collect()
        });
        ids.iter().filter_map(|id| root.descendant(id.steps())).collect()
    }

    pub(super) fn decoded(&self, id: &Id, source: &Source, section: &Section) -> Option<Arc<Decoded>> {
        let key = (id.clone(), section.range.clone());
        if let Some(decoded) = lock(&self.decoded).get(&key) {
            return Some(decoded.clone());
        }
        let text = decode(&source.text, section)?;
        let section = Section::new(0..text.len(), detect(&text, 0..text.len(), &Hints::default()));
        let decoded = Arc::new(Decoded { source: Source::new(Arc::new(text), true), section });
        Some(lock(&self.decoded).entry(key).or_insert(decoded).clone())
    }

    fn whole_section(&self) -> Section {
        let text = self.original.text.as_str();
        let detected = |block: &Block| {
            Section::new(block.range.clone(), detect(text, block.range.clone(), &block.hints))
        };
        let blocks: Vec<Section> = self.manifest.blocks.iter().map(detected).collect();
        let main = blocks
            .iter()
            .max_by_key(|block| block.range.len())
            .map_or(Kind::Prose.into(), |main| main.format.clone());
        // A lone blob is listed too: one line about it serves better than its first page.
        if !self.model.splits || (blocks.len() == 1 && main.kind != Kind::Blob) {
            return Section::new(0..text.len(), main);
        }
        let blocks = blocks.into_iter().zip(&self.manifest.blocks).map(|(section, block)| {
            let label = block_label(text, &section, block);
            section.with_label(label)
        });
        Section::new(0..text.len(), Level::assembled_format(main.kind)).with_children(blocks.collect())
    }
}

fn block_label(text: &str, section: &Section, block: &Block) -> Label {
    let mut label = match section.text(text) {
        short if short.len() <= SHORT_BLOCK => Label { role: Role::Value, ..Label::new("", short.trim()) },
        _ => Label { step: None, role: Role::Content, ..label(text, section) },
    };
    if let Some(title) = &block.title {
        label.title.clone_from(title);
    }
    label
}
