//! Sculpts a terrain's height map, and paints its splat map.

use std::sync::Arc;

use egui::{Painter, Stroke};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use image::{DynamicImage, ImageBuffer, Luma, RgbImage, RgbaImage};

use super::{Pointer, new_path};
use crate::app::game::Game;
use crate::core::asset::AssetType;
use crate::core::data::Value;
use crate::core::pack::File;
use crate::systems::image::Image;
use crate::systems::terrain::{Ground, HeightMap, MAX_LAYERS, Terrain};
use crate::tools::editor::files::{EditError, picture, put, spelling, value_of};
use crate::tools::editor::scene::{Scene, path_of};
use crate::tools::editor::theme::ACCENT;
use crate::tools::editor::view::ViewProjection;
use crate::tools::editor::workspace::{Mode, Workspace};

/// Pixels along the side of a new height map, and of a new splat map.
const HEIGHTS_SIDE: u32 = 257;
const SPLAT_SIDE: u32 = 512;
/// The share of the radius between one dab and the next.
const SPACING: f32 = 0.25;
/// For each million pixels, the seconds between two showings of a stroke, each of which loads the whole picture.
const SECONDS_A_MEGAPIXEL: f64 = 0.15;
/// The name of each channel, and the colour that a new layer in it gets.
const CHANNELS: [(&str, &str); 4] =
    [("red", "#8a6d4a"), ("green", "#cdbb88"), ("blue", "#8b8d92"), ("alpha", "#3d5c2c")];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TerrainTool {
    Raise,
    Lower,
    Smooth,
    /// To the height at which the stroke began.
    Flatten,
    Paint,
}

pub(crate) struct TerrainBrush {
    pub tool: Option<TerrainTool>,
    /// Metres.
    pub radius: f32,
    /// From 0 to 1.
    pub strength: f32,
    /// The place of the layer that Paint lays on.
    pub layer: usize,
    pub(super) stroke: Option<TerrainStroke>,
}

impl Default for TerrainBrush {
    fn default() -> TerrainBrush {
        TerrainBrush { tool: None, radius: 6.0, strength: 0.5, layer: 1, stroke: None }
    }
}

enum Canvas {
    Heights(ImageBuffer<Luma<u16>, Vec<u16>>),
    /// With what each channel is brought towards, and whether the file needs an alpha channel.
    Splat(RgbaImage, [Option<u8>; 4], bool),
}

pub(super) struct TerrainStroke {
    tool: TerrainTool,
    /// The picture's file as it was last read or written.
    file: File,
    canvas: Canvas,
    /// The heights as the stroke found them. The brush keeps to those, or a hill would push it towards the camera.
    heights: Arc<HeightMap>,
    /// Of the first dab, from 0 to 1.
    level: f32,
    last_dab: Option<Vec2>,
    /// Whether the canvas has changed at all, and since it was last written.
    has_changed: bool,
    is_unwritten: bool,
    written_at: f64,
}

