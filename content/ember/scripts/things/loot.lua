--!strict
-- An item that lies about, and flies to a hero who comes near.
local Party = require("party")

local Loot: Behaviour = { fields = { item = "coin", reach = 3.2 } }

function Loot:start()
    wait(0.5)
    while not Party.nearest(self.position, self.reach) do
        wait(0.2)
    end
    local hero = Party.nearest(self.position, self.reach) :: Entity
    for step = 1, 10 do
        self.position = vector.lerp(self.position, hero.position + vector.create(0, 0.9, 0), step / 14)
        wait()
    end
    Party.give(hero, self.item)
    self:despawn()
end

return Loot
