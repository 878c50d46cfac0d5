//! What rewriting reports about a script, and the scripts it refuses.

use tallow::script::rewrite::{LiteralCall, Wait, rewrite};

use crate::{assert_refused, waits};

#[test]
fn every_named_form_is_a_task() {
    let source = "function Door:open() wait() end
        function M.inner.run() wait() end
        local function helper() wait() end
        function global() wait() end
        M.field = function() wait() end
        local value = function() wait() end
        function Door:plain() return function() end end
        do local function helper() wait() end end
        local function shadowed(wait) wait() end";
    let tasks: Vec<_> = rewrite(source).unwrap().tasks.into_iter().map(|task| (task.name, task.line)).collect();
    let names = ["Door:open", "M.inner.run", "helper", "global", "M.field", "value", "helper#2"];
    assert_eq!(tasks, names.map(String::from).into_iter().zip([1, 2, 3, 4, 5, 6, 8]).collect::<Vec<_>>());
}

/// Saves hold all of this, so it must never change.
#[test]
fn a_wait_is_described_in_words_that_last() {
    let source = "function Door:open(speed, ...)
        local x = 1
        for i = 1, 3 do
            for key, x in self.parts do
                say('Mind the gap!', 0.5) -- politely
                wait(speed)
                print(x, ...)
            end
        end
    end";
    let loops = ["(for i).index", "(for i).limit", "(for i).step"];
    let inner = ["(for key, x).index", "(for key, x).items"];
    let keys = |parts: &[&[&str]]| parts.concat().into_iter().map(String::from).collect();
    let expected = Wait {
        line: 6,
        bare: false,
        keeps: keys(&[&["self", "speed", "...", "x"], &loops, &["i"], &inner, &["key", "x#2"]]),
        needs: keys(&[&["self", "speed", "..."], &loops, &inner, &["x#2"]]),
        statement: "wait speed".into(),
        before: "local x 1 for i 1 3 do for key x in self parts do say Mind the gap 0.5".into(),
        after: "print x end end".into(),
        within: "for i 1 3 for key x in self parts".into(),
    };
    assert_eq!(rewrite(source).unwrap().tasks[0].waits, [expected]);
}

#[test]
fn only_what_can_still_be_read_is_needed() {
    let needs = |body: &str| waits(body).remove(0).needs;
    assert_eq!(needs("local a, b = 1, 2 wait() a = 3 print(a, b)"), ["b"]);
    assert_eq!(needs("local a, b = 1, 2 a = wait(b) print(a)"), [""; 0]);
    assert_eq!(needs("local a = 1 a += wait()"), ["a"]);
    assert_eq!(needs("local a = {} a.b = wait()"), ["a"]);
    assert_eq!(needs("local a = 1 while true do local b = a wait() end"), ["a"]);
    assert_eq!(needs("local a = 1 while a do wait() break end"), [""; 0]);
    assert_eq!(needs("local a = 1 if self then wait() return end print(a)"), [""; 0]);
    assert_eq!(needs("repeat local a = 1 wait() continue until a"), ["a"]);
    assert_eq!(needs("local a = 1 wait() table.sort({}, function() return a end)"), ["a"]);
}

#[test]
fn dead_locals_are_optional_and_dead_closures_are_left_out() {
    let body = "local format = string.format local function twice(n) return twice(n) end print(twice(1)) wait()";
    for body in [body, &format!("while true do {body} end")] {
        let wait = waits(body).remove(0);
        assert_eq!((wait.keeps, wait.needs), (vec!["self".into(), "format".into()], vec![]));
        assert!(wait.bare);
    }
}

#[test]
fn what_cannot_be_data_is_refused_with_advice() {
    let method = |body: &str| format!("function Door:open()\n{body}\nend");
    assert_refused("print(1)\nwait(1)", 2, "move it into a named function");
    assert_refused("each(function()\nwait() end)", 2, "define the function by name");
    assert_refused("local M = {\nrun = function() wait() end }", 2, "define the function by name");
    assert_refused("for i = 1, 2 do\nfunction f() wait() end end", 2, "define the function by name");
    assert_refused(&method("local function inner() wait() end wait()"), 2, "nested function");
    for body in
        ["print(wait())", "if wait() then end", "local a, b = wait(), 1", "local a = wait().b", "return 1, wait()"]
    {
        assert_refused(&method(body), 2, "local result = wait(...)");
    }
    for body in ["local pause = wait", "pcall(wait, 1)", "wait = nil", "wait.position = 1", "function wait() end"] {
        assert_refused(&method(body), 2, "can only be called");
    }
    assert_refused(&method("wait(1, 2, 3)"), 2, "two arguments at most");
    for closure in ["local function f() end", "local f = { function() end }", "local f; f = f or function() end"] {
        assert_refused(&method(&format!("{closure}\nwait()\nprint(f)")), 3, "`f` holds a function (line 2)");
    }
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
    let found = rewrite(source).unwrap();
    assert_eq!(found.requires, [("a".to_owned(), 1), ("ui\\b".to_owned(), 2)]);
    let call =
        |callee: &str, argument: &str, line| LiteralCall { callee: callee.into(), argument: argument.into(), line };
    assert_eq!(found.calls, [call("world.spawn", "crate", 4), call("signal.send", "ping", 6)]);
}

#[test]
fn line_endings_make_no_difference() {
    let source = "--!strict\nfunction f(a)\n-- note\nwait([[two\nlines]])\nfor k in a do end\nend\n";
    let clean = rewrite(source).unwrap();
    for ending in ["\r\n", "\r"] {
        let other = rewrite(&source.replace('\n', ending)).unwrap();
        assert_eq!((&other.text, &other.tasks), (&clean.text, &clean.tasks));
    }
}

#[test]
fn hot_comments_and_annotations_survive() {
    let header = "--!strict\n--!native\n-- A door.\n";
    let source =
        format!("{header}@native function f(a: vector) local b: number = 1 for i: number = 1, 2 do wait() end end");
    let text = rewrite(&source).unwrap().text;
    let body = &text[text.find("@native function __tallow").unwrap()..];
    assert!(text.starts_with(header), "{text}");
    assert!(["a: vector", "b: number", "i: number"].iter().all(|typed| body.contains(typed)), "{text}");
}

#[test]
fn a_script_with_nothing_to_rewrite_is_unchanged() {
    for source in ["", "-- nothing", "local M = {}\nfor k, v in pairs(M) do print(k, v) end\nreturn M"] {
        assert_eq!(rewrite(source).unwrap().text, source);
    }
}
