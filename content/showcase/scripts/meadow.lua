--!strict
-- Sows clumps of grass over its own body, in the spiral of a sunflower's seeds, but not on the path.
local Meadow: Behaviour = {
    fields = {
        clumps = 620,
        centre = vector.zero,
        radii = vector.create(24, 0, 21),
    },
}

local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
local ABOVE = vector.create(0, 10, 0)

-- Metres east or west of the stepping stones, which wind from one bridge to the other.
local function off_path(place: vector): number
    local along = math.pi * (place.z + 56) / 44
    return math.abs(place.x - 6.5 * math.sin(2 * along) * math.sin(along))
end

function Meadow:start()
    self:sow()
end

function Meadow:sow()
    for index = 1, self.clumps do
        local angle = index * GOLDEN_ANGLE
        local outwards = vector.create(math.cos(angle), 0, math.sin(angle)) * math.sqrt(index / self.clumps)
        local place: vector = self.centre + outwards * self.radii
        local hit = physics.raycast(place + ABOVE, place - ABOVE)
        if hit and hit.entity == self and off_path(place) > 1.5 then
            local tall = 1 + 0.3 * math.sin(place.x * 0.5) * math.cos(place.z * 0.4)
            local turn = vector.create(0, math.deg(angle) % 360, 0)
            world.spawn({
                prefab = "grass",
                position = hit.point,
                rotation = turn,
                scale = vector.create(1.05, tall, 1.05),
            })
        end
    end
end

return Meadow
