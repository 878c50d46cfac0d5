--!strict
-- The loops that call behaviours. Each goes over a whole group under one guard, and goes on after an entity that
-- fails, so Lua is entered once a behaviour and phase, however many entities there are.
local native: any, core: any, entities: any, behaviours: any, failures: any = ...

local calls: any = {}
local group_of: any, callback_of: any, set_flag: any = behaviours.group, behaviours.callback, behaviours.set_flag
local now: any, classes: any = core.now, entities.classes
local NEW: number, HELD: number = core.NEW, core.HELD

-- Reports a fault and counts it against the behaviour on that entity. `stopping` deals with one over a limit.
function calls.stop(group: any, entity: any, fault: any)
    if fault.limit then
        calls.stop_at_limit(group or nil, fault)
        return
    end
    local faults = core.basis.faults
    if native.report(fault, group and group.name, entity or nil) and #faults < 100 then
        fault.behaviour = group and group.name
        table.insert(faults, fault)
    end
    if group and entity then
        failures.count(group, entity, fault)
    end
end

-- Calls `loop(group, from, last, ...)` until it has been through all the members, going on after each that fails.
local function each(group: any, loop: any, ...: any)
    local from, last = 1, #group.members
    while from <= last do
        now.entity, now.task = false, false
        local fault = core.guard(group, loop, group, from, last, ...)
        if not fault then
            return
        end
        local entity = now.entity
        calls.stop(group, entity, fault)
        from = if not entity or (fault.limit and fault.cause ~= "entity") then last + 1 else now.slot + 1
    end
end

local function update_loop(group: any, from: number, last: number, update: any, dt: number)
    local running, context = group.running, now
    for slot = from, last do
        local entity = running[slot]
        if entity then
            context.entity, context.slot = entity, slot
            update(entity, dt)
        end
    end
end

local function call_loop(group: any, from: number, last: number, callback: any, a: any, b: any, c: any)
    local members, flags = group.members, group.flags
    for slot = from, last do
        local entity = members[slot]
        if entity and not bit32.btest(flags[entity] or 0, HELD) then
            now.entity, now.slot = entity, slot
            callback(entity, a, b, c)
        end
    end
end

function calls.update(in_pause: boolean)
    for _, group in behaviours.ordered() do
        local update = callback_of(group.name, "update")
        if update and not group.limit and (not in_pause or behaviours.runs_in_pause(group.name)) then
            now.update = update
            each(group, update_loop, update, now.dt)
            now.update = false
        end
    end
end

-- Returns whether any behaviour has one.
function calls.late_update(in_pause: boolean): boolean
    local has_any = false
    for _, group in behaviours.ordered() do
        local callback = callback_of(group.name, "late_update")
        has_any = has_any or callback ~= nil
        if callback and not group.limit and (not in_pause or behaviours.runs_in_pause(group.name)) then
            each(group, call_loop, callback, now.dt)
        end
    end
    return has_any
end

-- Calls a callback on every entity, or only for the behaviours in the set `only`.
function calls.broadcast(name: string, only: any, a: any, b: any, c: any)
    for _, group in behaviours.ordered() do
        local callback = callback_of(group.name, name)
        if callback and (not only or only[group.name]) then
            each(group, call_loop, callback, a, b, c)
        end
    end
end

-- Returns its fault, if it fails.
local function call_one(group: any, entity: any, callback: any, ...: any): any
    now.entity, now.task = entity, false
    local fault = core.guard(group, callback, entity, ...)
    if fault then
        calls.stop(group, entity, fault)
    end
    return fault
end

-- Calls a callback on each behaviour of one entity.
function calls.call(entity: any, name: string, ...: any)
    for _, behaviour in (classes[entity] or entities.NO_CLASS).called do
        local group, callback = group_of(behaviour), callback_of(behaviour, name)
        if callback and group.slots[entity] and not bit32.btest(group.flags[entity] or 0, HELD) then
            call_one(group, entity, callback, ...)
        end
    end
end

-- Starts what was attached since the last call. Returns whether there was any.
function calls.start_new(): boolean
    local starting = core.state.starting
    if #starting == 0 then
        return false
    end
    core.state.starting = {}
    for _, pair in starting do
        local entity, group, start = pair[1], group_of(pair[2]), callback_of(pair[2], "start")
        if behaviours.module(pair[2]) and bit32.band(group.flags[entity] or 0, HELD) == NEW then
            local fault = start and call_one(group, entity, start)
            -- One that went over a limit has not happened, and runs again when the behaviour does.
            if not (fault and fault.limit) then
                set_flag(group, entity, NEW, false)
            end
            if fault and not fault.limit then
                failures.note_start(group, entity, fault)
            end
        end
    end
    return true
end

return calls
