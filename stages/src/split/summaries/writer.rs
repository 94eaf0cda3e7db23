//! Gets one checked summary out of the model.

use foldout_detectors::internal::plain;
use foldout_detectors::{Section, clip, extract};
use foldout_llm::ChatError;
use futures_util::future::{BoxFuture, FutureExt, join};

use super::batch::Batch;
use super::check::checked;
use super::plan::{Input, Node, Piece, halves};
use super::prompt::{Material, prompt};

/// A text is halved at most this often when the context turns out smaller than the config says.
const MAX_HALVINGS: usize = 3;
/// One for each half, and one to merge them.
const CALLS_PER_HALVING: usize = 3;

/// Why there is no summary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Failure {
    /// The model answered, but not well. The summary above can do with an extract in its place.
    BadAnswer,
    /// The model could not be asked, so the summary above is not tried either.
    NoAnswer,
}

pub(super) type Outcome = Result<String, Failure>;

/// Summarises `node`, given the outcomes of its children in order. Uses up one call taken from the
/// batch's allowance beforehand, or gives it back.
pub(super) async fn write(batch: &Batch, node: &Node, children: Vec<Outcome>) -> Outcome {
    if children.contains(&Err(Failure::NoAnswer)) {
        batch.allowance.give_back();
        return Err(Failure::NoAnswer);
    }
    let pieces = match &node.input {
        Input::Text(text) => return ask(batch, Material::Text, &node.title, text, MAX_HALVINGS).await,
        Input::Summaries(pieces) => pieces,
    };
    let mut children = children.into_iter();
    let share = batch.sizes.prompt_bytes / pieces.len();
    let mut parts = Vec::new();
    for piece in pieces {
        let part = match piece {
            Piece::Verbatim(text) => text.clone(),
            Piece::Summary(child) => {
                let summary = children.next().and_then(Result::ok);
                let summary = summary.unwrap_or_else(|| stand_in(child, batch.sizes.summary_bytes));
                titled(if child.title == node.title { "" } else { &child.title }, ": ", &summary)
            }
        };
        parts.push(clip(&part, share).into_owned());
    }
    ask(batch, Material::Summaries, &node.title, &parts.join("\n\n"), MAX_HALVINGS).await
}

fn ask<'a>(
    batch: &'a Batch,
    material: Material,
    title: &'a str,
    text: &'a str,
    halvings: usize,
) -> BoxFuture<'a, Outcome> {
    async move {
        let has_title = text.lines().next().is_some_and(|line| line.contains(title));
        let source = titled(if has_title { "" } else { title }, "\n\n", text);
        match batch.chat.complete(&prompt(material, &source, batch.sizes.summary_tokens)).await {
            Ok(answer) => match checked(&answer.text, &source) {
                Ok(summary) => Ok(clip(&summary, batch.sizes.summary_bytes).into_owned()),
                Err(rejection) => {
                    tracing::info!("an LLM summary is replaced by an extract: {rejection}");
                    Err(Failure::BadAnswer)
                }
            },
            Err(ChatError::ContextOverflow(_)) if halvings > 0 && batch.allowance.take(CALLS_PER_HALVING) => {
                let (head, tail) = halves(text);
                let half = |text| ask(batch, material, title, text, halvings - 1);
                match join(half(head), half(tail)).await {
                    (Ok(head), Ok(tail)) => {
                        ask(batch, Material::Summaries, title, &format!("{head}\n\n{tail}"), 0).await
                    }
                    (Err(failure), _) | (_, Err(failure)) => {
                        batch.allowance.give_back();
                        Err(failure)
                    }
                }
            }
            Err(ChatError::NotAsked(_)) => {
                batch.allowance.give_back();
                Err(Failure::NoAnswer)
            }
            Err(error) if error.is_about_the_prompt() => Err(Failure::BadAnswer),
            Err(_) => Err(Failure::NoAnswer),
        }
    }
    .boxed()
}

fn titled(title: &str, separator: &str, text: &str) -> String {
    if title.is_empty() { text.to_owned() } else { format!("{title}{separator}{text}") }
}

/// An extract of the text below `node`.
fn stand_in(node: &Node, max_bytes: usize) -> String {
    match &node.input {
        Input::Text(text) => extract(text, &Section::new(0..text.len(), plain()), max_bytes),
        Input::Summaries(pieces) => {
            let share = max_bytes / pieces.len();
            let extracts = pieces.iter().map(|piece| match piece {
                Piece::Verbatim(text) => clip(text, share).into_owned(),
                Piece::Summary(child) => stand_in(child, share),
            });
            extracts.collect::<Vec<_>>().join(" ")
        }
    }
}
