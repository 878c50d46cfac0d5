//! `game.preload`: what it loads, and that its progress is the same in a replay, a rewind and a save.

use std::rc::Rc;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};

use tallow::Registry;
use tallow::asset::{Asset, Loader};
use tallow::data::Diagnostic;
use tallow::game::Options;

use super::loading::{held, levels, png};
use crate::common::{Pack, Play, assert_says};

/// Ticks until another thread has got that far.
fn tick_until(play: &mut Play, progress: f64) {
    for _ in 0..100_000 {
        if play.ticks(1).number("game.preload_progress") >= progress {
            return;
        }
        thread::sleep(std::time::Duration::from_millis(1));
    }
    panic!("the preload never got to {progress}");
}

#[test]
fn a_preload_holds_what_scenes_prefabs_and_materials_name_until_the_next() {
    let pack = levels(3);
    pack.write("prefabs/wall.toml", "mesh.material = 'wall'");
    pack.write("materials/wall.toml", "texture = 'wall.png'");
    pack.write("wall.png", png(1024, 1));
    let mut play = pack.play();
    assert_eq!(play.eval("game.preload_progress"), "1");
    play.eval(r"game.preload({ 'scenes/level0', 'Prefabs\\Wall', 'sprites/sheet1' })");
    assert_eq!(play.eval("game.preload_progress"), "0");
    assert_eq!(play.ticks(1).eval("game.preload_progress"), "1");
    assert_eq!(held(play.ticks(40 * 60)), 36);

    pack.write("wall.png", png(512, 1));
    assert_eq!(held(play.reload().ticks(40 * 60)), 33);
    play.eval("game.preload({ 'scenes/level2' })");
    assert_eq!(held(play.ticks(40 * 60)), 16);
    play.eval("game.preload({})");
    assert_eq!(held(play.ticks(40 * 60).clean()), 0);
}

#[test]
fn preloading_on_other_threads_leaves_every_hash_as_it_is() {
    let pack = levels(2);
    let mut plain = pack.play();
    let mut preloading = Play::open(Options { loads_in_background: true, ..pack.options() });
    plain.eval("type({ 'scenes/level0', 'scenes/level1' })");
    preloading.eval("game.preload({ 'scenes/level0', 'scenes/level1' })");
    for level in 0..2 {
        _ = [&mut plain, &mut preloading].map(|play| play.eval(&format!("world.load_scene('level{level}')")));
        (0..5).for_each(|_| assert_eq!(plain.ticks(1).hash(), preloading.ticks(1).clean().hash()));
    }
}

#[test]
fn an_unknown_name_is_refused_and_a_broken_file_is_reported_and_counts_as_done() {
    let pack = Pack::new(&[("scenes/cave.toml", "# empty"), ("torn.png", "not a picture")]);
    let mut play = pack.play();
    assert_says(&play.error_of("game.preload({ 'scenes/cav' })"), &["paths", "did you mean \"scenes/cave\"?"]);
    assert_says(&play.error_of("game.preload(table.create(5000, 'torn.png'))"), &["4096", "5000"]);
    play.diagnostics();
    play.eval("game.preload({ 'torn.png' })");
    assert_eq!(play.ticks(1).one_diagnostic(&["torn.png", "not a whole PNG"]).eval("game.preload_progress"), "1");
}

/// How many more [`Slow`]s may load, and the threads that have loaded one.
static GATE: (Mutex<(usize, Vec<ThreadId>)>, Condvar) = (Mutex::new((0, Vec::new())), Condvar::new());

/// A file on a disk that is as slow as the test likes.
struct Slow;

impl Asset for Slow {
    const KIND: &'static str = "slow file";
    const EXTENSIONS: &'static [&'static str] = &["slow"];
    const IS_DROPPABLE: bool = true;

    fn load(_: &Loader) -> Result<Slow, Diagnostic> {
        let mut gate = GATE.1.wait_while(GATE.0.lock().unwrap(), |gate| gate.0 == 0).unwrap();
        gate.0 -= 1;
        gate.1.push(thread::current().id());
        Ok(Slow)
    }
}

fn let_through(count: usize) {
    GATE.0.lock().unwrap().0 = count;
    GATE.1.notify_all();
}

#[test]
fn ticks_go_on_while_the_disk_is_slow_and_a_replay_a_rewind_and_a_save_see_the_same_progress() {
    let script = "return { fields = { sum = 0 }, start = function() game.preload({ 'a.slow', 'b.slow' }) end, \
        update = function(self) self.sum += game.preload_progress end }";
    let pack = Pack::new(&[("scripts/main.lua", script), ("a.slow", "a"), ("b.slow", "b")]);
    let mut registry = Registry::standard();
    registry.add_asset::<Slow>();
    let options = Options { registry: Rc::new(registry), loads_in_background: true, ..pack.options() };
    let mut play = Play::open(Options { record: Some(pack.beside("it.replay")), ..options.clone() });
    assert_eq!(play.ticks(10).eval("game.preload_progress"), "0");
    let_through(1);
    tick_until(&mut play, 0.5);
    let halfway = (play.ticks(5).tick(), play.hash());
    play.game.save("halfway").unwrap();
    let_through(usize::MAX);
    tick_until(&mut play, 1.0);
    let end = (play.ticks(5).tick(), play.hash());
    play.clean().game.close();
    assert!(GATE.0.lock().unwrap().1.iter().all(|loader| *loader != thread::current().id()));

    play.game.seek(halfway.0);
    assert_eq!((play.hash(), play.eval("game.preload_progress")), (halfway.1, "0.5".to_owned()));
    let mut replayed = Play::open(Options { replay: Some(pack.beside("it.replay")), ..options.clone() });
    assert_eq!(replayed.ticks(end.0).clean().hash(), end.1);
    let mut loaded = Play::open(Options { load: Some("halfway".to_owned()), ..options });
    assert_eq!((loaded.hash(), loaded.eval("game.preload_progress")), (halfway.1, "0.5".to_owned()));
    tick_until(&mut loaded, 1.0);
}

#[test]
fn a_mod_has_its_own_preload_which_ends_at_its_share_and_goes_with_it() {
    let pack = levels(19);
    pack.write("mods/greedy/pack.toml", "name = 'greedy'");
    let script = "return { start = function() local all = {} for n = 1, 18 do all[n] = `sprites/sheet{n}` end \
        game.preload(all) print(game.preload_progress) wait() print(game.preload_progress) end }";
    pack.write("mods/greedy/scripts/main.lua", script);
    let mut play = pack.play();
    assert_eq!(play.eval("game.preload_progress"), "1");
    play.eval("game.preload({ 'scenes/level0' })");
    assert_eq!(play.ticks(2).clean().printed(), ["0", "1"]);
    assert!((256..300).contains(&held(&play)), "{}", held(&play));
    std::fs::remove_dir_all(pack.root().join("mods")).unwrap();
    assert_eq!(held(play.reload().ticks(40 * 60)), 16);
}

#[test]
fn the_time_that_a_script_waits_for_an_asset_is_not_its_own() {
    let pack = levels(8);
    pack.write("pack.toml", "name = 'game'\nscript_seconds = 0.1");
    let script = "return { update = function() if game.tick > 1 then return end \
        for n = 0, 7 do world.spawn({ sprite = { sheet = `sheet{n}`, frame = 0 } }) end print('done') end }";
    pack.write("scripts/main.lua", script);
    assert_eq!(pack.play().ticks(1).clean().printed(), ["done"]);
}
