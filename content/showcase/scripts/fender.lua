--!strict
-- Makes a quarter turn when the hero uses it.
local Fender: Behaviour = { fields = { hint = field.entity, turn_seconds = 0.35 } }

function Fender:update()
    local is_near = #self.trigger.occupants > 0
    self.hint.sprite.visible = is_near
    if is_near and input.pressed("use") then
        self:play_sound("sounds/ratchet")
        -- `update` rests while it waits, so a turn always ends on its mark.
        wait(self:tween("rotation", self.rotation + vector.create(0, 90, 0), self.turn_seconds, "sine_in_out"))
    end
end

return Fender
