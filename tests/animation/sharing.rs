//! One model's clips on another.

use serde_json::json;

use crate::animation::puppet::{Puppet, clip, model, pack, yaw};
use crate::common::Pack;
use crate::render::fixture::{DARK, FRONT, RenderFixture};
use crate::render::gltf::Gltf;

/// A file with only bones, half the puppet's size and in another order, and one clip.
fn with_library(pack: Pack, name: &str, reach: f32) -> Pack {
    let mut file = Gltf::with_square();
    file.json["nodes"] = json!([
        { "name": "rig:Hand", "translation": [0, 0, -0.5] },
        { "name": "tail" },
        { "name": "rig:Arm", "children": [0, 1] },
    ]);
    let (out, turn) = ([0.0, reach, -0.5], yaw(90.0));
    let curves: [(usize, &[f32], &[f32]); 3] = [(0, &[0.0, 0.0, -0.5], &out), (1, &out, &out), (2, &turn, &turn)];
    file.json["animations"] = json!([clip(&mut file, name, 1.0, &curves)]);
    pack.write("moves.gltf", file.bytes());
    pack
}

#[test]
fn a_borrowed_clip_moves_the_bones_of_the_same_names_at_their_own_size_and_reloads() {
    let pack =
        with_library(pack("", "animation.clips_from = ['moves.gltf']\nanimation.clip = 'wave'", ""), "wave", 1.0);
    let mut play = pack.play();
    play.ticks(30).assert_bone("hand", [-1.0, 1.0, 0.0]).with_it("assert(it:model_clips().wave == 1)");
    let _pack = with_library(pack, "wave", 3.0);
    play.reload().assert_bone("hand", [-1.0, 3.0, 0.0]).clean();
}

#[test]
fn an_animator_names_the_only_clip_of_a_file_and_changes_its_speed() {
    let animator =
        "clips.lower = { model = 'moves.gltf', speed = -2, events.low = 0.24 }\nlayers.body.states.lower = {}";
    let pack = with_library(pack(animator, "", ""), "exported.com", 1.0);
    let mut play = pack.play();
    assert_eq!(play.ticks(6).assert_bone("hand", [-1.0, 1.6, 0.0]).ticks(20).clean().heard(), "low@24");
}

#[test]
fn a_model_with_other_bones_is_named() {
    let pack = pack("", "animation.clips_from = ['models/character.glb']", "");
    pack.play().ticks(1).one_diagnostic(&["clips_from", "puppet.gltf", "no bone", "models/character.glb"]);
}

#[test]
fn a_level_of_detail_with_fewer_bones_and_no_clips_moves_as_the_full_model_does() {
    let mut rough = Gltf::with_square();
    rough.json["nodes"][0]["name"] = "leg".into();
    let scene = format!(
        "{FRONT}\n[entities.it]\nanimation = {{ clip = 'east', animator = 'arms' }}
        mesh = {{ model = 'full.gltf', glow = 1, parts.hand.visible = false, lods = [{{ distance = 1, model = 'rough.gltf' }}] }}"
    );
    let animator = b"layers.arms = { mask.arm = 1, states.west = {} }".to_vec();
    let files = [("full.gltf", model().bytes()), ("rough.gltf", rough.bytes()), ("animators/arms.toml", animator)];
    let mut fixture = RenderFixture::with(DARK, &scene, files);
    fixture.run(1);
    let shot = fixture.shoot();
    shot.assert_light(glam::Vec3::X * 2.0, glam::Vec3::ONE);
    shot.assert_light(glam::Vec3::ZERO, glam::Vec3::ZERO);
}
