--!strict
-- A fallen cable that charges a puddle, on and off. Whoever is in its trigger while it is live gets a "shock".
local LiveWire: Behaviour = { fields = { live_seconds = 1.8, dead_seconds = 2.2, is_live = false } }

function LiveWire:update()
    self:switch(false)
    wait(self.dead_seconds)
    self:switch(true)
    self:play_sound("sounds/zap", { range = 25 })
    wait(self.live_seconds)
end

function LiveWire:switch(is_live: boolean)
    self.is_live = is_live
    self.trigger.enabled, self.emitter.emitting, self.sound.playing = is_live, is_live, is_live
    for _, part in self.children do
        if part.scripted_light then
            part.scripted_light.on = is_live
        elseif part.emitter then
            part.emitter.emitting = is_live
        end
    end
end

function LiveWire:on_enter(other: Entity)
    other:send("shock")
end

return LiveWire
