//! Installs `foldout hook` in a client, with the permission that the agent needs to unfold its outlines.
//!
//! The hook gets no variables and no `--config`. It must use the store that `foldout read` finds in the
//! agent's shell, and both inherit the client's environment.

mod patterns;

use std::path::PathBuf;

use anyhow::ensure;
use serde_json::{Value, json};

use super::document::Addition;
use super::draft::Draft;
use super::edit::{self, Change, Edit};
use super::ledger::Ledger;
use super::places::{self, Place, Role};
use crate::clients::{Client, Hook, Registration, ShellPermission, UserFile};
use crate::install::launch::Launch;

const PLUGIN: &str = include_str!("plugin.js");
/// In the first line of each file that is foldout's own.
const SIGNATURE: &str = "Written by `foldout setup --hooks`.";
/// Above the rules that a client comes with, as its users' own are.
const POLICY_PRIORITY: i64 = 100;

pub struct Hooks<'a> {
    pub client: &'static Client,
    pub hook: &'static Hook,
    pub launch: &'a Launch,
    pub ledger: &'a Ledger,
}

impl Hooks<'_> {
    /// Whether this user has the client. `drafts` are the files of it that exist.
    pub fn is_client_found(&self, drafts: &[Draft]) -> anyhow::Result<bool> {
        let (file, steps_up) = match &self.hook.registration {
            Registration::Settings(file) => (file, 1),
            Registration::Plugin(file) => (file, 2),
        };
        let has_directory = self.place(file)?.file.ancestors().nth(steps_up).is_some_and(|it| it.is_dir());
        Ok(has_directory
            || drafts.iter().any(|draft| draft.place.project.is_none() && draft.place.role != Role::Managed))
    }

    /// Adds to the client's settings in `drafts`, and gives the changes to files that are foldout's own.
    pub fn install(&self, drafts: &mut Vec<Draft>) -> anyhow::Result<Vec<Change>> {
        if let Registration::Settings(file) = &self.hook.registration {
            let settings = self.draft_of(file, drafts)?;
            let mut wanted = Vec::from_iter(self.entry(settings)?);
            if let ShellPermission::Listed = self.hook.permission {
                let rule =
                    |command| Addition::item(&["permissions", "allow"], json!(format!("Bash({command}:*)")));
                wanted.extend(self.read_commands()?.into_iter().map(rule));
            }
            settings.set_hook(wanted);
        }
        if let ShellPermission::Pattern = self.hook.permission {
            let mut of_user = Vec::from_iter(drafts.iter_mut().filter(|draft| draft.place.project.is_none()));
            patterns::allow(&mut of_user, &self.read_commands()?);
        }
        self.own_files()?.into_iter().map(|(file, text)| self.write(file, text)).collect()
    }

    /// The reverse of [`install`](Self::install).
    pub fn remove(&self, drafts: &mut [Draft]) -> anyhow::Result<Vec<Change>> {
        for draft in drafts {
            draft.set_hook(Vec::new());
        }
        let mut changes = Vec::new();
        for (file, _) in self.own_files()? {
            let Some(before) = edit::read(&file)?.filter(|text| is_signed(text)) else { continue };
            let report = format!("{}: {}\n  is removed\n", self.client.title, file.display());
            changes
                .push(Change { report, edit: Some(Edit { file, before: Some(before), ..Edit::default() }) });
        }
        Ok(changes)
    }

    /// `None` if the user has added the hook by hand.
    fn entry(&self, settings: &mut Draft) -> anyhow::Result<Option<Addition>> {
        let runs_hook = |entry: &&Value| {
            let commands =
                entry["hooks"].as_array().into_iter().flatten().filter_map(|it| it["command"].as_str());
            let mut commands = commands.map(|command| command.replace(['\'', '"'], ""));
            commands.any(|it| it.ends_with("foldout hook") || it.ends_with("foldout.exe hook"))
        };
        let is_setups = |entry: &Value| settings.grants.iter().any(|grant| grant.addition.value == *entry);
        let entries = settings.settings["hooks"][self.hook.event].as_array().into_iter().flatten();
        if entries.filter(runs_hook).any(|entry| !is_setups(entry)) {
            settings.say("the hook: you have added it yourself");
            return Ok(None);
        }
        let command = format!("{} hook", self.launch.quoted_program()?);
        let entry =
            json!({"matcher": self.tools().join("|"), "hooks": [{"type": "command", "command": command}]});
        Ok(Some(Addition::item(&["hooks", self.hook.event], entry)))
    }

    /// Each with its text.
    fn own_files(&self) -> anyhow::Result<Vec<(PathBuf, String)>> {
        let mut files = Vec::new();
        if let Registration::Plugin(file) = &self.hook.registration {
            let text = PLUGIN
                .replacen(r#"TOOLS = ["bash"]"#, &format!("TOOLS = {}", json!(self.tools())), 1)
                .replacen(r#"PROGRAM = "foldout""#, &format!("PROGRAM = {}", json!(self.launch.program)), 1);
            files.push((self.place(file)?.file, text));
        }
        if let ShellPermission::Policy(file) = &self.hook.permission {
            let prefixes = toml_edit::Array::from_iter(self.read_commands()?);
            let text = format!(
                "# {SIGNATURE} `foldout setup --undo` removes it.\n[[rule]]\ntoolName = \"run_shell_command\"\n\
                 commandPrefix = {prefixes}\ndecision = \"allow\"\npriority = {POLICY_PRIORITY}\n"
            );
            files.push((self.place(file)?.file, text));
        }
        Ok(files)
    }

    fn write(&self, file: PathBuf, text: String) -> anyhow::Result<Change> {
        let before = edit::read(&file)?;
        ensure!(before.as_deref().is_none_or(is_signed), "{} is not foldout's; move it away", file.display());
        let heading = format!("{}: {}", self.client.title, file.display());
        if before.as_ref() == Some(&text) {
            return Ok(Change { report: format!("{heading}\n  is in place\n"), edit: None });
        }
        let what = if file.extension().is_some_and(|extension| extension == "js") {
            format!("a plugin that runs `{} hook`", self.launch.program)
        } else {
            "a rule that lets the agent run `foldout read`".to_owned()
        };
        // A backup beside it might be loaded as well.
        let edit =
            Edit { file, before, after: Some(text), has_foldout: true, is_shared: true, ..Edit::default() };
        Ok(Change { report: format!("{heading}\n  + {what}\n"), edit: Some(edit) })
    }

    /// The draft of `file`, which is made if there is no such file.
    fn draft_of<'d>(&self, file: &UserFile, drafts: &'d mut Vec<Draft>) -> anyhow::Result<&'d mut Draft> {
        let place = self.place(file)?;
        if let Some(at) = drafts.iter().position(|draft| draft.place.file == place.file) {
            return Ok(&mut drafts[at]);
        }
        Ok(drafts.push_mut(Draft::open_or_new(&place, self.ledger, self.launch)?))
    }

    fn place(&self, file: &UserFile) -> anyhow::Result<Place> {
        places::user_place(self.client, file)
    }

    fn tools(&self) -> Vec<&'static str> {
        self.hook.tools.iter().map(|tool| tool.name).collect()
    }

    /// An outline names the first, and the second too where the first is not on the agent's PATH.
    fn read_commands(&self) -> anyhow::Result<[String; 2]> {
        Ok(["foldout read".to_owned(), format!("{} read", self.launch.quoted_program()?)])
    }
}

fn is_signed(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.contains(SIGNATURE))
}
