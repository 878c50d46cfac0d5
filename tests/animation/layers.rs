//! Masks, weights, additive layers and blend spaces.

use crate::animation::puppet::{Puppet, pack};

#[test]
fn a_mask_gives_its_bones_to_the_layer_and_leaves_the_rest() {
    for (mask, leg, arm) in [
        ("{ arm = 1 }", [2.0, 0.0, 0.0], [0.0, 4.0, 0.0]),
        ("{ ARM = 0.5 }", [2.0, 0.0, 0.0], [1.0, 2.0, 0.0]),
        ("{ root = 1, arm = 0 }", [0.0, 3.0, 0.0], [2.0, 0.0, 0.0]),
        ("{ arm = 0 }", [0.0, 3.0, 0.0], [2.0, 0.0, 0.0]),
        ("{}", [0.0, 3.0, 0.0], [0.0, 4.0, 0.0]),
    ] {
        let pack =
            pack(&format!("layers.top = {{ mask = {mask}, states.rise = {{}} }}"), "animation.clip = 'east'", "");
        pack.play().ticks(30).assert_bone("leg", leg).assert_bone("arm", arm).clean();
    }
}

#[test]
fn layers_go_in_the_order_of_the_file_with_weights_from_parameters() {
    let animator = "parameters.share = 0.25
        layers.z = { states.east = {} }
        layers.a = { weight = 'share', states.north = {} }";
    let pack = pack(animator, "", "");
    let mut play = pack.play();
    play.ticks(1).assert_bone("leg", [1.5, 0.0, -0.5]);
    play.with_it("it.animation.parameters.share = true").assert_bone("leg", [0.0, 0.0, -2.0]);
    play.with_it("it.animation.parameters.share = nil assert(it.animation.parameters.share == 0.25) it:tween('animation.parameters.share', 0, 0.1)");
    play.ticks(8).assert_bone("leg", [2.0, 0.0, 0.0]).clean();
}

#[test]
fn an_additive_layer_adds_the_difference_from_its_first_pose_or_a_reference() {
    for (keys, arm) in [("", 3.0), ("weight = 0.5", 1.5), ("reference = 'still'", 4.0), ("mask.leg = 1", 0.0)] {
        let pack =
            pack(&format!("[layers.top]\nadditive = true\nstates.rise = {{}}\n{keys}"), "animation.clip = 'east'", "");
        pack.play().ticks(30).assert_bone("arm", [2.0, arm, 0.0]).clean();
    }
    let animator = "layers.top = { additive = true, reference = 'still', states.turned = {} }";
    pack(animator, "animation.clip = 'turned'", "").play().ticks(1).assert_bone("hand", [0.0, 0.0, 1.0]);
}

#[test]
fn in_model_space_a_layer_faces_its_own_way_over_turned_hips() {
    for (model_space, hand) in [(false, [-1.0, 0.0, 0.0]), (true, [0.0, 0.0, -1.0])] {
        let animator = format!("layers.top = {{ mask.arm = 1, model_space = {model_space}, states.still = {{}} }}");
        pack(&animator, "animation.clip = 'turned'", "").play().ticks(1).assert_bone("hand", hand);
    }
}

#[test]
fn a_blend_space_of_one_axis_is_linear_between_neighbours_and_stops_at_its_ends() {
    let animator = "parameters.x = 0
        layers.body.states.go = { axes = 'x', points = { west = -1, north = 0, east = 4 } }";
    let pack = pack(animator, "", "");
    let mut play = pack.play();
    for (x, leg) in
        [(-9.0, [-2.0, 0.0, 0.0]), (-0.5, [-1.0, 0.0, -1.0]), (1.0, [0.5, 0.0, -1.5]), (3e38, [2.0, 0.0, 0.0])]
    {
        play.with_it(&format!("it.animation.parameters.x = {x:e}")).ticks(1).assert_bone("leg", leg);
    }
    play.clean();
}

#[test]
fn a_blend_space_of_two_axes_hits_its_points_and_mixes_between() {
    let animator = "parameters = { x = 0, y = 0 }
        [layers.body.states.go]
        axes = ['x', 'y']
        points = { still = [0, 0], east = [1, 0], west = [-1, 0], north = [0, 1] }";
    let pack = pack(animator, "", "");
    let mut play = pack.play();
    let mut leg_at = |x: f32, y: f32| {
        play.with_it(&format!("it.animation.parameters = {{ x = {x}, y = {y} }}")).ticks(1).bone("leg")
    };
    assert_eq!([leg_at(0.0, 0.0).length(), leg_at(-1.0, 0.0).x, leg_at(0.0, 1.0).z], [0.0, -2.0, -2.0]);
    assert_eq!(leg_at(0.5, 0.0).x, 1.0);
    assert_eq!(leg_at(1.0, 1.0), glam::vec3(1.0, 0.0, -1.0));
}

#[test]
fn the_clips_of_a_blend_space_keep_in_step_and_send_one_set_of_events() {
    let animator = "parameters.x = 0.5
        clips = { rise.events.step = 0.505, slow_rise.events.step = 1.515 }
        layers.body.states.go = { axes = 'x', points = { rise = 0, slow_rise = 1 } }";
    let pack = pack(animator, "", "");
    let mut play = pack.play();
    assert_eq!(play.ticks(60).assert_bone("leg", [0.0, 3.0, 0.0]).ticks(140).heard(), "step@62 step@182");
}

#[test]
fn built_in_parameters_measure_how_the_entity_moves() {
    let animator = "layers.body.states.go = { axes = ['right_speed', 'forward_speed'], points = { still = [0, 0], east = [3, 0], north = [0, 3] } }";
    let pack = pack(animator, "rotation = [0, 90, 0]\nbody = { kind = 'kinematic', velocity = [-3, 0, 0] }", "");
    let mut play = pack.play();
    let leg = |play: &mut crate::common::Play| play.bone("leg") - play.bone("root");
    assert!((0.1..1.9).contains(&leg(play.ticks(4)).length()), "it is smoothed");
    assert!(leg(play.ticks(60)).abs_diff_eq(glam::Vec3::X * -2.0, 0.01));
    play.with_it("it.body.velocity = vector.zero").ticks(60);
    assert_eq!(play.clean().vector("world.find('it').animation.velocity"), glam::Vec3::ZERO);
}
