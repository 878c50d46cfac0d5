--!strict
-- Turns for ever, at so many degrees a second about each axis.
local Spinner: Behaviour = { fields = { spin = vector.create(0, 120, 0) } }

function Spinner:update()
    self.rotation = self.spin * game.time
end

return Spinner
