//! Widgets with several players, the pause menu, and its lobby.

use std::time::Duration;

use tallow::game::{Network, Options};
use tallow::input::{Change, Input};
use tallow::internal::net::Relay;

use super::party::{ARENA, Machine, Party, SLOW};
use crate::common::Pack;

const MENU: &str = "\nmenu = { prefab = 'pause_menu', behaviours.pause_menu.lobby = true }";

fn with_menu() -> Pack {
    let pack = Pack::new(&ARENA);
    pack.write("scenes/main.toml", [ARENA[0].1, MENU].concat());
    pack
}

#[test]
fn a_shared_menu_is_worked_by_all_and_a_private_one_by_its_player() {
    let scene = "[entities]
        shared = { widget = { menu = true, flow = 'column' }, entities = { a.widget.kind = 'button', b.widget.kind = 'button' } }
        own = { widget = { menu = true, modal = true, player = 2, order = 1, visible = false }, entities.c.widget.kind = 'button' }";
    let main = "return { on_signal = function(_, name, data) if name == 'clicked' then print(data.name, data.player) end end }";
    let mut play = Pack::new(&[("scenes/main.toml", scene), ("scripts/main.lua", main)]).play();
    let tap = |key| Input::press(key).and(Input::release(key));
    play.game.give(1, tap("pad_down").and(tap("pad_a")));
    play.ticks(2).eval("world.find('own').widget.visible = true");
    play.game.give(1, Input::press("pad_a"));
    play.input(Input::press("space"));
    assert_eq!(play.eval("input.held('jump'), input.player(2).held('jump')"), "true, false");
    assert_eq!(play.ticks(1).clean().printed(), ["b\t2", "b\t1", "c\t2"]);
}

/// Works the focused menu by keys, until the widget of that name has the focus.
fn choose(machine: &mut Machine, name: &str, player: u8, mut frames: impl FnMut(&mut Machine)) {
    for _ in 0..12 {
        if machine.eval(&format!("ui.player({player}).focused.name")) == name {
            machine.tap("enter");
            return frames(machine);
        }
        machine.tap("tab");
        frames(machine);
    }
    panic!("the menu has no {name}");
}

#[test]
fn a_guests_pause_menu_is_its_own_and_has_no_saves() {
    let mut party = Party::of(with_menu());
    party.join("ann", SLOW);
    party.guests[0].tap("escape");
    party.frames(40);
    let seen =
        "game.paused, ui.focused, ui.player(2).focused.name, world.find('save'), ui.text(world.find('paused_by'))";
    assert_eq!(party.host.eval(seen), "true, nil, back, nil, Player 2 has paused the game");
    let Party { host, guests, .. } = &mut party;
    choose(&mut guests[0], "leave", 2, |guest| {
        (0..40).for_each(|_| [&mut *host, &mut *guest].into_iter().for_each(Machine::frame))
    });
    party.guests[0].says(&["you have left"]);
    assert_eq!(party.host.eval("game.paused, game.players"), "false, { 1 }");
    assert_eq!(party.host.game.log.errors(), 0);
}

#[test]
fn the_lobby_hosts_and_joins_by_a_typed_code() {
    let (mut relay, pack) = (Relay::open(([127, 0, 0, 1], 0).into(), 10).unwrap(), with_menu());
    pack.write("pack.toml", format!("name = 'game'\nrelay = '{}'", relay.address().unwrap()));
    let open =
        |name| Machine::open(Options { network: Network::default(), saves: Some(pack.beside(name)), ..pack.options() });
    let (mut host, mut guest) = (open("host"), open("ann"));
    let frames = |machine: &mut Machine| (0..3).for_each(|_| machine.frame());
    for machine in [&mut host, &mut guest] {
        machine.tap("escape");
        frames(machine);
        choose(machine, "online", 1, frames);
        assert!(!machine.game.is_online());
    }
    choose(&mut host, "host", 1, frames);
    let code = host.eval("ui.text(world.find('invitation'))");
    guest.tap("tab");
    frames(&mut guest);
    guest.act(Change::Text(code.to_lowercase()).into());
    guest.tap("enter");
    let mut party = Party { host, guests: vec![guest], pack };
    for _ in 0..90 {
        party.frames(1);
        relay.serve(Duration::ZERO).unwrap();
    }
    assert_eq!(party.host.eval("ui.text(world.find('players'))"), "Players: 2");
    assert!(party.guests[0].game.is_guest() && party.all().all(|machine| machine.game.log.errors() == 0));
}
