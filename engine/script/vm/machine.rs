//! A VM whose heap can be copied and put back as bytes.
//!
//! # Why this is sound
//! An image is the whole heap, taken while no Lua runs. So only what crosses the heap's edge needs care.
//!
//! | what | how it is kept right |
//! |---|---|
//! | mlua's handles, which are places in one thread's stack | Those dropped since the image are cleared. If one was made since, the image is only visited. |
//! | machine code, which a function owns | If any has been freed since the image, it is only visited. The caller sees to code that was made. |
//! | userdata that own Rust values | All but `failures` are made before [`Machine::seal`], and never collected. |
//! | the interrupt, which another thread sets | It stays as it is. |
//!
//! In a visit the collector is stopped and no script runs, so nothing that the image no longer owns is freed or called.

use std::cell::{Cell, OnceCell, RefCell, UnsafeCell};
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use mlua::{Lua, StdLib, ffi};

use super::Writes;
use super::failures::Failures;
use super::layout::{self, FreeCode, RawCodeHooks, RawGlobal, RawPrototype, RawThread, RawUserdata, RawValue};
use super::memory::{self, Memory, Usage};
use super::stepping::{NextInstruction, Stepper, before_instruction};

/// Only an image has pages watched. So one is taken if [`Machine::take_writes`] is called this often without any.
const ASKS_AN_IMAGE: u32 = 32;

/// The data of the VM's allocator.
#[repr(C)]
struct Shared {
    memory: UnsafeCell<Memory>,
    free_code: Option<FreeCode>,
    /// How many functions have had their machine code freed.
    code_freed: Cell<u64>,
    stepper: OnceCell<Stepper>,
}

pub(crate) struct Machine {
    lua: ManuallyDrop<Lua>,
    main: *mut RawThread,
    /// The thread in whose stack mlua keeps what its handles stand for.
    handles: *mut RawThread,
    failures: Failures,
    /// The failures that the last image has.
    known_failures: RefCell<Rc<[*mut RawUserdata]>>,
    /// How many other userdata there are.
    sealed: Cell<usize>,
    writes: RefCell<Writes>,
    asks_since_image: Cell<u32>,
    shared: Rc<Shared>,
    /// The data of mlua's own allocator, which it frees with the VM.
    first_usage: *mut c_void,
}

/// The heap at one moment.
pub(crate) struct Image {
    memory: memory::Image,
    /// From 1, in the order taken.
    number: u64,
    of: std::rc::Weak<Shared>,
    code_freed: u64,
    /// In order.
    handles: Vec<Handle>,
    failures: Rc<[*mut RawUserdata]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Handle {
    place: usize,
    address: usize,
    /// mlua keeps a few of these ready, which are all alike.
    is_failure: bool,
}

impl Image {
    /// The memory that it holds and `other` does not.
    pub(crate) fn bytes_beyond(&self, other: Option<&Image>) -> usize {
        self.memory.bytes_beyond(other.map(|other| &other.memory))
    }

    fn has(&self, handle: &Handle) -> bool {
        self.handles.binary_search(handle).is_ok()
    }
}

impl std::ops::Deref for Machine {
    type Target = Lua;

