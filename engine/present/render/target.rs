//! The pictures in linear light that views are drawn into.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::UVec2;

use super::gl::{Format, Framebuffer, Texture};
use super::shadow::StencilShadows;
use crate::systems::camera::Rect;
use crate::systems::image::Sampling;

/// A texture with a framebuffer to draw into it.
pub(super) struct Canvas {
    pub texture: Rc<Texture>,
    pub framebuffer: Framebuffer,
}

impl Canvas {
    pub fn new(size: UVec2, format: Format) -> Canvas {
        let sampling = if format == Format::DepthStencil { Sampling::NEAREST } else { Sampling::LINEAR };
        let texture = Rc::new(Texture::blank(size, format, sampling));
        Canvas { framebuffer: Framebuffer::new(&[&texture]), texture }
    }

    pub fn area(&self) -> Rect {
        Rect::whole(self.texture.size())
    }
}

pub(super) struct Target {
    /// Where views are drawn.
    pub framebuffer: Framebuffer,
    /// What they came to. It is apart from the framebuffer, so a camera can see a screen that shows its own picture.
    pub picture: Canvas,
    pub stencil: Option<StencilShadows>,
    antialias: bool,
    depth: OnceCell<Canvas>,
}

impl Target {
    /// The target in `slot`, made anew if it is not as asked.
    pub fn fit(slot: Option<Target>, size: UVec2, antialias: bool) -> Target {
        slot.filter(|target| (target.size(), target.antialias) == (size, antialias)).unwrap_or_else(|| {
            let picture = Canvas::new(size, Format::Hdr);
            picture.framebuffer.clear_color(picture.area(), glam::Vec4::W);
            let framebuffer = Framebuffer::with_storage(size, antialias);
            Target { framebuffer, picture, stencil: None, antialias, depth: OnceCell::new() }
        })
    }

    pub fn size(&self) -> UVec2 {
        self.picture.texture.size()
    }

    /// A copy of the depth so far, which shaders can read while they draw.
    pub fn copy_depth(&self, area: Rect) -> &Texture {
        &self.depth_canvas(area).texture
    }

    /// The depth so far, from 0 to 1, bottom row first. This waits for all that has been drawn.
    pub fn read_depth(&self, area: Rect) -> Vec<f32> {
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

    pub fn resolve(&self) {
        self.framebuffer.copy_color(&self.picture.framebuffer, self.picture.area());
    }
}
