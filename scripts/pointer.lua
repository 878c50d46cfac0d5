--!strict
-- Frees the mouse, as a pointer with its own image, while Space is held. Space then stops jumping.
local PlayerNumber = require("player_number")

local Pointer: Behaviour = {
    fields = {
        pointer_image = "images/pointer.png", -- what the pointer looks like
        hotspot = vector.create(2, 2, 0), -- the pixel that points

        -- Kept up by this script.
        pointing = false,
        was_captured = false,
    },
}

function Pointer:start()
    local controls = input.player(PlayerNumber.of(self))
    controls.unbind("jump", controls.bindings("show_pointer"))
end

function Pointer:update()
    local controls = input.player(PlayerNumber.of(self))
    if controls.held("show_pointer") == self.pointing then
        return
    end
    self.pointing = not self.pointing
    if self.pointing then
        self.was_captured = controls.captured
        controls.capture(false)
        controls.set_pointer({ image = self.pointer_image, hotspot = self.hotspot })
    else
        controls.capture(self.was_captured)
        controls.set_pointer(nil)
    end
end

return Pointer
