//! Tile maps in TOML: rows of symbols, and a legend that says what each stands for.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::ground::Outline;
use super::{Draft, Flips, MapLayer, Picture, is_prefab};
use crate::asset::{Loader, Ref};
use crate::data::{Color, Data, Invalid, Problem, Table, Value};
use crate::sprite::sheet::as_written;
use crate::sprite::{FrameName, Sheet};

crate::record! {
    /// A `maps/NAME.toml`.
    struct MapFile {
        /// The sprite sheet that has the tiles. Required.
        sheet: Option<Ref<Sheet>> = None,
        /// A cell's width and height in pixels; those of the sheet's first frame unless given.
        cell: Option<[u32; 2]> = None => 1..=65_536,
        /// What each symbol stands for. A space and a full stop are empty unless they are listed.
        legend: BTreeMap<String, Symbol> = BTreeMap::new(),
        /// Bottom first.
        layers: BTreeMap<String, LayerEntry> = BTreeMap::new(),
    }
}

crate::record! {
    /// What one character of a map stands for.
    struct Symbol {
        /// A frame of the sheet, by name or number.
        frame: Option<FrameName> = None,
        /// A clip of the sheet, for an animated tile.
        clip: Option<String> = None,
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
        /// An entity to spawn in the middle of the cell: a prefab's name, or a table with a scene entity's keys.
        spawn: Value = Value::Nil,
    }
}

crate::record! {
    /// One layer of a map.
    struct LayerEntry {
        /// One character a cell: a text of several lines, or a list of texts.
        rows: Value = Value::Nil,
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

/// A [`Symbol`], checked against the sheet.
struct Meaning {
    picture: Option<Picture>,
    flips: Flips,
    outlines: Vec<Outline>,
    spawn: Option<Table>,
}

pub(super) fn load(loader: &Loader) -> Result<Draft, Problem> {
    let document = loader.document()?;
    let file: MapFile = loader.decode(&document)?;
    let name = file.sheet.as_ref().ok_or_else(|| loader.error(0, "a map needs a `sheet` that has its tiles"))?;
    let sheet: Arc<Sheet> = loader.asset(name.name()).map_err(|fault| document.blame(&fault.at("sheet")))?;
    let cell = file.cell.map_or(sheet.frames[0].size, Into::into).as_vec2();
    let mut legend = BTreeMap::new();
    for (key, symbol) in &file.legend {
        let character = key.parse::<char>().map_err(|_| Invalid::expected("a key of one character", &key.to_value()));
        let entry = character.and_then(|character| Ok((character, symbol.meaning(loader, &sheet)?)));
        legend.extend([entry.map_err(|fault| document.blame(&fault.at(key).at("legend")))?]);
    }
    let mut draft = Draft::new(loader, cell, sheet.pixels_per_metre);
    for (name, layer) in as_written(&document, "layers", &file.layers) {
        layer.add(name, &legend, &mut draft).map_err(|fault| document.blame(&fault.at(name).at("layers")))?;
    }
    Ok(draft)
}

impl Symbol {
    fn meaning(&self, loader: &Loader, sheet: &Arc<Sheet>) -> Result<Meaning, Invalid> {
        let clip = self.clip.as_ref().map(|name| sheet.clip(name)).transpose().map_err(|fault| fault.at("clip"))?;
        let frame = self.frame.as_ref().map(|name| sheet.frame(name)).transpose().map_err(|fault| fault.at("frame"))?;
        let frame = clip.map(|clip| sheet.clips[clip].steps[0].0).or(frame);
        let outlines = match self.outline.len() {
            0 => Vec::from_iter(self.solid.then_some(Outline::WHOLE)),
            1 | 2 => return Err(Invalid::expected("three corners or more", &self.outline.to_value()).at("outline")),
            _ => Outline::polygon(self.outline.clone()).map_err(|fault| fault.at("outline"))?,
        };
        let spawn = match &self.spawn {
            Value::Nil => None,
            Value::Text(_) => Some(Table::from([("prefab".to_owned(), self.spawn.clone())])),
            Value::Table(keys) => Some(keys.clone()),
            other => {
                return Err(Invalid::expected("a prefab's name, or a table of an entity's keys", other).at("spawn"));
            }
        };
        let prefab = spawn.as_ref().and_then(|keys| keys.get("prefab")?.as_text());
        if let Some(name) = prefab.filter(|name| !is_prefab(loader, name)) {
            return Err(Invalid::new(format!("no pack has prefabs/{name}.toml")).at("spawn"));
        }
        Ok(Meaning {
            picture: frame.map(|frame| Picture { sheet: sheet.clone(), frame, clip }),
            flips: Flips { x: self.flip_x, y: self.flip_y, diagonal: self.flip_diagonal },
            outlines,
            spawn,
        })
    }
}

impl LayerEntry {
    fn add(&self, name: &str, legend: &BTreeMap<char, Meaning>, draft: &mut Draft) -> Result<(), Invalid> {
        let &LayerEntry { z, offset, parallax, color, visible, .. } = self;
        draft.begin_layer(MapLayer { z, offset, parallax, color, visible, symbols: true, ..MapLayer::new(name) })?;
        let rows = match &self.rows {
            Value::Text(text) => text.lines().map(str::to_owned).collect(),
            rows => Vec::<String>::from_value(rows).map_err(|fault| fault.at("rows"))?,
        };
        // Objects are told apart by their count, not their cell, so that one which an edit moves stays the same one.
        let mut counts: BTreeMap<char, usize> = BTreeMap::new();
        for (row, y) in rows.iter().zip(0..) {
            for (character, x) in row.chars().zip(0..).filter(|(it, _)| legend.contains_key(it) || !" .".contains(*it))
            {
                let meaning = legend.get(&character).ok_or_else(|| {
                    let fault = Invalid::unknown("symbol", &character.to_string(), legend.keys().map(char::to_string));
                    Invalid::new(format!("row {}, column {}: {fault}", y + 1, x + 1)).at("rows")
                })?;
                let foot = self.lay(IVec2::new(x, y), character, meaning, draft)?;
                if let Some(keys) = &meaning.spawn {
                    let count = counts.entry(character).and_modify(|count| *count += 1).or_insert(1);
                    let size = draft.map.cell / draft.map.pixels_per_metre;
                    let class = Value::Text(character.into());
                    let about =
                        Value::table([("class", class), ("size", size.to_value()), ("properties", Value::table([]))]);
                    let centre = foot + draft.map.cell * Vec2::new(0.5, -0.5);
                    draft.add_object(format!("{name}/{character}/{count}"), centre, keys.clone(), about)?;
                }
            }
        }
        Ok(())
    }

    /// Returns the cell's bottom left corner.
    fn lay(&self, cell: IVec2, character: char, meaning: &Meaning, draft: &mut Draft) -> Result<Vec2, Invalid> {
        let foot = draft.foot_of(cell);
        let place = meaning.flips.place(foot, meaning.picture.as_ref().map_or(draft.map.cell, Picture::size));
        if meaning.picture.is_some() || meaning.spawn.is_none() {
            draft.layer().cells.insert(cell, character.into());
        }
        if let Some(picture) = &meaning.picture {
            draft.draw(picture, place, false)?;
        }
        match self.solid {
            Some(false) => {}
            Some(true) if meaning.outlines.is_empty() && meaning.picture.is_some() => {
                draft.ground.add(&[Outline::WHOLE], place)?
            }
            _ => draft.ground.add(&meaning.outlines, place)?,
        }
        Ok(foot)
    }
}
