//! The renderer: which views a frame has, into what and in which order.

use std::collections::BTreeSet;
use std::time::Instant;

use glam::{Affine3A, UVec2, Vec3, Vec4};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::environment::Settings;
use super::gl::{self, Format, Framebuffer, Headless, Rect};
use super::governor::Governor;
use super::lighting::{Lighting, Viewer};
use super::painter::{Moment, Painter, Shot};
use super::post::Post;
use super::scene::{Hand, Places, Scene, Stock};
use super::stage::Stage;
use super::target::{Canvas, ColorSpace, Target};
use super::view::View;
use super::{Camera, Frame, Pass, Statistics, budget, camera, sky, text};
use crate::data::{Entity, Problem};
use crate::model::geometry::Bounds;
use crate::world::Rotation;

/// Draws frames with OpenGL 3.3.
pub struct Renderer {
    painter: Painter,
    stock: Stock,
    post: Post,
    /// By the camera that draws into it; `None` is the screen.
    targets: FxHashMap<Option<Entity>, Target>,
    viewers: FxHashMap<Option<Entity>, Viewer>,
    /// The finished picture, while it is smaller than the frame.
    reduced: Option<Canvas>,
    governor: Governor,
    /// Last, so that it outlives the objects made in it.
    context: Option<Headless>,
}

impl Renderer {
    /// The most pixels along either side of a frame. A larger one is drawn in its bottom left corner.
    pub const MAX_SIDE: u32 = 8192;

    /// Draws with the GL context that is current, which must stay so until the renderer is dropped.
    pub(crate) fn in_window() -> Result<Renderer, String> {
        gl::check_version().map(|()| Self::in_context(None))
    }

    /// Draws with no window and no display. The error says what to install.
    pub fn headless() -> Result<Renderer, String> {
        Ok(Self::in_context(Some(Headless::new()?)))
    }

    fn in_context(context: Option<Headless>) -> Renderer {
        let (targets, viewers, reduced, governor) = Default::default();
        Renderer {
            painter: Painter::default(),
            stock: Stock::default(),
            post: Post::default(),
            targets,
            viewers,
            reduced,
            governor,
            context,
        }
    }

    /// Draws to the window.
    pub fn draw(&mut self, frame: &Frame) {
        self.context.iter().for_each(Headless::make_current);
        let mut settings = Settings::of(&frame.state.world);
        if !(settings.quality.adapt && gl::is_software()) {
            return self.draw_into(frame, &settings, &Framebuffer::window());
        }
        let (rows, start) = (drawn_size(frame).y as f32 * settings.quality.resolution, Instant::now());
        let share = self.governor.share(rows);
        settings.quality.antialias = false;
        settings.quality.resolution *= share;
        if share < 0.7 && settings.shadows.resolution > 512 {
            settings.shadows.resolution /= 2;
        }
        self.draw_into(frame, &settings, &Framebuffer::window());
        gl::finish();
        self.governor.note(rows, start.elapsed());
    }

    /// Draws only the overlay to the window, on black. It needs next to no shaders, so it shows at once.
    pub(crate) fn draw_overlay(&mut self, frame: &Frame) {
        let (view, settings) = (&View::of_screen(drawn_size(frame), frame.dpi), &Settings::of(&frame.state.world));
        let Painter { gpu, flat, .. } = &mut self.painter;
        Framebuffer::window().clear_color(view.area, Vec4::W);
        flat.draw_shapes(&mut Stage::new(frame, settings, gpu, view, Pass::Screen), frame.overlay);
    }

    /// Draws to an image.
    pub fn capture(&mut self, frame: &Frame) -> RgbaImage {
        self.context.iter().for_each(Headless::make_current);
        let size = drawn_size(frame);
        let canvas = Canvas::new(size, Format::Bytes);
        self.draw_into(frame, &Settings::of(&frame.state.world), &canvas.framebuffer);
        let pixels = canvas.framebuffer.read(size);
        if let Some(code) = gl::take_error() {
            frame.state.assets.report(Problem::warning(format!("the driver refused a call, with GL error {code:#x}")));
        }
        let upright = pixels.rchunks(size.x as usize * 4).collect::<Vec<_>>().concat();
        RgbaImage::from_raw(size.x, size.y, upright).expect("every pixel was read")
    }

