//! Whole tasks with the official filesystem and SQLite servers, and what they cost the agent.

use std::fs;

use foldout_test_support::{Client, Reply, Sandbox, official, sandbox};
use serde_json::{Value, json};

const MOST_BYTES_SEEN: usize = 2_000;
const ORDERS: usize = 3_329;
const CUSTOMERS: usize = 900;

/// Has each server behind a foldout process of its own, and counts what it is shown.
struct Agent {
    files: Client,
    sql: Client,
    bytes_seen: usize,
}

impl Agent {
    fn new(sandbox: &Sandbox) -> Self {
        let script = official::node_server("filesystem").display().to_string();
        let files = ["node".to_owned(), script, sandbox.files().display().to_string()];
        let sql = [official::sqlite_server().display().to_string(), "--db-path=shop.db".to_owned()];
        let [files, sql] = [&files[..], &sql].map(|server| {
            let mut client = sandbox.start_wrap(&[], server);
            let mut hello = foldout_test_support::hello("tests");
            hello["capabilities"] = json!({});
            client.initialize_with(hello);
            client
        });
        Self { files, sql, bytes_seen: 0 }
    }

    fn with_shop(sandbox: &Sandbox) -> Self {
        let mut agent = Self::new(sandbox);
        for (table, count, columns) in [
            ("customers", CUSTOMERS, "'Shop \"' || id || '\", Ltd' AS name"),
            ("orders", ORDERS, "id % 900 + 1 AS customer, id * 3 AS cents"),
        ] {
            let ids =
                format!("WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT {count})");
            let query = format!("CREATE TABLE {table} AS {ids} SELECT id, {columns} FROM n");
            agent.sql.call("create_table", json!({"query": query}));
        }
        agent
    }

    fn see(&mut self, reply: Reply) -> Reply {
        assert!(!reply.is_error(), "{}", reply.text);
        self.bytes_seen += reply.text.len();
        assert!(self.bytes_seen < MOST_BYTES_SEEN, "{} bytes with {}", self.bytes_seen, reply.text);
        reply
    }

    fn files(&mut self, tool: &str, arguments: Value) -> Reply {
        let reply = self.files.call(tool, arguments);
        self.see(reply)
    }

    fn select_all(&mut self, table: &str) -> String {
        let reply = self.sql.call("read_query", json!({"query": format!("SELECT * FROM {table}")}));
        self.see(reply).handle().to_owned()
    }
}

#[test]
fn a_large_file_is_copied() {
    let sandbox = sandbox!();
    let line = |n| format!("2026-03-04T10:00:00Z INFO \"é\"\tserved request {n}\r\n");
    let text: String = (0..30_000).map(line).collect();
    let (original, copy) = (sandbox.put("app.log", &text), sandbox.files().join("copy.log"));
    let mut agent = Agent::new(&sandbox);
    let outline = agent.files("read_text_file", json!({"path": original}));
    agent.files(
        "write_file",
        json!({"path": copy, "content": format!("{{{{foldout {}}}}}", outline.handle())}),
    );
    assert!(fs::read_to_string(copy).unwrap() == text);
}

#[test]
fn a_query_is_exported_as_csv() {
    let sandbox = sandbox!();
    let mut agent = Agent::with_shop(&sandbox);
    let orders = agent.select_all("orders");
    let path = sandbox.files().join("orders.csv");
    let content = format!("{{{{foldout {orders} jq (.[0] | keys_unsorted), (.[] | map(.)) | @csv}}}}");
    agent.files("write_file", json!({"path": path, "content": content}));
    let rows: String = (1..=ORDERS).map(|id| format!("{id},{},{}\n", id % CUSTOMERS + 1, id * 3)).collect();
    assert!(fs::read_to_string(path).unwrap() == format!("\"id\",\"customer\",\"cents\"\n{rows}"));
}

#[test]
fn two_results_are_joined() {
    let sandbox = sandbox!();
    let mut agent = Agent::with_shop(&sandbox);
    let both = [agent.select_all("customers"), agent.select_all("orders")].join(",");
    let program = "INDEX(.[0][]; .id) as $customers | .[1] | group_by(.customer) \
        | map({name: $customers[.[0].customer | tostring].name, cents: map(.cents) | add}) | max_by(.cents)";
    let best = agent.files("read_section", json!({"result": both, "jq": program}));
    assert_eq!(best.json(), json!({"name": "Shop \"630\", Ltd", "cents": 3 * (629 + 1529 + 2429 + 3329)}));
}
