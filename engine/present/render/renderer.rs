//! The renderer: which views a frame has, into what and in which order.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Instant;

use glam::{Affine3A, UVec2, Vec3, Vec4};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::context::DrawContext;
use super::detail::Viewpoints;
use super::dynamic_resolution::DynamicResolution;
use super::effects::{self, ViewEffects};
use super::gl::{self, Compiler, Format, Framebuffer, Headless, Texture, Urgency};
use super::lighting::{self, ImageLight, Lighting, ViewLights};
use super::post::Post;
use super::reflections::Reflections;
use super::scene::{DrawTransforms, Scene, SceneCache, ViewSpaceLayer};
use super::target::{Canvas, ColorSpace, Target};
use super::view_renderer::{CameraView, FrameData, ViewRenderer};
use super::{Frame, Pass, PassContext, PassPoint, Statistics, budget, camera_pose, sky, text};
use crate::core::bounds::Bounds;
use crate::core::data::{Diagnostic, Entity};
use crate::core::input::Player;
use crate::core::world::Rotation;
use crate::systems::camera::{self, Camera, Projection, Rect, Split, View};
use crate::systems::environment::{Environment, ShadowMethod};
use crate::systems::overlay::Overlay;

/// Draws frames with OpenGL 3.3 or WebGL 2.
pub struct Renderer {
    pub(super) view_renderer: ViewRenderer,
    scene_cache: SceneCache,
    reflections: Reflections,
    post: Post,
    /// By the camera that draws into it; `None` is the screen.
    targets: FxHashMap<Option<Entity>, Target>,
    viewers: FxHashMap<(Player, Option<Entity>), ViewLights>,
    /// One player's part of a split window.
    pub(super) split_part: Option<Canvas>,
    /// The finished picture, while it is smaller than the frame.
    reduced: Option<Canvas>,
    dynamic_resolution: DynamicResolution,
    /// The scene of the last frame, if there was a frame.
    scene: Option<Option<Entity>>,
    /// The player's share of the resolution that a scene asks for, in the window.
    pub(crate) scale: f32,
    /// Last, so that it outlives the objects made in it.
    context: Option<Headless>,
}

impl Renderer {
    /// The most pixels along either side of a frame. A larger one is drawn in its bottom left corner.
    pub const MAX_SIDE: u32 = camera::MAX_SIDE;

    /// Draws with the GL context that is current, which must stay so until the renderer is dropped.
    pub(crate) fn in_window() -> Result<Renderer, String> {
        gl::check_version()?;
        let mut renderer = Self::in_context(None);
        renderer.compile_in_background();
        Ok(renderer)
    }

    /// Makes it draw as a window does: only the first frame of a scene waits for shaders. Later frames show a plainer
    /// stand-in, or nothing, until a new one is ready. Call it before the first frame.
    pub fn compile_in_background(&mut self) {
        self.context.iter().for_each(Headless::make_current);
        self.view_renderer.gpu.programs.compiler = Compiler::new().map(Rc::new);
    }

    /// Draws with no window and no display. The error says what to install.
    pub fn headless() -> Result<Renderer, String> {
        Ok(Self::in_context(Some(Headless::new()?)))
    }

    /// A second renderer, in the GL context that is current. What it captures leaves the first one's caches alone.
    pub(crate) fn in_current_context() -> Renderer {
        Self::in_context(None)
    }

    fn in_context(context: Option<Headless>) -> Renderer {
        let (targets, viewers, reduced, dynamic_resolution) = Default::default();
        Renderer {
            view_renderer: ViewRenderer::default(),
            scene_cache: SceneCache::default(),
            reflections: Reflections::default(),
            post: Post::default(),
            targets,
            viewers,
            split_part: None,
            reduced,
            dynamic_resolution,
            scene: None,
            scale: 1.0,
            context,
        }
    }

