//! A small model whose clips are easy to reckon with, and a game that has it.

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use crate::common::{Pack, Play};
use crate::render::gltf::Gltf;

/// Notes each signal with its tick.
const LISTENER: &str = "local T = { fields = { heard = '' } }
    function T:on_signal(name, data) self.heard ..= `{name}@{game.tick} ` end
    return T";

/// A clip with two keys for each of these nodes: a translation if they have three numbers, and a rotation if four.
pub fn clip(file: &mut Gltf, name: &str, seconds: f32, curves: &[(usize, &[f32], &[f32])]) -> Value {
    let input = file.add("SCALAR", &[0.0, seconds]);
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    for (index, (node, from, to)) in curves.iter().enumerate() {
        let (kind, path) = if from.len() == 3 { ("VEC3", "translation") } else { ("VEC4", "rotation") };
        samplers.push(json!({ "input": input, "output": file.add(kind, &[*from, *to].concat()) }));
        channels.push(json!({ "sampler": index, "target": { "node": node, "path": path } }));
    }
    json!({ "name": name, "samplers": samplers, "channels": channels })
}

pub fn yaw(degrees: f32) -> [f32; 4] {
    Quat::from_rotation_y(degrees.to_radians()).to_array()
}

/// `root` has `leg` and `arm` at its own place, and `arm` has `hand` a metre along -Z.
pub fn model() -> Gltf {
    let mut file = Gltf::with_square();
    file.json["nodes"] = json!([
        { "name": "root", "children": [1, 2] },
        { "name": "leg", "mesh": 0 },
        { "name": "arm", "children": [3] },
        { "name": "hand", "translation": [0, 0, -1] },
    ]);
    let zero: &[f32] = &[0.0; 3];
    let hold = |file: &mut Gltf, name, at: [f32; 3]| clip(file, name, 1.0, &[(1, &at, &at), (2, &at, &at)]);
    file.json["animations"] = json!([
        hold(&mut file, "east", [2.0, 0.0, 0.0]),
        hold(&mut file, "west", [-2.0, 0.0, 0.0]),
        hold(&mut file, "north", [0.0, 0.0, -2.0]),
        hold(&mut file, "still", [0.0; 3]),
        clip(&mut file, "rise", 1.0, &[(1, zero, &[0.0, 6.0, 0.0]), (2, &[0.0, 1.0, 0.0], &[0.0, 7.0, 0.0])]),
        clip(&mut file, "slow_rise", 3.0, &[(1, zero, &[0.0, 6.0, 0.0])]),
        clip(&mut file, "stride", 0.5, &[(0, zero, &[0.0, 0.5, -1.0])]),
        clip(&mut file, "veer", 1.0, &[(0, zero, &[-1.0, 0.0, -1.0]), (0, &yaw(0.0), &yaw(90.0))]),
        clip(&mut file, "turned", 1.0, &[(0, &yaw(90.0), &yaw(90.0))]),
        clip(&mut file, "pose", 0.0, &[(2, zero, zero)]),
    ]);
    file
}

/// The puppet is `it`, with these further keys. `more` is the rest of the scene.
pub fn pack(animator: &str, keys: &str, more: &str) -> Pack {
    let scene = format!(
        "[entities.it]\nmesh.model = 'puppet.gltf'\nanimation.animator = 'puppet'\nbehaviours.listener = {{}}\n{keys}\n{more}"
    );
    let pack = Pack::new(&[
        ("scenes/main.toml", &scene),
        ("animators/puppet.toml", animator),
        ("scripts/listener.lua", LISTENER),
    ]);
    pack.write("puppet.gltf", model().bytes());
    pack
}

pub trait Puppet {
    /// Runs Lua, in which `it` is the puppet.
    fn with_it(&mut self, lua: &str) -> &mut Self;
    fn bone(&mut self, bone: &str) -> Vec3;
    fn assert_bone(&mut self, bone: &str, expected: [f32; 3]) -> &mut Self;
    fn state_of(&mut self, layer: &str) -> String;
    fn heard(&mut self) -> String;
}

impl Puppet for Play {
    #[track_caller]
    fn with_it(&mut self, lua: &str) -> &mut Play {
        self.eval(&format!("local it = world.find('it'); {lua}"));
        self
    }

    #[track_caller]
    fn bone(&mut self, bone: &str) -> Vec3 {
        self.vector(&format!("world.find('it'):bone_position('{bone}')"))
    }

    #[track_caller]
    fn assert_bone(&mut self, bone: &str, expected: [f32; 3]) -> &mut Play {
        assert_at(self.bone(bone), expected, 0.01);
        self
    }

    #[track_caller]
    fn state_of(&mut self, layer: &str) -> String {
        self.eval(&format!("world.find('it').animation.layers.{layer}.state")).trim_matches('"').to_owned()
    }

    #[track_caller]
    fn heard(&mut self) -> String {
        self.eval("world.find('it').heard").trim_matches(['"', ' ']).to_owned()
    }
}

#[track_caller]
pub fn assert_at(measured: Vec3, expected: [f32; 3], within: f32) {
    assert!(measured.distance(expected.into()) <= within, "measured {measured}, expected {expected:?} within {within}");
}
