//! Vertex buffers and the draw calls that read them.

use std::cell::{Cell, RefCell};

use bytemuck::Pod;
use miniquad::gl::*;

use smallvec::SmallVec;

use super::{Object, pipeline};

pub(crate) struct Buffer(Object);

impl Default for Buffer {
    fn default() -> Self {
        Self(super::generate!(glGenBuffers, glDeleteBuffers))
    }
}

impl Buffer {
    /// A buffer that is written once.
    pub(crate) fn constant<T: Pod>(items: &[T]) -> Self {
        let buffer = Self::default();
        buffer.upload(GL_ARRAY_BUFFER, bytemuck::cast_slice(items), GL_STATIC_DRAW);
        buffer
    }

    /// Indices that are written once, for `layout`. WebGL lets no buffer hold both those and vertices.
    pub(crate) fn of_indices(layout: &VertexArray, indices: &[u32]) -> Self {
        let buffer = Self::default();
        layout.indices(&buffer);
        buffer.upload(GL_ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(indices), GL_STATIC_DRAW);
        buffer
    }

    /// Replaces the contents. Draws already issued keep the old ones, so this never waits for the GPU.
    pub(crate) fn fill<T: Pod>(&self, items: &[T]) {
        self.upload(GL_ARRAY_BUFFER, bytemuck::cast_slice(items), GL_STREAM_DRAW);
    }

    /// Overwrites records from `first` on, which must lie within what was last filled.
    pub(crate) fn write<T: Pod>(&self, first: usize, items: &[T]) {
        // SAFETY: GL reads exactly the bytes of `items`, and refuses a range outside the buffer.
        unsafe {
            glBindBuffer(GL_ARRAY_BUFFER, self.0.id);
            glBufferSubData(
                GL_ARRAY_BUFFER,
                (first * size_of::<T>()) as _,
                size_of_val(items) as _,
                items.as_ptr().cast(),
            );
        }
    }

