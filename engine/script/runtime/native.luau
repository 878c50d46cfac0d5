--!strict
-- This declares the functions that Rust provides. No script sees this table.
--
-- `sandbox.rs` adds those of `order.rs` and `vm/calls.rs` only after `entities` has loaded, since they are made from
-- its tables. So neither that module nor those that it requires may read them at their top level.
local types = require("./types")

type Entity = types.Entity
type Function = types.Function
type ScriptError = types.ScriptError
type Table = types.Table

export type Native = {
    -- No script can name this key, which takes the place of `__mode` in a metatable.
    read WEAK_MODE_KEY: string,

    -- Entities, from `natives.rs`.

    -- Every entity has these properties and components in Rust.
    read property_names: types.Set<unknown>,
    -- The second result says that the path leads to a table, which is then not copied.
    read get: (id: number, path: string) -> (unknown, boolean),
    read set: (id: number, path: string, value: unknown) -> (),
    -- The result is a plain copy of what a component view shows.
    read copy: (view: Table) -> Table,
    read describe: (id: number) -> string,
    read despawn: (entity: Entity) -> (),
    read set_scripted: (id: number, has_behaviours: boolean) -> (),
    -- The result is the behaviour's name in its normal form. An unknown name is an error.
    read behaviour_name: (name: string) -> string,
    -- It is an error for two of these behaviours to declare one name, which is raised unless `only_report` is set.
    read check_name_clashes: (behaviours: { string }, only_report: boolean?) -> (),
    read color: (text: string) -> vector,

    -- Operations, from `natives.rs`.

    -- The result is nil while it goes on, and then the results of the wait for it.
    read poll_operation: (name: string, id: number) -> { unknown }?,
    read cancel_operation: (name: string, id: number) -> (),

    -- The world, from `natives.rs`.

    -- The result is false while files load.
    read is_playing: () -> boolean,
    -- The results are the view to close, the number of entities, and a list for each column.
    -- There is no view if the body has been run compiled.
    read open_columns: (names: { string }, body: unknown) -> (unknown, number, { { unknown } }),
    read close_columns: (view: unknown) -> (),
    -- These two run what they can from a place of a list on. The results are the first and last place to run in Luau next.
    read update_compiled: (
        update: unknown,
        running: unknown,
        from: number,
        last: number,
        dt: number
    ) -> (number, number),
    read resume_compiled: (bucket: unknown, from: number, last: number, tick: number) -> (number, number),
    read spawn_persistent: () -> Entity,
    -- The result is nil if the name is a component's or a tag.
    read queried_behaviour: (name: string) -> string?,
    read query: (components_and_tags: { string }) -> { Entity | false },
    read record_signal: (name: string, to: Entity?, from: Entity?) -> (),
    read has_pack: (name: string) -> boolean,
    -- The result is the slot's name.
    read request_save: (slot: unknown) -> string,
    read print: (text: string) -> (),

    -- Errors, from `natives.rs`.

    read enter_account: (account: number) -> (),
    -- The result is the error given, or one for a limit that the account has gone over.
    read leave_account: (thrown: unknown) -> ScriptError?,
    read collect_garbage: () -> (),
    -- This is the handler of every `xpcall` in the runtime.
    read capture_error: (thrown: unknown) -> ScriptError,
    read error_message: (ScriptError) -> string,
    -- This adds the calls of a waiting task's thread to the error's stack.
    read append_stack: (ScriptError, frame: unknown) -> (),
    -- The result is false if an error at that line has been reported already.
    read report_error: (ScriptError, subject: string?, entity: Entity?) -> boolean,
    read warn: (message: string, chunk: string?, line: number?) -> (),

    -- Code and state, from `natives.rs`.

    -- The result is the script's value or, if its top level has yet to run, nil, its chunk and its name.
    read require: (name: string) -> (unknown, Function?, string),
    read set_scope: Function,
    read load: (text: string, name: string, globals: Table, is_foreign: boolean) -> (Function?, string?),
    -- The results are the function's name as a task, and whether its first parameter is `self`.
    read describe_function: (unknown) -> (string?, boolean),
    -- The result says whether scripts' state, or one of the values, reaches a key of the set.
    read reaches_any: (values: { unknown }, set: Table) -> boolean,
    -- A task of a save of format 1 becomes a thread and its function, or else nil and the reason.
    read convert_task: (code: string, waits: string, at: number, frame: Table) -> (thread?, Function | string),

    -- Accounts, from `accounts/natives.rs`.

    read account: (behaviour: string) -> number,
    read mod_of: (account: number) -> string?,
    -- The result is the pack's name in lower case, if the pack is a mod.
    read mod_named: (pack: string) -> string?,
    -- The result is the topmost pack that has the script.
    read pack_of: (script: string) -> string?,
    -- With nil, new memory is charged to the running account again.
    read charge_memory_to: (account: number?) -> (),
    -- The results are the mod that is charged for the running code, and whether that code is its own.
    read charged_mod: () -> (string?, boolean),
    read set_current_signal: (pack: string?, is_from_widget: boolean) -> (),
    -- If a mod is charged, this ends the running call with an error that no `pcall` can catch.
    read abort_at_limit: (limit: string, message: string) -> (),
    read limit_error: (pack: string, limit: string, message: string) -> ScriptError,
    -- The result is an error if the mod has too many entities, bodies or the like.
    read check_counts: (pack: string) -> ScriptError?,
    read remove_excess: (pack: string?, account: number, limit: string?) -> (),
    read attribute_to_mod: (ScriptError, pack: string) -> (),
    -- If one mod spawned most of the members, they are despawned and the error is attributed to it.
    read attribute_to_spawner: (ScriptError, members: { Entity }) -> (),
    -- If a mod's variables hold the memory, the error is attributed to it.
    read attribute_memory: (ScriptError, account: number) -> (),
    -- The result has, for each behaviour that the mod extends, the table that runs without the mod.
    read extended_by: (pack: string) -> { [string]: Table },
    read memory_limit: () -> number,
    -- The result is roughly the bytes that the value holds.
    read size_of: (unknown) -> number,
    -- The result is the mod, or else the behaviour, that was charged when the value was made.
    read allocated_by: (unknown) -> string?,
    -- The list has a table and then a key for each place that holds one of the mod's functions.
    read references_to_code: (pack: string) -> { unknown },
    -- Both of these return how many values they have removed or reset.
    read prune_mod_data: (pack: string) -> number,
    read reset_definitions: (pack: string?, scripts: { string? }) -> number,

    -- The order of keys, from `order.rs`.

    read next: (Table, unknown) -> (unknown, unknown),
    -- The result is the table itself if Luau loops over it in order, or else the state of a loop. It is nil for a table
    -- whose metamethods say how to loop, unless `is_raw` is set.
    read sorted: (Table, is_raw: boolean?) -> Table?,
    -- This gives an object its number in the order of keys, and returns it.
    read key: (unknown) -> unknown,
    -- The result is nil for a value that is no object, or that has a `__tostring`.
    read object_number: (unknown) -> number?,
    read has_any: Function,
    read store: Function,
    read clear_key_cache: () -> (),

    -- Calls and threads, from `vm/calls.rs` and `vm/tasks.rs`.

    read call_unyielding: (callee: unknown, ...unknown) -> ...unknown,
    read new_task: (body: unknown) -> thread,
    -- These three return a status of `tasks`, and then the task's error, its packed results or its wait's arguments.
    read resume_task: (thread, ...unknown) -> (number, unknown, unknown),
    -- The other arguments are the frames of the next three tasks, for the processor to prefetch.
    read resume_due: (thread, unknown, unknown, unknown) -> (number, unknown, unknown),
    read throw_in_task: (thread, thrown: unknown) -> (number, unknown, unknown),
    -- The runtime only passes the rest on to scripts.
    read pcall: Function,
    read xpcall: Function,
    read marked_pcall: Function,
    read marked_xpcall: Function,
    read wait: Function,
    read marked_wait: Function,
    read marked_wait_for: Function,
    read resume: Function,
    read wrap: Function,
    read yield: Function,
    read running: Function,
    read isyieldable: Function,
    read format: Function,
}

-- The loader passes the table to this chunk.
local native: Native = ...

return native
