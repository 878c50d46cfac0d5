//! Seeking, resuming and looping.

use tallow::input::Input;

use crate::engine::fixtures::{busy, with_script};

#[test]
fn every_seek_lands_on_the_hash_that_play_had() {
    let pack = busy();
    let mut play = pack.play();
    let hashes = [vec![play.hash()], play.play_to(400)].concat();
    for tick in [399, 0, 1, 89, 90, 91, 250, 251, 180, 400, 17] {
        play.game.seek(tick);
        assert_eq!((play.tick(), play.hash()), (tick, hashes[tick as usize]));
    }
    assert_eq!(play.clean().printed(), [""; 0]);
}

#[test]
fn rewound_it_goes_on_for_600_ticks_as_the_unbroken_run_did() {
    let pack = busy();
    let mut play = pack.play();
    let hashes = play.play_to(737);
    play.game.seek(137);
    let again: Vec<u64> = (0..600).map(|_| play.ticks(1).hash()).collect();
    assert_eq!(again, hashes[137..]);
}

#[test]
fn the_history_holds_the_last_minute() {
    let mut play = with_script("return {}").play();
    let range = play.ticks(5000).game.history().unwrap().range();
    assert!((1300..=1400).contains(range.start()) && *range.end() == 5000, "{range:?}");
    play.game.seek(0);
    assert_eq!(play.tick(), *range.start());
}

const JUMPER: &str = "local T = { fields = { height = 0 } }
    function T:update() if input.pressed('jump') then self.height += 1 print('jump', game.tick, self.height) end end
    function T:on_reload() print('reloaded') end
    return T";

fn tap() -> Input {
    Input::press("space").and(Input::release("space"))
}

#[test]
fn a_seek_runs_the_code_of_its_tick_and_resuming_applies_todays_as_one_reload() {
    let pack = with_script(JUMPER);
    let mut play = pack.play();
    play.ticks(9).input(tap()).ticks(10);
    for step in ["+= 10", "+= 100"] {
        pack.write("scripts/thing.lua", JUMPER.replace("+= 1", step));
        play.reload().input(tap()).ticks(9);
    }
    play.printed();
    let hash = play.hash();
    play.game.seek(25);
    play.game.seek(40);
    assert_eq!(play.hash(), hash);
    play.game.seek(15);
    assert_eq!(play.ticks(25).clean().printed(), ["reloaded", "jump\t21\t101", "jump\t31\t201"]);
}

#[test]
fn pressing_a_key_takes_over_from_the_recorded_future() {
    let mut play = with_script(JUMPER).play();
    play.input(Input::press("w")).ticks(18).input(tap()).input(Input::release("w")).ticks(10).printed();
    play.game.seek(5);
    assert_eq!(play.ticks(2).input(tap()).ticks(30).printed(), ["jump\t8\t1"]);
    assert_eq!(play.eval("input.held('w')"), "false");
}

#[test]
fn a_marked_stretch_loops_with_its_input_while_the_author_edits() {
    let pack = with_script(JUMPER);
    let mut play = pack.play();
    play.ticks(14).input(tap()).ticks(15).printed();
    play.game.loop_between(10, 20);
    assert_eq!(play.input(tap()).ticks(19).printed(), ["jump\t15\t1", "jump\t15\t1"]);
    pack.edit("scripts/thing.lua", "+= 1", "+= 3");
    play.reload().printed();
    assert_eq!(play.ticks(20).printed(), ["reloaded", "jump\t15\t3", "reloaded", "jump\t15\t3"]);
    play.game.stop_repeating();
    assert_eq!(play.ticks(5).input(tap()).clean().printed(), ["jump\t26\t6"]);
}

#[test]
fn the_console_looks_at_the_past_freely_and_a_change_there_begins_a_new_future() {
    let mut play = with_script(JUMPER).play();
    play.ticks(9).input(tap()).ticks(20).game.seek(5);
    assert_eq!(play.eval("world.find('thing').height"), "0");
    assert_eq!(play.game.history().unwrap().range(), 0..=30);
    play.eval("world.find('thing').height += 50");
    assert_eq!(play.game.history().unwrap().range(), 0..=5);
    assert_eq!(play.ticks(10).eval("world.find('thing').height"), "51");
}