    fn upload(&self, target: GLenum, bytes: &[u8], usage: GLenum) {
        // SAFETY: GL reads exactly `bytes`, and copies them before it returns.
        unsafe {
            glBindBuffer(target, self.0.id);
            glBufferData(target, bytes.len() as _, bytes.as_ptr().cast(), usage);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Primitive {
    Points,
    Lines,
    Triangles,
    TriangleStrip,
}

impl Primitive {
    fn mode(self) -> GLenum {
        match self {
            Self::Points => GL_POINTS,
            Self::Lines => GL_LINES,
            Self::Triangles => GL_TRIANGLES,
            Self::TriangleStrip => GL_TRIANGLE_STRIP,
        }
    }

    /// How many triangles so many vertices make.
    pub(crate) fn triangles(self, vertices: usize) -> usize {
        match self {
            Self::Points | Self::Lines => 0,
            Self::Triangles => vertices / 3,
            Self::TriangleStrip => vertices.saturating_sub(2),
        }
    }
}

/// In the order of their locations, and for each the buffer's name and the first record.
type ArrayLayout = (Vec<Attributes>, Vec<(GLuint, usize)>);

/// Says where a shader's attributes come from. An empty one serves shaders that work from `gl_VertexID`.
pub(crate) struct VertexArray {
    object: RefCell<Object>,
    layout: RefCell<ArrayLayout>,
    indices: Cell<Option<GLuint>>,
    /// Mesa lays out an array that keeps changing in another way, for which its software renderer compiles the vertex
    /// shader again. So there the object is replaced in time, and this counts the draws since.
    draws: Option<Cell<u32>>,
}

/// The attributes that come from one buffer.
#[derive(Clone, PartialEq)]
pub(super) struct Attributes {
    location: u32,
    words: SmallVec<[usize; 6]>,
    divisor: u32,
    kind: GLenum,
}

impl Default for VertexArray {
    fn default() -> Self {
        let (layout, indices) = Default::default();
        let draws = (!crate::core::IS_WEB && super::is_software()).then(Cell::default);
        Self { object: RefCell::new(super::generate!(glGenVertexArrays, glDeleteVertexArrays)), layout, indices, draws }
    }
}

impl VertexArray {
    /// One with so many vertices of zeros, and the buffers that hold them.
    #[cfg(target_os = "linux")]
    pub(super) fn with_layout(layout: &[Attributes], vertices: usize) -> (VertexArray, Vec<Buffer>) {
        let array = VertexArray::default();
        let attach = |Attributes { location, words, divisor, kind }: &Attributes| {
            let buffer = Buffer::constant(&vec![0u32; words.iter().sum::<usize>() * vertices]);
            array.attach(&buffer, *location, words, 0, *divisor, *kind);
            buffer
        };
        let buffers = layout.iter().map(attach).collect();
        (array, buffers)
    }

    /// Reads one record a vertex. `floats` gives the width of each attribute, from `location` on.
    pub(crate) fn per_vertex(&self, buffer: &Buffer, location: u32, floats: &[usize]) {
        self.attach(buffer, location, floats, 0, 0, GL_FLOAT);
    }

    /// As `per_vertex`, starting at record `first`.
    pub(crate) fn per_vertex_from(&self, buffer: &Buffer, location: u32, floats: &[usize], first: usize) {
        self.attach(buffer, location, floats, first, 0, GL_FLOAT);
    }

    /// Reads one record an instance, starting at record `first`: GL 3.3 has no base instance.
    pub(crate) fn per_instance(&self, buffer: &Buffer, location: u32, floats: &[usize], first: usize) {
        self.attach(buffer, location, floats, first, 1, GL_FLOAT);
    }

    /// As `per_instance`, for records of `uvec`s. A shader gets floats out of them with `uintBitsToFloat`.
    pub(crate) fn per_instance_bits(&self, buffer: &Buffer, location: u32, words: &[usize], first: usize) {
        self.attach(buffer, location, words, first, 1, GL_UNSIGNED_INT);
    }

    fn attach(&self, buffer: &Buffer, location: u32, words: &[usize], first: usize, divisor: u32, kind: GLenum) {
        let (layout, sources) = &mut *self.layout.borrow_mut();
        let (attributes, source) = (Attributes { location, words: words.into(), divisor, kind }, (buffer.0.id, first));
        let index = layout.binary_search_by_key(&location, |it| it.location).unwrap_or_else(|index| {
            layout.insert(index, attributes.clone());
            sources.insert(index, source);
            index
        });
        (layout[index], sources[index]) = (attributes, source);
        if self.draws.as_ref().is_some_and(|draws| draws.get() > 1) {
            self.draws.iter().for_each(|draws| draws.set(0));
            self.object.replace(super::generate!(glGenVertexArrays, glDeleteVertexArrays));
            self.indices.get().into_iter().for_each(|indices| self.point_to_indices(indices));
            layout.iter().zip(&*sources).for_each(|(attributes, source)| self.point_to(attributes, *source));
        } else {
            self.point_to(&layout[index], source);
        }
    }

    fn point_to(
        &self,
        &Attributes { location, ref words, divisor, kind }: &Attributes,
        (buffer, first): (GLuint, usize),
    ) {
        let stride = words.iter().sum::<usize>() * size_of::<f32>();
        let mut offset = first * stride;
        // SAFETY: a buffer is bound, so each "pointer" is an offset into that and no address.
        unsafe {
            glBindVertexArray(self.object.borrow().id);
            glBindBuffer(GL_ARRAY_BUFFER, buffer);
            for (location, &width) in (location..).zip(words) {
                glEnableVertexAttribArray(location);
                match kind {
                    GL_FLOAT => glVertexAttribPointer(location, width as _, kind, 0, stride as _, offset as *const _),
                    _ => glVertexAttribIPointer(location, width as _, kind, stride as _, offset as *const _),
                }
                glVertexAttribDivisor(location, divisor);
                offset += width * size_of::<f32>();
            }
        }
    }

    /// Sets the buffer of `u32` indices for [`Self::draw_indexed`].
    pub(crate) fn indices(&self, buffer: &Buffer) {
        self.indices.set(Some(buffer.0.id));
        self.point_to_indices(buffer.0.id);
    }

    fn point_to_indices(&self, buffer: GLuint) {
        // SAFETY: these calls take no pointers.
        unsafe {
            glBindVertexArray(self.object.borrow().id);
            glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer);
        }
    }

    /// Returns false if nothing was drawn, since the program is still being compiled.
    pub(crate) fn draw(&self, primitive: Primitive, vertices: usize, instances: usize) -> bool {
        self.draws.iter().for_each(|draws| draws.set(draws.get().saturating_add(1)));
        // SAFETY: every enabled attribute reads from a buffer of GL's, and none from this program's memory.
        pipeline::draw(&self.layout.borrow().0, primitive, || unsafe {
            glBindVertexArray(self.object.borrow().id);
            glDrawArraysInstanced(primitive.mode(), 0, vertices as _, instances as _);
        })
    }

    pub(crate) fn draw_indexed(&self, primitive: Primitive, indices: usize, instances: usize) {
        self.draws.iter().for_each(|draws| draws.set(draws.get().saturating_add(1)));
        // SAFETY: the null is an offset into the index buffer; with none bound, a core context refuses the call.
        pipeline::draw(&self.layout.borrow().0, primitive, || unsafe {
            glBindVertexArray(self.object.borrow().id);
            glDrawElementsInstanced(primitive.mode(), indices as _, GL_UNSIGNED_INT, std::ptr::null(), instances as _);
        });
    }
}
