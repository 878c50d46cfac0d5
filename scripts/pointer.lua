--!strict
-- Frees the mouse, as a pointer with its own image, while Space is held. Space then stops jumping.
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
    input.unbind("jump", input.bindings("show_pointer"))
end

function Pointer:update()
    if input.held("show_pointer") == self.pointing then
        return
    end
    self.pointing = not self.pointing
    if self.pointing then
        self.was_captured = input.captured
        input.capture(false)
        input.set_pointer({ image = self.pointer_image, hotspot = self.hotspot })
    else
        input.capture(self.was_captured)
        input.set_pointer(nil)
    end
end

return Pointer
