--!strict
-- Rocks a hull on the swell.
local Bob: Behaviour = { fields = { hull = field.entity, period = 3.6, degrees = 4, heave = 0.08 } }

function Bob:update()
    local phase = 2 * math.pi * game.time / self.period
    self.hull.position = vector.create(0, self.heave * math.sin(phase * 1.3), 0)
    self.hull.rotation = vector.create(0.5 * math.cos(phase * 0.8), 0, math.sin(phase)) * self.degrees
end

return Bob