    /// What the last frame cost.
    pub fn statistics(&self) -> Statistics {
        self.painter.gpu.statistics.clone()
    }

    fn draw_into(&mut self, frame: &Frame, settings: &Settings, output: &Framebuffer) {
        let size = scene_size(frame, settings.quality.resolution);
        self.painter.gpu.statistics = Statistics::default();
        self.painter.gpu.sweep();
        self.painter.quads.prepare(frame);

        let mut shots = shots(frame, size);
        self.fit_targets(&shots, size, settings.quality.antialias);
        let pictures =
            self.targets.iter().filter_map(|(camera, it)| Some(((*camera)?, it.picture.texture.clone()))).collect();
        let main = shots.iter().position(|shot| shot.target().is_none());
        let places = Places::new(frame, |holder| {
            let index = if holder.is_some() { shots.iter().position(|shot| shot.entity == holder) } else { main }?;
            frame.overlay.viewpoint.is_none().then(|| (index, shots[index].view.place()))
        });
        let scene = self.stock.gather(&places, &mut self.painter.gpu, &pictures);
        if main.is_none() {
            shots.extend(overview(&scene, size));
        }
        self.viewers.retain(|camera, _| shots.iter().any(|shot| shot.entity == *camera));

        let (signs, skies) = (text::signs(frame, &places), sky::skies(&frame.state.world, settings));
        let moment = Moment { frame, settings, scene: &scene, signs, skies };
        let hands: BTreeSet<Hand> = places.hands().collect();
        for target in shots.iter().filter_map(Shot::target).map(Some).chain([None]) {
            self.draw_target(&moment, &shots, &hands, target);
        }

        self.present(&moment, &shots, output);
    }

    /// Turns the screen's target into the finished picture, and puts over it what is drawn at the frame's full size.
    fn present(&mut self, moment: &Moment, shots: &[Shot], output: &Framebuffer) {
        let (picture, size) = (&self.targets[&None].picture.texture, drawn_size(moment.frame));
        let kept = self.reduced.take().filter(|canvas| canvas.texture.size() == picture.size());
        self.reduced =
            (picture.size() != size).then(|| kept.unwrap_or_else(|| Canvas::new(picture.size(), Format::Bytes)));
        let finished = self.reduced.as_ref().map_or(output, |canvas| &canvas.framebuffer);

        let Painter { gpu, quads, flat, .. } = &mut self.painter;
        self.post.draw(gpu, &self.targets[&None], &moment.settings.hdr, finished);
        for shot in shots.iter().filter(|shot| shot.target().is_none()) {
            finished.bind(shot.view.area);
            flat.draw_lines(&mut moment.stage(gpu, &shot.view, Pass::Screen));
        }
        if let Some(reduced) = &self.reduced {
            Post::stretch(gpu, &reduced.texture, output, size);
        }
        let screen = View::of_screen(size, moment.frame.dpi);
        output.bind(screen.area);
        quads.draw_screen(&mut moment.stage(gpu, &screen, Pass::Screen));
        flat.draw_screen(&mut moment.stage(gpu, &screen, Pass::Screen));
        (gpu.statistics.pixels, gpu.statistics.gpu_objects) = (picture.size(), gl::live_objects());
    }

    /// Keeps a target for the screen and for each camera with a texture, and no others.
    fn fit_targets(&mut self, shots: &[Shot], size: UVec2, antialias: bool) {
        let textures = shots.iter().filter_map(|shot| Some((Some(shot.target()?), shot.view.area.size)));
        let mut old = std::mem::take(&mut self.targets);
        self.targets = textures
            .chain([(None, size)])
            .map(|(key, size)| (key, Target::fit(old.remove(&key), size, antialias)))
            .collect();
    }

