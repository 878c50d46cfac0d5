//! A script that goes wrong costs nobody else anything.

use glam::UVec2;
use tallow::render::Renderer;

use crate::common::{Pack, Play, Ran, assert_says, tallow};
use crate::engine::fixtures::with_script;

/// A game that counts its ticks, with a mod whose `update` has this body on line 3.
fn with_bad_mod(body: &str) -> Pack {
    let pack = with_script("return { fields = { n = 0 }, update = function(self) self.n += 1 end }");
    pack.write("pack.toml", "name = 'game'\nscript_seconds = 0.3\nscript_megabytes = 8");
    pack.write("mods/bad/pack.toml", "name = 'bad'");
    let script =
        format!("local Main = {{ fields = {{ hoard = {{}} }} }}\nfunction Main:update()\n{body}\nend\nreturn Main");
    pack.write("mods/bad/scripts/main.lua", script);
    pack
}

fn assert_survives_and_revives(pack: &Pack, play: &mut Play, body: &str) {
    assert_eq!(play.ticks(5).clean().eval("world.find('thing').n == game.tick"), "true", "{body}");
    pack.edit("mods/bad/scripts/main.lua", body, "print('fixed')");
    assert_eq!(play.reload().ticks(1).clean().printed(), ["fixed"], "{body}");
}

#[test]
fn an_endless_loop_is_stopped_wherever_it_hides() {
    for body in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "pcall(function() while true do end end)",
        "xpcall(error, function() while true do end end)",
        "coroutine.resume(coroutine.create(function() while true do end end))",
        "table.sort({ 3, 2, 1 }, function() while true do end end)",
        "string.find(string.rep('a', 5000), string.rep('.-', 20) .. 'b')",
        "while true do world.find('thing') end",
    ] {
        let pack = with_bad_mod(body);
        let mut play = pack.play();
        play.ticks(1).one_diagnostic(&["[bad] scripts/main.lua:3", "script budget of 0.3 s", body]);
        assert_survives_and_revives(&pack, &mut play, body);
    }
}

#[test]
fn endless_recursion_and_endless_growth_are_stopped() {
    for (body, why) in [
        ("local function dive() return dive() + 1 end dive()", "stack overflow"),
        ("local t = setmetatable({}, { __tostring = function(t) return tostring(t) end }) print(t)", "stack overflow"),
        ("local t = {} while true do t[#t + 1] = { 1 } end", "not enough memory"),
        ("while true do table.insert(self.hoard, string.rep('x', 1000) .. #self.hoard) end", "not enough memory"),
        ("for i = 1, 2000 do table.insert(self.hoard, string.rep('x', 1000) .. #self.hoard) end", "not enough memory"),
        (
            "local all = {} for i = 1, 9 do all[i] = pcall(buffer.create, 1e9) and buffer.create(1e9) end",
            "not enough memory",
        ),
    ] {
        let pack = with_bad_mod(body);
        let mut play = pack.play();
        let errors: Vec<String> =
            play.ticks(8).diagnostics().into_iter().filter(|it| it.starts_with("error")).collect();
        assert_eq!(errors.len(), 1, "{body}: {errors:?}");
        assert_says(&errors[0], &["[bad] scripts/main.lua", why]);
        assert_survives_and_revives(&pack, &mut play, body);
    }
}

const THROWS: &str = "local T = { fields = { n = 0, fails = true } }
local function inner(self)
    assert(not self.fails, 'on purpose')
end
function T:update()
    inner(self)
    self.n += 1
end
return T";

#[test]
fn a_crowd_that_throws_is_reported_once_and_the_rest_of_it_goes_on() {
    let pack = with_script(THROWS);
    let mut play = pack.play();
    play.eval("for i = 1, 9 do world.spawn({ behaviours = { thing = { fails = i % 3 ~= 0 } } }) end");
    let parts =
        ["[game] scripts/thing.lua:3: on purpose", "3 | assert(not", "thing.lua:3 in inner", "thing.lua:6 in update"];
    play.ticks(10).one_diagnostic(&parts);
    let counts = "local all = {} for i, e in world.query('thing') do all[i] = e.n end return all";
    assert_eq!(play.eval(counts), "{ 0, 0, 0, 10, 0, 0, 10, 0, 0, 10 }");
    pack.edit("scripts/thing.lua", "not self.fails", "true");
    assert_eq!(play.reload().ticks(1).clean().eval(counts), "{ 1, 1, 1, 11, 1, 1, 11, 1, 1, 11 }");
}

