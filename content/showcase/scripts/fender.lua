--!strict
-- Makes a quarter turn when the hero uses it.
local Fender: Behaviour = { fields = { hint = field.entity, turn_seconds = 0.35, is_near = false } }

function Fender:on_enter()
    self.is_near, self.hint.sprite.visible = true, true
end

function Fender:on_exit()
    self.is_near, self.hint.sprite.visible = false, false
end

function Fender:update()
    if self.is_near and input.pressed("use") then
        self:play_sound("sounds/ratchet")
        -- `update` rests while it waits, so a turn always ends on its mark.
        wait(self:tween("rotation", self.rotation + vector.create(0, 90, 0), self.turn_seconds, "sine_in_out"))
    end
end

return Fender
