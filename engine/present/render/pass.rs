//! Render passes that are added through the registry, by the engine or by a game.

use std::rc::Rc;

use super::Pass;
use super::context::{DrawContext, Gpu};
use super::gl::{Blend, DrawState, Format, Program, Uniform};
use super::programs::Shader;
use super::target::{ColorSpace, Target};
use super::view_renderer::FrameData;
use crate::core::asset::Ref;
use crate::core::data::Diagnostic;
use crate::core::state::{Registry, State};
use crate::systems::camera::{Camera, View};
use crate::systems::image::{Image, Sampling};

/// Where in a frame a [`RenderPass`] draws. The passes of one point draw in the order that they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassPoint {
    /// In each view, once all that is solid is there. What is transparent comes over it.
    AfterSolid,
    /// In each view, over all else. Bloom and tone mapping follow.
    AfterTransparent,
    /// Once, in sRGB on the finished picture, and under text and widgets. It has no depth.
    Screen,
}

/// Something more to draw. Each renderer makes its own, so a pass may keep caches.
pub trait RenderPass: Default + 'static {
    /// When it draws.
    const POINT: PassPoint;

    /// A pass that uses no shader in a frame costs nothing.
    fn draw(&mut self, context: &mut PassContext);
}

type Draw = Box<dyn FnMut(&mut PassContext)>;

struct PassType(PassPoint, fn() -> Draw);

impl Registry {
    /// Makes every renderer draw this pass.
    pub fn add_render_pass<T: RenderPass>(&mut self) {
        self.add_extension(PassType(T::POINT, || {
            let mut pass = T::default();
            Box::new(move |context| pass.draw(context))
        }));
    }
}

/// One renderer's passes.
#[derive(Default)]
pub(super) struct Passes {
    /// What they were made from. A renderer may be given the frames of several games.
    registry: Option<Rc<Registry>>,
    passes: Vec<(PassPoint, Draw)>,
}

impl Passes {
    pub(crate) fn draw(&mut self, point: PassPoint, context: &mut PassContext) {
        let registry = &context.state().registry;
        if !self.registry.as_ref().is_some_and(|own| Rc::ptr_eq(own, registry)) {
            self.passes = registry.extensions().map(|PassType(point, new)| (*point, new())).collect();
            self.registry = Some(registry.clone());
        }
        for (_, draw) in self.passes.iter_mut().filter(|(own, _)| *own == point) {
            context.program = None;
            draw(context);
        }
    }
}

/// What a [`RenderPass`] draws with: one view of one frame.
pub struct PassContext<'a> {
    pub(super) frame_data: &'a FrameData<'a>,
    pub(super) draw: DrawContext<'a>,
    /// The screen has neither.
    view: Option<(&'a Camera, &'a Target)>,
    program: Option<Rc<Program>>,
}

impl<'a> PassContext<'a> {
    pub(super) fn of_view(
        frame_data: &'a FrameData,
        draw: DrawContext<'a>,
        camera: &'a Camera,
        target: &'a Target,
    ) -> PassContext<'a> {
        let draw = DrawContext { space: target.space(), ..draw };
        PassContext { frame_data, draw, view: Some((camera, target)), program: None }
    }

    pub(super) fn of_screen(frame_data: &'a FrameData, gpu: &'a mut Gpu, screen: &'a View) -> PassContext<'a> {
        PassContext { frame_data, draw: frame_data.context(gpu, screen, Pass::Screen), view: None, program: None }
    }

    /// The simulation, as the last tick left it.
    pub fn state(&self) -> &'a State {
        self.frame_data.frame.state
    }

    /// How far this frame is from the tick before the last, at 0, to the last, at 1.
    pub fn alpha(&self) -> f32 {
        self.frame_data.frame.alpha
    }

    /// The camera of this view. The screen has none.
    pub fn camera(&self) -> Option<&'a Camera> {
        self.view.map(|(camera, _)| camera)
    }

    /// Makes this the shader that draws, with a `#define` for each of `defines`. If it does not compile, that is
    /// reported, and nothing is drawn.
    pub fn use_shader(&mut self, shader: &Shader, defines: &[&str]) {
        self.prepare(shader.source.contains("depth.glsl"));
        let program = self.draw.gpu.programs.try_get(shader, defines).map_err(|log| {
            self.state()
                .assets
                .report(Diagnostic::error(format!("the shader {} does not compile: {log}", shader.name)));
        });
        self.program = program.ok().inspect(|program| self.draw.bind(program, false));
    }

    /// Sets a uniform of the shader in use. One that it lacks is ignored.
    pub fn set(&mut self, name: &str, value: impl Uniform) {
        if let Some(program) = &self.program {
            program.set(name, value);
        }
    }

    /// Gives a `sampler2D` of the shader in use an image, which it reads as linear light.
    pub fn set_image(&mut self, name: &str, image: &Ref<Image>) {
        let texture = self.draw.gpu.texture(self.state().assets.get(image).as_ref(), Format::Color, Sampling::TILED);
        self.program.iter().for_each(|program| program.texture(name, &texture));
    }

    /// Draws over the whole view, with a shader that includes `screen.glsl`.
    pub fn fill(&mut self, blend: Blend) {
        self.draw_strips(DrawState::flat(blend), 1);
    }

    /// Draws quads that solid things hide. The shader places them by `gl_InstanceID` and `strip_corner(gl_VertexID)`.
    pub fn draw_quads(&mut self, blend: Blend, count: usize) {
        self.draw_strips(if self.view.is_some() { DrawState::blended(blend) } else { DrawState::flat(blend) }, count);
    }

    fn draw_strips(&mut self, state: DrawState, count: usize) {
        if self.program.is_some() {
            state.apply();
            self.draw.gpu.draw_quads(self.draw.pass, count);
        }
    }

    /// Brings the target into linear light, and copies its depth if that is to be read. Both cost a pass over it.
    pub(super) fn prepare(&mut self, reads_depth: bool) -> &mut DrawContext<'a> {
        if let Some((_, target)) = self.view {
            let area = self.draw.view.area;
            target.convert(self.draw.gpu, ColorSpace::Linear);
            self.draw.space = ColorSpace::Linear;
            self.draw.depth = self.draw.depth.or_else(|| reads_depth.then(|| target.copy_depth(area)));
            target.framebuffer.bind(area);
        }
        &mut self.draw
    }
}