#[test]
fn an_error_shows_on_screen_until_it_is_fixed() {
    let pack = with_script(THROWS);
    let (mut play, mut renderer) = (pack.play(), Renderer::headless().unwrap());
    let mut red_pixels = |play: &Play| {
        let picture = tallow::game::capture(&play.game, &mut renderer, UVec2::new(320, 180));
        picture.pixels().filter(|pixel| pixel[0] > 200 && pixel[1] < 130).count()
    };
    assert_eq!(red_pixels(&play), 0);
    assert!(red_pixels(play.ticks(1)) > 300);
    pack.edit("scripts/thing.lua", "not self.fails", "true");
    assert_eq!(red_pixels(play.reload().ticks(1)), 0);
}

#[test]
fn a_nan_is_refused_by_entity_field_and_line_and_the_old_value_stays() {
    for body in ["", "body = { kind = 'dynamic', gravity_scale = 0 }"] {
        for field in ["position", "rotation", "scale", "body.velocity"]
            .into_iter()
            .filter(|it| *it != "body.velocity" || !body.is_empty())
        {
            let script = format!(
                "return {{ update = function(self) self.position = vector.one if game.tick == 3 then\n\
                 self.{field} = vector.normalize(self.position - self.position) end end }}"
            );
            let scene = format!("[entities.enemy]\nbehaviours = ['chase']\n{body}");
            let pack = Pack::new(&[("scenes/main.toml", &scene), ("scripts/chase.lua", &script)]);
            let mut play = pack.play();
            let read = format!("world.find('enemy').{field}");
            let before = play.ticks(2).vector(&read);
            play.ticks(5).one_diagnostic(&["scripts/chase.lua:2", "\"enemy\"", field, "NaN"]);
            assert_eq!(play.vector(&read), before);
        }
    }
}

#[test]
fn a_nan_that_slips_past_the_assignment_is_caught_in_the_same_tick() {
    let pack = with_script(
        "return { update = function(self) self.position = vector.one self['position'] = vector.zero / 0 end }",
    );
    let mut play = pack.play();
    play.ticks(1).one_diagnostic(&["position of \"thing\"", "which runs thing"]);
    assert_eq!(play.eval("world.find('thing').position"), "(1, 1, 1)");
}

#[test]
fn a_task_that_fails_names_its_own_lines_and_goes_on_from_its_wait_once_fixed() {
    let script = "local T = {}
        function T:inner()
            print('before')
            wait(0.1)
            print(nil + 1)
        end
        function T:start()
            wait(self:inner())
            print('after')
        end
        return T";
    let pack = with_script(script);
    let mut play = pack.play();
    play.ticks(30).one_diagnostic(&["thing.lua:5: attempt to perform arithmetic", "thing.lua:8 in start"]);
    pack.edit("scripts/thing.lua", "nil + 1", "'fixed'");
    assert_eq!(play.reload().ticks(1).clean().printed(), ["before", "fixed", "after"]);
}

#[test]
fn a_script_that_returns_no_table_is_told_so() {
    let pack = with_script("local Thing = {}");
    let mut play = pack.play();
    let said = "the script \"thing\" must end by returning its table";
    play.one_diagnostic(&["scenes/main.toml:2", said]);
    assert_says(&play.error_of("world.spawn({}):attach('thing')"), &[said]);
    pack.write("scripts/thing.lua", "return { start = function() print('started') end }");
    assert_eq!(play.reload().clean().printed(), ["started"]);
}

