//! How a client starts a server: what it passes on to it, and what it fills in in its entry.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

pub struct Start {
    pub inherited: Inherited,
    pub references: References,
    /// Whether a leading `~` in a command, an argument or `cwd` is the home directory.
    pub expands_tilde: bool,
    /// Whether it starts a server in the `cwd` of its entry.
    pub follows_cwd: bool,
    /// Keys for which it refuses the whole file, in an entry that has a command.
    pub refused_with_command: &'static [&'static str],
    /// The same in an entry that has a URL.
    pub refused_with_url: &'static [&'static str],
}

/// Which of a client's own variables a server gets.
#[derive(Clone, Copy)]
pub enum Inherited {
    All,
    /// All but those whose names have one of these words.
    AllBut(&'static [&'static str]),
    Only(&'static [&'static str]),
    /// These, and those that the entry names in `env_vars`.
    OnlyAndNamed(&'static [&'static str]),
}

/// How an entry refers to a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum References {
    None,
    /// `${NAME}` and `${NAME:-default}`. One that is not set stays as it is written.
    Braced,
    /// The same, and `$NAME`.
    Shell,
    /// `${env:NAME}`, `${workspaceFolder}`, `${input:id}` and the like.
    Editor,
    /// `{env:NAME}` and `{file:path}`.
    Tagged,
}

static SHELL: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\$\{(?<name>\w+)(?::-(?<default>[^}]*))?\}|\$(?<bare>\w+)"));
static EDITOR: LazyLock<Regex> = LazyLock::new(|| regex(r"\$\{(?<name>[^}]+)\}"));
static TAGGED: LazyLock<Regex> = LazyLock::new(|| regex(r"\{(?<name>(?:env|file):[^}]+)\}"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

impl Start {
    /// What most clients do.
    pub const USUAL: Self = Self {
        inherited: Inherited::All,
        references: References::None,
        expands_tilde: false,
        follows_cwd: true,
        refused_with_command: &[],
        refused_with_url: &[],
    };

    /// Whether a server gets the client's `variable`. `named` is its entry's `env_vars`.
    pub fn passes_on(&self, variable: &str, named: &[&str]) -> bool {
        // Windows spells some of these in any case.
        let is_in = |names: &[&str]| {
            names
                .iter()
                .any(|name| *name == variable || (cfg!(windows) && name.eq_ignore_ascii_case(variable)))
        };
        match self.inherited {
            Inherited::All => true,
            Inherited::AllBut(words) => !words.iter().any(|word| variable.to_uppercase().contains(word)),
            Inherited::Only(names) => is_in(names),
            Inherited::OnlyAndNamed(names) => is_in(names) || is_in(named),
        }
    }

    /// Whether the client fills in anything in `text`.
    pub fn has_reference(&self, text: &str) -> bool {
        self.pattern().is_some_and(|pattern| pattern.is_match(text))
    }

    /// A value of an entry as the client would fill it in, from this process's environment. `project` is
    /// the directory that the client works in. The error is a reference that only the client can fill in.
    pub fn expand(&self, text: &str, project: &Path) -> Result<String, String> {
        let Some(pattern) = self.pattern() else { return Ok(text.to_owned()) };
        let mut unknown = None;
        let filled = pattern.replace_all(text, |found: &Captures| {
            self.value_of(found, project).unwrap_or_else(|| unknown.insert(found[0].to_owned()).clone())
        });
        unknown.map_or_else(|| Ok(filled.into_owned()), Err)
    }

    /// Like [`Self::expand`], for a command, an argument or `cwd`.
    pub fn expand_path(&self, text: &str, project: &Path) -> Result<String, String> {
        let text = self.expand(text, project)?;
        Ok(if self.expands_tilde { with_home(&text) } else { text })
    }

    fn pattern(&self) -> Option<&'static Regex> {
        match self.references {
            References::None => None,
            References::Braced | References::Shell => Some(&SHELL),
            References::Editor => Some(&EDITOR),
            References::Tagged => Some(&TAGGED),
        }
    }

    fn value_of(&self, found: &Captures, project: &Path) -> Option<String> {
        let name = found.name("name").or(found.name("bare"))?.as_str();
        if matches!(self.references, References::Editor | References::Tagged) {
            return self.tagged_value(name, project);
        }
        let is_reference = self.references == References::Shell || found.name("bare").is_none();
        let default = found.name("default").map_or(&found[0], |default| default.as_str());
        Some(std::env::var(name).ok().filter(|_| is_reference).unwrap_or_else(|| default.to_owned()))
    }

    fn tagged_value(&self, name: &str, project: &Path) -> Option<String> {
        match name.split_once(':').unwrap_or((name, "")) {
            ("env", variable) => Some(std::env::var(variable).unwrap_or_default()),
            ("file", path) if self.references == References::Tagged => {
                Some(std::fs::read_to_string(project.join(with_home(path))).ok()?.trim().to_owned())
            }
            ("userHome", "") => Some(with_home("~")),
            ("workspaceFolder" | "workspaceRoot", "") => project.to_str().map(str::to_owned),
            ("workspaceFolderBasename", "") => project.file_name()?.to_str().map(str::to_owned),
            ("pathSeparator" | "/", "") => Some(std::path::MAIN_SEPARATOR.to_string()),
            _ => None,
        }
    }
}

/// `path`, with the home directory in place of a leading `~`.
fn with_home(path: &str) -> String {
    let rest = path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
    match (rest, etcetera::home_dir()) {
        (Some(rest), Ok(home)) => format!("{}{rest}", home.display()),
        _ => path.to_owned(),
    }
}
