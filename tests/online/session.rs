//! A game online: prediction, joining and leaving, the host's edits, and divergence.

use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use tallow::Registry;
use tallow::game::{Network, Options};
use tallow::input::Input;
use tallow::internal::sound::Command;

use super::party::{ARENA, BAD, DT, GOOD, Machine, Party, SLOW, hosting};
use crate::common::{Pack, Play, assert_says};

/// Every player changes their mind a few times a second.
fn romp(party: &mut Party, frames: usize, seed: u64) {
    let mut random = tallow::Random::new(seed);
    for _ in 0..frames {
        for machine in party.all() {
            let key = ["a", "d", "space"][random.bits() as usize % 3];
            match random.bits() % 24 {
                0 => machine.act(Input::press(key)),
                1 => machine.act(Input::release(key)),
                _ => {}
            }
        }
        party.frames(1);
    }
}

#[test]
fn four_agree_on_every_tick_through_a_join_a_drop_a_return_and_an_edit_on_a_bad_line() {
    let mut party = Party::new(&ARENA);
    party.join("ann", BAD);
    party.join("bob", BAD);
    romp(&mut party, 300, 1);
    party.join("cat", BAD);
    assert_eq!(party.host.eval("game.players"), "{ 1, 2, 3, 4 }");
    party.guests[1].hangs = true;
    romp(&mut party, 700, 2);
    party.host.says(&["player 3 stopped answering"]);
    assert_eq!(party.host.eval("game.players"), "{ 1, 2, 4 }");
    party.join("bob", BAD);
    assert_eq!(
        party.host.eval("game.players, game.pack('game').comings, #world.query('ball')"),
        "{ 1, 2, 3, 4 }, 5, 4"
    );
    party.pack.edit("scripts/ball.lua", "speed = 3", "speed = 5");
    party.reload();
    romp(&mut party, 300, 3);
    party.agrees();
    assert_eq!(party.guests[3].eval("world.find('ball3').speed"), "5");
    let statistics = party.guests[0].game.guest_statistics().unwrap();
    assert!(statistics.rollbacks > 50 && statistics.hashes > 1000 && statistics.input_delay == 0, "{statistics:?}");
    let seconds = statistics.confirmed as f64 * DT;
    assert!(statistics.traffic.iter().sum::<u64>() as f64 / seconds < 10_000.0, "{statistics:?}");
}

#[test]
fn a_guests_own_input_shows_in_the_next_tick_and_is_not_corrected() {
    let mut party = Party::new(&ARENA);
    party.join("ann", SLOW);
    party.frames(240);
    let rollbacks = party.guests[0].game.guest_statistics().unwrap().rollbacks;
    party.guests[0].game.tick(Input::press("space"));
    assert_eq!(party.guests[0].eval("world.find('ball2').jumps"), "1");
    assert_eq!(party.host.eval("world.find('ball2').jumps"), "0");
    party.frames(60);
    assert_eq!(party.host.eval("world.find('ball2').jumps"), "1");
    // The host's two console lines are steps that no guest can guess.
    assert!(party.guests[0].game.guest_statistics().unwrap().rollbacks <= rollbacks + 1);
    party.agrees();
}

#[test]
fn a_guest_that_cannot_afford_a_rollback_plays_with_input_delay() {
    let mut party = Party::new(&ARENA);
    let mut options = party.options("ann", SLOW);
    options.network.rollback_share = Some(0.0);
    party.admit(options);
    romp(&mut party, 300, 4);
    let statistics = party.guests[0].game.guest_statistics().unwrap();
    assert!(statistics.rollbacks == 0 && (9..30).contains(&statistics.input_delay), "{statistics:?}");
    assert!(party.host.printed.iter().any(|line| line == "player 2 jumps"));
    party.agrees();
}

