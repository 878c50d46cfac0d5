//! Triggered and timed keys.

use tallow::internal::light::Channel::*;
use tallow::internal::light::Effect;

use crate::render::fixture::{RenderFixture, assert_near};
use crate::render::waves::follows;

const FIVE: &str = "signals.go = 'next_key'
keys = [{ brightness = 10 }, { brightness = 20 }, { brightness = 30 }, { brightness = 40 }, { brightness = 50 }]";

fn stepped(script: &str, steps: usize) -> Vec<f32> {
    let mut fixture = RenderFixture::lamp(script);
    let step = |_| {
        let before = fixture.light_state()[Brightness];
        fixture.send("go");
        fixture.send("go:release");
        before
    };
    (0..steps).map(step).collect()
}

#[test]
fn signals_step_round_the_ring_from_the_start_key() {
    assert_eq!(stepped(&format!("key = 4\n{FIVE}"), 5), [40.0, 50.0, 10.0, 20.0, 30.0]);
}

#[test]
fn without_a_start_key_the_static_values_show_once() {
    assert_eq!(stepped(FIVE, 8), [2.0, 10.0, 20.0, 30.0, 40.0, 50.0, 10.0, 20.0]);
}

#[test]
fn a_key_carries_type_effect_and_corona() {
    let keys = "keys = [{ type = 'pulse', effect = 'searchlight', corona = false }, { range = 3 }]";
    let mut fixture = RenderFixture::lamp(&format!("key = 1\nsignals.go = 'next_key'\n{keys}"));
    let first = fixture.light_state();
    assert_near(first[Brightness], 1.2, 1e-3);
    assert_eq!((first.effect, first[CoronaSize], first[Range]), (Effect::Searchlight, 0.0, 8.0));
    fixture.send("go");
    let second = fixture.light_state();
    assert_eq!((second[Brightness], second.effect, second[CoronaSize], second[Range]), (2.0, Effect::None, 1.5, 3.0));
}

#[test]
fn timed_keys_hold_then_blend_and_the_last_blends_into_the_first() {
    let keys = "keys = [
        { time = 0, hold_until = 0.2, brightness = 1 },
        { time = 0.4, hold_until = 0.5, brightness = 3 },
        { time = 0.7, hold_until = 0.8, brightness = 9 },
    ]";
    let expected = [(0, 1.0), (12, 1.0), (18, 2.0), (24, 3.0), (30, 3.0), (33, 4.5), (48, 9.0), (54, 5.0), (60, 1.0)];
    follows(keys, Brightness, &expected);
    follows(&format!("period = -1\n{keys}"), Brightness, &[(6, 5.0), (42, 2.0)]);
}

#[test]
fn equal_times_give_a_cut_or_a_pure_blend() {
    let cut = "keys = [{ time = 0, hold_until = 0.5, range = 1 }, { time = 0.5, hold_until = 1, range = 3 }]";
    follows(cut, Range, &[(29, 1.0), (30, 3.0), (59, 3.0), (60, 1.0)]);
    follows("keys = [{ time = 0, range = 1 }, { time = 0.5, range = 3 }]", Range, &[(15, 2.0), (30, 3.0), (45, 2.0)]);
    follows("keys = [{ time = 0.25, range = 1 }, { time = 0.75, range = 3 }]", Range, &[(5, 1.0), (30, 2.0)]);
}

#[test]
fn hue_blends_the_short_way_or_the_long_way() {
    let keys = "keys = [{ time = 0, hue = 0.9 }, { time = 0.5, hue = 0.3 }]";
    follows(keys, Hue, &[(6, 0.98), (15, 0.1), (45, 0.1)]);
    follows(&format!("long_hue = true\n{keys}"), Hue, &[(6, 0.78), (15, 0.6), (45, 0.6)]);
    follows(&format!("hue_start = 0.2\n{keys}"), Hue, &[(15, 0.3)]);
}

#[test]
fn timed_keys_answer_triggers() {
    let mut fixture =
        RenderFixture::lamp("signals.go = 'toggle'\nkeys = [{ time = 0, range = 1 }, { time = 0.5, range = 3 }]");
    fixture.send("go");
    fixture.run_to(15);
    assert_eq!(fixture.light_state()[Brightness], 0.0);
    assert_near(fixture.light_state()[Range], 2.0, 1e-3);
}

#[test]
fn a_key_sets_any_channel_and_a_light_may_have_hundreds() {
    let all = [Brightness, Hue, Saturation, Range, VolumeBrightness, VolumeFog, VolumeRadius, CoronaSize];
    let last = "{ brightness = 0.1, hue = 0.2, saturation = 0.3, range = 0.4, \
                volume_brightness = 0.5, volume_fog = 0.6, volume_radius = 0.7, corona_size = 0.8 }";
    let mut fixture =
        RenderFixture::lamp(&format!("key = 299\nsignals.go = 'next_key'\nkeys = [{}{last}]", "{}, ".repeat(299)));
    fixture.send("go");
    for (channel, tenths) in all.into_iter().zip(1u8..) {
        assert_near(fixture.light_state()[channel], f32::from(tenths) / 10.0, 1e-5);
    }
}
