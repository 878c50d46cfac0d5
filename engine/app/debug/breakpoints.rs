//! Breakpoints. Each is a line of the text that it was set in, and follows that line into whichever version runs.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::client::{Answer, Client, Request};
use super::files::{self, Files};
use crate::script::Source;
use crate::script::debug::stop_lines;

pub(super) struct Breakpoint {
    pub id: u32,
    line: u32,
    pub condition: Option<String>,
    /// It prints this, and does not stop.
    pub message: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Script {
    File(PathBuf),
    /// One that is in no file, or no longer as it runs.
    Chunk(String),
}

type ByLine = BTreeMap<u32, Vec<Rc<Breakpoint>>>;

#[derive(Default)]
pub(super) struct Breakpoints {
    last_id: u32,
    /// Each script's, after the text that they were set in.
    set: BTreeMap<Script, (String, Vec<Rc<Breakpoint>>)>,
    /// By the address of a running text.
    placed: FxHashMap<*const Source, (Arc<Source>, ByLine)>,
}

/// The first line from `line` on at which Lua can stop.
fn stop_from(stops: &[u32], line: u32) -> Option<u32> {
    stops.iter().copied().find(|stop| *stop >= line)
}

impl Breakpoints {
    /// Answers `setBreakpoints`.
    pub(super) fn set(&mut self, request: &Request, files: &mut Files, client: &Client) -> Answer {
        let source = &request.arguments["source"];
        let shown = source["sourceReference"].as_u64().and_then(|reference| files.shown(reference as usize)).cloned();
        let (script, text) = match (shown, source["path"].as_str()) {
            (Some((chunk, text)), _) => (Script::Chunk(chunk), Some(text)),
            (None, Some(path)) => (Script::File(files.identify(path)), files::read(path.as_ref())),
            (None, None) => return Err("a breakpoint's source needs a path".to_owned()),
        };
        let stops = text.as_deref().map(stop_lines).unwrap_or_default();
        let (mut kept, mut answers) = (Vec::new(), Vec::new());
        for wanted in request.arguments["breakpoints"].as_array().into_iter().flatten() {
            let asked = wanted["line"].as_u64().and_then(|line| u32::try_from(line).ok()).unwrap_or(0);
            let asked = asked.min(u32::MAX - 2) + 1 - client.first_line.get();
            let text_of = |key: &str| wanted[key].as_str().filter(|it| !it.trim().is_empty()).map(str::to_owned);
            let stop = stop_from(&stops, asked);
            let (id, line) = (self.last_id + 1, stop.unwrap_or(asked));
            let mut answer = json!({ "id": id, "verified": stop.is_some(), "line": client.line(line) });
            if stop.is_none() {
                answer["message"] = Value::from(match text {
                    None => "this file cannot be read",
                    Some(_) if stops.is_empty() => "this file is not Lua that compiles",
                    Some(_) => "there is no code from this line on",
                });
            }
            self.last_id = id;
            kept.push(Rc::new(Breakpoint {
                id,
                line,
                condition: text_of("condition"),
                message: text_of("logMessage"),
            }));
            answers.push(answer);
        }
        self.set.insert(script, (text.unwrap_or_default(), kept));
        self.set.retain(|_, (_, breakpoints)| !breakpoints.is_empty());
        self.placed.clear();
        Ok(json!({ "breakpoints": answers }))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.set.is_empty()
    }

    pub(super) fn at(
        &mut self,
        source: &Arc<Source>,
        line: u32,
        files: &mut Files,
        client: &Client,
    ) -> Vec<Rc<Breakpoint>> {
        if self.is_empty() {
            return Vec::new();
        } else if !self.placed.contains_key(&Arc::as_ptr(source)) {
            self.placed.retain(|_, (source, _)| Arc::strong_count(source) > 1);
            self.placed.insert(Arc::as_ptr(source), (source.clone(), self.place(source, files, client)));
        }
        self.placed[&Arc::as_ptr(source)].1.get(&line).cloned().unwrap_or_default()
    }

    /// Tells the client of those that an edit of their file has moved.
    fn place(&self, source: &Source, files: &mut Files, client: &Client) -> ByLine {
        let (running, mut placed) = (&source.text.text, ByLine::new());
        let scripts =
            files.path_of(source).map(Script::File).into_iter().chain([Script::Chunk(source.text.chunk.clone())]);
        for (script, (text, breakpoints)) in scripts.filter_map(|script| self.set.get_key_value(&script)) {
            let stops = stop_lines(running);
            let is_edit =
                text != running && matches!(script, Script::File(it) if files::read(it).as_ref() == Some(running));
            for breakpoint in breakpoints {
                let Some(line) = stop_from(&stops, files::follow_line(text, running, breakpoint.line).0) else {
                    continue;
                };
                placed.entry(line).or_default().push(breakpoint.clone());
                if is_edit {
                    let moved = json!({ "id": breakpoint.id, "verified": true, "line": client.line(line) });
                    client.event("breakpoint", json!({ "reason": "changed", "breakpoint": moved }));
                }
            }
        }
        placed
    }
}
