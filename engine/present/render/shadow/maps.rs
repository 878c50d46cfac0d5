//! Texture shadows. A map is drawn again only when its light, or something in it, has changed. While a few things
//! move among many that keep still, those are kept in a backdrop, and only the few are drawn over a copy of it.

use std::f32::consts::{FRAC_PI_2, PI};
use std::rc::Rc;

use glam::{Affine3A, Quat, UVec2, Vec2, Vec3, Vec4};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{cascades, casters, is_shaped};
use crate::core::data::{Diagnostic, Entity};
use crate::present::render::Frame;
use crate::present::render::context::DrawContext;
use crate::present::render::gl::{Format, Framebuffer, Texture};
use crate::present::render::lighting::{FrameLight, LightId, Shadow, VisibleLight, map_count};
use crate::present::render::meshes::{Meshes, Purpose};
use crate::present::render::scene::{Item, Scene};
use crate::present::render::target::Canvas;
use crate::systems::camera::{Lens, Rect, View};
use crate::systems::environment::{ShadowMethod, Shadows};
use crate::systems::image::Sampling;
use crate::systems::light::LightKind;

/// Metres from a point or spot light within which nothing casts a shadow.
const NEAR: f32 = 0.05;

/// The layers that every GL 3.3 driver allows a texture.
const MAX_LAYERS: usize = 256;

/// The yaw and pitch of each face of a point light, as `local_light_shadow_place` in `shadows.glsl` has them.
const CUBE_FACES: [(f32, f32); 6] =
    [(0.0, 0.0), (PI, 0.0), (FRAC_PI_2, 0.0), (-FRAC_PI_2, 0.0), (0.0, -FRAC_PI_2), (0.0, FRAC_PI_2)];

/// A light, its face or cascade, and for a sun the camera that the cascade is fitted to.
type Owner = (LightId, usize, Option<Entity>);

/// With fewer triangles than this, drawing them again is quicker than copying a backdrop.
const MIN_BACKDROP_TRIANGLES: usize = 2000;

#[derive(Default)]
struct Layer {
    owner: Option<Owner>,
    /// The fingerprint of each caster that was drawn into it, in order of value.
    drawn: Vec<u64>,
    /// A map of only some casters, and their fingerprints.
    backdrop: Option<(Canvas, Vec<u64>)>,
    /// The last view that used it.
    used: u64,
}

pub(crate) struct ShadowMaps {
    texture: Option<Rc<Texture>>,
    framebuffer: Framebuffer,
    layers: Vec<Layer>,
    /// Counts views.
    clock: u64,
}

impl Default for ShadowMaps {
    fn default() -> Self {
        ShadowMaps { texture: None, framebuffer: Framebuffer::new(&[]), layers: Vec::new(), clock: 0 }
    }
}

/// One map that a view needs.
struct Face<'a> {
    light: usize,
    owner: Owner,
    view: View,
    casters: Vec<&'a Item>,
}

