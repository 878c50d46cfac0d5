--!strict
-- Goes with the stock `hint`: it shows only while the hero is free, from one signal and until another.
local Lesson: Behaviour = { fields = { offered_by = "hero_freed", learnt_by = "" } }

function Lesson:start()
    self.trigger.enabled = false
    wait(self.offered_by)
    self.trigger.enabled = true
    if self.learnt_by ~= "" then
        repeat
            wait(self.learnt_by)
        until self.sprite.visible
        self:despawn()
    end
end

return Lesson
