//! Correct Lua, of which nothing may be said.

use std::process::Command;

use super::{SCENE, assert_finds, lamp};
use crate::common::{Pack, check};

/// The game must also play without an error, so that it is correct indeed.
#[track_caller]
fn assert_quiet(files: &[(&str, &str)]) {
    Pack::new(files).play().ticks(3).clean();
    assert_finds(files);
}

#[test]
fn an_entity_may_be_given_any_name_and_a_field_any_value() {
    let body = r#"
        self.speeds = self.speeds or {}
        self.speed2, self.homey = 1, 2
        print(self.speeds[1], self.speed2, self.homey, self.set_by_a_mod)
        if self.on_flicker then self:on_flicker() end
        self.target, self.title = nil, false
        self.speed = world.find("lamp") :: any
        print(self.speed.name)
        self.light = { range = 2 }
        self.light.color = '#ff0000'
        self.light.color = vector.one
        self.scale, self.body = 2, nil
        self:kindle(1, "ignored")
        print(pcall(function() return self.light.brigthness end))"#;
    assert_quiet(&[SCENE, ("scripts/lamp.lua", &lamp(body))]);
}

#[test]
fn a_default_may_only_hold_a_place() {
    let script = r#"
        local Lamp = { fields = { timer = 0, owner = "", is_on = true } }
        function Lamp:start()
            self.timer, self.owner = self:after(1, print), world.find("lamp")
            self.is_on = game.tick > 0 and self.owner
            self.timer:cancel()
            print(self.owner.position)
        end
        return Lamp"#;
    assert_quiet(&[SCENE, ("scripts/lamp.lua", script)]);
}

#[test]
fn names_may_come_from_other_behaviours_and_from_data() {
    let lamp = r#"
        local Lamp = { fields = { speed = 1 } }
        function Lamp:start()
            for key, value in game.read("data/lamp.toml") do self[key] = value end
            self:attach("noisy")
        end
        function Lamp:update() print(self.weight + 1, self.sound.loudness, self:hum()) end
        return Lamp"#;
    let noisy = "return { fields = { sound = { loudness = 2 } }, hum = function(self) return self.speed + 1 end }";
    assert_quiet(&[SCENE, ("data/lamp.toml", "weight = 2"), ("scripts/lamp.lua", lamp), ("scripts/noisy.lua", noisy)]);
}

#[test]
fn the_self_of_a_class_or_a_state_is_no_entity() {
    let class = r#"
        local Torch = {}
        Torch.__index = Torch
        function Torch.new() return setmetatable({ light = { fuel = game.tick } }, Torch) end
        function Torch:update(dt) self.light.fuel -= dt end
        return Torch"#;
    let state =
        "local Idle = { light = { fuel = 1 } } function Idle:update() self.light.fuel = game.tick end return Idle";
    let body = "require('torch').new():update(dt) require('states/' .. 'idle'):update()";
    let scripts = [("scripts/torch.lua", class), ("scripts/states/idle.lua", state), ("scripts/lamp.lua", &lamp(body))];
    assert_quiet(&[&scripts[..], &[SCENE]].concat());
}

#[test]
fn globals_and_modules_may_be_filled_in_play() {
    let main = r#"
        local shared = require("shared")
        return { start = function() Score, _G.Scores, shared.hero = 0, {}, world.find("lamp") end }"#;
    let body = "print(Score + #Scores, require('shared').hero.name) if OtherMod then OtherMod.greet() end";
    let scripts = [("scripts/main.lua", main), ("scripts/shared.lua", "return {}"), ("scripts/lamp.lua", &lamp(body))];
    assert_quiet(&[&scripts[..], &[SCENE]].concat());
}

#[test]
fn a_cast_or_a_directive_turns_the_check_off() {
    assert_finds(&[SCENE, ("scripts/lamp.lua", &lamp("(self :: any).light.brigthness = 2"))]);
    assert_finds(&[SCENE, ("scripts/lamp.lua", &format!("--!nocheck\n{}", lamp("self.light.brigthness = 2")))]);
}

#[test]
fn debians_libraries_get_no_word_about_types() {
    let pack =
        Pack::new(&[SCENE, ("scripts/lamp.lua", &lamp("require('pl.List')():append(require('dkjson').encode(1))"))]);
    let copied = Command::new("cp").args(["-RL", "/usr/share/lua/5.1/."]).arg(pack.root().join("scripts")).status();
    assert!(copied.unwrap().success(), "this test needs the Lua packages that tools/test installs");
    let found = || Vec::from_iter(check(&pack.layout()).unwrap().diagnostics.into_iter().map(|it| it.message));
    // Some of the files need libraries that are written in C.
    let is_about_types = |message: &String| !message.contains("unknown script") && !message.contains("nothing uses");
    assert_eq!(Vec::from_iter(found().into_iter().filter(is_about_types)), [""; 0]);
    pack.edit("scripts/lamp.lua", "encode", "encdoe");
    assert!(found().iter().any(|message| message.contains("did you mean \"encode\"?")));
}
