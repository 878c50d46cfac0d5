//! Serves the client's requests: before the launch, while the game runs, and while it is stopped.

use std::sync::atomic::Ordering::Relaxed;

use serde_json::{Value, json};

use super::client::{Answer, Gone, Request};
use super::reverse::Goal;
use super::stepping::{Direction, Stepping};
use super::stop::Stop;
use super::{Debugger, Launch, Mode, Reason};
use crate::script::debug::Stopped;

/// Tasks take turns, so the client sees one thread.
const THREAD: u32 = 1;
const ERROR_FILTER: &str = "uncaught";

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsStepBack": true,
        "supportsEvaluateForHovers": true,
        "supportsSetVariable": true,
        "supportsSetExpression": true,
        "supportsCompletionsRequest": true,
        "completionTriggerCharacters": [".", ":"],
        "supportsExceptionInfoRequest": true,
        "supportsTerminateRequest": true,
        "exceptionBreakpointFilters": [{ "filter": ERROR_FILTER, "label": "Errors that no script catches", "default": true }],
    })
}

impl Debugger {
    /// Serves the client until it has sent its breakpoints, and a launch that `prepare` accepts. `None` if it leaves first.
    pub(crate) fn wait_for_launch<T>(&self, prepare: impl Fn(&Launch) -> Result<T, String>) -> Option<T> {
        let (mut prepared, mut is_configured) = (None, false);
        while prepared.is_none() || !is_configured {
            let request = self.client.wait().ok()?;
            let answer = match &*request.command {
                "launch" => Launch::read(&request.arguments).and_then(|launch| {
                    prepared = Some(prepare(&launch)?);
                    self.is_plain.set(launch.is_plain);
                    self.mode.replace(if launch.stops_on_entry { Mode::Pausing(Reason::Entry) } else { Mode::Running });
                    Ok(Value::Null)
                }),
                _ => self.answer(&request, None),
            };
            self.client.respond(&request, answer);
            match &*request.command {
                "initialize" => self.client.event("initialized", json!({})),
                "configurationDone" => is_configured = true,
                "terminate" => self.client.event("terminated", json!({})),
                "disconnect" => return None,
                _ => {}
            }
        }
        prepared
    }

    /// Serves the requests that have come, and lets the game go on.
    pub(super) fn serve_pending(&self, lua: &Stopped) {
        while let Some(request) = self.client.poll().filter(|_| !self.is_gone.get()) {
            self.serve(request, &mut Stop::new(self, lua, false, None));
        }
    }

    /// Holds the game until the client says how it is to go on.
    pub(super) fn stop(&self, lua: &Stopped, reason: Reason, error: Option<&str>) {
        self.show_output(lua);
        self.pointer_release.borrow().iter().for_each(|release| release());
        let (name, breakpoints) = match reason {
            Reason::Entry => ("entry", None),
            Reason::Pause => ("pause", None),
            Reason::Step => ("step", None),
            Reason::Breakpoint(id) => ("breakpoint", Some(id)),
            Reason::Error => ("exception", None),
        };
        let mut about = json!({ "reason": name, "threadId": THREAD, "allThreadsStopped": true });
        breakpoints.into_iter().for_each(|id| about["hitBreakpointIds"] = json!([id]));
        error.into_iter().for_each(|error| about["text"] = error.into());
        self.mode.replace(Mode::Stopped);
        self.client.event("stopped", about);
        lua.apart(|| {
            let mut stop = Stop::new(self, lua, true, error);
            while matches!(*self.mode.borrow(), Mode::Stopped) {
                self.serve(self.client.wait(), &mut stop);
            }
        });
        self.has_stalled.set(true);
        self.may_be_edited.set(true);
    }

    fn serve(&self, request: Result<Request, Gone>, stop: &mut Stop) {
        match request {
            Ok(request) => self.client.respond(&request, self.answer(&request, Some(stop))),
            Err(Gone) => {
                self.is_gone.set(true);
                self.end();
            }
        }
    }

