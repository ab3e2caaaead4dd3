//! The editor's questions, and their answers in the shapes of the protocol.

use super::uri;
use super::workspace::Workspace;
use crate::cli::author::saved::saved_like;
use crate::editor::{self, Completion, CompletionKind, Edit, Hover, Place, Point, Problem};
use crate::{Error, Source};
use lsp_server::ErrorCode;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::collections::{BTreeMap, BTreeSet};

type Refusal = (ErrorCode, String);

pub fn capabilities() -> Json {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "hoverProvider": true,
        "completionProvider": {},
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "documentFormattingProvider": true,
    })
}

fn range(place: &Place) -> Json {
    json!({ "start": place.start, "end": place.end })
}

pub fn diagnostic(problem: &Problem) -> Json {
    let severity = if problem.is_warning { 2 } else { 1 };
    json!({ "range": range(&problem.place), "severity": severity, "source": "ludolog", "message": problem.message })
}

fn point(json: &Json) -> Result<Point, Refusal> {
    Point::deserialize(json)
        .map_err(|error| (ErrorCode::InvalidParams, format!("this is no position: {error}")))
}

pub fn answer(workspace: &Workspace, method: &str, params: &Json) -> Result<Json, Refusal> {
    let method = method.strip_prefix("textDocument/").unwrap_or(method);
    let known =
        ["definition", "references", "rename", "hover", "completion", "codeAction", "formatting"];
    if !known.contains(&method) {
        return Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`")));
    }
    let file = uri::file(params["textDocument"]["uri"].as_str().unwrap_or_default());
    let Some((analysis, text)) = workspace.analysis(&file).zip(workspace.text(&file)) else {
        return Ok(Json::Null);
    };
    let locations = |places: BTreeSet<Place>| {
        Json::from_iter(
            places.iter().map(|it| json!({ "uri": workspace.uri(&it.file), "range": range(it) })),
        )
    };
    let changes = |edits: BTreeSet<Edit>| {
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for Edit { place, text } in edits {
            changes
                .entry(workspace.uri(&place.file))
                .or_default()
                .push(json!({ "range": range(&place), "newText": text }));
        }
        json!({ "changes": changes })
    };
    match method {
        "formatting" => return Ok(formatted(&file, text)),
        "completion" => {
            let all = analysis.completions(&file, point(&params["position"])?);
            return Ok(all.iter().enumerate().map(completion).collect());
        }
        "codeAction" => {
            let (start, end) = (point(&params["range"]["start"])?, point(&params["range"]["end"])?);
            let is_there = |Problem { place, .. }: &&Problem| {
                place.file == file && place.start.line <= end.line && start.line <= place.end.line
            };
            let actions = analysis.problems().iter().filter(is_there).flat_map(|problem| {
                problem.fixes.iter().map(|fix| {
                    let edit = changes([fix.edit.clone()].into());
                    json!({ "title": fix.title, "kind": "quickfix", "diagnostics": [diagnostic(problem)], "edit": edit })
                })
            });
            return Ok(actions.collect());
        }
        _ => {}
    }
    let Some(name) = analysis.name_at(&file, point(&params["position"])?) else {
        return Ok(Json::Null);
    };
    Ok(match method {
        "definition" => locations(analysis.definitions(&name).into_iter().collect()),
        "hover" => hover(&analysis.hover(&name)),
        "references" => {
            let others = workspace.sharing(&file, &name);
            let all = others.iter().chain([analysis]).flat_map(|it| it.references(&name));
            let mut places = BTreeSet::from_iter(all);
            if params["context"]["includeDeclaration"] == false {
                analysis.definitions(&name).iter().for_each(|it| _ = places.remove(it));
            }
            locations(places)
        }
        _ => {
            let (others, new) =
                (workspace.sharing(&file, &name), params["newName"].as_str().unwrap_or_default());
            let edits =
                [analysis].into_iter().chain(&others).map(|it| it.rename(&name, new.trim()));
            let refusal = |error: Error| {
                (ErrorCode::RequestFailed, error.diagnostics()[0].message().to_owned())
            };
            changes(
                edits
                    .collect::<Result<Vec<_>, _>>()
                    .map_err(refusal)?
                    .into_iter()
                    .flatten()
                    .collect(),
            )
        }
    })
}

/// One edit of the whole text. With a syntax error, which is already underlined, there is none.
fn formatted(file: &str, text: &str) -> Json {
    let source = Source::new(file, text);
    let breaks = text.replace("\r\n", "\n").matches(['\n', '\r']).count();
    let end = Point { line: breaks as u32 + 1, character: 0 };
    let new = editor::format(source.clone()).ok().filter(|new| new != source.text());
    let range = json!({ "start": Point::default(), "end": end });
    new.iter().map(|new| json!({ "range": range, "newText": saved_like(text, new) })).collect()
}

fn completion((at, Completion { kind, label, text, detail }): (usize, &Completion)) -> Json {
    let kind = match kind {
        CompletionKind::Column => 5,
        CompletionKind::Variable => 6,
        CompletionKind::Relation => 22,
        CompletionKind::Function | CompletionKind::Predicate => 3,
        CompletionKind::Library => 9,
        CompletionKind::Directive => 14,
    };
    json!({ "label": label, "kind": kind, "insertText": text, "detail": detail, "sortText": format!("{at:06}") })
}

fn hover(Hover { code, comment, facts, more }: &Hover) -> Json {
    // Users' text stays text: no fence in it is as long as ours, and a comment has no markup.
    let block = |code: &str| {
        let fence = "`".repeat(3 + code.matches('`').count());
        if code.is_empty() { String::new() } else { format!("{fence}ludolog\n{code}\n{fence}") }
    };
    let plain = |c: char| if "\\`*_[]<>#!|~&".contains(c) { format!("\\{c}") } else { c.into() };
    let more = (*more > 0).then(|| format!("% and {more} more"));
    let facts = Vec::from_iter(facts.iter().map(|fact| format!("{fact}.")).chain(more)).join("\n");
    let mut parts = vec![block(code), comment.chars().map(plain).collect(), block(&facts)];
    parts.retain(|part| !part.is_empty());
    if parts.is_empty() {
        Json::Null
    } else {
        json!({ "contents": { "kind": "markdown", "value": parts.join("\n\n") } })
    }
}
