//! Draws one view of a gathered scene: shadows, solid things, the sky, then all that is see-through from far to near.

use super::environment::Settings;
use super::gl::{self, Rect, Texture};
use super::glow::{self, Coronas};
use super::lighting::{Lamp, Lighting, Lit, Viewer};
use super::meshes::{Meshes, Purpose};
use super::occlusion::{Horizon, walls_and_details};
use super::quads::Quads;
use super::scene::{Hand, Item, Scene};
use super::shadow::{self, ShadowPass};
use super::stage::{Gpu, Stage};
use super::target::{ColorSpace, Target};
use super::text::{Flat, Sign};
use super::transparency::{self, Transparency};
use super::view::View;
use super::{Camera, Frame, Pass, ShadowMethod, Sky, sky};
use crate::data::{Color, Entity};

/// The clipping planes, in metres, of what a camera holds.
const HELD_DEPTHS: (f32, f32) = (0.01, 100.0);

/// Fewer triangles than this are drawn sooner than the depth is read back.
const WORTH_HIDING: usize = 4000;

/// All that the views of one frame share.
pub(super) struct Moment<'a> {
    pub frame: &'a Frame<'a>,
    pub settings: &'a Settings,
    pub scene: &'a Scene,
    pub signs: Vec<Sign>,
    pub skies: Vec<Sky>,
}

/// A camera in one frame.
pub(super) struct Shot {
    /// `None` for the view of a scene that has no camera.
    pub entity: Option<Entity>,
    pub camera: Camera,
    pub view: View,
}

#[derive(Default)]
pub(super) struct Painter {
    pub gpu: Gpu,
    pub quads: Quads,
    pub flat: Flat,
    meshes: Meshes,
    shadows: ShadowPass,
    transparency: Transparency,
    coronas: Coronas,
}

enum SeeThrough<'a> {
    Mesh(&'a Item),
    Quads(usize),
    Sign(&'a Sign),
    Haze(&'a Lamp),
}

impl Moment<'_> {
    pub fn stage<'s>(&'s self, gpu: &'s mut Gpu, view: &'s View, pass: Pass) -> Stage<'s> {
        Stage::new(self.frame, self.settings, gpu, view, pass)
    }
}

impl Painter {
    /// Draws what a camera sees of the world. Returns its lighting, for what it holds.
    pub fn draw_view(&mut self, moment: &Moment, shot: &Shot, viewer: &mut Viewer, target: &mut Target) -> Lighting {
        let (view, scene) = (&shot.view, moment.scene);
        let (solid, blended) = self.visible(moment, shot, view, None);
        let mut lit = viewer.choose(&scene.lamps, view, moment.settings);
        let stencil = (moment.settings.shadows.method == ShadowMethod::Stencil).then_some((&solid[..], &mut *target));
        let mut lighting = self.light(moment, shot, stencil, &mut lit, viewer);
        self.gpu.statistics.views += 1;
        self.gpu.statistics.lights += lit.iter().filter(|it| it.lamp.brightness > 0.0).count();

        let mut see_through = see_through(moment, view, &blended, None);
        let depths = Vec::from_iter(see_through.iter().map(|(depth, _)| *depth));
        let quads = self.quads.sort_blended(&moment.stage(&mut self.gpu, view, Pass::Blended), &depths);
        see_through.extend(quads.into_iter().enumerate().map(|(batch, depth)| (depth, SeeThrough::Quads(batch))));
        let hazy = glow::hazy(&scene.lamps, view, moment.frame.state).into_iter();
        see_through.extend(hazy.map(|lamp| (view.depth_of(lamp.origin), SeeThrough::Haze(lamp))));
        let of_map = map_background(moment, view);
        let skies = moment.skies.iter().filter(|_| of_map.is_none());
        let (behind, over): (Vec<&Sky>, _) = skies.partition(|sky| sky.layer <= Some(shot.camera.layer));

        // A view of 2D art with no solid meshes is drawn in sRGB from the start, which saves converting it.
        let has_art = see_through.iter().any(|(_, it)| self.space_of(it, moment, view) == ColorSpace::Srgb);
        let needs_linear = !solid.is_empty() || !behind.iter().all(|sky| sky.is_opaque());
        let space = if has_art && !needs_linear { ColorSpace::Srgb } else { ColorSpace::Linear };
        match view.area == target.picture.area() {
            true => target.begin(space),
            false => target.convert(&mut self.gpu, space),
        }
        // A map's colour has an alpha of 0, since it is art and not tone mapped.
        let color = moment.settings.background.unwrap_or(Color::BLACK).with_alpha(1.0);
        let color = of_map.map_or(color, |color| color.with_alpha(0.0));
        target
            .framebuffer
            .clear_color(view.area, if space == ColorSpace::Srgb { color.srgb() } else { color.linear() });
        target.framebuffer.clear_depth(view.area);
        self.draw_solid(moment, view, &lighting, solid, target);
        if lighting.stencil && shadow::needs_maps(moment.frame, scene, &blended, &lit) {
            lighting = self.light(moment, shot, None, &mut lit, viewer);
            target.framebuffer.bind(view.area);
        }
        let mut stage = Stage { space, ..moment.stage(&mut self.gpu, view, Pass::Sky) };
        behind.into_iter().for_each(|layer| sky::draw(&mut stage, layer, &scene.lamps, false));

        let coronas = glow::coronas(&scene.lamps, view, moment.frame.state);
        let has_haze = see_through.iter().any(|(_, it)| matches!(it, SeeThrough::Haze(_)));
        let has_soft = moment.frame.particles.swarms().any(|swarm| swarm.kind.settings.soft > 0.0);
        let depth = (has_haze || has_soft || !coronas.is_empty()).then(|| target.copy_depth(view.area));
        self.draw_see_through(moment, (view, &lighting, depth), see_through, target, &lit);

        if !(coronas.is_empty() && over.is_empty()) {
            target.convert(&mut self.gpu, ColorSpace::Linear);
        }
        target.framebuffer.bind(view.area);
        let mut stage = Stage { depth, ..moment.stage(&mut self.gpu, view, Pass::Blended) };
        if !coronas.is_empty() {
            self.coronas.draw(&mut stage, &coronas);
        }
        over.into_iter().for_each(|layer| sky::draw(&mut stage, layer, &scene.lamps, true));
        lighting
    }

