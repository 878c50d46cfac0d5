--!strict
-- Shows its `sprite`, from the start of its clip, while anything is in its `trigger`.
local Hint: Behaviour = {}

function Hint:on_enter(_other: Entity)
    local clip: string? = self.sprite.clip
    if clip and not self.sprite.visible then
        sprites.play(self, clip)
    end
    self.sprite.visible = true
end

function Hint:on_exit(_other: Entity)
    self.sprite.visible = #self.trigger.occupants > 0
end

return Hint
