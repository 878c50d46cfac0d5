//! Places to draw into.

use std::cell::Cell;

use glam::{UVec2, Vec4};
use miniquad::gl::*;

use super::{DrawState, Format, Object, Texture, pipeline};
use crate::systems::camera::Rect;

const DEPTH_STENCIL_ATTACHMENT: GLenum = 0x821A;

pub(crate) struct Framebuffer {
    /// `None` is the window.
    object: Option<Object>,
    /// Held only to keep it alive.
    _storage: Vec<Object>,
    attachments: Cell<Attachments>,
}

/// The formats that a framebuffer holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attachments {
    Window,
    Storage {
        multisampled: bool,
    },
    /// Depth, then colour.
    Textures([Option<Format>; 2]),
}

impl Framebuffer {
    pub(crate) fn window() -> Self {
        Self { object: None, _storage: Vec::new(), attachments: Cell::new(Attachments::Window) }
    }

    /// A new one, and the textures that it draws into.
    #[cfg(target_os = "linux")]
    pub(super) fn with_attachments(attachments: Attachments, size: UVec2) -> (Self, Vec<Texture>) {
        match attachments {
            Attachments::Window => (Self::window(), Vec::new()),
            Attachments::Storage { multisampled } => (Self::with_storage(size, multisampled), Vec::new()),
            Attachments::Textures(formats) => {
                let blank = |format| Texture::blank(size, format, crate::systems::image::Sampling::NEAREST);
                let textures = Vec::from_iter(formats.into_iter().flatten().map(blank));
                (Self::new(&Vec::from_iter(&textures)), textures)
            }
        }
    }

    /// Draws into `textures`: at most one of depth, then at most one of colour.
    pub(crate) fn new(textures: &[&Texture]) -> Self {
        let framebuffer = Self::empty();
        for texture in textures {
            framebuffer.attach(texture, 0);
        }
        framebuffer
    }

