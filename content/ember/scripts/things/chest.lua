--!strict
-- Opens once, for its items and coins.
local Party = require("party")
local effects = require("effects")

local Chest: Behaviour = { fields = { items = { "draught" }, coins = 5 } }

function Chest:on_signal(name: string, hero: any)
    local usable = self.usable
    if name == "used" and usable.enabled then
        usable.enabled = false
        self:get_child("lid"):tween("rotation", vector.create(-110, 0, 0), 0.5, "back_out")
        particles.create("mending", { position = self.position + vector.create(0, 0.6, 0), color = "#ffd070" })
        effects.scatter("coin", self.coins, self.position)
        for _, item in self.items do
            Party.give(hero, item)
        end
    end
end

return Chest
