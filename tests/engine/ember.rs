//! Ember, the game for several players, and its two mods.

use std::fs;
use std::path::{Path, PathBuf};

use tallow::game::{Layout, Options};

use crate::common::{Pack, Play, Ran, assert_says, in_repository, tallow};
use crate::engine::games::assert_sound;

const MODS: [&str; 2] = ["content/ember_mods/long_winter", "content/ember_mods/lost_bells"];
/// Five seconds.
const TICKS_A_PIECE: u64 = 300;
/// What content/ember/tests/playthrough.lua prints at its end.
const ENDING: &str = "local Party = require('party') \
    print(ui.text(world.find('story/tally')), Party.stash:count('coin'), \
    Party.hero(1).inventory:count('draught'), Party.hero(2).position)";

fn layout(game: PathBuf, mods: &[&str]) -> Layout {
    Layout { mods: mods.iter().map(|it| in_repository(it)).collect(), ..Layout::of(game) }
}

/// Copies a folder, and gives the paths of the copies.
fn copy(from: &Path, to: &Path) -> Vec<PathBuf> {
    fs::create_dir_all(to).unwrap();
    let mut copies = Vec::new();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copies.extend(copy(&entry.path(), &target));
        } else {
            fs::write(&target, fs::read(entry.path()).unwrap()).unwrap();
            copies.push(target);
        }
    }
    copies
}

/// Plays a recording in pieces, each from the save of the last, and gives how it ends. Every second piece is played by
/// a new process, and in the middle of the others every script is edited.
fn interrupted_ending(recording: &str, mods: &[&str]) -> String {
    let scratch = tempfile::tempdir().unwrap();
    let game = scratch.path().join("ember");
    let mut scripts = copy(&in_repository("content/ember"), &game);
    for folder in mods.iter().map(|it| in_repository(it)) {
        scripts.extend(copy(&folder, &game.join("mods").join(folder.file_name().unwrap())));
    }
    scripts.retain(|path| path.extension().is_some_and(|it| it == "lua"));
    let replay = in_repository(&format!("tests/playthroughs/{recording}.replay"));
    let saves = scratch.path().join("saves");
    let mut load: Option<String> = None;
    let mut play = loop {
        let mut command = tallow();
        command.arg("run").arg(&game).arg("--replay").arg(&replay).arg("--saves").arg(&saves);
        command.args(["--headless", "--save", "piece", "--ticks", &TICKS_A_PIECE.to_string()]);
        load.iter().for_each(|slot| _ = command.arg("--load").arg(slot));
        Ran::of(command).exits(0);

        load = Some("piece".to_owned());
        let mut play = Play::open(Options {
            layout: Layout::of(game.clone()),
            load: load.clone(),
            replay: Some(replay.clone()),
            saves: Some(saves.clone()),
            ..Options::default()
        });
        assert_eq!(play.game.simulation().loaded().stack().packs().len(), 2 + mods.len());
        for tick in 0..TICKS_A_PIECE {
            if play.game.is_over() {
                break;
            } else if tick == TICKS_A_PIECE / 2 {
                for path in &scripts {
                    let text = fs::read_to_string(path).unwrap();
                    fs::write(path, format!("-- Edited at tick {}.\n{text}", play.tick())).unwrap();
                }
                play.reload();
            }
            play.ticks(1);
        }
        if play.clean().game.is_over() {
            break play;
        }
        play.game.save("piece").unwrap();
    };
    assert_eq!(
        play.clean().eval("game.pack('ember').ended"),
        "true",
        "if the game was changed, run tools/generate/playthroughs"
    );
    play.eval(ENDING);
    play.printed().pop().unwrap()
}

#[test]
fn ember_passes_its_tests_and_ends_the_same_when_saved_loaded_and_edited_on_the_way() {
    assert_says(&assert_sound("ember", &[]), &[&interrupted_ending("ember", &[])]);
}

#[test]
fn ember_and_its_mods_do_so_together() {
    assert_says(&assert_sound("ember", &MODS), &[&interrupted_ending("ember_mods", &MODS)]);
}

#[test]
fn both_mods_can_be_added_to_a_saved_game_and_taken_from_it() {
    let scratch = Pack::new(&[]);
    let open = |mods: &[&str], load: Option<&str>| {
        let layout = layout(in_repository("content/ember"), mods);
        let mut play = Play::open(Options { layout, load: load.map(str::to_owned), ..scratch.options() });
        play.ticks(12).clean();
        play
    };
    let state = "local Party = require('party') local hero, brute = Party.hero(1), world.find('wounded') \
        return brute.health.full, brute.health.lost, world.find('shepherd') ~= nil, #require('quests').goals(), \
        #Party.stash:list(), hero:charm().damage_taken, hero.screen ~= nil";

    let mut play = open(&[], None);
    play.eval("world.query('title')[1]:send('clicked', { name = 'begin' })");
    play.ticks(3).eval("require('party').hero(1):close()");
    play.eval("world.spawn({ prefab = 'enemies/brute', name = 'wounded', position = { 0, 5, -55 } }).health.lost = 20");
    play.ticks(1).game.save("plain").unwrap();

    let mut play = open(&MODS, Some("plain"));
    assert_eq!(play.eval(state), "330, 20, true, 2, 0, nil, false");
    play.eval(
        "local Party = require('party') local hero = Party.hero(1) \
        Party.give(hero, 'bell') Party.give(hero, 'wool_charm') world.find('pier_bell'):despawn() \
        world.find('shepherd'):send('used', hero)",
    );
    assert_eq!(play.ticks(3).clean().eval(state), "330, 20, true, 2, 1, 0.7, true");
    play.game.save("modded").unwrap();

    let mut play = open(&[], Some("modded"));
    assert_eq!(play.eval(state), "220, 20, false, 1, 0, nil, false");
    play.game.save("plain again").unwrap();

    let mut play = open(&MODS, Some("plain again"));
    assert_eq!(play.eval(state), "330, 20, true, 2, 1, 0.7, false");
    assert_eq!(play.eval("world.find('pier_bell') ~= nil, world.find('pass_bell') ~= nil"), "false, true");
}
