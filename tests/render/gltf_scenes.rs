//! The scenes, nodes, skins and lights of glTF files, and what `tallow check` says of them.

use std::f32::consts::PI;

use glam::{Vec3, vec3};
use serde_json::{Value, json};
use tallow::internal::model::Model;
use tallow::internal::render::Pass;

use crate::common::{Pack, assert_says};
use crate::render::fixture::{FRONT, assert_near};
use crate::render::gltf::Gltf;

fn glowing() -> String {
    format!("{FRONT}\nit.mesh.glow = 1")
}

/// A clip that moves a node 1 m up in so many seconds.
fn rise(file: &mut Gltf, name: &str, node: usize, seconds: f32) -> Value {
    let (input, output) = (file.add("SCALAR", &[0.0, seconds]), file.add("VEC3", &[0.0, 0.0, 0.0, 0.0, 1.0, 0.0]));
    let channel = json!({ "sampler": 0, "target": { "node": node, "path": "translation" } });
    json!({ "name": name, "samplers": [{ "input": input, "output": output }], "channels": [channel] })
}

fn diagnostics(file: &Gltf, more: &[(&str, &str)]) -> Vec<String> {
    let pack = Pack::new(more);
    pack.write("models/it.gltf", file.bytes());
    crate::common::check(&pack.layout()).unwrap().diagnostics.iter().map(ToString::to_string).collect()
}

