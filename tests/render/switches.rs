//! What signals do to scripted lights.

use tallow::internal::light::Channel::*;

use crate::render::studio::{Studio, assert_near};
use crate::render::waves::{follows, series};

/// Whether the light is on at the start and after each step of `walk`: `i` for someone in, `o` for someone out.
fn states(script: &str, walk: &str) -> String {
    let mut studio = Studio::lamp(script);
    let state = |studio: &Studio| if studio.light_state().lit { '1' } else { '0' };
    let mut states = String::from(state(&studio));
    for step in walk.chars() {
        studio.send(if step == 'i' { "go" } else { "go:release" });
        states.push(state(&studio));
    }
    states
}

#[test]
fn each_action() {
    assert_eq!(states("signals.go = 'ignore'", "ioio"), "11111");
    assert_eq!(states("signals.other = 'toggle'", "ioio"), "11111");
    assert_eq!(states("signals.go = 'turn_on'\non = false", "ioio"), "01111");
    assert_eq!(states("signals.go = 'turn_off'", "ioio"), "10000");
    assert_eq!(states("signals.go = 'toggle'", "ioioii"), "1001101");
    assert_eq!(states("signals.go = 'control_on'", "ioiioo"), "0101110");
    assert_eq!(states("signals.go = 'control_off'", "oiiooo"), "1100011");
    let tossed = states("signals.go = 'random'", &"i".repeat(400));
    assert_near(tossed.matches('1').count() as f32 / 400.0, 0.5, 0.08);
    assert!(tossed.contains("000") && tossed.contains("111"));
}

#[test]
fn a_retrigger_delay_holds_off_signals_but_not_control() {
    assert_eq!(states("signals.go = 'toggle'\nretrigger_delay = 0.05", "iiiiiii"), "10001110");
    assert_eq!(states("signals.go = 'control_on'\nretrigger_delay = 9", "ioio"), "01010");
}

#[test]
fn while_off_other_channels_go_on() {
    let script = "on = false\noff_value = 0.3\ntype = 'pulse'\nwaves = [{ drives = ['brightness', 'range'] }]";
    follows(script, Brightness, &[(0, 0.3), (15, 0.3)]);
    follows(script, Range, &[(0, 0.5), (15, 1.0)]);
    follows(script, CoronaSize, &[(0, 1.5)]);
    follows(&format!("switch_corona = true\n{script}"), CoronaSize, &[(0, 0.0)]);
}

#[test]
fn it_flickers_on_with_every_action() {
    for action in ["turn_on", "toggle", "control_on", "control_off", "random"] {
        let mut studio = Studio::lamp(&format!("on = false\nsignals.go = '{action}'\nflicker_time = 1"));
        while !studio.is_on() {
            studio.send("go");
            if action == "control_off" {
                studio.send("go:release");
            }
        }
        let values = series(&mut studio, Brightness, 120);
        assert!(values[..60].contains(&0.0) && values[..60].contains(&2.0), "{action}: {values:?}");
        assert!(values[..60].chunks(3).all(|roll| roll[0] == roll[1] && roll[1] == roll[2]), "{action}: {values:?}");
        assert_eq!(values[60..], [2.0; 60], "{action}");
    }
}

#[test]
fn a_neon_tube_tells_itself_to_go_off() {
    let neon = "{ on = false, signals = { go = 'turn_on', off = 'turn_off' }, flicker_time = 0.5, flicker_probability = 0, \
                flicker_signal = 'off', flicker_to_self = SELF }";
    for to_self in [true, false] {
        let other = "other = { light = {}, scripted_light.signals.off = 'turn_off' }";
        let neon = neon.replace("SELF", &to_self.to_string());
        let mut studio = Studio::new("", &format!("lamp = {{ light = {{}}, scripted_light = {neon} }}\n{other}"));
        for _ in 0..2 {
            studio.send("go");
            let values = series(&mut studio, Brightness, 40);
            assert_eq!(values.iter().position(|&value| value == 0.0), Some(31));
            assert_eq!(values[31..], [0.0; 9]);
        }
        studio.lua(&format!("assert(world.find('other').scripted_light.on == {to_self})"));
    }
}

