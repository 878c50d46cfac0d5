//! `tallow lsp`: a language server on stdin and stdout. It checks the open texts as they are typed, and completes and
//! explains members. It reads packs, and writes no file.

mod position;
mod workspace;

use std::error::Error;
use std::rc::Rc;
use std::time::Duration;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::core::pack::Layout;
use crate::core::state::Registry;
use crate::script::typing::Description;
use workspace::Workspace;

/// A check starts once the typing has rested so long.
const REST: Duration = Duration::from_millis(250);

/// The protocol's numbers for a document that is sent whole, and for two kinds of completion.
const WHOLE_TEXT: u8 = 1;
const FUNCTION: u8 = 3;
const FIELD: u8 = 5;

/// `given` has the packs that the command line names. The result says whether the editor ended it in good order.
pub(crate) fn serve(registry: &Rc<Registry>, given: Layout) -> Result<bool, Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    connection.initialize(json!({
        "textDocumentSync": { "openClose": true, "change": WHOLE_TEXT, "save": true },
        "completionProvider": { "triggerCharacters": [".", ":"] },
        "hoverProvider": true,
        "definitionProvider": true,
    }))?;
    let mut workspace = Workspace::new(registry.clone(), given);
    let is_shut_down = loop {
        let message = match connection.receiver.recv_timeout(REST) {
            Ok(message) => Some(message),
            Err(error) if error.is_timeout() => None,
            Err(_) => break false,
        };
        // A request needs some analysis, though not the newest.
        if message.is_none() || (matches!(message, Some(Message::Request(_))) && workspace.has_unchecked_game()) {
            for diagnostics in workspace.check() {
                connection
                    .sender
                    .send(Notification::new("textDocument/publishDiagnostics".into(), diagnostics).into())?;
            }
        }
        match message {
            Some(Message::Request(request)) if connection.handle_shutdown(&request)? => break true,
            Some(Message::Request(request)) => connection.sender.send(answer(&mut workspace, request).into())?,
            Some(Message::Notification(notification)) if notification.method == "exit" => break false,
            Some(Message::Notification(notification)) => follow(&mut workspace, &notification),
            Some(Message::Response(_)) | None => {}
        }
    };
    drop(connection);
    threads.join()?;
    Ok(is_shut_down)
}

fn follow(workspace: &mut Workspace, Notification { method, params }: &Notification) {
    let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
    let changed = params["contentChanges"].as_array().and_then(|changes| changes.last());
    match (method.as_str(), changed.unwrap_or(&params["textDocument"])["text"].as_str()) {
        ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => workspace.set_text(uri, text),
        ("textDocument/didClose", _) => workspace.close(uri),
        ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => workspace.outdate_all(),
        _ => {}
    }
}

fn answer(workspace: &mut Workspace, Request { id, method, params }: Request) -> Response {
    let (uri, position) = (params["textDocument"]["uri"].as_str().unwrap_or_default(), &params["position"]);
    if method == "textDocument/completion" {
        return Response::new_ok(id, complete(workspace, uri, position));
    }
    let cursor = workspace.cursor(uri, position);
    let described = || cursor.as_ref().and_then(|it| it.analysis.describe(&it.pack, &it.file, it.text, it.at));
    let result = match method.as_str() {
        "textDocument/hover" => described().map_or(Value::Null, |Description { name, of, doc, .. }| {
            json!({ "contents": { "kind": "plaintext", "value": format!("{name}: {of}\n\n{doc}").trim_end() } })
        }),
        "textDocument/definition" => {
            let location = described().and_then(|member| member.location);
            cursor.as_ref().zip(location).and_then(|(cursor, location)| cursor.link_to(&location)).unwrap_or_default()
        }
        _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("unknown method \"{method}\"")),
    };
    Response::new_ok(id, result)
}

fn complete(workspace: &mut Workspace, uri: &str, position: &Value) -> Vec<Value> {
    let offer = |workspace: &Workspace| {
        let members =
            workspace.cursor(uri, position).map(|it| it.analysis.complete(&it.pack, &it.file, it.text, it.at));
        Vec::from_iter(members.into_iter().flatten().map(completion))
    };
    // Loading takes a while, and the last version that loaded mostly serves.
    let offered = offer(workspace);
    if offered.is_empty() && workspace.catch_up(uri, position).is_some() { offer(workspace) } else { offered }
}

fn completion(Description { name, of, doc, is_function, .. }: Description) -> Value {
    let detail = Some(of).filter(|of| of != "any");
    json!({ "label": name, "kind": if is_function { FUNCTION } else { FIELD }, "detail": detail, "documentation": doc })
}
