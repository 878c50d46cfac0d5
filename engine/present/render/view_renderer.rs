//! Draws one view of a gathered scene: shadows, solid things, the sky, then all that is transparent from far to near.

use super::context::{DrawContext, Gpu};
use super::effects::FrameEffect;
use super::gl::{self, Texture};
use super::lighting::{FrameLight, ImageLight, Lighting, ViewLights, VisibleLight};
use super::meshes::{Meshes, Purpose, fading};
use super::occlusion::{OcclusionBuffer, split_occluders};
use super::pass::Passes;
use super::quads::Quads;
use super::scene::{Item, Scene, ViewSpaceLayer};
use super::shadow::{self, ShadowPass};
use super::target::{ColorSpace, Target};
use super::text::{TextRenderer, WorldText};
use super::transparency::{self, Transparency};
use super::{Frame, Pass, PassContext, PassPoint, ambient_occlusion, decals, glow, reflections, sky};
use crate::core::data::{Color, Entity};
use crate::systems::camera::{Camera, Rect, View};
use crate::systems::environment::{Environment, ShadowMethod, Sky};

/// The clipping planes, in metres, of what a camera holds.
pub(super) const VIEW_SPACE_DEPTHS: (f32, f32) = (0.01, 100.0);

/// With fewer triangles than this, drawing them is quicker than reading the depth back.
const MIN_OCCLUSION_TRIANGLES: usize = 4000;

/// All that the views of one frame share.
pub(super) struct FrameData<'a> {
    pub frame: &'a Frame<'a>,
    pub settings: &'a Environment,
    pub scene: &'a Scene,
    pub world_texts: Vec<WorldText>,
    pub skies: Vec<Sky>,
    pub effects: Vec<FrameEffect>,
    pub image_light: ImageLight,
}

/// A camera in one frame.
pub(super) struct CameraView {
    /// `None` for the view of a scene that has no camera.
    pub entity: Option<Entity>,
    pub camera: Camera,
    pub view: View,
    /// It is a probe's, and leaves out what moves.
    pub only_still: bool,
}

#[derive(Default)]
pub(super) struct ViewRenderer {
    pub gpu: Gpu,
    pub quads: Quads,
    pub text_renderer: TextRenderer,
    pub passes: Passes,
    meshes: Meshes,
    shadows: ShadowPass,
    transparency: Transparency,
}

enum Transparent<'a> {
    Mesh(&'a Item),
    Quads(usize),
    WorldText(&'a WorldText),
    Haze(&'a FrameLight),
}

impl FrameData<'_> {
    pub(crate) fn context<'s>(&'s self, gpu: &'s mut Gpu, view: &'s View, pass: Pass) -> DrawContext<'s> {
        DrawContext::new(self.frame, self.settings, gpu, view, pass)
    }
}

