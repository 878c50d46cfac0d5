//! Tiled's objects: pictures, solid shapes and entities to spawn.

use std::rc::Rc;

use glam::{Affine2, Vec2, Vec3};
use serde_json::Value as Json;

use super::format::{Layer, Object, Properties};
use super::source::Source;
use super::tileset::Tileset;
use super::{Reader, flips_of, tile_in};
use crate::core::data::{Data, DataError, Diagnostic, Table, Value};
use crate::core::pack::merge_value;
use crate::systems::sprite::map::ground::Outline;
use crate::systems::sprite::map::is_prefab;

/// The tilesets that an object's tile number counts through, each with its first number.
type Numbering = Rc<[(u32, Rc<Tileset>)]>;

impl Reader<'_> {
    pub(super) fn add_objects(&mut self, layer: &Layer, solid: Option<bool>) -> Result<(), Diagnostic> {
        let mut objects = layer.objects.iter().map(|tree| self.with_template(tree)).collect::<Result<Vec<_>, _>>()?;
        if layer.draworder != "index" {
            objects.sort_by(|(a, _), (b, _)| a.y.total_cmp(&b.y));
        }
        for (object, numbering) in objects {
            let blame = |source: &Source, error: DataError| match object.name.as_str() {
                "" => source.blame("the layer", &layer.name, format_args!("object {}: {error}", object.id)),
                name => source.blame("the object", name, error),
            };
            self.add_object(&object, &numbering, solid).map_err(|error| blame(&self.source, error))?;
        }
        Ok(())
    }

    /// What an object leaves out comes from its template.
    fn with_template(&mut self, tree: &Json) -> Result<(Object, Numbering), Diagnostic> {
        let Some(named) = tree["template"].as_str() else {
            return Ok((self.source.decode(tree)?, self.tilesets.clone()));
        };
        let template = self.open(&self.source.clone(), named)?;
        let mut merged = template.tree["object"].as_object().cloned().unwrap_or_default();
        let properties =
            [&template.tree["object"], tree].map(|it| it["properties"].as_array().cloned().unwrap_or_default());
        merged.extend(tree.as_object().cloned().unwrap_or_default());
        merged.insert("properties".to_owned(), properties.concat().into());
        let numbering = match &template.tree["tileset"] {
            own if own.is_object() && tree["gid"].is_null() => Rc::new([self.tileset(&template, own)?]),
            _ => self.tilesets.clone(),
        };
        Ok((self.source.decode(&merged.into())?, numbering))
    }

    fn add_object(&mut self, object: &Object, numbering: &Numbering, solid: Option<bool>) -> Result<(), DataError> {
        let gid = object.gid.map(|gid| gid as u32);
        let tile = gid.map(|gid| tile_in(numbering, gid)).transpose()?;
        let mut properties = tile.map_or_else(Properties::default, |(_, tile)| tile.properties.clone());
        properties.0.extend(object.properties.0.clone());
        let classes = [&object.class, &object.r#type].into_iter().chain(tile.map(|(_, tile)| &tile.class));
        let class = classes.map(String::as_str).find(|class| !class.is_empty()).unwrap_or_default();
        let prefab = match properties.get::<String>("prefab")?.filter(|name| !name.is_empty()) {
            Some(name) if is_prefab(self.source.loader, &name) => Some(name),
            Some(name) => return Err(DataError::new(format!("no pack has prefabs/{name}.toml"))),
            None => Some(class.to_owned()).filter(|class| is_prefab(self.source.loader, class)),
        };

        let solid = properties.get("solid")?.or(solid).unwrap_or(false) && prefab.is_none();
        let mut place = Affine2::from_translation(self.draft.layer().offset) * place_of(object);
        let mut size = Vec2::new(object.width, object.height);
        if let Some((set, tile)) = tile {
            size = if size == Vec2::ZERO { tile.picture.size() } else { size };
            place *= Affine2::from_translation(set.offset * size / tile.picture.size() - set.alignment * size);
            let shown = place * flips_of(gid.unwrap_or(0)).place(Vec2::Y * size.y, size);
            if prefab.is_none() && object.visible != Some(false) {
                self.draft.draw(&tile.picture, shown, true)?;
            }
            if solid {
                self.draft
                    .ground
                    .add(if tile.outlines.is_empty() { &[Outline::WHOLE] } else { &tile.outlines }, shown)?;
            }
        } else if solid {
            self.draft.ground.add(&outlines_of(object)?, place)?;
        }

        let keys = entity_keys(object, class, prefab, &properties);
        if keys.keys().all(|key| key == "rotation") {
            return Ok(());
        }
        let metres = |pixels: Vec2| pixels / self.draft.map.pixels_per_metre;
        let corners = object.polygon.iter().chain(&object.polyline).flatten();
        let points: Vec<Vec2> = corners.map(|point| metres(Vec2::from(*point) * Vec2::new(1.0, -1.0))).collect();
        let about = Value::table([
            ("class", class.into()),
            ("size", metres(size).to_value()),
            ("points", points.to_value()),
            ("properties", Value::Table(properties.0)),
        ]);
        // Files from before Tiled numbered its objects have only their order to go by.
        let id = if object.id > 0.0 { object.id.to_string() } else { format!("#{}", self.draft.map.objects.len() + 1) };
        self.draft.add_object(id, place.transform_point2(size / 2.0), keys, about)
    }
}

/// A property whose name has dots, such as `light.range`, sets that key.
fn entity_keys(object: &Object, class: &str, prefab: Option<String>, properties: &Properties) -> Table {
    let mut keys = Value::table([]);
    let mut set = |key: &str, value: Value| {
        let nested = key.rsplitn(8, '.').fold(value, |inner, key| Value::table([(key, inner)]));
        merge_value(&mut keys, nested);
    };
    match prefab {
        Some(name) => set("prefab", name.to_value()),
        None if !class.is_empty() => set("tags", Value::List(vec![class.into()])),
        None => {}
    }
    if !object.name.is_empty() {
        set("name", object.name.to_value());
    }
    if object.rotation != 0.0 {
        set("rotation", (Vec3::Z * -object.rotation).to_value());
    }
    properties.0.iter().filter(|(key, _)| key.contains('.')).for_each(|(key, value)| set(key, value.clone()));
    keys.as_table().cloned().unwrap_or_default()
}

/// From an object's own pixels to those of its layer or tile.
pub(super) fn place_of(object: &Object) -> Affine2 {
    Affine2::from_angle_translation(object.rotation.to_radians(), Vec2::new(object.x, object.y))
}

/// In the object's own pixels.
pub(super) fn outlines_of(object: &Object) -> Result<Vec<Outline>, DataError> {
    let size = Vec2::new(object.width, object.height);
    Ok(match (&object.polygon, &object.polyline) {
        (Some(corners), _) => Outline::polygon(corners.iter().map(|corner| (*corner).into()).collect())?,
        (_, Some(points)) => points.windows(2).map(|ends| Outline::Line(ends[0].into(), ends[1].into())).collect(),
        _ if size.min_element() <= 0.0 => Vec::new(),
        _ if object.ellipse => vec![Outline::ellipse(size)],
        _ => vec![Outline::Rectangle(Vec2::ZERO, size)],
    })
}
