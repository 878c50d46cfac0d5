//! What the game holds: the heap, Lua's part of it, and the objects that the GL itself says are alive.

use khronos_egl as egl;

use crate::heap;
use crate::session::Session;

/// Far above any name that an hour of frames could have been given.
const GL_NAMES: u32 = 1 << 14;
/// Over the 624 edits between the two stretches, this is 26 bytes an edit.
const SLACK_BYTES: usize = 16 << 10;

pub struct Sample {
    rust: usize,
    lua: usize,
    /// Counting takes a while, so it is done now and then.
    gl_objects: Option<usize>,
}

impl Sample {
    pub fn take(session: &Session, edit: usize) -> Sample {
        let lua = session.play.game.simulation().script_bytes();
        Sample { rust: heap::bytes() - lua, lua, gl_objects: edit.is_multiple_of(6).then(gl_objects) }
    }
}

/// In the context that is current.
fn gl_objects() -> usize {
    let library = unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() }.unwrap();
    let kinds =
        ["Texture", "Buffer", "VertexArray", "Framebuffer", "Renderbuffer", "Program", "Shader", "Query", "Sampler"];
    let count = |kind| {
        let address = library.get_proc_address(&format!("glIs{kind}")).unwrap();
        // SAFETY: each of these takes a name and returns a GLboolean.
        let is_alive = unsafe { std::mem::transmute::<extern "system" fn(), extern "system" fn(u32) -> u8>(address) };
        let alive = Vec::from_iter((1..GL_NAMES).filter(|name| is_alive(*name) != 0));
        assert!(alive.last().is_none_or(|name| *name < GL_NAMES / 2), "the names of {kind}s outgrow the count");
        alive.len()
    };
    kinds.into_iter().map(count).sum()
}

/// Garbage comes and goes, so each measure is held by its least and its most.
pub fn assert_flat(early: &[Sample], late: &[Sample]) {
    let measures: [(&str, fn(&Sample) -> Option<usize>, usize); 3] = [
        ("bytes of Rust's heap", |sample| Some(sample.rust), SLACK_BYTES),
        ("bytes of Lua's heap", |sample| Some(sample.lua), SLACK_BYTES),
        ("GL objects", |sample| sample.gl_objects, 0),
    ];
    let mut grown = Vec::new();
    for (name, measure, slack) in measures {
        let [early, late] = [early, late].map(|samples| {
            let mut values = Vec::from_iter(samples.iter().filter_map(measure));
            values.sort_unstable();
            [values[0], values[values.len() / 2], values[values.len() - 1]]
        });
        println!("{name}, least, median and most: {early:?} early, {late:?} late");
        assert!(early[0] > 0, "no {name} were counted");
        grown.extend((late[0] > early[0] + slack || late[2] > early[2] + slack).then_some(name));
    }
    assert!(grown.is_empty(), "these grew: {grown:?}");
}
