//! Tiled's objects: pictures, solid shapes and entities to spawn.

use std::rc::Rc;

use glam::{Affine2, Vec2, Vec3};
use serde_json::Value as Json;

use super::format::{Layer, Object};
use super::properties::Properties;
use super::source::Source;
use super::tileset::Tileset;
use super::{Collision, Reader, tile_in};
use crate::core::data::{Data, DataError, Diagnostic, Table, Value};
use crate::core::pack::merge_value;
use crate::systems::sprite::map::grid::Orientation;
use crate::systems::sprite::map::ground::Outline;
use crate::systems::sprite::map::is_prefab;

/// The tilesets that an object's tile number counts through, each with its first number.
type Numbering = Rc<[(u32, Rc<Tileset>)]>;

impl Reader<'_> {
    pub(super) fn add_objects(&mut self, layer: &Layer, collision: Collision) -> Result<(), Diagnostic> {
        let mut objects = layer.objects.iter().map(|tree| self.with_template(tree)).collect::<Result<Vec<_>, _>>()?;
        if layer.draworder != "index" {
            let projection = self.draft.map.grid.projection();
            let down = |object: &Object| projection.transform_point2(Vec2::new(object.x, object.y)).y;
            objects.sort_by(|(a, _), (b, _)| down(a).total_cmp(&down(b)));
        }
        self.draft.runs.keep_apart = self.draft.layer().mode.reads_backdrop();
        for (object, numbering) in objects {
            let blame = |source: &Source, error: DataError| match object.name.as_str() {
                "" => source.blame("the layer", &layer.name, format_args!("object {}: {error}", object.id)),
                name => source.blame("the object", name, error),
            };
            self.add_object(&object, &numbering, collision).map_err(|error| blame(&self.source, error))?;
        }
        Ok(())
    }

    /// What an object leaves out comes from its template.
    fn with_template(&mut self, tree: &Json) -> Result<(Object, Numbering), Diagnostic> {
        let Some(named) = tree["template"].as_str() else {
            return Ok((self.source.decode(tree)?, self.tilesets.clone()));
        };
        let template = self.open(&self.source.clone(), named, "template")?;
        let mut merged = template.tree["object"].as_object().cloned().unwrap_or_default();
        // Versions of Tiled differ on which of these two holds the class.
        if ["class", "type"].iter().any(|key| tree[key].as_str().is_some_and(|class| !class.is_empty())) {
            merged.retain(|key, _| key != "class" && key != "type");
        }
        let inherited = Properties::from(merged.remove("properties").unwrap_or_default());
        merged.extend(tree.as_object().cloned().unwrap_or_default());
        let numbering = match &template.tree["tileset"] {
            own if own.is_object() && tree["gid"].is_null() => Rc::new([self.tileset(&template, own)?]),
            _ => self.tilesets.clone(),
        };
        let object: Object = self.source.decode(&merged.into())?;
        Ok((Object { properties: inherited.overridden_by(&object.properties), ..object }, numbering))
    }

    fn add_object(&mut self, object: &Object, numbering: &Numbering, layer: Collision) -> Result<(), DataError> {
        let gid = object.gid.map(|gid| gid as u32);
        let tile = gid.map(|gid| tile_in(numbering, gid)).transpose()?;
        let properties = tile.map_or_else(Properties::default, |(_, tile)| tile.properties.clone());
        let properties = properties.overridden_by(&object.properties);
        let classes = [&object.class, &object.r#type].into_iter().chain(tile.map(|(_, tile)| &tile.class));
        let class = classes.map(String::as_str).find(|class| !class.is_empty()).unwrap_or_default();
        let prefab = match properties.get::<String>("prefab")?.filter(|name| !name.is_empty()) {
            Some(name) if is_prefab(self.source.loader, &name) => Some(name),
            Some(name) => return Err(DataError::new(format!("no pack has prefabs/{name}.toml"))),
            None => Some(class.to_owned()).filter(|class| is_prefab(self.source.loader, class)),
        };

        let Collision { solid, one_way, .. } = layer.overridden_by(&properties)?;
        let solid = solid.unwrap_or(one_way) && prefab.is_none();
        let (grid, opacity) = (self.draft.map.grid, object.opacity.unwrap_or(1.0).clamp(0.0, 1.0));
        let is_drawn = prefab.is_none() && object.visible != Some(false);
        let mut place = Affine2::from_translation(self.draft.layer().offset) * place_of(object, grid.projection());
        let mut size = Vec2::new(object.width, object.height);
        // Shapes lie flat on the map's grid, while tiles and texts stand upright.
        let is_flat = tile.is_none() && object.text.is_none();
        let flat = if is_flat { Affine2::from_mat2(grid.projection().matrix2) } else { Affine2::IDENTITY };
        let centre = if let Some(((set, tile), gid)) = tile.zip(gid) {
            size = Vec2::select(size.cmpeq(Vec2::ZERO), tile.size, size);
            let is_isometric = matches!(grid.orientation, Orientation::Isometric { .. });
            let alignment = set.alignment.unwrap_or(Vec2::new(if is_isometric { 0.5 } else { 0.0 }, 1.0));
            place *= set.place(tile, gid, (Vec2::Y - alignment) * size, size, grid.is_hexagonal());
            if is_drawn {
                self.draft.draw(&tile.picture, place, opacity)?;
            }
            if solid {
                let outlines = if tile.outlines.is_empty() { &[Outline::WHOLE] } else { &tile.outlines[..] };
                self.draft.add_loose(one_way, outlines, place)?;
            }
            place.transform_point2(Vec2::splat(0.5))
        } else {
            if let Some(text) = object.text.as_ref().filter(|_| is_drawn) {
                self.draw_text(text, place, size, opacity)?;
            }
            if solid {
                self.draft.add_loose(one_way, &outlines_of(object)?, place * flat)?;
            }
            (place * flat).transform_point2(size / 2.0)
        };
        if let Some(name) = prefab.as_ref().filter(|_| opacity < 1.0) {
            self.source.warn(
                "the prefab",
                name,
                "the opacity of an object that spawns it is ignored; set `sprite.color`",
            );
        }

        let keys = entity_keys(object, class, prefab, &properties);
        if keys.keys().all(|key| key == "rotation") {
            return Ok(());
        }
        let metres = |pixels: Vec2| pixels / self.draft.map.pixels_per_metre;
        let corners = object.polygon.iter().chain(&object.polyline).flatten().map(|point| Vec2::from(*point));
        let points = Vec::from_iter(corners.map(|point| metres(flat.transform_vector2(point) * Vec2::new(1.0, -1.0))));
        let about = [
            ("class", class.into()),
            ("size", metres(flat.matrix2.abs() * size).to_value()),
            ("points", points.to_value()),
            ("properties", Value::Table(properties.0)),
        ];
        let text = object.text.as_ref().map(|text| ("text", text.text.to_value()));
        let about = Value::Table(about.into_iter().chain(text).map(|(key, value)| (key.to_owned(), value)).collect());
        let id = self.unique_id(object);
        self.draft.add_object(id, centre, keys, about)
    }

    /// Files from before Tiled numbered its objects have only their order to go by. A merge of two people's edits
    /// leaves objects that share a number.
    fn unique_id(&mut self, object: &Object) -> String {
        let id = if object.id > 0.0 { object.id.to_string() } else { format!("#{}", self.draft.map.objects.len() + 1) };
        match *self.object_ids.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => id,
            count => format!("{id}#{count}"),
        }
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

/// From pixels about an object's position to those of its layer or tile. An object turns after it is projected.
pub(super) fn place_of(object: &Object, projection: Affine2) -> Affine2 {
    Affine2::from_angle_translation(
        object.rotation.to_radians(),
        projection.transform_point2(Vec2::new(object.x, object.y)),
    )
}

/// In the object's own pixels.
pub(super) fn outlines_of(object: &Object) -> Result<Vec<Outline>, DataError> {
    let size = Vec2::new(object.width, object.height);
    Ok(match (&object.polygon, &object.polyline) {
        (Some(corners), _) => Outline::polygon(corners.iter().map(|corner| (*corner).into()).collect())?,
        (_, Some(points)) => points.windows(2).map(|ends| Outline::Line(ends[0].into(), ends[1].into())).collect(),
        _ if size.min_element() <= 0.0 => Vec::new(),
        _ if object.ellipse => vec![Outline::ellipse(size)],
        _ if object.capsule => vec![Outline::capsule(size)],
        _ => vec![Outline::Rectangle(Vec2::ZERO, size)],
    })
}
