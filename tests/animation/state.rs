//! Animators are edited, modded, saved and rewound.

use tallow::game::Options;

use crate::animation::puppet::{Puppet, pack};
use crate::animation::states::MACHINE;
use crate::common::{Pack, Play};

const DRIVER: &str = "local T = {}
    function T:update()
        if game.tick % 70 == 5 then self:send('jump') end
        self.animation.parameters.pace = game.tick // 25 % 3
        self:set_part('leg', { visible = game.tick % 2 == 0 })
    end
    return T";

fn busy() -> Pack {
    let animator = format!(
        "{MACHINE}\n[clips.veer]\nroot_motion = 'root'\nroot_turns = true
        [layers.drift]\nweight = 0.5\nstates.go = {{ axes = 'speed', points = {{ veer = 0, rise = 9 }} }}"
    );
    let keys = "behaviours.driver = {}\nanimation.ik.hand.target = 'ball'\nanimation.look_at.arm.target = 'ball'";
    let pack =
        pack(&animator, keys, "[entities.ball]\nparent = 'it'\nattach = { bone = 'hand', position = [1, 0, 0] }");
    pack.write("scripts/driver.lua", DRIVER);
    pack
}

fn hashes(play: &mut Play, ticks: usize) -> Vec<u64> {
    (0..ticks).map(|_| play.ticks(1).hash()).collect()
}

#[test]
fn saved_rewound_or_reloaded_in_mid_fade_it_goes_on_with_the_same_hashes() {
    let pack = busy();
    let unbroken = hashes(&mut pack.play(), 160);
    let mut play = pack.play();
    play.ticks(35).game.save("slot").unwrap();
    let mut loaded = Play::open(Options { load: Some("slot".to_owned()), ..pack.options() });
    assert_eq!(loaded.hash(), unbroken[34]);
    assert_eq!(hashes(&mut loaded, 125), unbroken[35..]);
    assert_eq!(hashes(play.reload(), 125), unbroken[35..]);
    play.game.seek(72);
    assert_eq!(hashes(play.clean(), 88), unbroken[72..]);
}

#[test]
fn an_edit_lands_in_the_state_that_is_playing_and_a_broken_one_changes_nothing() {
    let pack = pack(MACHINE, "", "");
    let mut play = pack.play();
    play.with_it("it:send('jump')").ticks(20);
    pack.edit("animators/puppet.toml", "clip = 'rise'", "clip = 'slow_rise'");
    play.reload().ticks(30).assert_bone("leg", [0.0, 3.0, 0.0]).clean();
    pack.edit("animators/puppet.toml", "start = 'still'", "start = ");
    play.reload().ticks(30).assert_bone("leg", [0.0, 4.0, 0.0]).one_diagnostic(&["animators/puppet.toml"]);

    pack.write("animators/puppet.toml", "");
    play.reload().ticks(5).assert_bone("leg", [0.0; 3]);
    pack.write("animators/puppet.toml", MACHINE);
    play.reload().assert_bone("leg", [0.0, 4.0, 0.0]);
    pack.write("animators/puppet.toml", "layers.body.states.west = {}");
    play.reload().ticks(15).assert_bone("leg", [-2.0, 0.0, 0.0]).clean();
}

#[test]
fn a_mod_adds_a_state_a_transition_and_a_layer() {
    let pack = pack(MACHINE, "", "");
    pack.write("mods/dance/pack.toml", "name = 'dance'\nversion = '1.0.0'\nformat = 1");
    pack.write(
        "mods/dance/animators/puppet.toml",
        "layers.body = { states.west = {}, transitions.west.on = 'dance' }\nlayers.arms = { mask.arm = 1, states.north = {} }",
    );
    let mut play = pack.play();
    play.with_it("it:send('dance')")
        .ticks(40)
        .assert_bone("leg", [-2.0, 0.0, 0.0])
        .assert_bone("arm", [0.0, 0.0, -2.0]);
    assert_eq!(play.with_it("it:send('jump')").ticks(1).clean().state_of("body"), "jump");
}
