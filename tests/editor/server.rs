//! `ludolog lsp` over real pipes.

use crate::client::Client;
use crate::common::{Scratch, program, repo, run};
use crate::{driver, edits};
use serde_json::{Value as Json, json};

/// A server on a folder whose name has to be escaped.
struct Project {
    scratch: Scratch,
    client: Client,
}

impl Project {
    fn new(files: &[(&str, &str)], options: &[&str]) -> Self {
        let scratch = Scratch::new();
        files.iter().for_each(|(name, text)| _ = scratch.file(&format!("é #1%/{name}"), text));
        Self { client: Client::start(&format!("file://{}", scratch.path("")), options), scratch }
    }

    fn path(&self, name: &str) -> String {
        self.scratch.path(&format!("é #1%/{name}"))
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.scratch.path("%C3%A9%20%231%25"))
    }

    fn open(&mut self, name: &str, text: &str) {
        self.client.open(&self.uri(name), text);
    }

    fn change(&mut self, name: &str, text: &str) {
        self.client.change(&self.uri(name), text);
    }

    fn tell(&mut self, method: &str, name: &str) {
        self.client.notify(method, json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    fn ask(&mut self, method: &str, name: &str, at: (u32, u32)) -> Json {
        let uri = self.uri(name);
        ask(&mut self.client, method, &uri, json!({ "line": at.0, "character": at.1 }))
    }

    /// Each diagnostic's file, range and cause, once the server has caught up.
    fn problems(&mut self) -> String {
        self.client.request("nothing", Json::Null);
        let mut lines = Vec::new();
        for (uri, all) in &self.client.diagnostics {
            for it in all.as_array().unwrap() {
                let cause = it["message"].as_str().unwrap().lines().next().unwrap();
                let file = uri.strip_prefix(&self.uri("")).unwrap_or(uri);
                lines.push(format!("{file} {} {cause}", range(it)));
            }
        }
        lines.join("\n")
    }

    /// The places of a rename to `fresh`.
    fn renamed(&mut self, name: &str, at: (u32, u32)) -> String {
        let response = self.ask("rename", name, at);
        let changes =
            response["result"]["changes"].as_object().unwrap_or_else(|| panic!("{response}"));
        let of_file = |(uri, edits): (&String, &Json)| {
            let ranges = Vec::from_iter(edits.as_array().unwrap().iter().map(range));
            format!("{} {}", uri.strip_prefix(&self.uri("")).unwrap(), ranges.join(" "))
        };
        Vec::from_iter(changes.iter().map(of_file)).join(", ")
    }
}

const METHODS: [&str; 7] =
    ["definition", "references", "rename", "hover", "completion", "codeAction", "formatting"];

/// With the parameters of every method.
fn ask(client: &mut Client, method: &str, uri: &str, at: Json) -> Json {
    let (document, range) = (json!({ "uri": uri }), json!({ "start": at, "end": at }));
    let params =
        json!({ "textDocument": document, "position": at, "range": range, "newName": "fresh" });
    client.request(&format!("textDocument/{method}"), params)
}

fn range(it: &Json) -> String {
    let (start, end) = (&it["range"]["start"], &it["range"]["end"]);
    format!("{}:{}-{}", start["line"], start["character"], end["character"])
}

const MAIN: &str = ":- include('parts/a.dl').\nlit(R) :- room(R).\n";

#[test]
fn diagnostics_follow_unsaved_includes_and_the_disk() {
    let mut it = Project::new(&[("main.dl", MAIN), ("parts/a.dl", "room(hall).")], &[]);
    it.open("main.dl", MAIN);
    it.open("parts/a.dl", "room(hall).");
    assert_eq!(it.problems(), "");
    it.change("parts/a.dl", "cave(hall).");
    let undefined = "main.dl 1:10-17 nothing defines `room/1`, so it is empty";
    assert_eq!(it.problems(), undefined);
    it.change("parts/a.dl", "room(hall)");
    assert_eq!(it.problems(), "parts/a.dl 0:10-10 this clause has no full stop");
    it.tell("textDocument/didClose", "parts/a.dl");
    assert_eq!(it.problems(), "");

    std::fs::write(it.path("parts/a.dl"), "").unwrap();
    it.client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(it.problems(), undefined);
    it.change("main.dl", &MAIN.replace("a.dl", "new.dl"));
    assert!(it.problems().contains("cannot read"));
    it.open("parts/new.dl", "room(hall).");
    assert_eq!(it.problems(), "");
    it.change("main.dl", "a(");
    assert_ne!(it.problems(), "");
    it.tell("textDocument/didClose", "parts/new.dl");
    it.tell("textDocument/didClose", "main.dl");
    assert_eq!(it.problems(), "");
    assert!(it.client.stop().success());
}

#[test]
fn a_part_is_checked_within_the_file_that_includes_it() {
    let part = "room(R) :- door(R).";
    let mut it = Project::new(&[("main.dl", "door(1)."), ("a.dl", part)], &[]);
    it.open("a.dl", part);
    it.open("main.dl", "door(1).");
    assert!(it.problems().contains("nothing defines `door/1`"));
    it.change("main.dl", "door(1). :- include('a.dl').");
    assert_eq!(it.problems(), "");

    // By itself this is sound.
    it.change("a.dl", "door(hall).");
    it.change("main.dl", ":- relation door(k: int). :- include('a.dl').");
    assert!(it.problems().starts_with("a.dl 0:5-9 `hall` does not fit"), "{}", it.problems());
}

#[test]
fn a_link_leads_to_the_unsaved_text_and_is_included_once() {
    let main = ":- include('a.dl'). :- include('link/../parts/a.dl'). lit(R) :- room(R).";
    let mut it = Project::new(&[("deep/parts/a.dl", "")], &[]);
    std::os::unix::fs::symlink("deep/parts", it.path("link")).unwrap();
    std::os::unix::fs::symlink("deep/parts/a.dl", it.path("a.dl")).unwrap();
    it.open("main.dl", main);
    assert!(it.problems().contains("nothing defines"));
    it.open("deep/parts/a.dl", ":- relation room(name).");
    assert_eq!(it.problems(), "");
}

#[test]
fn a_rename_reaches_every_program_that_shares_the_name() {
    let test = ":- include('../main.dl').\n:- expect room(hall).";
    let files = [
        ("main.dl", MAIN),
        ("parts/a.dl", "room(hall)."),
        ("tests/t.dl", test),
        ("other.dl", "room(1)."),
    ];
    let mut it = Project::new(&files, &[]);
    it.open("parts/a.dl", "\nroom(hall).");
    let all = "main.dl 1:10-14, parts/a.dl 1:0-4, tests/t.dl 1:10-14";
    assert_eq!(it.renamed("parts/a.dl", (1, 2)), all);
    assert_eq!(it.ask("references", "parts/a.dl", (1, 2))["result"].as_array().unwrap().len(), 3);
    it.open("tests/t.dl", &format!("{test} fresh(1)."));
    assert_eq!(
        it.ask("rename", "parts/a.dl", (1, 2))["error"]["message"],
        "`fresh` is already in use"
    );
}

#[test]
fn places_are_counted_as_the_editor_counts_them() {
    let mut it = Project::new(&[], &["--encoding", "windows-1252"]);
    it.open("a.dl", "\u{feff}door('🐉').  door(é).\r\n\r\r\na('🐉',X):-door(X),dor(X).\r\n");
    assert_eq!(it.problems(), "a.dl 3:19-25 nothing defines `dor/1`, so it is empty");
    assert_eq!(it.renamed("a.dl", (3, 11)), "a.dl 0:1-5 0:14-18 3:11-15");
    let fix = &it.ask("codeAction", "a.dl", (3, 20))["result"][0];
    assert_eq!(range(&fix["edit"]["changes"][it.uri("a.dl")][0]), "3:19-22");
    let edit = &it.ask("formatting", "a.dl", (0, 0))["result"][0];
    assert!(edit["range"]["end"]["line"].as_u64() >= Some(4));
    assert!(edit["newText"].as_str().unwrap().ends_with("\r\na('🐉', X) :- door(X), dor(X).\r\n"));
}

#[test]
fn a_hover_keeps_users_text_as_text() {
    let mut it = Project::new(&[], &[]);
    it.client.open("untitled:1", "% <b>[x](y)\na('```').");
    let hover = ask(&mut it.client, "hover", "untitled:1", json!({ "line": 1, "character": 0 }));
    let text = hover["result"]["contents"]["value"].as_str().unwrap();
    assert!(
        text.starts_with("``````ludolog\na('```')") && text.contains(r"\<b\>\[x\](y)"),
        "{text}"
    );
}

#[test]
fn malformed_messages_are_answered_and_end_nothing() {
    let mut it = Project::new(&[], &[]);
    it.open("a.dl", "a(1).");
    for body in ["", "{", "[]", "{\"id\": {}}", r#"{"method": "x", "params": "\ud83d"}"#] {
        it.client.send(body);
        it.client.wait(|message| message["method"] == "window/logMessage");
    }
    assert_eq!(it.client.request("textDocument/nothing", Json::Null)["error"]["code"], -32601);
    let uri = it.uri("a.dl");
    for params in [Json::Null, json!(7), json!({ "textDocument": { "uri": "file://%ff" } })] {
        for method in ["didOpen", "didChange", "didClose", "didSave"] {
            it.client.notify(&format!("textDocument/{method}"), params.clone());
        }
        for method in METHODS {
            let response = it.client.request(&format!("textDocument/{method}"), params.clone());
            assert_eq!(response.get("result"), Some(&Json::Null));
        }
    }
    for method in &METHODS[..6] {
        let response = ask(&mut it.client, method, &uri, json!({ "line": -1 }));
        assert_eq!(response["error"]["code"], -32602);
        assert!(it.ask(method, "a.dl", (u32::MAX, u32::MAX)).get("result").is_some());
    }
    assert_eq!(it.renamed("a.dl", (0, 0)), "a.dl 0:0-1");
    assert!(it.client.stop().success());
}

#[test]
fn the_server_ends_with_its_input() {
    for input in ["", "nonsense\n", "Content-Length: 9\r\n\r\n{"] {
        assert!(run(program().arg("lsp"), input).fails(1).contains("the editor broke off"));
    }
}

#[test]
fn the_server_answers_after_any_edit() {
    let mut client =
        Client::start(&format!("file://{}", repo("examples/games/deck").display()), &[]);
    for ((source, at), method) in edits::damaged(2, 6).zip(METHODS.iter().cycle()) {
        let uri = format!("file://{}", source.name());
        client.open(&uri, source.text());
        let response = ask(&mut client, method, &uri, json!(driver::point(source.text(), at)));
        assert!(response.get("result").is_some() || *method == "rename", "{response}");
        assert!(client.diagnostics.remove(&uri).is_some());
        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    }
    assert!(client.stop().success());
}
