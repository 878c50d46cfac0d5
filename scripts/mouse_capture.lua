--!strict
-- Captures the mouse, lets it go on Escape, and takes it back on a click.
local PlayerNumber = require("player_number")

local MouseCapture: Behaviour = { fields = {} }

function MouseCapture:start()
    input.player(PlayerNumber.of(self)).capture(true)
end

function MouseCapture:update()
    local controls = input.player(PlayerNumber.of(self))
    if controls.pressed("free_mouse") then
        controls.capture(false)
    elseif controls.pressed("capture_mouse") and not self.pointing then
        controls.capture(true)
    end
end

return MouseCapture
