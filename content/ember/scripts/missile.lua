--!strict
-- Flies straight ahead, and strikes the first thing in its way if that has the tag `harms`.
local effects = require("effects")

local Missile: Behaviour = {
    fields = { speed = 10, range = 15, damage = 10, harms = "", layers = { "default" }, burst = "", burst_sound = "" },
}

function Missile:update(dt: number)
    local from = self.position
    local to = from + self.forward * self.speed * dt
    local hit = physics.sphere_cast(from, to, 0.28, { layers = self.layers })
    self.position = to
    self.range -= self.speed * dt
    if hit and hit.entity:has_tag(self.harms) then
        hit.entity:take_hit(self.damage, from)
    end
    if hit or self.range <= 0 then
        particles.create(self.burst, { position = to })
        effects.sound(self.burst_sound, to, 0.5)
        self:despawn()
    end
end

return Missile