    /// Draws the views of one target, and what their cameras hold, in the order of their layers.
    fn draw_target(&mut self, moment: &Moment, shots: &[Shot], hands: &BTreeSet<Hand>, key: Option<Entity>) {
        let target = self.targets.get_mut(&key).expect("every shot has its target");
        let views = shots.iter().enumerate().map(|(index, shot)| (shot.camera.layer, None, index));
        // What a camera holds cannot be under the camera's own view.
        let held = hands.iter().map(|&hand| (hand.layer.max(shots[hand.camera].camera.layer), Some(hand), hand.camera));
        let mut layers: Vec<_> = views.chain(held).filter(|(.., index)| shots[*index].target() == key).collect();
        layers.sort();

        let whole = Rect::whole(target.size());
        target.begin(ColorSpace::Linear);
        if layers.first().is_none_or(|(.., index)| shots[*index].view.area != whole) {
            target.framebuffer.clear_color(whole, Vec4::W);
        }
        let mut lightings: FxHashMap<usize, Lighting> = FxHashMap::default();
        for (_, hand, index) in layers {
            let shot = &shots[index];
            match hand {
                Some(hand) => self.painter.draw_hand(moment, shot, hand, &lightings[&index], target),
                None => {
                    // This view may draw over the shadow maps of earlier ones.
                    lightings.values_mut().for_each(Lighting::drop_shadows);
                    let mut lighting =
                        self.painter.draw_view(moment, shot, self.viewers.entry(shot.entity).or_default(), target);
                    if lighting.stencil {
                        lighting.drop_shadows();
                    }
                    lightings.insert(index, lighting);
                }
            }
        }
        if key.is_some() {
            // Materials read a camera's texture as linear light.
            target.convert(&mut self.painter.gpu, ColorSpace::Linear);
        }
        target.develop();
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.context.iter().for_each(Headless::make_current);
    }
}

impl Shot {
    /// The camera, if it draws into a texture of its own.
    fn target(&self) -> Option<Entity> {
        self.camera.texture_size.and(self.entity)
    }
}

fn drawn_size(frame: &Frame) -> UVec2 {
    frame.size.clamp(UVec2::ONE, UVec2::splat(Renderer::MAX_SIDE))
}

/// The pixels that the scene is drawn in. Pixel art keeps them all, since its camera counts on each.
fn scene_size(frame: &Frame, resolution: f32) -> UVec2 {
    let is_exact = |camera: &Camera| camera.is_pixel_exact() && camera.texture_size.is_none();
    let keeps_all = camera::shown(&frame.state.world).iter().any(|(_, camera)| is_exact(camera));
    (drawn_size(frame).as_vec2() * if keeps_all { 1.0 } else { resolution }).round().as_uvec2().max(UVec2::ONE)
}

fn shots(frame: &Frame, size: UVec2) -> Vec<Shot> {
    let shot = |(entity, camera): (Entity, Camera)| {
        let place = Some(camera::drawn_place(frame, entity)).filter(Affine3A::is_finite)?;
        let (size, dpi) = camera.texture_size.map_or((size, frame.dpi), |size| (size.into(), 1.0));
        Some(Shot { entity: Some(entity), view: View::of_camera(&camera, place, size, dpi)?, camera })
    };
    let mut shots: Vec<Shot> = budget::cameras(frame.state).into_iter().filter_map(shot).collect();
    if let Some((camera, pose)) = &frame.overlay.viewpoint {
        shots.retain(|shot| shot.target().is_some());
        let view = View::of_camera(camera, camera::rigid(*pose), size, frame.dpi);
        shots.extend(view.map(|view| Shot { entity: None, view, camera: camera.clone() }));
    }
    shots
}

/// The view of a scene that has no camera: all of its meshes, from the front and a little above.
fn overview(scene: &Scene, size: UVec2) -> Option<Shot> {
    let bounds = Bounds::union(scene.items.iter().map(|item| item.bounds));
    let radius = if scene.items.is_empty() { 4.0 } else { bounds.half.length().clamp(0.01, 1e5) };
    let camera = Camera { fov: 45.0, near: radius / 20.0, far: (radius * 10.0).max(1000.0), ..Camera::default() };
    let turn = Rotation::Angles(Vec3::new(-20.0, 25.0, 0.0)).quat();
    let eye = Vec3::from(bounds.centre) + turn * Vec3::Z * radius * 2.7;
    Some(Shot {
        entity: None,
        view: View::of_camera(&camera, Affine3A::from_rotation_translation(turn, eye), size, 1.0)?,
        camera,
    })
}