impl ViewRenderer {
    /// Draws what a camera sees of the world. Returns its lighting, for what it holds.
    pub(crate) fn draw_view(
        &mut self,
        frame_data: &FrameData,
        camera_view: &CameraView,
        view_lights: &mut ViewLights,
        target: &mut Target,
    ) -> Lighting {
        let (view, scene) = (&camera_view.view, frame_data.scene);
        let (solid, blended) = self.visible(frame_data, camera_view, view, None);
        let mut lit = view_lights.choose(&scene.lights, view, frame_data.settings);
        if scene.items.is_empty() {
            // Only meshes need shadow maps.
            lit.iter_mut().for_each(|it| it.shadow_weight = 0.0);
        }
        let stencil =
            (frame_data.settings.shadows.method == ShadowMethod::Stencil).then_some((&solid[..], &mut *target));
        let mut lighting = self.light(frame_data, camera_view, stencil, &mut lit, view_lights);
        self.quads.cast_shadows(&frame_data.context(&mut self.gpu, view, Pass::Shadow), &scene.lights, &lighting);
        self.gpu.statistics.views += 1;
        self.gpu.statistics.lights += lit.iter().filter(|it| it.light.brightness > 0.0).count();

        let mut transparent = transparent(frame_data, view, &blended, None);
        let depths = Vec::from_iter(transparent.iter().map(|(depth, _)| *depth));
        let quads = self.quads.sort_blended(
            &frame_data.context(&mut self.gpu, view, Pass::Blended),
            &depths,
            !scene.items.is_empty(),
        );
        transparent.extend(quads.into_iter().enumerate().map(|(batch, depth)| (depth, Transparent::Quads(batch))));
        let with_haze = glow::with_haze(&scene.lights, view, frame_data.frame.state).into_iter();
        transparent.extend(with_haze.map(|light| (view.depth_of(light.origin), Transparent::Haze(light))));
        let (camera, of_map) = (&camera_view.camera, sky::map_background(frame_data, view));
        let behind = sky::of_view(frame_data, camera, view, false);

        // A view of 2D art with no solid meshes is drawn in sRGB from the start, which saves converting it.
        let has_art = transparent.iter().any(|(_, it)| self.space_of(it, frame_data, view) == ColorSpace::Srgb);
        let needs_linear = !solid.is_empty() || !behind.iter().all(|sky| sky.is_opaque());
        let mut space = if has_art && !needs_linear { ColorSpace::Srgb } else { ColorSpace::Linear };
        if !needs_linear && target.first_space == Some(space.other()) && self.gpu.programs.may_skip() {
            // Either space will do, so it changes only once the shaders for the other are ready.
            target.framebuffer.bind(view.area);
            let is_ready = self.gpu.prepare(|gpu| {
                let lighting = Some(&lighting);
                let context = &mut DrawContext { lighting, space, ..frame_data.context(gpu, view, Pass::Opaque) };
                self.quads.draw_solid(context);
                behind.iter().for_each(|it| sky::draw(context, it, &scene.lights, false));
            });
            space = if is_ready { space } else { space.other() };
        }
        target.first_space = Some(space);
        match view.area == target.picture.area() {
            true => target.begin(space),
            false => target.convert(&mut self.gpu, space),
        }
        // A map's colour has an alpha of 0, since it is art and not tone mapped.
        let color = frame_data.settings.background.unwrap_or(Color::BLACK).with_alpha(1.0);
        let color = of_map.map_or(color, |color| color.with_alpha(0.0));
        target
            .framebuffer
            .clear_color(view.area, if space == ColorSpace::Srgb { color.srgb() } else { color.linear() });
        target.framebuffer.clear_depth(view.area);
        self.draw_solid(frame_data, view, &lighting, solid, target);
        if lighting.stencil && shadow::needs_maps(frame_data.frame, scene, &blended, &lit) {
            lighting = self.light(frame_data, camera_view, None, &mut lit, view_lights);
            target.framebuffer.bind(view.area);
        }
        let context = frame_data.context(&mut self.gpu, view, Pass::Opaque);
        self.passes.draw(PassPoint::AfterSolid, &mut PassContext::of_view(frame_data, context, camera, target));

        let has_haze = transparent.iter().any(|(_, it)| matches!(it, Transparent::Haze(_)));
        let has_soft = frame_data.frame.particles.pools().any(|pool| pool.kind.settings.soft > 0.0);
        // A fading model is about to write its depth, which later passes must not take for something solid.
        let has_fading = blended.iter().any(|item| fading(item).is_some());
        let depth = (has_haze || has_soft || has_fading).then(|| target.copy_depth(view.area));
        self.draw_transparent(frame_data, (view, &lighting, depth), transparent, target, &lit);

        target.framebuffer.bind(view.area);
        let context = DrawContext { depth, ..frame_data.context(&mut self.gpu, view, Pass::Blended) };
        self.passes.draw(PassPoint::AfterTransparent, &mut PassContext::of_view(frame_data, context, camera, target));
        lighting
    }

    /// Draws all that is solid, with its ambient occlusion and its decals.
    fn draw_solid(
        &mut self,
        frame_data: &FrameData,
        view: &View,
        lighting: &Lighting,
        mut solid: Vec<&Item>,
        target: &Target,
    ) {
        let (scene, state, has_meshes) = (frame_data.scene, frame_data.frame.state, !solid.is_empty());
        let occlusion = frame_data.settings.occlusion.as_ref().filter(|_| has_meshes).map(|settings| {
            let mut context = frame_data.context(&mut self.gpu, view, Pass::Depth);
            self.meshes.draw(&mut context, scene, &solid, Purpose::Depth);
            self.quads.draw_solid(&mut context);
            ambient_occlusion::draw(context, settings, target)
        });
        let decals = if has_meshes { decals::visible(scene, view, state) } else { Vec::new() };
        if decals.is_empty() {
            return self.shade_solid(frame_data, (view, lighting, occlusion), solid, target);
        }
        let unpainted = Vec::from_iter(solid.extract_if(.., |item| !decals::receives(item, &state.world)));
        self.shade_solid(frame_data, (view, lighting, occlusion), solid, target);
        let (lighting, depth) = (Some(lighting), Some(target.copy_depth(view.area)));
        let mut context =
            DrawContext { lighting, depth, occlusion, ..frame_data.context(&mut self.gpu, view, Pass::Opaque) };
        self.meshes.draw(&mut context, scene, &decals, Purpose::Decal);
        self.meshes.draw(&mut context, scene, &unpainted, Purpose::Color);
    }

