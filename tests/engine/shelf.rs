//! What leaves the files is shelved, and comes back with its state.

use std::fs;

use tallow::game::Options;

use crate::common::{Pack, Play};
use crate::engine::map_edits::level;

const PURSE: (&str, &str) = ("scripts/purse.lua", "return { fields = { gold = 0, open = false } }");
const SCENE: &str = "scenes/main.toml";

/// Saves, and opens the save in a game that has never seen the earlier files.
fn reopened(pack: &Pack, play: &mut Play) -> Play {
    play.game.save("slot").unwrap();
    Play::open(Options { load: Some("slot".to_owned()), ..pack.options() })
}

/// Plays `played`, changes a file (`None` deletes it) and puts it back: live, and with a load at either step.
/// `look` must give `meanwhile` in between, if that is given, and at the end what it gave before the edit.
#[track_caller]
fn round_trip(pack: &Pack, played: &str, (path, text): (&str, Option<&str>), look: &str, meanwhile: Option<&str>) {
    let good = fs::read(pack.root().join(path)).unwrap();
    for loads in [[false, false], [true, false], [false, true]] {
        let mut play = pack.play();
        play.ticks(1).clean().eval(played);
        let before = play.eval(look);
        let take_in = |play: &mut Play, is_load| match is_load {
            true => *play = reopened(pack, play),
            false => _ = play.reload(),
        };
        match text {
            Some(text) => pack.write(path, text),
            None => fs::remove_file(pack.root().join(path)).unwrap(),
        }
        take_in(&mut play, loads[0]);
        if let Some(meanwhile) = meanwhile {
            assert_eq!(play.ticks(2).clean().eval(look), meanwhile, "with loads {loads:?}");
        }
        play.diagnostics();
        pack.write(path, &good);
        take_in(&mut play, loads[1]);
        assert_eq!(play.clean().eval(look), before, "with loads {loads:?}");
    }
}

#[test]
fn a_scene_that_is_read_half_written_loses_nothing() {
    let chest = |n| format!("[entities.chest{n}]\nposition = [{n}, 0, 0]\nbehaviours.purse = {{}}\n\n");
    let scene = String::from_iter((1..=200).map(chest));
    let pack = Pack::new(&[(SCENE, &scene), PURSE]);
    let mut play = pack.play();
    play.eval("for _, chest in world.query('purse') do chest.gold = 50 end");
    for length in (0..scene.len()).step_by(97).rev().chain((0..scene.len()).step_by(1013)).chain([scene.len()]) {
        pack.write(SCENE, &scene[..length]);
        play.reload().ticks(1);
    }
    let total =
        "local gold = 0 for _, it in world.query('purse') do gold += it.gold end return #world.query('purse'), gold";
    assert_eq!(play.eval(total), "200, 10000");
}

#[test]
fn a_behaviour_that_is_commented_out_comes_back_with_its_fields() {
    let pack = Pack::new(&[(SCENE, "[entities.hero]\nbehaviours.purse = {}"), PURSE]);
    let look = "local it = world.find('hero') return it.gold, it:has_behaviour('purse'), #world.query('purse')";
    round_trip(&pack, "world.find('hero').gold = 500", (SCENE, Some("[entities.hero]")), look, Some("nil, false, 0"));
}

#[test]
fn a_behaviour_does_not_share_its_fields_with_the_one_that_stands_in_for_it() {
    let pack = Pack::new(&[(SCENE, "entities.hero.behaviours = ['purse']"), PURSE, ("scripts/bag.lua", PURSE.1)]);
    let edit = (SCENE, Some("entities.hero.behaviours = ['bag']"));
    round_trip(&pack, "world.find('hero').gold = 500", edit, "world.find('hero').gold", Some("0"));
}

