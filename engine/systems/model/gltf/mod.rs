//! Reads glTF 2 and GLB. The `gltf` crate only parses: its own checks and readers panic on some broken files, so
//! every index is checked here.

mod accessor;
mod animation;
mod material;
mod primitive;
mod scene;

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use gltf::json::Root;
use serde_json::Value;

use super::Model;
use crate::core::asset::Loader;
use crate::core::data::Diagnostic;
use accessor::Document;

const EXTENSIONS: [&str; 5] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub fn read(loader: &Loader) -> Result<Model, String> {
    let bytes = &*loader.file().file.bytes;
    let (json, mut binary) = if bytes.starts_with(b"glTF") {
        let glb = gltf::Glb::from_slice(bytes).map_err(|error| format!("it is not a whole GLB file: {error}"))?;
        (glb.json, glb.bin)
    } else {
        (Cow::Borrowed(bytes), None)
    };
    let root = parse(loader, &json)?;
    let buffers = root.buffers.iter().map(|buffer| match &buffer.uri {
        Some(uri) => fetch(loader, uri),
        None => binary.take().ok_or_else(|| "a buffer has no `uri`, and there is no binary chunk for it".to_owned()),
    });
    let buffers = buffers.collect::<Result<_, _>>()?;
    scene::read(&Document::new(&root, buffers), loader)
}

fn parse(loader: &Loader, bytes: &[u8]) -> Result<Root, String> {
    let not_gltf = |error| format!("it is not glTF 2: {error}");
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let mut json: Value = serde_json::from_str(text.trim_end_matches('\0')).map_err(not_gltf)?;
    if !json["asset"]["version"].as_str().is_some_and(|version| version.starts_with('2')) {
        return Err(format!("it is not glTF 2: its asset.version is {}", json["asset"]["version"]));
    }
    let required = json["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.into_iter().find(|name| !EXTENSIONS.contains(name)) {
        return Err(format!("it requires the extension {name}; export it without. Known: {}", EXTENSIONS.join(", ")));
    }
    // Channels with no node belong to extensions, and the parser refuses them.
    for animation in json.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) {
            channels.retain(|channel| channel["target"]["node"].is_number());
        }
    }
    if json["nodes"].as_array().is_none_or(Vec::is_empty) {
        loader.report(Diagnostic::warning("the model is empty").at(loader.file().location(0)));
        return Ok(Root::default());
    }
    // Through text, because parts of the schema keep raw JSON, which cannot be read from a tree.
    serde_json::from_str(&json.to_string()).map_err(not_gltf)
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
    Ok(Cow::Borrowed(&found.file.bytes))
}
