//! `foldout_mcp`.

use std::borrow::Cow;
use std::fmt::Debug;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foldout_mcp::json::{self, Object};
use foldout_mcp::{
    Caller, Capped, Client, Endpoint, Failure, Frame, Health, Kind, Lines, Login, LoginOptions, Message,
    Program, Remote, Server, Sharing, Upstream, code, headers, revision, write_line,
};
use http::HeaderMap;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc::Sender;
use url::Url;

use crate::{is, send};

type BoxedError = Box<dyn std::error::Error + Send + Sync>;

implements!(Client, Server, Upstream, Login, Lines<&'static [u8]> => Sized);
implements!(Caller, Endpoint, Remote => Clone);
implements!(Frame, Capped => Debug);
implements!(Object<'static>, Health => Clone + Debug + Default);
implements!(Kind, Sharing => Copy + Debug + Eq);
implements!(Message => Clone + Debug);
implements!(Program => Clone + Default);
implements!(LoginOptions => Default);
implements!(Failure => Clone + std::error::Error);

fn clients() {
    is::<fn(Sender<Message>) -> Arc<Client>>(Client::on_stream);
    is::<fn(Sender<Message>) -> Arc<Client>>(Client::with_mailbox);
    is::<fn(&Client, Message) -> bool>(Client::offer);
    is::<fn(Arc<Client>, Sender<Message>) -> Caller>(Caller::new);
    is::<fn() -> Caller>(Caller::nobody);
    is::<fn(&Caller) -> &Arc<Client>>(Caller::client);
    is::<fn(&Caller) -> &Sender<Message>>(Caller::outlet);
    is::<fn(&Caller, Sender<Message>) -> Caller>(Caller::through);
    is::<fn(&Caller, Option<Message>)>(Caller::cancel);
}

async fn client_futures(client: &Client, caller: &Caller, reply: Message) {
    let () = send(client.answer(reply)).await;
    let () = send(caller.cancelled()).await;
}

fn frames(frame: Frame) {
    is::<fn(Vec<u8>) -> Frame>(Frame::parse);
    is::<fn(usize) -> Capped>(Capped::new);
    is::<fn(&mut Capped, &[u8])>(Capped::push);
    is::<fn(&Capped) -> bool>(Capped::is_blank);
    match frame {
        Frame::Single(message) => is::<Message>(message),
        Frame::Batch(messages) => is::<Vec<Option<Message>>>(messages),
        Frame::Invalid(reason) => is::<String>(reason),
        Frame::TooLong { id, has_method } => is::<(Option<String>, bool)>((id, has_method)),
    }
}

async fn frame_futures<R: AsyncRead + Unpin + Send>(
    capped: Capped,
    reader: R,
    writer: &mut (impl AsyncWrite + Unpin + Send),
) {
    is::<Frame>(send(capped.into_frame()).await);
    let mut lines: Lines<R> = Lines::new(reader, 0_usize);
    is::<Option<Capped>>(send(lines.next()).await);
    is::<io::Result<()>>(send(write_line(writer, String::new())).await);
}

fn http_headers() {
    is::<fn(Message, &HeaderMap) -> Message>(headers::absorb);
    is::<fn(&Message, &HeaderMap) -> Result<(), String>>(headers::check);
}

fn json_functions() {
    is::<for<'a> fn(&'a str, &[&str]) -> Option<&'a str>>(json::find);
    is::<for<'a> fn(&'a str, &[&str]) -> Option<Cow<'a, str>>>(json::find_text);
    is::<fn(&str, &[&str], &str) -> String>(json::with);
    is::<fn(&str, &[&str]) -> String>(json::without);
    is::<fn(&str) -> Option<Vec<&str>>>(json::items);
    is::<fn(Vec<String>) -> String>(json::array);
    is::<fn([&'static str; 2]) -> String>(json::array);
    is::<fn(&str) -> String>(json::quote);
    is::<fn(&str) -> Option<Cow<'_, str>>>(json::text);
    is::<fn(&str, &mut String)>(json::push_text);
}

fn json_objects<'a>(object: &Object<'a>) {
    is::<fn(&'a str) -> Option<Object<'a>>>(Object::parse);
    is::<for<'o> fn(&'o Object<'a>, &str) -> Option<&'o str>>(Object::get);
    is::<fn(&Object<'a>, &str) -> Option<&'a str>>(Object::original);
    is::<for<'o> fn(&'o Object<'a>, &str) -> Option<Cow<'o, str>>>(Object::text);
    is::<fn(&mut Object<'a>, &str, &'a str)>(Object::set);
    is::<fn(&mut Object<'a>, &str, String)>(Object::set);
    is::<fn(&mut Object<'a>, &str) -> Option<Cow<'a, str>>>(Object::remove);
    is::<fn(&Object<'a>) -> String>(Object::to_json);
    is::<Option<(Cow<'_, str>, &str)>>(object.iter().next());
}

fn messages(kind: Kind) {
    is::<fn(String) -> Result<Message, String>>(Message::parse);
    is::<fn(&str, &str) -> Message>(Message::request);
    is::<fn(&str, &str) -> Message>(Message::notification);
    is::<fn(&str, &str) -> Message>(Message::result);
    is::<fn(&str, i64, &str) -> Message>(Message::error);
    is::<fn(&Message) -> Kind>(Message::kind);
    is::<fn(&Message) -> bool>(Message::is_reply);
    is::<fn(&Message) -> &str>(Message::method);
    is::<fn(&Message) -> &str>(Message::id);
    is::<fn(&Message) -> &str>(Message::body);
    is::<for<'m> fn(&'m Message, &[&str]) -> Option<&'m str>>(Message::find);
    is::<for<'m> fn(&'m Message, &[&str]) -> Option<Cow<'m, str>>>(Message::find_text);
    is::<fn(&Message) -> Option<i64>>(Message::error_code);
    is::<fn(&Message) -> &str>(Message::as_str);
    is::<fn(Message) -> String>(Message::into_line);
    is::<fn(Message, &str) -> Message>(Message::with_id);
    is::<fn(&Message, &str) -> Message>(Message::with_body);
    is::<fn(&Message, &[&str], &str) -> Message>(Message::with);
    match kind {
        Kind::Request | Kind::Notification | Kind::Result | Kind::Error => {}
    }
}

fn revisions() {
    is::<fn(&Message) -> Option<Cow<'_, str>>>(Message::stateless_version);
    is::<fn(&Message) -> bool>(Message::is_stateless);
    is::<fn(&Message) -> Option<&str>>(Message::client_capabilities);
    is::<fn(&Message) -> Option<&str>>(Message::client_info);
    is::<fn(&Message, &str, &str) -> Message>(Message::sibling);
    is::<fn(&Message, &str) -> Message>(Message::answer);
    is::<fn(Message, &str) -> Message>(revision::completed);
    is::<fn(&Message) -> &'static str>(revision::negotiated);
    is::<fn(&Message) -> Option<Message>>(revision::unsupported);
}

fn program(
    command: String,
    args: Vec<String>,
    env: Vec<(String, String)>,
    hidden_env: Vec<String>,
    cwd: Option<PathBuf>,
) -> Program {
    Program { command, args, env, hidden_env, cwd }
}

fn remote(
    url: Url,
    headers: HeaderMap,
    legacy: bool,
    credentials: Option<PathBuf>,
    login_hint: String,
) -> Remote {
    Remote { url, headers, legacy, credentials, login_hint }
}

fn endpoints(endpoint: Endpoint) {
    match endpoint {
        Endpoint::Program(program) => is::<Program>(program),
        Endpoint::Remote(remote) => is::<Remote>(remote),
    }
}

fn login_options(
    redirect_uri: String,
    client_id: Option<String>,
    client_secret: Option<String>,
    scopes: Vec<String>,
    private_issuer: bool,
) -> LoginOptions {
    LoginOptions { redirect_uri, client_id, client_secret, scopes, private_issuer }
}

async fn logins(login: Login, url: &Url, options: LoginOptions, path: &Path) {
    is::<&Url>(&login.page);
    is::<Result<Login, BoxedError>>(send(Login::start(url, options)).await);
    is::<Result<(), BoxedError>>(send(login.finish(url, path)).await);
}

fn servers(server: &Server, health: Health) {
    is::<fn(&str, Result<Endpoint, String>, usize) -> Arc<Server>>(Server::new);
    is::<fn(&Server) -> Health>(Server::health);
    is::<&String>(&server.name);
    is::<usize>(health.running);
    is::<u64>(health.starts);
    is::<u64>(health.failures);
    is::<u32>(health.failures_in_a_row);
    is::<Option<String>>(health.last_error);
}

fn upstreams(sharing: Sharing) {
    is::<fn(Arc<Server>, Sharing) -> Arc<Upstream>>(Upstream::new);
    is::<fn(&Upstream) -> &Arc<Server>>(Upstream::server);
    is::<fn(&Upstream, &Arc<Client>)>(Upstream::join);
    is::<fn(&Upstream) -> Result<(), Failure>>(Upstream::start);
    is::<fn(&Upstream, Message)>(Upstream::remember);
    is::<fn(&Upstream, &Failure, &str) -> Option<Message>>(Upstream::explain);
    is::<fn(&Upstream, Duration) -> bool>(Upstream::is_idle_for);
    is::<fn(&Upstream)>(Upstream::dismiss);
    match sharing {
        Sharing::Direct | Sharing::Dedicated | Sharing::Shared => {}
    }
}

async fn upstream_futures(upstream: &Upstream, message: Message, caller: &Caller) {
    let () = send(upstream.stillborn()).await;
    is::<Option<Message>>(send(upstream.reply_to(message.clone(), caller)).await);
    is::<Result<Message, Failure>>(send(upstream.request(message.clone(), caller)).await);
    let () = send(upstream.notify(message)).await;
    let () = send(upstream.stop()).await;
}

fn failures(refusal: Box<Message>) -> [Failure; 6] {
    [
        Failure::NotSent,
        Failure::Unavailable(String::new()),
        Failure::Refused(refusal),
        Failure::NoReply(String::new()),
        Failure::TooLong(0_usize),
        Failure::Cancelled,
    ]
}

#[test]
fn constants_keep_their_values() {
    assert_eq!(code::PARSE_ERROR, -32700_i64);
    assert_eq!(code::INVALID_REQUEST, -32600_i64);
    assert_eq!(code::METHOD_NOT_FOUND, -32601_i64);
    assert_eq!(code::INVALID_PARAMS, -32602_i64);
    assert_eq!(code::INTERNAL_ERROR, -32603_i64);
    assert_eq!(code::SERVER_ERROR, -32000_i64);
    assert_eq!(code::RESOURCE_NOT_FOUND, -32002_i64);
    assert_eq!(code::HEADER_MISMATCH, -32020_i64);
    assert_eq!(code::MISSING_CAPABILITY, -32021_i64);
    assert_eq!(code::UNSUPPORTED_VERSION, -32022_i64);
    assert_eq!(headers::SESSION, "mcp-session-id");
    assert_eq!(headers::VERSION, "mcp-protocol-version");
    assert_eq!(revision::STATELESS, "2026-07-28");
    assert_eq!(revision::WITH_SESSIONS, ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]);
    assert_eq!(revision::SERVER_INFO, "io.modelcontextprotocol/serverInfo");
    assert_eq!(revision::SUBSCRIPTION, "io.modelcontextprotocol/subscriptionId");
    assert_eq!(json::find_text(revision::IMPLEMENTATION, &["name"]).unwrap(), "foldout");
}

#[test]
fn json_is_read_and_edited_without_respelling_the_rest() {
    let text = r#"{"big":12345678901234567890,"inner":{"word":"caf\u00e9"},"list":[1.0, "b"]}"#;
    assert_eq!(json::find(text, &["big"]), Some("12345678901234567890"));
    assert_eq!(json::find_text(text, &["inner", "word"]).unwrap(), "café");
    assert_eq!(json::items(json::find(text, &["list"]).unwrap()).unwrap(), ["1.0", r#""b""#]);
    assert_eq!(json::without(text, &["inner", "list"]), r#"{"big":12345678901234567890}"#);
    assert_eq!(json::with("{}", &["a", "b"], "1e3"), r#"{"a":{"b":1e3}}"#);
    assert_eq!(json::text(&json::quote("a \"b\"\n")).unwrap(), "a \"b\"\n");
    assert_eq!(json::array(["1", "2"]), "[1,2]");
    assert!(Object::parse(r#"{"cut": [1,"#).is_none());
}
