//! The data stage: a pack's `data.lua` changes prefabs, particle types and data files by rule.

use tallow::game::Options;

use crate::common::{Pack, Play, assert_says, check};

const RULE: &str = "mods/hard/data.lua";
const DOUBLE: &str = "for _, entity in data.entities() do
    local enemy = entity.behaviours.enemy
    if enemy then
        enemy.health *= 2
    end
end";
const HEALTHS: &str = "world.find('rat').health, world.find('orc').health, world.find('chief').health, \
    world.find('camp/guard').health";

fn game(rule: &str) -> Pack {
    Pack::new(&[
        ("scripts/enemy.lua", "return { fields = { health = 10, loot = { gold = 1, gems = 2 }, foe = field.entity } }"),
        ("prefabs/rat.toml", "behaviours = ['enemy']"),
        ("prefabs/orc.toml", "light.range = 3\nbehaviours.enemy = { health = 30 }"),
        ("prefabs/chief.toml", "prefab = 'orc'\nscale = 2"),
        ("prefabs/camp.toml", "entities.fire = {}\nentities.guard = { prefab = 'orc', behaviours.enemy.foe = 'fire' }"),
        (
            "scenes/main.toml",
            "[entities]\nrat.prefab = 'rat'\norc.prefab = 'orc'\nchief.prefab = 'chief'\ncamp.prefab = 'camp'",
        ),
        ("mods/hard/pack.toml", "name = 'hard'"),
        (RULE, rule),
    ])
}

fn with_option() -> Pack {
    let pack = game(&DOUBLE.replace("*= 2", "*= settings.option('toughness')"));
    pack.write("mods/hard/options.toml", "options.toughness = { default = 2, min = 1, max = 10 }");
    pack
}

fn set_toughness(play: &mut Play, value: u32) -> &mut Play {
    play.eval(&format!("settings.change({{ options = {{ toughness = {value} }} }})"));
    play.ticks(1)
}

#[test]
fn a_rule_sees_defaults_inherited_values_and_children_and_changes_each_once() {
    let mut play = game(DOUBLE).play();
    assert_eq!(play.clean().eval(HEALTHS), "20, 60, 60, 60");
    assert_eq!(play.eval("world.spawn('rat').health, world.spawn({ prefab = 'chief', name = 'x' }).health"), "20, 60");
    assert_eq!(play.eval("world.find('guard').foe == world.find('fire')"), "true");
}

#[test]
fn a_rule_changes_components_parts_of_defaults_and_what_an_entity_has() {
    let pack = game(
        "local orc, rat = data.prefabs.Orc, data.prefabs['rat.toml']
        orc.light.brightness *= 3
        orc.health.most += 1
        orc.scale *= 3
        orc.rotation = vector.create(0, 90, 0)
        orc.behaviours.enemy.hp += 1
        table.insert(orc.tags, 'foe')
        rat.behaviours.enemy.loot.gold = 7
        rat.entities.tail = { light = { color = '#ff0000' } }
        data.prefabs.camp.entities.fire = nil
        data.prefabs.camp.entities.guard.behaviours.enemy.foe = nil
        data.prefabs.chief.light = nil",
    );
    pack.write("components/health.toml", "[fields]\nmost = 5");
    pack.write(
        "prefabs/orc.toml",
        "light = {}\nhealth = {}\nlook_at = [1, 0, 1]\nbehaviours.Enemy.loot = { gold = 4 }",
    );
    pack.edit("prefabs/camp.toml", "behaviours.enemy", "behaviours.Enemy");
    pack.write(
        "scripts/enemy.lua",
        "return { fields = { hp = 10, loot = { gold = 1, gems = 2 }, foe = field.entity } }",
    );
    let mut play = pack.play();
    play.clean().eval("_G.orc, _G.rat = world.find('orc'), world.find('rat')");
    assert_eq!(play.eval("orc.light.brightness / world.spawn({ light = {} }).light.brightness"), "3");
    assert_eq!(play.eval("orc.health.most, orc.scale.x, orc.rotation.y, orc:has_tag('foe')"), "6, 3, 90, true");
    assert_eq!(play.eval("orc.hp, orc.loot.gold, rat.loot.gold, rat.loot.gems"), "11, 4, 7, 2");
    assert_eq!(
        play.eval("rat:find('tail').light.color.y, world.find('fire'), world.find('chief').light"),
        "0, nil, nil"
    );
}

