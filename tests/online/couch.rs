//! Several players at one machine.

use glam::UVec2;
use tallow::game::{Options, capture};
use tallow::input::{Change, Input};
use tallow::render::Renderer;

use super::party::ARENA;
use crate::common::{Pack, Play, assert_says};

const SEEN: &str = "game.players, world.find('ball1').jumps, world.find('ball2').jumps";

#[test]
fn each_player_has_their_own_input_and_bindings() {
    let pack = Pack::new(&ARENA);
    let mut play = pack.play();
    assert_eq!(play.eval("game.players, input.player(1) == input, input.player(2).held('jump')"), "{ 1 }, true, false");
    assert_says(&play.error_of("input.player(9)"), &["a player's number, from 1 to 8", "9"]);
    play.game.give(1, Input::default());
    play.ticks(1).eval("settings.player(2).change({ bindings = { jump = 'pad_y' } }) input.bind('dash', 'pad_b')");
    play.game.give(1, Input::press("pad_y").and(Input::press("pad_b")));
    play.input(Input::press("pad_y"));
    assert_eq!(play.eval(SEEN), "{ 1, 2 }, 0, 1");
    assert_eq!(play.eval("input.held('dash'), input.player(2).held('dash')"), "false, true");
    play.game.unseat(1);
    assert_eq!(play.ticks(1).clean().eval("game.players, input.player(2).held('jump')"), "{ 1 }, false");

    let mut later = pack.play();
    later.game.give(1, Input::default());
    assert_eq!(
        later.ticks(1).eval("input.bindings('jump'), input.player(2).bindings('jump')"),
        r#"{ "space", "pad_a" }, { "pad_y" }"#
    );
}

#[test]
fn players_reload_save_rewind_and_replay() {
    let pack = Pack::new(&ARENA);
    pack.edit(
        "scripts/ball.lua",
        "local own = input.player(self.player)",
        "self.own = self.own or input.player(self.player) local own = self.own",
    );
    pack.edit("scripts/ball.lua", "jumps = 0", "jumps = 0, own = field.any");
    let record = pack.beside("two.replay");
    let mut play = Play::open(Options { record: Some(record.clone()), ..pack.options() });
    play.game.give(1, Input::press("d"));
    play.ticks(5).game.give(1, Input::press("space"));
    let (tick, hash) = (play.ticks(5).tick(), play.hash());
    play.game.save("two").unwrap();
    pack.edit("scripts/ball.lua", "speed = 3", "speed = 6");
    play.reload().game.give(1, Input::release("d"));
    assert_eq!(play.ticks(3).eval("world.find('ball2').speed, world.find('ball2').own.held('d')"), "6, false");
    play.game.seek(tick);
    assert_eq!(play.hash(), hash);
    play.game.stop_repeating();
    play.game.load("two").unwrap();
    assert_eq!(
        play.ticks(1).eval("world.find('ball2').own.held('d'), world.find('ball2').own.held('space')"),
        "false, true"
    );
    play.clean().game.close();

    let mut replay = Play::open(Options { replay: Some(record), ..pack.options() });
    while !replay.game.is_over() {
        replay.ticks(1);
    }
    assert_eq!(replay.clean().hash(), play.hash());
    let mut alone = Play::open(Options { load: Some("two".to_owned()), ..pack.options() });
    assert_eq!(alone.ticks(1).clean().eval(SEEN), "{ 1 }, 0, 1");
}

#[test]
fn a_test_drives_several_players_with_and_without_rollback() {
    let pack = Pack::new(&ARENA);
    pack.write(
        "tests/two.lua",
        "return { third = function()
            test.player(3).join()
            wait(ticks(2))
            test.player(3).press('jump')
            wait()
            wait()
            assert(table.concat(game.players) == '13' and world.find('ball3').jumps == 1 and world.find('ball1').jumps == 0)
        end }",
    );
    for arguments in [&[][..], &["--rollback"]] {
        assert_says(&pack.tallow("test", arguments).exits(0).stdout, &["1 passed", "player 3 jumps"]);
    }
}

