//! glTF files made for the purpose.

use base64::Engine;
use glam::{Vec3, vec3};
use proptest::prelude::*;
use serde_json::{Value, json};
use tallow::internal::pack::{File, Sources};

use crate::render::fixture::{DARK, FRONT, RenderFixture, assert_near};

/// A file being put together. Every accessor holds floats in a buffer of its own.
pub struct Gltf {
    pub json: Value,
}

const SQUARE: [f32; 12] = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0];

impl Gltf {
    /// One node with a matte, one-sided square, 2 m wide and facing +Z.
    pub fn with_square() -> Gltf {
        let material = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } });
        let json = json!({ "asset": { "version": "2.0" }, "buffers": [], "bufferViews": [], "accessors": [], "materials": [material] });
        let mut file = Gltf { json };
        let attributes =
            json!({ "POSITION": file.add("VEC3", &SQUARE), "NORMAL": file.add("VEC3", &[0.0, 0.0, 1.0].repeat(4)) });
        file.json["meshes"] = json!([{ "primitives": [{ "attributes": attributes, "mode": 6, "material": 0 }] }]);
        file.json["nodes"] = json!([{ "mesh": 0 }]);
        file
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
        let buffer = self.push("buffers", json!({ "uri": uri, "byteLength": bytes.len() }));
        self.push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }))
    }

    pub fn add(&mut self, kind: &str, numbers: &[f32]) -> usize {
        let width: usize = kind.trim_start_matches("VEC").parse().unwrap_or(1);
        let view = self.view(bytemuck::cast_slice(numbers));
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5126, "type": kind, "count": numbers.len() / width }),
        )
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.json.to_string().into()
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn fixture(&self, entities: &str) -> RenderFixture {
        RenderFixture::with(DARK, &format!("it.mesh.model = 'it.gltf'\n{entities}"), [("it.gltf", self.bytes())])
    }
}

fn lit_from_the_front() -> String {
    format!("{FRONT}\nsun = {{ rotation = [0, 60, 0], light = {{ kind = 'directional', specular = '#000' }} }}")
}

#[test]
fn mirrored_nodes_show_their_outer_faces_lit_on_the_right_side() {
    let mut file = Gltf::with_square();
    // Each is turned 30° towards the light, once its mirroring is counted.
    let turn = |degrees: f32| glam::Quat::from_rotation_y(degrees.to_radians()).to_array();
    file.json["nodes"] = json!([
        { "mesh": 0, "translation": [-4, 0, 0], "rotation": turn(30.0) },
        { "mesh": 0, "scale": [-1, 1, 1], "rotation": turn(30.0) },
        { "children": [3], "scale": [-1, 1, 1], "translation": [4, 0, 0] },
        { "mesh": 0, "scale": [1, -1, 1], "rotation": turn(-30.0) },
    ]);
    let mut fixture = file.fixture(&lit_from_the_front());
    let shot = fixture.shoot();
    [-4.0, 0.0, 4.0].into_iter().for_each(|x| shot.assert_light(Vec3::X * x, Vec3::splat(30f32.to_radians().cos())));
    fixture.lua("local it = world.find('it'); it.rotation = vector.create(0, 180, 0); it.mesh.glow = 1");
    assert_eq!(fixture.shoot().count(|pixel| pixel != [0; 3]), 0);
}

#[test]
fn sparse_positions_look_the_same_as_dense_ones() {
    let mut moved = SQUARE;
    moved[6..9].copy_from_slice(&[4.0, 3.0, 0.0]);
    let (mut dense, mut sparse) = (Gltf::with_square(), Gltf::with_square());
    dense.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = dense.add("VEC3", &moved).into();
    let (indices, values) = (sparse.view(&[2, 0]), sparse.view(bytemuck::cast_slice(&moved[6..9])));
    sparse.json["accessors"][0]["sparse"] = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5123 }, "values": { "bufferView": values } });
    let [dense, sparse] = [dense, sparse].map(|file| file.fixture(&lit_from_the_front()).shoot());
    dense.assert_light(vec3(2.0, 1.5, 0.0), Vec3::splat(0.5));
    assert_eq!(sparse.differences(&dense), 0);
}

