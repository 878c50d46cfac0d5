--!strict
-- Runs up to a hero and claws them.
local effects = require("effects")
local space = require("space")

local Rimeling: Behaviour = extend("enemies/fighter")

function Rimeling:attack(hero: Entity)
    if wait(self:approach(hero, 1.6)) then
        self:play_state("arms", "raise", 0.05)
        wait(0.4)
        self:play_state("arms", "chop", 0.03)
        effects.sound("swing", self.position, 0.6)
        wait(0.12)
        if space.distance(self.position + self.forward, hero.position) < 1.2 then
            hero:take_hit(self.enemy.damage, self.position)
        end
        wait(self.enemy.rest)
    end
end

return Rimeling