    /// Draws to the window.
    pub fn draw(&mut self, frame: &Frame) {
        self.context.iter().for_each(Headless::make_current);
        let mut settings = Environment::of(&frame.state.world);
        settings.fog.take_if(|_| frame.overlay.hides_fog);
        settings.quality.resolution *= self.scale;
        if settings.shadows.method == ShadowMethod::Stencil && !gl::is_watertight() {
            settings.shadows.method = ShadowMethod::Texture;
        }
        if !(settings.quality.adapt && gl::is_software()) {
            return self.draw_into(frame, &settings, &Framebuffer::window());
        }
        let (rows, start) = (drawn_size(frame).y as f32 * settings.quality.resolution, Instant::now());
        let share = self.dynamic_resolution.share(rows);
        settings.quality.antialias = false;
        settings.quality.resolution *= share;
        if share < 0.7 && settings.shadows.resolution > 512 {
            settings.shadows.resolution /= 2;
        }
        self.draw_into(frame, &settings, &Framebuffer::window());
        gl::finish();
        self.dynamic_resolution.note(rows, start.elapsed());
    }

    /// Draws only the overlay to the window, on black. It needs next to no shaders, so it shows at once.
    pub(crate) fn draw_overlay(&mut self, frame: &Frame) {
        Framebuffer::window().clear_color(Rect::whole(drawn_size(frame)), Vec4::W);
        self.draw_shapes(frame, frame.overlay, &Framebuffer::window());
    }

    pub(super) fn draw_shapes(&mut self, frame: &Frame, overlay: &Overlay, output: &Framebuffer) {
        let (view, settings) = (&View::of_screen(drawn_size(frame), frame.dpi), &Environment::of(&frame.state.world));
        let ViewRenderer { gpu, text_renderer, .. } = &mut self.view_renderer;
        output.bind(view.area);
        text_renderer.draw_shapes(&mut DrawContext::new(frame, settings, gpu, view, Pass::Screen), overlay);
    }

    /// Draws to an image.
    pub fn capture(&mut self, frame: &Frame) -> RgbaImage {
        self.context.iter().for_each(Headless::make_current);
        let size = drawn_size(frame);
        let canvas = Canvas::new(size, Format::Bytes);
        self.draw_into(frame, &Environment::of(&frame.state.world), &canvas.framebuffer);
        let pixels = canvas.framebuffer.read(size);
        if let Some(code) = gl::take_error() {
            frame
                .state
                .assets
                .report(Diagnostic::warning(format!("the driver refused a call, with GL error {code:#x}")));
        }
        let upright = pixels.rchunks(size.x as usize * 4).collect::<Vec<_>>().concat();
        RgbaImage::from_raw(size.x, size.y, upright).expect("every pixel was read")
    }

    /// What the last frame cost.
    pub fn statistics(&self) -> Statistics {
        self.view_renderer.gpu.statistics.clone()
    }

    fn draw_into(&mut self, frame: &Frame, settings: &Environment, output: &Framebuffer) {
        let state = frame.state;
        let split = state.as_player(state.viewer, || Split::of(state)).filter(|_| frame.overlay.viewpoint.is_none());
        let players = split.as_ref().map_or(std::slice::from_ref(&state.viewer), |split| &split.players);
        self.viewers.retain(|(player, _), _| players.contains(player));
        match &split {
            Some(split) => self.draw_split(frame, settings, split, output),
            None => {
                self.split_part = None;
                state.as_player(state.viewer, || self.draw_part(frame, settings, output));
            }
        }
    }

