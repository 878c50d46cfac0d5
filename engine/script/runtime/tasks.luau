--!strict
-- This keeps the waiting tasks, and wakes, holds and ends them. `running` runs their code.
local core = require("./core")
local errors = require("./errors")
local groups = require("./groups")
local scripts = require("./scripts")
local types = require("./types")

type Entity = types.Entity
type Packed = types.Packed
type Task = types.Task
type TaskHandle = types.TaskHandle
type TaskSet = types.Set<Task>

local getmetatable: (unknown) -> unknown = getmetatable
local now = core.now

-- Running a task gives one of these statuses first, as in `vm/tasks.rs`.
local tasks = { FAILED = -1, FINISHED = 0, WAITS_A_TICK = 1, WAITS = 2 }

type Index = { [unknown]: TaskSet }

-- These indexes, and the count of all tasks, are worked out from the state.
local owned: Index = {}
-- The tasks that wait for a signal are here by its name and then its sender, which is `false` for any.
local listeners: { [unknown]: Index } = {}
-- Those of an entity are here too, by the entity and then the name.
local own_listeners: { [unknown]: Index } = {}
-- The tweens are here by their entity and then their path.
local tweening: { [unknown]: Index } = {}
-- A script can write to a handle, so the `id` there is not relied on.
local ids: { [Task]: number } = {}
local count = 0

local HandleMeta = { __metatable = "task", __index = {} }

function HandleMeta.__tostring(handle: TaskHandle): string
    return `task {handle.id}`
end

function tasks.new_handle(id: number): TaskHandle
    return setmetatable({ id = id, done = false }, HandleMeta) :: TaskHandle
end

local function is_handle(value: unknown): boolean
    return type(value) == "table" and getmetatable(value) == "task"
end
tasks.is_handle = is_handle

-- A task's handle comes back, and any other value gives no result at all.
function tasks.only_handle(value: unknown): ...unknown
    if is_handle(value) then
        return value
    end
    return
end

-- The result is the handle's task, while that is waiting.
local function of_handle(handle: TaskHandle): Task?
    local task = core.state.tasks[handle.id]
    return if task and rawequal(task.handle, handle) then task else nil
end
tasks.of_handle = of_handle

local function by_id(a: Task, b: Task): boolean
    return ids[a] < ids[b]
end

local function in_order(set: TaskSet?): { Task }
    local list: { Task } = {}
    if set then
        for task in set do
            table.insert(list, task)
        end
    end
    table.sort(list, by_id)
    return list
end
tasks.in_order = in_order

-- The result has the waiting tasks that pass the test, in the order in which they started.
function tasks.filter(test: (Task) -> unknown): { Task }
    local list: { Task } = {}
    for _, task in core.state.tasks do
        if test(task) then
            table.insert(list, task)
        end
    end
    table.sort(list, by_id)
    return list
end

local function add_to_index(index: Index, key: unknown, task: Task)
    index[key] = index[key] or {}
    index[key][task] = true
end

local function remove_from_index(index: Index, key: unknown, task: Task)
    if index[key] then
        index[key][task] = nil
        if next(index[key]) == nil then
            index[key] = nil
        end
    end
end

local function add_to_nested(indexes: { [unknown]: Index }, outer: unknown, key: unknown, task: Task)
    indexes[outer] = indexes[outer] or {}
    add_to_index(indexes[outer], key, task)
end

local function remove_from_nested(indexes: { [unknown]: Index }, outer: unknown, key: unknown, task: Task)
    local index = indexes[outer]
    if index then
        remove_from_index(index, key, task)
        if index[key] == nil and next(index) == nil then
            indexes[outer] = nil
        end
    end
end

local function add_listener(task: Task)
    add_to_nested(listeners, task.signal, task.from or false, task)
    if task.entity then
        add_to_nested(own_listeners, task.entity, task.signal, task)
    end
end

local function path_of(task: Task): string?
    return if task.code == "tween" and task.frame then ((task.frame :: unknown) :: types.Tween).path else nil
