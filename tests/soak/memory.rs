//! What the game holds: Rust's heap, Lua's, and the objects that the GL itself says are alive.

use khronos_egl as egl;

use crate::heap;
use crate::session::Session;

/// Far above any name that an hour of frames could have been given.
const GL_NAMES: u32 = 1 << 14;
/// On a software renderer, vertex arrays are replaced as they are used, and each new one has a new name.
const ARRAY_NAMES: u32 = 1 << 17;
/// A heap swings by several times this within a stretch. Over the 630 edits between the two, it is 210 bytes an edit.
const SLACK_BYTES: usize = 128 << 10;

pub struct Sample {
    rust: usize,
    lua: usize,
    /// Counting takes a while, so it is done now and then.
    gl_objects: Option<usize>,
}

impl Sample {
    pub fn take(session: &Session, edit: usize) -> Sample {
        let lua = session.play.game.simulation().script_bytes();
        // How much its snapshots share goes by where the collector stands, and it has a limit of its own.
        let history = session.play.game.history().map_or(0, |history| history.size_in_bytes());
        Sample { rust: heap::bytes() - history, lua, gl_objects: edit.is_multiple_of(6).then(gl_objects) }
    }
}

/// In the context that is current.
fn gl_objects() -> usize {
    // SAFETY: this is the system's EGL, which the renderer has loaded already.
    let library = unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() }.unwrap();
    let kinds =
        ["Texture", "Buffer", "VertexArray", "Framebuffer", "Renderbuffer", "Program", "Shader", "Query", "Sampler"];
    let count = |kind: &str| {
        let address = library.get_proc_address(&format!("glIs{kind}")).unwrap();
        // SAFETY: each of these takes a name and returns a GLboolean.
        let is_alive = unsafe { std::mem::transmute::<extern "system" fn(), extern "system" fn(u32) -> u8>(address) };
        let names = if kind == "VertexArray" { ARRAY_NAMES } else { GL_NAMES };
        let alive = Vec::from_iter((1..names).filter(|name| is_alive(*name) != 0));
        assert!(alive.last().is_none_or(|name| *name < names / 2), "the names of {kind}s outgrow the count");
        alive.len()
    };
    kinds.into_iter().map(count).sum()
}

/// The least, the median and the most of a measure, early and late.
fn spread(name: &str, stretches: [&[Sample]; 2], measure: fn(&Sample) -> Option<usize>) -> [[usize; 3]; 2] {
    let [early, late] = stretches.map(|samples| {
        let mut values = Vec::from_iter(samples.iter().filter_map(measure));
        values.sort_unstable();
        [values[0], values[values.len() / 2], values[values.len() - 1]]
    });
    println!("{name}, least, median and most: {early:?} early, {late:?} late");
    assert!(early[0] > 0, "no {name} were counted");
    [early, late]
}

/// Garbage and the history's old versions come and go, so a heap is held by its median and the GL by its most.
pub fn assert_flat(early: &[Sample], late: &[Sample]) {
    let rust = spread("bytes of Rust's heap", [early, late], |sample| Some(sample.rust));
    let lua = spread("bytes of Lua's heap", [early, late], |sample| Some(sample.lua));
    let [objects_early, objects_late] = spread("GL objects", [early, late], |sample| sample.gl_objects);
    for (name, [early, late]) in [("Rust", rust), ("Lua", lua)] {
        assert!(late[1] <= early[1] + SLACK_BYTES, "{name}'s heap grew from {} to {} bytes", early[1], late[1]);
    }
    assert!(objects_late[2] <= objects_early[2], "the GL holds more objects");
}
