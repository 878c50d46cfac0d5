--!strict
-- These loops call the behaviours. Each goes over a whole group under one guard, and goes on after an entity that
-- fails, so Lua is entered once for each behaviour and phase, however many entities there are.
local arrivals = require("./arrivals")
local core = require("./core")
local entities = require("./entities")
local failures = require("./failures")
local groups = require("./groups")
local native = require("./native")
local scripts = require("./scripts")
local types = require("./types")

type Entity = types.Entity
type Function = types.Function
type Group = types.Group

local group_of, callback_of = groups.get, scripts.callback
local now, classes, NEW, HELD = core.now, entities.classes, groups.NEW, groups.HELD

local calls = {}

-- The loop is called until it has been through all the members, and goes on after each that fails.
local function each<A...>(group: Group, loop: (Group, number, number, A...) -> (), ...: A...)
    local from, last = 1, #group.members
    while from <= last do
        now.entity, now.task = false, false
        local err = core.guard(group, loop, group, from, last, ...)
        if not err then
            return
        end
        local entity = now.entity :: Entity | false
        failures.handle(group, entity, err)
        from = if not entity or (err.limit and err.cause ~= "entity") then last + 1 else now.slot :: number + 1
    end
end

local function update_loop(group: Group, from: number, last: number, update: Function, dt: number)
    local running, context = group.running, now
    for slot = from, last do
        local entity = running[slot]
        if entity then
            context.entity, context.slot = entity, slot
            update(entity, dt)
        end
    end
end

local function crowd_loop(group: Group, from: number, last: number, update: Function, dt: number)
    while from <= last do
        local first, final = native.update_compiled(update, group.running, from, last, dt)
        update_loop(group, first, final, update, dt)
        from = final + 1
    end
end

local function call_loop(
    group: Group,
    from: number,
    last: number,
    callback: Function,
    a: unknown,
    b: unknown,
    c: unknown
)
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
    for _, group in groups.ordered() do
        local update = callback_of(group.name, "update")
        if update and not group.limit and (not in_pause or scripts.runs_in_pause(group.name)) then
            now.update = update
            each(group, if #group.members < core.CROWD then update_loop else crowd_loop, update, now.dt)
            now.update = false
        end
    end
end

-- The result says whether any behaviour has a `late_update`.
function calls.late_update(in_pause: boolean): boolean
    local has_any = false
    for _, group in groups.ordered() do
        local callback = callback_of(group.name, "late_update")
        has_any = has_any or callback ~= nil
        if callback and not group.limit and (not in_pause or scripts.runs_in_pause(group.name)) then
            each(group, call_loop, callback, now.dt, nil, nil)
        end
    end
    return has_any
end

-- The callback is called on every entity, for all behaviours or for those in `only`.
function calls.broadcast(name: string, only: types.Set<string>?, a: unknown, b: unknown, c: unknown)
    for _, group in groups.ordered() do
        local callback = callback_of(group.name, name)
        if callback and (not only or only[group.name]) then
            each(group, call_loop, callback, a, b, c)
        end
    end
end

local function call_one(group: Group, entity: Entity, callback: Function, ...: unknown): types.ScriptError?
    now.entity, now.task = entity, false
    local err = core.guard(group, callback, entity, ...)
    if err then
        failures.handle(group, entity, err)
    end
    return err
end

-- The callback is called for each behaviour of one entity.
function calls.call(entity: Entity, name: string, ...: unknown)
    for _, behaviour in (classes[entity] or entities.NO_CLASS).called do
        local group, callback = group_of(behaviour), callback_of(behaviour, name)
        if callback and group.slots[entity] and not bit32.btest(group.flags[entity] or 0, HELD) then
            call_one(group, entity, callback, ...)
        end
    end
end

-- The behaviours that were attached since the last call start. The result says whether there were any.
function calls.start_new(): boolean
    local starting = core.state.starting
    if #starting == 0 then
        return false
    end
    core.state.starting = {}
    for _, pending in starting do
        local entity, name = pending[1] :: Entity, pending[2] :: string
        local group, start = group_of(name), callback_of(name, "start")
        if scripts.module(name) and bit32.band(group.flags[entity] or 0, HELD) == NEW then
            local err = start and call_one(group, entity, start)
            -- A start that went over a limit has not happened, and runs again when the behaviour does.
            if not (err and err.limit) then
                groups.write_flag(group, entity, NEW, false)
            end
            if err and not err.limit then
                failures.record_start(group, entity, err)
            end
        end
    end
    return true
end

-- The behaviours with a hook hear of the entities that arrived since the last call. The result says whether any did.
function calls.announce_arrivals(): boolean
    local arrived = core.state.arrived
    if not arrived then
        return false
    end
    core.state.arrived = nil
    local listening: { Group } = {}
    for _, group in groups.ordered() do
        if callback_of(group.name, "on_entity_spawned") then
            table.insert(listening, group)
        end
    end
    for _, entity in arrived do
        if classes[entity] and groups.is_out_of_play(entity) then
            arrivals.put_off(entity)
            continue
        end
        for _, group in listening do
            local callback = callback_of(group.name, "on_entity_spawned")
            if callback and classes[entity] then
                each(group, call_loop, callback, entity, nil, nil)
            end
        end
    end
    return true
end

return calls
