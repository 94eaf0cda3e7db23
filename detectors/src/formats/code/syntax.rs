//! Finds definitions, imports and comments with a tree-sitter grammar and its query.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Query, QueryCursor, StreamingIterator};

use super::flaws::Flaws;
use super::item::{self, Definition, Item, ItemKind};
use super::languages::Grammar;
use super::wording;
use crate::Fallback;
use crate::budget::Budget;

/// A function at least this long is searched for definitions, and a statement this long, such as the
/// function around a JavaScript module, has variables worth naming.
const LARGE_BYTES: usize = 2_000;
/// No function or class is shorter.
const TINY_BYTES: usize = 6;
/// Bounds on recursion, here and wherever sections are walked.
const MAX_NODE_DEPTH: usize = 160;
const MAX_MEMBER_DEPTH: usize = 12;
/// What the hundred steps between two of the parser's calls count for. They are slow where it meets errors.
const BYTES_PER_PROGRESS_CALL: usize = 16 * 1024;

pub fn items(code: &str, grammar: &'static Grammar, budget: &Budget) -> Result<(Vec<Item>, Flaws), Fallback> {
    let language = grammar.language.into();
    let compile = || Query::new(&language, grammar.patterns).map_err(|error| error.to_string());
    let query =
        grammar.query.get_or_init(compile).as_ref().map_err(|error| Fallback::Syntax(error.clone()))?;

    let mut parser = Parser::new();
    parser.set_language(&language).map_err(|error| Fallback::Syntax(error.to_string()))?;
    let mut check_budget = |_: &ParseState| match budget.spend(BYTES_PER_PROGRESS_CALL) {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut check_budget);
    let mut read = |at: usize, _| code.as_bytes().get(at..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(options)).ok_or(Fallback::TimedOut)?;

    let mut cursor = QueryCursor::new();
    cursor.set_max_start_depth(Some(0));
    let scope = Scope { is_local: false, node_depth: 0, levels_left: budget.depth.min(MAX_MEMBER_DEPTH) };
    let mut items = Vec::new();
    Walk { code, query, cursor, budget }.children(tree.root_node(), scope, &mut items)?;
    Ok((items, Flaws::of(tree.root_node(), code, budget)))
}

struct Walk<'a> {
    code: &'a str,
    query: &'static Query,
    cursor: QueryCursor,
    budget: &'a Budget<'a>,
}

#[derive(Clone, Copy)]
struct Scope {
    is_local: bool,
    node_depth: usize,
    levels_left: usize,
}

/// What the query says of a node.
#[derive(Default)]
struct Captures<'tree> {
    noun: &'static str,
    name: Option<Node<'tree>>,
    owner: Option<Node<'tree>>,
    body: Option<Node<'tree>>,
    doc: Option<Node<'tree>>,
}

impl<'a> Walk<'a> {
    fn children(&mut self, node: Node, scope: Scope, items: &mut Vec<Item>) -> Result<(), Fallback> {
        if scope.node_depth >= MAX_NODE_DEPTH || node.named_child_count() == 0 {
            return Ok(());
        }

        let scope = Scope { node_depth: scope.node_depth + 1, ..scope };
        node.named_children(&mut node.walk()).try_for_each(|child| self.visit(child, scope, items))
    }

    fn visit(&mut self, node: Node, scope: Scope, items: &mut Vec<Item>) -> Result<(), Fallback> {
        self.budget.spend(0)?;
        let range = node.start_byte()..node.start_byte() + self.text(node).trim_end().len();
        if range.is_empty() || (scope.is_local && range.len() < TINY_BYTES && !is_comment(node)) {
            return Ok(());
        }
        let found = if is_comment(node) {
            Captures { noun: "comment", ..Captures::default() }
        } else {
            self.find(node)
        };
        match found.noun {
            "comment" => items.push(Item { range, kind: ItemKind::Comment }),
            "attribute" => items.push(Item { range, kind: ItemKind::Attribute }),
            "import" => items.push(Item { range, kind: ItemKind::Import }),
            // C's grammar takes the macros in `API EXTERN int x;` for a declaration that lacks its `;`.
            "variable" if node.has_error() && !self.text(node).contains([';', '=', '\n']) => {}
            "wrapper" => self.children(node, scope, items)?,
            noun if noun.is_empty() || (scope.is_local && item::is_value(noun)) => {
                let is_small = range.len() < LARGE_BYTES && !node.is_error();
                let first = items.len();
                self.children(node, Scope { is_local: scope.is_local || is_small, ..scope }, items)?;
                if is_small && !items[first..].iter().any(Item::is_definition) {
                    // `try: import x` is an import, and a comment inside a statement leads into nothing.
                    let has_import = items.drain(first..).any(|item| matches!(item.kind, ItemKind::Import));
                    items.extend(has_import.then_some(Item { range, kind: ItemKind::Import }));
                }
            }
            _ => {
                let floor = items.last().map_or(0, |item| item.range.end);
                items.push(Item::definition(range, self.definition(node, found, floor, scope)?));
            }
        }
        Ok(())
    }

