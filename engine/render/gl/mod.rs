//! Owned, safe handles over OpenGL 3.3. All of the engine's raw GL is in this folder.
//!
//! Every call acts on the context that is current on this thread. A handle frees its object when dropped, so it must
//! be dropped while the context that made it is current.

mod buffer;
mod framebuffer;
mod headless;
mod program;
mod state;
mod texture;

use std::cell::Cell;
use std::marker::PhantomData;

pub use buffer::{Buffer, Primitive, VertexArray};
pub use framebuffer::{Framebuffer, Rect};
pub use headless::Headless;
pub use program::Program;
pub use state::{Blend, Cull, Depth, DrawState, Stencil};
pub use texture::{Filter, Format, Sampling, Texture, Wrap};

use miniquad::gl::{GLsizei, GLuint};

thread_local! {
    static LIVE: Cell<usize> = const { Cell::new(0) };
}

/// How many GL objects this thread holds.
pub fn live_objects() -> usize {
    LIVE.get()
}

/// The name of a GL object, with the function that deletes it.
struct Object {
    id: GLuint,
    delete: unsafe fn(GLsizei, *const GLuint),
    /// A context belongs to one thread.
    not_send: PhantomData<*const ()>,
}

impl Object {
    fn generate(generate: unsafe fn(GLsizei, *mut GLuint), delete: unsafe fn(GLsizei, *const GLuint)) -> Self {
        let mut id = 0;
        unsafe { generate(1, &mut id) };
        Self::adopt(id, delete)
    }

    fn adopt(id: GLuint, delete: unsafe fn(GLsizei, *const GLuint)) -> Self {
        LIVE.set(LIVE.get() + 1);
        Self { id, delete, not_send: PhantomData }
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        LIVE.set(LIVE.get() - 1);
        unsafe { (self.delete)(1, &self.id) };
    }
}
