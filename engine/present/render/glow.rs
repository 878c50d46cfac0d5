//! What shows of a light in the air: its volume of haze, and its corona.

use glam::{Vec3, Vec4};

use super::budget::Overdraw;
use super::context::DrawContext;
use super::gl::{Blend, Buffer, DrawState, Framebuffer, Primitive, VertexArray};
use super::lighting::{FrameLight, VisibleLight};
use super::programs::shader;
use super::{PassContext, PassPoint, RenderPass};
use crate::core::state::State;
use crate::systems::camera::{Rect, View};
use crate::systems::light::{Channel, LightKind};

/// Metres behind a surface at which a light still shows its corona, so that its own bulb does not hide it.
const CORONA_DEPTH_BIAS: f32 = 0.3;

/// The game's lights come before those that mods spawned, so a mod cannot use up the budget for glows.
fn by_priority<'a>(lights: &'a [FrameLight], state: &State) -> impl Iterator<Item = &'a FrameLight> + use<'a> {
    let (own, of_mods): (Vec<_>, Vec<_>) = lights.iter().partition(|light| state.world.owner(light.id.0).is_none());
    own.into_iter().chain(of_mods)
}

/// The lights whose haze is drawn in a view.
pub(super) fn with_haze<'a>(lights: &'a [FrameLight], view: &View, state: &State) -> Vec<&'a FrameLight> {
    let mut overdraw = Overdraw::of_haze(view);
    let is_drawn = |light: &&FrameLight| {
        shows_haze(light, view) && overdraw.admits(light.id.0, light.origin, light.state[Channel::VolumeRadius])
    };
    let with_haze = by_priority(lights, state).filter(is_drawn).collect();
    overdraw.report("volume_radius", state);
    with_haze
}

fn shows_haze(light: &FrameLight, view: &View) -> bool {
    let radius = light.state[Channel::VolumeRadius];
    let thick = light.state[Channel::VolumeFog] + light.brightness * light.state[Channel::VolumeBrightness] > 0.0;
    thick && radius > 0.0 && light.kind != LightKind::Directional && view.sees_sphere(light.origin, radius)
}

/// Draws one light's haze over the part of the view that it covers.
pub(super) fn draw_haze(context: &mut DrawContext, target: &Framebuffer, light: &FrameLight, lit: &[VisibleLight]) {
    let (view, radius) = (context.view, light.state[Channel::VolumeRadius]);
    let (centre, reach) =
        if light.state[Channel::VolumeFog] > 0.0 { (light.origin, radius) } else { light.sphere_within(radius) };
    let (low, high) = view.cover(centre, reach, [view.depth_of(centre) - reach, view.depth_of(centre) + reach]);
    let pixels = view.area.size.as_vec2();
    let (min, max) = (((low + 1.0) / 2.0 * pixels).floor(), ((high + 1.0) / 2.0 * pixels).ceil());
    if !min.cmplt(max).all() {
        return;
    }
    let lighting = context.lighting.filter(|lighting| !lighting.stencil);
    let shadowed = lit.iter().any(|it| it.light.id == light.id && it.shadow_weight > 0.0);
    let row = lighting.filter(|_| shadowed).and_then(|lighting| lighting.rows.iter().position(|&id| id == light.id));
    let defines: &[&str] = match (light.kind, row) {
        (LightKind::Spot, Some(_)) => &["BEAM", "SHADOWED"],
        (LightKind::Spot, None) => &["BEAM"],
        _ => &[],
    };
    let program = context.program(&shader!("haze.glsl"), defines);
    if let Some((lighting, row)) = lighting.zip(row) {
        lighting.bind(&program, context.settings);
        program.set("u_light_index", row as i32);
    }
    program.set("u_sphere", light.origin.extend(radius));
    program.set("u_glow", light.color * (light.brightness * light.state[Channel::VolumeBrightness]).min(1000.0));
    program.set("u_thickness", light.state[Channel::VolumeFog]);
    program.set("u_cone", light.cone());
    program.set("u_area", Vec4::from((min / pixels, max / pixels)) * 2.0 - 1.0);
    target.bind(Rect { min: view.area.min + min.as_uvec2(), size: (max - min).as_uvec2() });
    DrawState::flat(Blend::Over).apply();
    context.gpu.fill(context.pass);
    target.bind(view.area);
}

/// The place and width, then the colour and allowance, of each corona in view.
fn coronas(lights: &[FrameLight], view: &View, state: &State) -> Vec<[Vec4; 2]> {
    let mut overdraw = Overdraw::of_coronas(view);
    let corona = |light: &FrameLight| {
        let (place, size) = match (light.kind, light.state[Channel::CoronaSize]) {
            // A sun's is as large as one ten metres away.
            (LightKind::Directional, size) => (view.eye - light.direction * view.far * 0.9, size * view.far * 0.09),
            (_, size) => (light.position, size),
        };
        // A spot light dazzles those it points at, and barely shows from behind.
        let aim = light.cone().dot((view.eye - place).normalize_or(Vec3::Y).extend(1.0)).clamp(0.15, 1.0);
        // The part that `corona.glsl` looks for is a fifth as wide, and fades as it leaves the view.
        let in_view = view.depth_of(place) > view.near && view.sees_sphere(place, size * 0.1);
        (size > 0.0 && in_view && overdraw.admits(light.id.0, place, size / 2.0))
            .then(|| [place.extend(size), (light.color * aim).extend(CORONA_DEPTH_BIAS)])
    };
    let coronas = by_priority(lights, state).filter_map(corona).collect();
    overdraw.report("corona_size", state);
    coronas
}

#[derive(Default)]
pub(super) struct Coronas {
    instances: Buffer,
    layout: VertexArray,
}

impl RenderPass for Coronas {
    const POINT: PassPoint = PassPoint::AfterTransparent;

    fn draw(&mut self, context: &mut PassContext) {
        let coronas = coronas(&context.frame_data.scene.lights, context.draw.view, context.state());
        if coronas.is_empty() {
            return;
        }
        let context = context.prepare(true);
        self.instances.fill(&coronas);
        self.layout.per_instance(&self.instances, 0, &[4, 4], 0);
        context.program(&shader!("corona.glsl"), &[]);
        DrawState::flat(Blend::Add).apply();
        self.layout.draw(Primitive::TriangleStrip, 4, coronas.len());
        context.count(2 * coronas.len());
    }
}