impl TerrainBrush {
    /// `None` if the selection is no terrain.
    pub(super) fn work(
        &mut self,
        painter: &Painter,
        pointer: Pointer,
        view: &ViewProjection,
        workspace: &mut Workspace,
        game: &mut Game,
    ) -> Option<()> {
        let (key, state) = (workspace.selection.active().to_owned(), &workspace.edit_world.state);
        let entity = workspace.members.entity(&key)?;
        let (terrain, pose) = (Terrain::clone(&*state.world.get::<Terrain>(entity)?), state.world.pose(entity));
        let ground = Ground::new(&terrain, &state.assets)?;
        let map = self.stroke.as_ref().map_or(&ground.map, |stroke| &stroke.heights).clone();
        let (before, inward) = (Ground { terrain: &terrain, map, splat_map: None }, pose.matrix().inverse());
        let point = pointer.at.map(|at| view.ray(at)).and_then(|(origin, way)| {
            let (origin, way) = (inward.transform_point3(origin), inward.transform_vector3(way));
            Some(origin + way * before.hit(origin, way)?)
        });
        let radius = self.radius / pose.scale.x.abs().max(1e-3);
        for (share, opacity) in [(1.0, 1.0), (0.5, 0.4)] {
            let corners = (0..=48).filter_map(|side| {
                let place = point?.xz() + Vec2::from_angle(side as f32 / 48.0 * std::f32::consts::TAU) * radius * share;
                Some(pose.to_world(Vec3::new(place.x, ground.height(place).unwrap_or(point?.y), place.y)))
            });
            let stroke = Stroke::new(1.5, ACCENT.gamma_multiply(opacity));
            Vec::from_iter(corners).windows(2).for_each(|ends| view.line(painter, ends[0], ends[1], stroke));
        }
        if let Some(point) = point.filter(|_| pointer.is_pressed) {
            self.stroke = workspace.apply(game, |scene| self.begin(scene, &key, &before, point, pointer.shift));
        }
        let Some(mut stroke) = self.stroke.take() else { return Some(()) };
        stroke.lead_to(point.map(Vec3::xz), terrain.size, radius, self.strength);
        let wait = f64::from(stroke.canvas.size().element_product()) / 1e6 * SECONDS_A_MEGAPIXEL;
        // In play, each showing would be a reload for the history to keep.
        let is_due =
            stroke.is_unwritten && workspace.mode == Mode::Stopped && pointer.seconds >= stroke.written_at + wait;
        if if pointer.is_down { is_due } else { stroke.has_changed } {
            stroke.written_at = pointer.seconds;
            if workspace.apply(game, |scene| stroke.write(scene, pointer.is_down)).is_none() {
                return Some(());
            }
        }
        self.stroke = pointer.is_down.then_some(stroke);
        Some(())
    }

    fn begin(
        &self,
        scene: &mut Scene,
        key: &str,
        ground: &Ground,
        point: Vec3,
        is_opposite: bool,
    ) -> Result<TerrainStroke, EditError> {
        let (terrain, assets) = (ground.terrain, &scene.state.assets);
        let tool = match (self.tool.unwrap_or(TerrainTool::Raise), is_opposite) {
            (TerrainTool::Raise, true) => TerrainTool::Lower,
            (TerrainTool::Lower, true) => TerrainTool::Raise,
            (tool, _) => tool,
        };
        let path = match (tool, &terrain.splat_map, &terrain.height_map) {
            (TerrainTool::Paint, Some(name), _) => assets.find(&AssetType::of::<Image>(), name.name()),
            (TerrainTool::Paint, None, _) => return Err("there is no layer to paint yet; press New layer".to_owned()),
            (_, _, Some(name)) => assets.find(&AssetType::of::<HeightMap>(), name.name()),
            (_, _, None) => {
                let path = add_heights(scene, 0)?;
                scene.edit(key, |entity| set_key(entity, "height_map", path.as_str().into()))?;
                Ok(path)
            }
        };
        let file = paintable(scene, &path.map_err(|error| error.to_string())?)?;
        let found = picture::decode(&file)?;
        let canvas = match tool {
            TerrainTool::Paint => {
                let (mut wanted, layer) = ([None; 4], self.layer.min(terrain.layers.len().saturating_sub(1)));
                // The layers over the painted one must make way for it.
                for (index, other) in terrain.layers.iter().enumerate().skip(layer.max(1)).rev() {
                    if let Some(channel) = other.channel.filter(|_| index == layer || !is_opposite) {
                        wanted[channel as usize] = Some(if index == layer && !is_opposite { 255 } else { 0 });
                    }
                }
                let has_alpha = found.color().has_alpha() || wanted[3].is_some();
                Canvas::Splat(found.into_rgba8(), wanted, has_alpha)
            }
            _ => Canvas::Heights(found.into_luma16()),
        };
        let (heights, level) = (ground.map.clone(), point.y / terrain.size.y);
        let (last_dab, has_changed, is_unwritten) = Default::default();
        Ok(TerrainStroke {
            tool,
            file,
            canvas,
            heights,
            level,
            last_dab,
            has_changed,
            is_unwritten,
            written_at: f64::MIN,
        })
    }
}

impl Canvas {
    fn size(&self) -> UVec2 {
        match self {
            Canvas::Heights(heights) => heights.dimensions().into(),
            Canvas::Splat(splat, ..) => splat.dimensions().into(),
        }
    }
}