#[test]
fn a_value_that_play_set_to_the_default_outlives_its_line() {
    let scene = "[entities.a]\nposition = [1, 0, 0]\nlight.range = 3\nhp.points = 3\nbehaviours.purse.open = true";
    let pack = Pack::new(&[(SCENE, scene), PURSE, ("components/hp.toml", "fields.points = 10")]);
    let played = "local a = world.find('a') a.open, a.hp.points, a.position = false, 10, vector.zero
        a.light.range = world.spawn({ light = {} }).light.range";
    let look = "local a = world.find('a') return a.open, a.hp.points, a.position, a.light.range";
    round_trip(&pack, played, (SCENE, Some("[entities.a]\nlight = {}\nhp = {}\nbehaviours.purse = {}")), look, None);
    round_trip(&pack, played, (PURSE.0, Some("return {}")), look, None);
    round_trip(&pack, played, ("components/hp.toml", Some("")), look, None);
}

#[test]
fn what_play_added_or_removed_stays_so() {
    let scene = "entities.a = { light = {}, behaviours = ['purse'] }\n[entities.b]\n[entities.c]";
    let pack = Pack::new(&[(SCENE, scene), PURSE]);
    let played = "local a, b = world.find('a'), world.find('b') a.light = nil a:detach('purse')
        b.light = { range = 2 } b:attach('purse', { gold = 5 }) world.find('c'):despawn()";
    let look =
        "local a, b = world.find('a'), world.find('b') return a.light, a.gold, b.light.range, b.gold, world.find('c')";
    let swapped = "[entities.a]\n[entities.b]\nlight = {}\nbehaviours = ['purse']";
    round_trip(&pack, played, (SCENE, Some(swapped)), look, Some("nil, nil, 2, 5, nil"));
}

#[test]
fn fields_outlive_their_defaults_and_their_script() {
    let script = "return { fields = { gold = 0, key = 'brass', bag = { a = 1 }, friend = field.entity } }";
    let scene = "entities.a.behaviours.t = { gold = 3, friend = 'b' }\nentities.b.behaviours.t = {}";
    let pack = Pack::new(&[(SCENE, scene), ("scripts/t.lua", script)]);
    let played = "local a, b = world.find('a'), world.find('b') a.gold, a.key, a.bag.a, b.friend = 0, nil, nil, a";
    let look = "local a, b = world.find('a'), world.find('b')
        return a.gold, a.key, a.bag, a.friend == b, b.gold, b.key, b.bag, b.friend == a";
    for text in [None, Some("return {}"), Some("return { fields = { gold = 'x', bag = {} } }"), Some("return {")] {
        round_trip(&pack, played, ("scripts/t.lua", text), look, None);
    }
}

#[test]
fn a_component_outlives_its_line_its_declaration_and_its_fields() {
    let scene = "entities.a = { hp.points = 3, light.range = 4 }\nentities.b.hp.points = 5";
    let pack = Pack::new(&[(SCENE, scene), ("components/hp.toml", "fields = { points = 10, armour = 1 }")]);
    let played = "local a = world.find('a') a.hp.points, a.hp.armour, a.light.range = 70, 2, 9
        world.spawn({ name = 'c', hp = { points = 8 } })";
    let look = "world.find('a').hp, world.find('b').hp, world.find('c').hp, world.find('a').light.range";
    let declarations = ["", "fields.armour = 2", "fields.points = 'many'", "fields.points = { default = 8, max = 9 }"];
    for text in declarations.map(Some).into_iter().chain([None]) {
        round_trip(&pack, played, ("components/hp.toml", text), look, None);
    }
    let look = "local a = world.find('a') return a.hp, a.light and a.light.range";
    round_trip(&pack, played, (SCENE, Some("[entities.a]")), look, Some("nil, nil"));
}

