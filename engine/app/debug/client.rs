//! The Debug Adapter Protocol's messages, on stdin and stdout.

use std::cell::Cell;
use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use serde::Deserialize;
use serde_json::{Value, json};

const MAX_MESSAGE_BYTES: u64 = 16 << 20;
const MAX_HEADER_BYTES: u64 = 1024;
/// These do not wait for the end of a tick, which may never come.
const URGENT: [&str; 3] = ["pause", "terminate", "disconnect"];

#[derive(Deserialize)]
pub(super) struct Request {
    seq: i64,
    pub command: String,
    #[serde(default)]
    pub arguments: Value,
}

/// The body of a response, or why the request failed.
pub(super) type Answer = Result<Value, String>;

/// The editor at the other end.
pub(super) struct Client {
    requests: Receiver<Request>,
    is_urgent: Arc<AtomicBool>,
    sent: Cell<u64>,
    /// The numbers that it gives the first line and the first column.
    pub first_line: Cell<u32>,
    pub first_column: Cell<u32>,
}

/// The client has closed its end.
pub(super) struct Gone;

/// `None` at the end of the input.
fn read_message(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length: Option<u64> = None;
    loop {
        let mut header = String::new();
        if input.take(MAX_HEADER_BYTES).read_line(&mut header)? == 0 {
            return Ok(None);
        }
        match header.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => length = value.trim().parse().ok(),
            Some((name, _)) if name.eq_ignore_ascii_case("content-type") => {}
            _ => {
                let length = length.filter(|length| *length <= MAX_MESSAGE_BYTES && header.trim().is_empty());
                let expected = format!("a Content-Length of at most {MAX_MESSAGE_BYTES}, and then an empty line");
                let length = length.ok_or_else(|| io::Error::other(format!("expected {expected}")))?;
                let mut body = vec![0; length as usize];
                return input.read_exact(&mut body).map(|()| Some(body));
            }
        }
    }
}

impl Client {
    pub(super) fn on_standard_streams() -> Client {
        let ((sender, requests), is_urgent) = (channel(), Arc::new(AtomicBool::new(false)));
        let urge = is_urgent.clone();
        std::thread::spawn(move || {
            let complain = |why: &dyn std::fmt::Display| {
                _ = writeln!(io::stderr(), "error: this is no request of the Debug Adapter Protocol: {why}");
            };
            let mut input = io::stdin().lock();
            while let Ok(Some(body)) = read_message(&mut input).inspect_err(|error| complain(error)) {
                let Ok(request) = serde_json::from_slice::<Request>(&body).inspect_err(|error| complain(error)) else {
                    continue;
                };
                let is_urgent = URGENT.contains(&&*request.command);
                _ = sender.send(request);
                urge.fetch_or(is_urgent, Relaxed);
            }
            drop(sender);
            urge.store(true, Relaxed);
        });
        Client { requests, is_urgent, sent: Cell::new(0), first_line: Cell::new(1), first_column: Cell::new(1) }
    }

    pub(super) fn wait(&self) -> Result<Request, Gone> {
        self.requests.recv().map_err(|_| Gone)
    }

    pub(super) fn poll(&self) -> Option<Result<Request, Gone>> {
        match self.requests.try_recv() {
            Err(TryRecvError::Empty) => None,
            other => Some(other.map_err(|_| Gone)),
        }
    }

    /// Whether something has come since the last call that cannot wait.
    pub(super) fn take_urgent(&self) -> bool {
        self.is_urgent.load(Relaxed) && self.is_urgent.swap(false, Relaxed)
    }

    pub(super) fn respond(&self, request: &Request, answer: Answer) {
        let mut response = json!({
            "type": "response", "request_seq": request.seq, "command": request.command, "success": answer.is_ok()
        });
        match answer {
            Ok(Value::Null) => {}
            Ok(body) => response["body"] = body,
            Err(message) => (response["message"], response["body"]) = (message.into(), json!({})),
        }
        self.send(response);
    }

    pub(super) fn event(&self, name: &str, body: Value) {
        self.send(json!({ "type": "event", "event": name, "body": body }));
    }

    /// Adds a line to its console. `category` is "stdout", "stderr" or "console".
    pub(super) fn print(&self, category: &str, line: &str) {
        self.event("output", json!({ "category": category, "output": format!("{line}\n") }));
    }

    /// A line of a file, from 1, as the client counts it.
    pub(super) fn line(&self, line: u32) -> u32 {
        (line + self.first_line.get()).saturating_sub(1)
    }

    fn send(&self, mut message: Value) {
        self.sent.set(self.sent.get() + 1);
        message["seq"] = self.sent.get().into();
        let (text, mut out) = (message.to_string(), io::stdout().lock());
        // A client that has gone is noticed by its input.
        _ = write!(out, "Content-Length: {}\r\n\r\n{text}", text.len()).and_then(|()| out.flush());
    }
}

impl Request {
    pub(super) fn text(&self, name: &str) -> &str {
        self.arguments[name].as_str().unwrap_or_default()
    }

    pub(super) fn number(&self, name: &str) -> Option<usize> {
        self.arguments[name].as_u64().map(|number| number as usize)
    }
}
