//! The parts of Tiled's format that the engine reads, under the names of its JSON form.

use std::io::Read;

use base64::Engine;
use glam::Vec2;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::core::data::{Color, Data, DataError, Table, Value};

/// The most cells, empty or not, in one layer or chunk.
const MAX_CELLS: f64 = 16_777_216.0;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Map {
    pub orientation: String,
    pub renderorder: String,
    pub width: f32,
    pub height: f32,
    pub tilewidth: f32,
    pub tileheight: f32,
    pub parallaxoriginx: f32,
    pub parallaxoriginy: f32,
    pub properties: Properties,
    pub tilesets: Vec<Json>,
    pub layers: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    pub r#type: String,
    pub name: String,
    pub visible: Option<bool>,
    pub opacity: Option<f32>,
    pub tintcolor: Option<String>,
    pub offsetx: f32,
    pub offsety: f32,
    pub parallaxx: Option<f32>,
    pub parallaxy: Option<f32>,
    pub properties: Properties,
    /// A finite layer's cells.
    pub width: f64,
    pub height: f64,
    pub data: Json,
    pub chunks: Option<Vec<Chunk>>,
    pub encoding: String,
    pub compression: String,
    /// Kept as they are until their templates are merged in.
    pub objects: Vec<Json>,
    pub draworder: String,
    pub image: String,
    pub transparentcolor: Option<String>,
    pub repeatx: bool,
    pub repeaty: bool,
    pub layers: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Chunk {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub data: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tileset {
    pub name: String,
    pub image: Option<String>,
    pub transparentcolor: Option<String>,
    pub tilewidth: f64,
    pub tileheight: f64,
    pub margin: f64,
    pub spacing: f64,
    pub tileoffset: Point,
    pub objectalignment: String,
    pub tilerendersize: String,
    pub tiles: Vec<Tile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub id: f64,
    pub r#type: String,
    pub class: String,
    pub image: Option<String>,
    pub x: f32,
    pub y: f32,
    pub width: Option<f32>,
    pub height: Option<f32>,
    pub animation: Vec<AnimationFrame>,
    pub objectgroup: Shapes,
    pub properties: Properties,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Shapes {
    pub objects: Vec<Object>,
}

#[derive(Deserialize)]
pub(super) struct AnimationFrame {
    pub tileid: f64,
    /// Milliseconds.
    pub duration: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub id: f64,
    pub name: String,
    pub r#type: String,
    pub class: String,
    pub gid: Option<f64>,
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
    /// Degrees clockwise.
    pub rotation: f32,
    pub visible: Option<bool>,
    pub ellipse: bool,
    pub polygon: Option<Vec<Point>>,
    pub polyline: Option<Vec<Point>>,
    pub properties: Properties,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Point {
    x: f32,
    y: f32,
}

impl From<Point> for Vec2 {
    fn from(point: Point) -> Vec2 {
        Vec2::new(point.x, point.y)
    }
}

/// Custom properties, as plain data. Of two with one name, the later counts.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Vec<Json>")]
pub(super) struct Properties(pub Table);

impl From<Vec<Json>> for Properties {
    fn from(listed: Vec<Json>) -> Properties {
        Properties(listed.iter().map(|it| (it["name"].as_str().unwrap_or_default().to_owned(), typed(it))).collect())
    }
}

impl Properties {
    /// A property that the engine gives a meaning, in any letter case.
    pub fn get<T: Data>(&self, name: &str) -> Result<Option<T>, DataError> {
        let value = self.0.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
        value.map(T::from_value).transpose().map_err(|error| error.at(name))
    }
}

/// XML has only text, so the property's `type` says what it is.
fn typed(property: &Json) -> Value {
    match (property["type"].as_str().unwrap_or_default(), &property["value"]) {
        ("bool", Json::String(text)) => Value::Bool(text.eq_ignore_ascii_case("true")),
        ("int" | "float" | "object", Json::String(text)) if let Ok(number) = text.trim().parse() => {
            Value::Number(number)
        }
        ("color", Json::String(text)) => color(text).map_or(Value::Nil, |color| color.to_value()),
        ("list", Json::Array(items)) => Value::List(items.iter().map(typed).collect()),
        ("class", Json::Array(members)) => Value::Table(Properties::from(members.clone()).0),
        (_, value) => plain(value, 0),
    }
}

fn plain(json: &Json, depth: usize) -> Value {
    match json {
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => number.as_f64().map_or(Value::Nil, Value::Number),
        Json::String(text) => Value::Text(text.replace("\r\n", "\n")),
        Json::Array(items) if depth < 16 => Value::List(items.iter().map(|item| plain(item, depth + 1)).collect()),
        Json::Object(members) if depth < 16 => {
            Value::Table(members.iter().map(|(key, item)| (key.clone(), plain(item, depth + 1))).collect())
        }
        _ => Value::Nil,
    }
}

/// Tiled writes `#rrggbb` or `#aarrggbb`, and at times leaves out the `#`.
pub(super) fn color(text: &str) -> Result<Color, DataError> {
    let digits = text.trim().trim_start_matches('#');
    let (opacity, rest) = digits.split_at_checked(if digits.len() == 8 { 2 } else { 0 }).unwrap_or(("", digits));
    Color::from_value(&Value::Text(format!("#{rest}{opacity}")))
}

impl Layer {
    /// The tile numbers, with their flip bits, of a chunk or of the whole layer.
    pub fn decode(&self, data: &Json, width: f64, height: f64) -> Result<Vec<u32>, DataError> {
        if width.min(height) < 0.0 || width * height > MAX_CELLS {
            return Err(DataError::new(format!("it is {width} by {height} cells; a layer has at most {MAX_CELLS}")));
        }
        let count = width as usize * height as usize;
        let whole = |number: f64| (number as u32 as f64 == number).then_some(number as u32);
        let cells = match data {
            Json::Array(numbers) => numbers.iter().map(|number| whole(number.as_f64()?)).collect(),
            Json::String(text) if self.encoding == "base64" => Some(self.unpack(text, count)?),
            Json::String(text) => {
                let numbers = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|number| !number.is_empty());
                numbers.map(|number| whole(number.parse().ok()?)).collect()
            }
            _ => Some(Vec::new()),
        };
        let cells: Vec<u32> = cells.ok_or_else(|| DataError::new("its data has something other than tile numbers"))?;
        // An infinite layer that is empty has a size and no data.
        if cells.len() != count && !cells.is_empty() {
            return Err(DataError::new(format!("it is {width} by {height} cells, but its data has {}", cells.len())));
        }
        Ok(cells)
    }

    fn unpack(&self, text: &str, count: usize) -> Result<Vec<u32>, DataError> {
        let broken = |error: &dyn std::fmt::Display| DataError::new(format!("its data is damaged: {error}"));
        let packed = base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
        let packed = packed.map_err(|error| broken(&error))?;
        let source: Box<dyn Read> = match self.compression.as_str() {
            _ if packed.is_empty() => return Ok(Vec::new()),
            "" => Box::new(packed.as_slice()),
            "zlib" => Box::new(flate2::read::ZlibDecoder::new(packed.as_slice())),
            "gzip" => Box::new(flate2::read::GzDecoder::new(packed.as_slice())),
            other => {
                let advice = "in Tiled, set the map's Tile Layer Format to CSV, zlib or gzip";
                return Err(DataError::new(format!("\"{other}\" compression is not read; {advice}")));
            }
        };
        let mut bytes = Vec::new();
        source.take(count as u64 * 4 + 4).read_to_end(&mut bytes).map_err(|error| broken(&error))?;
        Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }
}