impl TerrainStroke {
    /// Dabs are evenly spaced along the way, so that a stroke does not depend on the frame rate.
    fn lead_to(&mut self, place: Option<Vec2>, size: Vec3, radius: f32, strength: f32) {
        let Some(place) = place else { return self.last_dab = None };
        // A brush that is smaller than a pixel could miss them all.
        let radius = radius.max((size.xz() / (self.canvas.size().max(UVec2::splat(2)) - 1).as_vec2()).max_element());
        while self.last_dab.is_none_or(|last| last.distance(place) >= radius * SPACING) {
            let next = self.last_dab.map_or(place, |last| last.move_towards(place, radius * SPACING));
            self.last_dab = Some(next);
            self.dab(next, size, radius, strength);
        }
    }

    fn dab(&mut self, middle: Vec2, size: Vec3, radius: f32, strength: f32) {
        // Heights are at the corners of cells, and paint is at their middles.
        let pixels = self.canvas.size();
        let inset = if matches!(self.canvas, Canvas::Heights(_)) { 0.0 } else { 0.5 };
        let pitch = size.xz() / (pixels.as_vec2() - 1.0 + 2.0 * inset);
        let centre = (middle + size.xz() / 2.0) / pitch - inset;
        let [low, high] =
            [centre - radius / pitch, centre + radius / pitch + 1.0].map(|it| it.as_uvec2().min(pixels - 1));
        let under =
            (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| UVec2::new(x, y))).filter_map(|pixel| {
                let inside = 1.0 - ((pixel.as_vec2() - centre) * pitch).length() / radius;
                (inside > 0.0).then_some((pixel, inside))
            });
        let smooth = |share: f32| share * share * (3.0 - 2.0 * share);
        // These have a flat middle, so that they reach what they aim at.
        let pull = |inside: f32| (smooth((inside * 2.0).min(1.0)) * strength * 2.0).min(1.0);
        let mut has_changed = false;
        match &mut self.canvas {
            Canvas::Heights(heights) => {
                let at = |pixel: UVec2| f32::from(heights[(pixel.x, pixel.y)].0[0]);
                let (rise, reach) =
                    (strength * radius * 0.12 / size.y * 65535.0, (radius / pitch / 6.0).as_uvec2() + 1);
                let new = Vec::from_iter(under.map(|(pixel, inside)| {
                    let towards = |wanted: f32| at(pixel) + (wanted - at(pixel)) * pull(inside);
                    let height = match self.tool {
                        TerrainTool::Raise => at(pixel) + rise * smooth(inside),
                        TerrainTool::Lower => at(pixel) - rise * smooth(inside),
                        TerrainTool::Flatten => towards(self.level * 65535.0),
                        _ => {
                            let (a, b) = (pixel.saturating_sub(reach), (pixel + reach).min(pixels - 1));
                            let row = |y| [a.x, pixel.x, b.x].map(|x| at(UVec2::new(x, y)));
                            towards([a.y, pixel.y, b.y].into_iter().flat_map(row).sum::<f32>() / 9.0)
                        }
                    };
                    (pixel, height.round() as u16)
                }));
                for (pixel, height) in new {
                    has_changed |= std::mem::replace(&mut heights[(pixel.x, pixel.y)].0[0], height) != height;
                }
            }
            Canvas::Splat(splat, wanted, _) => {
                for (pixel, inside) in under {
                    for (old, wanted) in splat[(pixel.x, pixel.y)].0.iter_mut().zip(*wanted) {
                        let gap = f32::from(wanted.unwrap_or(*old)) - f32::from(*old);
                        let new = (f32::from(*old) + gap * pull(inside)).round() as u8;
                        has_changed |= std::mem::replace(old, new) != new;
                    }
                }
            }
        }
        self.has_changed |= has_changed;
        self.is_unwritten |= has_changed;
    }

    fn write(&mut self, scene: &mut Scene, is_draft: bool) -> Result<(), EditError> {
        let path = self.file.path.clone();
        if scene.files.topmost(&path) != Some(&self.file) {
            return Err(format!("{path} changed during the stroke, which ends there"));
        }
        let whole: DynamicImage = match &self.canvas {
            Canvas::Heights(heights) => heights.clone().into(),
            Canvas::Splat(splat, _, true) => splat.clone().into(),
            Canvas::Splat(splat, _, false) => DynamicImage::from(splat.clone()).into_rgb8().into(),
        };
        (self.file, self.is_unwritten) = (picture::encode(&path, &whole, is_draft)?, false);
        scene.files.put(&path, Some(self.file.clone()));
        Ok(())
    }
}