#[test]
fn a_trigger_holds_a_light_on_until_the_last_body_leaves() {
    let mut studio = Studio::new(
        "",
        "lamp = { light = {}, scripted_light.signals.hall = 'control_on' }
        hall = { trigger = { size = [4, 4, 4], signal = 'hall' } }
        a = { position = [10, 0, 0], body.kind = 'kinematic' }
        b = { position = [20, 0, 0], body.kind = 'kinematic' }",
    );
    for (body, x, lit) in [("a", 1, true), ("b", -1, true), ("a", 10, true), ("b", -10, false)] {
        studio.lua(&format!("world.find('{body}').position = vector.create({x}, 0, 0)"));
        studio.run(3);
        assert_eq!(studio.light_state().lit, lit, "with {body} at {x}");
    }
}

#[test]
fn a_saved_light_goes_on_as_it_would_have() {
    let script = "on = false\nsignals.go = 'control_on'\nflicker_time = 1\neffect = 'fire_waver'
        period = 0.1\nwaves = [{ shape = 'random', off = 0.5 }]";
    let mut studio = Studio::lamp(script);
    studio.run(7);
    studio.send("go");
    studio.run(9);
    studio.play.game.save("slot").unwrap();
    let rest = |studio: &mut Studio| {
        let values = series(studio, Brightness, 90);
        studio.send("go:release");
        (values, studio.is_on(), studio.play.hash())
    };
    let unbroken = rest(&mut studio);
    studio.play.game.load("slot").unwrap();
    assert_eq!(rest(&mut studio), unbroken);
}

#[test]
fn an_edit_keeps_a_light_switched_and_in_step() {
    let scene = |slope: u8| {
        format!(
            "[entities.lamp]\nlight = {{}}\nscripted_light = {{ signals.go = 'toggle', waves = [{{ shape = 'sawtooth', slope = {slope}, drives = ['range'] }}] }}"
        )
    };
    let mut studio = Studio::new("", "");
    studio.write("scenes/main.toml", scene(1));
    studio.send("go");
    studio.run_to(30);
    studio.write("scenes/main.toml", scene(4));
    assert!(!studio.is_on());
    assert_near(studio.light_state()[Range], 2.0, 1e-3);
}

#[test]
fn a_constant_wave_with_a_signal_is_a_switched_light() {
    let mut studio = Studio::lamp("on = false\nsignals.go = 'toggle'\nwaves = [{ shape = 'constant', value = 5 }]");
    for brightness in [0.0, 5.0, 0.0] {
        assert_eq!(series(&mut studio, Brightness, 70), [brightness; 70]);
        studio.send("go");
    }
}

#[test]
fn a_flicker_has_its_own_period_and_probability() {
    let flicker = "flicker_time = 100\nflicker_period = 0.1\nflicker_probability = 0.2";
    let mut studio = Studio::lamp(&format!("on = false\nsignals.go = 'turn_on'\nperiod = 7\n{flicker}"));
    studio.send("go");
    let values = series(&mut studio, Brightness, 3000);
    assert!(values.chunks(6).all(|roll| roll == [0.0; 6] || roll == [2.0; 6]));
    assert_near(values.iter().filter(|&&value| value == 0.0).count() as f32 / 3000.0, 0.2, 0.05);
}

#[test]
fn a_body_that_walks_through_a_trigger_toggles_a_light_once() {
    let mut studio = Studio::new(
        "",
        "lamp = { light = {}, scripted_light.signals.hall = 'toggle' }
        hall = { trigger = { size = [4, 4, 4], signal = 'hall' } }
        walker = { position = [-5, 0, 0], body = { kind = 'kinematic', velocity = [5, 0, 0] } }",
    );
    let mut values = series(&mut studio, Brightness, 150);
    values.dedup();
    assert_eq!(values, [1.0, 0.0]);
    studio.lua("assert(world.find('walker').position.x > 5)");
}
