//! What a pass draws with: the view, and the programs and textures that all passes share.

use std::rc::Rc;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::gl::{DrawState, Format, Primitive, Program, Texture, Urgency, VertexArray};
use super::lighting::Lighting;
use super::programs::{Programs, Shader};
use super::target::ColorSpace;
use super::{Frame, Pass, Statistics};
use crate::systems::camera::View;
use crate::systems::environment::Environment;
use crate::systems::image::{Filter, Image, Sampling};

#[derive(Default)]
pub(super) struct Gpu {
    pub programs: Programs,
    pub statistics: Statistics,
    textures: Cache<Image, (Format, Sampling), Texture>,
    placeholder: Option<Rc<Texture>>,
    flats: FxHashMap<[u8; 4], Rc<Texture>>,
    no_vertices: VertexArray,
}

impl Gpu {
    /// The image's texture, or with `None` (it is missing or broken) the placeholder.
    pub(crate) fn texture(&mut self, image: Option<&Arc<Image>>, format: Format, sampling: Sampling) -> Rc<Texture> {
        let upload = |image: &Image, format, sampling| {
            let radiance = image.radiance.as_deref().filter(|_| format == Format::Radiance);
            Texture::new(
                image.size(),
                format,
                sampling,
                radiance.map_or(&image.pixels.as_raw()[..], bytemuck::cast_slice),
            )
        };
        let checks = Sampling { filter: Filter::Nearest, ..Sampling::TILED };
        match image {
            Some(image) => self.textures.get(image, (format, sampling), || upload(image, format, sampling)),
            None => (self.placeholder)
                .get_or_insert_with(|| Rc::new(upload(&Image::placeholder(), Format::Color, checks)))
                .clone(),
        }
    }

    /// A texture of one colour.
    pub(crate) fn flat(&mut self, color: [u8; 4]) -> Rc<Texture> {
        let make = || Rc::new(Texture::new(UVec2::ONE, Format::Color, Sampling::NEAREST, &color));
        self.flats.entry(color).or_insert_with(make).clone()
    }

    /// Runs the bound program, which includes `screen.glsl`, over the whole of the bound area.
    pub(crate) fn fill(&mut self, pass: Pass) {
        self.draw_quads(pass, 1);
    }

    /// Runs the bound program on strips of four vertices that have no attributes.
    pub(crate) fn draw_quads(&mut self, pass: Pass, count: usize) {
        self.no_vertices.draw(Primitive::TriangleStrip, 4, count);
        self.statistics.count(pass, 2 * count);
    }

    /// Has the programs of some draws compiled in the background, and draws nothing. Returns whether all are ready.
    pub(crate) fn prepare(&mut self, draws: impl FnOnce(&mut Gpu)) -> bool {
        let (urgency, waiting) = (self.programs.set_urgency(Urgency::Prepare), self.programs.draws_waiting());
        let statistics = self.statistics.clone();
        draws(self);
        self.statistics = statistics;
        self.programs.set_urgency(urgency);
        self.programs.draws_waiting() == waiting
    }

    pub(crate) fn sweep(&mut self) {
        self.textures.sweep();
    }
}

/// One pass over one view. Its framebuffer is bound.
pub(super) struct DrawContext<'a> {
    pub frame: &'a Frame<'a>,
    pub settings: &'a Environment,
    pub gpu: &'a mut Gpu,
    /// On the screen, a view of logical pixels from the top left.
    pub view: &'a View,
    pub pass: Pass,
    pub lighting: Option<&'a Lighting>,
    /// The depth of the solid scene, in the blended pass.
    pub depth: Option<&'a Texture>,
    /// The ambient occlusion of the solid scene, while that is drawn.
    pub occlusion: Option<&'a Texture>,
    /// That of the pixels being drawn over. Meshes, haze and coronas can draw only in linear light.
    pub space: ColorSpace,
}

impl<'a> DrawContext<'a> {
    pub(crate) fn new(
        frame: &'a Frame,
        settings: &'a Environment,
        gpu: &'a mut Gpu,
        view: &'a View,
        pass: Pass,
    ) -> DrawContext<'a> {
        let space = if pass == Pass::Screen { ColorSpace::Srgb } else { ColorSpace::Linear };
        DrawContext { frame, settings, gpu, view, pass, lighting: None, depth: None, occlusion: None, space }
    }

    /// Binds a shader with the uniforms of `common.glsl`, `fog.glsl` and `depth.glsl`. A shader that includes
    /// `lighting.glsl` must have `LIT` among its `defines`.
    pub(crate) fn program(&mut self, shader: &Shader, defines: &[&str]) -> Rc<Program> {
        let program = self.gpu.programs.get(shader, &self.all_defines(defines));
        self.bind(&program, defines.contains(&"LIT"));
        program
    }

    /// Adds the defines that fit the view's lights. `NO_SHADOWS` among the given ones leaves shadows out.
    pub(crate) fn all_defines(&self, defines: &[&str]) -> Vec<String> {
        let lit = self.lighting.filter(|_| defines.contains(&"LIT"));
        let of_lights = lit.map(|lighting| {
            lighting.defines(!defines.contains(&"NO_SHADOWS") && (self.pass == Pass::Opaque || !lighting.stencil))
        });
        let of_images = lit.map(|it| it.image_light.defines(defines.contains(&"GLOSSY"), &self.settings.ambient));
        let more = of_images.into_iter().flatten().chain(lit.and(self.occlusion).map(|_| "SCREEN_OCCLUSION"));
        let own = defines.iter().map(|define| define.to_string()).chain(more.map(str::to_owned));
        own.chain(of_lights.into_iter().flatten().cloned()).collect()
    }

    pub(crate) fn bind(&self, program: &Rc<Program>, lit: bool) {
        let (view, fog) = (self.view, &self.settings.fog);
        program.bind();
        program.set("u_view", view.view);
        program.set("u_view_projection", view.view_projection);
        program.set("u_inverse_view_projection", view.view_projection.as_dmat4().inverse().as_mat4());
        program.set("u_eye", view.eye);
        program.set("u_right", view.right);
        program.set("u_up", view.up);
        program.set("u_forward", view.forward);
        program.set("u_orthographic", view.orthographic);
        program.set("u_clip", Vec2::new(view.near, view.far));
        program.set("u_viewport", Vec4::from((view.area.min.as_vec2(), view.area.size.as_vec2())));
        program.set("u_time", self.frame.time() as f32);
        program.set("u_fog", fog.as_ref().map_or(Vec4::ZERO, |fog| fog.coefficients()));
        program.set("u_fog_color", fog.as_ref().map_or(Vec4::ZERO, |fog| fog.color.linear()).truncate());
        if let Some(depth) = self.depth {
            program.texture("u_scene_depth", depth);
            program.set("u_half_view", view.half * Vec2::new(if view.mirrored { -1.0 } else { 1.0 }, 1.0));
        }
        if let Some((occlusion, settings)) = self.occlusion.zip(self.settings.occlusion.as_ref()) {
            program.texture("u_screen_occlusion", occlusion);
            program.set("u_direct_occlusion", settings.direct);
        }
        if let Some(lighting) = self.lighting.filter(|_| lit) {
            lighting.bind(program, self.settings);
        }
    }

    /// For what is solid.
    pub(crate) fn solid(&self) -> DrawState {
        if self.pass == Pass::Depth { DrawState::DEPTH_ONLY } else { DrawState::OPAQUE }
    }

    /// Enters one draw call in the statistics.
    pub(crate) fn count(&mut self, triangles: usize) {
        self.gpu.statistics.count(self.pass, triangles);
    }
}