fn set_key(entity: &mut Value, key: &str, value: Value) {
    put(entity, &["terrain_mesh".to_owned(), key.to_owned()], value);
}

/// The file at a path, if painting it would show.
fn paintable(scene: &Scene, path: &str) -> Result<File, EditError> {
    let file = scene.files.topmost(path).filter(|_| scene.files.overridden_by(path).is_empty());
    file.cloned()
        .ok_or_else(|| format!("{path} comes from a mod that loads after the edited pack; edit that mod instead"))
}

/// Returns its path.
fn add_picture(scene: &mut Scene, ending: &str, whole: &DynamicImage) -> Result<String, EditError> {
    let path = new_path(&scene.state.assets, &scene.file, "terrain", ending, "png");
    scene.files.put(&path, Some(picture::encode(&path, whole, false)?));
    Ok(path)
}

fn add_heights(scene: &mut Scene, level: u16) -> Result<String, EditError> {
    add_picture(scene, "_heights", &ImageBuffer::from_pixel(HEIGHTS_SIDE, HEIGHTS_SIDE, Luma([level])).into())
}

fn add_splat(scene: &mut Scene) -> Result<String, EditError> {
    add_picture(scene, "_splat", &RgbImage::new(SPLAT_SIDE, SPLAT_SIDE).into())
}

/// Adds solid, level ground at a height of 0, with room to dig and a layer to paint. Returns its key.
pub(crate) fn add_terrain(scene: &mut Scene) -> Result<String, EditError> {
    let [heights, splat] =
        [add_heights(scene, 0x4000)?, add_splat(scene)?].map(|path| spelling::inline(&Value::Text(path)));
    let text = format!(
        "[entities.terrain]\nposition = [0, -8, 0]\nbody = {{ kind = \"fixed\", shape = \"terrain\" }}\n\n\
         [entities.terrain.terrain_mesh]\nheight_map = {heights}\nsplat_map = {splat}\nsize = [128, 32, 128]\n\
         layers = [\n    {{ color = \"#5f8340\" }},\n    {{ color = \"{}\", channel = \"red\" }},\n    \
         {{ color = \"#77726c\", slopes = [40, 90] }},\n]\n",
        CHANNELS[0].1
    );
    let entity = value_of(&File::new("", text.as_bytes()))?.get("entities").get("terrain").clone();
    let key = scene.new_key("terrain", |_| false);
    scene.files.write(&scene.file, vec![((path_of("terrain"), path_of(&key)), entity)], Some(&text)).map(|()| key)
}

/// Adds a layer that shows nowhere until it is painted. Returns its place.
pub(crate) fn add_layer(scene: &mut Scene, key: &str, terrain: &Terrain) -> Result<usize, EditError> {
    let is_free =
        |channel: &usize| !terrain.layers.iter().any(|it| it.channel.is_some_and(|it| it as usize == *channel));
    let channel = (0..CHANNELS.len()).find(is_free).filter(|_| terrain.layers.len() < MAX_LAYERS);
    let channel = channel.ok_or(format!("a terrain has at most {MAX_LAYERS} layers, of which 4 can be painted"))?;
    let path = match &terrain.splat_map {
        Some(name) => scene.state.assets.find(&AssetType::of::<Image>(), name.name()).map_err(|it| it.to_string())?,
        None => add_splat(scene)?,
    };
    let file = paintable(scene, &path)?;
    let mut splat = picture::decode(&file)?.into_rgba8();
    if splat.pixels().any(|pixel| pixel[channel] > 0) {
        splat.pixels_mut().for_each(|pixel| pixel[channel] = 0);
        scene.files.put(&path, Some(picture::encode(&file.path, &splat.into(), false)?));
    }
    let (name, color) = CHANNELS[channel];
    scene.edit(key, |entity| {
        let mut layers = match entity.get("terrain_mesh").get("layers") {
            Value::List(layers) if !layers.is_empty() => layers.clone(),
            _ => vec![Value::table([("color", "#5f8340".into())])],
        };
        layers.push(Value::table([("color", color.into()), ("channel", name.into())]));
        set_key(entity, "layers", Value::List(layers));
        terrain.splat_map.is_none().then(|| set_key(entity, "splat_map", path.as_str().into()));
    })?;
    Ok(terrain.layers.len().max(1))
}
