//! The functions and types whose lines a diff changes.

use foldout_base::lines::head_lines;
use indexmap::IndexSet;

use super::marks::{Mark, marks};
use crate::budget::Budget;
use crate::formats::code::{Head, definition_on};
use crate::text::excerpt::join_facts;
use crate::text::lines::{indent, starts_with_any};

/// How much of a file's hunks is read, and how many names are shown.
const WINDOW_BYTES: usize = 50_000;
const SHOWN_NAMES: usize = 5;

#[derive(Default)]
pub struct Functions {
    pub names: IndexSet<String>,
    is_partial: bool,
}

impl Functions {
    /// The header of a hunk names the last definition above it, which may end before the first change.
    /// So the hunk's own lines are followed from there.
    pub fn changed_in(text: &str) -> Self {
        let window = head_lines(text, WINDOW_BYTES);
        let mut functions = Self { names: IndexSet::new(), is_partial: window.len() < text.len() };
        // The definitions that are open in the old text and in the new one.
        let mut sides = [Scopes::default(), Scopes::default()];
        let mut is_in_hunk = false;
        for line in marks(window, 0..window.len(), &Budget::unlimited()) {
            let code = line.text.get(1..).unwrap_or_default();
            match line.mark {
                Mark::Hunk => {
                    is_in_hunk = true;
                    let above =
                        line.text.trim_start_matches('@').split_once("@ ").map_or("", |(_, above)| above);
                    sides = [Scopes::under(above), Scopes::under(above)];
                }
                Mark::Removed => functions.names.extend(sides[0].pass(code)),
                Mark::Added => functions.names.extend(sides[1].pass(code)),
                Mark::Other if is_in_hunk && line.text.starts_with(' ') => {
                    sides.iter_mut().for_each(|side| drop(side.pass(code)));
                }
                Mark::File | Mark::Other => {}
            }
        }
        functions
    }

    /// `push, park`, or nothing.
    pub fn list(&self) -> String {
        let has_more = (self.is_partial && !self.names.is_empty()) || self.names.len() > SHOWN_NAMES;
        join_facts(self.names.iter().take(SHOWN_NAMES).cloned().chain(has_more.then(|| "…".to_owned())), ", ")
    }
}

#[derive(Default)]
struct Scopes {
    /// Each with its indentation, the outermost first.
    open: Vec<(usize, Head)>,
}

impl Scopes {
    /// `above` is the line that the header of a hunk quotes.
    fn under(above: &str) -> Self {
        Self { open: Vec::from_iter(definition_on(above).map(|head| (0, head))) }
    }

    /// Moves past `line`, and gives the innermost definition that it is in.
    fn pass(&mut self, line: &str) -> Option<String> {
        let (width, code) = (indent(line), line.trim());
        // Directives and labels stand at the margin inside a function.
        if code.is_empty() || starts_with_any(code, &["#if", "#el", "#endif"]) || is_label(code) {
            return None;
        }
        // A line that ends a signature or opens a body is level with the start of its definition.
        let is_level = code.starts_with([')', '{']) || code == "where";
        self.open.retain(|(outer, _)| *outer < width || (*outer == width && is_level));
        // In a function, `each(books) {` is a call. In a class it is a method.
        let is_in_function = self.open.last().is_some_and(|(_, outer)| outer.noun == "function");
        let is_call = |head: &Head| is_in_function && head.names.iter().any(|name| code.starts_with(name));
        if let Some(head) = definition_on(line).filter(|head| !is_call(head)) {
            self.open.push((width, head));
        } else if starts_with_any(code, &["@", "#[", "///", "/**"]) {
            // It belongs to what follows.
            return None;
        }
        self.open.last().and_then(|(_, head)| head.names.first().cloned())
    }
}

fn is_label(code: &str) -> bool {
    code.strip_suffix(':').is_some_and(|word| word.chars().all(|c| c.is_alphanumeric() || c == '_'))
        && !matches!(code, "try:" | "else:" | "except:" | "finally:")
}
