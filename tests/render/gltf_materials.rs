//! The materials and textures of glTF files.

use base64::Engine;
use glam::{Vec3, vec3};
use serde_json::{Value, json};

use crate::render::fixture::{DARK, FRONT, Picture, RenderFixture, assert_near, png};
use crate::render::gltf::Gltf;

const SUN: &str = "sun.light = { kind = 'directional', specular = '#000' }";
const UPRIGHT: [f32; 8] = [0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0];
const MIRRORED: [f32; 8] = [1.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0];

/// A square 8 m wide with one texture. Its second set of coordinates is mirrored.
fn textured(image: Vec<u8>) -> Gltf {
    let mut file = Gltf::with_square();
    file.primitive()["attributes"]["TEXCOORD_0"] = file.add("VEC2", &UPRIGHT).into();
    file.primitive()["attributes"]["TEXCOORD_1"] = file.add("VEC2", &MIRRORED).into();
    file.json["nodes"][0]["scale"] = json!([4, 4, 4]);
    let uri = format!("data:image/png;base64,{}", base64::prelude::BASE64_STANDARD.encode(image));
    file.json["images"] = json!([{ "uri": uri }]);
    file.json["textures"] = json!([{ "source": 0 }]);
    file
}

/// White on the left, and black on the right.
fn halves() -> Gltf {
    textured(png(16, 16, |x, _| if x < 8 { [255; 4] } else { [0, 0, 0, 255] }))
}

fn in_ambient(file: &Gltf) -> Picture {
    let settings = DARK.replace("brightness = 0", "color = '#fff', brightness = 1");
    RenderFixture::with(&settings, &format!("{FRONT}\nit.mesh.model = 'it.gltf'"), [("it.gltf", file.bytes())]).shoot()
}

fn stripes(shot: &Picture) -> [f32; 4] {
    [-3.0, -1.0, 1.0, 3.0].map(|x| shot.light_at(vec3(x, 0.5, 0.0)).x.round())
}

fn transformed(transform: Value) -> Value {
    json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } })
}

#[test]
fn every_texture_has_its_own_coordinates_and_transform() {
    for (info, expected) in [
        (json!({ "index": 0 }), [1.0, 1.0, 0.0, 0.0]),
        (json!({ "index": 0, "texCoord": 1 }), [0.0, 0.0, 1.0, 1.0]),
        (transformed(json!({ "texCoord": 1 })), [0.0, 0.0, 1.0, 1.0]),
        (transformed(json!({ "scale": [2, 1] })), [1.0, 0.0, 1.0, 0.0]),
        (transformed(json!({ "texCoord": 1, "offset": [0.25, 0] })), [1.0, 0.0, 0.0, 1.0]),
        (transformed(json!({ "rotation": std::f32::consts::FRAC_PI_2 })), [1.0; 4]),
    ] {
        // Another texture, which reads white everywhere, comes first with coordinates of its own.
        let white = transformed(json!({ "scale": [0, 0], "offset": [0.25, 0.25] }));
        let mut file = halves();
        file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = info.clone();
        assert_eq!(stripes(&in_ambient(&file)), expected, "colour, {info}");

        file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = white.clone();
        file.json["materials"][0]["occlusionTexture"] = info.clone();
        assert_eq!(stripes(&in_ambient(&file)), expected, "occlusion, {info}");

        let pbr = json!({ "baseColorTexture": white, "metallicRoughnessTexture": info });
        file.json["materials"][0] = json!({ "pbrMetallicRoughness": pbr });
        let metal = stripes(&file.fixture(&format!("{FRONT}\n{SUN}")).shoot()).map(|light| 1.0 - light);
        assert_eq!(metal, expected, "metal, {info}");

        let pbr = json!({ "baseColorTexture": white });
        file.json["materials"][0] =
            json!({ "pbrMetallicRoughness": pbr, "emissiveFactor": [1, 1, 1], "emissiveTexture": info });
        assert_eq!(stripes(&file.fixture(FRONT).shoot()), expected, "emission, {info}");
    }
}

#[test]
fn occlusion_has_a_strength() {
    for (strength, light) in [(0.0, 1.0), (0.25, 0.75), (1.0, 0.0)] {
        let mut file = halves();
        file.json["materials"][0]["occlusionTexture"] = json!({ "index": 0, "strength": strength });
        in_ambient(&file).assert_light(Vec3::X * 2.0, Vec3::splat(light));
    }
}

#[test]
fn vertex_alpha_counts_as_the_alpha_mode_says() {
    for (mode, opacity, left, right) in [
        ("OPAQUE", 1.0, 1.0, 1.0),
        ("OPAQUE", 0.5, 0.5, 0.5),
        ("MASK", 1.0, 0.0, 1.0),
        ("MASK", 0.4, 0.0, 0.4),
        ("BLEND", 1.0, 0.25, 0.75),
    ] {
        let mut file = halves();
        let colors = [0.0, 1.0, 1.0, 0.0].map(|alpha| [1.0, 1.0, 1.0, alpha]).concat();
        file.primitive()["attributes"]["COLOR_0"] = file.add("VEC4", &colors).into();
        file.json["materials"][0]["alphaMode"] = mode.into();
        let shot = file.fixture(&format!("{FRONT}\n{SUN}\nit.mesh.opacity = {opacity}")).shoot();
        shot.assert_light(Vec3::X * -2.0, Vec3::splat(left));
        shot.assert_light(Vec3::X * 2.0, Vec3::splat(right));
    }
}

