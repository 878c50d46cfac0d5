--!strict
-- Flutters up and down from where it starts.
local Moth: Behaviour = { fields = { reach = vector.create(0, 3, 0), seconds = 1.6 } }

-- `update` is not called again while it waits, so a patrol is written straight down.
function Moth:update()
    local home: vector = self.position
    wait(self:tween("position", home + self.reach, self.seconds, "sine_in_out"))
    wait(self:tween("position", home, self.seconds, "sine_in_out"))
end

return Moth