    fn deref(&self) -> &Lua {
        &self.lua
    }
}

unsafe extern "C" fn count_freed_code(state: *mut ffi::lua_State, prototype: *mut RawPrototype) {
    let mut shared = std::ptr::null_mut();
    // SAFETY: only a `Machine` sets this hook, and its allocator's data outlives its VM.
    unsafe {
        ffi::lua_getallocf(state, &mut shared);
        let shared = &*shared.cast::<Shared>();
        shared.code_freed.set(shared.code_freed.get() + 1);
        shared.free_code.inspect(|free| free(state, prototype));
    }
}

/// # Safety
/// The thread must be a [`Machine`]'s, which must outlive the result.
pub(super) unsafe fn stepper_of<'m>(thread: *mut RawThread) -> Option<&'m Stepper> {
    // SAFETY: the caller's.
    unsafe { (*(*(*thread).global.cast::<RawGlobal>()).allocator_data.cast::<Shared>()).stepper.get() }
}

impl Machine {
    pub(crate) fn new() -> mlua::Result<Machine> {
        let not_laid_out = || mlua::Error::runtime(super::session::NOT_LAID_OUT);
        // A clone does not run the collector as it is dropped.
        let lua = super::new_lua(StdLib::NONE).clone();
        let state = lua.exec_raw_lua(|raw| raw.state());
        // SAFETY: the global state is longer than its mirror, which is trusted only once its last field is right. `Shared`
        // starts with the `Memory` that the allocator takes, which starts as mlua's own does, and it outlives the VM.
        let mut machine = unsafe {
            let (main, handles) = (state.cast::<RawThread>(), thread_in_registry(state));
            let global =
                Some((*main).global.cast::<RawGlobal>()).filter(|it| (**it).main == main && !handles.is_null());
            let global = global.ok_or_else(not_laid_out)?;
            let first_usage = (*global).allocator_data;
            let memory = Memory::taking_over(memory::first_blocks(global), (*first_usage.cast::<Usage>()).clone());
            let memory = memory.ok_or_else(not_laid_out)?.into();
            let free_code = (*ffi::lua_callbacks(state).cast::<RawCodeHooks>()).free_code.replace(count_freed_code);
            let shared = Rc::new(Shared { memory, free_code, code_freed: Cell::new(0), stepper: OnceCell::new() });
            ((*global).allocate, (*global).allocator_data) = (Memory::allocate, Rc::as_ptr(&shared).cast_mut().cast());
            let (failures, known_failures, sealed, writes, asks_since_image) = Default::default();
            Machine {
                lua: ManuallyDrop::new(lua),
                main,
                handles,
                failures,
                known_failures,
                sealed,
                writes,
                asks_since_image,
                shared,
                first_usage,
            }
        };
        machine.load_std_libs(StdLib::ALL_SAFE)?;
        // After a call of Rust, mlua has a failure ready.
        machine.create_function(|_, ()| Ok(()))?.call::<()>(())?;
        // SAFETY: no other userdata has a handle.
        let failures = unsafe {
            let ready = machine.handle_values().iter().find(|it| it.tag == ffi::LUA_TUSERDATA);
            ready.and_then(|ready| Failures::like(ready.pointer(), machine.global()))
        };
        machine.failures = failures.ok_or_else(not_laid_out)?;
        Ok(machine)
    }

    /// Keeps every userdata for good, which each Rust function has one of. None may be made later.
    pub(crate) fn seal(&self) {
        // SAFETY: the collector passes over what has this mark, and the metatables of these are in the registry.
        unsafe {
            let others = self.failures.other_userdata(self.global());
            others.iter().for_each(|userdata| (**userdata).header.marks |= layout::Header::FIXED);
            self.sealed.set(others.len());
        }
    }

    /// Only the first call counts.
    pub(crate) fn set_stepper(&self, stepper: impl Fn(NextInstruction) + 'static) {
        _ = self.shared.stepper.set(Box::new(stepper));
    }

    /// Whether the next call of Lua passes every instruction to the stepper. Putting an image back may undo this.
    pub(crate) fn set_stepping(&self, is_on: bool) {
        // SAFETY: these are fields of a live VM. Reading first leaves their pages unwritten, for the next image to share.
        unsafe {
            if (*self.main).single_step != is_on {
                (*self.main).single_step = is_on;
                (*ffi::lua_callbacks(self.main.cast())).debugstep = Some(before_instruction);
            }
        }
    }

    fn global(&self) -> *mut RawGlobal {
        // SAFETY: the main thread lives as long as the VM.
        unsafe { (*self.main).global.cast() }
    }

    /// # Safety
    /// Luau must not run while the result is held, nor another be held.
    #[expect(clippy::mut_from_ref, reason = "the allocator has it too")]
    unsafe fn memory(&self) -> &mut Memory {
        // SAFETY: the caller's.
        unsafe { &mut *self.shared.memory.get() }
    }

    /// # Safety
    /// Luau must not run while the result is held.
    unsafe fn handle_values(&self) -> &[RawValue] {
        // SAFETY: a thread's values lie between its base and its top.
        unsafe { layout::slice((*self.handles).base, (*self.handles).top.offset_from((*self.handles).base) as i32) }
    }

