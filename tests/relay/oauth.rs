//! `foldout login`, and the tokens that it leaves, against a strict authorization server.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use foldout_test_support::{Client, RemoteServer, Sandbox, hello, http, sandbox};
use serde_json::{Value, json};

use crate::remote::{error_of_ping, wrap};

/// Only ever an id: neither foldout nor the fake server fetches it.
const DOCUMENT: &str = "https://client.invalid/foldout.json";

fn start(sandbox: &Sandbox, settings: Value) -> RemoteServer {
    let server = RemoteServer::start(sandbox, &["--http", "streamable", "--oauth"]);
    set(&server, settings);
    server
}

fn set(server: &RemoteServer, settings: Value) {
    assert_eq!(http(server.address, "POST", "/settings", &[], &settings.to_string()).finish().status, 200);
}

/// This parameter of each request for a code or a token.
fn sent(server: &RemoteServer, name: &str) -> Vec<Value> {
    let grants = http(server.address, "GET", "/grants", &[], "").finish().json();
    grants.as_array().unwrap().iter().map(|grant| grant[name].clone()).collect()
}

/// Runs a login command, plays the browser, and says whether it succeeded.
fn browse(sandbox: &Sandbox, mut command: Command) -> bool {
    let mut login = command.stdout(Stdio::piped()).stderr(sandbox.log_file()).spawn().unwrap();
    let visit = |url: &str| {
        let (address, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        http(address.parse().unwrap(), "GET", &format!("/{path}"), &[], "").finish()
    };
    let page = BufReader::new(login.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(visit(visit(&page).header("location").unwrap()).status, 200);
    login.wait().unwrap().success()
}

fn log_in(sandbox: &Sandbox, server: &RemoteServer, flags: &[&str]) {
    let command = sandbox.command(&[&["login", &server.url(), "--no-browser"], flags].concat());
    assert!(browse(sandbox, command), "{}", sandbox.log());
}

fn session(sandbox: &Sandbox, server: &RemoteServer) -> Client {
    let mut client = wrap(sandbox, server, &[]);
    client.initialize();
    client
}

/// Gives the command that `error` names to a shell, as a user would.
fn follow_advice(sandbox: &Sandbox, error: &str) {
    let arguments = error.split('`').find_map(|part| part.strip_prefix("foldout login ")).expect(error);
    let mut shell = sandbox.program("sh");
    shell.current_dir(sandbox.files()).arg("-c");
    shell.arg(format!("\"$0\" login {arguments} --no-browser")).arg(sandbox.binary());
    assert!(browse(sandbox, shell), "{}", sandbox.log());
}

#[test]
fn a_login_is_used_at_once_and_its_token_is_refreshed() {
    let mut sandbox = sandbox!();
    sandbox.set_env("RUST_LOG", "trace");
    let server = start(&sandbox, json!({}));
    let mut client = wrap(&sandbox, &server, &[]);
    let id = client.begin("initialize", hello("tests"));
    assert!(client.finish(id)["error"].to_string().contains(&format!("foldout login {}", server.url())));

    log_in(&sandbox, &server, &[]);
    client.initialize();
    let mut other = session(&sandbox, &server);
    for _ in 0..2 {
        client.request("ping", json!({}));
        other.request("ping", json!({}));
        server.control("/revoke");
        let calls = [&mut client, &mut other].map(|client| (client.begin("ping", json!({})), client));
        for (id, client) in calls {
            assert_eq!(client.finish(id)["result"], json!({}));
        }
    }
    assert_eq!(server.requests().pop().unwrap()["authorization"], "Bearer planted-access-3");
    assert!(!sandbox.log().contains("planted"));
    for file in std::fs::read_dir(sandbox.home().join("oauth")).unwrap() {
        assert_eq!(file.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_refresh_sends_the_resource_of_the_login_whatever_the_server_names_by_then() {
    let sandbox = sandbox!();
    let server = start(&sandbox, json!({"resource_path": ""}));
    log_in(&sandbox, &server, &[]);
    set(&server, json!({"resource_path": "/mcp"}));
    server.control("/revoke");
    session(&sandbox, &server);
    assert_eq!(sent(&server, "resource"), vec![json!(format!("http://{}", server.address)); 3]);
}

#[test]
fn a_token_file_of_the_first_release_is_refreshed_and_learns_its_resource() {
    let sandbox = sandbox!();
    let server = start(&sandbox, json!({"resource_path": "", "challenge_scopes": "read"}));
    log_in(&sandbox, &server, &[]);
    let path = std::fs::read_dir(sandbox.home().join("oauth")).unwrap().next().unwrap().unwrap().path();
    let mut file: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let released = ["url", "privateIssuer", "metadata", "clientId", "clientSecret", "redirectUri"];
    file["registration"].as_object_mut().unwrap().retain(|key, _| released.contains(&key.as_str()));
    std::fs::write(&path, file.to_string()).unwrap();

    let mut client = session(&sandbox, &server);
    for resource_path in ["", "/mcp"] {
        set(&server, json!({"resource_path": resource_path}));
        server.control("/revoke");
        assert_eq!(client.request("ping", json!({})), json!({}));
    }
    set(&server, json!({"needed_scopes": "write"}));
    assert!(error_of_ping(&mut client).contains("--scope read --scope write`"));
}

#[test]
fn a_login_asks_for_the_least_scopes_that_the_server_names() {
    for (settings, flags, wanted) in [
        (json!({"challenge_scopes": "read", "resource_scopes": ["read", "write"]}), &[][..], json!("read")),
        (json!({"resource_scopes": ["read", "write"]}), &[], json!("read write")),
        (json!({}), &[], json!(null)),
        (json!({"challenge_scopes": "read"}), &["--scope", "admin"], json!("admin")),
    ] {
        let sandbox = sandbox!();
        let server = start(&sandbox, settings);
        log_in(&sandbox, &server, flags);
        assert_eq!(sent(&server, "scope")[0], wanted);
    }
}

#[test]
fn a_lack_of_scopes_names_a_command_that_gets_the_old_and_the_new_for_the_same_client() {
    for (flags, client_id) in [
        (&[][..], "client"),
        (&["--client-id", "by-hand"], "by-hand"),
        (&["--client-metadata-url", DOCUMENT], DOCUMENT),
    ] {
        let sandbox = sandbox!();
        let server = start(&sandbox, json!({"challenge_scopes": "read", "takes_documents": true}));
        log_in(&sandbox, &server, flags);
        let mut client = session(&sandbox, &server);
        set(&server, json!({"needed_scopes": "files:write"}));
        follow_advice(&sandbox, &error_of_ping(&mut client));
        assert_eq!(client.request("ping", json!({})), json!({}));
        assert_eq!(sent(&server, "scope")[2], "read files:write");
        assert_eq!(sent(&server, "client_id"), [client_id; 4]);
    }
}

#[test]
fn a_scope_stays_text_in_that_command() {
    let sandbox = sandbox!();
    let server = start(&sandbox, json!({}));
    log_in(&sandbox, &server, &[]);
    let mut client = session(&sandbox, &server);
    let odd = "patient/*.read $APP.Read it's a;b|c&d $(pwd) --port ~";
    set(&server, json!({"needed_scopes": format!("{odd} `pwd`")}));
    let error = error_of_ping(&mut client);
    assert!(error.contains("cannot safely be written") && error.matches("`foldout").count() == 1, "{error}");
    follow_advice(&sandbox, &error);
    assert_eq!(sent(&server, "scope")[2], odd);
}

#[test]
fn a_document_is_checked_and_gives_way_to_registering() {
    let sandbox = sandbox!();
    let server = start(&sandbox, json!({}));
    let refusal =
        |flags: &[&str]| sandbox.run(&[&["login", &server.url(), "--no-browser"], flags].concat()).err();
    for url in
        ["http://client.invalid/a", "https://client.invalid", "https://client.invalid/a/../b", "a.json"]
    {
        assert!(refusal(&["--client-metadata-url", url]).contains("must be like https://"), "{url}");
    }
    log_in(&sandbox, &server, &["--client-metadata-url", DOCUMENT]);
    assert_eq!(sent(&server, "client_id")[0], "client");
    assert!(sandbox.log().contains("takes no client ID metadata documents"));

    set(&server, json!({"registers": false}));
    assert!(refusal(&["--client-metadata-url", DOCUMENT]).contains("give --client-id"));
    set(&server, json!({"takes_documents": true}));
    assert!(refusal(&[]).contains("give --client-metadata-url"));
}

#[test]
fn a_denial_is_shown_only_if_it_is_the_issuers() {
    let denial = json!({"error": "access_denied", "error_description": "ask your admin"});
    let mut foreign = denial.clone();
    foreign["iss"] = "https://other.invalid".into();
    for (denial, is_shown) in [(denial, true), (foreign, false)] {
        let sandbox = sandbox!();
        let server = start(&sandbox, json!({"denial": denial}));
        assert!(!browse(&sandbox, sandbox.command(&["login", &server.url(), "--no-browser"])));
        assert_eq!(sandbox.log().contains("access_denied: ask your admin"), is_shown);
    }
}

#[test]
fn a_refused_refresh_says_why_and_loses_nothing() {
    let sandbox = sandbox!();
    let server = start(&sandbox, json!({}));
    log_in(&sandbox, &server, &[]);
    let mut client = session(&sandbox, &server);
    set(&server, json!({"is_busy": true}));
    server.control("/revoke");
    let error = error_of_ping(&mut client);
    assert!(error.contains("(Retry-After: 17 s)") && error.contains("too many uses of ***"), "{error}");
    assert!(!sandbox.log().contains("planted"));
    set(&server, json!({"is_busy": false}));
    assert_eq!(client.request("ping", json!({})), json!({}));
}
