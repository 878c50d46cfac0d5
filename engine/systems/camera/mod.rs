//! Cameras, and entities that are held in front of them. It works out views, and draws nothing.

mod api;
mod projection;
mod split;
mod view;

use crate::systems::input::Controls;
use glam::Affine3A;
use glam::UVec2;

pub use projection::Projection;
pub(crate) use split::{Split, view_size};
pub(crate) use view::{Lens, Rect, View};

use crate::core::data::{DataError, Entity, Rule};
use crate::core::input::Player;
use crate::core::state::{Quota, Registry, State};
use crate::core::world::{Component, Pose};
use crate::record;

/// The most pixels along either side of a frame.
pub(crate) const MAX_SIDE: u32 = 8192;
/// The most cameras that a mod may spawn, and the most pixels in all of their textures.
const MOD_CAMERAS: usize = 64;
const MOD_TEXTURE_PIXELS: usize = 24 << 20;

record! {
    /// A view of the scene, along the entity's -Z.
    pub struct Camera {
        /// Degrees from the bottom of the view to its top.
        fov: f32 = 60.0 => 0.01..=179.0,
        /// Millimetres, for a sensor 24 mm high. It takes the place of `fov`.
        focal_length: Option<f32> = None => 0.2..=1e5,
        /// Metres within which nothing is drawn.
        near: f32 = 0.1 => 1e-4..=1e6,
        /// Metres beyond which nothing is drawn.
        far: f32 = 1000.0 => 1e-3..=1e7,
        /// Things look the same size at any distance.
        orthographic: bool = false,
        /// The metres from the bottom of an orthographic view to its top.
        height: f32 = 10.0 => 1e-3..=1e7,
        /// Takes the place of `height`, and keeps the view on whole pixels, for pixel art.
        pixels_per_metre: Option<f32> = None => 1e-3..=1e5,
        /// Whether its view is drawn.
        active: bool = true,
        /// The only player who sees it. Players at one machine whose main cameras differ split its window.
        player: Option<Player> = None,
        /// Views are drawn from the lowest layer up, and within a layer from the oldest entity on.
        layer: i32 = 0,
        /// [left, top, width, height] as shares of the window.
        viewport: [f32; 4] = [0.0, 0.0, 1.0, 1.0] => 0.0..=1.0,
        /// Swaps left and right.
        mirrored: bool = false,
        /// Draws into a texture of this many pixels, for a mesh's `view`, and not on the screen.
        texture_size: Option<[u32; 2]> = None => 1..=2048,
        /// For the main camera: the scene is drawn in this many pixels, which `pixels_per_metre` then counts, and is
        /// shown as many whole times as large as the window has room for.
        resolution: Option<[u32; 2]> = None => 16..=4096,
        /// Meshes with any of these tags are left out of this view. They still cast shadows.
        hides: Vec<String> = Vec::new() => Rule::AtMost(32),
        /// Turns the drawn view by the mouse movement that the next tick will bring, so that it shows at once.
        mouse_look: bool = false,
        /// What `mouse_look` swings the camera about.
        pivot: Option<Entity> = None,
        /// The degrees of pitch that `mouse_look` stays within.
        pitch_range: [f32; 2] = [-89.0, 89.0] => -90.0..=90.0,
        /// The most degrees that `mouse_look` turns ahead of the script.
        look_limit: f32 = 180.0 => 0.0..,
        /// With `mouse_look`: the degrees of yaw in the last tick that did not come from the mouse, to be drawn as
        /// a smooth turn.
        steady_turn: f32 = 0.0,
    }
    verify = |camera| match camera.near < camera.far {
        true => Ok(()),
        false => Err(DataError::new(format!("{} must be beyond the `near` of {}", camera.far, camera.near)).at("far")),
    };
}

record! {
    /// Holds an entity, and all below it, in front of a camera: its position is relative to the camera, and it is
    /// drawn over the scene, so it never sinks into a wall.
    pub(crate) struct ViewSpace {
        /// Left out, the main camera.
        camera: Option<Entity> = None,
        /// Its place among views and other such entities, which are drawn from the lowest layer up.
        layer: i32 = 1,
    }
}

impl Component for Camera {
    const NAME: &'static str = "camera";
}

impl Component for ViewSpace {
    const NAME: &'static str = "view_space";
}

