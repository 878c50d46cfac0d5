--!strict
-- Text that blinks until the player jumps, and then lets the game go on.
local Prompt: Behaviour = { fields = {} }

function Prompt:update()
    self.widget.opacity = if game.time % 1.2 < 0.8 then 1 else 0.4
    if input.pressed("jump") then
        signal.send("level_done")
        self:despawn()
    end
end

return Prompt
