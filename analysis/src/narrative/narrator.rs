//! Selects records, and has an LLM tell their story.

use std::sync::Arc;
use std::time::Instant;

use foldout_cache::Store;
use foldout_llm::LlmConfig;

use super::endpoint::Endpoint;
use super::environment::Environment;
use super::reply::Narrative;
use super::request::Request;
use super::selection::Selection;
use super::{call_log, calls, citations, story};

/// Who asks for a narrative.
#[derive(Clone, Copy, Debug)]
pub struct Caller<'a> {
    /// Whose recorded calls to read.
    pub owner: &'a str,
    /// The context of the caller's session, for when neither request nor environment names one.
    pub session: Option<&'a str>,
    /// Whether the caller may read this machine's atrib mirror.
    pub reads_mirror: bool,
}

/// Tells the story of some records.
pub struct Narrator {
    store: Arc<dyn Store>,
    /// `Err` is the warning for the caller.
    llm: Result<LlmConfig, String>,
    environment: Environment,
}

impl Narrator {
    /// The `ATRIB_*` variables of `environment` outrank `llm`.
    pub fn new(store: Arc<dyn Store>, llm: LlmConfig, environment: Environment) -> Self {
        Self { store, llm: Ok(llm), environment }
    }

    /// For when the LLM that the user named cannot be used. No other is asked in its place.
    pub fn without_llm(self, warning: String) -> Self {
        Self { llm: Err(warning), ..self }
    }

    /// Never fails: whatever goes wrong is among the warnings.
    pub async fn summarize(&self, caller: Caller<'_>, request: &Request) -> Narrative {
        let started = Instant::now();
        let narrative = self.tell(caller, request).await;
        call_log::append(&self.environment, request, &narrative, started.elapsed()).await;
        narrative
    }

    /// The context of the call that was recorded last.
    pub async fn latest_context(&self, owner: &str) -> Option<String> {
        calls::latest_context(&*self.store, owner).await
    }

    /// The context that `request` names or, if it names no records either, the caller's own.
    fn context(&self, caller: Caller<'_>, request: &Request) -> Option<String> {
        if request.context_id.is_some() || !request.record_hashes.is_empty() {
            return request.context_id.clone();
        }
        self.environment.context_id().or(caller.session.map(str::to_owned))
    }

    async fn tell(&self, caller: Caller<'_>, request: &Request) -> Narrative {
        let context = self.context(caller, request);
        if context.is_none() && request.record_hashes.is_empty() {
            let warning =
                "nothing to summarize: give `context_id` or `record_hashes`, or set ATRIB_CONTEXT_ID";
            return Narrative::stopped(None, warning.into());
        }
        let llm = self.llm.clone();
        let endpoint =
            match llm.and_then(|llm| Endpoint::resolve(&self.environment, &llm, request.model.as_deref())) {
                Ok(endpoint) => endpoint,
                Err(warning) => return Narrative::stopped(None, warning),
            };
        let model = endpoint.config.model_name().to_owned();

        let mirror = self.environment.mirror().filter(|_| caller.reads_mirror);
        let mut selection = Selection::make(&*self.store, caller.owner, mirror, context, request).await;
        if selection.records.is_empty() {
            return Narrative::stopped(Some(model), selection.why_empty());
        }
        let story = story::ask(&endpoint, &selection.records, request.focus.as_deref()).await;
        selection.leave_out(story.omissions.records);
        let mut narrative = Narrative { model_used: Some(model), ..Narrative::about(&selection) };
        narrative.warnings.extend(story.omissions.warnings());
        match story.answer {
            Ok(completion) => {
                narrative.warnings.extend(citations::warning(&completion.text, &selection.records));
                narrative.narrative = Some(completion.text);
                narrative.model_used = Some(completion.model);
            }
            Err(cause) => narrative.warnings.push(format!("no narrative: {cause}")),
        }
        narrative
    }
}
