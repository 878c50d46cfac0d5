//! Morph targets: their weights, their clips, and all that must follow them.

use glam::{Vec3, vec3};
use serde_json::{Value, json};
use tallow::internal::model::Model;

use crate::render::fixture::{DARK, FLOOR, FRONT, OVERHEAD, Picture, RenderFixture, assert_near};
use crate::render::gltf::Gltf;

const GLOWING: &str = "it.mesh.glow = 1";

/// A square with six targets. The first moves it 4 m right, the last 4 m up, and the others do nothing.
fn sliding() -> Gltf {
    let mut file = Gltf::with_square();
    let mut target = |offset: [f32; 3]| json!({ "POSITION": file.add("VEC3", &offset.repeat(4)) });
    let targets = json!([target([4.0, 0.0, 0.0]), {}, {}, {}, {}, target([0.0, 4.0, 0.0])]);
    file.primitive()["targets"] = targets;
    file
}

/// A clip of a second, from the first and last targets' weights at each key.
fn clip(file: &mut Gltf, name: &str, interpolation: &str, keys: &[[f32; 2]]) -> Value {
    let values: Vec<f32> = keys.iter().flat_map(|&[first, last]| [first, 0.0, 0.0, 0.0, 0.0, last]).collect();
    let (input, output) = (file.add("SCALAR", &[0.0, 1.0]), file.add("SCALAR", &values));
    json!({
        "name": name,
        "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
        "channels": [{ "sampler": 0, "target": { "node": 0, "path": "weights" } }],
    })
}

fn animated() -> Gltf {
    let mut file = sliding();
    let (none, right) = ([0.0, 0.0], [1.0, 0.0]);
    let mut clips = [
        clip(&mut file, "right", "LINEAR", &[none, right]),
        clip(&mut file, "up", "LINEAR", &[[0.0, 1.0]; 2]),
        clip(&mut file, "step", "STEP", &[right, none]),
        clip(&mut file, "ease", "CUBICSPLINE", &[none, none, [0.0, 2.0], none, right, none]),
        clip(&mut file, "pointer", "LINEAR", &[none, right]),
    ];
    let pointer = json!({ "KHR_animation_pointer": { "pointer": "/nodes/0/weights" } });
    clips[4]["channels"][0]["target"] = json!({ "path": "pointer", "extensions": pointer });
    file.json["animations"] = json!(clips);
    file
}

#[track_caller]
fn assert_square_at(shot: &Picture, x: f32, y: f32) {
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y] {
        shot.assert_light(vec3(x, y, 0.0) + side * 0.85, Vec3::ONE);
        shot.assert_light(vec3(x, y, 0.0) + side * 1.15, Vec3::ZERO);
    }
}

#[test]
fn a_nodes_weights_come_before_its_meshs_and_colliders_have_them_too() {
    let mut file = sliding();
    file.json["meshes"][0]["weights"] = json!([-1, 0, 0, 0, 0, 0]);
    file.json["nodes"] = json!([{ "mesh": 0 }, { "mesh": 0, "weights": [0.5, 0, 0, 0, 0, 1] }]);
    let mut fixture = file.fixture(&format!("{FRONT}\n{GLOWING}"));
    let shot = fixture.shoot();
    assert_square_at(&shot, -4.0, 0.0);
    assert_square_at(&shot, 2.0, 4.0);
    let positions = fixture.state().assets.named::<Model>("it.gltf").unwrap().triangles().positions;
    assert_eq!([positions[0], positions[4]], [vec3(-5.0, -1.0, 0.0), vec3(1.0, 3.0, 0.0)]);
}

#[test]
fn clips_weigh_them_by_every_interpolation_and_mix() {
    for (animation, x, y) in [
        ("clip = 'right'", 2.0, 0.0),
        ("clip = 'pointer'", 2.0, 0.0),
        ("clip = 'step'", 4.0, 0.0),
        ("clip = 'ease'", 2.0, 1.0),
        ("clip = 'right', mix = 'up', mix_weight = 0.25", 1.5, 1.0),
    ] {
        let mut fixture = animated().fixture(&format!("{FRONT}\n{GLOWING}\nit.animation = {{ {animation} }}"));
        fixture.run_to(30);
        assert_square_at(&fixture.shoot(), x, y);
    }
}

