//! How `foldout connect` turns a request for `/mcp` into a stream of lines, such as `wrap` has on stdio.
//!
//! The token says whose the results are. To pass its directory and environment too, a client must prove
//! that it can read the daemon's notice, which only the daemon's user can. The daemon proves in turn that
//! it wrote the notice, so that no other program on its port is sent the environment. The client's
//! [`Origin`] then comes first on the stream, as JSON after its length.

use std::net::SocketAddr;

use anyhow::{Context, anyhow, bail, ensure};
use bytes::Bytes;
use http::header::{AUTHORIZATION, CONNECTION, HOST, UPGRADE};
use http::{HeaderMap, HeaderValue, Request, StatusCode};
use http_body_util::{BodyExt, Empty, Limited};
use hyper::body::Incoming;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::address::{SECRET, STREAM_PROTOCOL};
use super::response::{self, Refusal, Response, refuse};
use crate::servers::Origin;

/// What to say when the daemon answers 401.
pub const UNKNOWN_TOKEN: &str = "it does not know this token; set FOLDOUT_TOKEN to one that it does";
const PROOF: &str = "foldout-proof";
/// What each end derives its proof from the secret with.
const CLIENT_CONTEXT: &str = "foldout stream: the client's proof";
const DAEMON_CONTEXT: &str = "foldout stream: the daemon's proof";
/// Systems allow an environment of a few megabytes, and each byte takes up to four in JSON.
const MAX_ORIGIN_BYTES: u32 = 64 << 20;
/// More than any refusal of ours.
const MAX_REFUSAL_BYTES: usize = 4096;

/// What a client asks the daemon for.
pub struct Ticket<'a> {
    pub token: &'a str,
    /// `None` is all of them, merged.
    pub server: Option<&'a str>,
    /// The daemon's secret, and where the servers are to run.
    pub local: Option<(&'a str, &'a Origin)>,
}

/// Opens a stream to the daemon at `address`.
pub async fn dial(address: SocketAddr, ticket: Ticket<'_>) -> anyhow::Result<TokioIo<Upgraded>> {
    let socket = TcpStream::connect(address).await.context("cannot connect")?;
    socket.set_nodelay(true)?;
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(socket)).await?;
    tokio::spawn(connection.with_upgrades());
    let response = sender.send_request(request(address, &ticket)?).await?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        bail!(explain(response).await);
    }
    let is_genuine =
        ticket.local.is_none_or(|(secret, _)| proves(response.headers(), DAEMON_CONTEXT, secret));
    ensure!(is_genuine, "the program at {address} is not this user's daemon");
    let mut stream = TokioIo::new(hyper::upgrade::on(response).await?);
    if let Some((_, origin)) = ticket.local {
        let origin = serde_json::to_vec(origin)?;
        stream.write_u32(origin.len().try_into()?).await?;
        stream.write_all(&origin).await?;
    }
    Ok(stream)
}

fn request(address: SocketAddr, ticket: &Ticket) -> anyhow::Result<Request<Empty<Bytes>>> {
    let server = utf8_percent_encode(ticket.server.unwrap_or_default(), NON_ALPHANUMERIC);
    let mut request = Request::get(format!("/mcp/{server}"))
        .header(HOST, address.to_string())
        .header(AUTHORIZATION, format!("Bearer {}", ticket.token.trim()))
        .header(CONNECTION, "upgrade")
        .header(UPGRADE, STREAM_PROTOCOL);
    if let Some((secret, _)) = ticket.local {
        request = request.header(PROOF, proof(CLIENT_CONTEXT, secret).to_hex().as_str());
    }
    request.body(Empty::new()).context("the token has a line break or a control character")
}

async fn explain(response: http::Response<Incoming>) -> String {
    let status = response.status();
    if status == StatusCode::UNAUTHORIZED {
        return UNKNOWN_TOKEN.to_owned();
    }
    let body = Limited::new(response.into_body(), MAX_REFUSAL_BYTES).collect().await.unwrap_or_default();
    let refusal: serde_json::Value = serde_json::from_slice(&body.to_bytes()).unwrap_or_default();
    match refusal["error"]["message"].as_str() {
        Some(text) => text.trim_start_matches("foldout: ").to_owned(),
        None => format!("it answered {status}"),
    }
}

/// Whether a request asks for a stream.
pub(super) fn is_wanted(headers: &HeaderMap) -> bool {
    headers.get(UPGRADE).is_some_and(|protocol| protocol == STREAM_PROTOCOL)
}

/// Whether the client is the daemon's own user, and so will send its origin.
pub(super) fn is_local(headers: &HeaderMap) -> Result<bool, Refusal> {
    if headers.contains_key(PROOF) && !proves(headers, CLIENT_CONTEXT, &SECRET) {
        return Err(refuse(
            StatusCode::FORBIDDEN,
            "only the daemon's user may pass a directory or environment",
        ));
    }
    Ok(headers.contains_key(PROOF))
}

/// The response after which the connection is a stream.
pub(super) fn acceptance(is_local: bool) -> Response {
    let mut response = response::empty(StatusCode::SWITCHING_PROTOCOLS);
    let headers = response.headers_mut();
    headers.insert(CONNECTION, HeaderValue::from_static("upgrade"));
    headers.insert(UPGRADE, HeaderValue::from_static(STREAM_PROTOCOL));
    if is_local && let Ok(proof) = proof(DAEMON_CONTEXT, &SECRET).to_hex().parse() {
        headers.insert(PROOF, proof);
    }
    response
}

/// Reads what a local client sends first. No error quotes it.
pub(super) async fn read_origin(stream: &mut (impl AsyncRead + Unpin)) -> anyhow::Result<Origin> {
    let length = stream.read_u32().await?;
    ensure!(length <= MAX_ORIGIN_BYTES, "its environment is too large");
    let mut origin = vec![0; length as usize];
    stream.read_exact(&mut origin).await?;
    let parsed = tokio::task::spawn_blocking(move || serde_json::from_slice(&origin)).await?;
    parsed.map_err(|_| anyhow!("its directory and environment cannot be read"))
}

fn proof(context: &str, secret: &str) -> blake3::Hash {
    blake3::derive_key(context, secret.as_bytes()).into()
}

/// Hashes compare in constant time.
fn proves(headers: &HeaderMap, context: &str, secret: &str) -> bool {
    let given = headers.get(PROOF).and_then(|value| blake3::Hash::from_hex(value.as_bytes()).ok());
    given == Some(proof(context, secret))
}