    fn handles(&self) -> Vec<Handle> {
        // SAFETY: nothing runs meanwhile, and a value with that tag is a userdata.
        unsafe {
            let held = self.handle_values().iter().enumerate().filter(|(_, value)| value.tag != ffi::LUA_TNIL);
            let is_failure =
                |value: &RawValue| value.tag == ffi::LUA_TUSERDATA && self.failures.is_one(value.pointer());
            held.map(|(place, it)| Handle { place, address: it.address(), is_failure: is_failure(it) }).collect()
        }
    }

    fn is_at_rest(&self) -> bool {
        // SAFETY: the main thread lives as long as the VM.
        unsafe { (*self.main).call == (*self.main).first_call }
    }

    /// What has been written since the last image, and the failures that the heap now has.
    fn survey(&self) -> (memory::Written, Rc<[*mut RawUserdata]>) {
        assert!(self.is_at_rest(), "an image is taken and put back only between two calls of Lua");
        // SAFETY: nothing runs meanwhile.
        unsafe {
            debug_assert_eq!(self.failures.other_userdata(self.global()).len(), self.sealed.get(), "see `seal`");
            let written = self.memory().written();
            let addresses = self.memory().addresses(&written);
            let failures = self.failures.all(
                (self.global(), self.memory().arrangement()),
                &self.known_failures.borrow(),
                &addresses,
            );
            self.writes.borrow_mut().add(addresses);
            (written, failures.into())
        }
    }

    pub(crate) fn image(&self) -> Image {
        let (written, failures) = self.survey();
        self.known_failures.replace(failures.clone());
        // SAFETY: nothing has run since the survey.
        let memory = unsafe { self.memory().image(written) };
        let (of, code_freed) = (Rc::downgrade(&self.shared), self.shared.code_freed.get());
        self.asks_since_image.set(0);
        self.writes.borrow_mut().images += 1;
        Image { memory, number: self.writes.borrow().images, of, code_freed, handles: self.handles(), failures }
    }

    /// Where the heap may have been written since the last call.
    pub(crate) fn take_writes(&self) -> Writes {
        self.asks_since_image.set(self.asks_since_image.get().saturating_add(1));
        // SAFETY: nothing runs meanwhile.
        if self.asks_since_image.get() >= ASKS_AN_IMAGE && self.is_at_rest() && unsafe { self.memory() }.can_watch() {
            self.image();
        }
        // SAFETY: likewise.
        let memory = unsafe { self.memory() };
        self.writes.borrow_mut().take(memory.addresses(&memory.written()))
    }

    fn is_own(&self, image: &Image) -> bool {
        image.of.as_ptr() == Rc::as_ptr(&self.shared)
    }

    /// Whether [`Machine::restore`] takes this image. No machine code may have been made since it was taken.
    pub(crate) fn can_restore(&self, image: &Image) -> bool {
        let is_kept = |handle: &Handle| handle.is_failure || image.has(handle);
        self.is_own(image) && image.code_freed == self.shared.code_freed.get() && self.handles().iter().all(is_kept)
    }

    /// Makes the heap what it was.
    pub(crate) fn restore(&self, image: &Image) {
        assert!(self.can_restore(image));
        let ((written, failures), handles) = (self.survey(), self.handles());
        // SAFETY: see the top of this file. The failures of now are never seen again, and those of the image have been
        // dropped since, by the collector or here.
        unsafe {
            failures.iter().for_each(|failure| self.failures.drop_error(self.main, *failure));
            self.put_back(image, written, &handles);
            let is_ready = |failure: *mut RawUserdata| image.handles.iter().any(|it| it.address == failure.addr());
            image.failures.iter().filter(|it| !is_ready(**it)).for_each(|failure| self.failures.forget_error(*failure));
        }
    }

    /// Runs `read` on the heap as it was, and then undoes all of it. `read` may use only the handles that the image has,
    /// may run no script, and must leave none made or dropped. `None` for another VM's image.
    pub(crate) fn visit<R>(&self, image: &Image, read: impl FnOnce() -> R) -> Option<R> {
        struct Return<'m>(&'m Machine, Image);

