//! Secrets in text and in arguments.

use foldout_base::mask::Mask;
use serde_json::{Value, json};

fn mask() -> Mask {
    Mask::new([("X_KEY", "planted-value"), ("PWD", "/home/work"), ("Authorization", "Bearer in-a-header")])
}

#[test]
fn secrets_in_text_are_hidden() {
    for (text, wanted) in [
        ("a planted-value, in-a-header", "a ***, ***"),
        ("curl -H 'Authorization: Bearer abc' x", "curl -H 'Authorization: ***' x"),
        ("postgres://app:p@ss@db/x", "postgres://app:***@db/x"),
        ("http://h/?q=1&access_token=abc&r=2", "http://h/?q=1&access_token=***&r=2"),
        ("DB_PASS='a b' STRIPE_KEY=c run --api-key d", "DB_PASS=*** STRIPE_KEY=*** run --api-key ***"),
        (r#"{"password": "a \" b", "n": 1}"#, r#"{"password": ***, "n": 1}"#),
        (r#"[1] client_secret — "abc""#, "[1] client_secret — ***"),
        ("use ghp_0123456789abcdefghij now", "use *** now"),
        ("-----BEGIN RSA PRIVATE KEY-----\ncut off", "***"),
    ] {
        assert_eq!(mask().text(text), wanted);
    }
}

#[test]
fn secrets_in_arguments_are_hidden_at_any_depth() {
    let arguments = |secret: Value| {
        json!({
            "db": {"credentials": secret},
            "headers": [{"name": "X-Api-Key", "value": secret}],
            "argv": ["--token", secret, "push"],
        })
    };
    let masked = mask().json(&arguments(json!({"any": 1})).to_string());
    assert_eq!(masked, arguments(json!("***")).to_string());
}

#[test]
fn ordinary_arguments_stay() {
    let arguments = json!({
        "path": "/home/work/task-0123456789abcdef", "key": "PROJ-1", "max_tokens": 5, "author": "é",
        "url": "http://127.0.0.1:80/a?b=c", "text": "Basic set-up: the token is in a file",
    });
    assert_eq!(mask().json(&arguments.to_string()), arguments.to_string());
}
