//! The languages that have no grammar here, and are split at their blocks.
//!
//! A row's signs are lines that hardly any other language has. Without them, only a file name names it.

use super::languages::{C, JAVA_FAMILY, Language, Parsing, RUBY};
use super::top_level::Lexicon;

/// Extensions that other languages use too, so that the text must show a sign.
pub const SHARED_EXTENSIONS: [&str; 9] = ["m", "pl", "t", "d", "fs", "sc", "ml", "r", "sol"];

/// Code that no row explains. Its signs are of languages that would pass for SQL, Python, C or shell.
#[rustfmt::skip]
pub static UNKNOWN: Language = row("", &[], &ANY, &[
    "MATCH (*", "MERGE (*", "CREATE (*", "*)-[*]->(*", "run;", "quit;", "proc sql*;", "%macro *", "%let *",
    "@external", "@internal", "@view", "*: public(*)", "cdef *", "cimport *", "float4 *", "half4 *", "float2 *",
    ".PHONY:*", "all: *", "clean:", "ifeq (*", "RUN apt*", "COPY --from=*", "WORKDIR /*", "ENTRYPOINT [*",
]);

const fn row(
    name: &'static str,
    aliases: &'static [&'static str],
    lexicon: &'static Lexicon,
    signs: &'static [&'static str],
) -> Language {
    Language { name, aliases, clues: &[], signs, parsing: Parsing::Blocks(lexicon) }
}

