//! What rewriting reports about a script, and the scripts it refuses.

use tallow::internal::rewrite::{Context, LiteralCall};

use crate::lua::{assert_refused, rewrite, waits};

#[test]
fn every_function_that_waits_is_a_task() {
    let source = "function Door:open() wait() end
        function M.inner.run() wait() end
        local function helper() wait() end
        function global() if wait() then end end
        M.field = function() wait() end
        local value = { inner = function() pcall(function() wait() end) end }
        function Door:plain() return function() wait() end end
        do local function helper() pcall(wait) end end
        local function shadowed(wait) wait() end";
    let tasks =
        Vec::from_iter(rewrite(source).unwrap().1.functions.into_iter().filter_map(|it| it.task.zip(Some(it.line))));
    let names = ["Door:open", "M.inner.run", "helper", "global", "M.field", "inner", "(anonymous)", "helper#2"];
    assert_eq!(tasks, Vec::from_iter(names.map(String::from).into_iter().zip(1..)));
}

/// Saves of format 1 hold these words, so they must never change.
#[test]
fn a_wait_is_described_in_words_that_last() {
    let body = "local x = 1
        for i = 1, 3 do
            for key, x in self.parts do
                say('Mind the gap!', 0.5) -- politely
                wait(speed)
                print(x, self)
            end
        end";
    let expected = Context {
        statement: "wait speed".into(),
        before: "local x 1 for i 1 3 do for key x in self parts do say Mind the gap 0.5".into(),
        after: "print x self end end".into(),
        within: "for i 1 3 for key x in self parts".into(),
    };
    assert_eq!(waits(body).remove(0).context, expected);
}

/// For each function after the file itself, the place of its match, or `-`.
fn function_matches(old: &str, new: &str) -> String {
    let matches = rewrite(old).unwrap().1.match_functions(&rewrite(new).unwrap().1);
    matches[1..].iter().map(|found| found.map_or("-".to_owned(), |place| place.to_string())).collect()
}

#[test]
fn functions_are_matched_by_name_then_by_text_then_by_what_is_around_them() {
    let (a, b) = ("on(function() open() end)", "on(function() shut() end)");
    assert_eq!(function_matches("function f() end function g() end", "function g() x() end function f() end"), "21");
    assert_eq!(function_matches("function f() x() end", "function renamed() x() end"), "1");
    assert_eq!(function_matches("function f() x() end", "function other() y() end"), "-");
    assert_eq!(function_matches(&format!("{a} {b}"), &format!("{b} {a}")), "21");
    assert_eq!(function_matches(&format!("{a} {b}"), &format!("{a} on(function() slam() end)")), "12");
    assert_eq!(function_matches(&format!("{a} {b}"), b), "-1");
}

#[test]
fn what_cannot_run_is_refused_with_advice() {
    assert_refused("print(1)\nwait(1)", 2, "move it into a function");
    assert_refused("function f()\nwait(1, 2, 3) end", 2, "two arguments at most");
    assert_refused("local a\nlocal __tallow_at = 1", 2, "rename `__tallow_at`");
    assert_refused("-- hidden from some parsers\r__tallow_task()", 2, "rename `__tallow_task`");
    assert_refused("local a\n\nlocal b = = 1", 3, "syntax error");
    assert_refused("local a\nlocal b = 'open", 2, "unclosed string");
}

#[test]
fn literal_references_are_listed() {
    let source = r#"local A = require("a").b
        local B, base = extend 'ui\\b'
        local function f(sound, name)
            world.spawn("crate", {}).visible = true
            sound.play("local") world.find(name) world.find("a" .. name) world:find("method") require(name)
            print(signal.send(`ping`))
        end"#;
    let found = rewrite(source).unwrap().1;
    assert_eq!(found.requires, [("a".to_owned(), 1), ("ui\\b".to_owned(), 2)]);
    let call =
        |callee: &str, argument: &str, line| LiteralCall { callee: callee.into(), argument: argument.into(), line };
    assert_eq!(found.calls, [call("world.spawn", "crate", 4), call("signal.send", "ping", 6)]);
}

#[test]
fn line_endings_make_no_difference() {
    let source = "--!strict\nfunction f(a)\n-- note\nwait([[two\nlines]])\nfor k in a do end\nend\n";
    for ending in ["\r\n", "\r"] {
        assert_eq!(rewrite(&source.replace('\n', ending)).unwrap().0, rewrite(source).unwrap().0);
    }
}