#[test]
fn sounds_particles_and_saves_come_once_however_often_their_tick_is_run() {
    let mut party = Party::new(&ARENA);
    party.pack.write("particles/dust.toml", "lifetime = 1000");
    party.pack.edit(
        "scripts/ball.lua",
        "self.jumps += 1",
        "self.jumps += 1 game.save(`jump {self.player} {self.jumps}`)",
    );
    party.reload();
    party.join("ann", BAD);
    let mut sounds = 0;
    for frame in 0..400 {
        party.host.act(if frame % 6 < 3 { Input::press("d") } else { Input::release("d") });
        match frame % 30 {
            _ if frame >= 300 => {}
            0 => party.host.tap("space"),
            5 | 20 => party.guests[0].tap("space"),
            _ => {}
        }
        party.host.frame();
        // One tick a frame, so that no tick's queue is missed.
        let guest = &mut party.guests[0];
        guest.game.exchange(DT);
        let before = guest.game.state().tick;
        guest.game.tick(std::mem::take(&mut guest.input));
        assert!(guest.game.state().tick <= before + 1);
        sounds += guest.game.state().queue::<Command>().len();
    }
    party.frames(1);
    assert_eq!(party.host.eval("world.find('ball1').jumps, world.find('ball2').jumps"), "10, 20");
    assert_eq!((sounds, party.guests[0].game.particles.pool("dust").unwrap().count()), (30, 30));
    let saves = |folder| {
        std::fs::read_dir(party.pack.beside(folder))
            .unwrap()
            .filter(|it| it.as_ref().unwrap().path().extension().unwrap() == "save")
            .count()
    };
    assert_eq!((saves("saves"), saves("ann")), (30, 0));
    assert!(party.guests[0].game.guest_statistics().unwrap().rollbacks > 80);
    party.agrees();
}

#[test]
fn a_correction_is_drawn_as_a_slide() {
    let walker =
        "return { update = function(self) if input.held('d') then self.position += vector.create(0.1, 0, 0) end end }";
    let mut party =
        Party::new(&[("scenes/main.toml", "entities.it.behaviours = ['walker']"), ("scripts/walker.lua", walker)]);
    party.join("ann", SLOW);
    party.host.act(Input::press("d"));
    let place = |state: &tallow::State| state.world.drawn_pose(state.world.find("it").unwrap(), 1.0).position.x;
    let places = Vec::from_iter((0..60).map(|_| {
        party.frames(1);
        let game = &party.guests[0].game;
        [game.smoothed(place), place(&game.state())]
    }));
    let longest = |which: usize| places.windows(2).map(|it| it[1][which] - it[0][which]).fold(0.0, f32::max);
    assert!(longest(1) > 1.0 && longest(0) < 0.45, "{places:?}");
    assert!((places[59][0] - places[59][1]).abs() < 0.01);
    assert_eq!(party.guests[0].game.guest_statistics().unwrap().divergences, 0);
}

#[test]
fn guests_follow_the_hosts_console_loads_rewinds_and_broken_edits() {
    let mut party = Party::new(&ARENA);
    party.join("ann", BAD);
    party.guests[0].act(Input::press("d"));
    party.frames(30);
    party.host.game.save("early").unwrap();
    party.host.eval("world.find('ball2').jumps = 7");
    party.frames(200);
    assert_eq!(party.guests[0].eval("world.find('ball2').jumps"), "7");
    party.guests[0].act(Input::release("d"));
    party.frames(30);
    party.host.game.load("early").unwrap();
    party.frames(60);
    assert_eq!(party.guests[0].eval("world.find('ball2').jumps, input.player(2).held('d')"), "0, false");

    let before_edit = party.host.game.state().tick;
    party.pack.edit("scripts/ball.lua", "speed = 3", "speed = 4");
    party.reload();
    party.frames(20);
    party.pack.edit("scripts/ball.lua", "return Ball", "return Ball end");
    party.reload();
    party.frames(20);
    // The newcomer too plays the script as it last loaded.
    party.join("bob", BAD);
    party.host.game.seek(before_edit - 5);
    romp(&mut party, 200, 5);
    let last = party.guests[0].printed.iter().rfind(|line| !line.contains("jumps")).unwrap().clone();
    party.frames(30);
    for machine in party.all() {
        assert!(machine.printed.contains(&last) && !machine.has_said("diverged"), "{:#?}", machine.said);
        assert_eq!(machine.eval("world.find('ball2').speed, game.players"), "4, { 1, 2, 3 }");
    }
}

