//! Where a client needs other treatment than the rest, and what a request shows of who made it.

use foldout_mcp::Message;

use super::cut::Cut;

pub struct Quirks {
    /// How much of a result its model gets to see.
    pub shown_bytes: Option<usize>,
    /// Set if it shows only this much of a longer result, which it saves in a file.
    pub preview_bytes: Option<usize>,
    /// How much of a shell command's output its model gets to see, if not as much as of a result.
    pub command_bytes: Option<usize>,
    /// Set if it shows less to some models.
    pub other_models: Option<OtherModels>,
    /// Set if it calls tools from scripts, which parse their results.
    pub scripts: Option<Scripts>,
    /// Arguments that it adds to every tool for its own use.
    pub added_arguments: &'static [&'static str],
    /// The environment variable in which it names the current conversation.
    pub session_variable: Option<&'static str>,
    /// How much of a failed shell command's output it is sure to show, if that is little.
    pub failed_command_bytes: Option<usize>,
}

/// How a client treats the models that it does not know.
pub struct OtherModels {
    /// Where a call names its model.
    pub name_path: &'static [&'static str],
    /// How the names of those that it knows start, after any `provider/`.
    pub known: &'static [&'static str],
    pub shown_bytes: usize,
}

/// How a call from a script differs from a model's own.
pub struct Scripts {
    pub call_id_path: &'static [&'static str],
    pub call_id_prefix: &'static str,
}

impl Quirks {
    pub const NONE: Self = Self {
        shown_bytes: None,
        preview_bytes: None,
        command_bytes: None,
        other_models: None,
        scripts: None,
        added_arguments: &[],
        session_variable: None,
        failed_command_bytes: None,
    };

    /// Whether a script may have made `request`. A wrong guess would break it, so a model has to show itself.
    pub fn may_be_script(&self, request: &Message) -> bool {
        self.scripts.is_some() && self.is_script(request) != Some(false)
    }

    /// How much of the reply to `request` reaches whoever made it, if that is known to be limited.
    pub fn shown_bytes(&self, request: &Message) -> Option<usize> {
        if self.is_script(request) == Some(true) {
            return None;
        }
        self.shown_to_model_of(request)
    }

    /// What it would show its model of the result of `request`, without foldout.
    pub fn cut(&self, request: &Message) -> Cut {
        self.cut_at(self.shown_to_model_of(request))
    }

    /// What it would show its model of the output of a built-in tool, without foldout.
    pub fn command_cut(&self, has_failed: bool) -> Cut {
        match self.failed_command_bytes.filter(|_| has_failed) {
            Some(bytes) => Cut::at(bytes),
            None => self.cut_at(self.command_bytes.or(self.shown_bytes)),
        }
    }

    fn cut_at(&self, limit: Option<usize>) -> Cut {
        limit.map_or(Cut::ASSUMED, |limit| Cut {
            kept_bytes: self.preview_bytes.unwrap_or(limit),
            ..Cut::at(limit)
        })
    }

    fn shown_to_model_of(&self, request: &Message) -> Option<usize> {
        match &self.other_models {
            Some(others) if others.include_model_of(request) => Some(others.shown_bytes),
            _ => self.shown_bytes,
        }
    }

    /// `None` if `request` does not tell.
    fn is_script(&self, request: &Message) -> Option<bool> {
        let scripts = self.scripts.as_ref()?;
        Some(request.find_text(scripts.call_id_path)?.starts_with(scripts.call_id_prefix))
    }
}

impl OtherModels {
    fn include_model_of(&self, request: &Message) -> bool {
        let name = request.find_text(self.name_path).unwrap_or_default();
        let name = name.split_once('/').map_or(&*name, |(_provider, name)| name);
        !self.known.iter().any(|known| name.starts_with(known))
    }
}
