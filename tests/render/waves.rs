//! Waves, types and effects against values worked out by hand. There are 60 ticks a second.

use tallow::internal::light::Channel::{self, *};

use crate::render::fixture::{RenderFixture, assert_near};

/// Asserts a channel of a scripted light at each of the rising ticks.
#[track_caller]
pub fn follows(script: &str, channel: Channel, expected: &[(u64, f32)]) {
    let mut fixture = RenderFixture::lamp(script);
    for &(tick, value) in expected {
        fixture.run_to(tick);
        let got = fixture.light_state()[channel];
        assert!((got - value).abs() < 1e-3, "{channel:?} is {got} at tick {tick}, not {value}, with {script}");
    }
}

/// A channel at each of the first ticks.
pub fn series(fixture: &mut RenderFixture, channel: Channel, ticks: usize) -> Vec<f32> {
    let next = |_| {
        let value = fixture.light_state()[channel];
        fixture.run(1);
        value
    };
    (0..ticks).map(next).collect()
}

#[test]
fn sine() {
    follows("waves = [{}]", Brightness, &[(0, 0.5), (5, 0.75), (15, 1.0), (45, 0.0), (65, 0.75)]);
    // 1 + 0.4 sin(2 · 2πt + 90°), with t = tick / 120.
    let wave = "period = 2\nwaves = [{ offset = 1, amplitude = 0.4, frequency = 2, phase = 90 }]";
    follows(wave, Brightness, &[(0, 1.4), (10, 1.2), (15, 1.0), (30, 0.6)]);
}

#[test]
fn two_sines_are_summed_only_where_both_drive() {
    let waves = r#"waves = [
        { offset = 1, amplitude = 0.5, drives = ["brightness", "range"] },
        { offset = 0.2, amplitude = 0.1, frequency = 3, drives = ["brightness", "saturation"] },
    ]"#;
    // At t = 1/4 the first is 1.5, and the second 0.2 + 0.1 sin 270°.
    follows(waves, Brightness, &[(15, 1.6)]);
    follows(waves, Range, &[(15, 1.5)]);
    follows(waves, Saturation, &[(15, 0.1)]);
}

#[test]
fn square() {
    let wave = "waves = [{ shape = 'square', on = 3, off = 0.25 }]";
    follows(wave, Brightness, &[(0, 0.25), (29, 0.25), (30, 3.0), (59, 3.0), (60, 0.25)]);
    // A period that no float holds exactly is still in step after a thousand of them.
    follows(&format!("period = 0.1\n{wave}"), Brightness, &[(6002, 0.25), (6003, 3.0), (6005, 3.0), (6006, 0.25)]);
}

#[test]
fn advanced_square() {
    let wave = "waves = [{ shape = 'advanced_square', switches = [0.1, 0.25, 0.5], on = 2, off = 0.5 }]";
    follows(wave, Brightness, &[(0, 2.0), (5, 2.0), (6, 0.5), (14, 0.5), (15, 2.0), (30, 0.5), (59, 0.5), (60, 2.0)]);
}

#[test]
fn sawtooth_forwards_and_backwards() {
    let wave = "waves = [{ shape = 'sawtooth', slope = 2, offset = 0.5 }]";
    follows(wave, Brightness, &[(0, 0.5), (15, 1.0), (45, 2.0), (60, 0.5)]);
    follows(&format!("period = -1\n{wave}"), Brightness, &[(15, 2.0), (45, 1.0)]);
    follows(&format!("start = 0.25\n{wave}"), Brightness, &[(0, 1.0), (45, 0.5)]);
}

#[test]
fn random_is_rolled_once_a_period() {
    let mut fixture =
        RenderFixture::lamp("period = 0.05\nwaves = [{ shape = 'random', probability = 0.3, on = 2, off = 0.5 }]");
    let values = series(&mut fixture, Brightness, 3000);
    assert!(values.chunks(3).all(|period| period == [2.0; 3] || period == [0.5; 3]));
    assert_near(values.iter().filter(|&&value| value == 0.5).count() as f32 / 3000.0, 0.3, 0.05);
    follows("waves = [{ shape = 'random', probability = 1 }]", Brightness, &[(0, 0.0), (60, 0.0), (120, 0.0)]);
    follows("waves = [{ shape = 'random', probability = 0 }]", Brightness, &[(0, 1.0), (60, 1.0), (120, 1.0)]);
}

#[test]
fn a_driven_channel_ignores_its_static_value_and_the_others_keep_theirs() {
    let all = [Brightness, Hue, Saturation, Range, VolumeBrightness, VolumeFog, VolumeRadius, CoronaSize];
    let names = "brightness hue saturation range volume_brightness volume_fog volume_radius corona_size";
    let own = [2.0, 1.0 / 3.0, 1.0, 8.0, 0.5, 0.1, 3.0, 1.5];
    for (driven, name) in all.into_iter().zip(names.split(' ')) {
        let light_state =
            RenderFixture::lamp(&format!("waves = [{{ shape = 'constant', value = 0.7, drives = ['{name}'] }}]"))
                .light_state();
        for (channel, own) in all.into_iter().zip(own) {
            assert_near(light_state[channel], if channel == driven { 0.7 } else { own }, 1e-5);
        }
    }
}