#[test]
fn a_models_light_and_camera_work() {
    let mut file = Gltf::with_square();
    let light = json!({ "type": "point", "color": [1, 0.5, 0], "intensity": 2.0 * std::f32::consts::PI });
    file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
    file.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 0.9273, "znear": 0.1 } }]);
    file.json["nodes"] = json!([
        { "mesh": 0 },
        { "translation": [0, 0, 2], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        { "name": "lens", "camera": 0, "translation": [0, 0, 4] },
    ]);
    let shot = file.fixture("eye = { parent = 'it', attach.bone = 'lens', camera = {} }").shoot();
    shot.assert_light(Vec3::ZERO, vec3(0.5, 0.25, 0.0));
    // The field is 4 m high at the square.
    assert_near((shot.count(|pixel| pixel != [0; 3]) as f32).sqrt(), 64.5, 1.0);
}

#[test]
fn files_beside_a_model_are_found_as_people_name_them_and_reload() {
    let mut file = Gltf::with_square();
    file.json["buffers"][0]["uri"] = "Data\\My%20Square.BIN".into();
    let square = |scale: f32| bytemuck::cast_slice(&SQUARE.map(|number| number * scale)).to_vec();
    let files = [
        ("models/it.gltf", [b"\xef\xbb\xbf".to_vec(), file.bytes()].concat()),
        ("models/data/my square.bin", square(1.0)),
    ];
    let mut fixture =
        RenderFixture::with(DARK, &format!("{FRONT}\nit.mesh = {{ model = 'models/it.gltf', glow = 1 }}"), files);
    assert_eq!([0.5, 2.0].map(|x| fixture.shoot().light_at(Vec3::X * x).x), [1.0, 0.0]);
    fixture.write("models/data/my square.bin", square(3.0));
    assert_eq!(fixture.shoot().light_at(Vec3::X * 2.0).x, 1.0);
}

#[test]
fn a_broken_model_is_a_placeholder_and_the_cause_is_named() {
    for (path, value, complaint) in [
        ("/accessors/0/count", json!(5), "reaches past the end"),
        ("/accessors/0/count", json!(4_000_000_000u64), "too large"),
        ("/accessors/1/count", json!(3), "different lengths"),
        ("/buffers/0/uri", json!("lost.bin"), "lost.bin"),
        ("/buffers/0/uri", json!("../../secret.bin"), "inside the pack"),
        ("/nodes/0", json!({ "mesh": 7 }), "mesh 7"),
        ("/nodes/0", json!({ "children": [0] }), "its own ancestor"),
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "KHR_draco_mesh_compression"),
        ("", json!("<html>"), "not glTF 2"),
    ] {
        let mut file = Gltf::with_square();
        file.json["extensionsRequired"] = json!([]);
        *file.json.pointer_mut(path).unwrap() = value;
        let mut fixture = file.fixture(FRONT);
        assert!(fixture.shoot_anyway().count(|pixel| pixel == [255, 0, 255]) > 30, "{complaint}");
        fixture.assert_diagnostic(&["it.gltf", complaint]);
    }
}

#[test]
fn a_missing_model_is_a_placeholder_and_is_named_once() {
    let hat = "hat = { parent = 'it', attach.bone = 'head' }";
    let mut fixture =
        RenderFixture::new(DARK, &format!("{FRONT}\nit = {{ mesh.model = 'absent.glb', animation = {{}} }}\n{hat}"));
    fixture.run(2);
    assert!(fixture.shoot_anyway().count(|pixel| pixel == [255, 0, 255]) > 30);
    fixture.play.one_diagnostic(&["scenes/main.toml", "absent.glb"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: proptest::test_runner::RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    /// Digits are where the indices, counts and offsets are.
    #[test]
    fn a_damaged_model_loads_or_is_refused(damage in prop::collection::vec((any::<prop::sample::Index>(), b'0'..=b'9'), 1..4)) {
        let mut bytes = include_bytes!("../../scripts/models/character.glb").to_vec();
        let json = 20..20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let digits: Vec<usize> = json.filter(|&place| bytes[place].is_ascii_digit()).collect();
        for (place, digit) in damage {
            bytes[*place.get(&digits)] = digit;
        }
        let mut sources = Sources::default();
        sources.put(Sources::GAME, File::new("pack.toml", *b"name = 'game'"));
        sources.put(Sources::GAME, File::new("it.glb", bytes));
        let assets = crate::common::assets(&sources);
        match assets.named::<tallow::internal::model::Model>("it.glb") {
            Some(model) => {
                let mesh = model.triangles();
                prop_assert!(mesh.corners.as_flattened().iter().all(|&corner| (corner as usize) < mesh.positions.len()));
            }
            None => prop_assert!(assets.diagnostics(0)[0].to_string().contains("it.glb")),
        }
    }
}
