//! Tile maps in TOML: rows of symbols, and a legend that says what each stands for.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::grid::Grid;
use super::ground::Outline;
use super::palette::{EMPTY, TileKind, TileLayer};
use super::{Draft, Flips, LiveMap, MapLayer, Picture, TileMap, is_prefab};
use crate::core::asset::{Loader, Ref};
use crate::core::data::{Color, Data, DataError, Diagnostic, Kind, Table, Value};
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
        /// Whether it casts shadows, in a `tilemap` with `cast_shadows`. Unless given, it does if it is solid.
        cast_shadows: Option<bool> = None,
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
    let (mut draft, mut spawns) = (Draft::new(loader, Grid::orthogonal(cell), sheet.pixels_per_metre), BTreeMap::new());
    for (key, symbol) in &file.legend {
        let character = key.parse::<char>().map_err(|_| DataError::expected("a key of one character", &key.to_value()));
        let entry = character.and_then(|character| Ok((character, symbol.meaning(character, loader, &sheet, cell)?)));
        let (character, (kind, spawn)) = entry.map_err(|error| document.blame(&error.at(key).at("legend")))?;
        draft.map.palette.insert(character.into(), kind);
        spawns.insert(character, spawn);
    }
    for (name, layer) in document.in_order(&["layers"], &file.layers) {
        layer.add(name, &spawns, &mut draft).map_err(|error| document.blame(&error.at(name).at("layers")))?;
    }
    (draft.map.legend, draft.map.sheet) = (file.legend, Some(sheet));
    Ok(draft)
}

impl Symbol {
    /// Its tile, and the keys of what it spawns.
    fn meaning(
        &self,
        character: char,
        loader: &Loader,
        sheet: &Arc<Sheet>,
        cell: Vec2,
    ) -> Result<(TileKind, Option<Table>), DataError> {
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
        let picture = frame.map(|frame| Picture { sheet: sheet.clone(), frame, clip });
        let flips = Flips { x: self.flip_x, y: self.flip_y, diagonal: self.flip_diagonal };
        let place = flips.place(Vec2::ZERO, picture.as_ref().map_or(cell, Picture::size));
        // A space or a full stop that joins is an empty cell, unless the legend has it.
        let numbers = |it: char| [it.into(), if " .".contains(it) { EMPTY } else { it.into() }];
        let kind = TileKind {
            place,
            joins: self.edges.then(|| self.joins.chars().chain([character]).flat_map(numbers).collect()),
            outlines: outlines.iter().map(|outline| outline.moved(place)).collect(),
            whole: picture.as_ref().map(|_| Outline::WHOLE.moved(place)),
            is_solid: false,
            one_way: Some(self.one_way),
            casts_shadows: self.cast_shadows,
            is_marker: picture.is_none() && spawn.is_some(),
            picture,
        };
        Ok((kind, spawn))
    }
}

impl LayerEntry {
    /// `legend` has what each symbol spawns.
    fn add(&self, name: &str, legend: &BTreeMap<char, Option<Table>>, draft: &mut Draft) -> Result<(), DataError> {
        let rows = match &self.rows {
            Value::Nil => Vec::new(),
            Value::Text(text) => text.lines().map(str::to_owned).collect(),
            rows => Vec::<String>::from_value(rows).map_err(|error| error.at("rows"))?,
        };
        // A short row ends in empty cells, since editors strip the spaces that would have stood for them.
        let size = IVec2::new(rows.iter().map(|row| row.chars().count()).max().unwrap_or(0) as i32, rows.len() as i32);
        let &LayerEntry { z, offset, parallax, color, visible, .. } = self;
        if parallax == Vec2::ONE {
            draft.map.cells = draft.map.cells.max(size);
            draft.map.size = draft.map.cells.as_vec2() * draft.map.grid.cell;
        }
        let (mut layer, mut filled) =
            (MapLayer { z, offset, parallax, color, visible, symbols: true, ..MapLayer::new(name) }, Vec::new());
        let mut tiles = TileLayer { size, ..TileLayer::new(self.solid, false, IVec2::ONE) };
        for (row, y) in rows.iter().zip(0..) {
            for (character, x) in row.chars().zip(0..).filter(|(it, _)| legend.contains_key(it) || !" .".contains(*it))
            {
                let kind = draft.map.palette.get(&character.into()).ok_or_else(|| {
                    let error =
                        DataError::unknown("symbol", &character.to_string(), legend.keys().map(char::to_string));
                    DataError::new(format!("row {}, column {}: {error}", y + 1, x + 1)).at("rows")
                })?;
                if kind.is_marker { &mut tiles.exact } else { &mut layer.cells }
                    .insert(IVec2::new(x, y), character.into());
                filled.push((IVec2::new(x, y), character));
            }
        }
        draft.begin_layer(MapLayer { tiles: Some(tiles), ..layer })?;
        let mut counts: BTreeMap<char, usize> = BTreeMap::new();
        for (cell, character) in filled {
            let layer = LiveMap { map: &draft.map, edits: None }.layer(draft.map.layers.len() - 1);
            let joins = draft.map.palette.get(&character.into()).and_then(|kind| kind.joins.as_ref());
            let open_sides = layer.zip(joins).map_or(0, |(layer, joins)| layer.open_sides(cell, joins));
            draft.lay(cell, character.into(), open_sides)?;
            if let Some(keys) = &legend[&character] {
                let count = counts.entry(character).and_modify(|count| *count += 1).or_insert(1);
                let size = draft.map.grid.cell / draft.map.pixels_per_metre;
                let class = Value::Text(character.into());
                let about =
                    Value::table([("class", class), ("size", size.to_value()), ("properties", Value::table([]))]);
                let centre = draft.foot_of(cell) + draft.map.grid.middle();
                draft.add_object(format!("{name}/{character}/{count}"), centre, keys.clone(), about)?;
            }
        }
        Ok(())
    }
}