#[test]
fn they_fade_between_clips_and_survive_a_save_and_a_reload() {
    let mut fixture =
        animated().fixture(&format!("{FRONT}\n{GLOWING}\nit.animation = {{ clip = 'right', blend = 0.5 }}"));
    fixture.run_to(15);
    fixture.lua("world.find('it').animation.clip = 'up'");
    fixture.run_to(20);
    fixture.play.game.save("slot").unwrap();
    fixture.run_to(30);
    assert_square_at(&fixture.shoot(), 1.0, 2.0);
    let hash = fixture.play.hash();
    fixture.play.game.load("slot").unwrap();
    fixture.run_to(30);
    assert_square_at(&fixture.shoot(), 1.0, 2.0);
    assert_eq!(fixture.play.hash(), hash);

    let mut edited = animated();
    edited.primitive()["targets"][5] = json!({});
    fixture.write("it.gltf", edited.bytes());
    assert_square_at(&fixture.shoot(), 1.0, 0.0);
}

#[test]
fn a_mesh_that_morphs_into_view_is_not_culled() {
    let mut file = sliding();
    file.json["nodes"] = json!([{ "mesh": 0, "translation": [40, 0, 0], "weights": [-10, 0, 0, 0, 0, 0] }]);
    assert_square_at(&file.fixture(&format!("{FRONT}\n{GLOWING}")).shoot(), 0.0, 0.0);
}

#[test]
fn their_shadows_move() {
    for method in ["texture", "stencil"] {
        let scene = format!(
            "{FLOOR}\n{OVERHEAD}
            sun = {{ rotation = [-45, 0, 0], light = {{ kind = 'directional', specular = '#000', shadows = true }} }}
            it = {{ position = [0, 3, 0], rotation = [-90, 0, 0], mesh.model = 'it.gltf', animation.clip = 'right' }}"
        );
        let settings = format!("{DARK}\nshadows.method = '{method}'");
        let mut fixture = RenderFixture::with(&settings, &scene, [("it.gltf", animated().bytes())]);
        let lit = |fixture: &mut RenderFixture| {
            let shot = fixture.shoot();
            [0.0, 3.0].map(|x| shot.light_at(vec3(x, 0.0, -3.0)).x > 0.5)
        };
        assert_eq!(lit(&mut fixture), [false, true], "{method}");
        fixture.run_to(45);
        assert_eq!(lit(&mut fixture), [true, false], "{method}");
    }
}

#[test]
fn they_act_before_joints() {
    let mut file = sliding();
    let (joints, weights) = (file.add("VEC4", &[0.0; 16]), file.add("VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(4)));
    file.primitive()["attributes"]["JOINTS_0"] = joints.into();
    file.primitive()["attributes"]["WEIGHTS_0"] = weights.into();
    let turn = glam::Quat::from_rotation_z(90f32.to_radians()).to_array();
    file.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "weights": [1, 0, 0, 0, 0, 0.5] }, { "rotation": turn }]);
    file.json["skins"] = json!([{ "joints": [1] }]);
    assert_square_at(&file.fixture(&format!("{FRONT}\n{GLOWING}")).shoot(), -2.0, 4.0);
}

#[test]
fn they_change_normals_and_colours_and_turn_flat_faces() {
    let lit = format!("{FRONT}\nsun.light = {{ kind = 'directional', specular = '#000' }}");
    let mut file = Gltf::with_square();
    let (normal, color) = (file.add("VEC3", &[2.0, 0.0, 0.0].repeat(4)), file.add("VEC3", &[0.0, -1.0, 0.0].repeat(4)));
    file.primitive()["targets"] = json!([{ "NORMAL": normal, "COLOR_0": color }]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    file.fixture(&lit).shoot().assert_light(Vec3::ZERO, vec3(1.0, 0.5, 1.0) * 0.5f32.sqrt());

    // The right edge comes forward, which tilts the square by 45°.
    let tilt = file.add("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0]);
    file.primitive()["targets"] = json!([{ "POSITION": tilt }]);
    file.primitive()["attributes"] = json!({ "POSITION": 0 });
    assert_near(file.fixture(&lit).shoot().light_at(Vec3::ZERO).x, 0.5f32.sqrt(), 0.02);
}