    /// Draws all that the acting player sees.
    pub(super) fn draw_part(&mut self, frame: &Frame, settings: &Environment, output: &Framebuffer) {
        let cameras = camera::shown(frame.state);
        // The editor's view is not held to it.
        let resolution = camera::resolution(frame.state).filter(|_| frame.overlay.viewpoint.is_none());
        let size = resolution.unwrap_or_else(|| scene_size(frame, &cameras, settings.quality.resolution));
        self.view_renderer.gpu.statistics = Statistics::default();
        self.view_renderer.gpu.sweep();
        let is_new_scene = self.scene.replace(frame.state.world.scene()) != Some(frame.state.world.scene());
        let compiler = self.view_renderer.gpu.programs.compiler.clone();
        compiler.iter().for_each(|it| it.begin_frame(if is_new_scene { Urgency::Wait } else { Urgency::Request }));
        self.view_renderer.quads.prepare(frame);

        let mut camera_views = camera_views(frame, cameras, size, if resolution.is_some() { 1.0 } else { frame.dpi });
        self.fit_targets(&camera_views, size, settings.quality.antialias);
        let pictures =
            self.targets.iter().filter_map(|(camera, it)| Some(((*camera)?, it.picture.texture.clone()))).collect();
        let main = camera_views.iter().position(|camera_view| camera_view.target().is_none());
        let transforms = DrawTransforms::new(frame, |holder| {
            let index = if holder.is_some() {
                camera_views.iter().position(|camera_view| camera_view.entity == holder)
            } else {
                main
            }?;
            frame.overlay.viewpoint.is_none().then(|| (index, camera_views[index].view.place()))
        });
        let views = Vec::from_iter(camera_views.iter().map(|camera_view| &camera_view.view));
        let scene = self.scene_cache.gather(&transforms, Viewpoints(&views), &mut self.view_renderer.gpu, &pictures);
        lighting::report_extra_suns(&scene.lights, &frame.state.assets);
        if main.is_none() {
            camera_views.extend(overview(&scene, size));
        }
        self.viewers.retain(|(player, camera), _| {
            *player != frame.state.acting_player()
                || camera_views.iter().any(|camera_view| camera_view.entity == *camera)
        });

        let (world_texts, skies) = (text::world_texts(frame, &transforms), sky::skies(&frame.state.world, settings));
        let effects = effects::gather(frame.state);
        let image_light = ImageLight::default();
        let mut frame_data = FrameData { frame, settings, scene: &scene, world_texts, skies, effects, image_light };
        frame_data.image_light =
            self.reflections.update(&frame_data, &transforms, &camera_views, &mut self.view_renderer);
        let view_layers: BTreeSet<ViewSpaceLayer> = transforms.view_layers().collect();
        for target in camera_views.iter().filter_map(CameraView::target).map(Some).chain([None]) {
            self.draw_target(&frame_data, &camera_views, &view_layers, target);
        }

        self.present(&frame_data, &camera_views, &transforms, (pictures, resolution), output);
        let gpu = &mut self.view_renderer.gpu;
        gpu.statistics.draws_waiting = gpu.programs.draws_waiting();
        if is_new_scene && compiler.is_some() {
            let (target, finished) = (&self.targets[&None], self.reduced.as_ref().map_or(output, |it| &it.framebuffer));
            target.prepare_other_space(gpu, |gpu| self.post.draw(gpu, target, &frame_data, finished));
            output.bind(Rect::whole(drawn_size(frame)));
        }
    }

