--!strict
-- This has what all of the runtime shares: the saved state, the running code, and the guard around scripts' calls.
local native = require("./native")
local types = require("./types")

type Entity = types.Entity
type Group = types.Group
type ScriptError = types.ScriptError

-- The running code is `task` if there is one, and else that of `group` on `entity`. Rust reads `task` and `entity`.
-- An unset field is `false`, since reading a key that a table lacks is slow.
export type Context = {
    tick: number,
    dt: number,
    entity: Entity | false,
    group: (Group | false)?,
    task: types.Task | false,
    -- A loop over a group or over the due tasks has come to this place, from which it goes on after an error.
    slot: number | false,
    -- That loop has taken a task out of the list of those that are due.
    has_holes: boolean,
    -- This `update` is being called.
    update: types.Function | false,
    -- A task's thread is about to enter its function.
    entering: boolean,
    -- The last wait of a task that has just failed gave these.
    values: types.Packed | false,
    -- The last key that a despawned entity gave nil for in this tick. Rust reads it, to explain an error.
    missed: string | false,
}

local state: types.State = {
    groups = {},
    starting = {},
    signals = {},
    tasks = {},
    last_task = 0,
    due = {},
    ready = {},
    remains = {},
    packs = {},
}
local basis: types.Basis = { defaults = {}, waits = {}, faults = {}, shelf = {}, given = {} }
local now: Context = {
    tick = 0,
    dt = 1 / 60,
    entity = false,
    group = false,
    task = false,
    slot = 0,
    has_holes = false,
    update = false,
    entering = false,
    values = false,
    missed = false,
}
-- The engine's own metatables are here under the names that saves know them by.
local tags: { [string]: unknown } = {}

-- A load replaces `state` and `basis`, so no module may keep either in a local of its top level.
local core = { state = state, basis = basis, now = now, tags = tags }

-- So many entities or tasks of one behaviour are worth compiling for.
core.CROWD = 512

local MAX_KEPT_ERRORS = 100

-- `getmetatable` gives the name for a table with this metatable, and a save refers to the metatable by it.
function core.register_metatable(metatable: { read __metatable: string })
    tags[`(tag {metatable.__metatable})`] = metatable
end

-- The body runs on the group's account of time and memory. The result is its error, or nil if all went well.
function core.guard<A...>(group: (Group | false)?, body: (A...) -> ...unknown, ...: A...): ScriptError?
    now.group = group
    native.enter_account(if group then group.account else 0)
    local ok, thrown = xpcall(body, native.capture_error, ...)
    return native.leave_account(if ok then nil else thrown)
end

-- The report names `subject` and `entity`. An error that is new is kept with the name of its `behaviour`.
function core.report(err: ScriptError, behaviour: string?, subject: string?, entity: Entity?)
    local kept = core.basis.faults
    if native.report_error(err, subject, entity) and #kept < MAX_KEPT_ERRORS then
        err.behaviour = behaviour
        table.insert(kept, err)
    end
end

return core
