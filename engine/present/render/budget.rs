//! Bounds what a frame spends on cameras, haze, coronas and decals, however many a script makes. The game's entities
//! are served before those that mods spawned, and the oldest first, so the newest are the ones that are dropped or
//! reduced.

use glam::{Vec2, Vec3};

use crate::core::data::{Diagnostic, Entity};
use crate::core::state::State;
use crate::systems::camera::{Camera, View};

const MAX_VIEWS: usize = 16;
/// The pixels of all cameras' textures together. One takes about 60 bytes with antialiasing.
const MAX_TEXTURE_PIXELS: u32 = 6 << 20;
/// No texture is reduced below this many pixels.
const MIN_TEXTURE_PIXELS: u32 = 256 * 256;

/// Names an entity, and the mod that spawned it.
fn describe(state: &State, entity: Entity) -> String {
    let owner = state.world.owner(entity).map(|pack| format!(" of the mod {pack}"));
    state.world.describe(entity) + &owner.unwrap_or_default()
}

/// Those of the shown cameras to draw, in the order of drawing, with textures that fit the budget.
pub(super) fn cameras(mut cameras: Vec<(Entity, Camera)>, state: &State) -> Vec<(Entity, Camera)> {
    cameras
        .sort_by_key(|(entity, camera)| (camera.texture_size.is_some(), state.world.owner(*entity).is_some(), *entity));
    if let Some((first, _)) = cameras.get(MAX_VIEWS) {
        let first = describe(state, *first);
        let message = format!("only {MAX_VIEWS} cameras can be drawn at once; {first} and those after it are not");
        state.assets.report(Diagnostic::error(message));
        cameras.truncate(MAX_VIEWS);
    }
    let pixels = |camera: &Camera| camera.texture_size.map_or(0, |[width, height]| width * height);
    let (mut total, mut oldest_reduced) = (cameras.iter().map(|(_, camera)| pixels(camera)).sum::<u32>(), None);
    for (entity, camera) in cameras.iter_mut().rev() {
        while total > MAX_TEXTURE_PIXELS && pixels(camera) > MIN_TEXTURE_PIXELS {
            total -= pixels(camera);
            camera.texture_size = camera.texture_size.map(|size| size.map(|side| side.div_ceil(2)));
            camera.pixels_per_metre = camera.pixels_per_metre.map(|pixels| pixels / 2.0);
            total += pixels(camera);
            oldest_reduced = Some(*entity);
        }
    }
    if let Some(first) = oldest_reduced.map(|entity| describe(state, entity)) {
        state.assets.report(Diagnostic::warning(format!(
            "cameras' textures may have {MAX_TEXTURE_PIXELS} pixels in all; those of {first} and after are reduced"
        )));
    }
    cameras.sort_by_key(|(entity, camera)| (camera.layer, *entity));
    cameras
}

/// The overdraw that haze, coronas or decals may still cause in a view.
pub(super) struct Overdraw<'a> {
    view: &'a View,
    left: f32,
    /// What the smallest one is charged, since it costs something besides its pixels.
    least: f32,
    first_refused: Option<Entity>,
}

impl<'a> Overdraw<'a> {
    /// Each haze is a draw call, and its pixels are costly.
    pub(crate) fn of_haze(view: &'a View) -> Overdraw<'a> {
        Overdraw { view, left: 48.0, least: 48.0 / 1024.0, first_refused: None }
    }

    pub(crate) fn of_coronas(view: &'a View) -> Overdraw<'a> {
        Overdraw { view, left: 128.0, least: 128.0 / 16384.0, first_refused: None }
    }

    pub(crate) fn of_decals(view: &'a View) -> Overdraw<'a> {
        Overdraw { view, left: 64.0, least: 64.0 / 8192.0, first_refused: None }
    }

    /// Charges for something the size of this sphere, and returns whether there was room for it.
    pub(crate) fn admits(&mut self, light: Entity, centre: Vec3, radius: f32) -> bool {
        let depth = self.view.depth_of(centre);
        let (low, high) = self.view.cover(centre, radius, [depth - radius, depth + radius]);
        let share = ((high - low).max(Vec2::ZERO).element_product() / 4.0).max(self.least);
        let fits = share <= self.left;
        self.left -= if fits { share } else { 0.0 };
        self.first_refused = self.first_refused.or((!fits).then_some(light));
        fits
    }

    /// `key` is the light's key that asks for this glow.
    pub(crate) fn report(&self, key: &str, state: &State) {
        if let Some(light) = self.first_refused {
            let whose = state.world.owner(light).map(|pack| format!(" of the mod {pack}")).unwrap_or_default();
            state.assets.report(Diagnostic::warning(format!(
                "too many lights in view have a {key}; the newest{whose} are drawn without"
            )));
        }
    }
}
