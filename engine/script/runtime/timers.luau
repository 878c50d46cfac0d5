--!strict
-- A timer is a task whose code is the engine's, so it is saved, paused and cancelled like any other.
local core = require("./core")
local entities = require("./entities")
local errors = require("./errors")
local native = require("./native")
local running = require("./running")
local starting = require("./starting")
local tasks = require("./tasks")
local types = require("./types")

type Entity = types.Entity
type Function = types.Function
type Timer = types.Timer

local now, FINISHED, WAITS = core.now, tasks.FINISHED, tasks.WAITS

-- `persist` sets the flag while the state has a pack that is not loaded.
local timers = { is_a_pack_missing = false }

-- These are the places in `Timer.call`.
local ENTITY, CALLEE, REPEATS, PERIOD, FIRST_ARGUMENT = 1, 2, 3, 4, 5

-- The result is nil for a task that is no timer, or is over.
function timers.of(task: types.Task): Timer?
    return if task.code == "timer" and task.frame then (task.frame :: unknown) :: Timer else nil
end

function timers.repeats(timer: Timer): boolean
    return timer.call[REPEATS] :: boolean
end

-- The period need not be whole ticks, and keeping the fraction keeps the rate true.
local function schedule(timer: Timer): (number, unknown, unknown)
    timer.next = math.max(timer.next + timer.call[PERIOD] :: number, now.tick + 1)
    return WAITS, { ticks = math.ceil(timer.next - now.tick - 1e-4) }, nil
end
timers.schedule = schedule

function running.built_in.timer(frame: types.Table, arguments: (types.Packed | false)?): (number, unknown, unknown)
    local timer = (frame :: unknown) :: Timer
    if arguments then
        timer.call, timer.next = arguments, now.tick
        return schedule(timer)
    end
    local call = timer.call
    local callee = call[CALLEE]
    if type(callee) == "string" then
        local method = (call[ENTITY] :: Entity)[callee] :: Function
        if method == nil and timers.is_a_pack_missing then
            -- The method may be that pack's, and come back with it.
            return schedule(timer)
        end
        errors.expect(type(method) == "function", `the timer for {callee}`, "a method of that name", method)
        method(call[ENTITY], table.unpack(call, FIRST_ARGUMENT, call.n))
    else
        (callee :: Function)(table.unpack(call, FIRST_ARGUMENT, call.n))
    end
    if not call[REPEATS] then
        return FINISHED, nil, nil
    end
    return schedule(timer)
end

local function timer_method(name: string, repeats: boolean): (Entity, unknown, unknown, ...unknown) -> types.TaskHandle
    return function(entity: Entity, seconds: unknown, callee: unknown, ...: unknown): types.TaskHandle
        entities.check(entity, name)
        local whole = tasks.ticks_in(seconds, name)
        local period = if type(seconds) == "number" then seconds / now.dt else whole
        if type(callee) == "function" and (select("#", ...) == 0 or select(2, native.describe_function(callee))) then
            return starting.begin("timer", nil, entity, entity, callee, repeats, period, entity, ...)
        end
        local is_callable = type(if type(callee) == "string" then entity[callee] else callee) == "function"
        errors.expect(is_callable, name, "a function, or the name of one of this entity's methods", callee)
        return starting.begin("timer", callee, entity, entity, callee, repeats, period, ...)
    end
end
timers.after = timer_method("after", false)
timers.every = timer_method("every", true)

-- The entity's running calls of the method end, and so do its timers for it.
function timers.cancel(entity: Entity, method: string)
    entities.check(entity, "cancel")
    errors.expect(type(method) == "string", "cancel", "the name of a method", method)
    for _, task in tasks.of(entity) do
        local timer = timers.of(task)
        if task.frame and (if timer then timer.call[CALLEE] else string.match(task.code, "[^:.]*$")) == method then
            tasks.cancel(task)
        end
    end
end

function timers.restart(entity: Entity, method: string, ...: unknown): ...unknown
    timers.cancel(entity, method)
    errors.expect(type(entity[method]) == "function", "restart", "the name of one of this entity's methods", method)
    return native.call_unyielding(entity[method], entity, ...)
end

return timers
