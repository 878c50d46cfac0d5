//! Textures: pictures, render targets and tables of data for shaders.

use std::cell::Cell;
use std::rc::Rc;

use bytemuck::Pod;
use glam::UVec2;
use miniquad::gl::*;

use super::{Object, is_software, mipmaps};
use crate::systems::image::{Filter, Sampling, Texels, Wrap};

const SRGB8_ALPHA8: GLenum = 0x8C43;
const DEPTH24_STENCIL8: GLenum = 0x88F0;
const DEPTH_STENCIL: GLenum = 0x84F9;
const UNSIGNED_INT_24_8: GLenum = 0x84FA;
const TEXTURE_COMPARE_MODE: GLenum = 0x884C;
const TEXTURE_MAX_ANISOTROPY: GLenum = 0x84FE;
const RGB9_E5: GLenum = 0x8C3D;
const UNSIGNED_INT_5_9_9_9_REV: GLenum = 0x8C3E;
const COMPARE_REF_TO_TEXTURE: GLenum = 0x884E;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Format {
    /// Four bytes of sRGB colour, which shaders read as linear.
    Color,
    /// Four bytes, read as they are.
    Bytes,
    Byte,
    /// Four half floats.
    Hdr,
    /// Three channels of linear light that share an exponent. It cannot be drawn into, and so has no mipmaps.
    Radiance,
    /// Four floats.
    Floats,
    /// One `u32`.
    Integer,
    DepthStencil,
    /// Depth, read through a comparison.
    Shadow,
}

impl Format {
    /// The internal format, then the layout, type and size in bytes of a texel as it is uploaded.
    pub(super) fn describe(self) -> (GLenum, GLenum, GLenum, usize) {
        match self {
            Self::Color => (SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, 4),
            Self::Bytes => (GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4),
            Self::Byte => (GL_R8, GL_RED, GL_UNSIGNED_BYTE, 1),
            Self::Hdr => (GL_RGBA16F, GL_RGBA, GL_FLOAT, 16),
            Self::Radiance => (RGB9_E5, GL_RGB, UNSIGNED_INT_5_9_9_9_REV, 4),
            Self::Floats => (GL_RGBA32F, GL_RGBA, GL_FLOAT, 16),
            Self::Integer => (GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4),
            Self::DepthStencil => (DEPTH24_STENCIL8, DEPTH_STENCIL, UNSIGNED_INT_24_8, 4),
            Self::Shadow => (GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, 4),
        }
    }
}

impl Filter {
    /// GL's filters for minifying and magnifying.
    fn describe(self) -> (GLenum, GLenum) {
        let plain = |texels| if texels == Texels::Nearest { GL_NEAREST } else { GL_LINEAR };
        match self {
            Self::Nearest => (GL_NEAREST, GL_NEAREST),
            Self::Linear => (GL_LINEAR, GL_LINEAR),
            Self::Mipmap => (GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR),
            Self::Custom { magnify, minify, mipmaps } => {
                let shrink = match (minify, mipmaps) {
                    (_, None) => plain(minify),
                    (Texels::Nearest, Some(Texels::Nearest)) => GL_NEAREST_MIPMAP_NEAREST,
                    (Texels::Nearest, Some(Texels::Linear)) => GL_NEAREST_MIPMAP_LINEAR,
                    (Texels::Linear, Some(Texels::Nearest)) => GL_LINEAR_MIPMAP_NEAREST,
                    (Texels::Linear, Some(Texels::Linear)) => GL_LINEAR_MIPMAP_LINEAR,
                };
                (shrink, plain(magnify))
            }
        }
    }
}

pub(crate) struct Texture {
    pub(super) object: Rc<Object>,
    pub(super) target: GLenum,
    pub(super) format: Format,
    sampling: Cell<Sampling>,
    size: Cell<UVec2>,
}

/// What a driver may compile into a shader of a texture that it reads.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TextureKind {
    target: GLenum,
    format: Format,
    sampling: Sampling,
    /// The smallest that is alike in having mipmaps, and in which of its sides are powers of two.
    size: UVec2,
}

impl TextureKind {
    pub(super) fn bind(self, texture: GLuint, unit: u32) {
        // SAFETY: these calls take no pointers.
        unsafe {
            glActiveTexture(GL_TEXTURE0 + unit);
            glBindTexture(self.target, texture);
        }
    }
}

impl Texture {
    /// The width of a texture that holds a table, as `table_texel` in `common.glsl` assumes.
    const TABLE_WIDTH: usize = 1024;