end

-- A task is registered once it has first waited, so one that ends at once costs no entries.
local function register(task: Task, id: number)
    count += 1
    core.state.tasks[id], ids[task] = task, id
    if task.entity then
        add_to_index(owned, task.entity, task)
    end
    if task.signal then
        add_listener(task)
    end
    local path = path_of(task)
    if path then
        add_to_nested(tweening, task.entity, path, task)
    end
end
tasks.register = register

function tasks.listen(task: Task, signal: string, from: Entity?)
    task.signal, task.from = signal, from
    add_listener(task)
end

local function stop_waiting(task: Task)
    local due, awaited = task.due, task.awaited
    if due and math.abs(due) > now.tick + 2 then
        core.state.stale_due = (core.state.stale_due or 0) + 1
    end
    if task.signal then
        remove_from_nested(listeners, task.signal, task.from or false, task)
        remove_from_nested(own_listeners, task.entity, task.signal, task)
    end
    local waiters = awaited and awaited.waiters
    if waiters then
        table.remove(waiters, table.find(waiters, task))
    end
    task.due, task.signal, task.from, task.awaited = false, nil, nil, nil
end
tasks.stop_waiting = stop_waiting

-- The task goes on once the running phase is over, with `values` as the results of its wait.
local function wake(task: Task, values: Packed?)
    stop_waiting(task)
    task.values = values or { n = 0 }
    table.insert(core.state.ready, task)
end
tasks.wake = wake

-- `wait(handle)` gives these results for a task that is over.
local function outcome(handle: TaskHandle, catching: unknown): Packed
    local results: Packed = handle.results or { n = 0 }
    if not catching then
        return results
    elseif handle.error or handle.cancelled then
        return table.pack(false, handle.error or "cancelled") :: Packed
    end
    return table.pack(true, table.unpack(results, 1, results.n)) :: Packed
end
tasks.outcome = outcome

local function finish(task: Task, results: Packed?)
    local handle, path = task.handle, path_of(task)
    if path then
        remove_from_nested(tweening, task.entity, path, task)
    end
    stop_waiting(task)
    handle.done, handle.results, task.frame, task.values, task.arguments = true, results, false, nil, false
    task.body = nil
    local id = ids[task]
    if id then
        count -= 1
        core.state.tasks[id], ids[task] = nil, nil
        remove_from_index(owned, task.entity, task)
    end
    if task.is_update then
        groups.write_flag(groups.get(task.behaviour :: string), task.entity :: Entity, groups.BUSY, false)
    end
    local waiters = task.waiters
    if waiters then
        for _, waiter in waiters do
            -- Taking each out of the list by itself would move all the rest.
            waiter.awaited = nil
            wake(waiter, outcome(handle, waiter.catching))
        end
        table.clear(waiters)
    end
end
tasks.finish = finish

-- A built-in task that has something to undo when it is cancelled puts that here, under its `code`.
local on_cancel: { [string]: (Task) -> () } = {}
tasks.on_cancel = on_cancel

local function if_unawaited(task: Task?): Task?
    return if task and #(task.waiters :: { Task }) == 0 then task else nil
end

-- The task that this one waits for ends with it, unless another waits for that too.
local function cancel(first: Task?)
    local task = first
    while task and task.frame do
        local awaited, undo = task.awaited, on_cancel[task.code]
        if undo then
            undo(task)
        end
        task.handle.cancelled = true
        finish(task, nil)
        task = if_unawaited(awaited)
    end
end
tasks.cancel = cancel

function tasks.cancel_awaited(task: Task)
    local awaited = task.awaited
    stop_waiting(task)
    cancel(if_unawaited(awaited))
end

function HandleMeta.__index.cancel(handle: types.Table)
    errors.expect(getmetatable(handle) == "task", "cancel", "a colon, as in handle:cancel()", handle)
    cancel(of_handle((handle :: unknown) :: TaskHandle))
end

core.register_metatable(HandleMeta)

