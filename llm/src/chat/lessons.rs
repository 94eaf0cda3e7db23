//! What a model's answers have shown about how to ask it.

use parking_lot::Mutex;

use super::{ChatError, LlmConfig, TokenLimitField};

/// The room for reasoning at each step, in units of `reasoningTokens`. Few steps, since each costs a call.
const STEPS: [usize; 3] = [0, 1, 4];
const LAST_STEP: usize = STEPS.len() - 1;

/// Kept from call to call, so that only the first is made twice.
#[doc(hidden)]
#[derive(Default)]
pub struct Lessons(Mutex<Learned>);

/// The lessons at one moment.
#[derive(Clone, Copy, Default)]
pub(super) struct Learned {
    refuses_max_tokens: bool,
    step: usize,
    /// The last step is more than the model or its context allows.
    refuses_last_step: bool,
}

impl Learned {
    pub fn field(self) -> Option<TokenLimitField> {
        self.refuses_max_tokens.then_some(TokenLimitField::MaxCompletionTokens)
    }

    pub fn reasoning_tokens(self, config: &LlmConfig) -> usize {
        config.reasoning_tokens.saturating_mul(STEPS[self.step])
    }
}

impl Lessons {
    /// What is added to the cap on an answer.
    pub fn reasoning_tokens(&self, config: &LlmConfig) -> usize {
        self.now().reasoning_tokens(config)
    }

    pub(super) fn now(&self) -> Learned {
        *self.0.lock()
    }

    /// A request that was fitted to `then` had too few tokens. Many such at once are a single lesson.
    pub(super) fn ran_out(&self, then: Learned) {
        let mut learned = self.0.lock();
        let highest = if learned.refuses_last_step { LAST_STEP - 1 } else { LAST_STEP };
        learned.step = learned.step.max(then.step + 1).min(highest);
    }

    /// A request that was fitted to `then`, and had its cap in `field`, was refused.
    pub(super) fn refused(&self, then: Learned, field: TokenLimitField, error: &ChatError) {
        let mut learned = self.0.lock();
        let message = match error {
            ChatError::Refused { status: 400 | 422, message, .. } | ChatError::ContextOverflow(message) => {
                message
            }
            _ => return,
        };
        if field == TokenLimitField::MaxTokens && message.contains("max_completion_tokens") {
            learned.refuses_max_tokens = true;
        }
        if then.step == LAST_STEP && message.contains("tokens") {
            learned.step = LAST_STEP - 1;
            learned.refuses_last_step = true;
        }
    }
}
