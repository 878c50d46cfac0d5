//! Clips, blending and bones, on a small arm and on the standard character.

use glam::{Vec3, vec3};
use serde_json::json;

use crate::render::fixture::{DARK, FRONT, RenderFixture};
use crate::render::gltf::Gltf;

/// A bone `tip` that `slide` moves 6 m along X in a second and `lift` holds 4 m up, with a square skinned to it.
fn arm(animation: &str, more: &str) -> RenderFixture {
    let mut file = Gltf::with_square();
    let (joints, weights) = (file.add("VEC4", &[0.0; 16]), file.add("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 4].concat()));
    file.json["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"] = joints.into();
    file.json["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"] = weights.into();
    file.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "translation": [50, 0, 0] }, { "name": "tip" }]);
    file.json["skins"] = json!([{ "joints": [1] }]);
    let times = file.add("SCALAR", &[0.0, 1.0]);
    let mut clip = |name: &str, interpolation: &str, values: &[f32]| {
        let sampler = json!({ "input": times, "output": file.add("VEC3", values), "interpolation": interpolation });
        json!({ "name": name, "samplers": [sampler], "channels": [{ "sampler": 0, "target": { "node": 1, "path": "translation" } }] })
    };
    let slide = [0.0, 0.0, 0.0, 6.0, 0.0, 0.0];
    let eased = [&[0.0; 12][..], &[6.0, 0.0, 0.0], &[0.0; 3]].concat();
    let clips = [
        clip("slide", "LINEAR", &slide),
        clip("jump", "STEP", &slide),
        clip("ease", "CUBICSPLINE", &eased),
        clip("lift", "LINEAR", &[0.0, 4.0, 0.0].repeat(2)),
    ];
    file.json["animations"] = json!(clips);
    let scene = format!(
        "{FRONT}\narm = {{ mesh = {{ model = 'arm.gltf', glow = 1 }}, animation = {{ {animation} }} }}\n{more}"
    );
    RenderFixture::with(DARK, &scene, [("arm.gltf", file.bytes())])
}

#[track_caller]
fn assert_tip(fixture: &mut RenderFixture, tick: u64, expected: Vec3) {
    fixture.run_to(tick);
    let Vec3 { x, y, z } = expected;
    fixture.lua(&format!(
        "local tip = world.find('arm'):bone_position('tip')
        assert(vector.magnitude(tip - vector.create({x}, {y}, {z})) < 0.01, `the tip is at {{tip}} in tick {tick}`)"
    ));
}

#[test]
fn speed_looping_and_interpolation() {
    for (animation, tick, x) in [
        ("clip = 'slide'", 30, 3.0),
        ("clip = 'Slide', speed = 2", 10, 2.0),
        ("clip = 'slide', speed = -1", 10, 5.0),
        ("clip = 'slide', speed = -1, looping = false", 10, 5.0),
        ("clip = 'slide', time = 0.5", 40, 1.0),
        ("clip = 'slide', looping = false", 70, 6.0),
        ("clip = 'jump'", 50, 0.0),
        ("clip = 'ease'", 15, 0.9375),
        ("", 15, 0.0),
    ] {
        assert_tip(&mut arm(animation, ""), tick, Vec3::X * x);
    }
}

#[test]
fn a_change_of_clip_fades_and_can_turn_back_halfway() {
    let mut fixture = arm("clip = 'slide', blend = 0.5", "");
    fixture.run_to(15);
    fixture.lua("world.find('arm').animation.clip = 'lift'");
    assert_tip(&mut fixture, 30, vec3(1.5, 2.0, 0.0));
    fixture.lua("world.find('arm').animation.clip = 'slide'");
    assert_tip(&mut fixture, 36, vec3(3.6 * 0.7, 4.0 * 0.3, 0.0));
    assert_tip(&mut fixture, 50, Vec3::X * 5.0);
}

#[test]
fn two_clips_mix() {
    assert_tip(&mut arm("clip = 'slide', mix = 'lift', mix_weight = 0.25", ""), 20, vec3(1.5, 1.0, 0.0));
}

#[test]
fn the_end_of_a_clip_sends_its_signal_once_a_time() {
    for (looping, key) in [(true, 3), (false, 1)] {
        let mut fixture = arm(&format!("clip = 'slide', speed = 6, looping = {looping}, end_signal = 'end'"), "");
        fixture.lua(
            "world.find('arm').scripted_light = { signals = { ['end'] = 'next_key' }, keys = { {}, {}, {}, {} } }",
        );
        fixture.run_to(35);
        fixture.lua(&format!("assert(world.find('arm').scripted_light.key == {key})"));
    }
}

#[test]
fn the_skin_and_what_is_attached_follow_the_bone_between_ticks_too() {
    let lantern = "lantern = { parent = 'arm', attach = { bone = 'tip', position = [0, 3, 0] }, mesh = { glow = 1, size = [0.3, 0.3, 0.3] } }";
    let mut fixture = arm("clip = 'slide', speed = 20", lantern);
    fixture.run_to(2);
    for (alpha, x) in [(1.0, 4.0), (0.25, 2.5)] {
        fixture.alpha = alpha;
        let shot = fixture.shoot();
        let seen = |dx: f32, y: f32| shot.light_at(vec3(x + dx, y, 0.0)).x;
        assert_eq!(
            [seen(-1.2, 0.0), seen(-0.8, 0.0), seen(0.8, 0.0), seen(1.2, 0.0), seen(0.0, 3.0)],
            [0.0, 1.0, 1.0, 0.0, 1.0]
        );
    }
}

#[test]
fn an_unknown_clip_or_bone_is_named_with_those_there_are() {
    let mut fixture = arm("clip = 'slid'", "hat = { parent = 'arm', attach.bone = 'top' }");
    fixture.run(1);
    fixture.assert_diagnostic(&["arm.gltf", "did you mean \"slide\""]);
    fixture.assert_diagnostic(&["entities.hat", "did you mean \"tip\""]);
    assert_eq!(fixture.play.game.log.standing().len(), 2);
    fixture.lua("world.find('arm').animation.clip = 'lifd'");
    fixture.lua("world.spawn({ name = 'cap', parent = world.find('arm'), attach = { bone = 'tap' } })");
    fixture.run(1);
    fixture.assert_diagnostic(&["arm.gltf", "did you mean \"lift\""]);
    fixture.assert_diagnostic(&["\"cap\"", "\"tap\"", "did you mean \"tip\""]);
}

#[test]
fn the_character_walks_and_stands_on_the_ground() {
    let mut fixture = RenderFixture::new(
        "",
        "man = { mesh.model = 'models/character.glb', animation = { clip = 'walk', blend = 0 } }",
    );
    let feet = "local man = world.find('man')
        local left, right = man:bone_position('left_foot'), man:bone_position('right_foot')
        assert(math.abs(math.min(left.y, right.y) - 0.09) < 0.03)";
    fixture.lua("local clips = world.find('man'):model_clips(); assert(clips.walk == 1 and clips.stand == 1)");
    fixture.run_to(15);
    fixture.lua(&format!("{feet}; assert(right.z < -0.3 and left.z > 0.3)"));
    fixture.run_to(45);
    fixture.lua(&format!("{feet}; assert(left.z < -0.3 and right.z > 0.3); man.animation.clip = 'stand'"));
    fixture.run(10);
    fixture.lua(&format!("{feet}; assert(math.abs(left.z - right.z) < 0.01)"));
}