    /// With `occlusion`, the target already has the depth of these.
    fn shade_solid(
        &mut self,
        frame_data: &FrameData,
        (view, lighting, occlusion): (&View, &Lighting, Option<&Texture>),
        solid: Vec<&Item>,
        target: &Target,
    ) {
        // WebGL cannot read depth back.
        let after_depth = lighting.is_expensive() && gl::is_software() && !crate::core::IS_WEB;
        let (walls, mut details) = if after_depth { split_occluders(&solid, view) } else { (Vec::new(), solid) };
        if after_depth && occlusion.is_none() {
            let mut context = frame_data.context(&mut self.gpu, view, Pass::Depth);
            self.meshes.draw(&mut context, frame_data.scene, &walls, Purpose::Depth);
            self.quads.draw_solid(&mut context);
        }
        if !walls.is_empty() && details.iter().map(|item| item.triangles()).sum::<usize>() > MIN_OCCLUSION_TRIANGLES {
            let (occlusion, count) =
                (OcclusionBuffer::new(&target.read_depth(view.area), view.area.size), details.len());
            details.retain(|item| !occlusion.hides(item, view));
            self.gpu.statistics.meshes -= count - details.len();
            self.gpu.statistics.culled += count - details.len();
        }
        let mut context = DrawContext {
            lighting: Some(lighting),
            occlusion,
            ..frame_data.context(&mut self.gpu, view, Pass::Opaque)
        };
        self.meshes.draw(&mut context, frame_data.scene, &details, Purpose::Color);
        context.space = target.space();
        self.meshes.draw(&mut context, frame_data.scene, &walls, Purpose::Color);
        self.quads.draw_solid(&mut context);
    }

    /// Draws what a camera holds, over all that is in its part of the target.
    pub(crate) fn draw_view_layer(
        &mut self,
        frame_data: &FrameData,
        camera_view: &CameraView,
        view_layer: ViewSpaceLayer,
        lighting: &Lighting,
        target: &Target,
    ) {
        let view = camera_view.view.clipped(VIEW_SPACE_DEPTHS.0, VIEW_SPACE_DEPTHS.1);
        let (solid, blended) = self.visible(frame_data, camera_view, &view, Some(view_layer));
        if !solid.is_empty() {
            target.convert(&mut self.gpu, ColorSpace::Linear);
        }
        target.framebuffer.clear_depth(view.area);
        let mut context =
            DrawContext { lighting: Some(lighting), ..frame_data.context(&mut self.gpu, &view, Pass::Opaque) };
        self.meshes.draw(&mut context, frame_data.scene, &solid, Purpose::Color);
        self.draw_transparent(
            frame_data,
            (&view, lighting, None),
            transparent(frame_data, &view, &blended, Some(view_layer)),
            target,
            &[],
        );
    }

