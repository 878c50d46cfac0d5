//! What a mod's `extend` does to a library, and what is left when the mod is at fault or away.

use std::fs;

use tallow::game::Options;

use crate::common::{Pack, Play, assert_says};

const MOD: (&str, &str) = ("mods/more/pack.toml", "name = 'more'");
const HERO: [(&str, &str); 2] = [
    ("scenes/main.toml", "entities.hero.behaviours.hero = {}"),
    ("scripts/hero.lua", "return { fields = { n = 0 }, update = function(self) self.n += 1 end }"),
];

#[test]
fn a_librarys_own_functions_and_objects_see_its_extension() {
    let library = "math.randomseed(os.time())
        local Sword = { rate = 1, swings = 0 } Sword.__index = Sword
        function Sword.new() return setmetatable({}, Sword) end
        function Sword:damage() Sword.swings += 1 return Sword.rate end
        return Sword";
    let wrap = "local Sword, base = extend('lib/sword') Sword.rate = 10
        function Sword:damage() return base.damage(self) + 100 end
        return Sword";
    let pack = Pack::new(&[MOD, ("scripts/lib/sword.lua", library), ("mods/more/scripts/lib/sword.lua", wrap)]);
    pack.write("scripts/main.lua", "require('lib/sword') return {}");
    let swing = "local Sword = require('lib/sword') return Sword.new():damage(), Sword.swings";
    let mut play = pack.play();
    assert_eq!(play.clean().eval(swing), "110, 1");
    play.game.save("slot").unwrap();
    pack.edit("mods/more/scripts/lib/sword.lua", "return Sword", "error('halfway')");
    let mut play = Play::open(Options { load: Some("slot".to_owned()), ..pack.options() });
    assert_eq!(play.one_diagnostic(&["halfway"]).eval(swing), "1, 2");
}

#[test]
fn a_mods_script_that_returns_nothing_leaves_the_games_in_place() {
    for text in ["local Hero = extend('hero')", ""] {
        let pack = Pack::new(&[MOD, HERO[0], HERO[1], ("mods/more/scripts/hero.lua", text)]);
        let mut play = pack.play();
        play.ticks(3).one_diagnostic(&["[more] scripts/hero.lua", "must end by returning a table"]);
        assert_eq!(play.eval("world.find('hero').n"), "3");
    }
}

#[test]
fn a_timer_for_a_mods_method_waits_while_the_mod_is_away() {
    let wrap = "local Hero = extend('hero')
        function Hero:start() self:after(0.1, 'heal') end
        function Hero:heal() print('healed') end
        return Hero";
    let pack = Pack::new(&[MOD, HERO[0], HERO[1], ("mods/more/scripts/hero.lua", wrap)]);
    let load = || Play::open(Options { load: Some("slot".to_owned()), ..pack.options() });
    pack.play().ticks(2).game.save("slot").unwrap();
    fs::rename(pack.root().join("mods"), pack.beside("away")).unwrap();
    load().ticks(20).clean().game.save("slot").unwrap();
    fs::rename(pack.beside("away"), pack.root().join("mods")).unwrap();
    assert_eq!(load().ticks(20).clean().printed(), ["healed"]);
}

#[test]
fn the_game_goes_on_without_a_mod_that_fails_in_it_on_every_tick() {
    let hero = "local rules = require('rules')
        return { fields = { n = 0 }, update = function(self)
            for _, listen in rules.listeners do listen() end
            self.n += rules.step()
        end }";
    let mods = [
        ("hero", "local Hero, base = extend('hero') function Hero:update() FAULT base.update(self) end return Hero"),
        (
            "rules",
            "local rules, base = extend('rules') function rules.step() FAULT return base.step() end return rules",
        ),
        ("main", "table.insert(require('rules').listeners, function() FAULT end)"),
    ];
    for (script, text) in mods {
        let path = format!("mods/more/scripts/{script}.lua");
        let pack =
            Pack::new(&[MOD, HERO[0], ("scripts/hero.lua", hero), (&path, &text.replace("FAULT", "error('oops')"))]);
        pack.write("scripts/rules.lua", "return { listeners = {}, step = function() return 1 end }");
        let mut play = pack.play();
        let diagnostics = play.ticks(130).diagnostics().join("\n");
        assert_says(&diagnostics, &["oops", "the mod more fails in hero on every tick"]);
        assert_eq!(play.eval("world.find('hero').n"), "10", "{script}");
        pack.edit(&path, "error('oops')", "print('fixed')");
        assert_eq!(play.reload().ticks(1).clean().printed(), ["fixed"], "{script}");
        assert_eq!(play.eval("world.find('hero').n"), "11", "{script}");
    }
}
