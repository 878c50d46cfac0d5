--!strict
-- This keeps the new entities that `on_entity_spawned` has yet to be called for.
local core = require("./core")
local types = require("./types")

type Entity = types.Entity

local arrivals = {}

function arrivals.add(entity: Entity)
    local arrived: { Entity } = core.state.arrived or {}
    core.state.arrived = arrived
    table.insert(arrived, entity)
end

-- The entity is out of play, as in a scene that is still loading, and waits until it comes in.
function arrivals.put_off(entity: Entity)
    local unseen: types.Set<Entity> = core.state.unseen or {}
    core.state.unseen, unseen[entity] = unseen, true
end

-- The entity has come into play or, if `is_gone`, never will.
function arrivals.release(entity: Entity, is_gone: boolean)
    local unseen = core.state.unseen
    if unseen and unseen[entity] then
        unseen[entity] = nil
        if not is_gone then
            arrivals.add(entity)
        end
    end
end

function arrivals.end_tick()
    local unseen = core.state.unseen
    if unseen and next(unseen) == nil then
        core.state.unseen = nil
    end
end

return arrivals
