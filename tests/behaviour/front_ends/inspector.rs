//! The inspector's routes, which show a person what an agent of the same daemon was given.

use foldout_test_support::{Daemon, HttpResponse, Reply, wait_for};
use serde_json::{Value, json};
use url::form_urlencoded::Serializer;

use super::interface::{FrontEnd, as_text, failure};
use crate::fixture::{Fixture, SERVER};

pub struct Inspector {
    daemon: Daemon,
    fixture: Fixture,
}

pub fn inspector(fixture: &Fixture) -> Inspector {
    Inspector { daemon: fixture.sandbox.serve(), fixture: fixture.clone() }
}

impl Inspector {
    fn get(&self, route: &str, handle: &str, arguments: &Value) -> HttpResponse {
        let mut query = Serializer::new(String::new());
        query.append_pair("result", handle).extend_pairs(as_text(arguments));
        self.daemon.get(&format!("/ui/api/{route}?{}", query.finish()), Some(&self.daemon.token))
    }
}

impl FrontEnd for Inspector {
    fn fold(&mut self, text: &str) -> Reply {
        self.fixture.sandbox.put("result", text);
        let session = self.daemon.session(&format!("/mcp/{SERVER}"));
        let folded = session.call(self.tool_name(), json!({"path": "result"}));
        let shown = wait_for("the fold to be recorded", || {
            let shown = self.get("result", folded.handle(), &json!({})).json();
            (shown["recorded"] == true).then_some(shown)
        });
        Reply::from_text(shown["outline"].as_str().unwrap())
    }

    fn read(&mut self, handle: &str, arguments: Value) -> Reply {
        let response = self.get("read", handle, &arguments);
        if response.status != 200 {
            return failure(&response.body);
        }
        let reply = response.json();
        Reply::from_text(&format!(
            "{}\n{}",
            reply["header"].as_str().unwrap(),
            reply["body"].as_str().unwrap()
        ))
    }

    fn tool_name(&self) -> &str {
        "get"
    }
}
