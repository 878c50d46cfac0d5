--!strict
-- Goes back to where it began if a puck finds it somewhere else, so it can never be wedged in the way for good.
local Crate: Behaviour = { fields = { home = vector.zero, stray = 1.6 } }

function Crate:start()
    self.home = self.world_position
end

function Crate:on_contact(other: Entity)
    if other:has_tag("puck") and vector.magnitude(self.world_position - self.home) > self.stray then
        particles.create("dust", { position = self.world_position })
        self:teleport(self.home)
        self.body.velocity = vector.zero
    end
end

return Crate
