//! Asks the LLM for the story, within its context, and again if it needs other sizes.

use std::sync::{Arc, Mutex, PoisonError};

use foldout_llm::{ChatClient, ChatError, Completion, Lessons, LlmConfig, Prompt};

use super::endpoint::Endpoint;
use super::prompt::{self, Omissions, Question};
use super::record::Record;
use super::tokens::Counting;

/// Callers name any model they like, so only the latest few are remembered.
const REMEMBERED_MODELS: usize = 8;

/// What this process has learned of each model. A narrator lasts for a single request.
static LESSONS: Mutex<Vec<(String, Arc<Lessons>)>> = Mutex::new(Vec::new());

pub(super) struct Story {
    /// `Err` says why there is none.
    pub answer: Result<Completion, String>,
    /// What the last prompt lacked.
    pub omissions: Omissions,
}

impl Story {
    fn unasked(cause: impl ToString) -> Self {
        Self { answer: Err(cause.to_string()), omissions: Omissions::default() }
    }
}

/// A prompt that fits the context together with its answer.
struct Attempt {
    question: Question,
    answer_tokens: usize,
    counting: Counting,
}

pub(super) async fn ask(endpoint: &Endpoint, records: &[Record], focus: Option<&str>) -> Story {
    let lessons = lessons_of(&endpoint.config);
    // Its own client, so that it never queues behind the summaries of an outline.
    let chat = match ChatClient::new(&endpoint.config) {
        Ok(Some(chat)) => chat.with_lessons(lessons.clone()),
        Ok(None) => return Story::unasked("no LLM is named"),
        Err(error) => return Story::unasked(error),
    };
    let plan = |counting| Attempt::new(endpoint, &lessons, records, focus, counting);
    let Some(mut attempt) = plan(Counting::Cautious) else {
        let context = endpoint.context_tokens;
        return Story::unasked(format!("no record fits in {context} tokens; raise `llm.contextTokens`"));
    };
    loop {
        let answer = chat.complete_within(&attempt.prompt(endpoint), attempt.answer_tokens).await;
        let next = match &answer {
            Err(ChatError::OnlyReasoning) => {
                plan(attempt.counting).filter(|next| next.answer_tokens > attempt.answer_tokens)
            }
            Err(ChatError::ContextOverflow(_)) if attempt.counting == Counting::Cautious => {
                plan(Counting::Bytes).filter(|next| next.question.text != attempt.question.text)
            }
            _ => None,
        };
        match next {
            Some(next) => attempt = next,
            None => return attempt.into_story(endpoint, answer),
        }
    }
}

impl Attempt {
    fn new(
        endpoint: &Endpoint,
        lessons: &Lessons,
        records: &[Record],
        focus: Option<&str>,
        counting: Counting,
    ) -> Option<Self> {
        let context = endpoint.context_tokens;
        let wanted = endpoint.max_tokens.saturating_add(lessons.reasoning_tokens(&endpoint.config));
        let question = prompt::build(records, focus, context - wanted.min(context / 2), counting)?;
        // A context that is only assumed is no reason to cap the answer.
        let left = endpoint.config.context_tokens.map(|context| context.saturating_sub(question.tokens));
        Some(Self { answer_tokens: wanted.min(left.unwrap_or(usize::MAX)), question, counting })
    }

    fn prompt(&self, endpoint: &Endpoint) -> Prompt {
        Prompt {
            system: prompt::SYSTEM.to_owned(),
            user: self.question.text.clone(),
            max_tokens: endpoint.max_tokens.min(self.answer_tokens),
            retry: false,
        }
    }

    fn into_story(self, endpoint: &Endpoint, answer: Result<Completion, ChatError>) -> Story {
        let limits = match endpoint.config.context_tokens {
            Some(_) => "`llm.contextTokens` and ATRIB_SUMMARIZE_MAX_TOKENS",
            None => "ATRIB_SUMMARIZE_MAX_TOKENS",
        };
        let answer = answer.map_err(|error| match error {
            ChatError::OnlyReasoning => format!(
                "the LLM spent its {} tokens on reasoning; raise {limits}, or turn reasoning off",
                self.answer_tokens
            ),
            other => other.to_string(),
        });
        Story { answer, omissions: self.question.omissions }
    }
}

fn lessons_of(config: &LlmConfig) -> Arc<Lessons> {
    let model = format!("{} at {}", config.model_name(), config.url().unwrap_or_default());
    let mut known = LESSONS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, lessons)) = known.iter().find(|(name, _)| *name == model) {
        return lessons.clone();
    }
    let lessons = Arc::<Lessons>::default();
    known.insert(0, (model, lessons.clone()));
    known.truncate(REMEMBERED_MODELS);
    lessons
}
