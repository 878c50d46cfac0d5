--!strict
-- This hands the state over for a snapshot and takes it back, and deals with the tasks that cannot follow edited code.
local behaviours = require("./behaviours")
local core = require("./core")
local entities = require("./entities")
local extensions = require("./extensions")
local failures = require("./failures")
local groups = require("./groups")
local native = require("./native")
local scripts = require("./scripts")
local starting = require("./starting")
local tables = require("./tables")
local tasks = require("./tasks")
local timers = require("./timers")
local types = require("./types")
local verify = require("./verify")

type Entity = types.Entity
type Set<T> = types.Set<T>
type Task = types.Task

-- Rust says why a task's thread is still in its old code, whether the new code has its function, and if that waits.
type Stale = { why: string, chunk: string, line: number, has_match: boolean, still_waits: boolean }

-- A pack's `migrate` gets this for each of its tasks that a load had to cancel.
export type LostTask = { entity: Entity?, name: string, arguments: (types.Packed | false)? }

local persist = {}

-- The key is the task's thread. The entries last from `import` until `follow_code`.
local stale: { [unknown]: Stale } = {}

function persist.export(): (types.State, types.Basis)
    groups.export()
    return core.state, core.basis
end

local function is_of_format_1(task: Task): boolean
    return type(task.frame) == "table" and string.find(task.code, ":", 1, true) ~= nil
end

function persist.report_faults(is_rewind: boolean)
    for _, err in core.basis.faults do
        -- An error that cost only its call is past, for a player who has loaded.
        if is_rewind or err.limit or err.holds_task then
            native.report_error(err)
        end
    end
end

-- The result says whether some task needs `follow_code`.
function persist.import(
    state: types.State,
    basis: types.Basis,
    alive: { [number]: Entity },
    despawned: { [number]: Entity },
    from: "file" | "history" | "reload",
    stale_threads: { [unknown]: Stale }
): boolean
    entities.import(alive, despawned)
    if from == "file" then
        verify.state(state, basis)
    end
    core.state, core.basis, stale = state, basis, stale_threads
    behaviours.import()
    starting.clear_cache()
    tasks.import()
    extensions.follow_state()
    if from ~= "reload" then
        persist.report_faults(from == "history")
    end
    return next(stale) ~= nil or next(basis.waits) ~= nil
end

-- A task of a save of format 1 has its locals in a table, from which it gets a thread. The result is nil if it does.
local function convert(task: Task): Stale?
    local waits = core.basis.waits[task.code] or ""
    local thread, body_or_why = native.convert_task(task.code, waits, task.at, task.frame :: types.Table)
    if not thread then
        return { why = body_or_why :: string, chunk = "", line = 0, has_match = true, still_waits = false }
    end
    task.frame, task.body, task.at = thread, body_or_why :: types.Function, math.min(task.at, 1)
    return nil
end

-- An edited task starts over in live play. A pack that migrates its saves is handed the task instead, and otherwise it
-- goes on in the code that it has, if it can. The result says whether it was cancelled.
local function resolve_stale(task: Task, reason: Stale, pack: string, name: string, is_load: boolean): boolean
    local function warn(outcome: string)
        local message = `the task {name} of {task.entity or "the console"} {outcome}: {reason.why}`
        native.warn(message, reason.chunk, reason.line)
    end
    local frame = task.frame
    local can_go_on = type(frame) == "thread" and coroutine.status(frame) == "suspended"
    local is_handed_over = is_load and scripts.callback(`main@{pack}`, "migrate")
    if reason.still_waits and not is_load then
        warn("starts over")
        tasks.cancel_awaited(task)
        task.at, task.frame = 0, native.new_task(task.body)
        tasks.wake(task, nil)
    elseif can_go_on and not is_handed_over and not task.is_update and (is_load or not reason.has_match) then
        warn("goes on in its old code")
    else
        warn("is cancelled")
        tasks.cancel(task)
        return true
    end
    return false
end

-- The waiting tasks are brought in line with the code just installed. The result has those cancelled, by pack.
function persist.follow_code(packs: Set<string>, is_load: boolean, broken: Set<string>): { [string]: { LostTask } }
    local lost: { [string]: { LostTask } } = {}
    local codes: { [unknown]: string }, waits: { [string]: string } = {}, {}
    timers.is_a_pack_missing = false
    for pack in core.state.packs do
        timers.is_a_pack_missing = timers.is_a_pack_missing or not packs[pack]
    end
    for _, id in tables.sorted_keys(core.state.tasks) do
        -- Cancelling one task may have ended a later one.
        local task = core.state.tasks[id]
        if not task then
            continue
        end
        local pack, script, name = string.match(task.code, "^([^:]*):([^:]*):(.*)")
        local is_deleted = task.behaviour ~= false and not scripts.module(task.behaviour)
        local is_away = pack and script and pack ~= "" and (not packs[pack] or broken[script] or is_deleted)
        if pack and name and not is_away then
            local reason = if is_of_format_1(task) then convert(task) else stale[task.frame]
            local arguments = task.arguments
            if reason and resolve_stale(task, reason, pack, name, is_load) then
                lost[pack] = lost[pack] or {}
                table.insert(lost[pack], { entity = task.entity or nil, name = name, arguments = arguments })
            else
                codes[task.body] = codes[task.body] or native.describe_function(task.body) or task.code
                task.code = codes[task.body]
            end
        end
        -- While its mod is away, or its script is gone or does not load, a task stays as it is.
        if task.frame then
            task.is_away = is_away or nil
            waits[task.code] = if is_of_format_1(task) then core.basis.waits[task.code] else nil
            if task.failure and failures.is_edited(task.behaviour, task.failure) then
                task.failure = nil
            end
            tasks.set_held(task, is_away or task.failure ~= nil or groups.is_held(task.entity, task.behaviour))
        end
    end
    stale, core.basis.waits = {}, waits
    return lost
end

return persist
