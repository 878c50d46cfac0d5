//! Compiled shaders and their uniforms.

use std::cell::RefCell;
use std::ffi::CString;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use miniquad::gl::*;
use rustc_hash::FxHashMap;

use super::{Object, Texture};

/// Which GLSL a shader is compiled as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Desktop,
    Web,
}

impl Dialect {
    pub(crate) const OWN: Dialect = if crate::core::IS_WEB { Dialect::Web } else { Dialect::Desktop };

    pub(crate) fn header(self) -> &'static str {
        match self {
            Dialect::Desktop => "#version 330 core\n",
            Dialect::Web => {
                "#version 300 es\nprecision highp float; precision highp int; precision highp sampler2D; \
                 precision highp usampler2D; precision highp sampler2DArray; precision highp sampler2DShadow; \
                 precision highp sampler2DArrayShadow;\n"
            }
        }
    }
}

impl Default for Dialect {
    fn default() -> Dialect {
        Dialect::OWN
    }
}

pub(crate) struct Program {
    object: Object,
    locations: RefCell<FxHashMap<String, GLint>>,
    /// The location of the sampler on each texture unit, from unit 1 on.
    samplers: RefCell<Vec<GLint>>,
}

impl Program {
    /// Compiles and links. The error is the driver's log.
    pub(crate) fn new(vertex: &str, fragment: &str) -> Result<Self, String> {
        let stages = [compile(GL_VERTEX_SHADER, vertex)?, compile(GL_FRAGMENT_SHADER, fragment)?];
        // SAFETY: creating takes no pointer, and `adopt` calls its deleter with a pointer to one name.
        let object = Object::adopt(unsafe { glCreateProgram() }, |_, id| unsafe { glDeleteProgram(*id) });
        let mut linked = 0;
        // SAFETY: GL writes one number to `linked`.
        unsafe {
            for stage in &stages {
                glAttachShader(object.id, stage.id);
            }
            glLinkProgram(object.id);
            glGetProgramiv(object.id, GL_LINK_STATUS, &mut linked);
        }
        if linked == 0 {
            // SAFETY: see `log`.
            return Err(log(|room, length, text| unsafe { glGetProgramInfoLog(object.id, room, length, text) }));
        }
        Ok(Self { object, locations: RefCell::default(), samplers: RefCell::default() })
    }

    /// Makes this the program that draws, and that `set` and `texture` act on.
    pub(crate) fn bind(&self) {
        // SAFETY: this call takes no pointer.
        unsafe { glUseProgram(self.object.id) };
    }

    /// A name that the shader lacks or never reads is ignored.
    pub(crate) fn set(&self, name: &str, value: impl Uniform) {
        if let Some(location) = self.location(name) {
            value.upload(location);
        }
    }

    /// Texture units are shared between programs, so bind a program's textures again each time it is bound.
    pub(crate) fn texture(&self, name: &str, texture: &Texture) {
        let Some(location) = self.location(name) else { return };
        let mut samplers = self.samplers.borrow_mut();
        let index = samplers.iter().position(|&known| known == location).unwrap_or_else(|| {
            samplers.push(location);
            (samplers.len() as i32).upload(location);
            samplers.len() - 1
        });
        texture.bind(index as u32 + 1);
    }

    fn location(&self, name: &str) -> Option<GLint> {
        let mut locations = self.locations.borrow_mut();
        let location = match locations.get(name) {
            Some(&location) => location,
            None => {
                // SAFETY: the name ends in a zero, and outlives the call.
                let location = unsafe { glGetUniformLocation(self.object.id, CString::new(name).ok()?.as_ptr()) };
                *locations.entry(name.to_owned()).or_insert(location)
            }
        };
        (location >= 0).then_some(location)
    }
}

fn compile(stage: GLenum, source: &str) -> Result<Object, String> {
    // SAFETY: creating takes no pointer, and `adopt` calls its deleter with a pointer to one name.
    let shader = Object::adopt(unsafe { glCreateShader(stage) }, |_, id| unsafe { glDeleteShader(*id) });
    let mut compiled = 0;
    // SAFETY: GL reads `source` by the length given, and writes one number to `compiled`.
    unsafe {
        glShaderSource(shader.id, 1, &source.as_ptr().cast(), &(source.len() as GLint));
        glCompileShader(shader.id);
        glGetShaderiv(shader.id, GL_COMPILE_STATUS, &mut compiled);
    }
    if compiled == 0 {
        // SAFETY: see `log`.
        return Err(log(|room, length, text| unsafe { glGetShaderInfoLog(shader.id, room, length, text) }));
    }
    Ok(shader)
}

/// `read` gets the length of a text to fill, and a place for how much it wrote.
fn log(read: impl FnOnce(GLsizei, *mut GLsizei, *mut GLchar)) -> String {
    let mut text = [0u8; 4096];
    let mut length = 0;
    read(text.len() as _, &mut length, text.as_mut_ptr().cast());
    String::from_utf8_lossy(&text[..length as usize]).into_owned()
}

/// A value that a shader's uniform can hold.
pub trait Uniform {
    #[doc(hidden)]
    fn upload(self, location: GLint);
}

macro_rules! uniforms {
    ($($type:ty => |$location:ident, $value:ident| $call:expr;)*) => {$(
        impl Uniform for $type {
            fn upload(self, $location: GLint) {
                let $value = self;
                // SAFETY: each call below passes numbers, or a pointer to as many floats as its count says.
                unsafe { $call }
            }
        }
    )*};
}

uniforms! {
    bool => |at, value| glUniform1i(at, value.into());
    i32 => |at, value| glUniform1i(at, value);
    f32 => |at, value| glUniform1f(at, value);
    Vec2 => |at, value| glUniform2f(at, value.x, value.y);
    Vec3 => |at, value| glUniform3f(at, value.x, value.y, value.z);
    Vec4 => |at, value| glUniform4f(at, value.x, value.y, value.z, value.w);
    Mat3 => |at, value| glUniformMatrix3fv(at, 1, 0, value.to_cols_array().as_ptr());
    Mat4 => |at, value| glUniformMatrix4fv(at, 1, 0, value.to_cols_array().as_ptr());
    &[Vec4] => |at, values| glUniform4fv(at, values.len() as _, values.as_ptr().cast());
    &[Mat4] => |at, values| glUniformMatrix4fv(at, values.len() as _, 0, values.as_ptr().cast());
}
