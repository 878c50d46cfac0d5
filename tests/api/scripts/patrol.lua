--!strict
local Patrol: Behaviour = { fields = { laps = {} } }

function Patrol:update()
    table.insert(self.laps, game.tick)
    wait(ticks(10))
end

return Patrol
