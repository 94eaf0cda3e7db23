//! jq for strategies. They run on blocking threads, and send their programs to the future that waits
//! for them. So dropping that future stops the programs too.

use foldout_stages::Engine;
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

const CANCELLED: &str = "the analysis was cancelled";

struct Request {
    program: String,
    json: String,
    reply: oneshot::Sender<Result<String, String>>,
}

/// A strategy's end of the channel. The default one is not connected.
#[derive(Default)]
pub(super) struct JqClient(Option<mpsc::Sender<Request>>);

impl JqClient {
    /// A client, and the future that answers it. That ends when the client is dropped.
    pub fn connect(engine: &Engine, owner: &str) -> (Self, impl Future<Output = ()>) {
        let (sender, mut receiver) = mpsc::channel(1);
        let requests = stream::poll_fn(move |context| receiver.poll_recv(context));
        (Self(Some(sender)), requests.for_each_concurrent(None, |request| answer(engine, owner, request)))
    }

    /// The outputs of a program, which runs within the engine's limits. It blocks.
    pub fn run(&self, program: &str, json: String) -> Result<Vec<Value>, String> {
        let (reply, answered) = oneshot::channel();
        let request = Request { program: program.to_owned(), json, reply };
        self.0.as_ref().ok_or(CANCELLED)?.blocking_send(request).map_err(|_| CANCELLED)?;
        let output = answered.blocking_recv().map_err(|_| CANCELLED)??;
        let values: Result<_, _> = serde_json::Deserializer::from_str(&output).into_iter().collect();
        values.map_err(|cause| format!("jq gave something other than JSON: {cause}"))
    }
}

async fn answer(engine: &Engine, owner: &str, request: Request) {
    let output = engine.jq_for(owner, &request.program, request.json).await;
    // The strategy waits for this, unless it has panicked.
    let _ = request.reply.send(output.map_err(|cause| cause.to_string()));
}
