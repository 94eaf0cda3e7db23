//! From what a server sent to an answer that can be used.

use serde_json::Value;

use super::{ChatError, Completion, Prompt};

/// The tags in which models reason, where the server does not take the reasoning out.
const REASONING_TAGS: [(&str, &str); 3] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("[THINK]", "[/THINK]")];

/// No context is this small. Lower counts come from servers that count only what they had not cached.
const SMALLEST_CONTEXT_TOKENS: u64 = 256;

/// What a provider's response says, in common terms.
#[derive(Default)]
pub(super) struct Reply {
    pub text: String,
    pub model: Option<String>,
    /// The server reports reasoning apart from the text.
    pub reasoned: bool,
    /// The server's reason for stopping before the end.
    pub cut_off: Option<String>,
    pub prompt_tokens: Option<u64>,
}

impl Reply {
    /// Whether reasoning used up the cap. Some servers hide the reasoning, and send only an empty text.
    pub fn ran_out_reasoning(&self) -> bool {
        let is_at_cap = matches!(self.cut_off.as_deref(), Some("length" | "max_tokens"));
        is_at_cap && (self.has_reasoning() || self.text.trim().is_empty())
    }

    fn has_reasoning(&self) -> bool {
        self.reasoned || without_reasoning(&self.text).len() < self.text.trim().len()
    }

    pub fn into_completion(self, prompt: &Prompt, model: &str) -> Result<Completion, ChatError> {
        if let Some(read) = self.prompt_tokens
            && (SMALLEST_CONTEXT_TOKENS..fewest_tokens(&prompt.user)).contains(&read)
        {
            return Err(ChatError::ContextOverflow(format!("the server read only {read} tokens of it")));
        }
        let answer = without_reasoning(&self.text);
        if self.ran_out_reasoning() || (self.has_reasoning() && answer.is_empty()) {
            return Err(ChatError::OnlyReasoning);
        }
        match self.cut_off {
            Some(reason) => Err(ChatError::CutOff(reason)),
            None if answer.is_empty() => Err(ChatError::Empty),
            None => Ok(Completion {
                text: answer.to_owned(),
                model: self.model.filter(|name| !name.is_empty()).unwrap_or_else(|| model.to_owned()),
            }),
        }
    }
}

/// The text of `content`, which is a string or a list of typed blocks, and whether any block is reasoning.
pub(super) fn text_of(content: &Value) -> (String, bool) {
    let Some(blocks) = content.as_array() else {
        return (content.as_str().unwrap_or_default().to_owned(), false);
    };
    let text =
        blocks.iter().filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str());
    let is_reasoning = |block: &Value| block["type"].as_str().is_some_and(|kind| kind.ends_with("thinking"));
    (text.collect(), blocks.iter().any(is_reasoning))
}

/// The opening tag may be missing, since chat templates put it in the prompt. So may the closing one.
fn without_reasoning(text: &str) -> &str {
    REASONING_TAGS.iter().fold(text.trim(), |text, (open, close)| {
        let after = text.rsplit_once(close).map_or(text, |(_, after)| after);
        after.split_once(open).map_or(after, |(before, _)| before).trim()
    })
}

/// A count that no tokenizer gets under.
fn fewest_tokens(text: &str) -> u64 {
    let words = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count();
    let letters = text.chars().filter(|c| c.is_alphanumeric()).count();
    (words * 9 / 10).max(letters / 8) as u64
}