    fn find<'tree>(&mut self, node: Node<'tree>) -> Captures<'tree> {
        let capture_names = self.query.capture_names();
        let mut best_pattern = usize::MAX;
        let mut best = Captures::default();
        let mut matches = self.cursor.matches(self.query, node, self.code.as_bytes());
        while let Some(candidate) = matches.next() {
            if candidate.pattern_index >= best_pattern {
                continue;
            }
            best_pattern = candidate.pattern_index;
            best = Captures::default();
            for capture in candidate.captures() {
                match capture_names[capture.index as usize] {
                    "name" => best.name = Some(capture.node),
                    "owner" => best.owner = Some(capture.node),
                    "body" => best.body = Some(capture.node),
                    "doc" => best.doc = Some(capture.node),
                    helper if helper.starts_with('_') => {}
                    noun => best.noun = noun,
                }
            }
        }
        best
    }

    fn definition(
        &mut self,
        node: Node,
        found: Captures,
        floor: usize,
        scope: Scope,
    ) -> Result<Definition, Fallback> {
        let Captures { noun, owner, doc, .. } = found;
        let name = declared_name(found.name.unwrap_or(node)).or(found.name);
        let body = found.body.or_else(|| node.child_by_field_name("body"));
        let head_start = match self.skip_attributes(node) {
            Some(start) if start > node.start_byte() => start,
            _ => item::statement_start(self.code, floor, node.start_byte()),
        };
        let head_end = match body {
            Some(body) => end_of_code_before(node, body),
            None if noun == "function" => node.end_byte(),
            None => self.code.ceil_char_boundary(head_start + wording::line_length(&self.code[head_start..])),
        };
        let head_end = head_end.clamp(head_start.min(node.end_byte()), node.end_byte());
        let mut title = wording::signature(self.code.get(head_start..head_end).unwrap_or_default(), noun);
        if let Some(name) = name.filter(|name| name.start_byte() >= head_end) {
            title = wording::signature(&format!("{title} … {}", self.text(name)), "type");
        }
        let names = match name.map(|name| self.text(name)) {
            Some(name) if noun == "block" => vec![name.trim_start_matches(':').to_owned()],
            Some(name) => wording::names(owner.map(|owner| self.text(owner)), name),
            None => Vec::new(),
        };
        let doc = doc.and_then(|doc| wording::docstring(self.text(doc)));
        Ok(Definition { noun, names, title, doc, head_end, members: self.members(node, noun, body, scope)? })
    }

    fn members(
        &mut self,
        node: Node,
        noun: &str,
        body: Option<Node>,
        scope: Scope,
    ) -> Result<Vec<Item>, Fallback> {
        let is_large = node.byte_range().len() >= LARGE_BYTES;
        let is_container = item::is_container(noun);
        let mut members = Vec::new();
        if scope.levels_left <= 1 || !(is_container || is_large || noun == "variable") {
            return Ok(members);
        }
        let scope = Scope {
            is_local: !is_container || noun == "block",
            node_depth: scope.node_depth + 1,
            levels_left: scope.levels_left - 1,
        };
        let body_start = body.map_or(0, |body| body.start_byte());
        for child in node.named_children(&mut node.walk()) {
            if Some(child) == body {
                self.children(child, scope, &mut members)?;
            } else if child.end_byte() > body_start || is_comment(child) {
                self.visit(child, scope, &mut members)?;
            }
        }
        Ok(members)
    }

    /// Where `node` starts once the annotations that some grammars put inside it are left out.
    fn skip_attributes(&mut self, node: Node) -> Option<usize> {
        if !self.text(node).starts_with(['@', '[', '#']) {
            return Some(node.start_byte());
        }
        node.children(&mut node.walk()).find_map(|child| {
            if child.kind() == "modifiers" {
                self.skip_attributes(child)
            } else {
                (!is_comment(child) && self.find(child).noun != "attribute").then(|| child.start_byte())
            }
        })
    }

    fn text(&self, node: Node) -> &'a str {
        self.code.get(node.byte_range()).unwrap_or_default()
    }
}

fn is_comment(node: Node) -> bool {
    node.kind().ends_with("comment")
}

/// The name that `node` declares, from inside C's nested declarators if need be.
fn declared_name(node: Node) -> Option<Node> {
    fn field(node: Node) -> Option<Node> {
        node.child_by_field_name("name").or_else(|| node.child_by_field_name("declarator"))
    }
    let mut name = field(node)?;
    while name.kind().ends_with("declarator") {
        name = field(name).or_else(|| name.named_child(0))?;
    }
    Some(name)
}

/// Where the signature of `node` ends: at `body`, or at the comments just before it.
fn end_of_code_before(node: Node, body: Node) -> usize {
    let mut cursor = node.walk();
    let head = node.children(&mut cursor).take_while(|child| child.start_byte() < body.start_byte());
    let last = head.filter(|child| !is_comment(*child)).last();
    last.map_or(body.start_byte(), |last| last.end_byte().min(body.start_byte()))
}