#[test]
fn normal_maps_follow_the_files_tangents_and_scale() {
    // The map leans 45° towards the tangent, or towards the bitangent, and the sun is 45° above the front.
    let (along, across) = ([218, 128, 218, 255], [128, 218, 218, 255]);
    let sun = "sun = { rotation = [-45, 0, 0], light = { kind = 'directional', specular = '#000' } }";
    for (texel, tangent, scale, node, expected) in [
        (along, None, 1.0, json!({}), 0.5),
        (across, None, 1.0, json!({}), 1.0),
        (across, None, 0.0, json!({}), 0.707),
        (along, Some([0.0, 1.0, 0.0, 1.0]), 1.0, json!({}), 1.0),
        (across, Some([1.0, 0.0, 0.0, 1.0]), 1.0, json!({}), 1.0),
        (across, Some([1.0, 0.0, 0.0, -1.0]), 1.0, json!({}), 0.0),
        (across, Some([1.0, 0.0, 0.0, 1.0]), 1.0, json!({ "scale": [-1, 1, 1] }), 1.0),
        // From behind, the whole normal is reversed.
        (across, Some([1.0, 0.0, 0.0, 1.0]), 1.0, json!({ "rotation": [0, 1, 0, 0] }), 0.0),
        (across, None, 1.0, json!({ "rotation": [0, 1, 0, 0] }), 0.0),
    ] {
        let mut file = textured(png(1, 1, |_, _| texel));
        if let Some(tangent) = tangent {
            file.primitive()["attributes"]["TANGENT"] = file.add("VEC4", &tangent.repeat(4)).into();
        }
        file.json["materials"][0]["normalTexture"] = json!({ "index": 0, "scale": scale });
        file.json["materials"][0]["doubleSided"] = true.into();
        file.json["nodes"][0] = node.clone();
        file.json["nodes"][0]["mesh"] = 0.into();
        let light = file.fixture(&format!("{FRONT}\n{sun}")).shoot().light_at(Vec3::ZERO).x;
        assert!((light - expected).abs() < 0.02, "{light} for {texel:?}, {tangent:?}, {node}");
    }
}

#[test]
fn samplers_wrap_and_filter_as_they_say() {
    let shoot = |mut file: Gltf, sampler: Value, repeat: f32| {
        file.json["samplers"] = json!([sampler]);
        file.json["textures"][0]["sampler"] = 0.into();
        file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] =
            transformed(json!({ "scale": [repeat, 1] }));
        in_ambient(&file)
    };
    for (wrap, expected) in
        [(10497, [1.0, 0.0, 1.0, 0.0]), (33648, [1.0, 0.0, 0.0, 1.0]), (33071, [1.0, 0.0, 0.0, 0.0])]
    {
        assert_eq!(stripes(&shoot(halves(), json!({ "wrapS": wrap }), 2.0)), expected);
    }
    let greys =
        |sampler: Value, repeat: f32| shoot(halves(), sampler, repeat).count(|[red, ..]| (30..225).contains(&red));
    assert_eq!(greys(json!({ "magFilter": 9728, "minFilter": 9987 }), 1.0), 0);
    assert!(greys(json!({ "magFilter": 9729, "minFilter": 9728 }), 1.0) > 300);
    assert_eq!(greys(json!({ "magFilter": 9729, "minFilter": 9728 }), 301.0), 0);
    assert!(greys(json!({ "magFilter": 9728, "minFilter": 9984 }), 301.0) > 6000);
}

#[test]
fn an_unlit_material_shows_its_base_colour_alone() {
    let mut file = Gltf::with_square();
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0.25, 0, 0, 1] },
        "emissiveFactor": [0.25, 1, 0],
        "extensions": { "KHR_materials_unlit": {} },
    });
    file.fixture(FRONT).shoot().assert_light(Vec3::ZERO, Vec3::X * 0.25);
}

#[test]
fn the_index_of_refraction_and_specular_factors_set_the_reflection() {
    for (extensions, expected) in [
        (json!({}), 0.04),
        (json!({ "KHR_materials_ior": { "ior": 3 } }), 0.25),
        (json!({ "KHR_materials_specular": { "specularFactor": 0 } }), 0.0),
        (json!({ "KHR_materials_specular": { "specularColorFactor": [2, 2, 2] } }), 0.08),
    ] {
        let mut file = Gltf::with_square();
        let pbr = json!({ "baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0 });
        file.json["materials"][0] = json!({ "pbrMetallicRoughness": pbr, "extensions": extensions });
        assert_near(in_ambient(&file).light_at(Vec3::ZERO).x, expected, 0.005);
    }
}