    /// Turns the screen's target into the finished picture, and puts over it what is drawn at the frame's full size.
    fn present(
        &mut self,
        frame_data: &FrameData,
        camera_views: &[CameraView],
        transforms: &DrawTransforms,
        (pictures, resolution): (BTreeMap<Entity, Rc<Texture>>, Option<UVec2>),
        output: &Framebuffer,
    ) {
        let (picture, size) = (&self.targets[&None].picture.texture, drawn_size(frame_data.frame));
        let kept = self.reduced.take().filter(|canvas| canvas.texture.size() == picture.size());
        self.reduced =
            (picture.size() != size).then(|| kept.unwrap_or_else(|| Canvas::new(picture.size(), Format::Bytes)));
        let finished = self.reduced.as_ref().map_or(output, |canvas| &canvas.framebuffer);

        let ViewRenderer { gpu, quads, text_renderer, passes, .. } = &mut self.view_renderer;
        self.post.draw(gpu, &self.targets[&None], frame_data, finished);
        for camera_view in camera_views.iter().filter(|camera_view| camera_view.target().is_none()) {
            finished.bind(camera_view.view.area);
            text_renderer.draw_lines(&mut frame_data.context(gpu, &camera_view.view, Pass::Screen));
        }
        let shown = resolution.map_or(Rect::whole(size), |resolution| camera::letterbox(resolution, size));
        if let Some(reduced) = &self.reduced {
            if resolution.is_some() {
                output.clear_color(Rect::whole(size), Vec4::W);
            }
            reduced.texture.set_pixelated(resolution.is_some() && shown.size.cmpge(picture.size()).all());
            Post::stretch(gpu, &reduced.texture, output, shown);
        }
        let screen = View::of_screen(size, frame_data.frame.dpi);
        output.bind(screen.area);
        (gpu.statistics.pixels, gpu.statistics.gpu_objects) = (picture.size(), gl::live_objects());
        if frame_data.frame.overlay.hides_widgets {
            return;
        }
        passes.draw(PassPoint::Screen, &mut PassContext::of_screen(frame_data, gpu, &screen));
        quads.draw_screen(&mut frame_data.context(gpu, &screen, Pass::Screen));
        let main = camera_views.iter().find(|camera_view| camera_view.target().is_none());
        let projection = main.map(|main| Projection::of_view(main.view.clone(), picture.size()));
        let projection = projection.map(|it| it.shown_in(picture.size(), shown, size, frame_data.frame.dpi));
        let place =
            |entity| Some(projection.as_ref()?.to_screen(transforms.of(entity)?.0.translation.into())?.truncate());
        let labels = frame_data.frame.overlay.placed_labels(|at| Some(projection.as_ref()?.to_screen(at)?.truncate()));
        text_renderer.draw_shapes(&mut frame_data.context(gpu, &screen, Pass::Screen), &labels);
        text_renderer.draw_screen(&mut frame_data.context(gpu, &screen, Pass::Screen), pictures, place);
        gpu.statistics.gpu_objects = gl::live_objects();
    }

    /// Keeps a target for the screen and for each camera with a texture, and no others.
    fn fit_targets(&mut self, camera_views: &[CameraView], size: UVec2, antialias: bool) {
        let textures = camera_views
            .iter()
            .filter_map(|camera_view| Some((Some(camera_view.target()?), camera_view.view.area.size)));
        let mut old = std::mem::take(&mut self.targets);
        self.targets = textures
            .chain([(None, size)])
            .map(|(key, size)| (key, Target::fit(old.remove(&key), size, antialias)))
            .collect();
    }

    /// Draws the views of one target, and what their cameras hold, in the order of their layers.
    fn draw_target(
        &mut self,
        frame_data: &FrameData,
        camera_views: &[CameraView],
        view_layers: &BTreeSet<ViewSpaceLayer>,
        key: Option<Entity>,
    ) {
        let target = self.targets.get_mut(&key).expect("every view has its target");
        let views = camera_views.iter().enumerate().map(|(index, camera_view)| (camera_view.camera.layer, None, index));
        // What a camera holds cannot be under the camera's own view.
        let held = view_layers.iter().map(|&view_layer| {
            (view_layer.layer.max(camera_views[view_layer.camera].camera.layer), Some(view_layer), view_layer.camera)
        });
        let mut layers: Vec<_> = views.chain(held).filter(|(.., index)| camera_views[*index].target() == key).collect();
        layers.sort();

        let whole = Rect::whole(target.size());
        target.begin(ColorSpace::Linear);
        if layers.first().is_none_or(|(.., index)| camera_views[*index].view.area != whole) {
            target.framebuffer.clear_color(whole, Vec4::W);
        }
        let mut lightings: FxHashMap<usize, Lighting> = FxHashMap::default();
        let mut effects: FxHashMap<usize, ViewEffects> = FxHashMap::default();
        for (place, &(_, view_layer, index)) in layers.iter().enumerate() {
            let camera_view = &camera_views[index];
            match view_layer {
                Some(view_layer) => {
                    self.view_renderer.draw_view_layer(frame_data, camera_view, view_layer, &lightings[&index], target)
                }
                None => {
                    // This view may draw over the shadow maps of earlier ones.
                    lightings.values_mut().for_each(Lighting::drop_shadows);
                    let mut lighting = self.view_renderer.draw_view(
                        frame_data,
                        camera_view,
                        self.viewers.entry((frame_data.frame.state.acting_player(), camera_view.entity)).or_default(),
                        target,
                    );
                    if lighting.stencil {
                        lighting.drop_shadows();
                    }
                    lightings.insert(index, lighting);
                    effects.insert(index, ViewEffects::begin(frame_data, camera_view, target));
                }
            }
            if layers[place + 1..].iter().all(|(.., later)| *later != index) {
                let gpu = &mut self.view_renderer.gpu;
                effects[&index].draw(frame_data, gpu, camera_view, target, view_layer.is_some());
            }
        }
        if key.is_some() {
            // Materials read a camera's texture as linear light.
            target.convert(&mut self.view_renderer.gpu, ColorSpace::Linear);
        }
        target.resolve();
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.context.iter().for_each(Headless::make_current);
    }
}