    /// A texture whose contents are yet to be drawn or written.
    pub(crate) fn blank(size: UVec2, format: Format, sampling: Sampling) -> Self {
        let texture = Self::create(GL_TEXTURE_2D, size, format, sampling);
        texture.allocate(None);
        texture
    }

    /// `texels` holds rows from v = 0 on, so a picture's top is at v = 0.
    pub(crate) fn new(size: UVec2, format: Format, sampling: Sampling, texels: &[u8]) -> Self {
        let texture = Self::blank(size, format, sampling);
        texture.write(UVec2::ZERO, size, texels);
        if texture.has_mipmaps() && matches!(format, Format::Color | Format::Bytes) && is_software() {
            texture.write_mipmaps(bytemuck::cast_slice(texels));
        } else {
            texture.update_mipmaps();
        }
        texture
    }

    #[cfg(target_os = "linux")]
    pub(super) fn of_kind(TextureKind { target, format, sampling, size }: TextureKind) -> Self {
        let texture = match target {
            GL_TEXTURE_CUBE_MAP => Self::cube(size, format),
            GL_TEXTURE_2D_ARRAY => Self::array(size, 2, format, sampling),
            _ if matches!(format, Format::Color | Format::Bytes) => {
                return Self::new(size, format, sampling, &vec![0; size.element_product() as usize * 4]);
            }
            _ => Self::blank(size, format, sampling),
        };
        texture.update_mipmaps();
        texture
    }

    pub(super) fn kind(&self) -> TextureKind {
        let size = match self.size() {
            UVec2::ONE if self.has_mipmaps() => UVec2::ONE,
            size => size.map(|side| if side.is_power_of_two() { 4 } else { 3 }),
        };
        TextureKind { target: self.target, format: self.format, sampling: self.sampling.get(), size }
    }

    /// A stack of `layers` blank textures.
    pub(crate) fn array(size: UVec2, layers: usize, format: Format, sampling: Sampling) -> Self {
        let texture = Self::create(GL_TEXTURE_2D_ARRAY, size, format, sampling);
        let (internal, layout, kind, _) = format.describe();
        let [width, height] = size.as_ivec2().to_array();
        // SAFETY: with a null pointer, GL reads no texels.
        unsafe {
            glTexImage3D(
                texture.target,
                0,
                internal as _,
                width,
                height,
                layers as _,
                0,
                layout,
                kind,
                std::ptr::null(),
            );
        }
        texture
    }

    /// Six blank faces, which are sampled with mipmaps.
    pub(crate) fn cube(size: UVec2, format: Format) -> Self {
        let filter = Filter::Custom { magnify: Texels::Linear, minify: Texels::Linear, mipmaps: Some(Texels::Linear) };
        let texture = Self::create(GL_TEXTURE_CUBE_MAP, size, format, Sampling { filter, ..Sampling::LINEAR });
        let (internal, layout, kind, _) = format.describe();
        for level in 0..=size.x.ilog2() as i32 {
            let side = size.x as i32 >> level;
            for face in (0..6).map(|index| GL_TEXTURE_CUBE_MAP_POSITIVE_X + index) {
                // SAFETY: with a null pointer, GL reads no texels.
                unsafe { glTexImage2D(face, level, internal as _, side, side, 0, layout, kind, std::ptr::null()) };
            }
        }
        texture
    }

    /// An empty table, for [`Self::fill_table`].
    pub(crate) fn table(format: Format) -> Self {
        Self::blank(UVec2::ONE, format, Sampling::NEAREST)
    }

    /// Replaces the contents with a list that shaders index, since GL 3.3 has no storage buffers.
    pub(crate) fn fill_table<T: Pod>(&self, items: &[T]) {
        let row = Self::TABLE_WIDTH * self.format.describe().3;
        let mut bytes = bytemuck::cast_slice(items).to_vec();
        // A software driver would compile every shader that reads it again once this was no power of two.
        let rows = bytes.len().div_ceil(row).next_power_of_two();
        bytes.extend_from_slice(&vec![0; rows * row - bytes.len()]);
        self.size.set(UVec2::new(Self::TABLE_WIDTH as u32, rows as u32));
        self.allocate(Some(&bytes));
    }

    pub(crate) fn size(&self) -> UVec2 {
        self.size.get()
    }