    /// Colour, depth and stencil of its own, which are read by copying. Every GL 3.3 driver has four samples a pixel.
    pub(crate) fn with_storage(size: UVec2, multisampled: bool) -> Self {
        let samples = if multisampled { 4 } else { 0 };
        let framebuffer = Self::empty();
        let storage = [Format::Hdr, Format::DepthStencil].map(|format| {
            let storage = super::generate!(glGenRenderbuffers, glDeleteRenderbuffers);
            // SAFETY: these calls take no pointers.
            unsafe {
                glBindRenderbuffer(GL_RENDERBUFFER, storage.id);
                glRenderbufferStorageMultisample(
                    GL_RENDERBUFFER,
                    samples,
                    format.describe().0,
                    size.x as _,
                    size.y as _,
                );
                glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment(format), GL_RENDERBUFFER, storage.id);
            }
            storage
        });
        Self { _storage: storage.into(), attachments: Cell::new(Attachments::Storage { multisampled }), ..framebuffer }
    }

    /// Draws into `texture` from now on: into one layer of it, if it is an array, or one face of a cube.
    pub(crate) fn attach(&self, texture: &Texture, layer: usize) {
        let point = attachment(texture.format);
        if let Attachments::Textures(mut formats) = self.attachments.get() {
            formats[usize::from(point == GL_COLOR_ATTACHMENT0)] = Some(texture.format);
            self.attachments.set(Attachments::Textures(formats));
        }
        pipeline::set_target(self.attachments.get());
        // SAFETY: these calls take no pointers.
        unsafe {
            glBindFramebuffer(GL_FRAMEBUFFER, self.id());
            if texture.target == GL_TEXTURE_2D_ARRAY {
                glFramebufferTextureLayer(GL_FRAMEBUFFER, point, texture.object.id, 0, layer as _);
            } else {
                let is_cube = texture.target == GL_TEXTURE_CUBE_MAP;
                let target = if is_cube { GL_TEXTURE_CUBE_MAP_POSITIVE_X + layer as GLenum } else { texture.target };
                glFramebufferTexture2D(GL_FRAMEBUFFER, point, target, texture.object.id, 0);
            }
            if point != GL_COLOR_ATTACHMENT0 {
                // GL 3.3 calls a framebuffer incomplete while it names a colour buffer that it lacks.
                glDrawBuffers(1, &GL_NONE);
                glReadBuffer(GL_NONE);
            } else {
                glDrawBuffers(1, &point);
            }
        }
    }

    /// Sends draws and clears to `area`.
    pub(crate) fn bind(&self, area: Rect) {
        pipeline::set_target(self.attachments.get());
        let (min, size) = (area.min.as_ivec2(), area.size.as_ivec2());
        // SAFETY: these calls take no pointers.
        unsafe {
            glBindFramebuffer(GL_FRAMEBUFFER, self.id());
            glViewport(min.x, min.y, size.x, size.y);
            glEnable(GL_SCISSOR_TEST);
        }
        Self::clip(area);
    }

    /// Keeps draws to a part of the area that is bound.
    pub(crate) fn clip(area: Rect) {
        let (min, size) = (area.min.as_ivec2(), area.size.as_ivec2());
        // SAFETY: this call takes no pointer.
        unsafe { glScissor(min.x, min.y, size.x, size.y) };
    }

    /// Binds `area` and fills it with a colour.
    pub(crate) fn clear_color(&self, area: Rect, color: Vec4) {
        // SAFETY: this call takes no pointer.
        unsafe { glClearColor(color.x, color.y, color.z, color.w) };
        self.clear(area, GL_COLOR_BUFFER_BIT);
    }

    /// Binds `area` and empties its depth and stencil.
    pub(crate) fn clear_depth(&self, area: Rect) {
        self.clear(area, GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    }

    /// Binds `area` and empties its stencil.
    pub(crate) fn clear_stencil(&self, area: Rect) {
        self.clear(area, GL_STENCIL_BUFFER_BIT);
    }

    /// Copies `area` to the same place in `other`, averaging samples.
    pub(crate) fn copy_color(&self, other: &Self, area: Rect) {
        self.copy(other, area, GL_COLOR_BUFFER_BIT);
    }

    pub(crate) fn copy_depth(&self, other: &Self, area: Rect) {
        self.copy(other, area, GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    }

    /// RGBA bytes, bottom row first.
    pub(crate) fn read(&self, size: UVec2) -> Vec<u8> {
        let mut pixels = vec![0u8; size.x as usize * size.y as usize * 4];
        self.bind(Rect::whole(size));
        // SAFETY: `pixels` has four bytes for each pixel, so its rows need no padding.
        unsafe { glReadPixels(0, 0, size.x as _, size.y as _, GL_RGBA, GL_UNSIGNED_BYTE, pixels.as_mut_ptr().cast()) };
        pixels
    }

    /// From 0 to 1, bottom row first.
    pub(crate) fn read_depth(&self, area: Rect) -> Vec<f32> {
        let mut depths = vec![0f32; area.size.x as usize * area.size.y as usize];
        let (min, size) = (area.min.as_ivec2(), area.size.as_ivec2());
        self.bind(area);
        // SAFETY: `depths` has a float for each pixel of the area.
        unsafe { glReadPixels(min.x, min.y, size.x, size.y, GL_DEPTH_COMPONENT, GL_FLOAT, depths.as_mut_ptr().cast()) };
        depths
    }

    fn empty() -> Self {
        let object = super::generate!(glGenFramebuffers, glDeleteFramebuffers);
        // SAFETY: this call takes no pointer.
        unsafe { glBindFramebuffer(GL_FRAMEBUFFER, object.id) };
        Self { object: Some(object), _storage: Vec::new(), attachments: Cell::new(Attachments::Textures([None; 2])) }
    }

    fn id(&self) -> GLuint {
        self.object.as_ref().map_or(0, |object| object.id)
    }

    fn clear(&self, area: Rect, buffers: GLbitfield) {
        self.bind(area);
        // Clearing obeys the write masks.
        DrawState::OPAQUE.apply();
        // SAFETY: this call takes no pointer.
        unsafe { glClear(buffers) };
    }

    fn copy(&self, other: &Self, area: Rect, buffers: GLbitfield) {
        let (min, max) = area.corners();
        other.bind(area);
        // SAFETY: these calls take no pointers.
        unsafe {
            glDisable(GL_SCISSOR_TEST);
            glBindFramebuffer(GL_READ_FRAMEBUFFER, self.id());
            glBlitFramebuffer(min.x, min.y, max.x, max.y, min.x, min.y, max.x, max.y, buffers, GL_NEAREST);
        }
    }
}

fn attachment(format: Format) -> GLenum {
    match format {
        Format::DepthStencil => DEPTH_STENCIL_ATTACHMENT,
        Format::Shadow => GL_DEPTH_ATTACHMENT,
        _ => GL_COLOR_ATTACHMENT0,
    }
}
