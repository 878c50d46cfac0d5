--!strict
-- Sows clumps of grass over its own body, in the spiral of a sunflower's seeds, but not on the path.
local Meadow: Behaviour = {
    fields = {
        clumps = 620,
        centre = vector.zero,
        radii = vector.create(24, 0, 21),
        seen_from = 58, -- metres from the centre

        -- Kept up by this script.
        is_shown = true,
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

-- The grass is most of the level's triangles, so it is drawn only from near by.
function Meadow:update()
    local is_near = vector.magnitude(assert(render.main_camera()).world_position - self.centre) < self.seen_from
    if is_near ~= self.is_shown then
        self.is_shown = is_near
        for _, clump in world.query("#grass") do
            clump.mesh.visible = is_near
        end
    end
    wait(0.1)
end

return Meadow