impl CameraView {
    /// The camera, if it draws into a texture of its own.
    fn target(&self) -> Option<Entity> {
        self.camera.texture_size.and(self.entity)
    }
}

pub(super) fn drawn_size(frame: &Frame) -> UVec2 {
    frame.size.clamp(UVec2::ONE, UVec2::splat(Renderer::MAX_SIDE))
}

/// The pixels that the scene is drawn in. Pixel art keeps them all, since its camera counts on each.
fn scene_size(frame: &Frame, cameras: &[(Entity, Camera)], resolution: f32) -> UVec2 {
    let is_exact = |camera: &Camera| camera.is_pixel_exact() && camera.texture_size.is_none();
    let keeps_all = cameras.iter().any(|(_, camera)| is_exact(camera));
    (drawn_size(frame).as_vec2() * if keeps_all { 1.0 } else { resolution }).round().as_uvec2().max(UVec2::ONE)
}

fn camera_views(frame: &Frame, cameras: Vec<(Entity, Camera)>, size: UVec2, dpi: f32) -> Vec<CameraView> {
    let camera_view = |(entity, camera): (Entity, Camera)| {
        let place = Some(camera_pose::drawn_place(frame, entity)).filter(Affine3A::is_finite)?;
        let (size, dpi) = camera.texture_size.map_or((size, dpi), |size| (size.into(), 1.0));
        Some(CameraView {
            entity: Some(entity),
            view: View::of_camera(&camera, place, size, dpi)?,
            camera,
            only_still: false,
        })
    };
    let mut camera_views: Vec<CameraView> =
        budget::cameras(cameras, frame.state).into_iter().filter_map(camera_view).collect();
    if let Some((camera, pose)) = &frame.overlay.viewpoint {
        camera_views.retain(|camera_view| camera_view.target().is_some());
        let view = View::of_camera(camera, camera::rigid(*pose), size, frame.dpi);
        camera_views.extend(view.map(|view| CameraView {
            entity: None,
            view,
            camera: camera.clone(),
            only_still: false,
        }));
    }
    camera_views
}

/// The view of a scene that has no camera: all of its meshes, from the front and a little above.
fn overview(scene: &Scene, size: UVec2) -> Option<CameraView> {
    let bounds = Bounds::union(scene.items.iter().map(|item| item.bounds));
    let radius = if scene.items.is_empty() { 4.0 } else { bounds.half.length().clamp(0.01, 1e5) };
    let camera = Camera { fov: 45.0, near: radius / 20.0, far: (radius * 10.0).max(1000.0), ..Camera::default() };
    let turn = Rotation::Angles(Vec3::new(-20.0, 25.0, 0.0)).quat();
    let eye = Vec3::from(bounds.centre) + turn * Vec3::Z * radius * 2.7;
    Some(CameraView {
        entity: None,
        view: View::of_camera(&camera, Affine3A::from_rotation_translation(turn, eye), size, 1.0)?,
        camera,
        only_still: false,
    })
}