#[test]
fn a_rule_adds_files_and_a_copy_of_any_standard_one_loads() {
    let pack = game(
        "for _, kind in { 'prefabs', 'particles', 'materials' } do
            for name, keys in pairs(data[kind]) do
                data[kind][`big_{name}`] = data.copy(keys)
            end
        end
        data.prefabs.big_camp.entities.guard.behaviours.enemy.health = 99
        data.prefabs.torch = { prefab = 'rat', emitter = { type = 'big_fire' } }
        data.files['data/made.json'] = { 1, 2, data.packs.game }",
    );
    pack.write("mods/hard/scenes/main.toml", "entities.torch.prefab = 'torch'");
    let mut play = pack.play();
    assert_eq!(play.clean().eval("world.find('torch').health, game.read('data/made.json')[3]"), "10, \"1.0.0\"");
    play.eval("_G.camp = world.spawn('big_camp')");
    assert_eq!(play.eval("camp.name, camp:find('guard').health"), "\"big_camp\", 99");
    assert_eq!(play.eval("camp:find('guard').foe == camp:find('fire')"), "true");
    let report = check(&pack.layout()).unwrap();
    assert_eq!(report.diagnostics, []);
    assert!(report.changes.contains(&"hard's rule adds prefabs/torch.toml".to_owned()));
}

