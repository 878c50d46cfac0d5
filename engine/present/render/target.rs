//! The pictures that views are drawn into, and the colour space that they are in.
//!
//! Light adds up in linear space, but 2D art is painted in tools that blend sRGB values. The blending hardware works
//! on whatever is stored, so the pixels under a draw are first converted to the space that it needs.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use glam::UVec2;

use super::Pass;
use super::ambient_occlusion::OcclusionCanvases;
use super::context::Gpu;
use super::gl::{Blend, DrawState, Format, Framebuffer, Texture};
use super::programs::shader;
use super::shadow::StencilShadows;
use crate::systems::camera::Rect;
use crate::systems::image::Sampling;

/// What the numbers in a target stand for. In both, values above 1 are light that is brighter than white.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ColorSpace {
    Linear,
    Srgb,
}

impl ColorSpace {
    pub(crate) fn other(self) -> ColorSpace {
        if self == ColorSpace::Linear { ColorSpace::Srgb } else { ColorSpace::Linear }
    }
}

/// A texture with a framebuffer to draw into it.
pub(super) struct Canvas {
    pub texture: Rc<Texture>,
    pub framebuffer: Framebuffer,
}

impl Canvas {
    pub(crate) fn new(size: UVec2, format: Format) -> Canvas {
        let sampling = if format == Format::DepthStencil { Sampling::NEAREST } else { Sampling::LINEAR };
        let texture = Rc::new(Texture::blank(size, format, sampling));
        Canvas { framebuffer: Framebuffer::new(&[&texture]), texture }
    }

    pub(crate) fn area(&self) -> Rect {
        Rect::whole(self.texture.size())
    }
}

pub(super) struct Target {
    /// Where views are drawn.
    pub framebuffer: Framebuffer,
    /// The resolved picture. It is separate from the framebuffer, so a camera can see a screen that shows its own
    /// picture.
    pub picture: Canvas,
    pub stencil: Option<StencilShadows>,
    /// A copy that outlasts the drawing of what a camera holds, for screen effects.
    pub world_depth: OnceCell<Canvas>,
    pub occlusion: OnceCell<OcclusionCanvases>,
    /// The space that its last view started in.
    pub first_space: Option<ColorSpace>,
    antialias: bool,
    depth: OnceCell<Canvas>,
    color: OnceCell<Canvas>,
    space: Cell<ColorSpace>,
}

impl Target {
    /// The target in `slot`, made anew if it is not as asked.
    pub(crate) fn fit(slot: Option<Target>, size: UVec2, antialias: bool) -> Target {
        slot.filter(|target| (target.size(), target.antialias) == (size, antialias)).unwrap_or_else(|| {
            let picture = Canvas::new(size, Format::Hdr);
            picture.framebuffer.clear_color(picture.area(), glam::Vec4::W);
            let framebuffer = Framebuffer::with_storage(size, antialias);
            let (world_depth, occlusion, depth, color) = Default::default();
            Target {
                framebuffer,
                picture,
                stencil: None,
                first_space: None,
                world_depth,
                occlusion,
                antialias,
                depth,
                color,
                space: Cell::new(ColorSpace::Linear),
            }
        })
    }

    pub(crate) fn size(&self) -> UVec2 {
        self.picture.texture.size()
    }

    pub(crate) fn space(&self) -> ColorSpace {
        self.space.get()
    }

    /// Sets the space without converting, for a target that is about to be cleared.
    pub(crate) fn begin(&self, space: ColorSpace) {
        self.space.set(space);
    }

    /// Brings the whole target into `space`. This may change which area is bound.
    pub(crate) fn convert(&self, gpu: &mut Gpu, space: ColorSpace) {
        if self.space.replace(space) != space {
            self.convert_area(gpu, space, self.picture.area());
        }
    }

    /// Runs `draw` with the pixels of `area` in `space`, which is not the target's. A small area is converted back
    /// afterwards. For a large one the whole target changes its space, which may save the way back.
    pub(crate) fn draw_in(&self, gpu: &mut Gpu, space: ColorSpace, area: Rect, draw: impl FnOnce(&mut Gpu)) {
        if area.size.element_product() / 2 >= self.size().element_product() / 3 {
            self.convert(gpu, space);
            return draw(gpu);
        }
        self.convert_area(gpu, space, area);
        draw(gpu);
        self.convert_area(gpu, self.space(), area);
    }

    fn convert_area(&self, gpu: &mut Gpu, to: ColorSpace, area: Rect) {
        draw_converted(gpu, self.copy_color(area), to);
    }

    /// Has the shaders compiled that a change of space needs, since a frame could only wait for those. `finish` draws the
    /// finished picture.
    pub(crate) fn prepare_other_space(&self, gpu: &mut Gpu, finish: impl FnOnce(&mut Gpu)) {
        let space = self.space.replace(self.space().other());
        gpu.prepare(|gpu| {
            self.framebuffer.bind(self.picture.area());
            [space, space.other()].into_iter().for_each(|to| draw_converted(gpu, &self.picture.texture, to));
            finish(gpu);
        });
        self.space.set(space);
    }

    /// A copy of the colours so far, which shaders can read while they draw. Binds `area`.
    pub(crate) fn copy_color(&self, area: Rect) -> &Texture {
        let color = self.color.get_or_init(|| Canvas::new(self.size(), Format::Hdr));
        self.framebuffer.copy_color(&color.framebuffer, area);
        self.framebuffer.bind(area);
        &color.texture
    }

    /// A copy of the depth so far, which shaders can read while they draw.
    pub(crate) fn copy_depth(&self, area: Rect) -> &Texture {
        &self.depth_canvas(area).texture
    }

    /// The depth so far, from 0 to 1, bottom row first. This waits for all that has been drawn.
    pub(crate) fn read_depth(&self, area: Rect) -> Vec<f32> {
        let depths = self.depth_canvas(area).framebuffer.read_depth(area);
        self.framebuffer.bind(area);
        depths
    }

    fn depth_canvas(&self, area: Rect) -> &Canvas {
        let depth = self.depth.get_or_init(|| Canvas::new(self.size(), Format::DepthStencil));
        self.framebuffer.copy_depth(&depth.framebuffer, area);
        self.framebuffer.bind(area);
        depth
    }

    pub(crate) fn resolve(&self) {
        self.framebuffer.copy_color(&self.picture.framebuffer, self.picture.area());
    }
}

fn draw_converted(gpu: &mut Gpu, picture: &Texture, to: ColorSpace) {
    let program =
        gpu.programs.vital(&shader!("convert.glsl"), (to == ColorSpace::Srgb).then_some("TO_SRGB").as_slice());
    program.bind();
    program.texture("u_scene", picture);
    DrawState::flat(Blend::Replace).apply();
    gpu.fill(Pass::Post);
}
