//! What the client may ask of Lua while it stands still: calls, variables and expressions.

use serde_json::{Value, json};

use super::Debugger;
use super::client::{Answer, Request};
use crate::script::debug::{Effects, Inspected, StackFrame, Stopped, Variable};

/// It holds values of Lua's, so it must go before Lua runs on.
pub(super) struct Stop<'a> {
    debugger: &'a Debugger,
    pub lua: &'a Stopped<'a>,
    /// If not, the game goes on at once, and nothing that is shown can be opened later.
    pub is_held: bool,
    pub error: Option<&'a str>,
    frames: Vec<StackFrame>,
    /// What the client can open. Their references count from 1.
    nodes: Vec<Node>,
}

#[derive(Clone)]
struct Node {
    frame: Option<usize>,
    contents: Contents,
}

#[derive(Clone)]
enum Contents {
    Locals,
    Upvalues,
    Globals,
    /// With the expression that gives it, if there is one.
    Members(Inspected, Option<String>),
}

impl<'a> Stop<'a> {
    pub(super) fn new(debugger: &'a Debugger, lua: &'a Stopped<'a>, is_held: bool, error: Option<&'a str>) -> Stop<'a> {
        let frames = if is_held { lua.frames() } else { Vec::new() };
        Stop { debugger, lua, is_held, error, frames, nodes: Vec::new() }
    }

    /// `None` for a request of another kind.
    pub(super) fn answer(&mut self, request: &Request) -> Option<Answer> {
        let frame = request.number("frameId").and_then(|id| id.checked_sub(1)).filter(|it| *it < self.frames.len());
        Some(match &*request.command {
            "stackTrace" => Ok(self.stack_trace(request)),
            "scopes" => Ok(self.scopes(frame)),
            "variables" => self.node(request).map(|node| self.variables(&node, request)),
            "evaluate" => {
                let effects = if request.text("context") == "repl" { Effects::Expected } else { Effects::Unexpected };
                self.evaluate(request.text("expression"), frame, effects, "result")
            }
            "setVariable" => self.node(request).and_then(|node| {
                let member = self.members(&node).into_iter().find(|(it, _)| it.name == request.text("name"));
                let target =
                    member.and_then(|(_, path)| path).ok_or("no expression names this, so it cannot be set")?;
                self.assign(&target, request.text("value"), node.frame)
            }),
            "setExpression" => self.assign(request.text("expression"), request.text("value"), frame),
            "completions" => Ok(self.completions(request, frame)),
            "exceptionInfo" => {
                let about = |error| json!({ "exceptionId": "error", "description": error, "breakMode": "unhandled" });
                self.error.map(about).ok_or_else(|| "it is not stopped at an error".to_owned())
            }
            _ => return None,
        })
    }

    fn stack_trace(&self, request: &Request) -> Value {
        let client = &self.debugger.client;
        let frames = self.frames.iter().zip(1..).map(|(frame, id)| {
            let (source, line) = self.debugger.files.borrow_mut().show(&frame.source, frame.line);
            let name = if frame.is_waiting { format!("{} (waiting)", frame.name) } else { frame.name.clone() };
            let (line, column) = (client.line(line), client.first_column.get());
            json!({ "id": id, "name": name, "source": source, "line": line, "column": column })
        });
        let mut frames = Vec::from_iter(frames);
        if frames.is_empty() && self.is_held {
            frames.push(json!({ "id": 1, "name": "(between two ticks)", "line": 0, "column": 0 }));
        }
        let (total, most) = (frames.len(), request.number("levels").filter(|it| *it > 0).unwrap_or(usize::MAX));
        let page = frames.into_iter().skip(request.number("startFrame").unwrap_or(0)).take(most);
        json!({ "stackFrames": Vec::from_iter(page), "totalFrames": total })
    }

    fn scopes(&mut self, frame: Option<usize>) -> Value {
        let of_call = [("Locals", Contents::Locals), ("Upvalues", Contents::Upvalues)];
        let of_game = [("Globals", Contents::Globals), ("Entities", Contents::Members(self.lua.entities(), None))];
        let scopes = of_call.into_iter().filter(|_| frame.is_some()).chain(of_game).map(|(name, contents)| {
            let is_costly = name == "Entities";
            json!({ "name": name, "variablesReference": self.refer(Node { frame, contents }), "expensive": is_costly })
        });
        json!({ "scopes": Vec::from_iter(scopes) })
    }

    fn refer(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        if self.is_held { self.nodes.len() } else { 0 }
    }

    fn node(&self, request: &Request) -> Result<Node, String> {
        let node = request.number("variablesReference").and_then(|it| self.nodes.get(it.checked_sub(1)?));
        node.cloned().ok_or_else(|| "the game has gone on since that value was shown".to_owned())
    }

    /// Each with the expression that gives it.
    fn members(&self, node: &Node) -> Vec<(Variable, Option<String>)> {
        let of_call = || node.frame.map(|frame| self.lua.variables_of(&self.frames[frame])).unwrap_or_default();
        let (variables, owner) = match &node.contents {
            Contents::Locals => (std::mem::take(&mut of_call()[0]), Some("")),
            Contents::Upvalues => (std::mem::take(&mut of_call()[1]), Some("")),
            Contents::Globals => (self.lua.members(&self.lua.globals()), Some("")),
            Contents::Members(value, path) => (self.lua.members(value), path.as_deref()),
        };
        let path = |variable: &Variable| match (owner?, variable.suffix.as_deref()?) {
            ("", suffix) => suffix.strip_prefix('.').map(str::to_owned),
            (owner, suffix) => Some(format!("{owner}{suffix}")),
        };
        variables.into_iter().map(|variable| (path(&variable), variable)).map(|(path, it)| (it, path)).collect()
    }

    fn variables(&mut self, node: &Node, request: &Request) -> Value {
        let most = request.number("count").filter(|count| *count > 0).unwrap_or(usize::MAX);
        let page = self.members(node).into_iter().skip(request.number("start").unwrap_or(0)).take(most);
        let variables = page.map(|(Variable { name, value, .. }, path)| {
            let mut shown = self.describe(value, path.clone(), node.frame, "value");
            shown["name"] = name.into();
            path.into_iter().for_each(|path| shown["evaluateName"] = path.into());
            shown
        });
        json!({ "variables": Vec::from_iter(variables) })
    }

    /// The protocol has the text under another `key` in each kind of response.
    fn describe(&mut self, value: Inspected, path: Option<String>, frame: Option<usize>, key: &str) -> Value {
        let ((text, kind), can_open) = (self.lua.describe(&value), self.lua.has_members(&value));
        let reference = if can_open { self.refer(Node { frame, contents: Contents::Members(value, path) }) } else { 0 };
        json!({ key: text, "type": kind, "variablesReference": reference })
    }

    fn evaluate(&mut self, text: &str, frame: Option<usize>, effects: Effects, key: &str) -> Answer {
        let mut values = self.debugger.evaluate(self.lua, text, frame.map(|frame| &self.frames[frame]), effects)?;
        if values.len() == 1 {
            // A call is not to be made again for the sake of a member.
            let path = Some(text.trim().to_owned()).filter(|text| !text.contains(['(', '{', ' ']));
            return Ok(self.describe(values.remove(0), path, frame, key));
        }
        let texts = Vec::from_iter(values.iter().map(|value| self.lua.describe(value).0));
        Ok(json!({ key: texts.join(", "), "variablesReference": 0 }))
    }

    fn assign(&mut self, target: &str, value: &str, frame: Option<usize>) -> Answer {
        self.evaluate(&format!("{target} = {value}"), frame, Effects::Expected, "value")?;
        self.evaluate(target, frame, Effects::Unexpected, "value")
    }

    fn completions(&self, request: &Request, frame: Option<usize>) -> Value {
        let first = |origin: u32, key: &str| request.number(key).map(|it| it.saturating_sub(origin as usize));
        let client = &self.debugger.client;
        let line = request.text("text").lines().nth(first(client.first_line.get(), "line").unwrap_or(0));
        let typed = line
            .unwrap_or_default()
            .encode_utf16()
            .take(first(client.first_column.get(), "column").unwrap_or(usize::MAX));
        let (_, names) =
            self.lua.complete(&String::from_utf16_lossy(&Vec::from_iter(typed)), frame.map(|it| &self.frames[it]));
        json!({ "targets": Vec::from_iter(names.into_iter().map(|name| json!({ "label": name }))) })
    }
}