#[test]
fn the_window_splits_while_cameras_differ_and_each_part_has_its_own_widgets() {
    let scene = "hdr.enabled = false
        [entities]
        red = { position = [0, 0, -1], mesh = { size = [20, 20, 0.1], color = '#ff0000', material = 'flat' } }
        blue = { position = [100, 0, -1], mesh = { size = [20, 20, 0.1], color = '#0000ff', material = 'flat' } }
        one.camera.player = 1
        two = { position = [100, 0, 0], camera = { player = 2, active = false } }
        badge.widget = { player = 2, anchor = 'bottom_right', size = [300, 300], color = '#00ff00', radius = 0 }";
    let pack = Pack::new(&[("scenes/main.toml", scene), ("materials/flat.toml", "unlit = true")]);
    let (mut play, mut renderer) = (pack.play(), Renderer::headless().unwrap());
    let mut colours = |play: &mut Play| {
        let picture = capture(&play.ticks(1).clean().game, &mut renderer, UVec2::new(200, 100));
        let strongest = |(x, y)| ['r', 'g', 'b'][(0..3).max_by_key(|it| picture.get_pixel(x, y).0[*it]).unwrap()];
        String::from_iter([(50, 30), (150, 30), (95, 95), (195, 95)].map(strongest))
    };
    play.input(Change::WindowSize(glam::Vec2::new(200.0, 100.0)).into());
    assert_eq!(colours(&mut play), "rrrr");
    play.game.give(1, Input::default());
    assert_eq!(colours(&mut play), "rrrg");
    play.eval("world.find('two').camera.active = true");
    assert_eq!(colours(&mut play), "rbrg");
    let seen = "input.window_size, input.player(2).window_size, render.main_camera(2).camera.player, render.main_camera(2):to_screen(vector.create(100, 0, -1))";
    assert_eq!(play.eval(seen), "(100, 100, 0), (100, 100, 0), 2, (50, 50, 1)");
}

#[test]
fn rumble_is_one_players_and_ends() {
    let mut play = Pack::new(&[]).play();
    let shaking = |play: &Play| play.game.state().systems.get::<tallow::internal::input::Controls>().rumble_ticks;
    play.eval("input.player(2).rumble(1, 5) input.rumble(0.5, 0.1)");
    assert_eq!((shaking(&play), shaking(play.ticks(6))), (6, 0));
    assert_says(&play.error_of("input.rumble(2, 1)"), &["strength", "2"]);
}

#[test]
fn the_standard_player_is_given_to_whoever_joins_and_a_mod_can_change_that() {
    let scene = "[entities]
        floor = { position = [0, -0.5, 0], body = { kind = 'fixed', size = [99, 1, 99] } }
        hero.prefab = 'player'
        guests.prefab = 'player_spawner'";
    let pack = Pack::new(&[("scenes/main.toml", scene), ("mods/far/pack.toml", "name = 'far'")]);
    pack.write("mods/far/prefabs/player_spawner.toml", "behaviours.player_spawner.spacing = [10, 0, 0]");
    let mut play = pack.play();
    play.game.give(1, Input::press("left_stick_up"));
    play.ticks(60).clean();
    let [first, second] = [1, 2].map(|it| play.vector(&format!("world.query('player')[{it}].position")));
    assert!(first.length() < 0.1 && (second.x - 10.0).abs() < 0.1 && second.z < -3.0, "{first} {second}");
    assert_eq!(play.eval("render.main_camera(2).parent.parent.player, input.window_size.x"), "2, 640");
    play.game.unseat(1);
    play.ticks(2).game.give(1, Input::default());
    assert_eq!(play.ticks(2).clean().eval("#world.query('player'), game.players"), "2, { 1, 2 }");
}