/// A row for a language that has the clues of another, besides its own signs.
const fn kin(clues: &'static [&'static [&'static str]], mut language: Language) -> Language {
    language.clues = clues;
    language
}

#[rustfmt::skip]
pub static OTHER_LANGUAGES: [Language; 35] = [
    row("elixir", &["ex", "exs"], &HASH, &[
        "defmodule * do", "defp *", "def * do", "def *, do: *", "@moduledoc *", "@doc \"*", "@doc false", "@spec * :: *",
        "defmacro * do", "defstruct *", "@impl *", "test \"*\", %{*} do", "use ExUnit.Case*", "{:ok, *} ->*",
    ]),
    row("erlang", &["erl", "hrl", "escript"], &PERCENT, &[
        "-module(*).", "-export([*", "-spec *->*", "-record(*", "-define(*).", "-include*(*).", "end.",
    ]),
    row("scala", &["sc", "sbt"], &SLASHES, &[
        "*case class *(*", "case object *", "sealed trait *", "implicit def *", "implicit val *", "implicit class *",
        "import scala.*", "import *._", "import *.{*}", "override def *=*", "def *): * = {", "def *[*](*): * =*",
        "* match {", "import * => *}",
        "private[*] *", "object * extends *", "lazy val *", "def *: * =",
    ]),
    kin(&[JAVA_FAMILY], row("groovy", &["gradle", "gvy", "jenkinsfile"], &SLASHES, &[
        "import groovy.*", "def \"*\"() {", "*.each {*", "apply plugin: *", "@CompileStatic", "import spock.*",
        "println \"*", "def * = new *(*", "def * = [*", "static def *",
    ])),
    row("dart", &[], &SLASHES, &[
        "import 'package:*", "import 'dart:*", "@override", "part of *;", "part '*';", "*) async {", "factory *(*",
        "required this.*", "late final *;", "Widget build(*", "* get * => *;", "export 'src/*.dart'*",
    ]),
    row("lua", &["luajit", "rockspec"], &LUA, &[
        "local function *(*)", "local * = require*", "local * = {}", "if * ~= * then*", "for * in *pairs(*) do*",
        "*setmetatable(*", "if not * then return *end", "local *, * = *(*)",
    ]),
    row("perl", &["pl", "pm", "t", "psgi"], &PERL, &[
        "use strict;", "use warnings*;", "my $* = shift*;", "my (*) = @_;", "package *::*;", "my %*;", "my @*;",
        "* =~ s/*;", "my $* = $*->*;",
    ]),
    row("raku", &["rakumod", "perl6", "p6", "pm6"], &PERL, &[
        "use v6*;", "has $.*", "has $!*", "multi sub *", "multi method *", "unit module *;", "unit class *;",
    ]),
    row("haskell", &["hs", "runhaskell", "runghc"], &HASKELL, HASKELL_LINES),
    kin(&[HASKELL_LINES], row("purescript", &["purs"], &HASKELL, &[
        "import Prelude", "* :: forall *. *Effect*", "foreign import * :: *", "derive instance *", "import Effect*",
        "instance * :: * where",
    ])),
    row("elm", &[], &HASKELL, &["module * exposing*", "import * exposing (*", "type alias * ="]),
    row("zig", &["zon"], &SLASHES, &[
        "*const * = @import(*", "*const * = struct {", "*fn *) !* {", "test \"*\" {", "errdefer *", "*comptime *: type*",
        "try *.*(*);", "*: []const u8*",
    ]),
    row("r", &["rscript"], &HASH, &[
        "* <- function(*", "#' @param *", "#' @export", "library(*)", "* <- c(*", "*is.null(*", "*%>%", "* <- list(*",
    ]),
    row("julia", &["jl"], &JULIA, &[
        "function *(*::*)", "function *) where *", "mutable struct *", "abstract type * end", "*@inbounds *",
        "@testset *begin", "@test * == *",
        "struct * <: *", "function Base.*", "Base.*(*::*) = *", "*@inline function *",
    ]),
    row("solidity", &["sol"], &SLASHES, &[
        "pragma solidity *", "*contract * is *{", "mapping(* => *;", "*msg.sender*", "function *) * returns (*",
        "emit *(*);", "uint256 *;",
    ]),
    kin(&[C], row("objective-c", &["m", "objc", "objectivec", "obj-c"], &SLASHES, &[
        "#import <*", "#import \"*.h\"", "@interface * : *", "@interface * (*", "@implementation *", "@end", "@property *;",
        "@property(*;", "- (*)*", "+ (*)*", "@protocol *", "@class *;", "NS_ASSUME_NONNULL_*",
    ])),
    row("objective-c++", &["mm"], &SLASHES, &[]),
    row("powershell", &["ps1", "psm1", "psd1", "pwsh"], &POWERSHELL, &[
        "[CmdletBinding(*", "[Parameter(*", "Write-Host *", "Write-Verbose *", "Write-Error *", "Write-Output *",
        "*$* = Get-*", "*$* = New-Object *", "*if (*$* -eq *", "*if (-not *", "*| ForEach-Object *", "*| Where-Object *",
        "[string]*$*", "[switch]*$*", "function Get-*", "*$script:* = *", "*$global:* = *",
        "*| Should -*",
    ]),
    row("protobuf", &["proto"], &SLASHES, &[
        "syntax = \"proto*", "message * {", "repeated * = *;", "rpc *(*) returns*", "oneof * {", "option *_package = *;",
    ]),
    row("thrift", &[], &SLASHES, &["1: required *", "1: optional *", "2: optional *", "2: required *", "namespace java *"]),
    row("hcl", &["tf", "tfvars", "terraform", "nomad"], &HCL, &[
        "resource \"*\" \"*\" {*", "variable \"*\" {*", "output \"*\" {", "module \"*\" {", "data \"*\" \"*\" {*",
        "provider \"*\" {", "locals {", "terraform {", "* = var.*",
    ]),
    row("graphql", &["gql", "graphqls"], &HASH, &[
        "type Query *{", "type Mutation *{", "input * {", "scalar *", "*: ID!", "*: String!", "*: [*!]*", "*: Int!",
        "type * implements *{", "fragment * on * {", "query *($*{", "mutation *($*{", "*: Boolean!",
    ]),
    Language { name: "css", aliases: &[], clues: &[], signs: CSS, parsing: Parsing::Css },
    Language { name: "scss", aliases: &[], clues: &[CSS], parsing: Parsing::Css, signs: &[
        "@include *", "@mixin *", "$*: *;", "@use \"*", "@use '*", "@extend *;", "*: $*;",
    ] },
    Language { name: "less", aliases: &[], clues: &[CSS], parsing: Parsing::Css, signs: &["*: @*;", ".*();"] },
    row("clojure", &["clj", "cljs", "cljc"], &LISP, &["(ns *", "(defn *", "(defn- *", "(:require *"]),
    row("ocaml", &["ml", "mli"], &ML, &["module * = struct", "module type * = sig", "module * : sig", "let open * in"]),
    row("fsharp", &["fs", "fsx", "fsi", "f#"], &ML, &["open System*", "[<*>]", "member this.*=*", "static member *"]),
    row("nim", &["nims", "nimble"], &HASH, &["proc *(*) =", "proc *(*): * =", "proc *{.*.}*", "* = ref object*", "import std/*"]),
    kin(&[RUBY], row("crystal", &["cr"], &HASH, &[
        "def *(* : *)*", "def *) : *", "getter *", "property * : *", "@* : *", "def initialize(@*",
    ])),
    kin(&[C], row("d", &["di", "dlang"], &SLASHES, &["import std.*;", "import core.*;", "unittest", "unittest {", "*@safe*"])),
    row("haxe", &["hx"], &SLASHES, &["import haxe.*;", "*function *):Void*", "*var *:Int*;", "*var *:Float*;", "@:*"]),
    kin(&[JAVA_FAMILY], row("vala", &["vapi"], &SLASHES, &["using GLib;", "using Gtk;", "public signal *", "construct {", "[CCode *"])),
    kin(&[JAVA_FAMILY], row("apex", &[], &SLASHES, &["* with sharing class *", "@isTest*", "@IsTest*", "global *(*{", "*System.assert*", "System.debug(*"])),
    kin(&[C], row("glsl", &[], &SLASHES, &["#version *", "uniform *;", "varying *;", "vec3 * = *;", "vec2 * = *;", "gl_* = *"])),
];

#[rustfmt::skip]
const CSS: &[&str] = &[
    "color: *;", "display: *;", "margin*: *;", "padding*: *;", "font-*: *;", "background*: *;", "border*: *;",
    "@media *{", "position: *;", "width: *;", "--*: *;",
];

#[rustfmt::skip]
const HASKELL_LINES: &[&str] = &[
    "{-# *#-}", "import qualified *", "*deriving (*", "* :: *IO *", "import Data.* (*)", "instance * where",
    "module * where", "* :: * -> *",
];

const QUOTES: (&str, &str) = ("\"\"\"", "\"\"\"");
const STARS: (&str, &str) = ("/*", "*/");

const SLASHES: Lexicon = Lexicon {
    line_comments: &["//"],
    block_comments: &[STARS],
    long_strings: &[QUOTES, ("'''", "'''")],
    has_heredocs: false,
};
const HASH: Lexicon = Lexicon { line_comments: &["#"], block_comments: &[], ..SLASHES };
const HCL: Lexicon = Lexicon { line_comments: &["#", "//"], has_heredocs: true, ..SLASHES };
const JULIA: Lexicon = Lexicon { block_comments: &[("#=", "=#")], ..HASH };
const PERCENT: Lexicon = Lexicon { line_comments: &["%"], ..HASH };
const LISP: Lexicon = Lexicon { line_comments: &[";"], long_strings: &[], ..HASH };
const ML: Lexicon = Lexicon { block_comments: &[("(* ", "*)"), ("(**", "*)")], ..SLASHES };
const HASKELL: Lexicon = Lexicon {
    line_comments: &["--"],
    block_comments: &[("{- ", "-}"), ("{-|", "-}"), ("{-\n", "-}"), ("{-\r", "-}")],
    ..SLASHES
};
const LUA: Lexicon = Lexicon {
    line_comments: &["--"],
    block_comments: &[("--[[", "]]"), ("--[=[", "]=]"), ("--[==[", "]==]")],
    long_strings: &[("[[", "]]"), ("[=[", "]=]"), ("[==[", "]==]")],
    has_heredocs: false,
};
const PERL: Lexicon = Lexicon {
    line_comments: &["#"],
    block_comments: &[("=head", "\n=cut"), ("=pod", "\n=cut"), ("=item", "\n=cut"), ("=over", "\n=cut")],
    long_strings: &[],
    has_heredocs: true,
};
const POWERSHELL: Lexicon =
    Lexicon { block_comments: &[("<#", "#>")], long_strings: &[("@\"", "\n\"@"), ("@'", "\n'@")], ..HASH };

/// What most languages would take for a comment or a long string.
pub const ANY: Lexicon = Lexicon {
    line_comments: &["//", "# ", "##", "#!", "#\n", "#\r", "-- ", "---", ";; ", ";;;", "% ", "%%"],
    block_comments: &[STARS, ("(* ", "*)"), ("{- ", "-}"), ("<#", "#>")],
    has_heredocs: true,
    ..SLASHES
};
