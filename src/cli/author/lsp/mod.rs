//! `lsp`: the protocol, as a face on [`editor`](crate::editor).
//!
//! Rules are checked when no message waits, so fast typing costs one check and not one for each key.

mod requests;
mod uri;
mod workspace;

use crate::cli::shared::Context;
use crate::{Error, Result};
use lsp_server::{Connection, Message, Notification, Request, Response};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use workspace::Workspace;

pub fn run(context: &Context) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let is_served = serve(connection, context);
    is_served.map_err(|error| Error::input(format!("the editor broke off: {error}")))?;
    Ok(threads.join()?)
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
            let files = std::collections::BTreeSet::from_iter(published.keys().chain(now.keys()));
            for file in files
                .into_iter()
                .filter(|it| checked.contains(it) || published.get(*it) != now.get(*it))
            {
                let diagnostics =
                    Vec::from_iter(now.get(file).into_iter().flatten().map(requests::diagnostic));
                let params = json!({ "uri": workspace.uri(file), "diagnostics": diagnostics });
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
    match (&**method, document["uri"].as_str(), changed["text"].as_str()) {
        ("textDocument/didOpen", Some(uri), Some(text)) => {
            workspace.open(uri, text, document["languageId"] == "ludolog")
        }
        ("textDocument/didChange", Some(uri), Some(text)) => workspace.change(uri, text),
        ("textDocument/didClose", Some(uri), _) => workspace.close(uri),
        ("textDocument/didSave" | "workspace/didChangeWatchedFiles", ..) => workspace.forget(),
        _ => {}
    }
}
