//! Two-bone inverse kinematics and look-at, on the standard character.

use glam::{Vec3, vec3};

use crate::animation::puppet::{Puppet, assert_at};
use crate::common::{Pack, Play};

/// It has a `nose` a metre before its head, and a `toe` a metre before its left foot.
fn man(keys: &str) -> Play {
    let scene = format!(
        "[entities.it]\nmesh.model = 'models/character.glb'\n{keys}\n[entities]\nball.position = [0.1, 1.2, -0.3]
        nose = {{ parent = 'it', attach = {{ bone = 'head', position = [0, 0, -1] }} }}
        toe = {{ parent = 'it', attach = {{ bone = 'left_foot', position = [0, 0, -1] }} }}"
    );
    let mut play = Pack::new(&[("scenes/main.toml", &scene)]).play();
    play.ticks(1).clean();
    play
}

fn lengths(play: &mut Play) -> Vec3 {
    let [arm, forearm, hand] = ["right_arm", "right_forearm", "right_hand"].map(|bone| play.bone(bone));
    vec3(arm.distance(forearm), forearm.distance(hand), 0.0)
}

#[test]
fn a_hand_reaches_a_target_in_any_pose_and_place_and_its_bones_keep_their_lengths() {
    let rest = lengths(&mut man(""));
    for keys in ["", "animation.clip = 'walk'", "rotation = [0, 40, 0]\nposition = [0, 0.1, 0]", "scale = [-1, 1, 1]"] {
        let mut play = man(&format!("{keys}\nanimation.ik.right_hand.target = 'ball'"));
        play.ticks(20).assert_bone("right_hand", [0.1, 1.2, -0.3]);
        assert_at(lengths(&mut play), rest.into(), 1e-3);

        play.with_it("world.find('ball').position = vector.create(9, 9, 0)").ticks(1);
        let shoulder = play.bone("right_arm");
        let stretched = shoulder + (vec3(9.0, 9.0, 0.0) - shoulder).normalize() * (rest.x + rest.y);
        play.assert_bone("right_hand", stretched.into());

        let free = play.vector("world.find('it'):bone_position('right_hand', true)");
        play.with_it("it.animation.ik.right_hand.weight = 0").assert_bone("right_hand", free.into());
        play.with_it("it.animation.ik.right_hand.weight = 1; world.find('ball'):despawn()").ticks(1);
        let free = play.vector("world.find('it'):bone_position('right_hand', true)");
        play.assert_bone("right_hand", free.into()).clean();
    }
}

#[test]
fn a_knee_bends_forwards_or_to_its_pole_and_the_foot_lies_on_its_ground() {
    for (keys, knee, toe) in [
        ("", Vec3::NEG_Z, [0.0, 0.0, -1.0]),
        (", pole = [-1, 0, 0]", Vec3::NEG_X, [0.0, 0.0, -1.0]),
        (", normal = [0, 0.8, 0.6]", Vec3::NEG_Z, [0.0, 0.6, -0.8]),
    ] {
        let mut play = man(&format!("animation.ik.step = {{ bone = 'left_foot', position = [-0.09, 0.3, 0]{keys} }}"));
        play.assert_bone("left_foot", [-0.09, 0.3, 0.0]);
        assert_at((play.bone("left_shin") - vec3(-0.09, 0.6, 0.0)).normalize(), knee.into(), 0.01);
        assert_at(play.vector("world.find('toe').position") - play.bone("left_foot"), toe, 0.01);
    }
}

#[test]
fn one_hand_follows_the_other_in_the_same_tick() {
    let mut play = man("animation.ik = { right_hand.target = 'ball', left_hand.target_bone = 'right_hand' }");
    play.with_it("world.find('ball').position = vector.create(0, 1.3, -0.3)").ticks(1);
    play.assert_bone("left_hand", [0.0, 1.3, -0.3]);
}

#[test]
fn a_head_turns_to_its_target_within_its_limit_and_lets_go_of_what_is_behind() {
    let mut play = man("animation.look_at.head = { target = 'ball', limit = 60 }");
    for (at, facing) in [
        ([1.0, 1.0, -2.0], vec3(1.0, 1.0, -2.0).normalize()),
        ([-5.0, 0.0, 0.0], vec3(-0.866, 0.0, -0.5)),
        ([0.001, 0.0, 5.0], Vec3::NEG_Z),
        ([0.0; 3], Vec3::NEG_Z),
    ] {
        let [x, y, z] = at;
        play.with_it(&format!("world.find('ball').position = it:bone_position('head') + vector.create({x}, {y}, {z})"));
        assert_at(play.ticks(1).vector("world.find('nose').position") - play.bone("head"), facing.into(), 0.01);
        assert!(play.clean().vector("world.find('nose').right").y.abs() < 0.01, "the head does not roll");
    }
}