#[test]
fn a_guests_console_and_files_change_nothing() {
    let mut party = Party::new(&ARENA);
    party.join("ann", GOOD);
    let guest = &mut party.guests[0].game;
    assert_says(&guest.evaluate("world.find('ball2').jumps = 99").unwrap_err(), &["only the host"]);
    assert_says(&guest.load("any").unwrap_err().message, &["only the host"]);
    party.pack.edit("scripts/ball.lua", "speed = 3", "speed = 30");
    party.guests[0].game.reload(crate::common::disk(party.pack.layout()).read(&mut Vec::new()), Vec::new());
    romp(&mut party, 60, 6);
    assert_eq!(party.guests[0].eval("world.find('ball2').speed"), "3");
    party.agrees();
}

#[test]
fn the_hosts_save_resumes_the_game_and_guests_get_their_numbers_back() {
    let mut party = Party::new(&ARENA);
    party.join("ann", GOOD);
    party.join("bob", GOOD);
    party.guests[1].tap("space");
    party.frames(30);
    party.host.game.save("all").unwrap();
    party.host.game.close();
    party.guests.iter_mut().for_each(Machine::frame);
    party.guests[0].says(&["the host has ended the game", "saved in the slot \"online\""]);
    assert_eq!(party.guests[0].game.log.errors(), 0);

    party.host = Machine::open(Options { network: hosting(), load: Some("all".to_owned()), ..party.pack.options() });
    party.guests.clear();
    party.join("bob", GOOD);
    party.guests[0].tap("space");
    party.frames(30);
    assert_eq!(party.host.eval("game.players, world.find('ball3').jumps"), "{ 1, 3 }, 2");
    party.agrees();
    party.host.game.close();
    party.guests[0].frame();
    party.guests[0].says(&["saved in the slot \"online 2\""]);
}

#[test]
fn a_lost_host_gives_a_message_and_a_save_that_plays() {
    let mut party = Party::new(&ARENA);
    party.join("ann", BAD);
    let mut in_window = party.options("bob", GOOD);
    in_window.network.ends_with_host = false;
    party.admit(in_window);
    party.guests[0].tap("space");
    party.frames(60);
    party.host.hangs = true;
    party.until(|party| party.guests.iter().all(|guest| !guest.game.is_online()));
    party.guests.iter().for_each(|guest| guest.says(&["the host stopped answering", "saved in the slot \"online\""]));
    assert!(party.guests[0].game.is_over() && !party.guests[1].game.is_over());
    assert_eq!(party.guests[1].eval("game.players, #world.query('ball')"), "{ 1 }, 1");

    let saves = Some(party.pack.beside("ann"));
    let mut alone = Play::open(Options { load: Some("online".to_owned()), saves, ..party.pack.options() });
    assert_eq!(alone.ticks(2).clean().eval("game.players, world.find('ball2').jumps"), "{ 1 }, 1");
}

#[test]
fn two_windows_of_one_machine_are_two_players_and_a_guest_can_bring_a_friend() {
    let mut party = Party::new(&ARENA);
    party.join("ann", GOOD);
    party.join("ann", SLOW);
    party.guests[1].game.give(1, Input::default());
    party.frames(40);
    party.guests[1].game.give(1, Input::press("space"));
    party.frames(40);
    assert_eq!(party.host.eval("game.players, world.find('ball4').jumps"), "{ 1, 2, 3, 4 }, 1");
    party.agrees();
    party.host.eval("input.player(3).leave()");
    party.frames(60);
    party.guests[1].says(&["you have left the game"]);
    assert_eq!(party.host.eval("game.players"), "{ 1, 2 }");
}

/// With `machine.number`, which gives what the counter holds.
fn registry_reading(counter: &'static AtomicU64) -> Rc<Registry> {
    let mut registry = Registry::standard();
    registry.api().property("machine.number", "", |_| counter.load(Ordering::Relaxed) as f64);
    registry.into()
}

