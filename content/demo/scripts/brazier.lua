--!strict
-- Catches fire when an ember comes near its flame.
local Brazier: Behaviour = { fields = { is_lit = false, reach = 1.3, brightness = 3, flame = field.entity } }

function Brazier:start()
    if self.is_lit then
        self:kindle()
    end
end

function Brazier:update()
    for _, ember in world.query("#ember") do
        if not self.is_lit and vector.magnitude(ember.position - self.flame.world_position) < self.reach then
            particles.cast("sparks", { position = self.flame.world_position, count = 120, speed = 4 })
            self:kindle()
        end
    end
end

function Brazier:kindle()
    self.is_lit = true
    self.flame.emitter.emitting = true
    self.flame:find("glow"):tween("light.brightness", self.brightness, 0.6, "back_out")
    signal.send("kindled")
end

return Brazier
