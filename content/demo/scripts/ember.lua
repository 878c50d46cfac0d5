--!strict
-- Burns for a while, and strikes sparks from what it hits.
local Ember: Behaviour = { fields = { seconds = 4 } }

function Ember:start()
    wait(self.seconds)
    self.emitter.emitting = false
    wait(self:tween("light.brightness", 0, 1, "quad_out"))
    self:despawn()
end

function Ember:on_contact(_other: Entity, contact: any)
    particles.cast("sparks", { position = contact.point, count = 24, speed = 3 })
end

return Ember
