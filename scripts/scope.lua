--!strict
-- Steps a raised lens through its magnifications. With the rifle of prefabs/scope.toml, that is a sniper scope.
local PlayerNumber = require("player_number")

local Scope: Behaviour = {
    fields = {
        -- Degrees, widest first.
        zoom_fields = { 20, 12, 6, 3 },
        zoom_step = 2, -- the one of them in use, from 1
        -- After t seconds, exp(-zoom_speed * t) of a change of field is still to come.
        zoom_speed = 14,
    },
}

function Scope:update(dt: number)
    local controls = input.player(PlayerNumber.of(self))
    if self.raised then
        local step = (if controls.pressed("zoom_in") then 1 else 0) - (if controls.pressed("zoom_out") then 1 else 0)
        self.zoom_step = math.clamp(self.zoom_step + step, 1, #self.zoom_fields)
    end
    local wanted = self.zoom_fields[self.zoom_step]
    self.field = wanted + (self.field - wanted) * math.exp(-self.zoom_speed * dt)
end

return Scope
