//! Tile maps in TOML: rows of symbols, and a legend that says what each stands for.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::grid::Grid;
use super::ground::Outline;
use super::{Draft, Flips, MapLayer, Picture, TileMap, is_prefab};
use crate::core::asset::{Loader, Ref};
use crate::core::data::{Color, Data, DataError, Diagnostic, Kind, Table, Value};
use crate::systems::sprite::sheet::as_written;
use crate::systems::sprite::{FrameName, Sheet};

crate::record! {
    /// A tile map, drawn in characters.
    pub(super) struct MapFile {
        /// The sprite sheet that has the tiles. Required.
        sheet: Option<Ref<Sheet>> = None,
        /// A cell's width and height in pixels; those of the sheet's first frame unless given.
        cell: Option<[u32; 2]> = None => 1..=65_536,
        /// What each symbol stands for. A space and a full stop are empty unless they are listed.
        legend: BTreeMap<String, Symbol> = BTreeMap::new(),
        /// Another TOML map, whose symbols this one has too unless it lists them itself.
        legend_from: Option<Ref<TileMap>> = None,
        /// Bottom first.
        layers: BTreeMap<String, LayerEntry> = BTreeMap::new(),
    }
}

crate::record! {
    /// What one character of a map stands for.
    pub(super) struct Symbol {
        /// A frame of the sheet, by name or number.
        frame: Option<FrameName> = None,
        /// A clip of the sheet, for an animated tile.
        clip: Option<String> = None,
        /// Shows one of the 16 frames from `frame` on, by which sides are open: 1 is added for the top, 2 for the
        /// right, 4 for the bottom and 8 for the left. A side is closed by the same symbol, or by the layer's end.
        edges: bool = false,
        /// Other symbols that close a side.
        joins: String = String::new(),
        /// Mirrors it left to right.
        flip_x: bool = false,
        /// Mirrors it top to bottom.
        flip_y: bool = false,
        /// Swaps its X and Y, before the other flips. With `flip_x`, this turns it a quarter clockwise.
        flip_diagonal: bool = false,
        /// Bodies, characters and particles collide with the whole of it.
        solid: bool = false,
        /// The corners of its solid part, from [0, 0] at the top left to [1, 1] at the bottom right.
        outline: Vec<Vec2> = Vec::new() => -100.0..=100.0,
        /// It is solid, but characters and bodies pass through it from below and from the sides.
        one_way: bool = false,
        /// An entity to spawn in the middle of the cell: a prefab's name, or a table with a scene entity's keys.
        spawn: Value as spawn_kind = Value::Nil,
    }
}

crate::record! {
    /// One layer of a map.
    pub(super) struct LayerEntry {
        /// One character a cell: a text of several lines, or a list of texts.
        rows: Value as rows_kind = Value::Nil,
        /// Metres in front of the map's entity. Unless given, layers lie behind it, a centimetre apart.
        z: Option<f32> = None => -1e5..=1e5,
        /// Pixels to the right and down.
        offset: Vec2 = Vec2::ZERO => -1e6..=1e6,
        /// How much of the camera's travel along X and Y passes it by.
        parallax: Vec2 = Vec2::ONE => -1e3..=1e3,
        /// Tints it.
        color: Color = Color::WHITE,
        /// A hidden layer is as solid as ever.
        visible: bool = true,
        /// With true all of its tiles are solid, and with false none; otherwise the legend says.
        solid: Option<bool> = None,
    }
}

fn spawn_kind() -> Kind {
    Kind::Either(vec![Kind::Text, Table::kind()])
}

fn rows_kind() -> Kind {
    Kind::Either(vec![Kind::Text, Vec::<String>::kind()])
}

/// A [`Symbol`], checked against the sheet.
struct ResolvedSymbol {
    picture: Option<Picture>,
    /// If it has `edges`, the symbols that close a side.
    joins: Option<String>,
    flips: Flips,
    outlines: Vec<Outline>,
    one_way: bool,
    spawn: Option<Table>,
}

