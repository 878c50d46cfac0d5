//! Draws the sky.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, Vec4};

use super::context::DrawContext;
use super::gl::{Blend, DrawState, Format};
use super::lighting::FrameLight;
use super::programs::shader;
use super::quads::Quads;
use super::target::ColorSpace;
use super::view_renderer::FrameData;
use super::{Pass, PassContext, PassPoint, RenderPass};
use crate::core::asset::Ref;
use crate::core::data::{Color, Diagnostic};
use crate::core::world::World;
use crate::systems::camera::{Camera, View};
use crate::systems::environment::{Environment, Sky, SkyKind};
use crate::systems::image::{Image, Sampling, Wrap};
use crate::systems::light::LightKind;

/// The scene's skies in the order of drawing. One that says nothing of its background has an evening sky.
pub(super) fn skies(world: &World, settings: &Environment) -> Vec<Sky> {
    let given = world.scene().is_some_and(|scene| world.has::<Sky>(scene));
    let mut skies = Vec::from_iter((given || settings.background.is_none()).then(|| world.setting::<Sky>()));
    let more = skies.first_mut().map(|sky| std::mem::take(&mut sky.more));
    skies.extend(more.into_iter().flatten());
    skies.sort_by_key(|sky| sky.layer);
    skies
}

/// A map's background colour fills a 2D view of a scene that has no background or sky of its own.
pub(super) fn map_background(frame_data: &FrameData, view: &View) -> Option<Color> {
    let world = &frame_data.frame.state.world;
    let has_own =
        frame_data.settings.background.is_some() || world.scene().is_some_and(|scene| world.has::<Sky>(scene));
    (view.orthographic && !has_own).then(|| Quads::background(frame_data.frame))?
}

/// The skies that a camera draws over all else, or those that it draws behind.
pub(super) fn of_view<'a>(frame_data: &'a FrameData, camera: &Camera, view: &View, over_all: bool) -> Vec<&'a Sky> {
    let has_skies = map_background(frame_data, view).is_none();
    frame_data.skies.iter().filter(|sky| has_skies && (sky.layer > Some(camera.layer)) == over_all).collect()
}

#[derive(Default)]
pub(super) struct SkiesBehind;

impl RenderPass for SkiesBehind {
    const POINT: PassPoint = PassPoint::AfterSolid;

    /// It needs no conversion: a view is in sRGB only if these skies look the same there.
    fn draw(&mut self, context: &mut PassContext) {
        let (frame_data, Some(camera)) = (context.frame_data, context.camera()) else { return };
        for sky in of_view(frame_data, camera, context.draw.view, false) {
            draw(&mut context.draw, sky, &frame_data.scene.lights, false);
        }
    }
}

#[derive(Default)]
pub(super) struct SkiesOver;

impl RenderPass for SkiesOver {
    const POINT: PassPoint = PassPoint::AfterTransparent;

    fn draw(&mut self, context: &mut PassContext) {
        let (frame_data, Some(camera)) = (context.frame_data, context.camera()) else { return };
        for sky in of_view(frame_data, camera, context.draw.view, true) {
            draw(context.prepare(false), sky, &frame_data.scene.lights, true);
        }
    }
}

/// Draws where nothing solid has been, or with `over_all` everywhere.
pub(super) fn draw(context: &mut DrawContext, sky: &Sky, lights: &[FrameLight], over_all: bool) {
    let kind = format!("{:?}", sky.kind).to_uppercase();
    let encode = (context.space == ColorSpace::Srgb).then_some("ENCODE");
    let defines: Vec<&str> =
        [kind.as_str()].into_iter().chain((sky.stars > 0.0).then_some("STARS")).chain(encode).collect();
    let program = context.program(&shader!("sky.glsl"), &defines);
    let linear = |color: Color| color.linear().truncate();
    program.set("u_rotation", Vec4::from(Quat::from_rotation_y(-sky.turn.to_radians())));
    program.set("u_tint", (linear(sky.color) * sky.brightness).extend(sky.color.a));
    program.set("u_haze", f32::from(context.settings.fog.is_some()));

    let assets = &context.frame.state.assets;
    let mut texture =
        |name: &Ref<Image>, sampling| context.gpu.texture(assets.get(name).as_ref(), Format::Color, sampling);
    match (sky.kind, &sky.image) {
        (SkyKind::Gradient, _) => {
            let suns = lights.iter().filter(|light| light.kind == LightKind::Directional);
            let sun = suns.max_by(|a, b| a.brightness.total_cmp(&b.brightness));
            program.set("u_top", linear(sky.top));
            program.set("u_horizon", linear(sky.horizon));
            program.set("u_bottom", linear(sky.bottom));
            program.set("u_stars", sky.stars);
            program.set("u_sun_direction", sun.map_or(Vec3::Y, |sun| -sun.direction));
            program.set("u_sun_color", sun.map_or(Vec3::ZERO, |sun| sun.color * sun.brightness.min(2.0) * sky.sun));
        }
        (SkyKind::Box, strip) => {
            let names = sky.images.iter().flatten().chain(strip.iter().cycle());
            for (uniform, name) in
                ["u_west", "u_north", "u_east", "u_south", "u_down", "u_up_face"].into_iter().zip(names)
            {
                program.texture(uniform, &texture(name, Sampling::LINEAR));
            }
            program.set("u_strip", strip.is_some());
            if let Some((name, size)) = strip.as_ref().and_then(|name| Some((name.name(), assets.get(name)?.size())))
                && size.x != 6 * size.y
            {
                let shape = format!("a strip of six squares is 6 times as wide as it is high, and this is {size}");
                assets.report(Diagnostic::warning(format!("the sky \"{name}\" is stretched: {shape}")));
            }
        }
        (SkyKind::Panorama, name) => {
            let image = name.as_ref().and_then(|name| assets.get(name));
            let format =
                if image.as_ref().is_some_and(|it| it.radiance.is_some()) { Format::Radiance } else { Format::Color };
            let sampling = Sampling { wrap: [Wrap::Repeat, Wrap::Clamp], ..Sampling::LINEAR };
            let (texture, view) = (context.gpu.texture(image.as_ref(), format, sampling), context.view);
            let radians = if view.orthographic { 0.0 } else { 2.0 * view.half.y / view.area.size.y as f32 };
            let texels = (texture.size().x as f32 * radians / TAU).min(16.0);
            program.texture("u_image", &texture);
            program.set("u_footprint", Vec2::new(texels, (texels / 2.0).ceil().max(1.0)));
        }
        (_, image) => {
            image.iter().for_each(|name| program.texture("u_image", &texture(name, Sampling::TILED)));
            program.set("u_tiling", sky.tiling);
            program.set("u_scroll", (-sky.scroll.as_dvec2() * context.frame.time()).fract().as_vec2());
            program.set("u_curvature", if sky.kind == SkyKind::Dome { sky.curvature } else { 0.0 });
        }
    }
    if over_all { DrawState::flat(Blend::Over) } else { DrawState::blended(Blend::Over) }.apply();
    context.gpu.fill(if context.pass == Pass::Reflections { Pass::Reflections } else { Pass::Sky });
}
