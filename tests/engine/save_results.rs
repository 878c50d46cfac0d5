//! What scripts and players are told of a save, and how the task that waited for it goes on once it is loaded.

use std::fs;

use glam::UVec2;
use tallow::game::Options;
use tallow::input::Input;
use tallow::render::Renderer;

use crate::common::{Display, Pack, Play, assert_says};
use crate::engine::fixtures::with_script;

const CHECKPOINT: &str = "local T = { fields = { slot = 'first' } }
    function T:update() if game.tick == 10 then self:save() end end
    function T:save() local ok = wait(game.save(self.slot)) print(ok) end
    function T:on_reload() self.slot = 'second' end
    return T";

fn loaded(pack: &Pack) -> Play {
    Play::open(Options { load: Some("slot".to_owned()), ..pack.options() })
}

/// A file stands where the folder should be, so every save fails.
fn block_saves(pack: &Pack) {
    fs::write(pack.beside("saves"), "").unwrap();
}

#[test]
fn a_save_under_recorded_input_is_written() {
    for loops in [false, true] {
        let pack = with_script(CHECKPOINT);
        let mut play = pack.play();
        play.ticks(20).printed();
        if loops {
            play.game.loop_between(5, 15)
        } else {
            play.game.seek(5)
        }
        pack.write("scripts/thing.lua", format!("{CHECKPOINT}\n-- edited"));
        assert_eq!(play.reload().ticks(8).clean().printed(), ["true"]);
        assert!(pack.beside("saves/second.save").exists());
    }
}

#[test]
fn a_rewind_to_the_tick_of_a_failed_save_does_not_make_it_succeed() {
    for played in [10, 20] {
        let pack = with_script(CHECKPOINT);
        block_saves(&pack);
        let mut play = pack.play();
        play.ticks(played).printed();
        play.game.seek(3);
        play.game.seek(10);
        assert_eq!(play.ticks(2).printed(), ["false"]);
    }
}

#[test]
fn a_failed_save_shows_over_the_picture_for_a_while() {
    let (pack, mut renderer) = (with_script(CHECKPOINT), Renderer::headless().unwrap());
    block_saves(&pack);
    let mut play = pack.play();
    let mut picture = |play: &mut Play| tallow::game::capture(&play.game, &mut renderer, UVec2::new(320, 180));
    let before = picture(play.ticks(9));
    assert!(picture(play.ticks(2)) != before);
    assert_says(&play.game.log.notice().unwrap().text, &["cannot save", "first.save"]);
    assert!(picture(play.ticks(600)) == before);
}

#[test]
fn a_failed_quick_save_ends_the_run_with_an_error() {
    let script = "return { update = function()
        if game.tick == 2 then print('under way') elseif input.pressed('jump') then game.quit() end end }";
    let (pack, display) = (with_script(script), Display::start());
    block_saves(&pack);
    let mut game = display.open(pack.command("run", &["--size", "160x120"]));
    game.wait_for("under way");
    display.xdotool(&["key", "F5", "space"]);
    assert_eq!((game.finish(), game.count("cannot save")), (Some(1), 1));
}

fn quitter(start: &str) -> Pack {
    with_script(&format!(
        "local T = {{}}
        function T:save() return wait(game.save('slot')) end
        function T:fade_out() wait(1) game.quit() end
        function T:on_signal(name) if name == 'leave' then game.quit() end end
        function T:update() if input.pressed('x') or game.tick == 200 then game.quit() end end
        function T:start() wait(0.1) {start} end
        return T"
    ))
}

fn quits_at(play: &mut Play) -> u64 {
    while !play.game.is_over() && play.tick() < 1000 {
        play.ticks(1);
    }
    play.clean().tick()
}

#[test]
fn a_loaded_game_does_not_repeat_the_quit_that_followed_its_save() {
    for start in [
        "wait(game.save('slot')) game.quit()",
        "local ok = wait(game.save('slot')) if ok then game.quit() end",
        "wait(game.save('slot')) wait(0.5) game.quit()",
        "wait(self:save()) wait(self:fade_out())",
        "wait(game.save('slot')) signal.send('leave')",
    ] {
        let pack = quitter(start);
        assert!(quits_at(&mut pack.play()) < 100, "{start}");
        assert_eq!(quits_at(&mut loaded(&pack)), 200, "{start}");
        assert!(loaded(&pack).input(Input::press("x")).game.is_over(), "{start}");
    }
}

#[test]
fn a_task_learns_that_its_save_was_loaded_and_a_replay_agrees() {
    let pack = quitter("local ok, why, is_loaded = wait(game.save('slot')) print(ok, why, is_loaded)");
    assert_eq!(pack.play().ticks(10).printed(), ["true\tnil\tnil"]);
    let recorded = pack.tallow("run", &["--headless", "--ticks", "5", "--load", "slot", "--record", "r.replay"]);
    assert_eq!(recorded.exits(0).stdout, "true\tnil\ttrue\n");
    assert_eq!(pack.tallow("run", &["--headless", "--replay", "r.replay"]).exits(0).stdout, "true\tnil\ttrue\n");
}
