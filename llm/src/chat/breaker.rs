//! Stops calls to an LLM that keeps failing, and tells how it is doing.

use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;

use super::ChatError;

/// Three outages in a row start a pause, and so do nine useless answers.
const STRIKE_LIMIT: u32 = 9;
const STRIKES_FOR_AN_OUTAGE: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// How an LLM has been doing in this process.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    /// Its base URL, without credentials.
    pub endpoint: String,
    /// The model asked for.
    pub model: String,
    /// How the latest calls went.
    pub state: HealthState,
    /// Calls that have ended.
    pub calls: u64,
    /// Those of them that gave no answer.
    pub failures: u64,
    /// Why the latest call failed, if it did.
    pub last_error: Option<String>,
}

/// How the latest calls to an LLM went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum HealthState {
    /// No call has ended yet.
    Untried,
    /// The latest call succeeded.
    Up,
    /// The latest call failed.
    Failing,
    /// So many failed that it is left alone for a while.
    Paused,
}

#[derive(Clone, Copy)]
struct Pause {
    until: Instant,
    length: Duration,
}

#[derive(Default)]
pub(super) struct Breaker {
    strikes: u32,
    pause: Option<Pause>,
    calls: u64,
    failures: u64,
    last_error: Option<ChatError>,
}

impl Breaker {
    /// Lets a call through. After a pause, a single one goes ahead, and only its success ends the pause.
    pub fn admit(&mut self) -> Result<(), ChatError> {
        let (Some(pause), Some(cause)) = (&mut self.pause, &self.last_error) else { return Ok(()) };
        let now = Instant::now();
        if now < pause.until {
            let seconds = (pause.until - now).as_secs() + 1;
            return Err(ChatError::NotAsked(format!("it is left alone for {seconds} s more, since {cause}")));
        }
        pause.length = (pause.length * 2).min(LONGEST_PAUSE);
        pause.until = now + pause.length;
        Ok(())
    }

    pub fn succeeded(&mut self) {
        if self.pause.is_some() {
            tracing::info!("the LLM answers again");
        }
        *self = Self { calls: self.calls + 1, failures: self.failures, ..Self::default() };
    }

    pub fn failed(&mut self, error: &ChatError) {
        self.calls += 1;
        self.failures += 1;
        if self.last_error.replace(error.clone()).is_none() {
            tracing::warn!("{error}");
        } else {
            tracing::debug!("{error}");
        }
        self.strikes = self.strikes.saturating_add(match error {
            // Its caller tries again with less.
            ChatError::ContextOverflow(_) => 0,
            _ if error.is_about_the_prompt() => 1,
            _ => STRIKES_FOR_AN_OUTAGE,
        });
        let earned = (self.strikes >= STRIKE_LIMIT).then_some(FIRST_PAUSE);
        let Some(length) = error.retry_after().max(earned) else { return };
        let length = length.clamp(Duration::from_secs(1), LONGEST_PAUSE);
        let until = Instant::now() + length;
        match &mut self.pause {
            Some(pause) => pause.until = pause.until.max(until),
            None => {
                tracing::warn!("the LLM is left alone for {} s, since {error}", length.as_secs());
                self.pause = Some(Pause { until, length });
            }
        }
    }

    pub fn health(&self, endpoint: String, model: String) -> Health {
        let state = match (self.pause, &self.last_error) {
            (Some(pause), _) if Instant::now() < pause.until => HealthState::Paused,
            (_, Some(_)) => HealthState::Failing,
            _ if self.calls == 0 => HealthState::Untried,
            _ => HealthState::Up,
        };
        let last_error = self.last_error.as_ref().map(ChatError::to_string);
        Health { endpoint, model, state, calls: self.calls, failures: self.failures, last_error }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    const OUTAGE: ChatError = ChatError::TimedOut(Duration::ZERO);

    fn after(count: usize, error: &ChatError) -> Breaker {
        let mut breaker = Breaker::default();
        for _ in 0..count {
            breaker.failed(error);
        }
        breaker
    }

    #[tokio::test(start_paused = true)]
    async fn a_pause_doubles_until_a_trial_succeeds() {
        let mut breaker = after(3, &OUTAGE);
        assert!(breaker.admit().is_err());
        advance(FIRST_PAUSE).await;
        assert!(breaker.admit().is_ok());
        assert!(breaker.admit().is_err(), "only one trial at a time");
        breaker.failed(&OUTAGE);
        advance(FIRST_PAUSE).await;
        assert!(breaker.admit().is_err());
        advance(FIRST_PAUSE).await;
        assert!(breaker.admit().is_ok());
        breaker.succeeded();
        assert!(breaker.admit().is_ok() && breaker.admit().is_ok());
    }

    #[tokio::test(start_paused = true)]
    async fn useless_answers_are_borne_longer_than_outages() {
        assert!(after(2, &OUTAGE).admit().is_ok());
        assert!(after(8, &ChatError::Empty).admit().is_ok());
        assert!(after(9, &ChatError::Empty).admit().is_err());
        assert!(after(99, &ChatError::ContextOverflow(String::new())).admit().is_ok());
    }
}
