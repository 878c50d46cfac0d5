--!strict
-- Captures the mouse, lets it go on Escape, and takes it back on a click.
local MouseCapture: Behaviour = { fields = {} }

function MouseCapture:start()
    input.capture(true)
end

function MouseCapture:update()
    if input.pressed("free_mouse") then
        input.capture(false)
    elseif input.pressed("capture_mouse") and not self.pointing then
        input.capture(true)
    end
end

return MouseCapture
