//! Compiled shaders. A program keeps what it is told of its uniforms, and hands that to GL at the next draw, so it can
//! be set up before the driver has finished with it.

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::CString;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexMap;
use miniquad::gl::*;
use rustc_hash::FxBuildHasher;

use super::compiler::{Compiler, Readiness};
use super::texture::TextureKind;
use super::uniform::{Numbers, Uniform, Value};
use super::{Object, Texture, pipeline};

const COMPLETION_STATUS: GLenum = 0x91B1;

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
    /// The vertex shader's, then the fragment shader's.
    pub(super) sources: Arc<[String; 2]>,
    /// Present once the driver has been given the sources.
    stages: OnceCell<[Object; 2]>,
    /// The error is the driver's log.
    linked: OnceCell<Result<(), String>>,
    slots: RefCell<IndexMap<String, Slot, FxBuildHasher>>,
    /// How many texture units its samplers have taken, from unit 1 on.
    units: Cell<u32>,
    pub(super) readiness: Readiness,
}

/// One uniform.
struct Slot {
    value: Value,
    /// GL has yet to be told.
    is_new: bool,
    /// Negative for a name that the shader lacks or never reads.
    location: Option<GLint>,
    unit: Option<u32>,
}

impl Program {
    /// Compiles and links. The error is the driver's log.
    pub(crate) fn new(vertex: &str, fragment: &str) -> Result<Rc<Self>, String> {
        let program = Program::unlinked(Arc::new([vertex, fragment].map(str::to_owned)), None);
        program.link().clone().map(|()| program)
    }

    /// With a `compiler`, it may take some frames to be ready, and until then draws nothing but through a stand-in.
    pub(crate) fn unlinked(sources: Arc<[String; 2]>, compiler: Option<Rc<Compiler>>) -> Rc<Self> {
        // SAFETY: creating takes no pointer, and `adopt` calls its deleter with a pointer to one name.
        let object = Object::adopt(unsafe { glCreateProgram() }, |_, id| unsafe { glDeleteProgram(*id) });
        let (stages, linked, slots, units) = Default::default();
        Rc::new(Program { object, sources, stages, linked, slots, units, readiness: Readiness::new(compiler) })
    }

    /// Whether it compiles, or `None` if that is not known yet. The error is the driver's log.
    pub(crate) fn outcome(&self) -> Option<&Result<(), String>> {
        self.linked.get().or_else(|| self.readiness.may_link(self).then(|| self.link()))
    }

    pub(super) fn is_linked(&self) -> bool {
        matches!(self.linked.get(), Some(Ok(())))
    }

    /// Hands the sources to the driver, and returns whether this call did.
    pub(super) fn start(&self) -> bool {
        let is_first = self.stages.get().is_none();
        self.stages.get_or_init(|| {
            let stages = [compile(GL_VERTEX_SHADER, &self.sources[0]), compile(GL_FRAGMENT_SHADER, &self.sources[1])];
            // SAFETY: these calls take no pointers.
            unsafe {
                stages.iter().for_each(|stage| glAttachShader(self.object.id, stage.id));
                glLinkProgram(self.object.id);
            }
            stages
        });
        is_first
    }

    /// Whether linking would no longer wait. Only for a driver with `KHR_parallel_shader_compile`.
    pub(super) fn is_complete(&self) -> bool {
        self.status(COMPLETION_STATUS)
    }

    /// Waits for the driver.
    pub(super) fn link(&self) -> &Result<(), String> {
        self.start();
        self.linked.get_or_init(|| {
            let start = Instant::now();
            let is_linked = self.status(GL_LINK_STATUS);
            self.readiness.note_linking(start.elapsed());
            if is_linked {
                return Ok(());
            }
            // SAFETY: see `log`.
            let own = || log(|room, length, text| unsafe { glGetProgramInfoLog(self.object.id, room, length, text) });
            Err(self.stages.get().into_iter().flatten().find_map(refusal).unwrap_or_else(own))
        })
    }

    fn status(&self, which: GLenum) -> bool {
        let mut status = 0;
        // SAFETY: GL writes one number to `status`.
        unsafe { glGetProgramiv(self.object.id, which, &mut status) };
        status != 0
    }

    /// Makes this the program that draws.
    pub(crate) fn bind(self: &Rc<Self>) {
        pipeline::set_program(self);
    }

    /// A name that the shader lacks or never reads is ignored.
    pub(crate) fn set(&self, name: &str, value: impl Uniform) {
        self.store(name, Value::Numbers(value.numbers()));
    }

