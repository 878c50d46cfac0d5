//! A recording in Chrome's trace event format, which Perfetto opens.

use std::time::Instant;

use serde_json::{Value, json};

use super::{Recording, Sample, Scope};

const ENGINE_TRACK: u32 = 1;
const LUA_TRACK: u32 = 2;

impl Recording {
    /// The kept frames as JSON: one track of systems and behaviours, and one of Lua's sampled functions.
    pub(crate) fn trace(&self) -> String {
        let origin = self.frames.front().map_or(self.current.start, |frame| frame.start);
        let event = |track: u32, category: &str, name: &str, start: Instant, end: Instant| {
            // Both ends are rounded alike, so that no event sticks out of the one around it.
            let [start, end] = [start, end].map(|at| (at - origin).as_micros() as u64);
            json!({ "ph": "X", "pid": 1, "tid": track, "cat": category, "name": name, "ts": start, "dur": end - start })
        };
        let title = |track: u32, name: &str| json!({ "ph": "M", "pid": 1, "tid": track, "name": "thread_name", "args": { "name": name } });
        let mut events: Vec<Value> = vec![title(ENGINE_TRACK, "engine"), title(LUA_TRACK, "Lua, sampled")];
        for frame in &self.frames {
            events.push(event(ENGINE_TRACK, "frame", "frame", frame.start, frame.start + frame.totals.time));
            // A span is added as it ends, so this puts each before those inside it.
            for span in frame.spans.iter().rev() {
                let category = match span.scope {
                    Scope::Step => "step",
                    Scope::System => "system",
                    Scope::Behaviour => "behaviour",
                };
                events.push(event(ENGINE_TRACK, category, &span.name, span.start, span.end));
            }
            for run in frame.samples.chunk_by(|a, b| a.end == b.start) {
                calls(run, 0, &mut |name, start, end| events.push(event(LUA_TRACK, "function", name, start, end)));
            }
        }
        json!({ "displayTimeUnit": "ms", "traceEvents": events }).to_string()
    }
}

/// Joins the samples that follow one another in the same function, `depth` calls in.
fn calls(samples: &[Sample], depth: usize, add: &mut impl FnMut(&str, Instant, Instant)) {
    fn function(sample: &Sample, depth: usize) -> Option<&String> {
        sample.functions.iter().nth_back(depth)
    }
    for run in samples.chunk_by(|a, b| function(a, depth) == function(b, depth)) {
        if let Some(name) = function(&run[0], depth) {
            add(name, run[0].start, run[run.len() - 1].end);
            calls(run, depth + 1, add);
        }
    }
}
