--!strict
-- The methods by which scripts attach, detach and pause an entity's behaviours.
local native: any, core: any, entities: any, behaviours: any = ...

local now: any, methods: any = core.now, entities.methods

-- The group of one of the entity's behaviours; with no name, of the one that is running.
local function own_group(entity: any, name: string?, method: string): any
    entities.check(entity, method)
    local running: any = if now.task then behaviours.group((now.task :: any).behaviour) else now.group
    local group: any = if name then behaviours.group(native.behaviour(name)) else running
    core.expect(name or (group and group.slots[entity]), method, "the name of a behaviour", name)
    return group and group.slots[entity] and group
end

function methods.attach(entity: any, name: string, given: any?)
    entities.check(entity, "attach")
    local known = native.behaviour(name)
    core.expect(type(given or {}) == "table", "attach", "a table of fields", given)
    for key in next, (given or {}) :: any do
        if not behaviours.has_field(known, key) then
            core.fail("attach: %s has no field %s", known, core.describe(key))
        end
    end
    behaviours.attach(entity, known, given or {})
end

function methods.detach(entity: any, name: string?)
    local group = own_group(entity, name, "detach")
    if group then
        behaviours.detach(entity, group.name)
    end
end

function methods.pause(entity: any, name: string?)
    local group = own_group(entity, name, "pause")
    if group then
        behaviours.set_flag(group, entity, core.PAUSED, true)
    end
end

function methods.resume(entity: any, name: string?)
    local group = own_group(entity, name, "resume")
    if group then
        behaviours.set_flag(group, entity, core.PAUSED, false)
    end
end

function methods.has_behaviour(entity: any, name: string): boolean
    core.expect(type(name) == "string", "has_behaviour", "a script's name", name)
    return table.find((entities.classes[entity] or entities.NO_CLASS).names, string.lower(name)) ~= nil
end

return {}
