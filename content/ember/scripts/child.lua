--!strict
-- As `entity:find`, for a part of a prefab that must be there.
return function(entity: Entity, name: string): Entity
    return entity:find(name) or error(`{entity} has no "{name}" below it`, 2)
end
