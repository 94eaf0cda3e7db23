//! `read_section`. Its arguments are also those of `foldout read` and of the inspector's route.

use std::sync::LazyLock;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::Parameters;
use super::tool::{Context, Output, Tool};
use crate::folder::{Folder, Reader, Request, Shown};

pub const NAME: &str = "read_section";
const DESCRIPTION: &str = "Read more of a long result that came as [foldout result=…], without re-running the tool. \
    Use search to find a fact, jq to count, filter or pick fields. \
    Save this call: when you know what you are after, give it as `find` to any tool that has that.";
const REFERENCES: &str = " To pass a result to any tool unread, give as a whole argument {{foldout HANDLE}}, \
    {{foldout HANDLE SECTION}} or {{foldout HANDLE jq PROGRAM}}.";

pub static PARAMETERS: LazyLock<Parameters<ReadArguments>> = LazyLock::new(Parameters::default);

// A field's doc comment is its help in the shell. Its `description` is what an agent reads, and the whole
// tool must stay within 320 tokens.
#[derive(Deserialize, JsonSchema, clap::Args)]
pub struct ReadArguments {
    /// The handle from the header of an outline; several, with commas; or '*' for the recent ones
    #[schemars(
        description = "Handle from the header; several (a,b: jq gets an array); * lists or searches all"
    )]
    pub result: String,
    /// An id, lines such as L120-180, a JSON Pointer, a name, or `raw` [default: the top]
    #[schemars(
        description = "Ids (3.2, 3.1-40, 1,4), lines (L10-50), JSON Pointer, heading or symbol name, or raw for all"
    )]
    section: Option<String>,
    /// Words, "a phrase" or /regex/; several, one a line
    #[arg(long, allow_hyphen_values = true)]
    #[schemars(description = "Words, \"a phrase\" or /regex/i; several, one a line")]
    search: Option<String>,
    /// A jq program over the section's data
    #[arg(long, allow_hyphen_values = true, value_name = "PROGRAM")]
    #[schemars(description = "jq program; a table is an array of objects, text of lines; xml parses XML")]
    jq: Option<String>,
    /// The page, from 1
    #[arg(long, value_name = "N")]
    #[schemars(description = "")]
    page: Option<usize>,
    /// The limit for this reply, 500 to 200000
    #[arg(long, value_name = "N")]
    #[schemars(description = "500-200000")]
    max_bytes: Option<usize>,
    /// Write the whole text, section or jq answer to a file, and print its path
    #[arg(long, conflicts_with_all = ["page", "max_bytes", "all"])]
    #[serde(default)]
    #[schemars(description = "Save it all; gives a path")]
    to_file: bool,
    /// Print jq's strings without quotes, as jq -r does
    #[arg(short, long = "raw-output", requires = "jq")]
    #[serde(skip)]
    raw: bool,
    /// Print the whole body and no header, for pipes
    #[arg(long, conflicts_with_all = ["page", "max_bytes"])]
    #[serde(skip)]
    pub all: bool,
}

impl ReadArguments {
    pub fn request(&self) -> Request {
        Request {
            section: self.section.clone(),
            search: self.search.clone(),
            jq: self.jq.clone(),
            page: self.page,
            max_bytes: self.max_bytes,
            all: self.all,
            raw: self.raw,
            ..Request::default()
        }
    }

    pub async fn read(&self, folder: &Folder, reader: &Reader) -> anyhow::Result<Shown> {
        if self.to_file {
            return folder.write_file(reader, &self.result, &self.request()).await;
        }
        Ok(folder.read(reader, &self.result, &self.request()).await?)
    }
}

pub struct ReadSection {
    description: String,
}

impl ReadSection {
    /// An agent learns of references only from here, so they are described unless they are turned off.
    pub fn new(has_references: bool) -> Self {
        Self { description: [DESCRIPTION, if has_references { REFERENCES } else { "" }].concat() }
    }
}

#[async_trait]
impl Tool for ReadSection {
    fn name(&self) -> &str {
        NAME
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn input_schema(&self) -> Value {
        PARAMETERS.schema()
    }

    fn annotations(&self) -> Value {
        json!({"readOnlyHint": true, "openWorldHint": false})
    }

    /// A stored result must be readable while its server is down.
    fn recognizes(&self, arguments: &str) -> bool {
        foldout_mcp::json::find(arguments, &["result"]).is_some()
    }

    async fn call(&self, arguments: Map<String, Value>, context: &Context) -> anyhow::Result<Output> {
        let arguments = PARAMETERS.parse(NAME, &arguments)?;
        Ok(Output::Final(arguments.read(&context.folder, &context.reader).await?.into()))
    }
}
