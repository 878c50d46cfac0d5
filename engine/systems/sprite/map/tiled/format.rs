//! The parts of Tiled's format that the engine reads, under the names of its JSON form.

use glam::Vec2;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use super::properties::Properties;
use crate::core::data::{Color, Data, DataError, Value};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Map {
    pub orientation: String,
    pub renderorder: String,
    pub width: f32,
    pub height: f32,
    pub tilewidth: f32,
    pub tileheight: f32,
    pub hexsidelength: f32,
    pub staggeraxis: String,
    pub staggerindex: String,
    pub skewx: f32,
    pub skewy: f32,
    pub backgroundcolor: Option<String>,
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
    pub mode: Option<String>,
    /// Cells for a tile layer. For an image layer they are pixels, and count only if it has no offset.
    pub x: f32,
    pub y: f32,
    pub offsetx: Option<f32>,
    pub offsety: Option<f32>,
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
    pub fillmode: String,
    pub properties: Properties,
    /// These two differ between XML and JSON, and between versions.
    pub wangsets: Json,
    pub transformations: Json,
    /// What the shapes of its tiles were drawn on.
    pub grid: ShapeGrid,
    #[serde(deserialize_with = "tiles")]
    pub tiles: Vec<Tile>,
}

/// Before Tiled 1.2, JSON had a tileset's tiles by their numbers, and not in a list.
fn tiles<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Tile>, D::Error> {
    let numbered = |(id, tile): (String, Json)| {
        Ok(Tile { id: id.parse().map_err(D::Error::custom)?, ..Tile::deserialize(tile).map_err(D::Error::custom)? })
    };
    match Json::deserialize(from)? {
        Json::Object(tiles) => tiles.into_iter().map(numbered).collect(),
        listed => Vec::deserialize(listed).map_err(D::Error::custom),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ShapeGrid {
    pub orientation: String,
    pub width: f32,
    pub height: f32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub id: f64,
    pub r#type: String,
    pub class: String,
    pub image: Option<String>,
    pub transparentcolor: Option<String>,
    pub x: f32,
    pub y: f32,
    pub width: Option<f32>,
    pub height: Option<f32>,
    pub probability: Option<f64>,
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
    pub opacity: Option<f32>,
    pub text: Option<Text>,
    pub ellipse: bool,
    pub capsule: bool,
    pub polygon: Option<Vec<Point>>,
    pub polyline: Option<Vec<Point>>,
    pub properties: Properties,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Text {
    pub text: String,
    pub fontfamily: String,
    pub pixelsize: Option<f32>,
    pub wrap: bool,
    pub color: Option<String>,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub strikeout: bool,
    pub halign: String,
    pub valign: String,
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

/// Tiled writes `#rrggbb` or `#aarrggbb`, and at times leaves out the `#`.
pub(super) fn color(text: &str) -> Result<Color, DataError> {
    let digits = text.trim().trim_start_matches('#');
    let (opacity, rest) = digits.split_at_checked(if digits.len() == 8 { 2 } else { 0 }).unwrap_or(("", digits));
    Color::from_value(&Value::Text(format!("#{rest}{opacity}")))
}
