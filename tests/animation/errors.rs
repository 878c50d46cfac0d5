//! What `tallow check` says of mistakes, and that the game goes on with them.

use crate::animation::puppet::{Puppet, pack};
use crate::common::{assert_says, check};

#[test]
fn each_mistake_in_an_animator_is_found_at_its_line() {
    for (line, says) in [
        ("states.go.clip = 'easst'", "did you mean \"east\""),
        ("states.easst = {}", "did you mean \"east\""),
        ("states.go = { axes = 'x', points = { easst = 1 } }", "did you mean \"east\""),
        ("states.go = { axes = 'sped', points = { east = 1 } }", "did you mean \"speed\""),
        ("states.go = { axes = 'x', points = { east = [1, 2] } }", "a number for each"),
        ("states.go = { points = { east = 1 } }", "`axes`"),
        ("states.east.next = 'stil'", "did you mean \"still\""),
        ("states.east.speed = true", "a parameter's name"),
        ("states.none = {}", "another name"),
        ("start = 'stil'", "did you mean \"still\""),
        ("mask.armm = 1", "did you mean \"arm\""),
        ("mask.arm = 2", "from 0 to 1"),
        ("reference = 'east'", "`additive = true`"),
        ("transitions.still = {}", "needs `on`, `when` or `after`"),
        ("transitions.go.on = 'go'", "unknown state \"go\""),
        ("transitions.still.when = 'x = 1'", "`speed > 1`"),
        ("transitions.still.when = 'x and'", "`speed > 1`"),
        ("transitions.still.when = 'not grouned'", "did you mean \"grounded\""),
        ("[clips.ryse]", "did you mean \"rise\""),
        ("[clips]\nrise.events.hit = 1.5", "length of 1.000"),
        ("[clips]\nrise.root_motion = 'rot'", "did you mean \"root\""),
        ("[clips]\nrise.model = 'puppat.gltf'", "did you mean \"puppet.gltf\""),
    ] {
        let animator = format!("parameters.x = 0\n[layers.body]\nstates.still = {{}}\n{line}");
        let pack = pack(&animator, "", "");
        let found = check(&pack.layout()).unwrap().diagnostics;
        assert_eq!(found.len(), 1, "{line}: {found:?}");
        assert_says(&found[0].to_string(), &[&format!("animators/puppet.toml:{}", animator.lines().count()), says]);
    }
}

#[test]
fn each_mistake_in_the_component_is_found_by_check_and_in_play() {
    for (keys, says) in [
        ("animation.parameters.pase = 1", "did you mean \"pace\""),
        ("animation.ik.hnd = {}", "did you mean \"hand\""),
        ("animation.ik.arm = {}", "two bones above it"),
        ("animation.look_at.eye = { bone = 'amr' }", "did you mean \"arm\""),
    ] {
        let pack = pack("parameters.pace = 0", keys, "");
        let found = check(&pack.layout()).unwrap().diagnostics;
        assert_eq!(found.len(), 1, "{keys}: {found:?}");
        assert_says(&found[0].to_string(), &["scenes/main.toml:5", says]);
        pack.play().ticks(3).one_diagnostic(&[says]);
    }
}

#[test]
fn the_rest_of_an_animator_plays_without_what_the_model_lacks() {
    let pack = pack("layers.a.states.east = {}\nlayers.b = { mask.tail = 1, states.west = {} }", "", "");
    pack.play().ticks(3).assert_bone("leg", [2.0, 0.0, 0.0]).one_diagnostic(&["animators/puppet.toml:2", "tail"]);
}