#[test]
fn a_wave_is_scaled_to_a_range() {
    follows("waves = [{ drives = ['range'], scale = [2, 8] }]", Range, &[(0, 5.0), (15, 8.0), (45, 2.0)]);
}

#[test]
fn only_hue_wraps_round() {
    let ramp = "hue_start = 0.5\nwaves = [{ shape = 'sawtooth', slope = 3, offset = -1, drives = ['hue', 'saturation', 'brightness'] }]";
    follows(ramp, Hue, &[(0, 0.5), (15, 0.25), (50, 0.0), (55, 0.25)]);
    follows(ramp, Saturation, &[(0, 0.0), (30, 0.5), (50, 1.0)]);
    follows(ramp, Brightness, &[(0, 0.0), (50, 1.5)]);
    follows("hue_start = 0.5", Hue, &[(0, 1.0 / 3.0)]);
}

#[test]
fn square_and_random_waves_switch_the_corona_if_asked() {
    follows("waves = [{ shape = 'square', switch_corona = true }]", CoronaSize, &[(0, 0.0), (30, 1.5)]);
    follows("waves = [{ shape = 'square' }]", CoronaSize, &[(0, 1.5)]);
    follows("waves = [{ shape = 'random', probability = 1, switch_corona = true }]", CoronaSize, &[(0, 0.0)]);
}

#[test]
fn types_multiply_brightness() {
    follows("type = 'steady'", Brightness, &[(15, 2.0)]);
    follows("type = 'pulse'", Brightness, &[(0, 1.2), (15, 1.98), (45, 0.42)]);
    follows("type = 'subtle_pulse'\ntype_period = 2", Brightness, &[(30, 1.98), (90, 1.62)]);
    follows("type = 'blink'", Brightness, &[(44, 2.0), (45, 0.0), (60, 2.0)]);
    follows("type = 'strobe'\nperiod = 8", Brightness, &[(0, 2.0), (14, 2.0), (15, 0.0), (59, 0.0), (60, 2.0)]);
    follows("type = 'pulse'\nwaves = [{ shape = 'sawtooth' }]", Brightness, &[(15, 0.25 * 0.99)]);

    let values = series(&mut RenderFixture::lamp("type = 'flicker'"), Brightness, 1200);
    assert!(values.iter().all(|&value| value == 0.0 || (1.0..=2.0).contains(&value)));
    assert_near(values.iter().filter(|&&value| value == 0.0).count() as f32 / 1200.0, 0.5, 0.1);
}

#[test]
fn flames_waver_smoothly_within_their_depth() {
    for (effect, depth) in [("torch_waver", 0.2), ("fire_waver", 0.4)] {
        let values = series(&mut RenderFixture::lamp(&format!("effect = '{effect}'")), Brightness, 600);
        let least = values.iter().copied().fold(2.0, f32::min);
        assert!(values.iter().all(|&value| value <= 2.0));
        assert!((2.0 * (1.0 - depth)..2.0 * (1.0 - depth * 0.8)).contains(&least), "{effect} dips to {least}");
        assert!(values.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.6 * depth));
    }
}

#[test]
fn lua_reads_and_changes_a_light() {
    let mut fixture = RenderFixture::lamp("waves = [{ shape = 'sawtooth', drives = ['hue'] }]");
    fixture.run_to(40);
    fixture.lua(
        "local lamp = world.find('lamp')
        local now = lamp:light_values()
        assert(vector.magnitude(now.color - vector.create(0, 0, 1)) < 0.15 and now.brightness == 2 and now.lit)
        assert(lamp.light.color == vector.create(0, 1, 0))
        lamp.light.brightness = 5
        assert(lamp:light_values().brightness == 5)
        lamp.scripted_light.on = false
        assert(lamp:light_values().brightness == 0)",
    );
}

#[test]
fn mistakes_are_named() {
    for (script, complaint) in [
        ("period = 0", "period: expected 0.001 s or more"),
        ("waves = [{ shape = 'sin' }]", "did you mean \"sine\""),
        ("waves = [{ switches = [0.5, 0.2] }]", "the times must rise"),
        ("waves = [{ switches = [0, 0, 0, 0, 0, 0, 0, 0, 0] }]", "at most 8"),
        ("keys = [{}]", "two or more"),
        ("keys = [{ time = 0 }, {}]", "give every key a `time`"),
        ("keys = [{ time = 0, hold_until = 0.6 }, { time = 0.5 }]", "0.5 follows 0.6"),
        ("keys = [{}, {}]\nkey = 3", "there is no key 3"),
        ("signals.go = 'next_key'", "needs `keys`"),
    ] {
        RenderFixture::lamp(script).assert_diagnostic(&["scenes/main.toml", complaint]);
    }
}
