//! The languages that are parsed. To add one, add a row here and a file to `queries/`.
//!
//! A query is tried on one node at a time, and the first pattern that matches decides what the node is:
//!
//! | Capture | The node is |
//! |---|---|
//! | `@import`, `@attribute` | just that |
//! | `@wrapper` | looked through, and the variables inside it are not local |
//! | `@class`, `@interface`, `@impl`, `@trait`, `@module`, `@block`, `@group` | a definition with members |
//! | `@variable`, `@constant`, `@field` | a definition, unless it is local |
//! | any other noun | a definition |
//!
//! `@name`, `@body`, `@doc` and `@owner` mark the parts of a definition; the first two default to the fields
//! of those names. A node that matches nothing is looked through.

use std::sync::OnceLock;

use tree_sitter::Query;
use tree_sitter_language::LanguageFn;

use super::other_languages::{OTHER_LANGUAGES, UNKNOWN};
use super::top_level::Lexicon;

pub struct Language {
    pub name: &'static str,
    /// Extensions, fence tags, whole file names and interpreters, in lower case.
    pub aliases: &'static [&'static str],
    /// Lists of lines typical of it, without their indentation. `*` is any text. Capitals match either case.
    pub clues: &'static [&'static [&'static str]],
    /// Lines that set it apart, for a language that no parse can confirm.
    pub signs: &'static [&'static str],
    pub parsing: Parsing,
}

pub enum Parsing {
    Grammar(Grammar),
    /// A grammar that must not see bare preprocessor macros.
    GrammarWithMacros(Grammar),
    /// No one grammar copes with SQL's dialects, so its statements are found by their delimiters.
    Sql,
    /// Blocks are found by their indentation.
    Blocks(&'static Lexicon),
    Css,
}

pub struct Grammar {
    pub language: LanguageFn,
    pub patterns: &'static str,
    /// Compiled at first use, which takes up to 50 ms.
    pub query: OnceLock<Result<Query, String>>,
}

impl Language {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        LANGUAGES.iter().chain(&OTHER_LANGUAGES).chain([&UNKNOWN])
    }

    /// A name that is not in the tables stands for an unknown language.
    pub fn named(name: &str) -> &'static Self {
        Self::all().find(|language| language.name == name).unwrap_or(&UNKNOWN)
    }

    pub fn by_alias(alias: &str) -> Option<&'static Self> {
        Self::all()
            .filter(|language| !language.name.is_empty())
            .find(|language| language.name == alias || language.aliases.contains(&alias))
    }

    pub fn grammar(&self) -> Option<&Grammar> {
        match &self.parsing {
            Parsing::Grammar(grammar) | Parsing::GrammarWithMacros(grammar) => Some(grammar),
            _ => None,
        }
    }

    /// What the grammar must see before `text`: without its tag, a fragment of PHP is all HTML.
    pub fn preamble_for(&self, text: &str) -> &'static str {
        let is_inside_tag = || text.find("<?").is_none_or(|open| text[..open].contains("?>"));
        if self.name == "php" && is_inside_tag() { "<?php\n" } else { "" }
    }
}

macro_rules! grammar {
    ($language:expr, $($query:literal),+) => {
        Grammar {
            language: $language,
            patterns: concat!($(include_str!(concat!("queries/", $query, ".scm"))),+),
            query: OnceLock::new(),
        }
    };
}