    pub(crate) fn write(&self, at: UVec2, size: UVec2, texels: &[u8]) {
        let (_, layout, kind, bytes) = self.format.describe();
        assert_eq!(texels.len(), size.x as usize * size.y as usize * bytes);
        let (at, size) = (at.as_ivec2(), size.as_ivec2());
        self.bind_to_edit();
        // SAFETY: the length of `texels` was checked above, and rows are read with no padding.
        unsafe {
            glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
            glTexSubImage2D(self.target, 0, at.x, at.y, size.x, size.y, layout, kind, texels.as_ptr().cast());
        }
    }

    /// For one without mipmaps that several things show, each in its own way.
    pub(crate) fn set_pixelated(&self, pixelated: bool) {
        let filter = if pixelated { Filter::Nearest } else { Filter::Linear };
        self.sampling.set(Sampling { filter, ..self.sampling.get() });
        self.bind_to_edit();
        for name in [GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER] {
            // SAFETY: this call takes no pointer.
            unsafe { glTexParameteri(self.target, name, if pixelated { GL_NEAREST } else { GL_LINEAR } as i32) };
        }
    }

    /// Brings the smaller levels up to date, if the texture is sampled with any.
    pub(crate) fn update_mipmaps(&self) {
        if self.has_mipmaps() {
            self.bind_to_edit();
            // SAFETY: this call takes no pointer.
            unsafe { glGenerateMipmap(self.target) };
        }
    }

    fn has_mipmaps(&self) -> bool {
        matches!(self.sampling.get().filter, Filter::Mipmap | Filter::Custom { mipmaps: Some(_), .. })
    }

    /// `texels` are those of the largest level.
    fn write_mipmaps(&self, texels: &[[u8; 4]]) {
        let (internal, layout, kind, _) = self.format.describe();
        let (mut texels, mut size) = (std::borrow::Cow::Borrowed(texels), self.size());
        for level in 1..=size.max_element().ilog2() {
            texels = mipmaps::halved(&texels, size, self.format == Format::Color).into();
            size = (size / 2).max(UVec2::ONE);
            assert_eq!(texels.len(), size.element_product() as usize);
            let ([width, height], first) = (size.as_ivec2().to_array(), texels.as_ptr().cast());
            // SAFETY: the number of texels was checked above, and each has the format's four bytes.
            unsafe { glTexImage2D(self.target, level as _, internal as _, width, height, 0, layout, kind, first) };
        }
    }

    fn create(target: GLenum, size: UVec2, format: Format, sampling: Sampling) -> Self {
        let object = super::generate!(glGenTextures, glDeleteTextures);
        let texture =
            Self { object: Rc::new(object), target, format, sampling: Cell::new(sampling), size: Cell::new(size) };
        let (shrink, grow) = sampling.filter.describe();
        let [across, down] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Clamp => GL_CLAMP_TO_EDGE,
            Wrap::Repeat => GL_REPEAT,
            Wrap::Mirror => GL_MIRRORED_REPEAT,
        });
        texture.bind_to_edit();
        // SAFETY: this call takes no pointer.
        let set = |name, value: GLenum| unsafe { glTexParameteri(target, name, value as _) };
        set(GL_TEXTURE_MIN_FILTER, shrink);
        set(GL_TEXTURE_MAG_FILTER, grow);
        set(GL_TEXTURE_WRAP_S, across);
        set(GL_TEXTURE_WRAP_T, down);
        if (shrink, grow) == Filter::Mipmap.describe() && !is_software() {
            // Keeps floors sharp into the distance. On the CPU it costs more than all the rest of a frame.
            set(TEXTURE_MAX_ANISOTROPY, 8);
        }
        if format == Format::Shadow {
            set(TEXTURE_COMPARE_MODE, COMPARE_REF_TO_TEXTURE);
        }
        texture
    }

    fn allocate(&self, texels: Option<&[u8]>) {
        let (internal, layout, kind, bytes) = self.format.describe();
        assert!(texels.is_none_or(|texels| texels.len() == self.size().element_product() as usize * bytes));
        let texels = texels.map_or(std::ptr::null(), <[u8]>::as_ptr);
        let size = self.size().as_ivec2();
        self.bind_to_edit();
        // SAFETY: `texels` is null or was checked above; a table's rows are multiples of any alignment.
        unsafe { glTexImage2D(self.target, 0, internal as _, size.x, size.y, 0, layout, kind, texels.cast()) };
    }

    /// Unit 0 is kept for editing, so that making a texture never disturbs what a program has bound.
    fn bind_to_edit(&self) {
        self.kind().bind(self.object.id, 0);
    }
}
