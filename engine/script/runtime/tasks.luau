--!strict
-- Starts, parks and ends tasks; `waking` runs those whose time has come. A waiting task is this table, and nothing else:
--   code       which function: "pack:file:name", or a built-in such as "timer"
--   frame      its thread, or a built-in's table; false once it is over
--   at         0 until it has first waited
--   entity, behaviour   its owner
--   handle     what its caller got: { id, done, cancelled, results, error }
--   body, arguments     for starting it over
--   due        the tick at which it wakes, or false; -1 less the tick if waking takes more than calling it
-- and, as they apply: signal and from, awaited, waiters, values (to wake with), held, is_away, is_update,
-- runs_in_pause, failure (the code that it failed in), pack (the mod that started it, if its owner is another).
local native: any, core: any, entities: any, behaviours: any = ...

local tasks: any = {}
local now: any, classes: any = core.now, entities.classes

local MAX_TASKS = 1_000_000
-- A mod may have one for each entity, and this many more. They are counted once in so many starts.
local MAX_MOD_TASKS, STARTS_A_COUNT = 20_000, 4096

-- What running a task gives first, as in `vm/tasks.rs`. Its error, its packed results or its wait's arguments follow.
local FAILED, FINISHED, WAITS_A_TICK = -1, 0, 1
tasks.FINISHED, tasks.WAITS_A_TICK, tasks.WAITS = FINISHED, WAITS_A_TICK, 2
local resume: any = native.resume_task

-- The engine's own tasks by name. Each takes its table and, the first time, its packed arguments.
local built_in: any = {}
tasks.built_in = built_in
-- Worked out from the state: the tasks of each entity, and those that wait for each signal.
local owned: any, listeners: any, count = {}, {}, 0

local Handle: any = core.tag("task", { __index = {} })

function Handle.__tostring(handle: any): string
    return `task {handle.id}`
end

function tasks.new_handle(id: number): any
    return setmetatable({ id = id, done = false }, Handle)
end

-- Gives a task's handle back, and nothing for any other value.
function tasks.only_handle(value: any): ...any
    if type(value) == "table" and getmetatable(value) == "task" then
        return value
    end
    return
end

local function by_id(a: any, b: any): boolean
    return a.handle.id < b.handle.id
end

local function in_order(set: any): { any }
    local list = {}
    for task in set or {} do
        table.insert(list, task)
    end
    table.sort(list, by_id)
    return list
end

local function enter(index: any, key: any, task: any)
    index[key] = index[key] or {}
    index[key][task] = true
end

local function strike(index: any, key: any, task: any)
    if index[key] then
        index[key][task] = nil
        if next(index[key]) == nil then
            index[key] = nil
        end
    end
end

local function list(task: any)
    count += 1
    core.state.tasks[task.handle.id] = task
    if task.entity then
        enter(owned, task.entity, task)
    end
    if task.signal then
        enter(listeners, task.signal, task)
    end
end

local function stop_waiting(task: any)
    if task.due and math.abs(task.due) > now.tick + 2 then
        core.state.stale_due = (core.state.stale_due or 0) + 1
    end
    if task.signal then
        strike(listeners, task.signal, task)
    end
    local waiters = task.awaited and task.awaited.waiters
    if waiters then
        table.remove(waiters, table.find(waiters, task))
    end
    task.due, task.signal, task.from, task.awaited = false, nil, nil, nil
end

-- Has a task go on, with `values` as the results of its wait, once the running phase is over.
local function wake(task: any, values: any)
    stop_waiting(task)
    task.values = values or { n = 0 }
    table.insert(core.state.ready, task)
end

-- What `wait(handle)` gives for a task that is over.
local function outcome(handle: any, catching: boolean?): any
    local results = handle.results or { n = 0 }
    if not catching then
        return results
    elseif handle.error or handle.cancelled then
        return table.pack(false, handle.error or "cancelled")
    end
    return table.pack(true, table.unpack(results, 1, results.n))
