//! `lsp`: the protocol, as a face on [`editor`](crate::editor).
//!
//! Rules are checked when no message waits, so fast typing costs one check and not one for each key.

mod buffers;
mod requests;
mod uri;
mod workspace;

use crate::cli::shared::Context;
use crate::{Error, Result};
use lsp_server::{Connection, Message, Notification, Request, Response};
use serde_json::{Value as Json, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use workspace::Workspace;

pub fn run(context: &Context) -> Result<()> {
    // `Connection::stdio` reads no message ahead, and ends at the first that is malformed.
    let (connection, Connection { sender, receiver }) = Connection::memory();
    let log = connection.sender.clone();
    let (to_server, to_log) = (move |it| sender.send(it).is_ok(), move |it| log.send(it).is_ok());
    let reader = std::thread::spawn(move || read(to_server, to_log));
    let writer = std::thread::spawn(move || {
        receiver.into_iter().try_for_each(|message| message.write(&mut io::stdout().lock()))
    });
    let is_served = serve(connection, context);
    is_served.map_err(|error| Error::input(format!("the editor broke off: {error}")))?;
    for thread in [reader, writer] {
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    }
    Ok(())
}

/// Hands on the editor's messages up to its last, and logs those that are malformed.
fn read(to_server: impl Fn(Message) -> bool, to_log: impl Fn(Message) -> bool) -> io::Result<()> {
    loop {
        let goes_on = match Message::read(&mut io::stdin().lock()) {
            Ok(Some(message)) => {
                let is_last = matches!(&message, Message::Notification(it) if it.method == "exit");
                to_server(message) && !is_last
            }
            Ok(None) => false,
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                let params = json!({ "type": 1, "message": error.to_string() });
                to_log(Notification::new("window/logMessage".into(), params).into())
            }
            Err(error) => return Err(error),
        };
        if !goes_on {
            return Ok(());
        }
    }
}

fn serve(connection: Connection, context: &Context) -> Result<(), Box<dyn std::error::Error>> {
    let setup = connection.initialize(requests::capabilities())?;
    let folders = setup["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
    let folders = folders.chain([&setup["rootUri"]]).filter_map(Json::as_str).map(uri::file);
    let (mut workspace, mut published) = (Workspace::new(folders, context), BTreeMap::new());
    if setup["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        let method = "workspace/didChangeWatchedFiles";
        let watchers =
            json!([{ "globPattern": "**/*.{dl,csv,tsv,facts,xlsx,ods,json,txt,xsb,sok,ron}" }]);
        let all = json!({ "registrations": [{ "id": method, "method": method, "registerOptions": { "watchers": watchers } }] });
        connection
            .sender
            .send(Request::new(0.into(), "client/registerCapability".into(), all).into())?;
    }
    for message in &connection.receiver {
        let request = match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => Some(request),
            Message::Notification(note) if note.method == "exit" => break,
            Message::Notification(note) => {
                hear(&mut workspace, &note);
                None
            }
            Message::Response(_) => None,
        };
        if request.is_none() && !connection.receiver.is_empty() {
            continue;
        }
        let checked = workspace.check();
        if !checked.is_empty() || workspace.is_empty() {
            let now = workspace.problems();
            let files = BTreeSet::from_iter(published.keys().chain(now.keys()));
            for file in files
                .into_iter()
                .filter(|it| checked.contains(it) || published.get(*it) != now.get(*it))
            {
                let diagnostics =
                    Vec::from_iter(now.get(file).into_iter().flatten().map(requests::diagnostic));
                let mut params = json!({ "uri": workspace.uri(file), "diagnostics": diagnostics });
                if let Some(version) = workspace.version(file) {
                    params["version"] = version.into();
                }
                connection.sender.send(
                    Notification::new("textDocument/publishDiagnostics".into(), params).into(),
                )?;
            }
            published = now;
        }
        if let Some(Request { id, method, params }) = request {
            let response = match requests::answer(&workspace, &method, &params) {
                Ok(result) => Response::new_ok(id, result),
                Err((code, message)) => Response::new_err(id, code as i32, message),
            };
            connection.sender.send(response.into())?;
        }
    }
    Ok(())
}

fn hear(workspace: &mut Workspace, Notification { method, params }: &Notification) {
    let document = &params["textDocument"];
    let changed =
        params["contentChanges"].as_array().and_then(|all| all.last()).unwrap_or(document);
    let version = document["version"].as_i64();
    match (&**method, document["uri"].as_str(), changed["text"].as_str()) {
        ("textDocument/didOpen", Some(uri), Some(text)) => {
            workspace.open(uri, document["languageId"] == "ludolog");
            workspace.change(uri, text, version)
        }
        ("textDocument/didChange", Some(uri), Some(text)) => workspace.change(uri, text, version),
        ("textDocument/didClose", Some(uri), _) => workspace.close(uri),
        ("textDocument/didSave" | "workspace/didChangeWatchedFiles", ..) => workspace.forget(),
        _ => {}
    }
}
