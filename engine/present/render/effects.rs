//! Runs the packs' `screen_effect`s over views.

use std::sync::Arc;

use glam::Vec2;

use super::Pass;
use super::context::{DrawContext, Gpu};
use super::gl::{Blend, DrawState, Format};
use super::programs::{Shader, shader};
use super::target::{Canvas, ColorSpace, Target};
use super::uniforms::UniformValues;
use super::view_renderer::{CameraView, FrameData, VIEW_SPACE_DEPTHS};
use crate::core::data::{Diagnostic, Entity};
use crate::core::state::State;
use crate::core::world::Component;
use crate::systems::camera::Camera;
use crate::systems::environment::ScreenEffect;
use crate::systems::model::MaterialShader;

pub(super) const EFFECT: Shader = shader!("effect.glsl");

const MAX_EFFECTS: usize = 16;

pub(super) struct FrameEffect {
    /// `None` is every camera on the screen.
    camera: Option<Entity>,
    shader: Arc<MaterialShader>,
    values: UniformValues,
}

/// The active effects, in the order that they run.
pub(super) fn gather(state: &State) -> Vec<FrameEffect> {
    let mut query = state.world.query::<(&Entity, &ScreenEffect)>();
    let mut active = Vec::from_iter(query.iter().filter(|(_, effect)| effect.active && effect.shader.is_some()));
    active.sort_by_key(|(entity, _)| (state.world.owner(**entity).is_some(), **entity));
    if active.len() > MAX_EFFECTS {
        let message = format!("only {MAX_EFFECTS} screen effects can be active at once; the newest are not drawn");
        state.assets.report(Diagnostic::warning(message));
        active.truncate(MAX_EFFECTS);
    }
    active.sort_by_key(|(entity, effect)| (effect.layer, **entity));
    let prepare = |(&entity, effect): (&Entity, &ScreenEffect)| {
        let shader = state.assets.get(effect.shader.as_ref()?)?;
        if let Some(error) = ScreenEffect::refusal(&shader) {
            if !state.assets.has_blamed(&error.message) {
                state.assets.report(Diagnostic::error(error));
            }
            return None;
        }
        let values = UniformValues::new(&effect.uniforms.for_shader(&shader), ScreenEffect::NAME, state);
        let camera = effect.camera.or(state.world.has::<Camera>(entity).then_some(entity));
        Some(FrameEffect { camera, shader, values })
    };
    active.into_iter().filter_map(prepare).collect()
}

/// The effects of one view, from when its world is drawn until what its camera holds is too.
pub(super) struct ViewEffects<'a> {
    effects: Vec<&'a FrameEffect>,
    reads_depth: bool,
}

impl<'a> ViewEffects<'a> {
    /// Keeps the depth of the view, which has just been drawn, if an effect reads it.
    pub(crate) fn begin(frame_data: &'a FrameData, camera_view: &CameraView, target: &Target) -> ViewEffects<'a> {
        let on_screen = camera_view.camera.texture_size.is_none();
        let applies = |effect: &&FrameEffect| effect.camera.map_or(on_screen, |it| Some(it) == camera_view.entity);
        let effects = Vec::from_iter(frame_data.effects.iter().filter(applies));
        let reads_depth = effects.iter().any(|effect| effect.shader.reads_depth);
        if reads_depth {
            target.framebuffer.copy_depth(&world_depth(target).framebuffer, camera_view.view.area);
        }
        ViewEffects { effects, reads_depth }
    }

    /// With `holds`, the target's depth is by now that of what the camera holds.
    pub(crate) fn draw(&self, frame_data: &FrameData, gpu: &mut Gpu, of: &CameraView, target: &Target, holds: bool) {
        let (view, assets) = (&of.view, &frame_data.frame.state.assets);
        let depth = self.reads_depth.then(|| &*world_depth(target).texture);
        let held = (self.reads_depth && holds).then(|| target.copy_depth(view.area));
        for effect in &self.effects {
            let Some(program) = gpu.programs.custom(&EFFECT, Vec::new(), &effect.values, &effect.shader, assets) else {
                continue;
            };
            target.convert(gpu, ColorSpace::Linear);
            let color = target.copy_color(view.area);
            DrawContext { depth, ..frame_data.context(gpu, view, Pass::Post) }.bind(&program, false);
            program.texture("u_scene", color);
            program.texture("u_held_depth", held.or(depth).unwrap_or(color));
            program.set("u_held_clip", held.map_or(Vec2::ZERO, |_| VIEW_SPACE_DEPTHS.into()));
            program.set("u_resolution", view.area.size.as_vec2());
            effect.values.bind(&program);
            DrawState::flat(Blend::Replace).apply();
            gpu.fill(Pass::Post);
        }
    }
}

fn world_depth(target: &Target) -> &Canvas {
    target.world_depth.get_or_init(|| Canvas::new(target.size(), Format::DepthStencil))
}
