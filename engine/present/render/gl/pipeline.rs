//! What the next draw is set up with. Mesa's software renderer compiles a program anew for each such set-up.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::buffer::Attributes;
use super::framebuffer::Attachments;
use super::texture::TextureKind;
use super::{Cull, DrawState, Primitive, Program};

/// All of a draw, beside its program, that the driver's machine code may depend on.
#[derive(Clone, PartialEq)]
pub(super) struct Pipeline {
    pub state: DrawState,
    pub target: Attachments,
    pub layout: Vec<Attributes>,
    pub primitive: Primitive,
    /// By the name of their sampler.
    pub textures: Vec<(String, TextureKind)>,
}

struct Current {
    program: Weak<Program>,
    /// The program that drew last, unless one has been bound since.
    in_use: Weak<Program>,
    state: DrawState,
    target: Attachments,
}

thread_local! {
    static CURRENT: RefCell<Current> = const {
        RefCell::new(Current {
            program: Weak::new(),
            in_use: Weak::new(),
            state: DrawState::OPAQUE,
            target: Attachments::Window,
        })
    };
}

pub(super) fn set_program(program: &Rc<Program>) {
    CURRENT.with_borrow_mut(|current| (current.program, current.in_use) = (Rc::downgrade(program), Weak::new()));
}

pub(super) fn set_state(state: DrawState) {
    CURRENT.with_borrow_mut(|current| current.state = state);
}

pub(super) fn set_target(target: Attachments) {
    CURRENT.with_borrow_mut(|current| current.target = target);
}

/// Calls `issue` with the bound program in use, or with its stand-in. Returns false if neither is ready.
pub(super) fn draw(layout: &[Attributes], primitive: Primitive, issue: impl FnOnce()) -> bool {
    let (wanted, state, target) = CURRENT.with_borrow(|it| (it.program.upgrade(), it.state, it.target));
    let pipeline = |program: &Program| {
        let state = DrawState { cull: Cull::Nothing, mirrored: false, ..state };
        Some(Pipeline { state, target, layout: layout.to_vec(), primitive, textures: program.textures()? })
    };
    let Some((program, other_state)) = wanted.and_then(|it| it.readiness.choose(&it, pipeline)) else { return false };
    let program_ref = Rc::downgrade(&program);
    let before = CURRENT.with_borrow_mut(|current| std::mem::replace(&mut current.in_use, program_ref.clone()));
    program.apply(before.ptr_eq(&program_ref));
    other_state.inspect(|other| DrawState { cull: state.cull, mirrored: state.mirrored, ..*other }.apply());
    issue();
    other_state.inspect(|_| state.apply());
    true
}