pub(super) fn load(loader: &Loader) -> Result<Draft, Diagnostic> {
    let document = loader.document()?;
    let mut file: MapFile = loader.decode(&document)?;
    if let Some(name) = &file.legend_from {
        let other: Arc<TileMap> =
            loader.asset(name.name()).map_err(|error| document.blame(&error.at("legend_from")))?;
        file.legend = other.legend.clone().into_iter().chain(file.legend).collect();
    }
    let name = file.sheet.as_ref().ok_or_else(|| loader.error(0, "a map needs a `sheet` that has its tiles"))?;
    let sheet: Arc<Sheet> = loader.asset(name.name()).map_err(|error| document.blame(&error.at("sheet")))?;
    let cell = file.cell.map_or(sheet.frames[0].size, Into::into).as_vec2();
    let mut legend = BTreeMap::new();
    for (key, symbol) in &file.legend {
        let character = key.parse::<char>().map_err(|_| DataError::expected("a key of one character", &key.to_value()));
        let entry = character.and_then(|character| Ok((character, symbol.meaning(character, loader, &sheet)?)));
        legend.extend([entry.map_err(|error| document.blame(&error.at(key).at("legend")))?]);
    }
    let mut draft = Draft::new(loader, Grid::orthogonal(cell), sheet.pixels_per_metre);
    for (name, layer) in as_written(&document, "layers", &file.layers) {
        layer.add(name, &legend, &mut draft).map_err(|error| document.blame(&error.at(name).at("layers")))?;
    }
    draft.map.legend = file.legend;
    Ok(draft)
}

impl Symbol {
    fn meaning(&self, character: char, loader: &Loader, sheet: &Arc<Sheet>) -> Result<ResolvedSymbol, DataError> {
        let clip = self.clip.as_ref().map(|name| sheet.clip(name)).transpose().map_err(|error| error.at("clip"))?;
        let frame = self.frame.as_ref().map(|name| sheet.frame(name)).transpose().map_err(|error| error.at("frame"))?;
        let frame = clip.map(|clip| sheet.clips[clip].steps[0].0).or(frame);
        if self.edges && (clip.is_some() || frame.is_none_or(|first| first + 16 > sheet.frames.len())) {
            let count = sheet.frames.len();
            let message = format!("this needs no `clip`, and a `frame` that is the first of 16; the sheet has {count}");
            return Err(DataError::new(message).at("edges"));
        }
        let outlines = match self.outline.len() {
            0 => Vec::from_iter((self.solid || self.one_way).then_some(Outline::WHOLE)),
            1 | 2 => return Err(DataError::expected("three corners or more", &self.outline.to_value()).at("outline")),
            _ => Outline::polygon(self.outline.clone()).map_err(|error| error.at("outline"))?,
        };
        let spawn = match &self.spawn {
            Value::Nil => None,
            Value::Text(_) => Some(Table::from([("prefab".to_owned(), self.spawn.clone())])),
            Value::Table(keys) => Some(keys.clone()),
            other => {
                return Err(DataError::expected("a prefab's name, or a table of an entity's keys", other).at("spawn"));
            }
        };
        let prefab = spawn.as_ref().and_then(|keys| keys.get("prefab")?.as_text());
        if let Some(name) = prefab.filter(|name| !is_prefab(loader, name)) {
            return Err(DataError::new(format!("no pack has prefabs/{name}.toml")).at("spawn"));
        }
        Ok(ResolvedSymbol {
            picture: frame.map(|frame| Picture { sheet: sheet.clone(), frame, clip }),
            joins: self.edges.then(|| format!("{character}{}", self.joins)),
            flips: Flips { x: self.flip_x, y: self.flip_y, diagonal: self.flip_diagonal },
            outlines,
            one_way: self.one_way,
            spawn,
        })
    }
}

