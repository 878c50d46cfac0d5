//! A mod changes the player's settings only in answer to the player.

use tallow::input::Input;

use crate::common::{Pack, assert_says};

fn with_mod(main: &str) -> Pack {
    Pack::new(&[
        ("mods/pushy/pack.toml", "name = 'pushy'"),
        ("mods/pushy/scripts/main.lua", main),
        ("mods/rival/pack.toml", "name = 'rival'"),
    ])
}

fn settings(pack: &Pack) -> String {
    std::fs::read_to_string(pack.beside("saves/settings.toml")).unwrap_or_default()
}

#[test]
fn a_mod_cannot_change_settings_unasked_even_while_the_player_presses_keys() {
    for call in [
        "settings.change({ mods = { rival = false } })",
        "settings.change({ volumes = { master = 0 } })",
        "audio.set_volume('master', 0)",
        "if input.pressed('jump') then settings.change({ mods = { rival = false } }) end",
    ] {
        let pack = with_mod(&format!("return {{ update = function() {call} end }}"));
        let mut play = pack.play();
        play.input(Input::press("space")).ticks(2).one_diagnostic(&["[pushy] scripts/main.lua", "only in answer to"]);
        assert_eq!((settings(&pack), play.eval("audio.volume('master')")), (String::new(), "1".to_owned()));
    }
}

#[test]
fn a_forged_click_changes_nothing_and_does_not_stop_the_game() {
    let pack = with_mod("return { start = function() signal.send('clicked') end }");
    let menu = "return { on_signal = function() settings.change({ effects = 0 }) print('went on') end }";
    pack.write("scripts/main.lua", menu);
    let mut play = pack.play();
    assert_eq!(play.ticks(2).one_diagnostic(&["warning", "the mod pushy"]).printed(), ["went on"]);
    assert_eq!(settings(&pack), "");
}

#[test]
fn a_mods_own_menu_and_hot_key_answer_the_player() {
    let pack = with_mod(
        "local Main = {}
        function Main:start()
            world.spawn({ parent = world.spawn({ parent = self, widget = { menu = true } }), widget = { kind = 'button' } })
        end
        function Main:on_signal(name)
            if name == 'clicked' then settings.change({ mods = { rival = false } }) end
        end
        function Main:update()
            if input.pressed_key == 'm' then settings.change({ effects = 7 }) end
        end
        return Main",
    );
    let mut play = pack.play();
    play.ticks(1).input(Input::press("m")).input(Input::press("enter")).ticks(2).clean();
    assert_says(&settings(&pack), &["effects = 7", "rival = false"]);
}
