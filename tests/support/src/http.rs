//! Just enough HTTP/1.1 to send any header, and to read a stream of events as it comes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};

use serde_json::Value;

use crate::PATIENCE;

/// A whole response.
#[derive(Debug)]
pub struct HttpResponse {
    /// Its status code.
    pub status: u16,
    headers: Vec<(String, String)>,
    /// Its body.
    pub body: String,
}

impl HttpResponse {
    /// The value of one header.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    /// The body as JSON or, of a stream, its last event.
    #[track_caller]
    pub fn json(&self) -> Value {
        let last_event = self.body.lines().rev().find_map(|line| line.strip_prefix("data:"));
        serde_json::from_str(last_event.unwrap_or(&self.body))
            .unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// A request that has been sent. Dropping it closes the connection.
pub struct HttpStream {
    reader: BufReader<TcpStream>,
    response: Option<HttpResponse>,
}

/// Sends a request. `Host` is added unless it is among `headers`.
pub fn http(
    address: SocketAddr,
    method: &str,
    path: &str,
    headers: &[(&str, &str)],
    body: &str,
) -> HttpStream {
    let mut request = format!("{method} {path} HTTP/1.1\r\nContent-Length: {}\r\n", body.len());
    if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("host")) {
        request += &format!("Host: {address}\r\n");
    }
    request.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    let mut stream = TcpStream::connect(address).expect("a listening server");
    stream.set_read_timeout(Some(PATIENCE)).expect("a time-out");
    // A server may refuse a request before it has read all of it.
    stream.write_all(format!("{request}\r\n{body}").as_bytes()).ok();
    HttpStream { reader: BufReader::new(stream), response: None }
}

impl HttpStream {
    /// Waits for the status and headers.
    pub fn head(&mut self) -> &mut HttpResponse {
        let reader = &mut self.reader;
        self.response.get_or_insert_with(|| {
            let mut lines =
                reader.lines().map(|line| line.expect("a response")).take_while(|line| !line.is_empty());
            let status =
                lines.next().and_then(|line| line.split(' ').nth(1)?.parse().ok()).expect("a status");
            let header =
                |line: String| line.split_once(':').map(|(name, value)| (name.into(), value.trim().into()));
            HttpResponse { status, headers: lines.filter_map(header).collect(), body: String::new() }
        })
    }

    /// The next message of an event stream, or `None` at its end.
    pub fn event(&mut self) -> Option<Value> {
        loop {
            let body = &mut self.head().body;
            let Some(end) = body.find("\n\n") else {
                let chunk = self.chunk()?;
                self.head().body += &chunk;
                continue;
            };
            let event: String = body.drain(..end + 2).collect();
            if let Some(data) = event.lines().find_map(|line| line.strip_prefix("data:")) {
                return Some(serde_json::from_str(data).expect("a JSON event"));
            }
        }
    }

    /// Reads the rest of the response.
    pub fn finish(mut self) -> HttpResponse {
        let head = self.head();
        let length = head.header("content-length").and_then(|length| length.parse().ok());
        let rest = match head.header("transfer-encoding") {
            Some(_) => std::iter::from_fn(|| self.chunk()).collect(),
            None => self.text(length.unwrap_or(0)),
        };
        self.head().body += &rest;
        self.response.expect("the head was read")
    }

    fn chunk(&mut self) -> Option<String> {
        let mut size = String::new();
        self.reader.read_line(&mut size).expect("a chunk");
        let size = usize::from_str_radix(size.trim(), 16).ok().filter(|&size| size > 0)?;
        let chunk = self.text(size);
        self.text(2);
        Some(chunk)
    }

    fn text(&mut self, length: usize) -> String {
        let mut bytes = vec![0; length];
        self.reader.read_exact(&mut bytes).expect("a whole body");
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