#[test]
fn check_says_what_rules_changed_and_nothing_that_they_only_read() {
    let pack = game(&format!(
        "{DOUBLE}
        for _, kind in {{ 'particles', 'materials', 'files' }} do for _ in data[kind] do end end
        data.particles.spark.gravity += 1
        data.particles.spark.rate *= 2
        data.files['data/items.csv'][2].cost /= 2"
    ));
    pack.write("particles/spark.toml", "gravity = 2");
    pack.write("data/items.csv", "id,cost\nsword,12\ncrown,900");
    pack.write("data/odd.json", r#"{ "a": null, "b": [1, null, 3, null], "c": [], "d": {} }"#);
    let report = check(&pack.layout()).unwrap();
    assert_eq!(report.diagnostics, []);
    let expected = [
        "entities.guard.behaviours.enemy.health in prefabs/camp.toml: 30 -> 60",
        "behaviours.enemy.health in prefabs/chief.toml: 30 -> 60",
        "behaviours.enemy.health in prefabs/orc.toml: 30 -> 60",
        "behaviours.enemy.health in prefabs/rat.toml: 10 -> 20",
        "2.cost in data/items.csv: 900 -> 450",
        "gravity in particles/spark.toml: 2 -> 3",
        "rate in particles/spark.toml: 10 -> 20",
    ];
    assert_eq!(report.changes, expected.map(|change| format!("hard's rule changes {change}")));
}

#[test]
fn rules_run_in_load_order_on_every_mods_files_and_on_defaults_from_changed_data() {
    let pack = game("data.files['data/stats.toml'].health *= require('factor')");
    pack.write("data/stats.toml", "health = 10");
    pack.write(
        "scripts/enemy.lua",
        "return { fields = { health = game.read('data/stats.toml').health, foe = field.entity } }",
    );
    pack.write("mods/hard/scripts/factor.lua", "return 3");
    pack.write("mods/more/pack.toml", "name = 'more'");
    pack.write("mods/more/data.lua", DOUBLE.replace("*= 2", "+= 1"));
    pack.write("mods/zoo/pack.toml", "name = 'zoo'");
    pack.write("mods/zoo/prefabs/chief.toml", "behaviours.enemy.health = 100");
    let mut play = pack.play();
    assert_eq!(play.clean().eval(HEALTHS), "31, 31, 101, 31");
    pack.write("mods/hard/scripts/factor.lua", "return 4");
    assert_eq!(play.reload().clean().eval(HEALTHS), "41, 31, 101, 31");
    pack.write("data/stats.toml", "health = 5");
    assert_eq!(play.reload().clean().eval("world.find('rat').health, game.read('data/stats.toml').health"), "21, 20");
    pack.write("mods/hard/pack.toml", "name = 'hard'\nafter = ['more']");
    assert_eq!(play.reload().clean().eval(HEALTHS), "6, 31, 101, 31");
}

#[test]
fn edits_of_the_rule_the_files_and_the_defaults_reach_what_play_has_not_changed() {
    let pack = game(DOUBLE);
    let mut play = pack.play();
    play.eval("world.find('chief').health = 7");
    pack.edit(RULE, "*= 2", "*= 3");
    assert_eq!(play.reload().clean().eval(HEALTHS), "30, 90, 7, 90");
    pack.edit("prefabs/orc.toml", "30", "40");
    assert_eq!(play.reload().clean().eval(HEALTHS), "30, 120, 7, 120");
    pack.edit("scripts/enemy.lua", "10", "11");
    assert_eq!(play.reload().reload().clean().eval(HEALTHS), "33, 120, 7, 120");
    std::fs::remove_file(pack.root().join(RULE)).unwrap();
    assert_eq!(play.reload().clean().eval(HEALTHS), "11, 40, 7, 40");
}

#[test]
fn a_rule_runs_again_only_for_what_it_read() {
    let pack = game(&format!("print('ran')\n{DOUBLE}"));
    pack.write("particles/spark.toml", "gravity = 2");
    pack.write("scripts/other.lua", "print('other') return { update = function() end }");
    let mut play = pack.play();
    assert_eq!(play.printed(), ["ran", "other"]);
    pack.edit("scenes/main.toml", "rat.prefab", "rat.scale = 2\nrat.prefab");
    pack.edit("particles/spark.toml", "2", "3");
    pack.edit("scripts/other.lua", "function()", "function(_)");
    assert_eq!(play.reload().clean().printed(), ["other"]);
    pack.edit("prefabs/chief.toml", "2", "3");
    assert_eq!(play.reload().clean().printed(), ["ran"]);
}

#[test]
fn an_option_and_a_switch_land_live_and_between_a_save_and_its_load() {
    let pack = with_option();
    let mut play = pack.play();
    play.eval("world.find('chief').health = 7");
    play.game.save("doubled").unwrap();
    assert_eq!(set_toughness(&mut play, 5).clean().eval(HEALTHS), "50, 150, 7, 150");
    play.game.load("doubled").unwrap();
    assert_eq!(play.clean().eval(HEALTHS), "50, 150, 7, 150");
    assert_eq!(pack.play().clean().eval(HEALTHS), "50, 150, 150, 150");

    play.eval("settings.change({ mods = { hard = false } })");
    assert_eq!(play.ticks(1).clean().eval(HEALTHS), "10, 30, 7, 30");
    play.game.save("plain").unwrap();
    play.game.load("doubled").unwrap();
    assert_eq!(play.clean().eval(HEALTHS), "10, 30, 7, 30");
    play.eval("settings.change({ mods = { hard = true } })");
    play.ticks(1).game.load("plain").unwrap();
    assert_eq!(play.clean().eval(HEALTHS), "50, 150, 7, 150");
}

#[test]
fn a_replay_and_a_rewind_have_the_options_and_rules_of_their_time() {
    let pack = with_option();
    set_toughness(&mut pack.play(), 3);
    let replay = pack.beside("rules.replay");
    let mut play = Play::open(Options { record: Some(replay.clone()), ..pack.options() });
    let early = play.ticks(5).hash();
    set_toughness(play.ticks(5), 4).ticks(5);
    pack.edit(RULE, "*=", "+=");
    let late = play.reload().ticks(5).clean().hash();
    play.game.seek(5);
    assert_eq!((play.hash(), play.eval(HEALTHS)), (early, "30, 90, 90, 90".to_owned()));
    play.game.seek(u64::MAX);
    assert_eq!(play.hash(), late);
    play.game.close();

    let mut again = Play::open(Options { replay: Some(replay), saves: Some(pack.beside("other")), ..pack.options() });
    assert_eq!(again.ticks(21).clean().hash(), late);
    assert_eq!(again.eval(HEALTHS), "14, 34, 34, 34");
}

#[test]
fn a_failing_rule_is_reported_at_its_line_and_its_last_good_result_stays() {
    let pack = game(DOUBLE);
    pack.write("pack.toml", "name = 'game'\nscript_seconds = 0.5");
    let mut play = pack.play();
    let orc = "data.prefabs.orc";
    for (line, message) in [
        ("error('no')", "no"),
        ("local = 1", "Expected identifier"),
        ("while true do end", "endless loop"),
        ("world.spawn('rat')", "not available in a rule"),
        ("local _ = math.random()", "not available"),
        ("data.prefab.rat.scale = 2", "did you mean \"prefabs\""),
        ("data.prefabs.rat = nil", "cannot remove"),
        ("data.files['../out.json'] = {}", "a path inside the pack"),
        ("data.files['scenes/main.toml'] = {}", "a data file's path"),
        (
            &format!("{orc}.behaviours.enemy.health = 'lots'"),
            "prefabs/orc.toml, behaviours.enemy.health: expected a number",
        ),
        (&format!("{orc}.behaviours.enemy.helth = 1"), "did you mean \"health\""),
        (&format!("{orc}.light.range = -1"), "light.range"),
        (&format!("{orc}.light.range = 0 / 0"), "expected a number"),
        (&format!("{orc}.light.range = print"), "expected plain data"),
        (&format!("{orc}.entities.again = {orc}"), "may not hold themselves"),
        (&format!("{orc}.entities.again = {{ prefab = 'orc' }}"), "contains itself"),
        (&format!("table.insert({orc}.tags, 5)"), "tags"),
        ("data.prefabs.new = { behaviours = { 'enemi' } }", "did you mean \"enemy\""),
        ("data.particles.fire.max_count = -1", "particles/fire.toml, max_count"),
    ] {
        pack.write(RULE, format!("{orc}.light.brightness = 9\n{line}\n{orc}.scale *= 2\n{orc}.light.color = '#f00'"));
        play.reload().one_diagnostic(&["[hard] data.lua:2", message]);
        assert_eq!(play.ticks(1).eval(HEALTHS), "20, 60, 60, 60", "{line}");
    }
    let mut fresh = pack.play();
    assert_eq!(fresh.one_diagnostic(&["data.lua:2"]).eval(HEALTHS), "10, 30, 30, 30");
    pack.write(RULE, DOUBLE.replace('2', "3"));
    assert_eq!(play.reload().clean().eval(HEALTHS), "30, 90, 90, 90");
}

#[test]
fn a_mistake_in_a_file_that_a_rule_changes_is_still_that_files() {
    let pack = game(&format!("{DOUBLE}\ndata.files['data/stats.json'].speed *= 2"));
    pack.write("data/stats.json", r#"{ "speed": 2 }"#);
    let mut play = pack.play();
    assert_eq!(play.eval("game.read('data/stats.json').speed"), "4");
    pack.edit("prefabs/orc.toml", "30", "'many'");
    assert_says(&play.reload().diagnostics().join("\n"), &["[game] prefabs/orc.toml:2", "expected a number"]);
    assert_eq!(play.eval(HEALTHS), "20, 60, 60, 60");
    pack.edit("prefabs/orc.toml", "'many'", "35");
    pack.write("data/stats.json", "{");
    assert_eq!(play.reload().eval("game.read('data/stats.json').speed"), "4");
    assert_eq!(play.one_diagnostic(&["[game] data/stats.json:1"]).eval(HEALTHS), "20, 70, 70, 70");
}

#[test]
fn a_rule_saved_by_a_windows_editor_and_one_that_hoards_memory() {
    let pack = game("");
    std::fs::remove_file(pack.root().join(RULE)).unwrap();
    pack.write("mods/hard/Data.LUA", format!("\u{feff}{}", DOUBLE.replace('\n', "\r\n")));
    pack.write("pack.toml", "name = 'game'\nscript_megabytes = 16");
    pack.write("mods/greed/pack.toml", "name = 'greed'");
    pack.write("mods/greed/data.lua", "local all = {}\nwhile true do table.insert(all, table.create(1000, 0)) end");
    let mut play = pack.play();
    assert_eq!(play.one_diagnostic(&["[greed] data.lua:2", "memory"]).ticks(2).eval(HEALTHS), "20, 60, 60, 60");
}

#[test]
fn a_loop_over_no_files_or_an_empty_table_of_a_component_has_no_rounds() {
    let mut play = game("for path in data.files do print(path) end print('done')").play();
    play.eval("for key in world.spawn({ widget = {} }).widget.values do print(key) end");
    assert_eq!(play.clean().printed(), ["done"]);
}