#[test]
fn an_error_is_reported_in_a_script_whose_extension_has_changed() {
    let pack = with_script("return { update = function() assert(game.tick < 90) end }");
    let mut play = pack.play();
    std::fs::rename(pack.root().join("scripts/thing.lua"), pack.root().join("scripts/thing.luau")).unwrap();
    play.reload().ticks(90).one_diagnostic(&["assertion failed"]);
    assert_eq!(std::fs::read_dir(pack.beside("saves/reports")).unwrap().count(), 1);
}

#[test]
fn an_error_leaves_a_report_that_reproduces_it_with_one_command() {
    for tick in [0, 7, 200] {
        let script = format!(
            "local function act(self) self.sum = (self.sum or 0) + math.random()
             if game.tick == {tick} then error('sum ' .. self.sum) end end return {{ start = act, update = act }}"
        );
        let pack = with_script(&script);
        let first = pack.tallow("run", &["--headless", "--ticks", "250", "--seed", "5"]).exits(1).stderr;
        let command = first.lines().find_map(|line| line.split_once("again: tallow ")).unwrap().1;
        pack.write("scripts/thing.lua", "return {}");
        let mut again = tallow();
        again.args(command.split(' ').map(|word| word.trim_matches('\'')));
        assert_eq!(Ran::of(again).exits(1).stderr.lines().next(), first.lines().next());
    }
}

#[test]
fn an_error_on_what_a_despawned_entity_no_longer_has_names_that_entity() {
    let pack = with_script(
        "return { update = function()
            if game.tick == 1 then
                local lamp = world.spawn({ name = 'lamp', light = {} })
                lamp:despawn()
                print(lamp.light.range)
            end
            if game.tick == 2 then print(world.find('nothing').name) end
        end }",
    );
    let mut play = pack.play();
    assert_says(&play.ticks(1).diagnostics().concat(), &["index nil with 'range'", "`light` of \"lamp\"", "despawned"]);
    let unrelated = play.ticks(1).diagnostics().concat();
    assert!(unrelated.contains("index nil with 'name'") && !unrelated.contains("despawned"), "{unrelated}");
}

#[test]
fn a_child_that_must_be_there_is_found_or_named_with_those_that_are() {
    let scene = "entities.chest.entities.lid.entities.clasp = {}\nentities.clasp = {}";
    let mut play = Pack::new(&[("scenes/main.toml", scene)]).play();
    assert_eq!(play.eval("world.find('chest'):get_child('clasp').parent.name"), "\"lid\"");
    let said = play.eval("select(2, pcall(function() return world.find('chest'):get_child('lids') end))");
    assert_says(&said, &["chest", "lids", "did you mean"]);
}

#[test]
fn what_follows_a_prefabs_name_is_used_or_refused() {
    let pack = Pack::new(&[("scenes/main.toml", ""), ("prefabs/foe.toml", "position = [1, 0, 0]\ntags = ['foe']")]);
    let mut play = pack.play();
    play.eval("world.spawn('foe', { name = 'first', position = vector.create(0, 0, 7) })");
    assert_eq!(play.eval("world.find('first').position.z == 7 and world.find('first'):has_tag('foe')"), "true");
    assert_says(&play.eval("select(2, pcall(world.spawn, 'foe', vector.one))"), &["keys", "a table"]);
}

#[test]
fn a_mod_that_writes_to_a_tasks_handle_disturbs_no_other_task() {
    for id in ["nil", "'x'", "{}", "1", "2"] {
        let pack = with_script(
            "local Thing = { fields = { heard = 0 } }
            function Thing:start() while true do wait('beat') self.heard += 1 end end
            function Thing:update() signal.send('beat') end
            return Thing",
        );
        pack.write("mods/bad/pack.toml", "name = 'bad'");
        pack.write(
            "mods/bad/scripts/main.lua",
            format!(
                "local function listen() while true do wait('beat') end end
                return {{ update = function() local task = listen() task.id = {id} task:cancel() end }}"
            ),
        );
        let mut play = pack.play();
        let before = play.ticks(2).number("world.find('thing').heard");
        assert_eq!(play.ticks(10).clean().number("world.find('thing').heard") - before, 10.0, "{id}");
    }
}
