--!strict
-- Distances and directions over the ground.
local space = {}

function space.flat(way: vector): vector
    return vector.create(way.x, 0, way.z)
end

function space.distance(from: vector, to: vector): number
    return vector.magnitude(space.flat(to - from))
end

-- North, if the two are in one place.
function space.direction(from: vector, to: vector): vector
    local way = space.flat(to - from)
    return if vector.magnitude(way) > 0.001 then vector.normalize(way) else vector.create(0, 0, -1)
end

-- The direction that is so many degrees to the left of north.
function space.heading(yaw: number): vector
    return vector.create(-math.sin(math.rad(yaw)), 0, -math.cos(math.rad(yaw)))
end

function space.yaw(way: vector): number
    return math.deg(math.atan2(-way.x, -way.z))
end

function space.face(entity: Entity, point: vector)
    entity.world_rotation = vector.create(0, space.yaw(space.direction(entity.world_position, point)), 0)
end

function space.nearest(entities: { Entity }, point: vector, within: number): Entity?
    local nearest: Entity? = nil
    for _, entity in entities do
        local distance = space.distance(point, entity.world_position)
        if distance < within then
            nearest, within = entity, distance
        end
    end
    return nearest
end

return space
