//! The games that come with the engine, and the showcase's example mods.

use tallow::game::{Layout, Options};

use crate::common::{Play, Ran, assert_says, in_repository, tallow};

const MODS: [&str; 3] = ["content/mods/winter", "content/mods/carnival", "content/mods/rockets"];

/// Gives what `tallow test` printed.
pub fn assert_sound(game: &str, mods: &[&str]) -> String {
    let [_, tested] = [("check", "errors: 0, warnings: 0"), ("test", " passed, 0 failed")].map(|(verb, says)| {
        let mut command = tallow();
        command.arg(verb).arg(in_repository("content").join(game));
        mods.iter().for_each(|it| _ = command.arg("--mod").arg(in_repository(it)));
        let ran = Ran::of(command).exits(0);
        assert_says(&ran.stdout, &[says]);
        assert_eq!(ran.stderr, "");
        ran.stdout
    });
    tested
}

fn assert_recording_reaches_the_ending(game: &str, mods: &[&str]) {
    let saves = tempfile::tempdir().unwrap();
    let layout = Layout {
        mods: mods.iter().map(|it| in_repository(it)).collect(),
        ..Layout::of(in_repository("content").join(game))
    };
    let replay = Some(in_repository(&format!("tests/playthroughs/{game}.replay")));
    let mut play = Play::open(Options { layout, replay, saves: Some(saves.path().to_owned()), ..Options::default() });
    assert_eq!(play.game.simulation().loaded().stack().packs().len(), 2 + mods.len());
    let ended = format!("game.pack('{game}').ended");
    assert_eq!(play.eval(&ended), "false");
    while !play.game.is_over() {
        play.ticks(1);
    }
    assert_eq!(play.clean().eval(&ended), "true", "if the game was changed, run tools/generate/playthroughs");
}

#[test]
fn the_platformer_passes_its_own_tests() {
    assert_sound("platformer", &[]);
}

#[test]
fn the_showcase_passes_its_own_tests() {
    assert_sound("showcase", &[]);
}

#[test]
fn the_showcase_and_the_mods_pass_theirs_together() {
    assert_sound("showcase", &MODS);
}

#[test]
fn the_recorded_platformer_reaches_its_ending() {
    assert_recording_reaches_the_ending("platformer", &[]);
}

#[test]
fn the_recorded_showcase_reaches_its_ending() {
    assert_recording_reaches_the_ending("showcase", &[]);
}

#[test]
fn the_recorded_showcase_reaches_its_ending_with_the_mods_on() {
    assert_recording_reaches_the_ending("showcase", &MODS);
}
