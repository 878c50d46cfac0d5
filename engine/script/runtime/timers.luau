--!strict
-- Timers and tweens: tasks whose code is the engine's, so they are saved, paused and cancelled like any other.
local native: any, core: any, entities: any, _behaviours: any, tasks: any = ...

local now: any, methods: any = core.now, entities.methods
local FINISHED: number, WAITS_A_TICK: number, WAITS: number = tasks.FINISHED, tasks.WAITS_A_TICK, tasks.WAITS

-- The period need not be whole ticks; keeping the fraction keeps the rate true.
function tasks.next_round(frame: any): (number, any)
    frame.next = math.max(frame.next + frame.call[4], now.tick + 1)
    return WAITS, { ticks = math.ceil(frame.next - now.tick - 1e-4) }
end

-- Its arguments are the entity, a method's name or a function, whether it repeats, the period in ticks, and the call's.
function tasks.built_in.timer(frame: any, given: any): (number, any)
    if given then
        frame.call, frame.next = given, now.tick
    else
        local call = frame.call
        if type(call[2]) == "string" then
            local method = call[1][call[2]]
            if method == nil and tasks.is_a_pack_away then
                -- The method may be that pack's, and come back with it.
                return tasks.next_round(frame)
            end
            core.expect(type(method) == "function", `the timer for {call[2]}`, "a method of that name", method)
            method(call[1], table.unpack(call, 5, call.n))
        else
            call[2](table.unpack(call, 5, call.n))
        end
        if not call[3] then
            return FINISHED, nil
        end
    end
    return tasks.next_round(frame)
end

local function set_timer(name: string, repeats: boolean): any
    return function(entity: any, seconds: any, callee: any, ...: any): any
        entities.check(entity, name)
        local whole = tasks.ticks_in(seconds, name)
        local period = if type(seconds) == "number" then seconds / now.dt else whole
        if type(callee) == "function" and (select("#", ...) == 0 or select(2, native.describe_function(callee))) then
            return tasks.begin("timer", nil, entity, entity, callee, repeats, period, entity, ...)
        end
        local is_callable = type(if type(callee) == "string" then entity[callee] else callee) == "function"
        core.expect(is_callable, name, "a function, or the name of one of this entity's methods", callee)
        return tasks.begin("timer", callee, entity, entity, callee, repeats, period, ...)
    end
end
methods.after, methods.every = set_timer("after", false), set_timer("every", true)

-- Each curve eases in; the other forms are made from it.
local CURVES: { [string]: (number) -> number } = {
    quad = function(t: number): number
        return t * t
    end,
    cubic = function(t: number): number
        return t * t * t
    end,
    sine = function(t: number): number
        return 1 - math.cos(t * math.pi / 2)
    end,
    expo = function(t: number): number
        return (2 ^ (10 * t) - 1) / 1023
    end,
    back = function(t: number): number
        return t * t * (2.7 * t - 1.7)
    end,
    elastic = function(t: number): number
        return (2 ^ (10 * t) - 1) / 1023 * math.cos((1 - t) * 6.5 * math.pi)
    end,
    bounce = function(t: number): number
        return t * t * math.abs(math.cos((1 - t) * 3.5 * math.pi))
    end,
}

local EASINGS: { [string]: (number) -> number } = {
    linear = function(t: number): number
        return t
    end,
}
for name, curve in CURVES do
    EASINGS[`{name}_in`] = curve
    EASINGS[`{name}_out`] = function(t: number): number
        return 1 - curve(1 - t)
    end
    EASINGS[`{name}_in_out`] = function(t: number): number
        return if t < 0.5 then curve(2 * t) / 2 else 1 - curve(2 - 2 * t) / 2
    end
end

-- The table that holds the last key of a path such as "light.brightness", and that key.
local function holder_of(entity: any, path: string): (any, string)
    local keys, holder = string.split(path, "."), entity
    for index = 1, #keys - 1 do
        holder = holder[keys[index]]
        core.expect(type(holder) == "table", `tween: {path}`, `a table at {keys[index]}`, holder)
    end
    return holder, keys[#keys]
end

function tasks.built_in.tween(frame: any, given: any): (number, any)
    if given then
        frame.entity, frame.path, frame.from, frame.to, frame.length, frame.easing = table.unpack(given, 1, 6)
        frame.ticks = 0
        return WAITS_A_TICK, nil
    end
    frame.ticks += 1
    local holder, key = holder_of(frame.entity, frame.path)
    if frame.ticks >= frame.length then
        holder[key] = frame.to
        return FINISHED, nil
    end
    holder[key] = frame.from + (frame.to - frame.from) * EASINGS[frame.easing](frame.ticks / frame.length)
    return WAITS_A_TICK, nil
end

function methods.tween(entity: any, path: string, to: any, seconds: any, easing: string?): any
    entities.check(entity, "tween")
    core.expect(type(path) == "string", "tween", 'a path such as "position" or "light.brightness"', path)
    local holder, key = holder_of(entity, path)
    local from, length = holder[key], tasks.ticks_in(seconds, "tween")
    core.expect(type(from) == "number" or type(from) == "vector", `tween: {path}`, "a number or a vector", from)
    local goal = if type(from) == "vector" and type(to) == "string" then native.color(to) else to
    core.expect(type(goal) == type(from) and goal == goal, `tween: {path}`, `a {type(from)} to go to`, to)
    if not EASINGS[easing or "linear"] then
        core.expect(false, "tween", `one of {table.concat(core.sorted_keys(EASINGS), ", ")}`, easing)
    end
    -- Two tweens of one value would fight, so the newer wins.
    for _, task in tasks.of(entity) do
        if task.code == "tween" and task.frame and (task.frame :: any).path == path then
            tasks.cancel(task)
        end
    end
    return tasks.begin("tween", nil, entity, entity, path, from, goal, length, easing or "linear")
end

-- Ends the entity's running calls of a method, and its timers for it.
function methods.cancel(entity: any, method: string)
    entities.check(entity, "cancel")
    core.expect(type(method) == "string", "cancel", "the name of a method", method)
    for _, task in tasks.of(entity) do
        local name = task.frame
            and (if task.code == "timer" then task.frame.call[2] else string.match(task.code :: any, "[^:.]*$"))
        if name == method then
            tasks.cancel(task)
        end
    end
end

function methods.restart(entity: any, method: string, ...: any): any
    methods.cancel(entity, method)
    core.expect(type(entity[method]) == "function", "restart", "the name of one of this entity's methods", method)
    return native.call_unyielding(entity[method], entity, ...)
end

return {}