impl ShadowMaps {
    /// Brings the shadows of `lit` up to date for the pass's view, which is that of `camera`.
    pub(crate) fn draw(
        &mut self,
        context: &mut DrawContext,
        scene: &Scene,
        meshes: &Meshes,
        lit: &mut [VisibleLight],
        camera: Option<Entity>,
        only_shaped: bool,
    ) -> Rc<Texture> {
        let settings = &context.settings.shadows;
        let mut faces = Vec::new();
        for (light, lit) in lit.iter_mut().enumerate().filter(|(_, lit)| lit.light.brightness > 0.0) {
            let sun = lit.light.kind == LightKind::Directional;
            let mut near = casters(scene, lit.light);
            near.retain(|item| !only_shaped || is_shaped(item, scene));
            for (index, view) in views(lit.light, context.view, settings, &mut lit.shadow).into_iter().enumerate() {
                let casters: Vec<&Item> =
                    near.iter().copied().filter(|item| view.sees_or_precedes(item.bounds)).collect();
                if !casters.is_empty() {
                    faces.push(Face { light, owner: (lit.light.id, index, camera.filter(|_| sun)), view, casters });
                }
            }
        }
        if faces.len() > MAX_LAYERS {
            let message = format!("a view has at most {MAX_LAYERS} shadow maps, so some lights' shadows are left out");
            context.frame.state.assets.report(Diagnostic::warning(message));
            faces.truncate(MAX_LAYERS);
        }
        let texture = self.reserve(&faces, settings);
        for face in faces {
            let layer = self.layer_for(face.owner);
            lit[face.light].shadow.layers[face.owner.1] = layer as f32;
            self.framebuffer.attach(&texture, layer);
            let context = &mut DrawContext { view: &face.view, gpu: context.gpu, ..*context };
            let (layer, waiting) = (&mut self.layers[layer], context.gpu.programs.draws_waiting());
            layer.update(context, scene, meshes, &face.casters, &self.framebuffer);
            if context.gpu.programs.draws_waiting() > waiting {
                layer.drawn.clear();
                layer.backdrop.iter_mut().for_each(|(_, kept)| kept.clear());
            }
        }
        texture
    }

    /// Makes room for `faces`, and keeps the layers that they already own from being given away.
    fn reserve(&mut self, faces: &[Face], settings: &Shadows) -> Rc<Texture> {
        // Room is kept for the view before too, so that two cameras do not take turns to evict each other.
        let owned = |layer: &Layer| faces.iter().any(|face| Some(face.owner) == layer.owner);
        let others =
            self.layers.iter().filter(|layer| layer.owner.is_some() && layer.used == self.clock && !owned(layer));
        // Beside stencil shadows, `textures` counts lights, each of which may need several maps.
        let most = if settings.method == ShadowMethod::Stencil { MAX_LAYERS } else { settings.textures };
        let wanted = (faces.len() + others.count()).clamp(1, most).max(faces.len());
        let size = UVec2::splat(settings.resolution);
        let texture = match self.texture.take() {
            Some(texture) if texture.size() == size && (wanted..=most).contains(&self.layers.len()) => texture,
            _ => {
                let count = wanted.next_multiple_of(4).min(most).max(wanted);
                self.layers = std::iter::repeat_with(Layer::default).take(count).collect();
                Rc::new(Texture::array(size, self.layers.len(), Format::Shadow, Sampling::LINEAR))
            }
        };
        self.clock += 1;
        for layer in self.layers.iter_mut().filter(|layer| owned(layer)) {
            layer.used = self.clock;
        }
        self.texture.insert(texture).clone()
    }

    /// The owner's layer, or else the one that has gone unused the longest.
    fn layer_for(&mut self, owner: Owner) -> usize {
        let rank = |&index: &usize| (self.layers[index].owner != Some(owner), self.layers[index].used);
        let index = (0..self.layers.len()).min_by_key(rank).expect("there is room for every face");
        (self.layers[index].owner, self.layers[index].used) = (Some(owner), self.clock);
        index
    }
}

impl Layer {
    /// `map` is the framebuffer that draws into this layer.
    fn update(
        &mut self,
        context: &mut DrawContext,
        scene: &Scene,
        meshes: &Meshes,
        casters: &[&Item],
        map: &Framebuffer,
    ) {
        let (view, frame) = (context.view, context.frame);
        let seen = xxh3_64(bytemuck::bytes_of(&view.view_projection));
        let prints: Vec<u64> = casters.iter().map(|item| fingerprint(item, seen, scene, frame)).collect();
        let mut sorted = prints.clone();
        sorted.sort_unstable();
        let before = std::mem::replace(&mut self.drawn, sorted);
        if before == self.drawn {
            context.gpu.statistics.shadow_maps_reused += 1;
            return;
        }
        context.gpu.statistics.shadow_maps_drawn += 1;

        let is_still = |print: &u64| before.binary_search(print).is_ok();
        let those = |still: bool| -> Vec<&Item> {
            casters.iter().zip(&prints).filter(|(_, print)| is_still(print) == still).map(|(item, _)| *item).collect()
        };
        let still = those(true);
        if still.iter().map(|item| item.triangles()).sum::<usize>() < MIN_BACKDROP_TRIANGLES {
            map.clear_depth(view.area);
            return meshes.draw(context, scene, casters, Purpose::Shadow);
        }
        let (backdrop, kept) =
            self.backdrop.get_or_insert_with(|| (Canvas::new(view.area.size, Format::Shadow), Vec::new()));
        let wanted: Vec<u64> = self.drawn.iter().copied().filter(is_still).collect();
        if *kept != wanted {
            *kept = wanted;
            backdrop.framebuffer.clear_depth(view.area);
            meshes.draw(context, scene, &still, Purpose::Shadow);
        }
        backdrop.framebuffer.copy_depth(map, view.area);
        map.bind(view.area);
        meshes.draw(context, scene, &those(false), Purpose::Shadow);
    }
}

