//! Recording and replaying.

use std::fs;

use tallow::game::{Game, Options};
use tallow::input::Input;

use crate::common::{Pack, Play, assert_says};
use crate::engine::fixtures::{busy, with_script};

fn recording(pack: &Pack) -> Play {
    Play::open(Options { record: Some(pack.beside("run.replay")), ..pack.options() })
}

fn replayed(pack: &Pack) -> Play {
    let mut play = Play::open(Options { replay: Some(pack.beside("run.replay")), ..pack.options() });
    while !play.game.is_over() {
        play.ticks(1);
    }
    play
}

#[test]
fn a_replay_plays_in_pieces_from_saves_with_the_recorded_hashes() {
    let pack = with_script("return { fields = { n = 0 }, update = function(self) self.n += math.random(9) end }");
    let mut play = recording(&pack);
    pack.edit("scripts/thing.lua", "(9)", "(99)");
    play.ticks(15).reload().ticks(35).eval("print(`ends as {game.hash()}`)");
    play.ticks(1).game.close();
    play.ticks(9).game.save("late").unwrap();
    let piece = |more: &[&str]| {
        pack.tallow(
            "run",
            &[&["--headless", "--replay", "run.replay", "--ticks", "20", "--save", "piece"], more].concat(),
        )
    };
    piece(&[]).exits(0);
    piece(&["--load", "piece"]).exits(0);
    let last = piece(&["--load", "piece"]).exits(0);
    assert_eq!(last.stdout.trim(), play.printed()[0]);
    assert_says(&last.stderr, &["the replay ends at tick 51"]);
    assert_says(&piece(&["--load", "late"]).exits(1).stderr, &["tick 60, which the replay does not have"]);
}

#[test]
fn the_same_seed_and_input_give_the_same_hash_in_two_processes() {
    let pack = busy();
    pack.write(
        "scripts/main.lua",
        "return { update = function() if game.tick == 200 then print(game.hash()) end end }",
    );
    let hash = |seed| pack.tallow("run", &["--headless", "--ticks", "200", "--seed", seed]).exits(0).stdout;
    assert_eq!(hash("7").trim().len(), 16);
    assert_eq!(hash("7"), hash("7"));
    assert_ne!(hash("7"), hash("8"));

    let mut play = recording(&pack);
    play.play_to(200);
    play.game.close();
    assert_eq!(pack.tallow("run", &["--headless", "--replay", "run.replay"]).exits(0).stdout.trim(), play.printed()[0]);
}

#[test]
fn a_replay_covers_edits_mods_the_console_loads_and_rewinds() {
    let pack = busy();
    pack.write("mods/early/pack.toml", "name = 'early'");
    pack.write("mods/early/prefabs/crate.toml", "body.mass = 2");
    let mut play = recording(&pack);
    play.play_to(40);
    pack.edit("scripts/director.lua", "self.beats += 1", "self.beats += 2");
    play.reload().play_to(80);
    pack.write("mods/late/pack.toml", "name = 'late'");
    pack.write("mods/late/scripts/main.lua", "return { update = function() math.random() end }");
    fs::remove_dir_all(pack.root().join("mods/early")).unwrap();
    play.reload().play_to(100);
    play.eval("world.find('crate3'):despawn() game.save('slot')");
    play.play_to(130);
    play.game.seek(60);
    play.play_to(90);
    play.game.load("slot").unwrap();
    play.play_to(150);
    play.game.close();
    fs::remove_dir_all(pack.beside("saves")).unwrap();
    assert_eq!(replayed(&pack).clean().hash(), play.clean().hash());
    assert!(!pack.beside("saves").exists(), "a replay writes no saves");
}

#[test]
fn a_script_stopped_at_its_budget_replays_exactly() {
    let pack = with_script("return { update = function(self) self.n = 0 while game.tick == 5 do self.n += 1 end end }");
    pack.write("pack.toml", "name = 'game'\nscript_seconds = 0.05");
    let mut play = recording(&pack);
    play.ticks(20).game.close();
    assert_eq!(replayed(&pack).one_diagnostic(&["script budget"]).hash(), play.hash());
    let end = play.hash();
    play.game.seek(3);
    play.game.seek(20);
    assert_eq!(play.hash(), end);
}

#[test]
fn a_divergence_names_its_first_tick_and_fails_the_packs_tests() {
    let pack = with_script("return { update = function(self) self.late = game.tick >= 1000 end }");
    pack.tallow("run", &["--headless", "--ticks", "100", "--record", "game/tests/walk.replay"]).exits(0);
    assert_says(&pack.tallow("test", &[]).exits(0).stdout, &["tests/walk.replay", "1 passed, 0 failed"]);
    pack.edit("scripts/thing.lua", "1000", "73");
    assert_says(
        &pack.tallow("run", &["--headless", "--replay", "game/tests/walk.replay"]).exits(1).stderr,
        &["diverges at tick 73"],
    );
    assert_says(&pack.tallow("test", &[]).exits(1).stderr, &["diverges at tick 73"]);
}

#[test]
fn a_damaged_replay_is_an_error_and_never_a_panic() {
    let pack = with_script("return {}");
    let mut play = recording(&pack);
    play.ticks(70).input(Input::press("w")).game.close();
    let good = fs::read(pack.beside("run.replay")).unwrap();
    for at in (0..28).step_by(3).chain((28..good.len()).step_by(good.len() / 8)).chain([good.len() - 1]) {
        let mut flipped = good.clone();
        flipped[at] ^= 1 << (at % 8);
        for bytes in [&good[..at], &flipped] {
            fs::write(pack.beside("run.replay"), bytes).unwrap();
            let opened = Game::open(Options { replay: Some(pack.beside("run.replay")), ..pack.options() });
            let message =
                opened.map_or_else(|diagnostic| diagnostic.message, |_| replayed(&pack).diagnostics().concat());
            assert!(message.contains("damaged") || message.contains("newer"), "{at}: {message}");
        }
    }
}

#[test]
fn a_lua_test_is_recorded_as_input_that_plays_with_any_mods() {
    let pack = with_script("return { update = function() if input.pressed('jump') then print(game.tick) end end }");
    pack.write(
        "tests/some.lua",
        "local T = {}\nfunction T.idles() end\nfunction T.jumps() wait(ticks(4)) test.press('jump') wait(1) end\nreturn T",
    );
    assert_says(&pack.tallow("test", &["--record", "run.replay"]).exits(1).stderr, &["2 are chosen", "--only"]);
    assert_says(&pack.tallow("test", &["--only", "jumps", "--record", "run.replay"]).exits(0).stdout, &["5\n"]);
    pack.write("mods/more/pack.toml", "name = 'more'");
    pack.write("mods/more/scenes/main.toml", "entities.more = {}");
    assert_eq!(replayed(&pack).clean().printed(), ["5"]);
}

/// It was recorded from a load, so it starts with a state in the older layout.
#[test]
fn a_replay_of_format_2_starts_from_its_state() {
    let (folder, scratch) = (crate::common::in_repository("tests/format2"), Pack::new(&[]));
    let options = Options { layout: tallow::game::Layout::of(&folder), ..scratch.options() };
    let loaded = Play::open(Options { load: Some("kept".into()), saves: Some(folder.clone()), ..options.clone() });
    let mut replayed = Play::open(Options { replay: Some(folder.join("from_load.replay")), ..options });
    assert!(loaded.tick() > 0);
    assert_eq!((replayed.clean().tick(), replayed.hash()), (loaded.tick(), loaded.hash()));
}
