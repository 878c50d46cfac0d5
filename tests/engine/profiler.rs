//! `--profile`.

use serde_json::Value;

use crate::common::{Pack, assert_says};

const BUSY: &str = "local Busy = {}
local function grind()
    local sum = 0
    for index = 1, 300000 do
        sum += math.noise(index / 7)
    end
    return sum
end
function Busy:update()
    self.sum = grind()
end
return Busy";

#[test]
fn a_profile_names_systems_behaviours_and_functions_in_events_that_nest() {
    let scene = "[entities.busy]\nbehaviours = ['busy']\nbody = {}";
    let pack = Pack::new(&[("scenes/main.toml", scene), ("scripts/busy.lua", BUSY)]);
    let ran = pack.tallow("run", &["--headless", "--ticks", "30", "--profile", "out/trace.json"]).exits(0);
    assert_says(
        &ran.stderr,
        &["systems, ms a frame", "physics", "scripts", "grind busy.lua:2", "Busy:update busy.lua:9"],
    );

    let trace: Value = serde_json::from_slice(&std::fs::read(pack.beside("out/trace.json")).unwrap()).unwrap();
    let events = Vec::from_iter(trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X"));
    let count = |name: &str| events.iter().filter(|event| event["name"] == name).count();
    assert_eq!([count("frame"), count("tick"), count("busy")], [30; 3]);
    assert!(count("physics") >= 30 && count("grind busy.lua:2") > 0);
    // A viewer drops an event that overlaps another of its track and is not inside it.
    let span =
        |event: &Value| (event["ts"].as_u64().unwrap(), event["ts"].as_u64().unwrap() + event["dur"].as_u64().unwrap());
    for (a, b) in events.iter().flat_map(|a| events.iter().map(move |b| (a, b))).filter(|(a, b)| a["tid"] == b["tid"]) {
        let ((start, end), (inner_start, inner_end)) = (span(a), span(b));
        assert!(!(start < inner_start && inner_start < end && end < inner_end), "{a} and {b}");
    }
}
