--!strict
local Swing: Behaviour = { fields = { degrees = 10, period = 2.2 } }

function Swing:update()
    self.rotation = vector.create(0, 0, self.degrees * math.sin(2 * math.pi * game.time / self.period))
end

return Swing