#[test]
fn lights_are_as_bright_as_in_blender() {
    let (new, old) = ("Khronos glTF Blender I/O v4.0.44", "Khronos glTF Blender I/O v1.7.33");
    // Blender shows white under a sun as strength / π, and 2 m from a lamp as watts / (4π · 2²) / π.
    let (sun, lamp) = (|strength: f32| strength / PI, |watts: f32| watts / (16.0 * PI * PI));
    let candela = |watts: f32| watts / (4.0 * PI) * 683.0;
    for (generator, kind, intensity, expected) in [
        (new, "directional", 683.0, sun(1.0)),
        (new, "directional", 1000.0, sun(1000.0 / 683.0)),
        (new, "point", candela(100.0), lamp(100.0)),
        (new, "point", candela(37.4219), lamp(37.4219)),
        (new, "spot", candela(10.0), lamp(10.0)),
        // Its "Unitless" mode.
        (new, "directional", 2.0, sun(2.0)),
        (new, "point", 100.0 / (4.0 * PI), lamp(100.0)),
        (old, "directional", 2.0, sun(2.0)),
        (old, "spot", 100.0, lamp(100.0)),
        // Resaved by another tool.
        ("gltfpack 0.20", "directional", 1366.0, sun(2.0)),
        ("gltfpack 0.20", "point", candela(50.0), lamp(50.0)),
        ("UnityGLTF", "directional", PI / 2.0, 0.5),
    ] {
        let mut file = Gltf::with_square();
        file.json["asset"]["generator"] = generator.into();
        let lights = json!([{ "type": kind, "intensity": intensity }]);
        file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": lights } });
        file.json["materials"][0]["extensions"] = json!({ "KHR_materials_specular": { "specularFactor": 0 } });
        let holder = json!({ "translation": [0, 0, 2], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
        file.json["nodes"] = json!([{ "mesh": 0 }, holder]);
        let light = file.fixture(FRONT).shoot().light_at(Vec3::ZERO).x;
        assert!((light / expected - 1.0).abs() < 0.03, "{generator}, {kind} of {intensity}: {light}, not {expected}");
    }
}

#[test]
fn instances_are_placed_within_their_node_and_drawn_in_one_call() {
    let mut file = Gltf::with_square();
    let attributes = json!({
        "TRANSLATION": file.add("VEC3", &[-2.0, 0.0, 0.0, 1.0, 0.0, 0.0, 100.0, 0.0, 0.0]),
        "ROTATION": file.add("VEC4", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.5f32.sqrt(), 0.5f32.sqrt(), 0.0, 0.0, 0.0, 1.0]),
        "SCALE": file.add("VEC3", &[1.0, 0.25, 1.0].repeat(3)),
    });
    let extensions = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file.json["nodes"] = json!([{ "mesh": 0, "translation": [0, 1, 0], "scale": [2, 2, 2], "extensions": extensions }]);
    file.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    let mut fixture = file.fixture(&glowing());
    let shot = fixture.shoot();
    let places = [(-5.5, 1.0), (-4.0, 2.0), (0.0, 1.0), (2.0, 2.5), (3.0, 1.0)];
    assert_eq!(places.map(|(x, y)| shot.light_at(vec3(x, y, 0.0)).x), [1.0, 0.0, 0.0, 1.0, 0.0]);
    assert_eq!((shot.statistics.meshes, shot.statistics.culled, shot.statistics.draw_calls(Pass::Opaque)), (2, 1, 1));
    assert_eq!(fixture.state().assets.named::<Model>("it.gltf").unwrap().triangles().corners.len(), 6);

    let many = json!({ "componentType": 5126, "type": "VEC3", "count": 300_000 });
    file.json["accessors"][2] = many;
    file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = json!({ "TRANSLATION": 2 });
    assert_says(&diagnostics(&file, &[]).concat(), &["it.gltf", "300000 instances"]);
}

#[test]
fn a_vertex_may_have_any_number_of_joints() {
    let mut file = Gltf::with_square();
    for (set, (joint, weight)) in [(0.0, 0.25), (1.0, 0.25), (2.0, 0.5)].into_iter().enumerate() {
        file.primitive()["attributes"][format!("JOINTS_{set}")] = file.add("VEC4", &[joint; 16]).into();
        file.primitive()["attributes"][format!("WEIGHTS_{set}")] = file.add("VEC4", &[weight / 4.0; 16]).into();
    }
    file.json["nodes"] =
        json!([{ "mesh": 0, "skin": 0 }, {}, { "translation": [8, 0, 0] }, { "translation": [0, 8, 0] }]);
    file.json["skins"] = json!([{ "joints": [1, 2, 3] }]);
    let mut fixture = file.fixture(&glowing());
    let shot = fixture.shoot();
    assert_eq!([(1.2, 3.2), (2.8, 4.8), (0.0, 0.0)].map(|(x, y)| shot.light_at(vec3(x, y, 0.0)).x), [1.0, 1.0, 0.0]);
    let corner = fixture.state().assets.named::<Model>("it.gltf").unwrap().triangles().positions[0];
    assert!(corner.abs_diff_eq(vec3(1.0, 3.0, 0.0), 1e-5), "{corner}");
}

#[test]
fn what_the_specification_allows_loads() {
    for (path, value) in [
        ("/scenes", json!([{ "nodes": [0] }, { "name": "Scene.001" }])),
        ("/animations", json!([{ "name": "empty" }])),
        ("/accessors/0/count", json!(4.0)),
        ("/nodes/0", json!({ "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1] })),
        ("/nodes/0", json!({ "mesh": 0, "camera": 0 })),
        ("/meshes/0/primitives/1", json!({ "attributes": { "NORMAL": 1 } })),
        ("/materials/0/emissiveTexture", json!({ "index": 0 })),
    ] {
        let mut file = Gltf::with_square();
        (file.json["scenes"], file.json["animations"], file.json["textures"]) = (json!([]), json!([]), json!([{}]));
        file.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 3.13, "znear": 1e-6 } }]);
        file.json["materials"][0]["emissiveTexture"] = Value::Null;
        let primitive = file.primitive().clone();
        file.json["meshes"][0]["primitives"] = json!([primitive, primitive]);
        *file.json.pointer_mut(path).unwrap() = value;
        assert_eq!(file.fixture(&glowing()).shoot().light_at(Vec3::ZERO).x, 1.0, "{path}");
    }
    let mut file = Gltf::with_square();
    file.json["scenes"] = json!([{}]);
    assert_eq!(file.fixture(&glowing()).shoot().statistics.meshes, 0);
}

#[test]
fn lines_and_points_are_lit_only_if_they_have_normals() {
    let sun = "sun = { rotation = [0, 60, 0], light = { kind = 'directional', specular = '#000' } }";
    for (mode, place) in [(0, vec3(1.0, 1.0, 0.0)), (1, Vec3::Y), (2, Vec3::NEG_X), (3, Vec3::X)] {
        let mut file = Gltf::with_square();
        file.primitive()["mode"] = mode.into();
        assert_near(file.fixture(&format!("{FRONT}\n{sun}")).shoot().light_at(place).x, 0.5, 0.02);
        file.primitive()["attributes"] = json!({ "POSITION": 0 });
        let shot = file.fixture(&format!("{FRONT}\n{sun}")).shoot();
        assert_eq!([place, Vec3::ZERO].map(|point| shot.light_at(point).x), [1.0, 0.0]);
    }
}

