//! State machines and events.

use crate::animation::puppet::{Puppet, pack};

pub const MACHINE: &str = "parameters = { pace = 0, armed = false }
clips.rise.events = { begin = 0, half = 0.505, finish = 1 }

[layers.body]
start = 'still'
blend = 0.5
states.still = {}
states.run = { clip = 'east' }
states.jump = { clip = 'rise', next = 'still', end_signal = 'landed' }
transitions.run = { from = 'still', when = 'pace > 1 and not armed or pace>=10' }
transitions.jump = { on = 'jump', blend = 0 }
transitions.again = { from = 'jump', to = 'jump', on = 'jump', after = 0.5, blend = 0 }
transitions.stop = { from = ['run'], to = 'still', when = 'pace == 0' }
";

#[test]
fn conditions_change_the_state_with_a_fade() {
    let pack = pack(MACHINE, "", "");
    let mut play = pack.play();
    assert_eq!(play.with_it("it.animation.parameters = { pace = 2, armed = true }").ticks(5).state_of("body"), "still");
    play.with_it("it.animation.parameters.armed = nil").ticks(15).assert_bone("leg", [1.0, 0.0, 0.0]);
    play.ticks(15).assert_bone("leg", [2.0, 0.0, 0.0]);
    assert_eq!(play.with_it("it.animation.parameters = { armed = true }").ticks(1).state_of("body"), "still");
    assert_eq!(play.with_it("it.animation.parameters.pace = 10").ticks(1).clean().state_of("body"), "run");
}

#[test]
fn a_signal_starts_a_state_which_sends_its_events_and_goes_on_to_the_next() {
    let pack = pack(MACHINE, "", "");
    let mut play = pack.play();
    play.ticks(9).with_it("it:send('jump')").ticks(30).assert_bone("leg", [0.0, 3.0, 0.0]);
    assert_eq!(play.ticks(33).state_of("body"), "still");
    let heard = play.ticks(60).clean().heard().replace("@71", "@70");
    assert_eq!(heard, "jump@10 begin@11 half@41 finish@70 landed@70");
}

#[test]
fn a_transition_waits_for_its_share_of_the_state() {
    let pack = pack(MACHINE, "", "");
    let mut play = pack.play();
    play.with_it("it:send('jump')").ticks(19).with_it("it:send('jump')").ticks(1).assert_bone("leg", [0.0, 2.0, 0.0]);
    play.ticks(20).with_it("signal.send('jump')").ticks(10).assert_bone("leg", [0.0, 1.0, 0.0]);
}

#[test]
fn a_script_starts_a_state_and_none_shows_what_is_below() {
    let pack = pack("layers.top.states.up = { clip = 'rise', next = 'none' }", "animation.clip = 'east'", "");
    let mut play = pack.play();
    play.ticks(5).assert_bone("leg", [2.0, 0.0, 0.0]);
    play.with_it("it:play_state('top', 'Up', 0)").ticks(10).assert_bone("leg", [0.0, 1.0, 0.0]);
    play.ticks(70).assert_bone("leg", [2.0, 0.0, 0.0]).clean();
    assert!(play.error_of("world.find('it'):play_state('top', 'upp')").contains("did you mean \"up\""));
    assert!(play.error_of("world.find('it'):play_state('tip', 'up')").contains("did you mean \"top\""));
}

#[test]
fn no_event_is_lost_or_doubled_at_any_speed_in_either_direction() {
    // Each plays a little under three times through.
    for (speed, ticks) in [(1.0, 178), (7.0, 25), (30.0, 5), (170.0, 1), (-1.0, 178), (-30.0, 5), (-170.0, 1)] {
        let events = "clips.rise.events = { a = 0.25, b = [0.499] }";
        let state = format!("{events}\nlayers.body.states.rise.speed = {speed}");
        for (animator, keys) in
            [(events, format!("animation.clip = 'rise'\nanimation.speed = {speed}")), (&state, String::new())]
        {
            let pack = pack(animator, &keys, "");
            let mut play = pack.play();
            let heard = play.ticks(ticks).with_it("it.animation = nil").ticks(1).heard();
            let order: String = heard.chars().filter(char::is_ascii_alphabetic).collect();
            let expected = match speed {
                -30.0 => "baba",
                1.0.. => "ababab",
                _ => "bababa",
            };
            assert_eq!(order, expected, "at {speed}: {heard}");
        }
    }
}

#[test]
fn a_clip_that_a_layer_hides_sends_no_events() {
    for (mask, count) in [("{}", 0), ("{ arm = 1 }", 2)] {
        let animator = format!("clips.rise.events.step = 0.5\nlayers.top = {{ mask = {mask}, states.east = {{}} }}");
        let pack = pack(&animator, "animation.clip = 'rise'", "");
        assert_eq!(pack.play().ticks(120).heard().matches("step").count(), count);
    }
}

#[test]
fn a_state_of_a_single_pose_ends_at_once_and_changes_in_every_tick_stay_bounded() {
    let animator = "[layers.top]\nstart = 'pose'\nblend = 9\nstates = { pose.next = 'again', again = { clip = 'pose', next = 'pose' } }";
    let pack = pack(animator, "", "");
    let mut play = pack.play();
    assert_eq!([play.ticks(1).state_of("top"), play.ticks(1).state_of("top")], ["pose", "again"]);
    assert!(play.ticks(100).number("#world.find('it').animation.layers.top.fading") <= 8.0);
    play.assert_bone("hand", [0.0, 0.0, -1.0]).clean();
}

#[test]
fn a_parent_with_the_scripts_sets_off_its_figure_and_gets_its_events() {
    let pack = pack(MACHINE, "parent = 'foe'", "[entities.foe]\nbehaviours.foe = {}");
    pack.edit("scenes/main.toml", "behaviours.listener = {}", "");
    pack.write("scripts/foe.lua", "return { start = function(self) self:send('jump') wait('half') print('half') end }");
    assert_eq!(pack.play().ticks(40).clean().printed(), ["half"]);
}
