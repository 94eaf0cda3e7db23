//! Reads a crate's modules, and the paths that each names. It works on tokens, so that it sees into macros.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The segments of a Rust path. That of a module starts below the crate root.
pub type Segments = Vec<String>;
pub type Modules = BTreeMap<Segments, Module>;

/// The keywords that stand before the name of an item.
const ITEM_KEYWORDS: [&str; 7] = ["const", "enum", "fn", "static", "struct", "trait", "type"];

#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    /// Every path that it names, with its line.
    pub mentions: Vec<(Segments, usize)>,
    /// What each name that `use` brings in stands for.
    pub imports: BTreeMap<String, Segments>,
    /// The paths before each `::*`.
    pub globs: Vec<Segments>,
    /// The names of the items that it defines.
    pub items: BTreeSet<String>,
}

/// The modules of the library in the directory `source`.
pub fn modules(source: &Path) -> Modules {
    let mut reader = Reader { source, modules: Modules::new() };
    reader.file(&[], &source.join("lib.rs"));
    reader.modules
}

struct Reader<'a> {
    source: &'a Path,
    modules: Modules,
}

impl Reader<'_> {
    fn file(&mut self, name: &[String], file: &Path) {
        let text =
            std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        let tokens = text.parse().unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        self.module(name, file, tokens);
    }

    fn module(&mut self, name: &[String], file: &Path, tokens: TokenStream) {
        let mut module = Module { file: file.to_owned(), ..Module::default() };
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        module.items = item_names(&tokens);
        self.scan(name, &mut module, &tokens);
        self.modules.insert(name.to_vec(), module);
    }

    fn scan(&mut self, name: &[String], module: &mut Module, mut tokens: &[TokenTree]) {
        while let Some((first, rest)) = tokens.split_first() {
            tokens = match (first, rest) {
                _ if is_test_attribute(tokens) => after_item(rest),
                (TokenTree::Ident(word), [TokenTree::Ident(child), body, rest @ ..]) if word == "mod" => {
                    self.child(&[name, &[child.to_string()]].concat(), &module.file, body);
                    rest
                }
                (TokenTree::Ident(word), _) if word == "use" => use_tree(module, Segments::new(), rest),
                (TokenTree::Ident(_), _) => {
                    let (path, rest) = leading_path(tokens);
                    module.mentions.push((path, line(first)));
                    rest
                }
                (TokenTree::Group(group), _) => {
                    self.scan(name, module, &Vec::from_iter(group.stream()));
                    rest
                }
                _ => rest,
            };
        }
    }

    /// Reads a module whose `body` is either its braces or a semicolon.
    fn child(&mut self, name: &[String], parent_file: &Path, body: &TokenTree) {
        if let TokenTree::Group(braces) = body {
            return self.module(name, parent_file, braces.stream());
        }
        let directory = self.source.join(name.join("/"));
        let file = directory.with_extension("rs");
        if file.exists() {
            self.file(name, &file);
        } else {
            self.file(name, &directory.join("mod.rs"));
        }
    }
}

/// Reads one tree of a `use`, below `prefix`, and gives the tokens after it.
fn use_tree<'t>(module: &mut Module, prefix: Segments, tokens: &'t [TokenTree]) -> &'t [TokenTree] {
    let (segments, rest) = leading_path(tokens);
    let mut path = [prefix, segments].concat();
    let (name, rest) = match rest {
        [TokenTree::Group(braces), rest @ ..] => {
            let branches = Vec::from_iter(braces.stream());
            for branch in branches.split(|token| is_mark(token, ',')).filter(|branch| !branch.is_empty()) {
                use_tree(module, path.clone(), branch);
            }
            return rest;
        }
        [star, rest @ ..] if is_mark(star, '*') => {
            module.globs.push(path.clone());
            (None, rest)
        }
        [TokenTree::Ident(word), TokenTree::Ident(alias), rest @ ..] if word == "as" => {
            (Some(alias.to_string()), rest)
        }
        _ => (path.iter().rfind(|segment| *segment != "self").cloned(), rest),
    };
    path.pop_if(|last| last == "self");
    module.imports.extend(name.map(|name| (name, path.clone())));
    module.mentions.push((path, line(&tokens[0])));
    rest
}

/// The path at the start of `tokens`, and what follows it and its last `::`.
fn leading_path(mut tokens: &[TokenTree]) -> (Segments, &[TokenTree]) {
    let mut path = Segments::new();
    while let [TokenTree::Ident(segment), rest @ ..] = tokens {
        path.push(segment.to_string());
        match rest {
            [first, second, rest @ ..] if is_mark(first, ':') && is_mark(second, ':') => tokens = rest,
            _ => return (path, rest),
        }
    }
    (path, tokens)
}

fn item_names(tokens: &[TokenTree]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for pair in tokens.windows(2) {
        if let [TokenTree::Ident(keyword), TokenTree::Ident(name)] = pair
            && ITEM_KEYWORDS.iter().any(|known| keyword == known)
        {
            names.insert(name.to_string());
        }
    }
    names
}

fn is_test_attribute(tokens: &[TokenTree]) -> bool {
    let [hash, TokenTree::Group(attribute), ..] = tokens else { return false };
    is_mark(hash, '#') && attribute.stream().to_string().replace(' ', "") == "cfg(test)"
}

/// The tokens after the item that starts `tokens`.
fn after_item(tokens: &[TokenTree]) -> &[TokenTree] {
    let end = tokens.iter().position(|token| is_mark(token, ';') || is_block(token));
    end.map_or(&[], |end| &tokens[end + 1..])
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == mark)
}

fn line(token: &TokenTree) -> usize {
    token.span().start().line
}
