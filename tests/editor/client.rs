//! An editor's end of the pipes to a real `ludolog lsp`.

use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// A server that is silent for so long hangs.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    server: Child,
    messages: Receiver<Json>,
    /// The last number of a request or of a version.
    count: u64,
    /// The latest for each URI.
    pub diagnostics: BTreeMap<String, Json>,
}

fn read(pipe: &mut impl BufRead) -> Option<Json> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        pipe.read_line(&mut header).ok().filter(|length| *length > 0)?;
    }
    let length = header.trim().strip_prefix("Content-Length: ").expect("only that header");
    let mut body = vec![0; length.parse().expect("a length")];
    pipe.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).expect("the server writes JSON"))
}

impl Client {
    /// Starts a server whose workspace is the folder of this URI.
    pub fn start(folder: &str, options: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ludolog"));
        command.arg("lsp").args(options).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().expect("it starts");
        let mut pipe = BufReader::new(server.stdout.take().expect("piped"));
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut pipe)).try_for_each(|it| sender.send(it))
        });
        let mut client = Self { server, messages, count: 0, diagnostics: BTreeMap::new() };
        client.request("initialize", json!({ "rootUri": folder, "capabilities": {} }));
        client.notify("initialized", json!({}));
        client
    }

    pub fn send(&mut self, body: &str) {
        let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let pipe = self.server.stdin.as_mut().expect("piped");
        pipe.write_all(message.as_bytes()).expect("the server listens");
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// The next message that passes a test.
    pub fn wait(&mut self, is_it: impl Fn(&Json) -> bool) -> Json {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("the server answers");
            if let Some(uri) = message["params"]["uri"].as_str() {
                self.diagnostics.insert(uri.into(), message["params"]["diagnostics"].clone());
            }
            if is_it(&message) {
                return message;
            }
        }
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Json) -> Json {
        self.count += 1;
        let id = self.count;
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        self.send(&request.to_string());
        self.wait(|it| it["id"] == id)
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        let document = json!({ "uri": uri, "languageId": "ludolog", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Returns the new version.
    pub fn change(&mut self, uri: &str, text: &str) -> u64 {
        self.count += 1;
        let document = json!({ "uri": uri, "version": self.count });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.notify("textDocument/didChange", params);
        self.count
    }

    /// Ends the server as the protocol says.
    pub fn stop(mut self) -> ExitStatus {
        self.request("shutdown", Json::Null);
        self.notify("exit", Json::Null);
        self.server.wait().expect("it was started")
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}
