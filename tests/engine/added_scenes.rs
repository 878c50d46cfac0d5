//! Scenes that load beside the main one, and unload, over several ticks.

use crate::common::{Pack, Play, assert_says};
use crate::engine::kept_scenes::{CHEST, assert_saves_and_rewinds};

const LISTENER: &str = "return { on_signal = function(_, name, scene) print(name, scene) end }";
const GUARD: &str = "return { fields = { post = field.entity }, start = function(self)
    print('guard sees', #world.query('#stone'), self.post.alive, self.post.is_open) end }";

/// What moves is written first, and the floor last.
fn town(settings: &str, stones: usize) -> Pack {
    let stones = String::from_iter((0..stones).map(|index| format!("stone{index}.tags = ['stone']\n")));
    let town = format!(
        "{settings}\n[entities]
        guard.behaviours.guard.post = 'chest'
        crate = {{ position = [0, 0.5, 0], body = {{}}, entities.label = {{}} }}
        hero = {{ persistent = true, tags = ['hero'], entities.hat.tags = ['hat'] }}
        {stones}chest.behaviours = ['chest']
        floor = {{ position = [0, -0.5, 0], body = {{ kind = 'fixed', size = [9, 1, 9] }} }}"
    );
    Pack::new(&[
        ("scenes/main.toml", "entities.hero = { persistent = true, tags = ['hero'], entities.hat.tags = ['hat'] }"),
        ("scenes/cave.toml", ""),
        ("scenes/town.toml", &town),
        ("scripts/main.lua", LISTENER),
        ("scripts/guard.lua", GUARD),
        ("scripts/chest.lua", CHEST),
    ])
}

/// The most stones that came or went in one tick.
fn watch(play: &mut Play, ticks: usize) -> f64 {
    let mut counts = vec![play.number("#world.query('#stone')")];
    counts.extend((0..ticks).map(|_| play.ticks(1).number("#world.query('#stone')")));
    counts.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max)
}

#[test]
fn a_scene_comes_and_goes_a_share_at_a_time_and_its_scripts_see_it_whole() {
    let mut play = town("", 700).play();
    let count = play.number("world.count");
    play.eval("root = world.add_scene('town', vector.create(100, 0, 0))");
    assert_eq!(play.ticks(2).eval("#world.added_scenes, world.find('guard'), world.find('crate')"), "0, nil, nil");
    assert_eq!(watch(&mut play, 8), 200.0);
    assert_eq!(play.printed(), ["guard sees\t700\ttrue\tfalse", "scene_added\ttown"]);
    assert!(play.vector("root:find('crate/label').world_position").abs_diff_eq([100.0, 0.5, 0.0].into(), 0.01));
    assert_eq!(play.eval("#world.query('#hero'), #world.query('#hat'), world.added_scenes[1]"), "1, 1, \"town\"");
    assert_eq!(play.eval("world.add_scene('town') == root"), "true");

    assert_eq!(play.ticks(1).eval("world.remove_scene('town'), world.remove_scene('cave')"), "true, false");
    assert_eq!(play.ticks(1).eval("world.find('crate'), world.find('chest')"), "nil, nil");
    assert_eq!(watch(&mut play, 6), 200.0);
    assert_eq!(play.printed(), ["scene_added\ttown", "scene_removed\ttown"]);
    assert_eq!(play.clean().number("world.count"), count);
    assert_says(&play.error_of("world.add_scene('main')"), &["is the main scene"]);
}

#[test]
fn a_kept_scene_is_the_same_whether_it_is_added_or_loaded() {
    let mut play = town("scene_state.keep = true", 300).play();
    let chest =
        "world.find('chest').is_open, world.find('chest').starts, #world.query('#stone'), #world.query('#hero')";
    play.eval("world.add_scene('town', vector.create(100, 0, 0))");
    play.ticks(4).eval("world.find('chest').is_open = true world.find('stone7'):despawn() world.remove_scene('town')");
    assert_eq!(play.ticks(4).eval("#world.query('#stone')"), "0");
    for (call, x) in [
        ("world.add_scene('town')", 100.0),
        ("world.load_scene('town')", 0.0),
        ("world.load_scene('cave'); world.add_scene('town', vector.create(7, 0, 0))", 7.0),
        ("world.remove_scene('town'); world.add_scene('town')", 7.0),
    ] {
        call.split(';').for_each(|line| _ = play.ticks(2).eval(line));
        assert_eq!(play.ticks(8).clean().eval(chest), "true, 1, 299, 1", "{call}");
        assert!(play.vector("world.find('crate').world_position").abs_diff_eq([x, 0.5, 0.0].into(), 0.02), "{call}");
    }
}

#[test]
fn added_scenes_go_with_the_main_one_and_come_back_with_it_if_that_is_kept() {
    let mut play = town("", 3).play();
    play.eval("world.scene.scene_state = { keep = true } world.add_scene('town')");
    play.ticks(1).eval("world.find('chest').is_open = true world.load_scene('cave')");
    assert_eq!(play.eval("world.find('chest'), #world.added_scenes"), "nil, 0");
    play.eval("world.add_scene('town')");
    assert_eq!(play.ticks(1).eval("world.find('chest').is_open"), "false");
    play.eval("world.load_scene('main')");
    assert_eq!(
        play.clean().eval("world.find('chest').is_open, #world.query('#stone'), #world.added_scenes"),
        "true, 3, 1"
    );
}

#[test]
fn a_scene_that_is_removed_before_it_has_arrived_leaves_nothing() {
    let mut play = town("scene_state.keep = true", 500).play();
    let count = play.number("world.count");
    play.eval("world.add_scene('town')");
    play.ticks(2).eval("world.remove_scene('town')");
    assert_eq!(play.ticks(6).clean().number("world.count"), count);
    assert_eq!(play.printed(), ["scene_removed\ttown"]);
}

#[test]
fn an_edit_reaches_an_added_scene_while_it_arrives_and_after() {
    let pack = town("", 500);
    let mut play = pack.play();
    play.eval("world.add_scene('town', vector.create(100, 0, 0))");
    for (ticks, name) in [(2, "well"), (5, "gate")] {
        pack.edit("scenes/town.toml", "floor =", &format!("{name}.position = [1, 0, 0]\nfloor ="));
        play.ticks(ticks).reload().clean();
        assert_eq!(play.number(&format!("world.find('{name}').world_position.x")), 101.0);
    }
    assert_eq!(play.eval("#world.query('#stone'), world.find('chest').starts"), "500, 1");
}

#[test]
fn a_scene_is_saved_and_rewound_on_its_way_in_and_out() {
    let pack = town("scene_state.keep = true\nbehaviours = ['chest']", 300);
    let tour = "return { start = function()
        for _ = 1, 2 do root = world.add_scene('town') wait('scene_added') world.remove_scene('town') wait('scene_removed') end
    end }";
    pack.write("scripts/main.lua", tour);
    let mut play = pack.play();
    assert_saves_and_rewinds(&pack, &mut play, 14, 1);
    assert_eq!(play.eval("root.starts, root.alive"), "1, false");
}
