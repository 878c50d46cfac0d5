--!strict
-- Breaks at a blow, for a coin or two and sometimes a draught.
local effects = require("effects")

local Urn: Behaviour = { fields = { draught_chance = 0.2 } }

function Urn:take_hit()
    effects.sound("crack", self.position)
    particles.create("splinters", { position = self.position + vector.create(0, 0.5, 0), color = "#a05828" })
    effects.scatter("coin", math.random(2), self.position)
    effects.scatter("flask", if math.random() < self.draught_chance then 1 else 0, self.position)
    self:despawn()
end

return Urn
