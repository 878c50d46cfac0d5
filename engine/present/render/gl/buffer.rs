//! Vertex buffers and the draw calls that read them.

use bytemuck::Pod;
use miniquad::gl::*;

use super::Object;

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

/// Says where a shader's attributes come from. An empty one serves shaders that work from `gl_VertexID`.
pub(crate) struct VertexArray(Object);

impl Default for VertexArray {
    fn default() -> Self {
        Self(super::generate!(glGenVertexArrays, glDeleteVertexArrays))
    }
}

impl VertexArray {
    /// Reads one record a vertex. `floats` gives the width of each attribute, from `location` on.
    pub(crate) fn per_vertex(&self, buffer: &Buffer, location: u32, floats: &[usize]) {
        self.attach(buffer, location, floats, 0, 0, GL_FLOAT);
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
        let stride = words.iter().sum::<usize>() * size_of::<f32>();
        let mut offset = first * stride;
        // SAFETY: a buffer is bound, so each "pointer" is an offset into that and no address.
        unsafe {
            glBindVertexArray(self.0.id);
            glBindBuffer(GL_ARRAY_BUFFER, buffer.0.id);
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
        // SAFETY: these calls take no pointers.
        unsafe {
            glBindVertexArray(self.0.id);
            glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer.0.id);
        }
    }

    pub(crate) fn draw(&self, primitive: Primitive, vertices: usize, instances: usize) {
        // SAFETY: every enabled attribute reads from a buffer of GL's, and none from this program's memory.
        unsafe {
            glBindVertexArray(self.0.id);
            glDrawArraysInstanced(primitive.mode(), 0, vertices as _, instances as _);
        }
    }

    pub(crate) fn draw_indexed(&self, primitive: Primitive, indices: usize, instances: usize) {
        // SAFETY: the null is an offset into the index buffer; with none bound, a core context refuses the call.
        unsafe {
            glBindVertexArray(self.0.id);
            glDrawElementsInstanced(primitive.mode(), indices as _, GL_UNSIGNED_INT, std::ptr::null(), instances as _);
        }
    }
}
