//! Drives a headless Chromium through its DevTools protocol, over a pair of pipes.

use crate::common::Scratch;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

/// One open page. The browser ends when this is dropped.
pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    /// Console messages, exceptions, and requests for anything but the page itself.
    pub complaints: Vec<Value>,
    _profile: Scratch,
}

impl Browser {
    pub fn open(path: &str) -> Self {
        // The protocol runs on descriptors 3 and 4. A container has no room for the sandbox.
        let script = "exec chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
            --disable-background-networking --disable-component-update --no-first-run \
            --host-resolver-rules='MAP * ~NOTFOUND' --window-size=1440,1000 \
            --remote-debugging-pipe --user-data-dir=\"$0\" 3<&0 4>&1 >/dev/null 2>&1";
        let (profile, mut shell) = (Scratch::new(), Command::new("sh"));
        shell.args(["-c", script, &profile.path("")]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = shell.spawn().expect("a shell");
        let replies = BufReader::new(process.stdout.take().expect("piped"));
        let mut browser =
            Self { process, replies, session: None, complaints: vec![], _profile: profile };
        let target =
            browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let attach = json!({"targetId": target, "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Runtime", "Log", "Network", "Page"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.send("Page.navigate", json!({"url": format!("file://{path}")}), 0);
        while browser.receive()["method"] != "Page.loadEventFired" {}
        browser
    }

    fn send(&mut self, method: &str, params: Value, id: u32) {
        let mut message = json!({"id": id, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        let pipe = self.process.stdin.as_mut().expect("piped");
        pipe.write_all(format!("{message}\0").as_bytes())
            .expect("Chromium is installed and running");
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).expect("a readable pipe");
        assert_eq!(bytes.pop(), Some(0), "Chromium is not installed, or has stopped");
        let message: Value = serde_json::from_slice(&bytes).expect("JSON");
        let url = message["params"]["request"]["url"].as_str().unwrap_or_default();
        let complaint = match message["method"].as_str().unwrap_or_default() {
            "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded" => true,
            "Network.requestWillBeSent" => {
                message["params"]["type"] != "Document" && !url.starts_with("data:")
            }
            _ => false,
        };
        self.complaints.extend(complaint.then(|| message.clone()));
        message
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params, 1);
        let mut reply = std::iter::repeat_with(|| self.receive())
            .find(|reply| reply["id"] == 1)
            .expect("endless");
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// The value of a JavaScript expression once the page has settled. `$` is `querySelector`.
    pub fn eval(&mut self, expression: &str) -> Value {
        let expression = format!(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))
                .then(() => {{ const $ = s => document.querySelector(s); return {expression}; }})"
        );
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut result = self.call("Runtime.evaluate", params);
        assert!(result["exceptionDetails"].is_null(), "{result}");
        result["result"]["value"].take()
    }

    /// The text of each element that `selector` matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = format!("[...document.querySelectorAll({selector:?})].map(e => e.textContent)");
        serde_json::from_value(self.eval(&texts)).expect("strings")
    }

    /// Moves the real pointer to a place inside an element, in pixels from its top left corner.
    pub fn hover(&mut self, selector: &str, [x, y]: [f64; 2]) -> Value {
        let corner = self.eval(&format!(
            "($({selector:?}).scrollIntoView({{block: 'nearest'}}), $({selector:?}).getBoundingClientRect().toJSON())"
        ));
        let [left, top] = ["x", "y"].map(|axis| corner[axis].as_f64().expect("a number"));
        let event = json!({"type": "mouseMoved", "x": left + x, "y": top + y});
        self.call("Input.dispatchMouseEvent", event.clone());
        event
    }

    pub fn click(&mut self, selector: &str, at: [f64; 2]) {
        let place = self.hover(selector, at);
        for step in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": step, "x": place["x"], "y": place["y"], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium shuts down, with all its child processes, when its pipe closes.
        drop(self.process.stdin.take());
        self.process.wait().ok();
    }
}