-- The result is how many ticks cover the seconds. The slack keeps 0.1 s at 6 ticks whichever way it was rounded.
function tasks.ticks_in(seconds: unknown, subject: string): number
    local whole = type(seconds) == "table" and rawget(seconds :: types.Table, "ticks")
    if type(whole) == "number" then
        return math.max(1, math.floor(whole))
    end
    errors.expect(type(seconds) == "number" and seconds == seconds, subject, "seconds, or ticks(n)", seconds)
    return math.max(1, math.ceil(seconds :: number / now.dt - 1e-4))
end

-- The task must have a `due`.
local function wakes_at(task: Task): number
    local due = task.due :: number
    return math.max(due, -1 - due)
end
tasks.wakes_at = wakes_at

-- The length is in ticks.
function tasks.sleep(task: Task, length: number)
    if length < 2 ^ 50 then
        local due, tick = core.state.due, now.tick + length
        due[tick] = due[tick] or {}
        table.insert(due[tick], task)
        task.due = if task.signal or task.awaited or task.held then -1 - tick else tick
    end
end

-- A task of no behaviour, such as a tween of a widget, does as the code that started it. A test never stops.
function tasks.runs_in_pause(task: Task): boolean
    if task.behaviour then
        return scripts.runs_in_pause(task.behaviour)
    end
    return task.runs_in_pause or string.find(task.code, ":test@", 1, true) ~= nil
end

-- The engine itself ends a task of this kind, such as a save that is being written.
function tasks.add_pending(id: number, code: string): Task
    local handle = tasks.new_handle(id)
    local task: Task =
        { code = code, at = 0, frame = {}, due = false, entity = false, behaviour = false, handle = handle }
    register(task, id)
    return task
end

local function add_waiting(list: { Task }, set: TaskSet?, from: Entity?)
    if set then
        for task in set do
            if not task.from or task.from == from then
                table.insert(list, task)
            end
        end
    end
end

-- A signal that is sent to an entity wakes only that entity's tasks.
function tasks.wake_listeners(signal: types.Signal)
    local name, data, to, from = signal.name, signal.data, signal.to, signal.from
    local by_sender = listeners[name]
    if not by_sender then
        return
    end
    local woken: { Task } = {}
    if to then
        add_waiting(woken, own_listeners[to] and own_listeners[to][name], from)
    else
        add_waiting(woken, by_sender[false], from)
        add_waiting(woken, from and by_sender[from], from)
    end
    table.sort(woken, by_id)
    for _, task in woken do
        wake(task, table.pack(if data == nil then true else data, from) :: Packed)
    end
end

function tasks.count(): number
    return count
end

function tasks.of(entity: Entity): { Task }
    return in_order(owned[entity])
end

function tasks.tweens_of(entity: Entity, path: string): { Task }
    return in_order(tweening[entity] and tweening[entity][path])
end

local function set_held(task: Task, held: boolean)
    if task.held and not held and task.values then
        table.insert(core.state.ready, task)
    end
    task.held, task.due = if held then true else nil, task.due and (if held then -1 - wakes_at(task) else task.due)
end
tasks.set_held = set_held

-- The entity's tasks of this behaviour, or with `false` those of none, are held or released as their owner is.
function tasks.update_held(entity: Entity, name: string | false)
    if owned[entity] then
        for _, task in in_order(owned[entity]) do
            if task.behaviour == name then
                set_held(task, groups.is_held(entity, name) or task.is_away or task.failure ~= nil)
            end
        end
    end
end

-- With no name, all of the entity's tasks end.
function tasks.cancel_owned(entity: Entity, name: string?)
    if owned[entity] then
        for _, task in in_order(owned[entity]) do
            if not name or task.behaviour == name then
                cancel(task)
            end
        end
    end
end

function tasks.import()
    owned, listeners, own_listeners, tweening, ids, count = {}, {}, {}, {}, {}, 0
    for id, task in core.state.tasks do
        register(task, id)
    end
end

return tasks
