//! What signals do to scripted lights.

use tallow::internal::light::Channel::*;

use crate::render::fixture::{RenderFixture, assert_near};
use crate::render::waves::{follows, series};

/// Whether the light is on at the start and after each step of `walk`: `i` for someone in, `o` for someone out.
fn states(script: &str, walk: &str) -> String {
    let mut fixture = RenderFixture::lamp(script);
    let state = |fixture: &RenderFixture| if fixture.light_state().lit { '1' } else { '0' };
    let mut states = String::from(state(&fixture));
    for step in walk.chars() {
        fixture.send(if step == 'i' { "go" } else { "go:release" });
        states.push(state(&fixture));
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
        let mut fixture = RenderFixture::lamp(&format!("on = false\nsignals.go = '{action}'\nflicker_time = 1"));
        while !fixture.is_on() {
            fixture.send("go");
            if action == "control_off" {
                fixture.send("go:release");
            }
        }
        let values = series(&mut fixture, Brightness, 120);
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
        let mut fixture =
            RenderFixture::new("", &format!("lamp = {{ light = {{}}, scripted_light = {neon} }}\n{other}"));
        for _ in 0..2 {
            fixture.send("go");
            let values = series(&mut fixture, Brightness, 40);
            assert_eq!(values.iter().position(|&value| value == 0.0), Some(31));
            assert_eq!(values[31..], [0.0; 9]);
        }
        fixture.lua(&format!("assert(world.find('other').scripted_light.on == {to_self})"));
    }
}

#[test]
fn a_trigger_holds_a_light_on_until_the_last_body_leaves() {
    let mut fixture = RenderFixture::new(
        "",
        "lamp = { light = {}, scripted_light.signals.hall = 'control_on' }
        hall = { trigger = { size = [4, 4, 4], signal = 'hall' } }
        a = { position = [10, 0, 0], body.kind = 'kinematic' }
        b = { position = [20, 0, 0], body.kind = 'kinematic' }",
    );
    for (body, x, lit) in [("a", 1, true), ("b", -1, true), ("a", 10, true), ("b", -10, false)] {
        fixture.lua(&format!("world.find('{body}').position = vector.create({x}, 0, 0)"));
        fixture.run(3);
        assert_eq!(fixture.light_state().lit, lit, "with {body} at {x}");
    }
}

#[test]
fn a_saved_light_goes_on_as_it_would_have() {
    let script = "on = false\nsignals.go = 'control_on'\nflicker_time = 1\neffect = 'fire_waver'
        period = 0.1\nwaves = [{ shape = 'random', off = 0.5 }]";
    let mut fixture = RenderFixture::lamp(script);
    fixture.run(7);
    fixture.send("go");
    fixture.run(9);
    fixture.play.game.save("slot").unwrap();
    let rest = |fixture: &mut RenderFixture| {
        let values = series(fixture, Brightness, 90);
        fixture.send("go:release");
        (values, fixture.is_on(), fixture.play.hash())
    };
    let unbroken = rest(&mut fixture);
    fixture.play.game.load("slot").unwrap();
    assert_eq!(rest(&mut fixture), unbroken);
}

#[test]
fn an_edit_keeps_a_light_switched_and_in_step() {
    let scene = |slope: u8| {
        format!(
            "[entities.lamp]\nlight = {{}}\nscripted_light = {{ signals.go = 'toggle', waves = [{{ shape = 'sawtooth', slope = {slope}, drives = ['range'] }}] }}"
        )
    };
    let mut fixture = RenderFixture::new("", "");
    fixture.write("scenes/main.toml", scene(1));
    fixture.send("go");
    fixture.run_to(30);
    fixture.write("scenes/main.toml", scene(4));
    assert!(!fixture.is_on());
    assert_near(fixture.light_state()[Range], 2.0, 1e-3);
}

#[test]
fn a_constant_wave_with_a_signal_is_a_switched_light() {
    let mut fixture =
        RenderFixture::lamp("on = false\nsignals.go = 'toggle'\nwaves = [{ shape = 'constant', value = 5 }]");
    for brightness in [0.0, 5.0, 0.0] {
        assert_eq!(series(&mut fixture, Brightness, 70), [brightness; 70]);
        fixture.send("go");
    }
}

#[test]
fn a_flicker_has_its_own_period_and_probability() {
    let flicker = "flicker_time = 100\nflicker_period = 0.1\nflicker_probability = 0.2";
    let mut fixture = RenderFixture::lamp(&format!("on = false\nsignals.go = 'turn_on'\nperiod = 7\n{flicker}"));
    fixture.send("go");
    let values = series(&mut fixture, Brightness, 3000);
    assert!(values.chunks(6).all(|roll| roll == [0.0; 6] || roll == [2.0; 6]));
    assert_near(values.iter().filter(|&&value| value == 0.0).count() as f32 / 3000.0, 0.2, 0.05);
}

#[test]
fn a_body_that_walks_through_a_trigger_toggles_a_light_once() {
    let mut fixture = RenderFixture::new(
        "",
        "lamp = { light = {}, scripted_light.signals.hall = 'toggle' }
        hall = { trigger = { size = [4, 4, 4], signal = 'hall' } }
        walker = { position = [-5, 0, 0], body = { kind = 'kinematic', velocity = [5, 0, 0] } }",
    );
    let mut values = series(&mut fixture, Brightness, 150);
    values.dedup();
    assert_eq!(values, [1.0, 0.0]);
    fixture.lua("assert(world.find('walker').position.x > 5)");
}
