-- Enough entities have this for both functions to be compiled.
local Drift = { fields = { phase = 0 } }

function Drift:update(dt)
    self.phase += dt * (1 + math.sin(self.phase) ^ 2)
end

function Drift:start()
    local sway = self.position.x
    while true do
        wait()
        sway = math.atan2(self.phase, sway) % 0.7
        self.position += vector.create(sway, 0, 0) // 0.1 / 100
    end
end

return Drift