impl Camera {
    /// The tangent of half the vertical field of view.
    pub fn half_field(&self) -> f32 {
        self.focal_length.map_or_else(|| (self.fov.to_radians() / 2.0).tan(), |length| 12.0 / length)
    }

    pub(crate) fn is_pixel_exact(&self) -> bool {
        self.orthographic && self.pixels_per_metre.is_some()
    }

    fn fills_window(&self) -> bool {
        self.texture_size.is_none() && self.viewport == [0.0, 0.0, 1.0, 1.0]
    }
}

/// The cameras that have anything to show to the acting player, in the order of drawing. One who has no camera watches
/// through player 1's.
pub(crate) fn shown(state: &State) -> Vec<(Entity, Camera)> {
    let seen_by = |player| {
        let mut query = state.world.query::<(&Entity, &Camera)>();
        let seen = query.iter().filter(|(_, it)| it.active && it.player.is_none_or(|only| only == player));
        Vec::from_iter(seen.map(|(entity, it)| (*entity, it.clone())))
    };
    let mut cameras = seen_by(state.acting_player());
    if cameras.iter().all(|(_, camera)| camera.texture_size.is_some()) {
        cameras = seen_by(Player::FIRST);
    }
    cameras.sort_by_key(|(entity, camera)| (camera.layer, *entity));
    let covered = cameras.iter().rposition(|(_, camera)| camera.fills_window()).unwrap_or(0);
    let kept =
        cameras.into_iter().enumerate().filter(|(place, (_, it))| *place >= covered || it.texture_size.is_some());
    kept.map(|(_, camera)| camera).collect()
}

/// The main camera's `resolution`, narrowed as much as the acting player's part of a split window is.
pub(crate) fn resolution(state: &State) -> Option<UVec2> {
    let [width, height] = state.world.get::<Camera>(main_camera(state)?)?.resolution?;
    let grid = Split::of(state).map_or(UVec2::ONE, |split| split.grid);
    Some(UVec2::new(width * grid.y / grid.x, height))
}

/// Where a picture of a low resolution lies in a window. Only a window that is too small for it gets parts of pixels.
pub(crate) fn letterbox(resolution: UVec2, window: UVec2) -> Rect {
    let fit = (window.as_vec2() / resolution.as_vec2()).min_element();
    let size =
        (resolution.as_vec2() * if fit < 1.0 { fit } else { fit.floor() }).as_uvec2().min(window).max(UVec2::ONE);
    Rect { min: window.saturating_sub(size) / 2, size }
}

/// What a camera sees in its player's part of the window as the simulation knows it, in logical pixels. `None` for an empty viewport.
pub(crate) fn projection(state: &State, camera: &Camera, entity: Entity) -> Option<Projection> {
    let (window_size, dpi, resolution) = state.as_player(camera.player.unwrap_or(state.acting_player()), || {
        (view_size(state), state.own::<Controls>().dpi, resolution(state))
    });
    let pose = state.world.pose(entity);
    let Some(resolution) = resolution.filter(|_| camera.texture_size.is_none()) else {
        return Projection::new(camera, pose, window_size.as_uvec2());
    };
    let window = (window_size * dpi).round().as_uvec2();
    Some(Projection::new(camera, pose, resolution)?.shown_in(resolution, letterbox(resolution, window), window, dpi))
}

/// The first camera that shows on the screen.
pub fn main_camera(state: &State) -> Option<Entity> {
    shown(state).into_iter().find(|(_, camera)| camera.texture_size.is_none()).map(|(entity, _)| entity)
}

/// A pose as a matrix that neither scales nor skews.
pub(crate) fn rigid(pose: Pose) -> Affine3A {
    Affine3A::from_rotation_translation(pose.rotation.normalize(), pose.position)
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<Camera>();
    registry.add_component::<ViewSpace>();
    registry.add_quota(Quota::new::<&Camera>("cameras", MOD_CAMERAS).keeping(1).with_audit(audit_textures));
    api::bind(registry.api());
}

fn audit_textures(state: &mut State, cameras: &[Entity]) -> Option<String> {
    let pixels = |entity: &Entity| {
        let [width, height] = state.world.get::<Camera>(*entity).filter(|camera| camera.active)?.texture_size?;
        Some(width as usize * height as usize)
    };
    (cameras.iter().filter_map(pixels).sum::<usize>() > MOD_TEXTURE_PIXELS)
        .then(|| format!("a mod's cameras may have {MOD_TEXTURE_PIXELS} pixels of textures"))
}
