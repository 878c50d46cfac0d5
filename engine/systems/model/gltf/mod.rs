//! Reads glTF 2 and GLB. The `gltf` crate only parses: its own checks and readers panic on some broken files, so
//! every index is checked here.

mod accessor;
mod animation;
mod ignored;
mod light;
mod material;
mod node;
mod primitive;
mod scene;

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use gltf::json::Root;
use serde_json::{Map, Value};

use super::Model;
use crate::core::asset::Loader;
use crate::core::data::{Data, Diagnostic};
use accessor::Document;
use ignored::IgnoredList;

const EXTENSIONS: [&str; 8] = [
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(crate) fn read(loader: &Loader) -> Result<Model, String> {
    let bytes = loader.bytes();
    let (json, mut binary) = if bytes.starts_with(b"glTF") {
        let glb = gltf::Glb::from_slice(bytes).map_err(|error| format!("it is not a whole GLB file: {error}"))?;
        (glb.json, glb.bin)
    } else {
        (Cow::Borrowed(bytes), None)
    };
    let (mut json, ignored) = (parse(&json)?, IgnoredList::default());
    ignored.add_extensions(&json, &EXTENSIONS);
    if json["nodes"].as_array().is_none_or(Vec::is_empty) {
        loader.report(Diagnostic::warning("the model is empty").at(loader.file().location(0)));
        return Ok(Model::default());
    }
    fit_to_parser(&mut json, &ignored);
    // Through text, because parts of the schema keep raw JSON, which cannot be read from a tree.
    let root: Root = serde_json::from_str(&json.to_string()).map_err(not_gltf)?;
    let buffers = root.buffers.iter().map(|buffer| match &buffer.uri {
        Some(uri) => fetch(loader, uri),
        None => binary.take().ok_or_else(|| "a buffer has no `uri`, and there is no binary chunk for it".to_owned()),
    });
    let buffers = buffers.collect::<Result<_, _>>()?;
    scene::read(&Document::new(&root, &json, ignored, buffers), loader)
}

fn not_gltf(error: serde_json::Error) -> String {
    format!("it is not glTF 2: {error}")
}

fn parse(bytes: &[u8]) -> Result<Value, String> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let json: Value = serde_json::from_str(text.trim_end_matches('\0')).map_err(not_gltf)?;
    if !json["asset"]["version"].as_str().is_some_and(|version| version.starts_with('2')) {
        return Err(format!("it is not glTF 2: its asset.version is {}", json["asset"]["version"]));
    }
    if let Some(version) = json["asset"]["minVersion"].as_str().filter(|version| *version != "2.0") {
        return Err(format!("it requires glTF {version}; export it as 2.0"));
    }
    let required = json["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.into_iter().find(|name| !EXTENSIONS.contains(name)) {
        return Err(format!("it requires the extension {name}; export it without. Known: {}", EXTENSIONS.join(", ")));
    }
    Ok(json)
}

/// Rewrites what glTF allows and the `gltf` crate refuses.
fn fit_to_parser(json: &mut Value, ignored: &IgnoredList) {
    fn objects<'a>(json: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Map<String, Value>> + use<'a> {
        json.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
    }
    drop_zero_fractions(json);
    for scene in objects(json, "scenes") {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for animation in objects(json, "animations") {
        animation.entry("samplers").or_insert(Value::Array(Vec::new()));
        if let Value::Array(channels) = animation.entry("channels").or_insert(Value::Array(Vec::new())) {
            channels.retain_mut(|channel| animation::resolve_target(channel, ignored));
        }
    }
}

/// An index or a count may be written as `1.0`.
fn drop_zero_fractions(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_zero_fractions),
        _ => {
            let is_whole = |number: &f64| number.is_sign_positive() && number.fract() == 0.0 && *number < 1e15;
            if let Some(number) = json.as_f64().filter(is_whole) {
                *json = (number as u64).into();
            }
        }
    }
}

fn within(count: usize, most: usize, what: &str) -> Result<(), String> {
    if count > most { Err(format!("it has {count} {what}, and the limit is {most}")) } else { Ok(()) }
}

/// Holds what came from a file to the rules of what comes from TOML.
fn checked<T: Data>(record: T, what: &str) -> Result<T, String> {
    T::from_value(&record.to_value()).map_err(|error| error.at(what).to_string())
}

/// The bytes in a data URI, or in a file named relative to the model.
fn fetch<'a>(loader: &Loader<'a>, uri: &str) -> Result<Cow<'a, [u8]>, String> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or("a data URI is not in base64")?;
        return Ok(STANDARD_PAD_INDIFFERENT
            .decode(encoded)
            .map_err(|error| format!("a data URI is broken: {error}"))?
            .into());
    }
    let path = loader.beside(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
    let found = path.and_then(|path| loader.read(&path)).map_err(|error| error.to_string())?;
    Ok(found.file.read().map_err(|error| format!("{} cannot be read: {error}", found.file.path))?.into_vec().into())
}
