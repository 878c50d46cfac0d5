//! Menus that the game's own actions work.

use tallow::input::Input;

use crate::common::{Pack, Play};

const SCENE: &str = "[entities.bag]
behaviours = ['bag']
widget = { menu = true, flow = 'column', actions = { accept = 'grab', cancel = 'bag', down = 'next' } }
[entities.first]
parent = 'bag'
widget = { kind = 'button', text = 'First' }
[entities.second]
parent = 'bag'
widget = { kind = 'button', text = 'Second' }";

const BAG: &str = "return {
    on_signal = function(self, name, data) if name == 'clicked' or name == 'cancelled' then print(`{name} {data.name}`) end end,
    update = function() for _, it in { 'grab', 'bag', 'next', 'jump' } do if input.pressed(it) then print(`game {it}`) end end end,
}";

fn play() -> Play {
    let input = "[actions]\ngrab = ['e', 'pad_a']\nbag = ['tab']\nnext = ['s']\njump = ['j']";
    Pack::new(&[("scenes/main.toml", SCENE), ("scripts/bag.lua", BAG), ("input.toml", input)]).play()
}

fn tap(play: &mut Play, key: &str) -> String {
    play.input(Input::press(key)).input(Input::release(key)).clean().printed().join(", ")
}

#[test]
fn a_menus_actions_work_it_once_follow_rebinding_and_are_kept_from_the_game() {
    let play = &mut play();
    let heard = ["e", "s", "pad_a", "tab", "j"].map(|key| tap(play, key));
    assert_eq!(heard, ["clicked first", "", "clicked second", "cancelled bag", "game jump"]);
    play.eval("input.bind('bag', { 'q', 'enter' })");
    assert_eq!(["q", "enter"].map(|key| tap(play, key)), ["cancelled bag", "clicked second"]);
    play.eval("test.tap('grab')");
    assert_eq!(play.ticks(2).printed(), ["clicked second"]);
    play.eval("test.tap('jump')");
    assert_eq!((play.ticks(2).printed(), play.eval("input.held('jump')")), (vec!["game jump".into()], "false".into()));
}

#[test]
fn a_misspelt_action_is_named() {
    let mut play = play();
    play.eval("world.find('bag').widget.actions = { accept = 'garb' }");
    play.input(Input::press("e")).one_diagnostic(&["widget.actions", "garb", "grab"]);
}
