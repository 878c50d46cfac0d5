--!strict
-- Text that blinks until the player jumps, and then lets the game go on.
local Prompt: Behaviour = { fields = {} }

function Prompt:update()
    self.widget.text_color = if game.time % 1 < 0.5 then "#fffaea" else "#ffd24a"
    if input.pressed("jump") then
        signal.send("level_done")
        self:despawn()
    end
end

return Prompt