#[test]
fn a_divergence_names_its_tick_entity_and_field_and_heals() {
    static NUMBERS: [AtomicU64; 2] = [AtomicU64::new(1), AtomicU64::new(2)];
    let pack = Pack::new(&ARENA);
    pack.edit(
        "scripts/ball.lua",
        "function Ball:update()",
        "function Ball:update() if game.tick == 200 and self.player == 2 then self.luck = machine.number end",
    );
    let host = Machine::open(Options { network: hosting(), registry: registry_reading(&NUMBERS[0]), ..pack.options() });
    let mut party = Party { host, guests: Vec::new(), pack };
    party.admit(Options { registry: registry_reading(&NUMBERS[1]), ..party.options("ann", BAD) });
    romp(&mut party, 400, 7);
    party.guests[0].says(&[
        "diverged from the host's at tick 200",
        "`luck` of entity",
        "\"ball2\" is 2, and should be 1",
    ]);
    party.host.says(&["player 2 diverged at tick 200"]);
    assert_says(
        &std::fs::read_to_string(party.pack.beside("ann/reports/divergence-200.txt")).unwrap(),
        &["`luck`", "pack game 1.0.0"],
    );
    assert_eq!(party.guests[0].game.guest_statistics().unwrap().divergences, 1);
    let guest = &mut party.guests[0];
    guest.printed.drain(..guest.printed.len() - 100);
    guest.said.clear();
    party.agrees();
}

#[test]
fn testing_with_rollback_names_what_comes_out_differently() {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let mut registry = Registry::standard();
    registry.api().property("machine.calls", "", |_| CALLS.fetch_add(1, Ordering::Relaxed) as f64);
    let pack = Pack::new(&ARENA);
    let mut play = Play::open(Options { registry: registry.into(), rolls_back: true, ..pack.options() });
    let mut plain = pack.play();
    for input in [Input::press("d"), Input::press("space"), Input::default()] {
        assert_eq!(play.input(input.clone()).hash(), plain.input(input).hash());
    }
    assert_eq!(play.clean().printed(), plain.printed());
    pack.edit("scripts/ball.lua", "function Ball:update()", "function Ball:update() self.luck = machine.calls");
    play.reload().ticks(1).one_diagnostic(&["tick 4 comes out differently", "`luck` of entity", "ball1"]);
}

#[test]
fn a_guests_settings_are_its_own() {
    let pack = Pack::new(&ARENA);
    pack.write("options.toml", "options.cheats.default = false");
    let mut party = Party::of(pack);
    std::fs::create_dir(party.pack.beside("ann")).unwrap();
    std::fs::write(
        party.pack.beside("ann/settings.toml"),
        "language = 'de'\nbindings.jump = 'j'\nvolumes.music = 0.25\noptions.cheats = true",
    )
    .unwrap();
    party.pack.write("languages/de.ftl", "language-name = Deutsch");
    party.reload();
    party.join("ann", SLOW);
    party.all().for_each(|machine| machine.tap("j"));
    party.host.eval("settings.player(2).change({ sensitivity = 0.5, options = { cheats = true } })");
    party.frames(60);
    let seen = "world.find('ball1').jumps, world.find('ball2').jumps, audio.volume('music'), audio.volume('music', 2),
        ui.translate('menu-back'), ui.player(2).translate('menu-back'), settings.option('cheats'), settings.player(2).look.sensitivity";
    party.all().for_each(|machine| assert_eq!(machine.eval(seen), "0, 1, 1, 0.25, Back, Zurück, false, 0.5"));
    assert_says(&std::fs::read_to_string(party.pack.beside("ann/settings.toml")).unwrap(), &["sensitivity = 0.5"]);
    assert!(!party.pack.beside("saves/settings.toml").exists());
    party.agrees();
}

#[test]
fn a_hosts_recording_replays_the_whole_game() {
    let pack = Pack::new(&ARENA);
    let (network, path): (Network, _) = (hosting(), pack.beside("online.replay"));
    let host = Machine::open(Options { network, record: Some(path.clone()), ..pack.options() });
    let mut party = Party { host, guests: Vec::new(), pack };
    party.join("ann", BAD);
    romp(&mut party, 120, 8);
    party.host.game.close();
    let mut replay = Play::open(Options { replay: Some(path), ..party.pack.options() });
    while !replay.game.is_over() {
        replay.ticks(1);
    }
    assert_eq!(replay.clean().printed(), party.host.printed);
}