    /// The solid items in view, in batches and within each from near to far, and then the transparent ones.
    fn visible<'a>(
        &mut self,
        frame_data: &FrameData<'a>,
        camera_view: &CameraView,
        view: &View,
        view_layer: Option<ViewSpaceLayer>,
    ) -> (Vec<&'a Item>, Vec<&'a Item>) {
        let (scene, world) = (frame_data.scene, &frame_data.frame.state.world);
        let hidden = |item: &Item| {
            camera_view.camera.hides.iter().any(|tag| world.has_tag(item.entity, tag))
                || (camera_view.only_still && reflections::moves(item, world))
        };
        let mut items: Vec<&Item> =
            scene.items.iter().filter(|item| item.view_layer == view_layer && !hidden(item)).collect();
        let count = items.len();
        items.retain(|item| view.sees(item.bounds));
        self.gpu.statistics.meshes += items.len();
        self.gpu.statistics.culled += count - items.len();
        let (blended, mut solid): (Vec<&Item>, _) =
            items.iter().partition(|it| it.faded || scene.gpu_materials[it.gpu_material].is_blended());
        // What is hidden behind something already drawn is not shaded. The bits of a positive float sort as it does.
        let nearest = |item: &&Item| (item.bounds.distance_squared(view.eye)).to_bits();
        let mut batches: Vec<&mut [&Item]> = solid.chunk_by_mut(|a, b| a.batch() == b.batch()).collect();
        batches.iter_mut().for_each(|batch| batch.sort_by_cached_key(nearest));
        batches.sort_by_cached_key(|batch| (nearest(&batch[0]), batch[0].entity));
        (batches.iter().flat_map(|batch| batch.iter().copied()).collect(), blended)
    }

    fn light(
        &mut self,
        frame_data: &FrameData,
        camera_view: &CameraView,
        stencil: Option<(&[&Item], &mut Target)>,
        lit: &mut [VisibleLight],
        view_lights: &ViewLights,
    ) -> Lighting {
        let mut context = frame_data.context(&mut self.gpu, &camera_view.view, Pass::Shadow);
        let shadows =
            self.shadows.draw(&mut context, (frame_data.scene, &self.meshes), lit, camera_view.entity, stencil);
        view_lights.light(lit, &camera_view.view, frame_data.settings, shadows, frame_data.image_light.clone())
    }

    fn draw_transparent(
        &mut self,
        frame_data: &FrameData,
        (view, lighting, depth): (&View, &Lighting, Option<&Texture>),
        mut things: Vec<(f32, Transparent)>,
        target: &Target,
        lit: &[VisibleLight],
    ) {
        things.sort_by(|a, b| b.0.total_cmp(&a.0));
        let spaces = Vec::from_iter(things.iter().map(|(_, it)| (self.space_of(it, frame_data, view), it)));
        for group in spaces.chunk_by(|a, b| a.0 == b.0) {
            let space = group[0].0;
            let area_of = |(_, thing): &(_, &Transparent)| match thing {
                Transparent::Quads(batch) => self.quads.area_of(frame_data.frame, view, *batch),
                Transparent::WorldText(world_text) => view.pixels_of(world_text.bounds(view)),
                Transparent::Mesh(_) | Transparent::Haze(_) => Some(view.area),
            };
            let to_convert = (space != target.space()).then(|| group.iter().filter_map(area_of).reduce(Rect::union));
            let mut draw = |gpu: &mut Gpu| {
                target.framebuffer.bind(view.area);
                let mut context = DrawContext {
                    lighting: Some(lighting),
                    depth,
                    space,
                    ..frame_data.context(gpu, view, Pass::Blended)
                };
                let mut meshes = Vec::new();
                for (index, (_, thing)) in group.iter().enumerate() {
                    match **thing {
                        Transparent::Mesh(item) => meshes.push(item),
                        Transparent::Quads(batch) => self.quads.draw_blended(&mut context, batch, target),
                        Transparent::WorldText(world_text) => {
                            self.text_renderer.draw_world_text(&mut context, world_text)
                        }
                        Transparent::Haze(light) => glow::draw_haze(&mut context, &target.framebuffer, light, lit),
                    }
                    if !meshes.is_empty() && !matches!(group.get(index + 1), Some((_, Transparent::Mesh(_)))) {
                        self.transparency.draw(
                            &mut context,
                            frame_data.scene,
                            &self.meshes,
                            &std::mem::take(&mut meshes),
                            target,
                        );
                    }
                }
            };
            match to_convert {
                None => draw(&mut self.gpu),
                Some(Some(area)) => target.draw_in(&mut self.gpu, space, area, draw),
                // None of them is in view.
                Some(None) => {}
            }
        }
    }

    /// The space in which something blends: sRGB for 2D art and text, and linear for what stands for light or matter.
    fn space_of(&self, thing: &Transparent, frame_data: &FrameData, view: &View) -> ColorSpace {
        match thing {
            Transparent::Quads(batch) => self.quads.space_of(frame_data.frame, view, *batch),
            Transparent::WorldText(_) => ColorSpace::Srgb,
            Transparent::Mesh(_) | Transparent::Haze(_) => ColorSpace::Linear,
        }
    }
}

/// Meshes and texts, each with its depth.
fn transparent<'a>(
    frame_data: &'a FrameData,
    view: &View,
    items: &[&'a Item],
    view_layer: Option<ViewSpaceLayer>,
) -> Vec<(f32, Transparent<'a>)> {
    let meshes = transparency::sorted(items, view).into_iter().map(|(depth, item)| (depth, Transparent::Mesh(item)));
    let world_texts = frame_data.world_texts.iter().filter(|world_text| world_text.view_layer == view_layer);
    meshes
        .chain(
            world_texts.map(|world_text| {
                (view.depth_of(world_text.place.translation.into()), Transparent::WorldText(world_text))
            }),
        )
        .collect()
}
