//! A mock LLM on loopback.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use serde_json::{Value, json};

/// A request that a [`MockLlm`] got.
#[derive(Clone, Debug)]
pub struct LlmRequest {
    /// How many came before it.
    pub index: usize,
    /// With its query.
    pub path: String,
    /// By lowercase name.
    pub headers: HashMap<String, String>,
    /// Null if it is not JSON.
    pub body: Value,
}

impl LlmRequest {
    /// The text of all its messages.
    pub fn prompt(&self) -> String {
        let messages = self.body["messages"].as_array().into_iter().flatten();
        messages.filter_map(|message| message["content"].as_str()).collect::<Vec<_>>().join("\n")
    }
}

/// What a [`MockLlm`] sends back.
#[derive(Clone, Debug)]
pub enum LlmResponse {
    /// These bytes, whether they are HTTP or not.
    Raw(Vec<u8>),
    /// Nothing, until the client gives up.
    Hang,
}

impl LlmResponse {
    /// An OpenAI completion.
    pub fn text(text: &str) -> Self {
        Self::json(200, &json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}))
    }

    /// Any JSON.
    pub fn json(status: u16, body: &Value) -> Self {
        Self::http(status, &[], &body.to_string())
    }

    /// Any response.
    pub fn http(status: u16, headers: &[(&str, &str)], body: &str) -> Self {
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("HTTP/1.1 {status} Mock\r\nConnection: close\r\nContent-Length: {}", body.len());
        Self::Raw(format!("{head}\r\n{headers}\r\n{body}").into_bytes())
    }
}

/// An HTTP server that answers each request on a thread of its own, and keeps the requests.
pub struct MockLlm {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<LlmRequest>>>,
    stopped: Arc<AtomicBool>,
}

impl MockLlm {
    /// A model that always says `text`.
    pub fn saying(text: &'static str) -> Self {
        Self::start(move |_| LlmResponse::text(text))
    }

    /// A model that answers as `respond` says.
    pub fn start(respond: impl Fn(&LlmRequest) -> LlmResponse + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let address = listener.local_addr().expect("a bound socket");
        let mock = Self { address, requests: Arc::default(), stopped: Arc::default() };
        let (respond, requests, stopped) = (Arc::new(respond), mock.requests.clone(), mock.stopped.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !stopped.load(Ordering::SeqCst)) {
                let (respond, requests) = (respond.clone(), requests.clone());
                thread::spawn(move || serve(&stream, &*respond, &requests));
            }
        });
        mock
    }

    /// Its base URL.
    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// Every request so far.
    pub fn requests(&self) -> Vec<LlmRequest> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The prompt of every request so far.
    pub fn prompts(&self) -> Vec<String> {
        self.requests().iter().map(LlmRequest::prompt).collect()
    }
}

impl Drop for MockLlm {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Wakes the thread that waits for connections.
        _ = TcpStream::connect(self.address);
    }
}

fn serve(
    mut stream: &TcpStream,
    respond: &dyn Fn(&LlmRequest) -> LlmResponse,
    requests: &Mutex<Vec<LlmRequest>>,
) -> io::Result<()> {
    let mut request = read_request(stream)?;
    {
        let mut requests = requests.lock().unwrap_or_else(PoisonError::into_inner);
        request.index = requests.len();
        requests.push(request.clone());
    }
    match respond(&request) {
        LlmResponse::Raw(bytes) => stream.write_all(&bytes),
        LlmResponse::Hang => io::copy(&mut stream, &mut io::sink()).map(drop),
    }
}

fn read_request(stream: &TcpStream) -> io::Result<LlmRequest> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|l| !l.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)).ok_or(io::ErrorKind::UnexpectedEof)?;
    let headers: HashMap<String, String> = head[1..]
        .iter()
        .filter_map(|line| line.split_once(':'))
        .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
        .collect();
    let mut body = vec![0; headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let body = serde_json::from_slice(&body).unwrap_or_default();
    Ok(LlmRequest { index: 0, path: path.to_owned(), headers, body })
}
