//! The shadows that sprites and tiles cast along the XY plane. Their outlines are known on the CPU, where each light
//! gets a [`PolarMap`]; `shadows_2d.glsl` softens the edges.

use std::rc::Rc;

use glam::{Affine2, Affine3A, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::maps;
use super::polar::{PolarMap, RAYS};
use super::sprites::GpuBatch;
use crate::core::data::Entity;
use crate::present::render::Frame;
use crate::present::render::cache::Cache;
use crate::present::render::context::DrawContext;
use crate::present::render::gl::{Format, Program, Texture};
use crate::present::render::lighting::{FrameLight, LightId};
use crate::systems::environment::{Environment, ShadowMethod};
use crate::systems::sprite::{Sheet, Sprites, TileMap};

/// The most lights with such shadows in a view, and the most sprites that one light minds. The nearest count.
const MAX_LIGHTS: usize = 64;
const MAX_SPRITES: usize = 512;
/// The radius of a light in metres, for each unit of the scene's `softness`.
const RADIUS: f32 = 0.1;
/// How many cells deep the face of a wall is lit.
const WALL_DEPTH: f32 = 1.5;

/// A chunk, and a digest of what is set in it.
type ChunkKey = ([i32; 2], u64);

#[derive(Default)]
pub(super) struct Shadows2d {
    polar: PolarMap,
    /// Convex shapes by chunk; with no chunk, those that are no tiles.
    chunks: Cache<TileMap, Option<ChunkKey>, Vec<Vec<Vec2>>>,
    silhouettes: Cache<Sheet, usize, Vec<[Vec2; 4]>>,
    /// A texel for each point and spot light of the view, then the maps. `None` if the view has no such shadows.
    table: Option<Texture>,
}

struct Caster {
    entity: Entity,
    /// From the pixels of its silhouette to the world.
    place: Affine2,
    centre: Vec3,
    radius: f32,
    silhouette: Rc<Vec<[Vec2; 4]>>,
}

impl Shadows2d {
    pub(super) fn sweep(&mut self) {
        // Each change of a tile leaves the shapes of its chunk behind.
        self.chunks.sweep_after(2);
        self.silhouettes.sweep();
    }

    pub(super) fn is_on(&self) -> bool {
        self.table.is_some()
    }

    pub(super) fn bind(&self, program: &Program, settings: &Environment) {
        self.table.iter().for_each(|table| program.texture("u_shadows_2d", table));
        program.set("u_light_radius_2d", settings.shadows.softness * RADIUS);
    }

    /// `rows` are the point and spot lights of the view, in the order in which shaders number them.
    pub(super) fn cast(
        &mut self,
        context: &DrawContext,
        batches: &[GpuBatch],
        lights: &[FrameLight],
        rows: &[LightId],
    ) {
        let (frame, table) = (context.frame, self.table.take());
        let lights = lights.iter().filter(|light| light.shadows);
        let mut lights = Vec::from_iter(lights.filter_map(|it| Some((rows.iter().position(|id| *id == it.id)?, it))));
        if lights.is_empty() || context.settings.shadows.method == ShadowMethod::None {
            return;
        }
        let mut maps = maps::visible(frame);
        maps.retain(|(_, style, _)| style.casts);
        if maps.is_empty() && frame.state.systems.get::<Sprites>().casters.is_empty() {
            return;
        }
        lights.sort_by_key(|(_, light)| light.origin.distance_squared(context.view.eye).to_bits());
        let sprites = self.sprites(frame, batches);
        let cell = |(place, _, map): &(Affine3A, _, std::sync::Arc<TileMap>)| place.x_axis.length() * map.cell_side();
        let depth = WALL_DEPTH * maps.iter().map(cell).fold(0.0, f32::max);

        let mut texels = vec![Vec4::ZERO; rows.len().next_multiple_of(RAYS)];
        for (row, light) in lights.into_iter().take(MAX_LIGHTS) {
            self.add_sprites(frame, &sprites, light);
            for (place, style, map) in &maps {
                if (place.translation.z - light.origin.z).abs() >= light.range {
                    continue;
                }
                let to_light = Affine2::from_cols(
                    place.x_axis.xy(),
                    place.y_axis.xy(),
                    place.translation.xy() - light.origin.xy(),
                );
                let (live, to_pixels) = (style.live(frame, map), to_light.inverse());
                let reach = (to_pixels.x_axis.abs() + to_pixels.y_axis.abs()) * light.range;
                for key in live.chunks_near(to_pixels.translation, reach).into_iter().map(Some).chain([None]) {
                    let shapes = self.chunks.get(map, key, || live.shadow_shapes(key.map(|(chunk, _)| chunk)));
                    self.add_walls(&shapes, to_light, light.range, depth);
                }
            }
            texels[row] = Vec4::new(light.origin.x, light.origin.y, (texels.len() / RAYS) as f32, depth);
            self.polar.finish(depth, &mut texels);
        }
        self.table.insert(table.unwrap_or_else(|| Texture::table(Format::Floats))).fill_table(&texels);
    }

    fn add_walls(&mut self, shapes: &[Vec<Vec2>], to_light: Affine2, range: f32, depth: f32) {
        let mut corners = Vec::new();
        for shape in shapes {
            corners.clear();
            corners.extend(shape.iter().map(|corner| to_light.transform_point2(*corner)));
            let [low, high] =
                corners.iter().fold([Vec2::MAX, Vec2::MIN], |[low, high], at| [low.min(*at), high.max(*at)]);
            if Vec2::ZERO.max(low).min(high).length() < range {
                self.polar.add(&corners, depth);
            }
        }
    }

    /// A sprite does not hide a light that it carries.
    fn add_sprites(&mut self, frame: &Frame, sprites: &[Caster], light: &FrameLight) {
        let carriers = Vec::from_iter(frame.state.world.lineage(light.id.0));
        let distance = |caster: &Caster| caster.centre.distance(light.origin);
        let is_reached = |it: &&Caster| distance(it) < light.range + it.radius && !carriers.contains(&it.entity);
        let mut near = Vec::from_iter(sprites.iter().filter(is_reached));
        if near.len() > MAX_SPRITES {
            near.select_nth_unstable_by_key(MAX_SPRITES, |caster| distance(caster).to_bits());
        }
        for caster in near.into_iter().take(MAX_SPRITES) {
            for corners in caster.silhouette.iter() {
                self.polar.add(&corners.map(|at| caster.place.transform_point2(at) - light.origin.xy()), 0.0);
            }
        }
    }

    fn sprites(&mut self, frame: &Frame, batches: &[GpuBatch]) -> Vec<Caster> {
        let sprites = frame.state.systems.get::<Sprites>();
        let caster = |(&entity, &(home, showing)): (&Entity, &(usize, crate::systems::sprite::FrameSource))| {
            let (batch, sheet) = (&sprites.batches[home], &sprites.batches[home].sheet);
            let quad = batches[home].quads.get(batch.owners.binary_search(&entity).ok()?)?;
            let shown = showing.frame_at(sheet, frame.state.world_tick());
            let silhouette = self.silhouettes.get(sheet, shown, || sheet.silhouette(shown));
            let radius = quad.half_extent(sheet.frames[shown].reach()).length();
            Some(Caster { entity, place: quad.in_plane(), centre: quad.origin, radius, silhouette })
        };
        sprites.casters.iter().filter_map(caster).collect()
    }
}
