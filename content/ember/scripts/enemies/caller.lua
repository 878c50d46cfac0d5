--!strict
-- Finds a clear line to a hero, throws a shard along it, and backs away.
local effects = require("effects")
local space = require("space")

local Caller: Behaviour = extend("enemies/fighter")

local RANGE = 9
local EYES = vector.create(0, 1.15, 0)

function Caller:attack(hero: Entity)
    local is_hidden = physics.raycast(self.position + EYES, hero.position + EYES, { layers = { "default" } }) ~= nil
    if not wait(self:approach(hero, if is_hidden then 2 else RANGE)) then
        return
    end
    self:play_state("arms", "raise")
    particles.create("frost", { position = self.position + EYES * 1.6, count = 4, scale = 0.5 })
    wait(0.6)
    space.face(self, hero.position)
    self:play_state("arms", "cast", 0.05)
    self:shoot(self.forward)
    effects.sound("shard", self.position)
    wait(0.4)
    local refuge = navigation.nearest(self.position - self.forward * 3, 1.5)
    if refuge and space.distance(self.position, hero.position) < RANGE / 2 then
        self:walk_to(refuge)
    end
    wait(self.enemy.rest)
end

return Caller
