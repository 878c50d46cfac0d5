//! Shadows, by either method. Each ends as layers of a texture, which `shadows.glsl` reads.
//!
//! Stencil shadows know a caster only by its triangles, and fall only on what is in the depth buffer. So maps serve
//! beside them: one set for the casters that a material shapes, and one for the things that are transparent.

mod cascades;
mod maps;
mod stencil;

use std::rc::Rc;

use glam::{Quat, Vec4};

use maps::ShadowMaps;
pub(super) use stencil::{Hull, StencilShadows};

use super::gl::Texture;
use super::lighting::{Lamp, Lit};
use super::meshes::Meshes;
use super::scene::{Item, Scene};
use super::stage::Stage;
use super::target::Target;
use super::{Frame, ShadowMethod, Shadows};
use crate::data::Entity;
use crate::light::{Channel, LightKind};
use crate::sprite::{Coat, Tiles};

/// How to find a point in one light's shadows.
pub(super) struct Shadow {
    /// From the world's axes to those of the maps.
    pub axes: Quat,
    /// For a point or spot light: 1 / tan of half the field, near, far, and 1 if it has six faces.
    pub lens: Vec4,
    /// For a sun: each map's centre in `axes`, and half its width.
    pub cascades: [Vec4; 4],
    /// The layer of each face or cascade, or -1 where nothing casts a shadow.
    pub layers: [f32; 8],
    /// The layer of its stencil mask.
    pub mask: f32,
}

impl Default for Shadow {
    fn default() -> Self {
        Shadow { axes: Quat::IDENTITY, lens: Vec4::ONE, cascades: [Vec4::ZERO; 4], layers: [-1.0; 8], mask: 0.0 }
    }
}

#[derive(Default)]
pub(super) struct ShadowTextures {
    pub masks: Option<Rc<Texture>>,
    pub maps: Option<Rc<Texture>>,
}

#[derive(Default)]
pub(super) struct ShadowPass {
    maps: ShadowMaps,
    /// Of only the casters that stencil shadows leave out.
    shaped_maps: ShadowMaps,
}

impl ShadowPass {
    /// Draws the shadows of `lit` for the stage's view, which is that of `camera`. With `stencil`, they are stencil
    /// shadows, on those solid items in that target.
    pub fn draw(
        &mut self,
        stage: &mut Stage,
        (scene, meshes): (&Scene, &Meshes),
        lit: &mut [Lit],
        camera: Option<Entity>,
        stencil: Option<(&[&Item], &mut Target)>,
    ) -> ShadowTextures {
        let count = lit.iter().filter(|it| it.shadow_weight > 0.0).count();
        let lit = &mut lit[..count];
        lit.iter_mut().for_each(|it| it.shadow = Shadow::default());
        match stencil {
            _ if count == 0 => ShadowTextures::default(),
            None => {
                ShadowTextures { masks: None, maps: Some(self.maps.draw(stage, scene, meshes, lit, camera, false)) }
            }
            Some((solid, target)) => {
                let maps = (scene.items.iter().any(|item| item.casts && is_shaped(item, scene)))
                    .then(|| self.shaped_maps.draw(stage, scene, meshes, lit, camera, true));
                let masks = target.stencil.take().filter(|masks| masks.holds(count));
                let masks = masks.unwrap_or_else(|| StencilShadows::new(target.size(), count));
                ShadowTextures {
                    masks: Some(target.stencil.insert(masks).draw(stage, scene, meshes, solid, lit)),
                    maps,
                }
            }
        }
    }
}

/// Whether anything takes shadows that stencil masks cannot give: what is transparent, what a camera holds, or haze.
pub(super) fn needs_maps(frame: &Frame, scene: &Scene, blended: &[&Item], lit: &[Lit]) -> bool {
    let mut meshes = blended.iter().copied().chain(scene.items.iter().filter(|item| item.hand.is_some()));
    let has_beam = |lamp: &Lamp| lamp.kind == LightKind::Spot && lamp.shine[Channel::VolumeRadius] > 0.0;
    meshes.any(|item| item.receives && !scene.finishes[item.finish].material.unlit)
        || lit.iter().any(|it| it.shadow_weight > 0.0 && has_beam(it.lamp))
        || frame.state.sprites.batches.iter().any(|batch| batch.lit && batch.coat != Coat::Solid)
        || frame.particles.swarms().any(|swarm| swarm.kind.settings.lit)
        || frame.state.world.query::<&Tiles>().iter().any(|tiles| tiles.lit)
}

/// Whether its shadow is not that of its triangles.
fn is_shaped(item: &Item, scene: &Scene) -> bool {
    scene.finishes[item.finish].shapes_shadows()
}

/// How many textures a light's shadows take.
pub(super) fn cost(lamp: &Lamp, settings: &Shadows) -> usize {
    if settings.method == ShadowMethod::Stencil { 1 } else { map_count(lamp, settings) }
}

fn map_count(lamp: &Lamp, settings: &Shadows) -> usize {
    match lamp.kind {
        LightKind::Directional => settings.cascades.min(settings.textures),
        // One map stretched wider than this has too few pixels left for its middle.
        LightKind::Spot if lamp.outer < 65f32.to_radians() => 1,
        _ => 6,
    }
}

/// What may come between a light and the things it lights. An entity's mesh never blocks its own light: it is the bulb.
fn casters<'a>(scene: &'a Scene, lamp: &Lamp) -> Vec<&'a Item> {
    let (centre, radius) = lamp.sphere();
    let reached =
        |item: &Item| lamp.kind == LightKind::Directional || item.bounds.distance_squared(centre).sqrt() < radius + 0.1;
    scene.items.iter().filter(|item| item.casts && (item.entity, 0) != lamp.id && reached(item)).collect()
}
