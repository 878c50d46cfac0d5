//! What libraries count on as they load: `require`, `...`, globals and `load`.

use crate::common::{Pack, assert_says};
use crate::lua::disturb::{assert_survives, with_main};

#[test]
fn a_module_knows_its_name_and_a_folder_its_init() {
    let pack =
        with_main("function Main:start() print(require('pkg').name, require('pkg.Util'), require('lib.deep')) end");
    pack.write("scripts/pkg/init.lua", "return { name = ..., util = require(... .. '.util') }");
    pack.write("scripts/pkg/Util.lua", "return (...)");
    pack.write("scripts/lib/deep.lua", "return require('beside') == require('./beside')");
    pack.write("scripts/lib/beside.lua", "return {}");
    assert_eq!(pack.play().clean().printed(), ["pkg\tpkg.Util\ttrue"]);
}

#[test]
fn a_module_may_be_callable_writable_and_have_any_keys() {
    let pack =
        with_main("local lib = require('lib') function Main:update() lib.update += 1 print(lib(2), lib.update) end");
    pack.write(
        "scripts/lib.lua",
        "return setmetatable({ update = 0, fields = print }, { __call = function(_, x) return x * 21 end })",
    );
    assert_survives(&pack, 2, &["42\t1", "42\t2"]);
}

#[test]
fn globals_are_shared_unless_two_files_define_them() {
    let pack = with_main(
        "Class = { name = 'shared' }
        local a, b = require('a'), require('b')
        function Main:update() print(a(), b(), _G.Class == Class, hits) end",
    );
    let file = |name: &str| {
        format!(
            "function helper() return '{name}' end hits = hits or 0 print = nil return function() hits += 1 return helper() .. Class.name end"
        )
    };
    ["a", "b"].iter().for_each(|name| pack.write(&format!("scripts/{name}.lua"), file(name)));
    assert_survives(&pack, 2, &["ashared\tbshared\ttrue\t2", "ashared\tbshared\ttrue\t4"]);
}

#[test]
fn a_mod_cannot_take_a_global_from_the_game() {
    let pack = with_main("SPEED = 1 function Main:update() print(SPEED, math.floor(1.5)) end");
    pack.write("mods/m/pack.toml", "name = 'm'");
    pack.write(
        "mods/m/scripts/main.lua",
        "SPEED = 2 _G.math, _G.print = nil, nil return { update = function() print(SPEED) end }",
    );
    assert_eq!(pack.play().ticks(1).clean().printed(), ["1\t1", "2"]);
}

#[test]
fn load_takes_only_text_and_stays_in_the_sandbox() {
    let mut play = Pack::new(&[]).play();
    assert_eq!(play.eval("load('return ... + 1')(2), load('return x, print', 'n', 't', { x = 4 })()"), "3, 4, nil");
    assert_eq!(
        play.eval("local parts = { '1', 'return ' } return load(function() return table.remove(parts) end)()"),
        "1"
    );
    assert_says(&play.eval("load('\\nreturn +', 'mine')"), &["nil, \"load:mine:2:"]);
    for bytecode in ["'\\27Lua'", "'\\6\\3\\0\\0'", "'\\255'"] {
        assert_says(&play.eval(&format!("load({bytecode})")), &["nil, "]);
    }
    assert_eq!(
        play.eval("load('return io.open(\"pack.toml\"), os.execute, getfenv, _G.__NONE')()"),
        "nil, nil, nil, nil"
    );
}

#[test]
fn a_file_that_does_not_parse_is_an_error_only_if_something_uses_it() {
    for (path, user, status) in [
        ("scripts/other.lua", "return {}", 0),
        ("scripts/other.lua", "require('old') return {}", 1),
        ("scripts/other.lua", "return { start = function(self) self:attach('old') end }", 1),
        ("prefabs/crate.toml", "behaviours = ['old']", 1),
    ] {
        let pack = Pack::new(&[("scripts/old.lua", "goto done"), (path, user)]);
        let ran = pack.tallow("check", &[]).exits(status);
        assert_says(&ran.stderr, &[["warning", "error"][status as usize], "scripts/old.lua:1"]);
    }
}

#[test]
fn a_librarys_file_changes_nothing_until_it_is_required() {
    let pack = with_main(
        "local words = require('lib')
        function Main:update() if game.tick == 2 then require('lib.french') require('lib.french') end print(words.yes) end",
    );
    pack.write("scripts/lib/init.lua", "return { yes = 'yes' }");
    pack.write("scripts/lib/french.lua", "require('lib').yes ..= ' oui'");
    assert_survives(&pack, 3, &["yes", "yes oui", "yes oui"]);
}

#[test]
fn no_lua_runs_outside_the_time_budget() {
    const SPIN: &str = "function() while true do end end";
    let meta = ["index", "newindex", "iter", "call", "len", "eq", "tostring"]
        .map(|name| format!("__{name} = {SPIN}"))
        .join(", ");
    let trap = format!("local function trap(it) return setmetatable(it, {{ {meta} }}) end");
    for (script, is_stopped) in [
        ("return trap({ update = function() end })", false),
        ("return { fields = trap({ a = trap({}) }), shared = {} }", false),
        ("return { order = trap({}) }", true),
        ("error(trap({}))", true),
        ("setmetatable(_G, getmetatable(trap({}))) return { start = function() return missing end }", true),
        ("return { start = function(self) self:attach('lib', trap({})) wait(1, trap({})) end }", true),
        ("coroutine.wrap(string.find)(string.rep('a', 5000), string.rep('.-', 20) .. 'b')", true),
        ("load('while true do end')()", true),
    ] {
        let pack = Pack::new(&[("scripts/main.lua", &format!("{trap} {script}")), ("scripts/lib.lua", "return {}")]);
        pack.write("pack.toml", "name = 'game'\nscript_seconds = 0.2");
        let mut play = pack.play();
        play.ticks(2).game.save("slot").and_then(|()| play.game.load("slot")).unwrap();
        pack.edit("scripts/lib.lua", "{}", "{ edited = true }");
        assert_eq!(!play.reload().ticks(1).diagnostics().is_empty(), is_stopped, "{script}");
    }
}

#[test]
fn a_script_cannot_require_the_modules_of_the_runtime() {
    let pack = with_main(
        "local while_loading = pcall(require, './native')
        function Main:start() print(while_loading, require('./core'), (load('return require')()) == require) end",
    );
    pack.write("scripts/core.lua", "return 'its own'");
    let mut play = pack.play();
    assert_eq!(play.clean().printed(), ["false\tits own\ttrue"]);
    for name in ["./native", "native", "./tasks", "runtime/tasks", "<engine>tasks"] {
        assert_says(&play.error_of(&format!("require('{name}')")), &["script"]);
    }
}