/// What each of a light's maps sees. Notes in `shadow` how to find a point in them.
fn views(light: &FrameLight, camera: &View, settings: &Shadows, shadow: &mut Shadow) -> Vec<View> {
    let area = Rect::whole(UVec2::splat(settings.resolution));
    let count = map_count(light, settings);
    if light.kind == LightKind::Directional {
        shadow.axes = light.axes();
        shadow.cascades[..count].copy_from_slice(&cascades::fit(camera, shadow.axes, count, settings));
        let view = |cascade: &Vec4| {
            let lens = Lens {
                half: Vec2::splat(cascade.w),
                orthographic: true,
                mirrored: false,
                near: -cascade.w,
                far: cascade.w,
            };
            View::new(
                Affine3A::from_quat(shadow.axes.inverse()) * Affine3A::from_translation(cascade.truncate()),
                lens,
                area,
            )
        };
        return shadow.cascades[..count].iter().map(view).collect();
    }
    // A little wider than the light, so that the blur stays on the map.
    let spare = 1.0 + 2.0 * (settings.softness + 2.0) / settings.resolution as f32;
    let half = if count == 1 { light.outer.tan() * spare } else { spare };
    // Rounded up, so that a range that pulses leaves the maps as they are.
    let far = light.range.max(1.0).log2().ceil().exp2();
    shadow.axes = if count == 1 { light.axes() } else { Quat::IDENTITY };
    shadow.lens = Vec4::new(1.0 / half, NEAR, far, f32::from(count == 6));
    let view = |&(yaw, pitch): &(f32, f32)| {
        let turn = shadow.axes.inverse() * Quat::from_rotation_y(yaw) * Quat::from_axis_angle(Vec3::X, pitch);
        let lens = Lens { half: Vec2::splat(half), orthographic: false, mirrored: false, near: NEAR, far };
        View::new(Affine3A::from_rotation_translation(turn, light.origin), lens, area)
    };
    CUBE_FACES[..count].iter().map(view).collect()
}

/// Of what a caster puts into a map. `seen` is the fingerprint of the map's view.
fn fingerprint(item: &Item, seen: u64, scene: &Scene, frame: &Frame) -> u64 {
    let gpu_material = &scene.gpu_materials[item.gpu_material];
    let shaping = if gpu_material.shapes_shadows() {
        gpu_material.fingerprint(frame)
    } else {
        u64::from(gpu_material.material.two_sided)
    };
    let (joints, weights) = match item.deformed.as_ref().map(|it| &it.deformation) {
        Some(deformation) => (&deformation.joints[..], &deformation.weights[..]),
        None => Default::default(),
    };
    let seed = weights.iter().fold(seen ^ item.mesh.fingerprint ^ shaping, |seed, &(target, weight)| {
        xxh3_64_with_seed(bytemuck::bytes_of(&[target as u32, weight.to_bits()]), seed)
    });
    let matrices = [&item.transform].into_iter().chain(joints).map(Affine3A::to_cols_array);
    matrices.fold(seed, |seed, matrix| xxh3_64_with_seed(bytemuck::bytes_of(&matrix), seed))
}
