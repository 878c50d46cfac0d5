--!strict
-- Plods up to a hero and pounds the floor.
local Brute: Behaviour = extend("enemies/fighter")

function Brute:attack(hero: Entity)
    if wait(self:approach(hero, 3)) then
        wait(self:slam(2.2, 0.9))
    end
end

return Brute
