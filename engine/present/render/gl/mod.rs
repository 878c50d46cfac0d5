//! Owned, safe handles over OpenGL 3.3. All of the engine's raw GL is in this folder.
//!
//! Every call acts on the context that is current on this thread. A handle frees its object when dropped, so it must
//! be dropped while the context that made it is current. GL's functions are loaded before any context is made current.
//!
//! GL checks names, numbers and sizes itself, and answers a wrong one with an error code. So a call is unsafe only
//! through the pointers that it takes, and each `SAFETY` comment accounts for those.

mod buffer;
mod framebuffer;
mod headless;
mod program;
mod state;
mod texture;

use std::cell::Cell;
use std::marker::PhantomData;

pub(crate) use buffer::{Buffer, Primitive, VertexArray};
pub(crate) use framebuffer::Framebuffer;
pub(crate) use headless::Headless;
pub(crate) use program::Program;
pub use program::Uniform;
pub use state::Blend;
pub(crate) use state::{Cull, Depth, DrawState, Stencil};
pub(crate) use texture::{Format, Texture};

use miniquad::gl::{GL_NO_ERROR, GLsizei, GLuint, glFinish, glGetError, glGetString};

thread_local! {
    static LIVE: Cell<usize> = const { Cell::new(0) };
}

/// How many GL objects this thread holds.
pub(crate) fn live_objects() -> usize {
    LIVE.get()
}

/// The code of a call that the driver refused since this was last asked. Asking waits for the driver.
pub(crate) fn take_error() -> Option<u32> {
    // SAFETY: this call takes no pointer.
    Some(unsafe { glGetError() }).filter(|&code| code != GL_NO_ERROR)
}

/// Waits until all has been drawn.
pub(crate) fn finish() {
    // SAFETY: this call takes no pointer.
    unsafe { glFinish() };
}

/// What the driver calls the device.
fn device() -> String {
    const RENDERER: u32 = 0x1F01;
    // SAFETY: this call takes no pointer.
    let name = unsafe { glGetString(RENDERER) };
    if name.is_null() {
        return String::new();
    }
    // SAFETY: the driver keeps this string, which ends in a zero, for as long as the context.
    unsafe { std::ffi::CStr::from_ptr(name.cast()) }.to_string_lossy().into_owned()
}

/// Whether Mesa is drawing on the CPU.
pub(crate) fn is_software() -> bool {
    device().starts_with("llvmpipe")
}

/// Tries a shader, since drivers may give the version that the window asked for and not the one that they have.
pub(crate) fn check_version() -> Result<(), String> {
    let half = |body: &str| format!("#version 330 core\nvoid main() {{ {body} }}");
    let program = Program::new(&half("gl_Position = vec4(0.0);"), &half(""));
    program.map(drop).map_err(|_| format!("drawing needs OpenGL 3.3, which the driver of {} lacks", device()))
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
        // SAFETY: a `glGen` function writes one name for each that is asked for.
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
        // SAFETY: a `glDelete` function reads one name for each that it is told of.
        unsafe { (self.delete)(1, &self.id) };
    }
}