        impl Drop for Return<'_> {
            fn drop(&mut self) {
                let Return(machine, present) = self;
                let ready = machine.handles().into_iter().filter(|handle| handle.is_failure);
                let handles = Vec::from_iter(present.handles.iter().copied().filter(|it| !it.is_failure).chain(ready));
                // SAFETY: nothing has been freed since this image was taken.
                unsafe { machine.put_back(present, machine.survey().0, &handles) };
            }
        }

        self.is_own(image).then(|| {
            let present = Return(self, self.image());
            // SAFETY: see the top of this file.
            unsafe {
                self.put_back(image, self.survey().0, &present.1.handles);
                ffi::lua_gc(self.main.cast(), ffi::LUA_GCSTOP, 0);
            }
            read()
        })
    }

    /// Leaves of the image's handles those that are `wanted`, in a stack as large as mlua takes it to be.
    ///
    /// # Safety
    /// The image must be of this VM, and nothing may have run since `written` was listed.
    unsafe fn put_back(&self, image: &Image, written: memory::Written, wanted: &[Handle]) {
        // SAFETY: both threads are older than any image, and none of these calls runs the collector.
        unsafe {
            let (thread, state) = (self.handles, self.handles.cast::<ffi::lua_State>());
            let (count, room) = (ffi::lua_gettop(state), (*(*thread).call).top.offset_from((*thread).base) as i32);
            let interrupt = AtomicPtr::<c_void>::from_ptr((&raw mut (*ffi::lua_callbacks(state)).interrupt).cast());
            let current = interrupt.load(Relaxed);
            self.writes.borrow_mut().add(self.memory().put_back(&image.memory, written));
            self.writes.borrow_mut().note_put_back(image.number);
            interrupt.store(current, Relaxed);
            self.known_failures.replace(image.failures.clone());

            self.memory().usage.ignores_limit = true;
            ffi::lua_rawcheckstack(state, (room - ffi::lua_gettop(state)).max(0));
            ffi::lua_settop(state, count);
            let mut wanted = wanted.to_vec();
            wanted.sort_unstable();
            for dropped in
                image.handles.iter().filter(|it| it.place < count as usize && wanted.binary_search(it).is_err())
            {
                *(*thread).base.add(dropped.place) = RawValue::NIL;
            }
            for ready in wanted.iter().filter(|it| it.is_failure && !image.has(it)) {
                *(*thread).base.add(ready.place) = RawValue::of(self.failures.make(self.main), ffi::LUA_TUSERDATA);
                super::Heap(self.main, std::marker::PhantomData)
                    .barrier_back(thread.cast(), &raw mut (*thread).gray_link);
            }
            self.memory().usage.ignores_limit = false;
        }
    }
}

/// The first thread that the registry holds, or null.
///
/// # Safety
/// The state must be a live one, with room for two values.
unsafe fn thread_in_registry(state: *mut ffi::lua_State) -> *mut RawThread {
    let mut found = std::ptr::null_mut();
    // SAFETY: the caller's.
    unsafe {
        ffi::lua_pushnil(state);
        while ffi::lua_next(state, ffi::LUA_REGISTRYINDEX) != 0 {
            found = if ffi::lua_isthread(state, -1) != 0 { ffi::lua_tothread(state, -1) } else { found };
            ffi::lua_pop(state, 1);
        }
    }
    found.cast()
}

impl Drop for Machine {
    fn drop(&mut self) {
        unsafe extern "C" fn keep(_: *mut c_void, _: *mut c_void, _: usize, _: usize) -> *mut c_void {
            std::ptr::null_mut()
        }
        let (weak, global) = (self.lua.weak(), self.global());
        // SAFETY: mlua gets back the data that it is to free. Closing the VM allocates nothing, and its blocks all go
        // with `shared`. Should a clone of the `Lua` keep it open, they stay.
        unsafe {
            ((*global).allocate, (*global).allocator_data) = (keep, self.first_usage);
            (*ffi::lua_callbacks(self.main.cast()).cast::<RawCodeHooks>()).free_code = self.shared.free_code;
            ManuallyDrop::drop(&mut self.lua);
        }
        if weak.try_upgrade().is_some() {
            std::mem::forget(self.shared.clone());
        }
    }
}
