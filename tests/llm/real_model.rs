//! A real model, served by llama.cpp. It is tiny, so these assert what foldout guarantees, and no wording.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use foldout_test_support::{Sandbox, http, sandbox, wait_for};
use serde_json::{Value, json};

use crate::{KEY, NARRATIVE, assert_nowhere, fold, warnings};

const GUIDE: &str = include_str!("model/guide.md");

struct LlamaServer {
    process: Child,
    address: SocketAddr,
}

impl LlamaServer {
    fn start() -> Self {
        let model = std::env::var("FOLDOUT_TEST_GGUF").expect("FOLDOUT_TEST_GGUF, which .ci/llm.sh sets");
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = Command::new("llama-server");
        command.args(["--model", &model, "--host", "127.0.0.1", "--port", &address.port().to_string()]);
        command.args(["--ctx-size", "2048", "--parallel", "1", "--threads", "1", "--api-key", KEY]);
        let server = Self { process: command.stderr(Stdio::null()).spawn().unwrap(), address };
        wait_for("llama-server", || {
            TcpStream::connect(address).ok()?;
            (http(address, "GET", "/health", &[], "").finish().status == 200).then_some(())
        });
        server
    }

    fn configure(&self, sandbox: &Sandbox, provider: &str, extra_body: Value) {
        let llm = json!({
            "provider": provider, "baseUrl": format!("http://{}/v1", self.address), "apiKey": KEY,
            "waitMs": 80_000, "concurrency": 1, "temperature": 0, "extraBody": extra_body,
        });
        sandbox.configure(json!({"maxReplyBytes": 3_000, "llm": llm}));
    }
}

impl Drop for LlamaServer {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs llama.cpp and a model: run .ci/llm.sh"]
fn a_real_model_summarises_and_narrates() {
    let (server, mut sandbox) = (LlamaServer::start(), sandbox!());
    sandbox.set_env("FOLDOUT_LOG", "info");
    sandbox.configure(json!({"maxReplyBytes": 3_000}));
    let extractive = fold(&sandbox, &mut sandbox.wrap(&[]), "guide.md", GUIDE);

    server.configure(&sandbox, "openai", json!({"cache_prompt": false, "stop": ["\n"]}));
    let mut client = sandbox.wrap(NARRATIVE);
    let outline = fold(&sandbox, &mut client, "guide.md", GUIDE);
    println!("{}\n{}", outline.text, sandbox.log());
    assert_ne!(outline.body(), extractive.body(), "no summary of the model's is shown");
    assert!(outline.body().contains("A captain MUST confirm each"));
    assert_eq!(client.whole(outline.handle()), GUIDE);
    client.close();

    // The grammar stops a model of this size from rambling on to the token limit.
    let one_sentence = json!({"grammar": r#"root ::= [A-Za-z ]{10,80} ".""#});
    let summarize = |sandbox: &Sandbox, flags: &[&str]| -> Value {
        let reply = sandbox.run(&[&["summarize", "--last"], flags].concat()).ok();
        println!("{reply}");
        serde_json::from_str(&reply).unwrap()
    };
    server.configure(&sandbox, "openai", one_sentence);
    assert!(summarize(&sandbox, &[])["narrative"].is_string());

    // llama.cpp speaks both APIs, so each provider meets a real overflow and a real cut-off.
    sandbox.set_env("ATRIB_SUMMARIZE_MAX_TOKENS", "1");
    for provider in ["openai", "anthropic"] {
        server.configure(&sandbox, provider, json!({}));
        let overflow = summarize(&sandbox, &["--focus", &"🦀".repeat(2_000)]);
        assert!(warnings(&overflow).contains("longer than the model's context"), "{provider}");
        assert!(warnings(&summarize(&sandbox, &[])).contains("cut off"), "{provider}");
    }
    assert_nowhere(&sandbox, KEY);
}
