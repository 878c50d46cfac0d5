--!strict
-- Sows a ring of grass round the courtyard.
local Meadow: Behaviour = { fields = { tufts = 1000, inner = 7.2, outer = 20 } }

function Meadow:start()
    for _ = 1, self.tufts do
        local angle: number = math.random() * 2 * math.pi
        local distance: number = self.inner + (self.outer - self.inner) * math.random() ^ 2
        world.spawn({
            prefab = "grass",
            position = vector.create(math.cos(angle) * distance, 0, math.sin(angle) * distance - 1),
            rotation = vector.create(0, math.random(-60, 60), 0),
            scale = 0.6 + math.random() * 0.8,
        })
    end
end

return Meadow
