//! What is caught, with no annotations.

use super::{SCENE, assert_finds, lamp};
use crate::common::{Pack, assert_says};

#[track_caller]
fn assert_finds_in_update(body: &str) {
    assert_finds(&[SCENE, ("scripts/lamp.lua", &lamp(body))]);
}

#[test]
fn a_misspelt_key_fails_the_command_and_a_misspelt_field_warns() {
    let pack = Pack::new(&[SCENE, ("scripts/lamp.lua", &lamp("self.sped = 2"))]);
    let warned = pack.tallow("check", &[]).exits(0);
    assert_says(&warned.stderr, &["warning: [game] scripts/lamp.lua:4: `self.sped`", "did you mean \"speed\"?"]);
    pack.edit("scripts/lamp.lua", "self.sped", "self.light.brigthness");
    let failed = pack.tallow("check", &[]).exits(1);
    assert_says(&failed.stderr, &["error: [game] scripts/lamp.lua:4", "did you mean \"brightness\"? allowed: "]);
}

#[test]
fn components_have_their_keys_and_types() {
    assert_finds_in_update(
        r#"
        print(self.light.brigthness) -- ! error: did you mean "brightness"?
        self.light.range = "far" -- ! error: expected a number, got "far"
        self.light.range = self.home -- ! warning: expected a number, got a vector
        self.light = { rnage = 2 } -- ! error: did you mean "range"?
        self.light = 3 -- ! error: expected a table for this component
        self.body.kind = "fixxed" -- ! error: did you mean "fixed"?
        if self.body.kind == "fixxed" then end -- ! warning: never equal
        self.character.grounded = true -- ! error: can be read but not set
        self.ligth.range = 2 -- ! warning: did you mean "light"?
        local light = self.light
        light.rnage += 1 -- ! error: did you mean "range"?
        self:tween("light.brigthness", 0, 1) -- ! error: did you mean "brightness"?
        world.find("lamp").light.rnage = 1 -- ! warning: did you mean "range"?
        for _, other in world.query("light") do print(other.light.rnage) end -- ! warning: did you mean "range"?
        world.spawn({ light = { rnage = 1 } }) -- ! warning: did you mean "range"?"#,
    );
}

#[test]
fn a_script_that_catches_errors_may_throw_on_purpose() {
    assert_finds_in_update("self.light.flicker = pcall(self.update, self) -- ! warning: unknown key");
}

#[test]
fn a_games_own_components_are_typed_too() {
    let script = lamp("self.fuel.liters = 2 -- ! error: did you mean \"litres\"?\nself.fuel.litres = 2");
    assert_finds(&[SCENE, ("components/fuel.toml", "fields.litres = 1"), ("scripts/lamp.lua", &script)]);
}

#[test]
fn fields_and_methods_have_their_names_and_types() {
    assert_finds_in_update(
        r#"
        self.titel = "x" -- ! warning: did you mean "title"?
        self.sped += 1 -- ! warning: did you mean "speed"?
        self.count = self.count + 1 -- ! warning: give it a default in `fields`
        self.speed = "fast" -- ! warning: expected a number, as its default is, got "fast"
        self.speed = vector.create(1, 2, 3) -- ! warning: got a vector
        print(self.home + dt) -- ! warning: `+` cannot be used on a vector and a number
        self.position.y = 2 -- ! warning: assign a whole new one
        self.postion = self.home -- ! warning: did you mean "position"?
        print(self.target.light.rnage) -- ! warning: did you mean "range"?
        self:kindel(1) -- ! warning: did you mean "kindle"?
        self.kindle(1) -- ! warning: call it with a colon
        self:kindle("much") -- ! warning: expected a number
        self:after(1, "kindel") -- ! warning: did you mean "kindle"?
        self:after(1, function(self) self.light.rnage = 1 end) -- ! error: did you mean "range"?"#,
    );
}

#[test]
fn the_engines_functions_and_the_globals_are_known() {
    assert_finds_in_update(
        r#"
        world.fnid("lamp") -- ! warning: did you mean "find"?
        world:find("lamp") -- ! warning: write a dot for the colon
        input.player(2).hedl("jump") -- ! warning: did you mean "held"?
        input.player(2).held() -- ! warning: needs `action`
        world.find("lamp", self) -- ! warning: takes 1 argument, and ignores any more
        self:add_tag("lit", "warm") -- ! warning: takes 1 argument, and ignores any more
        wrold.find("lamp") -- ! warning: did you mean "world"?
        print(math.flor(dt)) -- ! warning: did you mean "floor"?
        later() -- ! warning: the local of that name is not in scope here
        local function later() end"#,
    );
}

#[test]
fn self_is_followed_into_helpers_and_other_ways_to_write_a_method() {
    let script = r#"
        local function dim(entity) entity.light.rnage = 0 end -- ! error: did you mean "range"?
        return {
            fields = { speed = 1 },
            start = function(self) dim(self) end,
            on_enter = function(me, other) me.sped = other.id end, -- ! warning: did you mean "speed"?
            updte = function(self) end, -- ! warning: did you mean "update"?
        }"#;
    assert_finds(&[SCENE, ("scripts/lamp.lua", script)]);
}

#[test]
fn require_gives_what_the_script_returned() {
    let util = "local M = { LIMIT = 3 } function M.clamp(value: number) return value end return M";
    let body = r#"
        local util = require("lib.util")
        util.clmap(1) -- ! warning: did you mean "clamp"?
        util.clamp("one") -- ! warning: expected a number
        self.title = util.LIMIT -- ! warning: got a number
        util.clamp(util.LIMIT)"#;
    assert_finds(&[SCENE, ("scripts/lib/util.lua", util), ("scripts/lamp.lua", &lamp(body))]);
}

#[test]
fn extend_gives_the_script_below() {
    let wrapper = r#"
        local Lamp, base = extend("lamp")
        Lamp.fields = { sparks = 3 }
        function Lamp:kindle(strength)
            base.kindle(self, strength * self.speed * self.sparks)
            base.kindel(self, 1) -- ! warning: did you mean "kindle"?
            base:kindle(1) -- ! warning: write `.kindle(self, ...)`
            self.sped = 2 -- ! warning: did you mean "speed"?
            self.sparsk = 2 -- ! warning: did you mean "sparks"?
        end
        function Lamp:kinlde() end -- ! warning: did you mean "kindle"?
        return Lamp"#;
    let manifest = ("mods/bright/pack.toml", "name = 'bright'");
    assert_finds(&[SCENE, ("scripts/lamp.lua", &lamp("")), manifest, ("mods/bright/scripts/lamp.lua", wrapper)]);
}

#[test]
fn data_is_known_in_a_rule_and_is_any_global_elsewhere() {
    let rule = "local function never() return data.entites() end -- ! warning: did you mean \"entities\"?";
    let main = "return { start = function() data = { pack = 1 } end }";
    let script = lamp("print(data.pack + 1)");
    assert_finds(&[SCENE, ("data.lua", rule), ("scripts/main.lua", main), ("scripts/lamp.lua", &script)]);
}

#[test]
fn a_file_is_judged_alike_however_it_was_saved() {
    let script = lamp("print('größe 🕯') self.sped = 2 -- ! warning: `self.sped` is set");
    for text in [format!("\u{feff}{script}"), script.replace('\n', "\r\n"), script] {
        assert_finds(&[SCENE, ("scripts/lamp.lua", &text)]);
    }
}
