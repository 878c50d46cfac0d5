//! Owned, safe handles over OpenGL 3.3 or WebGL 2. All of the engine's raw GL is in this folder.
//!
//! Every call acts on the context that is current on this thread. A handle frees its object when dropped, so it must
//! be dropped while the context that made it is current. GL's functions are loaded before any context is made current.
//!
//! GL checks names, numbers and sizes itself, and answers a wrong one with an error code. So a call is unsafe only
//! through the pointers that it takes, and each `SAFETY` comment accounts for those.

mod buffer;
mod compiler;
mod framebuffer;
mod headless;
mod mipmaps;
mod pipeline;
mod program;
mod state;
mod texture;
mod uniform;

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::OnceLock;

pub(crate) use buffer::{Buffer, Primitive, VertexArray};
pub(crate) use compiler::{Compiler, Urgency};
pub(crate) use framebuffer::Framebuffer;
pub(crate) use headless::Headless;
pub(crate) use mipmaps::encode;
pub(crate) use program::{Dialect, Program};
pub use state::Blend;
pub(crate) use state::{Cull, Depth, DrawState, Stencil};
pub(crate) use texture::{Format, Texture};
pub use uniform::Uniform;

use miniquad::gl::{GL_NO_ERROR, GLsizei, GLuint, glFinish, glGetError, glGetIntegerv, glGetString, glGetStringi};

use crate::core::IS_WEB;

thread_local! {
    static LIVE: Cell<usize> = const { Cell::new(0) };
}

/// `glMaxShaderCompilerThreadsKHR` and `glMaxShaderCompilerThreadsARB`, which miniquad does not load.
static SET_COMPILER_THREADS: OnceLock<[Option<unsafe extern "system" fn(GLuint)>; 2]> = OnceLock::new();

/// Finds GL's functions. `address` gives null for one that the driver lacks.
#[cfg(not(target_os = "emscripten"))]
pub(crate) fn load(address: impl Fn(&std::ffi::CStr) -> *const std::ffi::c_void) {
    miniquad::gl::load_gl_funcs(|name| {
        let function = address(&std::ffi::CString::new(name).ok()?);
        // SAFETY: this is null or a function, which miniquad casts to its real type to call it.
        unsafe { std::mem::transmute::<*const std::ffi::c_void, Option<unsafe extern "C" fn()>>(function) }
    });
    SET_COMPILER_THREADS.get_or_init(|| {
        [c"glMaxShaderCompilerThreadsKHR", c"glMaxShaderCompilerThreadsARB"].map(|name| {
            // SAFETY: this is null or a function that takes one number.
            unsafe {
                std::mem::transmute::<*const std::ffi::c_void, Option<unsafe extern "system" fn(GLuint)>>(address(name))
            }
        })
    });
}

/// Has the driver compile on threads of its own, and returns whether it can.
fn compile_in_parallel() -> bool {
    let has = |vendor| has_extension(&format!("{vendor}_parallel_shader_compile"));
    let Some(index) = ["KHR", "ARB"].into_iter().position(has) else { return false };
    // The count is already the largest, but NVIDIA's driver starts no thread until it is set.
    if let Some(set_threads) = SET_COMPILER_THREADS.get().and_then(|functions| functions[index]) {
        // SAFETY: this call takes no pointer, and the driver has its extension.
        unsafe { set_threads(GLuint::MAX) };
    }
    true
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
    if IS_WEB {
        // A browser waits only for what is read.
        Framebuffer::window().read(glam::UVec2::ONE);
    }
}

/// What the driver calls the device.
fn device() -> String {
    const RENDERER: u32 = 0x1F01;
    const UNMASKED_RENDERER_WEBGL: u32 = 0x9246;
    string(if IS_WEB { UNMASKED_RENDERER_WEBGL } else { RENDERER })
}

/// Whether what lies outside the near and far planes can be flattened onto them. WebGL needs an extension for that.
pub(crate) fn has_depth_clamp() -> bool {
    static HAS_EXTENSION: OnceLock<bool> = OnceLock::new();
    !IS_WEB || *HAS_EXTENSION.get_or_init(|| has_extension("EXT_depth_clamp"))
}

/// `name` is without its "GL_".
fn has_extension(name: &str) -> bool {
    const EXTENSIONS: u32 = 0x1F03;
    const NUM_EXTENSIONS: u32 = 0x821D;
    if IS_WEB {
        return string(EXTENSIONS).contains(name);
    }
    let mut count = 0;
    // SAFETY: GL writes one number to `count`.
    unsafe { glGetIntegerv(NUM_EXTENSIONS, &mut count) };
    // SAFETY: `glGetStringi` takes no pointer, and gives null or one of the driver's strings.
    (0..count as u32).any(|index| unsafe { owned(glGetStringi(EXTENSIONS, index).cast()) }.ends_with(name))
}

fn string(which: u32) -> String {
    // SAFETY: `glGetString` takes no pointer, and gives null or one of the driver's strings.
    unsafe { owned(glGetString(which).cast()) }
}

/// # Safety
/// `text` must be null, or end in a zero.
unsafe fn owned(text: *const std::ffi::c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's.
    unsafe { std::ffi::CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Whether the CPU is drawing.
pub(crate) fn is_software() -> bool {
    let device = device();
    device.contains("llvmpipe") || device.contains("SwiftShader")
}

/// Whether triangles that share an edge always meet, which shadow volumes count on. SwiftShader drops pixels of slivers.
pub(crate) fn is_watertight() -> bool {
    !IS_WEB || !device().contains("SwiftShader")
}

/// Tries a shader, since drivers may give the version that the window asked for and not the one that they have.
pub(crate) fn check_version() -> Result<(), String> {
    let half = |body: &str| format!("{}void main() {{ {body} }}", Dialect::OWN.header());
    let program = Program::new(&half("gl_Position = vec4(0.0);"), &half(""));
    program.map(drop).map_err(|_| format!("drawing needs OpenGL 3.3, which the driver of {} lacks", device()))
}

type Generate = unsafe fn(GLsizei, *mut GLuint);
type Delete = unsafe fn(GLsizei, *const GLuint);

/// Makes an [`Object`] with a `glGen` function. On the web those are C's, and so need wrapping to be passed.
macro_rules! generate {
    ($generate:ident, $delete:ident) => {
        // SAFETY: `Object` calls each with a pointer to as many names as it says.
        Object::generate(|count, ids| unsafe { $generate(count, ids) }, |count, ids| unsafe { $delete(count, ids) })
    };
}
use generate;

/// The name of a GL object, with the function that deletes it.
struct Object {
    id: GLuint,
    delete: Delete,
    /// A context belongs to one thread.
    not_send: PhantomData<*const ()>,
}

impl Object {
    fn generate(generate: Generate, delete: Delete) -> Self {
        let mut id = 0;
        // SAFETY: a `glGen` function writes one name for each that is asked for.
        unsafe { generate(1, &mut id) };
        Self::adopt(id, delete)
    }

    fn adopt(id: GLuint, delete: Delete) -> Self {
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
