//! The values of a shader's uniforms.

use std::rc::Weak;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use miniquad::gl::*;
use smallvec::SmallVec;

use super::Object;
use super::texture::TextureKind;

/// A value that a shader's uniform can hold.
pub trait Uniform {
    #[doc(hidden)]
    fn numbers(self) -> Numbers;
}

#[derive(Clone, PartialEq)]
pub enum Numbers {
    Integer(i32),
    /// How many floats make one element, and those of all elements.
    Floats(u8, SmallVec<[f32; 16]>),
}

#[derive(Clone)]
pub(super) enum Value {
    Numbers(Numbers),
    Texture(Weak<Object>, TextureKind),
}

impl Numbers {
    /// Acts on the program in use.
    pub(super) fn upload(&self, location: GLint) {
        // SAFETY: each call passes a number, or a pointer to as many floats as its count says.
        unsafe {
            match self {
                Numbers::Integer(value) => glUniform1i(location, *value),
                Numbers::Floats(width, floats) => {
                    let (count, first) = ((floats.len() / usize::from(*width)) as GLsizei, floats.as_ptr());
                    match width {
                        _ if count == 0 => {}
                        1 => glUniform1fv(location, count, first),
                        2 => glUniform2fv(location, count, first),
                        3 => glUniform3fv(location, count, first),
                        4 => glUniform4fv(location, count, first),
                        9 => glUniformMatrix3fv(location, count, 0, first),
                        _ => glUniformMatrix4fv(location, count, 0, first),
                    }
                }
            }
        }
    }
}

impl Uniform for i32 {
    fn numbers(self) -> Numbers {
        Numbers::Integer(self)
    }
}

impl Uniform for bool {
    fn numbers(self) -> Numbers {
        Numbers::Integer(self.into())
    }
}

macro_rules! floats {
    ($($type:ty => $width:literal, |$value:ident| $slice:expr;)*) => {$(
        impl Uniform for $type {
            fn numbers(self) -> Numbers {
                let $value = self;
                Numbers::Floats($width, SmallVec::from_slice(bytemuck::cast_slice($slice)))
            }
        }
    )*};
}

floats! {
    f32 => 1, |value| &[value];
    Vec2 => 2, |value| &[value];
    Vec3 => 3, |value| &[value];
    Vec4 => 4, |value| &[value];
    Mat3 => 9, |value| &[value];
    Mat4 => 16, |value| &[value];
    &[Vec4] => 4, |values| values;
    &[Mat4] => 16, |values| values;
}