    fn end(&self) {
        self.interrupted.store(true, Relaxed);
        self.mode.replace(Mode::Ending);
    }

    fn answer(&self, request: &Request, stop: Option<&mut Stop>) -> Answer {
        match (&*request.command, stop) {
            ("initialize", _) => {
                let first = |key: &str| u32::from(request.arguments[key].as_bool().unwrap_or(true));
                self.client.first_line.set(first("linesStartAt1"));
                self.client.first_column.set(first("columnsStartAt1"));
                return Ok(capabilities());
            }
            ("setBreakpoints", _) => {
                return self.breakpoints.borrow_mut().set(request, &mut self.files.borrow_mut(), &self.client);
            }
            ("setExceptionBreakpoints", _) => {
                self.stops_on_errors.set(request.arguments["filters"].as_array().is_some_and(|it| !it.is_empty()));
            }
            ("threads", stop) => {
                let name =
                    stop.filter(|stop| stop.is_held).map_or("game".to_owned(), |it| format!("tick {}", it.lua.tick()));
                return Ok(json!({ "threads": [{ "id": THREAD, "name": name }] }));
            }
            ("source", _) => {
                let files = self.files.borrow();
                let shown = request.number("sourceReference").and_then(|reference| files.shown(reference));
                return Ok(json!({ "content": shown.ok_or("there is no such source")?.1, "mimeType": "text/x-lua" }));
            }
            ("configurationDone", _) | ("terminate" | "disconnect", None) => {}
            ("terminate", _) => self.end(),
            ("disconnect", _) => {
                self.is_gone.set(true);
                self.end();
            }
            ("pause", Some(_)) if matches!(*self.mode.borrow(), Mode::Running | Mode::Stepping(_)) => {
                self.mode.replace(Mode::Pausing(Reason::Pause));
            }
            ("pause", _) => {}
            ("attach", _) => return Err("a game is debugged from its start: use \"launch\"".to_owned()),
            (command, None) => return Err(format!("no game is running, so \"{command}\" cannot be done")),
            (_, Some(stop)) => return stop.answer(request).unwrap_or_else(|| self.resume(request, stop)),
        }
        Ok(Value::Null)
    }

    fn resume(&self, request: &Request, stop: &Stop) -> Answer {
        let step = |direction| Mode::Stepping(Stepping::new(direction, stop.lua, self.running_step()));
        let event = self.events.get().map(|count| count.saturating_sub(1));
        let reverse = |goal| Mode::Reversing {
            goal,
            steps: self.steps.get() - u64::from(event.is_some()),
            event: event.unwrap_or(0),
        };
        let mode = match &*request.command {
            "continue" => Mode::Running,
            "next" => step(Direction::Over),
            "stepIn" => step(Direction::Into),
            "stepOut" => step(Direction::Out),
            "stepBack" => reverse(Goal::line_before(stop.lua)),
            "reverseContinue" => reverse(Goal::Breakpoint),
            other => return Err(format!("\"{other}\" is not supported")),
        };
        match stop.is_held {
            true => _ = self.mode.replace(mode),
            false if request.command == "continue" => {}
            false => return Err("the game is running; pause it first".to_owned()),
        }
        Ok(json!({ "allThreadsContinued": true }))
    }

    /// Tells the client that the game is over, and answers it until it has left.
    pub(crate) fn finish(&self, failure: Option<String>, went_well: bool) {
        failure.inspect(|failure| self.client.print("stderr", failure));
        self.client.event("exited", json!({ "exitCode": u8::from(!went_well) }));
        self.client.event("terminated", json!({}));
        while !self.is_gone.get()
            && let Ok(request) = self.client.wait()
        {
            self.client.respond(&request, self.answer(&request, None));
            self.is_gone.set(request.command == "disconnect");
        }
    }
}