#[test]
fn clips_and_nodes_of_one_name_are_all_reachable() {
    let mut file = Gltf::with_square();
    let arm = |x: f32| json!({ "name": "arm", "translation": [x, 0, 0] });
    file.json["nodes"] = json!([arm(9.0), arm(1.0), arm(2.0), { "name": "tip" }]);
    file.json["scenes"] = json!([{ "nodes": [1, 2, 3] }]);
    let clips =
        [("go", 1.0), ("go", 2.0), ("go.001", 3.0), ("", 4.0)].map(|(name, time)| rise(&mut file, name, 3, time));
    file.json["animations"] = json!(clips);
    let mut fixture = file.fixture("it.animation.clip = 'go.002'");
    fixture.run_to(30);
    fixture.lua(
        "local it = world.find('it')
        local clips = it:model_clips()
        assert(clips.go == 1 and clips['go.002'] == 2 and clips['go.001'] == 3 and clips['clip 3'] == 4)
        assert(it:bone_position('arm').x == 1 and it:bone_position('arm.001').x == 2)
        assert(math.abs(it:bone_position('tip').y - 0.25) < 0.001)",
    );
    assert_says(&diagnostics(&file, &[]).concat(), &["it.gltf", "share a name", "\"go.002\"", "\"arm.001\""]);
}

#[test]
fn check_names_all_that_is_ignored() {
    let mut file = Gltf::with_square();
    assert_eq!(diagnostics(&file, &[]), [""; 0]);
    for name in ["COLOR_1", "TEXCOORD_2", "_HEAT"] {
        file.primitive()["attributes"][name] = 1.into();
    }
    file.primitive()["targets"] = json!([{ "_AGE": 1 }]);
    file.json["extensionsUsed"] = json!(["KHR_materials_variants", "KHR_texture_transform"]);
    file.json["materials"][0]["extensions"] = json!({ "KHR_materials_sheen": {} });
    file.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }]);
    file.json["nodes"] = json!([
        { "name": "door", "mesh": 0, "extras": { "locked": true } },
        { "name": "used lens", "camera": 0 },
        { "name": "spare lens", "camera": 0 },
        { "mesh": 0 },
        { "name": "stray", "mesh": 0 },
    ]);
    file.json["scenes"] = json!([{ "nodes": [0, 1, 2] }, { "name": "Cellar", "nodes": [3] }, { "name": "Blank" }]);
    let mut clip = rise(&mut file, "fade", 0, 1.0);
    let pointer = json!({ "KHR_animation_pointer": { "pointer": "/materials/0/emissiveFactor" } });
    clip["channels"][0]["target"] = json!({ "path": "pointer", "extensions": pointer });
    file.json["animations"] = json!([clip]);

    let scene =
        "[entities.it]\nmesh.model = 'models/it.gltf'\nentities.eye = { camera = {}, attach.bone = 'used lens' }";
    let all = diagnostics(&file, &[("scenes/main.toml", scene)]);
    all.iter().for_each(|diagnostic| assert_says(diagnostic, &["warning", "models/it.gltf"]));
    let text = all.join("\n");
    assert_says(&text, &["COLOR_1", "TEXCOORD_2", "_HEAT", "_AGE", "KHR_materials_variants", "KHR_materials_sheen"]);
    assert_says(&text, &["door", "spare lens", "Cellar", "stray", "/materials/0/emissiveFactor"]);
    assert!(!["used lens", "Blank", "KHR_texture_transform"].iter().any(|name| text.contains(name)), "{text}");
}

#[test]
fn check_finds_a_misspelt_clip_or_bone_at_its_line() {
    let mut file = Gltf::with_square();
    file.json["nodes"][0]["name"] = "head".into();
    file.json["animations"] = json!([rise(&mut file, "walk", 0, 1.0)]);
    let prefab = "mesh.model = 'models/it.gltf'\nanimation.clip = 'wlak'\n[entities.hat]\nattach.bone = 'haed'";
    let scene = "[entities.one]\nprefab = 'man'\nanimation = { clip = 'Walk', mix = 'run' }\n
        [entities.cap]\nparent = 'one'\nattach.bone = 'top'";
    let all = diagnostics(&file, &[("prefabs/man.toml", prefab), ("scenes/main.toml", scene)]);
    for parts in [
        ["prefabs/man.toml:2", "\"wlak\"", "allowed: walk"],
        ["prefabs/man.toml:4", "\"haed\"", "allowed: head"],
        ["scenes/main.toml:3", "\"run\"", "allowed: walk"],
        ["scenes/main.toml:7", "\"top\"", "allowed: head"],
    ] {
        assert!(all.iter().any(|it| parts.iter().all(|part| it.contains(part))), "no {parts:?} in {all:#?}");
    }
    assert_eq!(all.len(), 4, "{all:#?}");
}
