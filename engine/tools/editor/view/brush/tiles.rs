//! Paints the `rows` of a TOML tile map.

use egui::{Painter, Stroke};
use glam::{IVec2, Vec3};
use rustc_hash::FxHashSet;

use super::{Pointer, new_path};
use crate::app::game::Game;
use crate::core::asset::AssetType;
use crate::core::data::{Data, Entity, Value};
use crate::core::pack::File;
use crate::core::state::State;
use crate::systems::sprite::{Sheet, Swatch, TileMap, Tiles};
use crate::tools::editor::files::rows::Rows;
use crate::tools::editor::files::{EditError, at, put, spelling};
use crate::tools::editor::scene::Scene;
use crate::tools::editor::theme::{ACCENT, ERROR, TEXT};
use crate::tools::editor::view::{ViewProjection, map_of};
use crate::tools::editor::workspace::Workspace;

/// The columns and rows of a new map.
const NEW_SIZE: [usize; 2] = [24, 16];
/// Painting grows a map to so many cells a side, at most.
const MAX_SIDE: i32 = 1000;
/// Those that need no care in any kind of TOML string.
const SYMBOLS: &str = "#abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789$%&*+-/:;<=>?@^_|~";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TileTool {
    Paint,
    Rectangle,
    /// All the like cells that touch.
    Fill,
    Erase,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ink {
    Symbol(char),
    /// A frame of the sheet, which gets a symbol when it is first painted.
    Frame(usize),
}

impl Ink {
    pub(crate) fn is(self, swatch: &Swatch) -> bool {
        match self {
            Ink::Symbol(symbol) => swatch.symbol == symbol,
            Ink::Frame(frame) => swatch.frames.contains(&frame),
        }
    }
}

#[derive(Default)]
pub(crate) struct TileBrush {
    pub tool: Option<TileTool>,
    pub ink: Option<Ink>,
    pub layer: String,
    /// The cell at which it began, and the last that it reached.
    pub(super) stroke: Option<[IVec2; 2]>,
}

/// The path of an entity's map.
pub(crate) fn map_file(state: &State, entity: Entity) -> Option<String> {
    state.assets.find(&AssetType::of::<TileMap>(), state.world.get::<Tiles>(entity)?.map.as_ref()?.name()).ok()
}

impl TileBrush {
    /// The place of the chosen layer, or else of the topmost.
    pub(crate) fn layer_in(&self, map: &TileMap) -> Option<usize> {
        map.layers.iter().position(|layer| layer.name == self.layer).or(map.layers.len().checked_sub(1))
    }

    /// The chosen ink, or else the first that the map has.
    pub(crate) fn ink_in(&self, swatches: &[Swatch], sheet: &Sheet) -> Ink {
        let is_there = |ink: &Ink| match ink {
            Ink::Frame(frame) => *frame < sheet.frames.len(),
            Ink::Symbol(_) => swatches.iter().any(|swatch| ink.is(swatch)),
        };
        self.ink.filter(is_there).or(swatches.first().map(|it| Ink::Symbol(it.symbol))).unwrap_or(Ink::Frame(0))
    }

    /// `None` if the selection is no TOML map.
    pub(super) fn work(
        &mut self,
        painter: &Painter,
        pointer: Pointer,
        view: &ViewProjection,
        workspace: &mut Workspace,
        game: &mut Game,
    ) -> Option<()> {
        let (state, entity) = (&workspace.edit_world.state, workspace.members.entity(workspace.selection.active())?);
        let (map, file, pose) = (map_of(state, entity)?, map_file(state, entity)?, state.world.pose(entity));
        let (sheet, layer, tool) = (map.sheet.as_ref()?, self.layer_in(&map)?, self.tool?);
        let outline = |low: IVec2, high: IVec2, stroke: Stroke| {
            let corners = [low, low.with_x(high.x), high, low.with_y(high.y), low];
            let corners = corners.map(|cell| pose.to_world(map.corner_of(layer, cell)));
            corners.windows(2).for_each(|ends| view.line(painter, ends[0], ends[1], stroke));
        };
        outline(IVec2::ZERO, map.cell_count(), Stroke::new(1.0, TEXT.gamma_multiply(0.45)));
        let limit = map.cell_count().max(IVec2::splat(MAX_SIDE));
        let point = pointer.at.and_then(|at| view.on_plane(at, pose.position, pose.rotation * Vec3::Z));
        let cell = point.map(|point| map.cell_at(layer, pose.to_local(point)).clamp(-limit, limit));
        let Some(cell) = cell.or(self.stroke.map(|[_, last]| last)) else { return Some(()) };
        let is_inside = |cell: &IVec2| cell.min_element() >= 0 && cell.cmplt(limit).all();
        let corner = self.stroke.filter(|_| tool == TileTool::Rectangle).map_or(cell, |[first, _]| first);
        let (low, high) = (corner.min(cell), corner.max(cell));
        outline(low, high + 1, Stroke::new(2.0, if is_inside(&high) { ACCENT } else { ERROR }));
        if pointer.is_pressed && pointer.ctrl {
            let picked = map.layers[layer].cells.get(&cell).and_then(|symbol| char::from_u32(*symbol));
            self.ink = picked.map(Ink::Symbol).or(self.ink);
            return Some(());
        }
        let Some([first, last]) = self.stroke.or(pointer.is_pressed.then_some([cell; 2])) else { return Some(()) };
        self.stroke = pointer.is_down.then_some([first, cell]);
        let mut cells = match tool {
            TileTool::Paint | TileTool::Erase if pointer.is_pressed || cell != last => line(last, cell),
            TileTool::Rectangle if !pointer.is_down => {
                (low.y.max(0)..=high.y).flat_map(|y| (low.x.max(0)..=high.x).map(move |x| IVec2::new(x, y))).collect()
            }
            TileTool::Fill if pointer.is_pressed => vec![cell],
            _ => return Some(()),
        };
        cells.retain(is_inside);
        let ink = Some(self.ink_in(&map.swatches(), sheet)).filter(|_| tool != TileTool::Erase && !pointer.shift);
        if !cells.is_empty() {
            workspace.apply(game, |scene| paint(scene, (&file, &map, layer), cells, ink, tool == TileTool::Fill));
        }
        Some(())
    }
}

fn line(from: IVec2, to: IVec2) -> Vec<IVec2> {
    let steps = (to - from).abs().max_element().max(1);
    (0..=steps).map(|step| from.as_vec2().lerp(to.as_vec2(), step as f32 / steps as f32).round().as_ivec2()).collect()
}

/// The cells within `size` that are joined to `start` by their sides, and have its symbol.
fn flood(rows: &Rows, start: IVec2, size: IVec2) -> Vec<IVec2> {
    let symbol = rows.get(start);
    let (mut found, mut seen, mut waiting) = (Vec::new(), FxHashSet::default(), vec![start]);
    while let Some(cell) = waiting.pop() {
        if cell.min_element() >= 0 && cell.cmplt(size).all() && rows.get(cell) == symbol && seen.insert(cell) {
            found.push(cell);
            waiting.extend([IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|side| cell + side));
        }
    }
    found
}

/// With no ink it erases.
fn paint(
    scene: &mut Scene,
    (file, map, layer): (&str, &TileMap, usize),
    cells: Vec<IVec2>,
    ink: Option<Ink>,
    floods: bool,
) -> Result<(), EditError> {
    let (symbol, swatches) = (ink.map(|ink| symbol_for(scene, file, map, ink)).transpose()?, map.swatches());
    let path = ["layers", &map.layers[layer].name, "rows"].map(str::to_owned);
    scene.files.edit(file, &[], |keys| {
        let mut rows = Rows::read(at(keys, &path), |symbol| swatches.iter().any(|it| it.symbol == symbol));
        let (before, symbol) = (rows.to_value(), symbol.unwrap_or(rows.empty));
        let cells = if floods { flood(&rows, cells[0], map.cell_count()) } else { cells };
        cells.into_iter().for_each(|cell| rows.set(cell, symbol));
        Some(rows.to_value()).filter(|new| *new != before).into_iter().for_each(|new| put(keys, &path, new));
    })
}

/// The symbol that stands for an ink. A frame that has none is added to the legend.
fn symbol_for(scene: &mut Scene, file: &str, map: &TileMap, ink: Ink) -> Result<char, EditError> {
    let swatches = map.swatches();
    let frame = match (ink, swatches.iter().find(|swatch| ink.is(swatch))) {
        (Ink::Symbol(symbol), _) | (_, Some(&Swatch { symbol, .. })) => return Ok(symbol),
        (Ink::Frame(frame), None) => frame,
    };
    let mut symbols = SYMBOLS.chars().chain(('\u{c0}'..='\u{52f}').filter(|it| it.is_uppercase() || it.is_lowercase()));
    let symbol = symbols.find(|symbol| swatches.iter().all(|swatch| swatch.symbol != *symbol));
    let symbol = symbol.ok_or("the legend has no symbol left")?;
    let (path, entry) = (["legend".to_owned(), symbol.to_string()], Value::table([("frame", frame.to_value())]));
    scene.files.edit(file, &[], |keys| put(keys, &path, entry)).map(|()| symbol)
}

pub(crate) fn set_solid(
    scene: &mut Scene,
    file: &str,
    map: &TileMap,
    ink: Ink,
    is_solid: bool,
) -> Result<(), EditError> {
    let symbol = symbol_for(scene, file, map, ink)?.to_string();
    if scene.files.layered(file, &[])?.shown.get("legend").get(&symbol).is_nil() {
        return Err(format!("\"{symbol}\" comes from the map in `legend_from`; change it there"));
    }
    let path = ["legend", &symbol, "solid"].map(str::to_owned);
    scene.files.edit(file, &[], |keys| put(keys, &path, if is_solid { Value::Bool(true) } else { Value::Nil }))
}

/// Adds an empty layer over the others.
pub(crate) fn add_map_layer(scene: &mut Scene, file: &str, map: &TileMap, name: &str) -> Result<(), EditError> {
    let (size, path) = (map.cell_count().max(IVec2::ONE), ["layers", name, "rows"].map(str::to_owned));
    let empty = if map.swatches().iter().any(|swatch| swatch.symbol == '.') { " " } else { "." };
    let rows = Value::Text(format!("{}\n", empty.repeat(size.x as usize)).repeat(size.y as usize));
    scene.files.edit(file, &[], |keys| put(keys, &path, rows))
}

/// Adds an empty map of a sheet's tiles, with its middle near a point. Returns the key of its entity.
pub(crate) fn add_map(scene: &mut Scene, sheet: &str, middle: Vec3) -> Result<String, EditError> {
    let loaded = scene.state.assets.named::<Sheet>(sheet).ok_or(format!("the sheet \"{sheet}\" does not load"))?;
    let path = new_path(&scene.state.assets, &scene.file, "maps", "", "toml");
    let rows = format!("{}\n", ".".repeat(NEW_SIZE[0])).repeat(NEW_SIZE[1]);
    let text =
        format!("sheet = {}\n\n[legend]\n\n[layers.main]\nrows = '''\n{rows}'''\n", spelling::inline(&sheet.into()));
    scene.files.put(&path, Some(File::new(&path, text)));
    let cell = loaded.frames[0].size.as_vec2() / loaded.pixels_per_metre;
    let corner =
        ((middle.truncate() / cell).round() + glam::Vec2::new(-(NEW_SIZE[0] as f32), NEW_SIZE[1] as f32) / 2.0) * cell;
    let name = AssetType::of::<TileMap>().name_of(&path).unwrap_or_default();
    let keys = [("position", spelling::vector(corner.extend(0.0))), ("tilemap", Value::table([("map", name.into())]))];
    scene.create("map", Value::table(keys))
}
