//! `{{foldout RESULT}}`: an argument that stands for a stored result, a section of it, or a jq answer.

use std::ops::Range;

use foldout_base::json::{Standard, skip_blank, string_end};
use foldout_detectors::{clip, one_line};
use foldout_mcp::{Message, json};
use foldout_stages::Error;
use foldout_stages::internal::jq_program;

use super::call::Call;
use super::context::Context;
use crate::folder::{Answer, Folder, Reader, Request};
use crate::journal::Destination;
use crate::platform::runtime::offload;
use crate::tools::read_section;

const OPENING: &str = "{{foldout ";
const CLOSING: &str = "}}";
/// How much of a reference an error repeats.
const QUOTED_BYTES: usize = 120;

/// Whether `call` is worth a closer look. Some encoders escape braces, so those are not looked for.
pub fn may_be_in(context: &Context, call: &Call) -> bool {
    context.app.config.references && call.asked.body().contains(OPENING.trim_start_matches('{'))
}

/// The request for the server, with each reference replaced. If one fails, the answer for the client.
pub async fn replace(context: &Context, call: &Call) -> Result<Message, Answer> {
    let replacing = Replacing {
        folder: context.folder(),
        reader: context.reader_of(call),
        server: context.server_label(&call.tool.server),
        tool: call.tool.own.clone(),
        max_bytes: context.app.config.limits.message_bytes,
        has_foldout_behind: context.session.catalog.is_ours_behind(read_section::NAME),
    };
    offload(replacing.apply(call.to_send())).await.flatten().map_err(|error| {
        context.folder().error(&context.reader_of(call), &format!("The tool was not run: {error:#}"))
    })
}

struct Replacing {
    folder: Folder,
    reader: Reader,
    server: String,
    tool: String,
    max_bytes: usize,
    /// A handle that is unknown here may be that of another foldout, which then replaces it.
    has_foldout_behind: bool,
}

impl Replacing {
    async fn apply(self, request: Message) -> anyhow::Result<Message> {
        let Some(arguments) = request.find(&["arguments"]) else { return Ok(request) };
        let mut replaced = String::new();
        let mut copied = 0;
        let mut passed = Vec::new();
        for (place, name, reference) in references(arguments) {
            let Some(text) = self.text_of(&reference).await? else { continue };
            replaced.push_str(&arguments[copied..place.start]);
            foldout_base::json::push_quoted(&text, &mut replaced);
            copied = place.end;
            anyhow::ensure!(
                request.as_str().len() - copied + replaced.len() <= self.max_bytes,
                "with {} the call is longer than limits.messageBytes ({} bytes). Pass a section, or less through jq.",
                reference.quoted,
                self.max_bytes
            );
            passed.push((reference, name, text.len()));
        }
        if passed.is_empty() {
            return Ok(request);
        }
        for (reference, argument, bytes) in passed {
            let destination =
                Destination { server: self.server.clone(), tool: self.tool.clone(), argument, bytes };
            self.folder.record_passing(&self.reader, &reference.result, &reference.request, destination);
        }
        replaced.push_str(&arguments[copied..]);
        Ok(request.with(&["arguments"], &replaced))
    }

    /// `None` if the reference is to stay as it is.
    async fn text_of(&self, reference: &Reference) -> anyhow::Result<Option<String>> {
        let Reference { quoted, result, request } = reference;
        let whole = match self.folder.preview(&self.reader, result, request).await {
            Ok(whole) => whole,
            Err(Error::UnknownResult(_)) if self.has_foldout_behind => return Ok(None),
            Err(error) => anyhow::bail!("{quoted} failed. {error}"),
        };
        anyhow::ensure!(
            whole.header_value("view") != Some("results"),
            "{quoted} names several results. Give one, or join them with jq."
        );
        // Nobody would see a note, so nothing less than was asked for is passed on.
        if let Some(caveat) = whole.caveat {
            anyhow::bail!(
                "{quoted} would pass on only a part. {caveat} Name the sound sections, or L1- for its lines: \
                {OPENING}{result} SECTION jq PROGRAM{CLOSING}."
            );
        }
        Ok(Some(whole.reply.body))
    }
}

struct Reference {
    /// For errors.
    quoted: String,
    result: String,
    request: Request,
}

impl Reference {
    /// `None` unless all of `text` is one reference. A template with several is someone's content.
    fn parse(text: &str) -> Option<Self> {
        let inside = text.strip_prefix(OPENING)?.strip_suffix(CLOSING)?;
        let (result, rest) = first_word(inside);
        let (section, jq) = section_and_program(rest);
        let is_closed_early = result.contains(CLOSING) || section.contains(CLOSING);
        if result.is_empty() || is_closed_early || inside.contains(OPENING) {
            return None;
        }
        let request = Request {
            section: Some(section.to_owned()).filter(|section| !section.is_empty()),
            jq: jq.map(str::to_owned),
            all: true,
            raw: true,
            ..Request::default()
        };
        Some(Self { quoted: clip(&one_line(text), QUOTED_BYTES).into(), result: result.to_owned(), request })
    }
}

/// A program may follow an id, a pointer or lines. After other words, `jq` is part of a heading.
fn section_and_program(text: &str) -> (&str, Option<&str>) {
    if let Some(program) = jq_program(text) {
        return ("", Some(program));
    }
    let (first, rest) = first_word(text);
    let is_address =
        first.trim_start_matches('L').starts_with(|c: char| c.is_ascii_digit() || "/#-".contains(c));
    jq_program(rest).filter(|_| is_address).map_or((text, None), |program| (first, Some(program)))
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(first, rest)| (first, rest.trim_start()))
}

/// Each string value in `arguments` that is a reference: where it is, and the last key before it.
fn references(arguments: &str) -> Vec<(Range<usize>, String, Reference)> {
    let bytes = arguments.as_bytes();
    let mut found = Vec::new();
    let mut key = "";
    let mut at = 0;
    while let Some(start) = arguments[at..].find('"').map(|offset| at + offset)
        && let Some(end) = string_end(bytes, start + 1, b'"')
    {
        let string = &arguments[start..end];
        if bytes.get(skip_blank::<Standard>(bytes, end)) == Some(&b':') {
            key = string;
        } else if string[1..].starts_with(['{', '\\'])
            && let Some(reference) = json::text(string).and_then(|text| Reference::parse(&text))
        {
            found.push((start..end, json::text(key).unwrap_or_default().into_owned(), reference));
        }
        at = end;
    }
    found
}