end

local function finish(task: any, results: any)
    local handle = task.handle
    stop_waiting(task)
    handle.done, handle.results, task.frame, task.values, task.arguments = true, results, false, nil, false
    task.body = nil
    if core.state.tasks[handle.id] then
        count -= 1
        core.state.tasks[handle.id] = nil
        strike(owned, task.entity, task)
    end
    if task.is_update then
        behaviours.set_flag(behaviours.group(task.behaviour), task.entity, core.BUSY, false)
    end
    while task.waiters and task.waiters[1] do
        wake(task.waiters[1], outcome(handle, task.waiters[1].catching))
    end
end
tasks.finish = finish

-- Ends a task, and with it the one that it waits for, unless another waits for that too.
local function cancel(first: any)
    local task = first
    while task and task.frame do
        local awaited = task.awaited
        task.handle.cancelled = true
        finish(task, nil)
        task = awaited and #awaited.waiters == 0 and awaited
    end
end
tasks.cancel = cancel

function tasks.cancel_awaited(task: any)
    local awaited = task.awaited
    stop_waiting(task)
    cancel(awaited and #awaited.waiters == 0 and awaited)
end

function Handle.__index.cancel(handle: any)
    core.expect(getmetatable(handle) == "task", "cancel", "a colon, as in handle:cancel()", handle)
    cancel(core.state.tasks[rawget(handle, "id")])
end

-- How many ticks cover this many seconds. The slack keeps 0.1 s at 6 ticks whichever way it was rounded.
function tasks.ticks_in(seconds: any, what: string): number
    if type(seconds) == "table" and type(rawget(seconds, "ticks")) == "number" then
        return math.max(1, math.floor(rawget(seconds, "ticks") :: any))
    end
    core.expect(type(seconds) == "number" and seconds == seconds, what, "seconds, or ticks(n)", seconds)
    return math.max(1, math.ceil(seconds / now.dt - 1e-4))
end

local function wakes_at(task: any): number
    return math.max(task.due, -1 - task.due)
end

local function sleep(task: any, length: number)
    if length < 2 ^ 50 then
        local due, tick = core.state.due, now.tick + length
        due[tick] = due[tick] or {}
        table.insert(due[tick], task)
        task.due = if task.signal or task.awaited or task.held then -1 - tick else tick
    end
end

local function check_options(options: any)
    core.expect(type(options) == "table" and not getmetatable(options), "wait", "a table of options second", options)
    for key, value in next, options do
        core.expect(key == "from" or key == "timeout" or key == "catch", "wait", "from, timeout or catch", key)
        core.expect(key ~= "from" or entities.ids[value], "wait: from", "an entity", value)
    end
end

-- Parks a task on what its wait named. Returns the wait's results instead if that is over already.
local function park(task: any, what: any, options: any): any
    if options ~= nil then
        check_options(options)
    end
    local timeout = options and options.timeout and tasks.ticks_in(options.timeout, "wait: timeout")
    if type(what) == "string" then
        task.signal, task.from = what, options and options.from
        enter(listeners, what, task)
    elseif type(what) == "table" and getmetatable(what) == "task" then
        local awaited, catching = core.state.tasks[what.id], options and options.catch
        if not awaited then
            if what.error and not catching then
                error(what.error, 0)
            end
            return outcome(what, catching)
        end
        local link = awaited
        while link do
            core.expect(link ~= task, "wait", "a task that is not waiting for this one", what)
            link = link.awaited
        end
        task.awaited, task.catching, awaited.waiters = awaited, catching or nil, awaited.waiters or {}
        table.insert(awaited.waiters, task)
    elseif type(what) == "number" or (type(what) == "table" and rawget(what, "ticks")) then
        timeout = tasks.ticks_in(what, "wait")
    else
        core.fail("wait: expected seconds, ticks(n), a signal's name or a task, got %s", core.describe(what))
    end
    if timeout then
        sleep(task, timeout)
    end
    return nil
end

-- Runs a task to its next wait. `values` are the packed results of its last.
local function advance(task: any, values: any): (number, any, any)
    local frame, is_first = task.frame, task.at == 0
    if type(frame) == "table" then
        return built_in[task.code](frame, is_first and task.arguments)
    end
    local given = if is_first then task.arguments else values
    now.entering = is_first
    local step, what, options = resume(frame, table.unpack(given, 1, given.n))
    now.entering = false
    return step, what, options
end

-- Acts on what running a task gave, until it is parked or over. Returns whether it failed, and its error.
local function settle(task: any, step: number, what: any, options: any): (boolean, any)
    while task.frame and step ~= FAILED do
        if step == FINISHED then
            finish(task, what)
            break
        end
        task.at = 1
        if step == WAITS_A_TICK then
            sleep(task, 1)
            break
        end
        local is_valid, results = pcall(park, task, what, options)
        if not is_valid and type(task.frame) ~= "thread" then
            return true, results
        elseif not is_valid then
            step, what, options = native.throw_in_task(task.frame, results)
        elseif results then
            step, what, options = advance(task, results)
        else
            break
        end
        now.values = step == FAILED and (is_valid and results or { n = 0 })
    end
    return step == FAILED, what
end

-- A task that belongs to no behaviour, such as a tween of a widget, does as its starter does. A test never stops.
local function runs_in_pause(task: any): boolean
    if task.behaviour then
        return behaviours.runs_in_pause(task.behaviour)
    end
    return task.runs_in_pause or string.find(task.code, ":test@", 1, true) ~= nil
end

-- Which of a class's behaviours has this method: the one that has it under `name`, or is called `script`, or has it.
local function owner_of(class: any, method: any, name: any, script: string?): string?
    local member, index = entities.member_of(class, name)
    if index and (method == nil or rawequal(member, method)) then
        return class.called[index]
    elseif script and table.find(class.names, script) then
        return script
    end
    for place, module in if method then class.modules else {} do
        for _, value in next, module or {} do
            if rawequal(value, method) then
                return class.called[place]
            end
        end
    end
    return nil
end

-- The script and the last word of each task's name.
local parts: { [string]: { string } } = {}

local function check_share()
    local pack = native.payer()
    if not pack then
        return
    end
    local is_own: any, has_one: any, spare = behaviours.of_mod(pack), {}, 0
    for _, task: any in core.state.tasks do
        if is_own[task.behaviour] or task.pack == pack then
            spare, has_one[task.entity] = spare + (if has_one[task.entity] then 1 else 0), true
        end
    end
    if spare > MAX_MOD_TASKS then
        native.condemn("tasks", `too many tasks and timers: a mod may have one an entity, and {MAX_MOD_TASKS} more`)
    end
end

-- Runs a task to its first wait. If it fails before then, it fails in its caller like any function, and is forgotten.
-- `body` is its function, or for a built-in the name of the method that it is for.
function tasks.begin(code: string, body: any, self: any, ...: any): any
    if not native.is_playing() then
        core.fail("a task cannot start while its file loads; call it from `start`")
    elseif count >= MAX_TASKS then
        core.fail("at most %d tasks and timers can wait at once", MAX_TASKS)
    elseif count > MAX_MOD_TASKS and (core.state.last_task + 1) % STARTS_A_COUNT == 0 then
        check_share()
    end
    parts[code] = parts[code] or { (string.match :: any)(code, "^[^:]*:([^:]*):.-([^:.]*)$") }
    local caller, is_script, script, name = now.task, not built_in[code], parts[code][1], parts[code][2]
    local entity = if caller then caller.entity else now.entity
    local behaviour = if caller then caller.behaviour else now.group and now.group.name
    -- A plain `update` can call the waiting one that it wraps.
    local is_update = now.update
        and not caller
        and (body == now.update or (name == "update" and rawequal(self, entity)))
    if not is_update and self ~= nil and entities.ids[self] then
        local class = classes[self] or entities.NO_CLASS
        local owner = if is_script then owner_of(class, body, name, script) else owner_of(class, nil, body)
        entity, behaviour = self, owner or (self == entity and behaviour)
    end
    core.state.last_task += 1
    local handle = tasks.new_handle(core.state.last_task)
    local task: any = {
        code = code,
        at = 0,
        frame = if is_script then native.new_task(body) else {},
        due = false,
        entity = entity or false,
        behaviour = behaviour or false,
        handle = handle,
        arguments = table.pack(...),
    }
    task.body = if is_script then body else nil
    if now.group and now.group.name ~= behaviour then
        task.pack = native.mod_of((now.group :: any).account)
    end
    if not behaviour then
        local group = now.group and now.group.name
        task.runs_in_pause = (if caller then runs_in_pause(caller) else behaviours.runs_in_pause(group)) or nil
    end
    now.task = task
    local has_failed, problem = settle(task, advance(task, nil))
    now.task, now.values = caller, false
    if has_failed then
        error(problem, 0)
    elseif task.frame then
        list(task)
        local group = behaviours.group(task.behaviour or nil)
        if entity and not (classes[entity] and (not group or group.slots[entity])) then
            cancel(task)
        elseif group and behaviours.is_held(entity, group.name) then
            tasks.set_held(task, true)
        end
        if is_update and task.frame then
            task.is_update = true
            behaviours.set_flag(group, entity, core.BUSY, true)
        end
    end
    return handle
end

-- Every function that waits calls this first. It gives the task's handle, or nothing on the task's own thread.
function tasks.start(code: string, self: any, ...: any): any
    if now.entering then
        now.entering = false
        return nil
    end
    return tasks.begin(code, debug.info(2, "f"), self, ...)
end

-- Lists a task that the engine itself ends, such as a save being written.
function tasks.pending(id: number, code: string): any
    local handle = tasks.new_handle(id)
    local task = { code = code, at = 0, frame = {}, due = false, entity = false, behaviour = false, handle = handle }
    list(task)
    return task
end

-- Wakes the tasks that wait for a signal. One sent to an entity reaches only that entity's tasks.
function tasks.hear(name: string, data: any, to: any, from: any)
    if listeners[name] then
        for _, task in in_order(if to then owned[to] else listeners[name]) do
            if task.signal == name and (not task.from or task.from == from) then
                wake(task, table.pack(if data == nil then true else data, from))
            end
        end
    end
end

function tasks.count(): number
    return count
end

function tasks.of(entity: any): { any }
    return in_order(owned[entity])
end

local function set_held(task: any, held: boolean)
    if task.held and not held and task.values then
        table.insert(core.state.ready, task)
    end
    task.held, task.due = if held then true else nil, task.due and (if held then -1 - wakes_at(task) else task.due)
end

function behaviours.on_hold(entity: any, name: string)
    for _, task in if owned[entity] then in_order(owned[entity]) else {} do
        if task.behaviour == name then
            set_held(task, behaviours.is_held(entity, name) or task.is_away or task.failure ~= nil)
        end
    end
end

function behaviours.on_detach(entity: any, name: string?)
    for _, task in if owned[entity] then in_order(owned[entity]) else {} do
        if not name or task.behaviour == name then
            cancel(task)
        end
    end
end

function tasks.import()
    owned, listeners, count, parts = {}, {}, 0, {}
    for _, task in core.state.tasks do
        list(task)
    end
end

tasks.wake, tasks.set_held, tasks.advance, tasks.settle, tasks.sleep = wake, set_held, advance, settle, sleep
tasks.stop_waiting, tasks.wakes_at, tasks.runs_in_pause, tasks.in_order =
    stop_waiting, wakes_at, runs_in_pause, in_order

return tasks