    fn draw_solid(&mut self, moment: &Moment, view: &View, lighting: &Lighting, solid: Vec<&Item>, target: &Target) {
        let after_depth = lighting.is_dear() && gl::is_software();
        let (walls, mut details) = if after_depth { walls_and_details(&solid, view) } else { (Vec::new(), solid) };
        if after_depth {
            let mut stage = moment.stage(&mut self.gpu, view, Pass::Depth);
            self.meshes.draw(&mut stage, moment.scene, &walls, Purpose::Depth);
            self.quads.draw_solid(&mut stage);
        }
        if !walls.is_empty() && details.iter().map(|item| item.triangles()).sum::<usize>() > WORTH_HIDING {
            let (horizon, count) = (Horizon::new(&target.read_depth(view.area), view.area.size), details.len());
            details.retain(|item| !horizon.hides(item, view));
            self.gpu.statistics.meshes -= count - details.len();
            self.gpu.statistics.culled += count - details.len();
        }
        let mut stage = Stage { lighting: Some(lighting), ..moment.stage(&mut self.gpu, view, Pass::Opaque) };
        self.meshes.draw(&mut stage, moment.scene, &details, Purpose::Color);
        (stage.after_depth, stage.space) = (after_depth, target.space());
        self.meshes.draw(&mut stage, moment.scene, &walls, Purpose::Color);
        self.quads.draw_solid(&mut stage);
    }

    /// Draws what a camera holds, over all that is in its part of the target.
    pub fn draw_hand(&mut self, moment: &Moment, shot: &Shot, hand: Hand, lighting: &Lighting, target: &Target) {
        let view = shot.view.clipped(HELD_DEPTHS.0, HELD_DEPTHS.1);
        let (solid, blended) = self.visible(moment, shot, &view, Some(hand));
        if !solid.is_empty() {
            target.convert(&mut self.gpu, ColorSpace::Linear);
        }
        target.framebuffer.clear_depth(view.area);
        let mut stage = Stage { lighting: Some(lighting), ..moment.stage(&mut self.gpu, &view, Pass::Opaque) };
        self.meshes.draw(&mut stage, moment.scene, &solid, Purpose::Color);
        self.draw_see_through(
            moment,
            (&view, lighting, None),
            see_through(moment, &view, &blended, Some(hand)),
            target,
            &[],
        );
    }

