//! Holds `layout` to the Luau that is built. Closures and coroutines are also tested through the engine.

use glam::Vec3A;
use mlua::chunk::Compiler;
use mlua::{Function, Lua, Table};

use super::cells::{Key, read, read_fields, write};
use super::{Bytecode, Frame, LayoutError, Status, Value, hide_weak_mode, with_heap};

#[test]
fn luau_lays_out_its_lists_as_this_folder_says() {
    let lua = Lua::new();
    let list: Table = lua.load("return { vector.create(1, 2, 3), 0.1, 'text' }").eval().unwrap();
    assert_eq!(read(&list, 1, |items| Vec::<Vec3A>::from_iter(items)), [Vec3A::new(1.0, 2.0, 3.0)]);
    assert_eq!(format!("{:?}", read(&list, 4, |items| Vec::<f64>::from_iter(items))), "[NaN, 0.1, NaN, NaN]");
    write(&list, [Vec3A::X, Vec3A::Y].into_iter());
    write(&list, [0.25].into_iter());
    let shown: String = lua.load("local t = ... return `{t[1]} {t[2]} {t[3]}`").call(list).unwrap();
    assert_eq!(shown, "0.25 0, 1, 0 text");
}

#[test]
fn luau_lays_out_its_fields_as_this_folder_says() {
    let lua = Lua::new();
    let chunk = "local wide, emptied = {}, { at = vector.one }
        for key = 1, 600 do wide[`{key}`] = key end
        wide.at, emptied.at = vector.create(4, 5, 6), nil
        return { { at = vector.create(1, 2, 3) }, wide, {}, { at = 7 }, emptied, { at = vector.zero, b = 1 } }";
    let (tables, key): (Table, _) = (lua.load(chunk).eval().unwrap(), Key::new(&lua, "at").unwrap());
    let found = read_fields(&tables, 6, &key, |fields| Vec::from_iter(fields.map(|it| it.element_sum())));
    assert_eq!(format!("{found:?}"), "[6.0, 15.0, NaN, NaN, NaN, 0.0]");
}

/// Suspends a coroutine in a loop, changes its one call as `forge` says, and goes on with it.
fn resumed(forge: impl for<'h> FnOnce(&mut super::LuaFrame<'h>) + Send) -> mlua::Result<String> {
    let lua = Lua::new();
    let text = "local total = 0
        local function show() return `total {total}` end
        for step = 1, 3 do total += step coroutine.yield() end
        return show()";
    let body: Function = lua.load(text).set_compiler(Compiler::new().set_debug_level(2)).into_function()?;
    let code = with_heap(&lua, &body, |call| {
        Ok(Bytecode::of_chunk(call.argument(0).function().unwrap().prototype().unwrap()).swap_remove(0))
    })?;
    let thread = lua.create_thread(body)?;
    thread.resume::<()>(())?;
    with_heap(&lua, &thread, |call| {
        let Value::Thread(thread) = call.argument(0) else { return Err(LayoutError("a thread")) };
        let mut status = thread.status();
        let Status::Suspended(frames) = &mut status else { return Err(LayoutError("a suspended thread")) };
        let [Frame::Lua(frame)] = &mut frames[..] else { return Err(LayoutError("one call")) };
        forge(frame);
        thread.set_status(call.heap, &status, |_| Some(&code))
    })?;
    lua.gc_collect()?;
    (0..2).try_for_each(|_| thread.resume::<()>(()))?;
    thread.resume(())
}

#[test]
fn a_coroutine_that_is_taken_apart_and_rebuilt_still_shares_its_variables() {
    assert_eq!(resumed(|_| {}).unwrap(), "total 6");
}

#[test]
fn calls_that_the_interpreter_could_not_have_left_are_refused() {
    let error_of = |result: mlua::Result<String>| result.unwrap_err().to_string();
    assert!(error_of(resumed(|frame| frame.pc += 1)).contains("a call's place"));
    assert!(error_of(resumed(|frame| frame.registers[2] = frame.registers[1])).contains("a call's registers"));
    assert!(error_of(resumed(|frame| frame.registers[1] = Value::Cursor(1))).contains("a call's registers"));
    assert!(error_of(resumed(|frame| frame.registers[1] = Value::Cell(frame.cells[0].1))).contains("registers"));
    assert!(error_of(resumed(|frame| frame.cells[0].0 = 2)).contains("a shared variable"));
}

#[test]
fn the_collector_goes_by_the_secret_name_of_the_weak_mode() {
    let lua = Lua::new();
    hide_weak_mode(&lua, "secret").unwrap();
    let text = "return setmetatable({ {} }, { __mode = 'v' }), setmetatable({ {} }, { secret = 'v' })";
    let (public, secret): (Table, Table) = lua.load(text).eval().unwrap();
    (0..2).for_each(|_| lua.gc_collect().unwrap());
    assert_eq!((public.raw_len(), secret.raw_len()), (1, 0));
}
