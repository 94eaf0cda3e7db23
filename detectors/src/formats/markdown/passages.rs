//! What a reader sees of Markdown.

use pulldown_cmark::{BrokenLink, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::document::sentences::{Passage, PassageKind};
use crate::formats::html;

/// Other names in angle brackets are text, as in `Vec<T>`.
const INLINE_TAGS: &[&str] = &[
    "a", "b", "br", "code", "del", "em", "i", "img", "kbd", "picture", "small", "source", "span", "strong",
    "sub", "sup", "u",
];

pub fn passages(text: &str) -> Vec<Passage> {
    // A section rarely holds the definitions of its links.
    let resolve = |link: BrokenLink| {
        let follows_name = text.get(..link.span.start)?.ends_with(|c: char| c.is_alphanumeric() || c == ']');
        let is_link =
            link.link_type != LinkType::Shortcut && !follows_name && !link.reference.starts_with(',');
        is_link.then_some((CowStr::Borrowed(""), CowStr::Borrowed("")))
    };
    let mut reader = PassageReader {
        passages: Vec::new(),
        current: Passage::new(PassageKind::Paragraph, ""),
        items: 0,
        links: 0,
        images: 0,
    };
    let parser = Parser::new_with_broken_link_callback(text, Options::ENABLE_TABLES, Some(resolve));
    for (event, span) in parser.into_offset_iter() {
        reader.read(event, text.get(span).unwrap_or_default());
    }
    reader.begin(PassageKind::Paragraph);
    reader.passages
}

struct PassageReader {
    passages: Vec<Passage>,
    current: Passage,
    /// How many list items, links and images are open.
    items: usize,
    links: usize,
    images: usize,
}

impl PassageReader {
    fn read(&mut self, event: Event, markup: &str) {
        match event {
            Event::Start(Tag::Heading { .. }) => self.begin(PassageKind::Heading),
            Event::Start(Tag::Paragraph) if self.items == 0 => self.begin(PassageKind::Paragraph),
            Event::Start(Tag::Paragraph) => self.begin(PassageKind::Item),
            Event::Start(Tag::CodeBlock(_) | Tag::TableHead | Tag::TableRow) => {
                self.begin(PassageKind::Verbatim)
            }
            Event::Start(Tag::TableCell) if !self.current.text.is_empty() => self.write(" | "),
            Event::Start(Tag::HtmlBlock) => {
                self.begin(PassageKind::Paragraph);
                self.passages.extend(html::tokens::passages(markup));
            }
            Event::Start(Tag::Item) => {
                self.items += 1;
                self.begin(PassageKind::Item);
            }
            Event::Start(Tag::Link { .. }) => {
                self.links += 1;
                self.current.links += 1;
            }
            Event::Start(Tag::Image { .. }) => {
                self.images += 1;
                self.current.links += usize::from(self.links == 0);
            }
            Event::End(TagEnd::Item) => self.items = self.items.saturating_sub(1),
            Event::End(TagEnd::Link) => self.links = self.links.saturating_sub(1),
            Event::End(TagEnd::Image) => self.images = self.images.saturating_sub(1),
            // In a heading, `__init__` is a name and not bold type.
            Event::Start(Tag::Strong) if self.is_dunder(markup) => self.write("__"),
            Event::End(TagEnd::Strong) if self.is_dunder(markup) => self.write("__"),
            Event::Text(text) if self.links > 0 && html::tokens::is_permalink(&text) => {}
            Event::Text(text) => self.write(&text),
            Event::Code(code) if self.current.kind == PassageKind::Heading => self.write(&code),
            Event::Code(_) => self.write(markup),
            Event::InlineHtml(tag) => {
                let name =
                    tag.trim_start_matches(['<', '/']).split([' ', '>', '/']).next().unwrap_or_default();
                if name == "br" {
                    self.write(" ");
                } else if !(INLINE_TAGS.contains(&name) || tag.starts_with("<!") || tag.contains('=')) {
                    self.write(&tag);
                }
            }
            Event::SoftBreak | Event::HardBreak => self.write(" "),
            _ => {}
        }
    }

    fn is_dunder(&self, markup: &str) -> bool {
        self.current.kind == PassageKind::Heading && markup.starts_with("__") && !markup.contains(' ')
    }

    fn begin(&mut self, kind: PassageKind) {
        self.current.flush_to(&mut self.passages);
        self.current.kind = kind;
    }

    fn write(&mut self, text: &str) {
        if self.images == 0 {
            self.current.text.push_str(text);
            self.current.linked_bytes += if self.links > 0 { text.len() } else { 0 };
        }
    }
}
