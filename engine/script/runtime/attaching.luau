--!strict
-- Scripts attach, detach and pause an entity's behaviours with these methods.
local behaviours = require("./behaviours")
local core = require("./core")
local entities = require("./entities")
local errors = require("./errors")
local groups = require("./groups")
local native = require("./native")
local scripts = require("./scripts")
local types = require("./types")

type Entity = types.Entity

local now = core.now

local attaching = {}

-- The result is the group of one of the entity's behaviours or, with no name, of the one that is running.
local function own_group(entity: Entity, name: string?, method: string): types.Group?
    entities.check(entity, method)
    local task = now.task
    local running = if task then groups.named(task.behaviour) else now.group
    local group = if name then groups.named(native.behaviour_name(name)) else running
    errors.expect(name or (group and group.slots[entity]), method, "the name of a behaviour", name)
    return if group and group.slots[entity] then group else nil
end

function attaching.attach(entity: Entity, name: string, fields: types.Table?)
    entities.check(entity, "attach")
    local known = native.behaviour_name(name)
    local given: types.Table = fields or {}
    errors.expect(type(given) == "table", "attach", "a table of fields", given)
    for key in next, given do
        if not scripts.has_field(known, key) then
            errors.raise(`attach: {known} has no field {errors.describe(key)}`)
        end
    end
    behaviours.attach(entity, known, given)
end

function attaching.detach(entity: Entity, name: string?)
    local group = own_group(entity, name, "detach")
    if group then
        behaviours.detach(entity, group.name)
    end
end

function attaching.pause(entity: Entity, name: string?)
    local group = own_group(entity, name, "pause")
    if group then
        behaviours.set_flag(group, entity, groups.PAUSED, true)
    end
end

function attaching.resume(entity: Entity, name: string?)
    local group = own_group(entity, name, "resume")
    if group then
        behaviours.set_flag(group, entity, groups.PAUSED, false)
    end
end

function attaching.has_behaviour(entity: Entity, name: string): boolean
    errors.expect(type(name) == "string", "has_behaviour", "a script's name", name)
    return table.find((entities.classes[entity] or entities.NO_CLASS).names, string.lower(name)) ~= nil
end

return attaching