    /// The texture must live until the draw.
    pub(crate) fn texture(&self, name: &str, texture: &Texture) {
        self.store(name, Value::Texture(Rc::downgrade(&texture.object), texture.kind()));
    }

    /// Takes every value that `other` has been given.
    pub(super) fn imitate(&self, other: &Program) {
        other.slots.borrow().iter().for_each(|(name, slot)| self.store(name, slot.value.clone()));
    }

    fn store(&self, name: &str, value: Value) {
        let mut slots = self.slots.borrow_mut();
        match slots.get_mut(name) {
            Some(slot) => {
                slot.is_new |= match (&slot.value, &value) {
                    (Value::Numbers(old), Value::Numbers(new)) => old != new,
                    (Value::Texture(old, _), Value::Texture(new, _)) => !old.ptr_eq(new),
                    _ => true,
                };
                slot.value = value;
            }
            None => _ = slots.insert(name.to_owned(), Slot { value, is_new: true, location: None, unit: None }),
        }
    }

    /// Whether the shader reads a uniform that it has been given. Until it is linked, it may read any.
    pub(super) fn reads(&self, name: &str) -> bool {
        !self.is_linked() || self.slots.borrow_mut().get_mut(name).is_some_and(|slot| self.locate(name, slot) >= 0)
    }

    /// The textures that it reads, in the order of their names. `None` if one of them is gone.
    pub(super) fn textures(&self) -> Option<Vec<(String, TextureKind)>> {
        let mut textures = Vec::new();
        for (name, slot) in self.slots.borrow_mut().iter_mut() {
            if let Value::Texture(texture, kind) = slot.value.clone()
                && (!self.is_linked() || self.locate(name, slot) >= 0)
            {
                texture.upgrade()?;
                textures.push((name.clone(), kind));
            }
        }
        textures.sort_by(|a, b| a.0.cmp(&b.0));
        Some(textures)
    }

    /// Tells GL of the program, which must be linked, and of its uniforms. With `is_in_use`, it drew last.
    pub(super) fn apply(&self, is_in_use: bool) {
        if !is_in_use {
            // SAFETY: this call takes no pointer.
            unsafe { glUseProgram(self.object.id) };
        }
        for (name, slot) in self.slots.borrow_mut().iter_mut() {
            // Texture units are shared between programs.
            let is_due = std::mem::take(&mut slot.is_new) || !is_in_use && matches!(slot.value, Value::Texture(..));
            let Some(location) = is_due.then(|| self.locate(name, slot)).filter(|it| *it >= 0) else { continue };
            match &slot.value {
                Value::Numbers(numbers) => numbers.upload(location),
                Value::Texture(texture, kind) => {
                    let unit = *slot.unit.get_or_insert_with(|| {
                        self.units.set(self.units.get() + 1);
                        Numbers::Integer(self.units.get() as i32).upload(location);
                        self.units.get()
                    });
                    kind.bind(texture.upgrade().map_or(0, |object| object.id), unit);
                }
            }
        }
    }

    fn locate(&self, name: &str, slot: &mut Slot) -> GLint {
        // SAFETY: the name ends in a zero, and outlives the call.
        let find = |name: CString| unsafe { glGetUniformLocation(self.object.id, name.as_ptr()) };
        *slot.location.get_or_insert_with(|| CString::new(name).map_or(-1, find))
    }
}

fn compile(stage: GLenum, source: &str) -> Object {
    // SAFETY: creating takes no pointer, and `adopt` calls its deleter with a pointer to one name.
    let shader = Object::adopt(unsafe { glCreateShader(stage) }, |_, id| unsafe { glDeleteShader(*id) });
    // SAFETY: GL reads `source` by the length given.
    unsafe {
        glShaderSource(shader.id, 1, &source.as_ptr().cast(), &(source.len() as GLint));
        glCompileShader(shader.id);
    }
    shader
}

/// The log of a shader that did not compile.
fn refusal(shader: &Object) -> Option<String> {
    let mut compiled = 0;
    // SAFETY: GL writes one number to `compiled`.
    unsafe { glGetShaderiv(shader.id, GL_COMPILE_STATUS, &mut compiled) };
    // SAFETY: see `log`.
    (compiled == 0).then(|| log(|room, length, text| unsafe { glGetShaderInfoLog(shader.id, room, length, text) }))
}

/// `read` gets the length of a text to fill, and a place for how much it wrote.
fn log(read: impl FnOnce(GLsizei, *mut GLsizei, *mut GLchar)) -> String {
    let mut text = [0u8; 4096];
    let mut length = 0;
    read(text.len() as _, &mut length, text.as_mut_ptr().cast());
    String::from_utf8_lossy(&text[..length as usize]).into_owned()
}