#[test]
fn edits_reach_what_is_on_the_shelf() {
    let scene = |range| format!("entities.a = {{ hp = {{}}, light.range = {range}, behaviours = ['purse'] }}");
    for without in ["", "[entities.a]"] {
        let pack = Pack::new(&[(SCENE, &scene(2)), PURSE, ("components/hp.toml", "fields = { points = 1, old = 1 }")]);
        let mut play = pack.play();
        play.eval("world.find('a').hp.points = 5 world.find('a').open = true");
        pack.write(SCENE, without);
        play.reload();
        pack.write("components/hp.toml", "fields = { points = 2, new = 3 }");
        pack.edit(PURSE.0, "gold = 0", "gold = 7");
        play.reload();
        pack.write(SCENE, scene(4));
        let look = "local a = world.find('a') return a.hp, a.light.range, a.gold, a.open";
        assert_eq!(play.reload().clean().eval(look), "{ new = 3, points = 5 }, 4, 7, true");
    }
}

#[test]
fn an_entity_goes_out_of_play_with_its_children_and_references_to_it_hold() {
    let rest = "[entities.top]\n[entities.hero]\n";
    let scene = format!("{rest}[entities.top.entities.raft]\ntags = ['wood']\nentities.mast.behaviours = ['purse']");
    let pack = Pack::new(&[(SCENE, &scene), PURSE]);
    let played = "local hero, raft = world.find('hero'), world.find('raft') hero.parent, hero.raft = raft, raft
        world.find('mast').gold = 9 world.spawn({ name = 'flag', light = {} }).parent = raft";
    let look = "local raft, mast = world.find('hero').raft, world.find('mast')
        return raft.alive, raft == world.find('raft'), mast and mast.gold, world.find('flag') ~= nil,
            #world.find('top').children, #world.query('#wood'), #world.query('light'), #world.query('purse'),
            world.count == #world.query(), world.count";
    round_trip(&pack, played, (SCENE, Some(rest)), look, Some("false, false, nil, false, 0, 0, 0, 0, true, 5"));
}

#[test]
fn a_prefabs_parts_come_back_in_every_copy() {
    let prefab = "light = {}\nentities.lid.behaviours = ['purse']";
    let pack = Pack::new(&[(SCENE, "entities.a.prefab = 'chest'"), ("prefabs/chest.toml", prefab), PURSE]);
    let played =
        "world.spawn('chest') for n, lid in world.query('purse') do lid.gold, lid.parent.light.range = n, n end";
    let look = "local all = {}
        for n, lid in world.query('purse') do all[n] = lid.gold + lid.parent.light.range end return all";
    round_trip(&pack, played, ("prefabs/chest.toml", Some("")), look, Some("{}"));
    round_trip(&pack, played, ("prefabs/chest.toml", None), look, None);
}

#[test]
fn tasks_timers_and_tweens_wait_on_the_shelf() {
    let script = "local T = {}
        function T:start() print('start') self:after(ticks(5), 'ring') wait(ticks(6)) print('woke') end
        function T:update() wait(ticks(7)) print('updated') wait(100) end
        function T:ring() print('rang') end return T";
    let scene = "entities.a.behaviours = ['t']";
    for (path, without) in [(SCENE, Some("")), (SCENE, Some("[entities.a]")), ("scripts/t.lua", None)] {
        for is_loaded in [false, true] {
            let pack = Pack::new(&[(SCENE, scene), ("scripts/t.lua", script)]);
            let mut play = pack.play();
            play.ticks(1).eval("world.find('a'):tween('position', vector.one, ticks(4))");
            assert_eq!(play.printed(), ["start"]);
            match without {
                Some(text) => pack.write(path, text),
                None => fs::remove_file(pack.root().join(path)).unwrap(),
            }
            play.reload();
            let mut play = if is_loaded { reopened(&pack, &mut play) } else { play };
            assert_eq!(play.ticks(20).printed(), [""; 0], "{path} {without:?}");
            pack.write(path, if path == SCENE { scene } else { script });
            let mut printed = play.reload().ticks(5).printed();
            printed.sort();
            assert_eq!(printed, ["rang", "updated", "woke"], "{path} {without:?} {:?}", play.diagnostics());
            assert_eq!(play.eval("world.find('a').position"), "(1, 1, 1)");
        }
    }
}