impl LayerEntry {
    fn add(&self, name: &str, legend: &BTreeMap<char, ResolvedSymbol>, draft: &mut Draft) -> Result<(), DataError> {
        let &LayerEntry { z, offset, parallax, color, visible, .. } = self;
        draft.begin_layer(MapLayer { z, offset, parallax, color, visible, symbols: true, ..MapLayer::new(name) })?;
        let rows = match &self.rows {
            Value::Text(text) => text.lines().map(str::to_owned).collect(),
            rows => Vec::<String>::from_value(rows).map_err(|error| error.at("rows"))?,
        };
        let rows: Vec<Vec<char>> = rows.iter().map(|row| row.chars().collect()).collect();
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        if parallax == Vec2::ONE {
            draft.map.size = draft.map.size.max(Vec2::new(width as f32, rows.len() as f32) * draft.map.grid.cell);
        }
        let mut counts: BTreeMap<char, usize> = BTreeMap::new();
        for (row, y) in rows.iter().zip(0..) {
            for (character, x) in
                row.iter().copied().zip(0..).filter(|(it, _)| legend.contains_key(it) || !" .".contains(*it))
            {
                let meaning = legend.get(&character).ok_or_else(|| {
                    let error =
                        DataError::unknown("symbol", &character.to_string(), legend.keys().map(char::to_string));
                    DataError::new(format!("row {}, column {}: {error}", y + 1, x + 1)).at("rows")
                })?;
                let cell = IVec2::new(x, y);
                let edges = meaning.joins.as_ref().map_or(0, |joins| open_sides(&rows, width, cell, joins));
                let foot = self.lay(cell, character, meaning, edges, draft)?;
                if let Some(keys) = &meaning.spawn {
                    let count = counts.entry(character).and_modify(|count| *count += 1).or_insert(1);
                    let size = draft.map.grid.cell / draft.map.pixels_per_metre;
                    let class = Value::Text(character.into());
                    let about =
                        Value::table([("class", class), ("size", size.to_value()), ("properties", Value::table([]))]);
                    let centre = foot + draft.map.grid.cell * Vec2::new(0.5, -0.5);
                    draft.add_object(format!("{name}/{character}/{count}"), centre, keys.clone(), about)?;
                }
            }
        }
        Ok(())
    }

    /// Returns the cell's bottom left corner.
    fn lay(
        &self,
        cell: IVec2,
        character: char,
        meaning: &ResolvedSymbol,
        edges: usize,
        draft: &mut Draft,
    ) -> Result<Vec2, DataError> {
        let foot = draft.foot_of(cell);
        let place = meaning.flips.place(foot, meaning.picture.as_ref().map_or(draft.map.grid.cell, Picture::size));
        if meaning.picture.is_some() || meaning.spawn.is_none() {
            draft.layer().cells.insert(cell, character.into());
        }
        if let Some(picture) = &meaning.picture {
            draft.draw(&Picture { frame: picture.frame + edges, ..picture.clone() }, place, 1.0)?;
        }
        let ground = draft.ground(meaning.one_way);
        match self.solid {
            Some(false) => {}
            Some(true) if meaning.outlines.is_empty() && meaning.picture.is_some() => {
                ground.add(&[Outline::WHOLE], place)?
            }
            _ => ground.add(&meaning.outlines, place)?,
        }
        Ok(foot)
    }
}

/// A bit for each side of a cell, clockwise from the top, whose neighbour is none of `joins`. A short row ends in
/// empty cells, since editors strip the spaces that would have stood for them.
fn open_sides(rows: &[Vec<char>], width: usize, cell: IVec2, joins: &str) -> usize {
    let is_open = |at: IVec2| match rows.get(at.y as usize).filter(|_| (0..width as i32).contains(&at.x)) {
        Some(row) => !joins.contains(*row.get(at.x as usize).unwrap_or(&' ')),
        None => false,
    };
    let sides = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X].into_iter().enumerate();
    sides.map(|(bit, side)| usize::from(is_open(cell + side)) << bit).sum()
}
