//! An MCP session, on stdio or over HTTP.

use foldout_test_support::{Client, HttpSession, HttpStream};
use serde_json::{Value, json};

pub trait Connection {
    /// The result of a request that must succeed.
    fn request(&mut self, method: &str, params: Value) -> Value;

    /// Sends a request whose reply is never read, and gives its id.
    fn begin(&mut self, method: &str, params: Value) -> u64;

    fn notify(&mut self, method: &str, params: Value);

    /// Makes a tool call that sets off the notification `method`, and gives that notification.
    fn notification_from(&mut self, call: Value, method: &str) -> Value;
}

impl Connection for Client {
    fn request(&mut self, method: &str, params: Value) -> Value {
        Client::request(self, method, params)
    }

    fn begin(&mut self, method: &str, params: Value) -> u64 {
        Client::begin(self, method, params)
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    fn notification_from(&mut self, call: Value, method: &str) -> Value {
        Client::request(self, "tools/call", call);
        self.receive(|message| message["method"] == method)
    }
}

pub struct Http {
    session: HttpSession,
    /// Kept open, so that only a notification can cancel them.
    unanswered: Vec<HttpStream>,
    last_id: u64,
}

impl Http {
    pub fn new(session: HttpSession) -> Self {
        // The session's own requests have the id 1.
        Self { session, unanswered: Vec::new(), last_id: 1 }
    }
}

impl Connection for Http {
    fn request(&mut self, method: &str, params: Value) -> Value {
        self.session.request(method, params)
    }

    fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.unanswered
            .push(self.session.post(json!({"id": self.last_id, "method": method, "params": params})));
        self.last_id
    }

    fn notify(&mut self, method: &str, params: Value) {
        assert_eq!(self.session.post(json!({"method": method, "params": params})).finish().status, 202);
    }

    fn notification_from(&mut self, call: Value, method: &str) -> Value {
        let mut listener = self.session.send("GET", "");
        assert_eq!(listener.head().status, 200);
        // The protocol allows it on the call's stream or on the session's.
        let response = self.session.begin("tools/call", call).finish();
        let events = response.body.lines().filter_map(|line| line.strip_prefix("data:"));
        let with_the_call = events.map(|data| serde_json::from_str::<Value>(data).unwrap());
        let on_the_session = std::iter::from_fn(|| listener.event());
        with_the_call.chain(on_the_session).find(|message| message["method"] == method).unwrap()
    }
}
