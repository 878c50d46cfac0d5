//! Small pictures of assets, drawn by the game's own renderer when the browser first shows them.

use std::collections::HashMap;

use egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;

use super::edit_world::EditWorld;
use super::files::spelling;
use super::view::{Extents, OrbitCamera};
use crate::app::game::Game;
use crate::core::data::Value;
use crate::core::pack::Stack;
use crate::present::particle::Emitter;
use crate::present::render::{Frame, Renderer};
use crate::systems::image::Image;
use crate::systems::model::Mesh;
use crate::systems::overlay::Overlay;

/// Pixels, which are enough for a screen of twice the density.
const SIDE: u32 = 128;
/// Past so many, all are dropped, and those in view are drawn again.
const MAX_KEPT: usize = 1024;

/// An asset's kind and name.
pub(crate) type AssetName = (&'static str, String);

/// An entity that shows an asset.
pub(crate) fn entity_showing(kind: &str, name: &str) -> Option<Value> {
    let keys = match kind {
        "prefab" => "{ prefab = NAME }",
        "model" => "{ mesh = { model = NAME } }",
        "material" => "{ mesh = { shape = 'sphere', material = NAME } }",
        "particle type" => "{ emitter = { type = NAME } }",
        "sprite sheet" => "{ sprite = { sheet = NAME } }",
        "tile map" => "{ tilemap = { map = NAME } }",
        _ => return None,
    };
    spelling::parse(&keys.replace("NAME", &spelling::inline(&name.into()))).ok()
}

/// A camera that sees all of a world, once its particles have spread. `None` if nothing in it is drawn.
pub(crate) fn camera_for(world: &mut EditWorld) -> Option<OrbitCamera> {
    if !world.state.world.holders::<Emitter>().is_empty() {
        (0..if world.has_bursts() { 4 } else { 12 }).for_each(|_| world.advance(0.1));
    }
    let bounds = Extents::default().bounds(&world.state, &world.state.world.entities());
    let particles = world.particles.pools().flat_map(|pool| pool.particles().take(500));
    let of_particles = particles.flat_map(|it| [it.position - it.size() / 2.0, it.position + it.size() / 2.0]);
    let points = Vec::from_iter(bounds.into_iter().flatten().chain(of_particles.filter(|_| bounds.is_none())));
    let (low, high) = (points.iter().copied().reduce(Vec3::min)?, points.iter().copied().reduce(Vec3::max)?);
    let mut camera = OrbitCamera {
        focus: low.midpoint(high),
        distance: (low.distance(high) * 1.15).max(0.1),
        ..OrbitCamera::default()
    };
    if bounds.is_some() && world.state.world.holders::<Mesh>().is_empty() {
        camera.face_the_front();
        camera.distance = (high - low).max_element() * 1.1;
    }
    Some(camera)
}

struct Thumbnail {
    /// `None` for what cannot be seen.
    texture: Option<TextureHandle>,
    is_stale: bool,
}

/// Must be dropped while the window's GL context lives.
#[derive(Default)]
pub(crate) struct Thumbnails {
    kept: HashMap<AssetName, Thumbnail>,
    /// What was asked for since the last drawing, and is missing or stale.
    wanted: Vec<AssetName>,
    /// The files that they were drawn from.
    stack: Stack,
    renderer: Option<Renderer>,
}

impl Thumbnails {
    /// The picture and its size, if there is one yet.
    pub(crate) fn get(&mut self, asset: &AssetName) -> Option<(TextureId, egui::Vec2)> {
        let kept = self.kept.get(asset);
        if kept.is_none_or(|it| it.is_stale) && !self.wanted.contains(asset) {
            self.wanted.push(asset.clone());
        }
        kept?.texture.as_ref().map(|texture| (texture.id(), texture.size_vec2()))
    }

    /// Draws one of those that are wanted, so that a frame stays short.
    pub(crate) fn draw_next(&mut self, context: &Context, game: &Game) {
        let stack = game.latest().stack();
        if !stack.differs_only_in(&self.stack, &["scenes"]) {
            self.kept.values_mut().for_each(|thumbnail| thumbnail.is_stale = true);
        }
        self.stack.clone_from(stack);
        let mut wanted = std::mem::take(&mut self.wanted);
        // A drag may change files in every frame.
        wanted.retain(|_| !context.input(|input| input.pointer.any_down()));
        let Some(asset) = wanted.iter().min_by_key(|asset| self.kept.contains_key(*asset)).cloned() else { return };
        if self.kept.len() >= MAX_KEPT {
            self.kept.clear();
        }
        let texture = self.picture_of(&asset, game).map(|picture| {
            let (size, is_small) = (picture.dimensions(), picture.width().max(picture.height()) < SIDE);
            let pixels = ColorImage::from_rgba_unmultiplied([size.0 as usize, size.1 as usize], &picture);
            context.load_texture(
                &asset.1,
                pixels,
                if is_small { TextureOptions::NEAREST } else { TextureOptions::LINEAR },
            )
        });
        self.kept.insert(asset, Thumbnail { texture, is_stale: false });
    }

    fn picture_of(&mut self, (kind, name): &AssetName, game: &Game) -> Option<RgbaImage> {
        if *kind == "image" {
            let image = game.latest().assets.named::<Image>(name)?;
            let size = (image.size() * SIDE / image.size().max_element().max(SIDE)).max(UVec2::ONE);
            return Some(image::imageops::thumbnail(&image.pixels, size.x, size.y));
        }
        let mut world = EditWorld::with(game.latest(), &entity_showing(kind, name)?);
        let whole = egui::Rect::from_min_size(egui::Pos2::ZERO, [1.0; 2].into());
        let viewpoint = Some(camera_for(&mut world)?.viewpoint(whole, whole));
        let overlay = Overlay { viewpoint, hides_widgets: true, ..Overlay::default() };
        let (state, particles, size) = (&world.state, &world.particles, UVec2::splat(SIDE));
        let frame = Frame { state, particles, alpha: 1.0, look: Vec2::ZERO, overlay: &overlay, size, dpi: 1.0 };
        let mut picture = self.renderer.get_or_insert_with(Renderer::in_current_context).capture(&frame);
        picture.pixels_mut().for_each(|pixel| pixel[3] = 255);
        picture
            .pixels()
            .any(|pixel| pixel.0.iter().zip(picture[(0, 0)].0).any(|(a, b)| a.abs_diff(b) > 8))
            .then_some(picture)
    }
}
