//! Shadows, by either method. Each ends as layers of a texture, which `shadows.glsl` reads.
//!
//! Stencil shadows know a caster only by its triangles, and fall only on what is in the depth buffer. So maps serve
//! beside them: one set for the casters that a material shapes, and one for the things that are transparent.

mod cascades;
mod maps;
mod stencil;

use maps::ShadowMaps;
pub(super) use stencil::{Hull, StencilShadows};

use super::Frame;
use super::context::DrawContext;
use super::lighting::{FrameLight, Shadow, ShadowTextures, VisibleLight};
use super::meshes::Meshes;
use super::scene::{Item, Scene};
use super::target::Target;
use crate::core::data::Entity;
use crate::systems::light::{Channel, LightKind};
use crate::systems::sprite::{DrawStyle, Sprites, Tiles};

#[derive(Default)]
pub(super) struct ShadowPass {
    maps: ShadowMaps,
    /// Of only the casters that stencil shadows leave out.
    shaped_maps: ShadowMaps,
}

impl ShadowPass {
    /// Draws the shadows of `lit` for the pass's view, which is that of `camera`. With `stencil`, they are stencil
    /// shadows, on those solid items in that target.
    pub(crate) fn draw(
        &mut self,
        context: &mut DrawContext,
        (scene, meshes): (&Scene, &Meshes),
        lit: &mut [VisibleLight],
        camera: Option<Entity>,
        stencil: Option<(&[&Item], &mut Target)>,
    ) -> ShadowTextures {
        let count = lit.iter().filter(|it| it.shadow_weight > 0.0).count();
        let lit = &mut lit[..count];
        lit.iter_mut().for_each(|it| it.shadow = Shadow::default());
        match stencil {
            _ if count == 0 => ShadowTextures::default(),
            None => {
                ShadowTextures { masks: None, maps: Some(self.maps.draw(context, scene, meshes, lit, camera, false)) }
            }
            Some((solid, target)) => {
                let maps = (scene.items.iter().any(|item| item.casts && is_shaped(item, scene)))
                    .then(|| self.shaped_maps.draw(context, scene, meshes, lit, camera, true));
                let masks = target.stencil.take().filter(|masks| masks.holds(count));
                let masks = masks.unwrap_or_else(|| StencilShadows::new(target.size(), count));
                ShadowTextures {
                    masks: Some(target.stencil.insert(masks).draw(context, scene, meshes, solid, lit)),
                    maps,
                }
            }
        }
    }
}

/// Whether anything takes shadows that stencil masks cannot give: what is transparent, what a camera holds, or haze.
pub(super) fn needs_maps(frame: &Frame, scene: &Scene, blended: &[&Item], lit: &[VisibleLight]) -> bool {
    let mut meshes = blended.iter().copied().chain(scene.items.iter().filter(|item| item.view_layer.is_some()));
    let has_beam = |light: &FrameLight| light.kind == LightKind::Spot && light.state[Channel::VolumeRadius] > 0.0;
    meshes.any(|item| item.receives && !scene.gpu_materials[item.gpu_material].material.unlit)
        || lit.iter().any(|it| it.shadow_weight > 0.0 && has_beam(it.light))
        || frame
            .state
            .systems
            .get::<Sprites>()
            .batches
            .iter()
            .any(|batch| batch.lit && batch.draw_style != DrawStyle::Solid)
        || frame.particles.pools().any(|pool| pool.kind.settings.lit)
        || frame.state.world.query::<&Tiles>().iter().any(|tiles| tiles.lit)
}

/// Whether its shadow is not that of its triangles.
fn is_shaped(item: &Item, scene: &Scene) -> bool {
    scene.gpu_materials[item.gpu_material].shapes_shadows()
}

/// What may come between a light and the things it lights. An entity's mesh never blocks its own light: it is the bulb.
fn casters<'a>(scene: &'a Scene, light: &FrameLight) -> Vec<&'a Item> {
    let (centre, radius) = light.sphere();
    let reached = |item: &Item| {
        light.kind == LightKind::Directional || item.bounds.distance_squared(centre).sqrt() < radius + 0.1
    };
    scene.items.iter().filter(|item| item.casts && (item.entity, 0) != light.id && reached(item)).collect()
}
