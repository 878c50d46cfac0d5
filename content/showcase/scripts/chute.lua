--!strict
-- Sends out one puck after another while the hero is near, until its goal is met. So the puzzle resets itself.
local goals = require("goals")

local Chute: Behaviour = {
    fields = {
        goal = "",
        speed = 8, -- m/s
        rest = 0.4, -- seconds from one puck's end to the next
    },
}

function Chute:update()
    local hero = assert(world.find("hero"))
    if vector.magnitude(hero.position - self.world_position) > 24 or goals.is_met(self.goal) then
        wait(0.25)
        return
    end
    local puck = world.spawn({ prefab = "puck", position = self:to_world(vector.create(0, 0.41, -0.3)) })
    puck.body.velocity = self.forward * self.speed
    self:play_sound("sounds/knock", { pitch = 0.7, near = 6 })
    wait("puck_gone")
    wait(self.rest)
end

return Chute