    /// The solid items in view, in batches and within each from near to far, and then the see-through ones.
    fn visible<'a>(
        &mut self,
        moment: &Moment<'a>,
        shot: &Shot,
        view: &View,
        hand: Option<Hand>,
    ) -> (Vec<&'a Item>, Vec<&'a Item>) {
        let (scene, world) = (moment.scene, &moment.frame.state.world);
        let hidden = |item: &Item| shot.camera.hides.iter().any(|tag| world.has_tag(item.entity, tag));
        let mut items: Vec<&Item> = scene.items.iter().filter(|item| item.hand == hand && !hidden(item)).collect();
        let count = items.len();
        items.retain(|item| view.sees(item.bounds));
        self.gpu.statistics.meshes += items.len();
        self.gpu.statistics.culled += count - items.len();
        let (blended, mut solid): (Vec<&Item>, _) =
            items.iter().partition(|it| it.faded || scene.finishes[it.finish].is_blended());
        // What is hidden behind something already drawn is not shaded. The bits of a positive float sort as it does.
        let nearest = |item: &&Item| (item.bounds.distance_squared(view.eye)).to_bits();
        let mut batches: Vec<&mut [&Item]> = solid.chunk_by_mut(|a, b| a.batch() == b.batch()).collect();
        batches.iter_mut().for_each(|batch| batch.sort_by_cached_key(nearest));
        batches.sort_by_cached_key(|batch| (nearest(&batch[0]), batch[0].entity));
        (batches.iter().flat_map(|batch| batch.iter().copied()).collect(), blended)
    }

    fn light(
        &mut self,
        moment: &Moment,
        shot: &Shot,
        stencil: Option<(&[&Item], &mut Target)>,
        lit: &mut [Lit],
        viewer: &Viewer,
    ) -> Lighting {
        let mut stage = moment.stage(&mut self.gpu, &shot.view, Pass::Shadow);
        let shadows = self.shadows.draw(&mut stage, (moment.scene, &self.meshes), lit, shot.entity, stencil);
        viewer.light(lit, &shot.view, moment.settings, shadows)
    }

    fn draw_see_through(
        &mut self,
        moment: &Moment,
        (view, lighting, depth): (&View, &Lighting, Option<&Texture>),
        mut things: Vec<(f32, SeeThrough)>,
        target: &Target,
        lit: &[Lit],
    ) {
        things.sort_by(|a, b| b.0.total_cmp(&a.0));
        let spaces = Vec::from_iter(things.iter().map(|(_, it)| (self.space_of(it, moment, view), it)));
        for group in spaces.chunk_by(|a, b| a.0 == b.0) {
            let space = group[0].0;
            let area_of = |(_, thing): &(_, &SeeThrough)| match thing {
                SeeThrough::Quads(batch) => self.quads.area_of(moment.frame, view, *batch),
                SeeThrough::Sign(sign) => view.pixels_of(sign.bounds(moment.frame, view)),
                SeeThrough::Mesh(_) | SeeThrough::Haze(_) => Some(view.area),
            };
            let to_convert = (space != target.space()).then(|| group.iter().filter_map(area_of).reduce(Rect::union));
            let mut draw = |gpu: &mut Gpu| {
                target.framebuffer.bind(view.area);
                let mut stage =
                    Stage { lighting: Some(lighting), depth, space, ..moment.stage(gpu, view, Pass::Blended) };
                let mut meshes = Vec::new();
                for (index, (_, thing)) in group.iter().enumerate() {
                    match **thing {
                        SeeThrough::Mesh(item) => meshes.push(item),
                        SeeThrough::Quads(batch) => self.quads.draw_blended(&mut stage, batch, target),
                        SeeThrough::Sign(sign) => self.flat.draw_sign(&mut stage, sign),
                        SeeThrough::Haze(lamp) => glow::draw_haze(&mut stage, &target.framebuffer, lamp, lit),
                    }
                    if !meshes.is_empty() && !matches!(group.get(index + 1), Some((_, SeeThrough::Mesh(_)))) {
                        self.transparency.draw(
                            &mut stage,
                            moment.scene,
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
    fn space_of(&self, thing: &SeeThrough, moment: &Moment, view: &View) -> ColorSpace {
        match thing {
            SeeThrough::Quads(batch) => self.quads.space_of(moment.frame, view, *batch),
            SeeThrough::Sign(_) => ColorSpace::Srgb,
            SeeThrough::Mesh(_) | SeeThrough::Haze(_) => ColorSpace::Linear,
        }
    }
}

/// A map's background colour fills a 2D view of a scene that has no background or sky of its own.
fn map_background(moment: &Moment, view: &View) -> Option<Color> {
    let world = &moment.frame.state.world;
    let has_own = moment.settings.background.is_some() || world.scene().is_some_and(|scene| world.has::<Sky>(scene));
    (view.orthographic && !has_own).then(|| Quads::background(moment.frame))?
}

/// Meshes and signs, each with its depth.
fn see_through<'a>(
    moment: &'a Moment,
    view: &View,
    items: &[&'a Item],
    hand: Option<Hand>,
) -> Vec<(f32, SeeThrough<'a>)> {
    let meshes = transparency::sorted(items, view).into_iter().map(|(depth, item)| (depth, SeeThrough::Mesh(item)));
    let signs = moment.signs.iter().filter(|sign| sign.hand == hand);
    meshes.chain(signs.map(|sign| (view.depth_of(sign.place.translation.into()), SeeThrough::Sign(sign)))).collect()
}