#[test]
fn a_maps_objects_come_back_as_play_left_them() {
    let map = |rows: &str| format!("legend.L.spawn = 'lamp'\nlayers.main.rows = '{rows}'");
    let pack = level(&map("LLL."));
    pack.write("scripts/thing.lua", PURSE.1);
    let played = "local all = world.query('thing') all[1]:despawn() all[2].gold, all[3].light.range = 5, 9";
    let look = "local all = {}
        for n, it in world.query('thing') do all[n] = { it.id, it.gold, it.light.range, it.position } end
        return all";
    for (rows, meanwhile) in
        [("....", Some("{}")), ("L...", Some("{}")), ("..L.", None), ("...L", None), ("LLLL", None)]
    {
        let text = format!("sheet = 'tiles'\n{}", map(rows));
        round_trip(&pack, played, ("maps/level.toml", Some(&text)), look, meanwhile);
    }
    for scene in ["", "[entities.level]", "entities.level.tilemap = {}"] {
        round_trip(&pack, played, (SCENE, Some(scene)), look, Some("{}"));
    }
    round_trip(&pack, played, ("maps/level.toml", None), look, None);
}

fn with_mod(scene: &str, mods_scene: &str) -> Pack {
    let pack = Pack::new(&[(SCENE, scene), ("scenes/cave.toml", scene), ("mods/m/pack.toml", "name = 'm'")]);
    pack.write("mods/m/scenes/main.toml", mods_scene);
    pack.write("mods/m/scripts/purse.lua", PURSE.1);
    pack
}

#[test]
fn a_typo_in_a_mods_scene_costs_none_of_its_data() {
    let pack = with_mod("", "[entities.bank]\nposition = [1, 0, 0]\nbehaviours.purse = {}");
    for text in ["[entities.bank]\nposition = [1, 0, 0", "[entities.bank]\nposition = 'x'\nbehaviours.purse = {}"] {
        let edit = ("mods/m/scenes/main.toml", Some(text));
        round_trip(&pack, "world.find('bank').gold = 500", edit, "world.find('bank').gold", None);
    }
}

#[test]
fn a_mods_persistent_state_outlives_changes_of_scene_while_it_is_off() {
    let mods_scene = "entities.hero.behaviours = ['purse']
        entities.pet = { persistent = true, behaviours = ['purse'], entities.collar.light = {} }";
    let pack = with_mod("entities.hero.persistent = true", mods_scene);
    for scenes in [&["cave"][..], &["cave", "main"], &["main"], &["cave", "main", "cave"]] {
        for is_loaded in [false, true] {
            let take_in = |mut play: Play| match is_loaded {
                true => reopened(&pack, &mut play),
                false => {
                    play.reload();
                    play
                }
            };
            let mut play = pack.play();
            play.eval("world.find('pet').gold, world.find('hero').gold, world.find('collar').light.range = 9, 8, 7");
            fs::rename(pack.root().join("mods"), pack.beside("mods")).unwrap();
            let mut play = take_in(play);
            for scene in scenes {
                play.eval(&format!("world.load_scene('{scene}')"));
                assert_eq!(play.ticks(1).clean().eval("world.find('pet'), world.find('hero').gold"), "nil, nil");
            }
            fs::rename(pack.beside("mods"), pack.root().join("mods")).unwrap();
            let mut play = take_in(play);
            let look = "world.find('pet').gold, world.find('hero').gold, world.find('collar').light.range,
                #world.query('purse')";
            assert_eq!(play.clean().eval(look), "9, 8, 7, 2", "{scenes:?}");
            play.eval("world.load_scene('main')");
            assert_eq!(play.clean().eval(look), "9, 8, 7, 2", "{scenes:?}");
        }
    }
}

