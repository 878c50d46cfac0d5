//! Joining with other packs than the host's.

use tallow::game::Options;

use super::party::{ARENA, GOOD, Machine, Party, SLOW};
use crate::common::{Pack, assert_says};

fn with_mod(version: &str, speed: u32) -> Pack {
    let pack = Pack::new(&ARENA);
    pack.write("mods/haste/pack.toml", format!("name = 'haste'\nversion = '{version}'"));
    pack.write(
        "mods/haste/scripts/ball.lua",
        format!("local Ball = extend('ball') Ball.fields.speed = {speed} return Ball"),
    );
    pack
}

fn guest_with(party: &Party, pack: &Pack) -> Options {
    Options { layout: pack.layout(), ..party.options("ann", SLOW) }
}

#[test]
fn a_mismatch_names_the_mod() {
    let mut party = Party::of(with_mod("1.1", 9));
    let cases = [
        (Pack::new(&ARENA), "the mod haste 1.1.0, which you lack"),
        (with_mod("1.0", 9), "the mod haste 1.1.0, where you have 1.0.0"),
        (with_mod("1.1", 8), "the mod haste 1.1.0, with other files than yours"),
    ];
    for (pack, message) in cases {
        let guest = party.admit(guest_with(&party, &pack));
        party.guests[guest].says(&["cannot join", message, "--fetch"]);
    }
    assert_eq!(party.host.eval("game.players"), "{ 1 }");
}

#[test]
fn a_large_file_that_differs_in_one_byte_is_a_mismatch() {
    let with_sound = |last: u8| {
        let pack = with_mod("1.1", 9);
        pack.write("mods/haste/sounds/long.wav", [vec![0; 9 << 20], vec![last]].concat());
        pack
    };
    let (mut party, other) = (Party::of(with_sound(1)), with_sound(2));
    let guest = party.admit(guest_with(&party, &other));
    party.guests[guest].says(&["cannot join", "the mod haste 1.1.0, with other files than yours"]);
}

#[test]
fn a_player_who_agrees_gets_the_hosts_files_and_none_is_written() {
    let pack = with_mod("1.1", 9);
    let mut random = tallow::Random::new(1);
    pack.write(
        "mods/haste/noise.txt",
        String::from_iter((0..600_000).map(|_| char::from(b'0' + (random.bits() % 64) as u8))),
    );
    let (mut party, own) = (Party::of(pack), Pack::new(&ARENA));
    let mut options = guest_with(&party, &own);
    (options.network.ends_with_host, options.network.line) = (false, super::party::BAD);
    party.guests.push(Machine::open(options));
    party.until(|party| party.guests[0].game.question_of_packs().is_some());
    party.frames(900);
    assert_says(&party.guests[0].game.question_of_packs().unwrap(), &["the mod haste", "601 kB"]);
    party.guests[0].game.answer_of_packs(true);
    party.until(|party| party.host.game.state().players().len() == 2);
    party.frames(60);
    assert_eq!(party.guests[0].eval("world.find('ball2').speed"), "9");
    party.agrees();
    assert!(!own.root().join("mods").exists() && !party.pack.beside("ann/mods").exists());
}

#[test]
fn line_endings_tests_a_guests_own_mod_and_the_hosts_edits_need_no_question() {
    let (mut party, own) = (Party::new(&ARENA), with_mod("1.0", 9));
    ARENA.iter().for_each(|(path, text)| own.write(path, format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    own.write("tests/mine.lua", "return {}");
    party.pack.edit("scripts/ball.lua", "speed = 3", "speed = 4");
    party.reload();
    party.admit(guest_with(&party, &own));
    party.guests[0].says(&["the host plays without the mod haste"]);
    assert_eq!(party.guests[0].eval("world.find('ball2').speed"), "4");
    party.agrees();
}

#[test]
fn another_game_and_a_full_one_are_refused_with_the_reason() {
    let (pack, other) = (Pack::new(&ARENA), Pack::new(&[("pack.toml", "name = 'chess'")]));
    pack.write("pack.toml", "name = 'game'\nplayers = 2");
    let mut party = Party::of(pack);
    party.admit(guest_with(&party, &other));
    party.guests[0].says(&["has the game chess, where the host plays game"]);
    party.join("ann", GOOD);
    party.admit(party.options("bob", GOOD));
    party.guests[2].says(&["no room in a game for 2"]);
}

#[test]
fn a_guest_plays_by_the_hosts_rules_and_options_even_while_a_rule_is_broken() {
    let pack = with_mod("1.1", 9);
    pack.write("data/ball.json", r#"{ "speed": 3 }"#);
    pack.write("mods/haste/options.toml", "options.haste = { default = 2, min = 1, max = 9 }");
    pack.write("mods/haste/data.lua", "data.files['data/ball.json'].speed *= settings.option('haste')");
    pack.edit("mods/haste/scripts/ball.lua", "= 9", "= game.read('data/ball.json').speed");
    let mut party = Party::of(pack);
    party.host.eval("settings.change({ options = { haste = 3 } })");
    party.frames(2);
    party.join("ann", SLOW);
    assert_eq!(party.guests[0].eval("world.find('ball2').speed"), "9");
    party.host.eval("settings.change({ options = { haste = 4 } })");
    party.frames(40);
    party.pack.edit("mods/haste/data.lua", "*=", "*= error('no') or");
    party.reload();
    party.join("bob", GOOD);
    party.frames(40);
    party.guests.iter_mut().for_each(|guest| assert_eq!(guest.eval("world.find('ball2').speed"), "12"));
    party.agrees();
}