/// Where clues tie, the earlier row wins, so a language comes before those that extend it.
#[rustfmt::skip]
pub static LANGUAGES: [Language; 16] = [
    Language {
        name: "rust",
        aliases: &["rs"],
        clues: &[&[
            "fn *(*", "pub fn *", "pub(*) *", "async fn *", "pub async fn *", "impl *{", "impl<*", "use *::*",
            "pub use *", "#[*]", "#![*", "let mut *", "pub struct *", "pub enum *", "pub trait *", "mod *;",
            "pub mod *", "pub const *", "pub type *", "match *{", "*)?;", "pub *: *,", "*(&self*", "Ok(*)",
        ]],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_rust::LANGUAGE, "rust")),
    },
    Language {
        name: "python",
        aliases: &["py", "pyi", "pyw", "py3", "gyp", "bzl", "sconstruct"],
        clues: &[&[
            "def *(*:", "def *(self*", "async def *", "class *:", "from * import *", "elif *:", "else:", "try:",
            "except*:", "if *:", "for * in *:", "with *:", "self.* = *", "raise *(*", "return None", "pass",
            "def *: ...", ") -> *:*", "def *(",
        ]],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_python::LANGUAGE, "python")),
    },
    Language {
        name: "javascript",
        aliases: &["js", "mjs", "cjs", "jsx", "node", "nodejs"],
        clues: &[JAVASCRIPT, JSX],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_javascript::LANGUAGE, "javascript-fields", "javascript")),
    },
    Language {
        name: "typescript",
        aliases: &["ts", "mts", "cts", "deno", "bun", "ts-node"],
        clues: &[JAVASCRIPT, TYPESCRIPT],
        signs: &[],
        parsing: Parsing::Grammar(
            grammar!(tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "typescript", "javascript"),
        ),
    },
    Language {
        name: "tsx",
        aliases: &[],
        clues: &[JAVASCRIPT, TYPESCRIPT, JSX],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_typescript::LANGUAGE_TSX, "typescript", "javascript")),
    },
    Language {
        name: "go",
        aliases: &["golang"],
        clues: &[&[
            "func *(*) {", "func (*) *(*", "import (", "const (", "var (", "type * struct {",
            "type * interface {", "* := *", "if err != nil {", "defer *", "return *nil", "return *err",
            "package *", "func *) * {",
        ]],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_go::LANGUAGE, "go")),
    },
    Language {
        name: "java",
        aliases: &[],
        clues: &[JAVA_FAMILY, &[
            "package *;", "import java*;", "import *.*;", "@Override", "*private final *;", "*static final *",
            "*) throws *", "*String *;", "*(String *", "*boolean *(*", "public *(*) {", "*System.out.*",
        ]],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_java::LANGUAGE, "java")),
    },
    Language {
        name: "c",
        aliases: &["h"],
        clues: &[C],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_c::LANGUAGE, "c")),
    },
    Language {
        name: "cpp",
        aliases: &["c++", "cc", "cxx", "hpp", "hh", "hxx", "h++", "ipp", "tcc", "inl", "cu", "cuh", "ino"],
        clues: &[C, &[
            "template <*", "template<*", "namespace *{", "using namespace *", "*std::*;", "public:", "private:",
            "protected:", "virtual *", "class *;", "class * : public *", "* *::*(*) {", "* *::*(*)", "*nullptr*",
            "auto *;", "const *& *", "typename *", "*) const;", "*) const {",
        ]],
        signs: &[],
        parsing: Parsing::GrammarWithMacros(grammar!(tree_sitter_cpp::LANGUAGE, "cpp", "c")),
    },
    Language {
        name: "csharp",
        aliases: &["cs", "c#", "csx"],
        clues: &[JAVA_FAMILY, &[
            "using System*;", "using *.*;", "namespace *.*", "*{ get;*", "*private readonly * *;", "internal *",
            "*async Task*", "foreach (* in *", "public *(*)", "private *(*)", "public override *", "#region*",
            "*(string *", "var * = *;",
        ]],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_c_sharp::LANGUAGE, "csharp")),
    },
    Language {
        name: "ruby",
        aliases: &["rb", "rake", "gemspec", "ru", "gemfile", "rakefile", "podfile", "vagrantfile"],
        clues: &[RUBY],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_ruby::LANGUAGE, "ruby")),
    },
    Language {
        name: "php",
        aliases: &["phtml"],
        clues: &[&[
            "<?php*", "public function *", "private function *", "protected function *", "*static function *",
            "function *($*", "$* = *;", "*$this->*", "use *\\*;", "namespace *\\*;", "foreach ($*", "if (*$*{",
            "return $*;",
        ]],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_php::LANGUAGE_PHP, "php")),
    },
    Language {
        name: "kotlin",
        aliases: &["kt", "kts"],
        clues: &[&[
            "fun *(*", "* fun *(*", "val *", "private val *", "override *: *", "data class *", "companion object*",
            "import kotlin*", "import android*", "object *{", "*when (*{", "sealed class *", "var *: *",
            "package *.*", "internal *", "*)?.*",
        ]],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_kotlin_ng::LANGUAGE, "kotlin")),
    },
    Language {
        name: "swift",
        aliases: &[],
        clues: &[&[
            "import Foundation", "import UIKit", "import SwiftUI", "func *(*:*", "func *) -> *", "* func *(*",
            "guard *", "if let * = *{", "extension *{", "protocol *{", "*init(*) {", "var *: *", "public let *",
            "private let *", "public var *", "private var *", "case .*", "struct *: *{", "import XCTest",
            "func *() {", "func *throws*", "final class *: *{", "let * = *)",
        ]],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_swift::LANGUAGE, "swift")),
    },
    Language {
        name: "shell",
        aliases: &["sh", "bash", "zsh", "ksh", "dash", "bats", "bashrc", "zshrc", "bash_profile", "pkgbuild"],
        clues: &[&[
            "fi", "done", "esac", "*; then", "*; do", "if [*", "case * in", "*;;", "echo *", "local *", "set -*",
            "export *=*", "*=\"$*", "*=$(*", "exit *",
        ]],
        signs: &[],
        parsing: Parsing::Grammar(grammar!(tree_sitter_bash::LANGUAGE, "shell")),
    },
    Language {
        name: "sql",
        aliases: &["ddl", "psql", "pgsql", "plpgsql", "postgresql", "mysql", "plsql", "tsql"],
        clues: &[&[
            "CREATE TABLE *", "CREATE OR REPLACE *", "CREATE *INDEX *", "CREATE VIEW *", "CREATE FUNCTION *",
            "CREATE TRIGGER *", "ALTER TABLE *", "DROP * IF EXISTS *", "INSERT INTO *", "SELECT *", "WHERE *",
            "* NOT NULL,", "*PRIMARY KEY*", "GROUP BY *", "ORDER BY *", "*JOIN * ON *", "GRANT *;", "UPDATE * SET *",
            "ALTER FUNCTION *", "CREATE TYPE *", "RETURNS *", "LANGUAGE *;", "COMMENT ON *",
        ]],
        signs: &[],
        parsing: Parsing::Sql,
    },
];