#[test]
fn a_mods_persistent_map_object_outlives_a_change_of_scene_while_it_is_off() {
    let pack = level("legend.L.spawn = 'lamp'\nlayers.main.rows = 'L'");
    let pet = "legend.P.spawn = { name = 'pet', persistent = true, behaviours = ['purse'] }\nlayers.pets.rows = 'P'";
    let files = [("pack.toml", "name = 'm'"), ("maps/level.toml", pet), PURSE];
    files.iter().for_each(|(path, text)| pack.write(&format!("mods/m/{path}"), text));
    pack.write("scenes/cave.toml", "");
    let mut play = pack.play();
    play.eval("world.find('pet').gold = 9");
    fs::rename(pack.root().join("mods"), pack.beside("mods")).unwrap();
    play.reload().eval("world.load_scene('cave')");
    assert_eq!(play.reload().eval("world.find('pet')"), "nil");
    fs::rename(pack.beside("mods"), pack.root().join("mods")).unwrap();
    let mut play = reopened(&pack, &mut play);
    assert_eq!(play.eval("world.load_scene('main') return world.find('pet').gold"), "9");
    assert_eq!(play.clean().eval("world.find('pet').gold, #world.query('purse')"), "9, 1");
}

#[test]
fn repeated_edits_fill_no_memory_and_spare_what_was_played() {
    let scene = |name: &str| format!("entities.{name} = {{ light = {{}}, behaviours = ['purse'] }}");
    let pack = Pack::new(&[(SCENE, &scene("first")), PURSE]);
    let mut play = pack.play();
    play.eval("world.find('first').gold = 500");
    let sizes = [1000..1100, 1100..1200].map(|names| {
        for name in names {
            pack.write(SCENE, scene(&format!("e{name}")));
            play.reload().ticks(1);
        }
        play.ticks(2).clean().game.save("slot").unwrap();
        fs::metadata(pack.beside("saves/slot.save")).unwrap().len()
    });
    assert!(sizes[1] < sizes[0] + sizes[0] / 5, "{sizes:?}");
    pack.write(SCENE, scene("first"));
    assert_eq!(play.reload().eval("world.find('first').gold"), "500");
}

#[test]
fn a_joint_comes_back_with_the_rest_that_it_had() {
    let post = "[entities.post]\nposition = [0, 5, 0]\nbody = { kind = 'kinematic' }\n";
    let door = "[entities.door]\nposition = [2, 5, 0]\nbody = { gravity_scale = 0 }\n";
    let joint = "joint = { kind = 'hinge', to = 'post', axis = [0, 1, 0] }\n";
    let pack = Pack::new(&[(SCENE, &format!("{post}{door}{joint}"))]);
    let played = "world.find('door').rotation = vector.create(0, 40, 0)";
    let look = "math.round(world.find('door'):joint_position())";
    assert_eq!(pack.play().ticks(1).clean().eval(&format!("{played} return {look}")), "40");
    for left in [format!("{post}{door}"), post.to_owned(), String::new()] {
        round_trip(&pack, played, (SCENE, Some(&left)), look, None);
    }
}

#[test]
fn a_deleted_script_keeps_its_waiting_update_for_its_return() {
    let script = "return { fields = { begun = 0 }, update = function(self) self.begun += 1 wait(100) end }";
    let pack = Pack::new(&[(SCENE, "[entities.a]\nbehaviours.idler = {}"), ("scripts/idler.lua", script)]);
    let mut play = pack.play();
    play.ticks(2).clean();
    fs::remove_file(pack.root().join("scripts/idler.lua")).unwrap();
    let mut play = reopened(&pack, &mut play);
    play.ticks(2).diagnostics();
    pack.write("scripts/idler.lua", script);
    assert_eq!(reopened(&pack, &mut play).ticks(3).clean().eval("world.find('a').begun"), "1");
}
