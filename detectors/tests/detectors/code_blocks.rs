//! Code in languages that have no grammar.

use foldout_detectors::{Kind, Role, Section, digest, label, language};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{assert_lossless, children, root, tree};

/// A language, its extension, how a file starts and ends, and a definition of `NAME`.
#[rustfmt::skip]
const SAMPLES: [(&str, &str, &str, &str, &str); 18] = [
    ("elixir", "ex", "defmodule Shelf do\n  require Logger\n\n", "end\n",
        "  @doc \"\"\"\nAdds a book.\n  \"\"\"\n  @spec NAME(t) :: t\n  def NAME(nil), do: nil\n\n  def NAME(book) do\n    store(book)\n  end\n"),
    ("erlang", "erl", "-module(shelf).\n-export([open/0]).\n\n", "",
        "%% Adds a book.\n-spec NAME(list()) -> ok.\nNAME([]) ->\n    ok;\nNAME([Book]) ->\n    store(Book).\n"),
    ("scala", "scala", "import scala.util._\n\nobject Shelf extends Store {\n", "}\n",
        "  /** Adds a book. */\n  def NAME(book: Book): Int = {\n    book match {\n      case _ => 1\n    }\n  }\n"),
    ("groovy", "groovy", "import groovy.transform.Field\n\n", "",
        "// Adds a book.\ndef NAME(books) {\n    def found = []\n    books.each { found << it }\n}\n"),
    ("dart", "dart", "import 'package:shelf/book.dart';\n\nclass Shelf {\n", "}\n",
        "  /// Adds a book.\n  @override\n  Future<List<Book>> NAME(\n    Book book,\n  ) async {\n    await store(book);\n  }\n"),
    ("lua", "lua", "local M = {}\n\n", "return M\n",
        "--- Adds a book.\nfunction M.NAME(books)\n  local text = [[\nend\n]]\n  for _, book in ipairs(books) do\n    store(book)\n  end\nend\n"),
    ("perl", "pm", "package Book::Shelf;\nuse strict;\n\n", "1;\n",
        "# Adds a book.\nsub NAME {\n    my ($self) = @_;\n    print <<END;\nsub quoted {\nEND\n}\n"),
    ("haskell", "hs", "module Shelf where\n\nimport qualified Data.Map as Map\n\n", "",
        "-- | Adds a book.\nNAME :: [Book] -> Int\nNAME [] = 0\nNAME books = size\n  where size = length books\n"),
    ("zig", "zig", "const std = @import(\"std\");\n\n", "",
        "/// Adds a book.\npub fn NAME(book: Book) !void {\n    try shelf.store(book);\n}\n"),
    ("r", "R", "library(stats)\n\n", "",
        "#' Adds a book.\n#' @export\nNAME <- function(book,\n                 size = 1) {\n  if (is.null(book)) stop()\n}\n"),
    ("julia", "jl", "module Shelf\n\n", "end\n",
        "\"\"\"\nAdds a book.\n\"\"\"\nfunction NAME(book::Book)\n    @inbounds store(book)\nend\n"),
    ("solidity", "sol", "pragma solidity ^0.8.0;\n\ncontract Shelf is Store {\n", "}\n",
        "    /// Adds a book.\n    function NAME(uint id) public {\n        owners[id] = msg.sender;\n    }\n"),
    ("objective-c", "m", "#import \"Shelf.h\"\n\n@implementation Shelf\n\n", "@end\n",
        "// Adds a book.\n- (void)NAME:(Book *)book at:(int)index\n{\n#if DEBUG\n    [self store:book];\n#endif\n}\n"),
    ("powershell", "ps1", "", "",
        "<#\n.SYNOPSIS\nAdds a book.\n#>\nfunction NAME {\n    [CmdletBinding()]\n    param($Book)\n    Write-Verbose $Book\n}\n"),
    ("protobuf", "proto", "syntax = \"proto3\";\n\n", "", "// Adds a book.\nmessage NAME {\n  repeated string titles = 1;\n}\n"),
    ("hcl", "tf", "", "", "# Adds a book.\nresource \"shelf_book\" \"NAME\" {\n  title = var.title\n  text = <<-EOT\n}\nEOT\n}\n"),
    ("graphql", "graphql", "", "", "\"\"\"\nAdds a book.\n\"\"\"\ntype NAME {\n  id: ID!\n  title: String!\n  year: Int\n}\n"),
    ("css", "css", "", "", "/* Adds a book. */\nNAME,\n.other {\n  color: red;\n  margin: 0;\n}\n"),
];

const NAMES: [&str; 5] = ["first", "second", "third", "fourth", "fifth"];

fn file(start: &str, end: &str, definition: &str) -> String {
    format!("{start}{}{end}", NAMES.map(|name| definition.replace("NAME", name)).join("\n"))
}

fn find(name: &str, text: &str, parent: &Section) -> Vec<Section> {
    let within = |child: Section| {
        let label = label(text, &child);
        let is_named = label.role == Role::Named && label.names.iter().any(|known| known == name);
        if is_named { vec![child] } else { find(name, text, &child) }
    };
    children(text, parent).into_iter().flat_map(within).collect()
}

