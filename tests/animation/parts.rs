//! A model's parts and morph targets, by name.

use glam::{Vec3, vec3};
use serde_json::json;

use crate::render::fixture::{DARK, FRONT, RenderFixture};
use crate::render::gltf::Gltf;

/// Squares at x = -4 (`left`), 0 (`Sword.001`, below `hand`) and 4 (`right`, with a second material at y = 3).
fn squares(keys: &str) -> RenderFixture {
    let mut file = Gltf::with_square();
    let plain = file.primitive().clone();
    let mut upper = plain.clone();
    upper["attributes"]["POSITION"] =
        file.add("VEC3", &[-1.0, 2.0, 0.0, 1.0, 2.0, 0.0, 1.0, 4.0, 0.0, -1.0, 4.0, 0.0]).into();
    upper["material"] = 1.into();
    file.primitive()["targets"] = json!([{}, { "POSITION": file.add("VEC3", &[0.0, -4.0, 0.0].repeat(4)) }]);
    file.json["meshes"][0]["extras"] = json!({ "targetNames": ["", "sink"] });
    file.json["meshes"].as_array_mut().unwrap().push(json!({ "primitives": [plain, upper] }));
    file.json["materials"] = json!([{ "name": "steel" }, { "name": "cloth" }]);
    file.json["nodes"] = json!([
        { "name": "left", "mesh": 0, "translation": [-4, 0, 0] },
        { "name": "right", "mesh": 1, "translation": [4, 0, 0] },
        { "name": "hand", "children": [3] },
        { "name": "Sword.001", "mesh": 0 },
    ]);
    let scene = format!("{FRONT}\n[entities.it.mesh]\nmodel = 'it.gltf'\nglow = 1\n{keys}");
    RenderFixture::with(DARK, &scene, [("it.gltf", file.bytes()), ("materials/red.toml", b"color = '#f00'".into())])
}

#[track_caller]
fn assert_colors(fixture: &mut RenderFixture, expected: [Vec3; 4]) {
    let shot = fixture.shoot();
    for ((x, y), color) in [(-4.0, 0.0), (0.0, 0.0), (4.0, 0.0), (4.0, 3.0)].into_iter().zip(expected) {
        shot.assert_light(vec3(x, y, 0.0), color);
    }
}

#[test]
fn parts_are_listed_hidden_and_given_their_own_looks() {
    let (white, none, red, blue) = (Vec3::ONE, Vec3::ZERO, Vec3::X, Vec3::Z);
    let mut fixture = squares("parts = { hand.visible = false, LEFT.material = 'red', 'right/cloth'.color = '#00f' }");
    let listed = fixture.play.eval("table.concat(world.find('it'):model_parts(), ' ')");
    assert_eq!(listed.trim_matches('"'), "left right right/steel right/cloth Sword.001");
    assert_colors(&mut fixture, [red, none, white, blue]);

    fixture.lua("world.find('it'):set_part('Sword.001', { visible = true })");
    fixture.lua("world.find('it'):set_part('left', { visible = false })");
    fixture.lua("world.find('it').mesh.parts.right = { visible = false }");
    assert_colors(&mut fixture, [none, white, none, none]);
    fixture.lua("world.find('it'):set_part('left', { visible = true }); world.find('it'):set_part('right', nil)");
    assert_colors(&mut fixture, [red, white, white, blue]);
    assert!(fixture.play.error_of("world.find('it'):set_part('rihgt', {})").contains("did you mean \"right\""));
}

#[test]
fn an_edit_of_parts_lands_in_play() {
    let mut fixture = squares("parts.left.visible = false");
    let scene =
        format!("{DARK}\n[entities]\n{FRONT}\nit.mesh = {{ model = 'it.gltf', glow = 1, parts.hand.visible = false }}");
    fixture.write("scenes/main.toml", scene);
    assert_colors(&mut fixture, [Vec3::ONE, Vec3::ZERO, Vec3::ONE, Vec3::ONE]);
}

#[test]
fn a_morph_is_set_and_tweened_by_name_on_every_mesh_that_has_it() {
    let mut fixture = squares("");
    fixture.lua("assert(table.concat(world.find('it'):model_morphs(), ',') == 'morph 0,sink')");
    fixture.lua("world.find('it'):tween('mesh.morphs.sink', 1, 0.1)");
    fixture.run(10);
    assert_colors(&mut fixture, [Vec3::ZERO, Vec3::ZERO, Vec3::ONE, Vec3::ONE]);
    fixture.shoot().assert_light(vec3(-4.0, -4.0, 0.0), Vec3::ONE);
    fixture.lua("world.find('it'):set_morph('Sink', nil)");
    assert_colors(&mut fixture, [Vec3::ONE; 4]);
    fixture.lua("world.find('it'):set_morph('morph 0', 0.5); assert(world.find('it').mesh.morphs['morph 0'] == 0.5)");
}

#[test]
fn an_unknown_part_or_morph_is_named_at_its_line() {
    let mut fixture = squares("parts.lefft.visible = false\nmorphs.sank = 1");
    fixture.shoot_anyway();
    fixture.assert_diagnostic(&["scenes/main.toml:10", "did you mean \"left\""]);
    fixture.assert_diagnostic(&["scenes/main.toml:11", "did you mean \"sink\""]);
    assert_eq!(fixture.play.game.log.standing().len(), 2);
}
