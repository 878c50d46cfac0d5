//! What needs Luau itself: when the new text calls its helpers.

use mlua::Lua;

use super::rewrite;

/// Runs a script with helpers that log their calls, and returns the log.
fn log_of(source: &str) -> String {
    let driver = r#"
        local chunk, lines = ..., {}
        bodies = {}
        function log(...)
            table.insert(lines, string.format(string.rep("%*", select('#', ...)), ...))
            return ...
        end
        local function iter(...) log("iter") return ... end
        local function refuse(owner, value) log("refuse ", owner.name, " ", type(value)) end
        local function task(index, body, outer) log("task ", index) bodies[index] = body return body end
        local function start(body, self, ...) log("start ", self) return body({}, 0, table.pack(...)) end
        chunk(iter, refuse, task, start)
        return table.concat(lines, ", ")"#;
    let lua = Lua::new();
    let chunk = lua.load(rewrite(source).unwrap().text).into_function().unwrap();
    lua.load(driver).call(chunk).unwrap()
}

#[test]
fn bare_loops_go_through_the_helper() {
    assert_eq!(log_of("for _ in pairs({}) do end for _ in ipairs {} do end"), "");
    assert_eq!(log_of("for _, v in next, { 7 } -- comment\n do log(v) end"), "iter, 7");
    assert_eq!(log_of("local pairs = pairs; for _ in pairs({}) do end"), "iter");
    assert_eq!(log_of("log(`{(function() for _ in {} do end return 1 end)()}`)"), "iter, 1");
}

#[test]
fn bad_positions_are_refused() {
    let set = |value: &str| log_of(&format!("local type, e = 1, {{ name = 'e' }} e.position = {value}; (log)('set')"));
    assert_eq!(set("vector.create(1e8, 0, 0)"), "set");
    assert_eq!(set("3"), "refuse e number, set");
    for bad in ["0 / 0", "math.huge", "-2e9"] {
        assert_eq!(set(&format!("vector.create(0, {bad}, 0)")), "refuse e vector, set");
    }
}

#[test]
fn a_checked_position_is_worked_out_once() {
    let source = "local all = { { name = 'e', position = 2 } }
        all[log(1)].position *= log(3) + 1
        local e = all[1]
        e.position -= 2 - 1
        log(e.position)";
    assert_eq!(log_of(source), "1, 3, refuse e number, refuse e number, 7");
}

#[test]
fn a_script_cannot_reach_the_helpers() {
    assert_eq!(log_of("log(select('#', ...))"), "0");
}

#[test]
fn a_task_sees_the_variables_that_it_was_written_with() {
    let source = "local run = 'outer'
        local run = function(self) log(run) wait() end
        local function other(first, self) wait() end
        run('me'); (other)(1, 2)";
    assert_eq!(log_of(source), "task 1, task 2, start me, outer, start nil");
}

#[test]
fn an_error_leaves_the_frame_as_it_was_at_the_wait_before() {
    let source = "local broken = true
        local function count()
            for i = 1, 2 do local shown = i; log(i) wait() log('woke ', shown) end
            for i = 10, 11 do local shown = i; assert(not broken) log(i) wait() end
        end
        local body, frame = bodies[1], {}
        local at = body(frame, body(frame, 0, { n = 0 }))
        log(pcall(body, frame, at) or 'failed')
        broken = false
        body(frame, at)";
    assert_eq!(log_of(source), "task 1, 1, woke 1, 2, woke 2, failed, woke 2, 10");
}

#[test]
fn hundreds_of_tasks_fit_in_a_file() {
    let source = format!("{} local M = {{}} {}", "local a ".repeat(190), "function M:run() wait() end ".repeat(300));
    assert!(log_of(&source).ends_with("task 300"));
}