/// The language that is reported once the text is split.
fn language_of(text: &str, file_name: &str) -> Option<String> {
    let root = root(text, file_name);
    assert_eq!(root.format.kind, Kind::Code, "{text}");
    language(&children(text, &root)[0].format).map(str::to_owned)
}

fn counts(text: &str, file_name: &str) -> Option<String> {
    let root = root(text, file_name);
    digest(text, &root, &children(text, &root)).summary
}

#[test]
fn each_language_is_named_by_its_extension_or_its_signs_and_nothing_is_counted() {
    for (name, extension, start, end, definition) in SAMPLES {
        let text = file(start, end, definition);
        for file_name in [format!("shelf.{extension}"), String::new()] {
            assert_eq!(language_of(&text, &file_name).as_deref(), Some(name), "{file_name}");
            assert_eq!(counts(&text, &file_name), None, "{name}");
        }
    }
}

#[test]
fn a_block_is_found_by_name_with_its_comment_attributes_and_clauses() {
    for (name, extension, start, end, definition) in SAMPLES {
        for newline in ["\n", "\r\n"] {
            let text = format!("\u{feff}{}", file(start, end, definition).replace('\n', newline));
            let found = find("third", &text, &root(&text, &format!("shelf.{extension}")));
            let texts: Vec<_> = found.iter().map(|block| block.text(&text)).collect();
            assert_eq!(texts, [definition.replace("NAME", "third").replace('\n', newline)], "{name}");
            assert_eq!(label(&text, &found[0]).summary, "Adds a book.", "{name}");
        }
    }
}

#[test]
fn a_module_has_its_functions_under_it() {
    let (_, _, start, end, definition) = SAMPLES[0];
    insta::assert_snapshot!(tree(&file(start, end, definition), ""));
}

#[test]
fn a_guess_that_the_grammar_refutes_leaves_the_language_unnamed() {
    let like_rust =
        "pub fn NAME(books: List(Book)) -> Int {\n  use book <- each(books)\n  book |> store |> size\n}\n";
    let text = file("pub type Book {\n  Book(title: String)\n}\n\n", "", like_rust);
    assert_eq!(language_of(&text, ""), None);
    assert_eq!(find("third", &text, &root(&text, "")).len(), 1);
}

#[test]
fn named_blocks_in_an_unknown_language_are_code() {
    let text = file("", "", "procedure NAME(book) {\n    store(book);\n    wake(reader);\n}\n");
    assert_eq!(language_of(&text, ""), None);
    assert_eq!(find("third", &text, &root(&text, "")).len(), 1);
}

#[test]
fn definitions_are_not_counted_where_an_error_may_hide_one() {
    let whole = file("", "", "fn NAME() {\n    store();\n}\n");
    assert_eq!(counts(&whole, "a.rs").as_deref(), Some("5 functions"));
    assert_eq!(counts(&whole.replacen("}\n", "", 1), "a.rs"), None);
    assert_eq!(counts(&format!("{whole}fn cut(book: "), "a.rs"), None);
}

#[test]
fn an_extension_that_languages_share_needs_a_sign() {
    let (_, _, start, end, definition) = SAMPLES[12];
    assert_eq!(language_of(&file(start, end, definition), "Shelf.h").as_deref(), Some("objective-c"));
    assert_eq!(language(&root("function y = twice(x)\n  y = 2 .* x;\n", "twice.m").format), None);
    assert_eq!(language(&root("holds(shelf, X) :- book(X).\n", "shelf.pl").format), None);
}

#[test]
fn blocks_of_keys_and_values_are_not_yaml() {
    let rules = file("", "", ".NAME { color: red; margin: 0; }");
    assert_eq!(language_of(&rules, "").as_deref(), Some("css"));
    let schema = file("", "", "type NAME {\n  id: Int\n  title: String\n  year: Int\n}\n");
    assert_eq!(find("third", &schema, &root(&schema, "")).len(), 1);
}

#[test]
fn a_minified_style_sheet_is_split_at_its_rules() {
    let rules: String = (0..40).map(|n| format!(".c{n}{{margin:{n}px;content:\"}}\"}}")).collect();
    let text = format!("{rules}@media print{{.page{{color:red}}}}");
    assert_eq!(language_of(&text, "").as_deref(), Some("css"));
    assert_eq!(find(".c7", &text, &root(&text, ""))[0].text(&text), ".c7{margin:7px;content:\"}\"}");
    assert_eq!(find(".page", &text, &root(&text, "")).len(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn damaged_code_loses_nothing(
        sample in 0..SAMPLES.len(),
        edits in prop::collection::vec((0..1_000_usize, 0..40_usize, "[{}()'\"\\\\<@$#/*;é🙂\u{a0} \r\n-]{0,3}"), 1..8),
    ) {
        let (_, extension, start, end, definition) = SAMPLES[sample];
        let mut text = file(start, end, definition);
        for (at, length, replacement) in edits {
            let at = text.floor_char_boundary(at % text.len().max(1));
            text.replace_range(at..text.floor_char_boundary(at + length), &replacement);
        }
        assert_lossless(&text, &format!("a.{extension}"));
        assert_lossless(&text, "");
    }
}
