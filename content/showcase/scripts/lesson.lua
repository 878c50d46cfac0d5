--!strict
-- A wordless tutorial. Its `bubble` pops up while the hero is in its trigger, from one signal and until another.
local Lesson: Behaviour = { fields = { bubble = field.entity, offered_by = "hero_freed", learnt_by = "", size = 0 } }

-- Nearer to the camera than this many metres a bubble shrinks, so that it never fills the view.
local FULL_SIZE_FROM = 6.5

function Lesson:start()
    self.trigger.enabled = false
    wait(self.offered_by)
    self.trigger.enabled = true
    if self.learnt_by ~= "" then
        repeat
            wait(self.learnt_by)
        until self.size > 0
        self.trigger.enabled = false
    end
end

function Lesson:on_enter()
    self:tween("size", 1, 0.35, "back_out")
end

function Lesson:on_exit()
    self:tween("size", 0, 0.2, "quad_in")
end

function Lesson:update()
    self.bubble.sprite.visible = self.size > 0
    if self.size > 0 then
        local distance = vector.magnitude(self.world_position - assert(render.main_camera()).world_position)
        self.bubble.scale = vector.one * self.size * math.min(distance / FULL_SIZE_FROM, 1)
    else
        wait(0.1)
    end
end

return Lesson