#[rustfmt::skip]
const JAVASCRIPT: &[&str] = &[
    "function *(*{", "async function *", "*function (*{", "*function(*{", "const * = *", "var * = *;", "*) => *",
    "import * from '*", "import * from \"*", "export default *", "export const *", "export function *",
    "export class *", "export async *", "export {*", "*require(*", "module.exports*", "exports.*", "* === *",
    "* !== *", "console.*(*", "constructor(*", "});", "*use strict*", "this.* = *",
];

const JSX: &[&str] = &["</*>", "*className=*", "<*={*"];

#[rustfmt::skip]
const TYPESCRIPT: &[&str] = &[
    "interface *{", "export interface *", "export type *", "export enum *", "type * = *;", "declare *",
    "export declare *", "import type *", "*: string*", "*: number*", "*: boolean*", "*): void*", "*): Promise<*",
    "readonly *: *", "*?: *;", "private *: *;",
];

#[rustfmt::skip]
pub const JAVA_FAMILY: &[&str] = &[
    "public *class *", "public interface *", "public enum *", "public static *(*", "public void *", "private * *;",
    "throw new *Exception(*",
];

#[rustfmt::skip]
pub const C: &[&str] = &[
    "#include *", "#define *", "#ifndef *", "#ifdef *", "#endif*", "#pragma *", "typedef *", "static *(*",
    "struct *;", "void *(*", "int *(*", "int *;", "char *;", "unsigned *", "const char *", "*sizeof(*", "*NULL*;",
    "*->*;", "extern *", "static const *",
];

#[rustfmt::skip]
pub const RUBY: &[&str] = &[
    "end", "def self.*", "def *)", "require '*", "require \"*", "require_relative *", "module *",
    "class * < *", "* do", "* do |*|", "attr_* :*", "elsif *", "unless *", "@* = *", "private", "puts *",
    "assert_* *",
];
