--!strict
-- The work of agent.lua, in a task that wakes every tick.
local Agent: Behaviour = { fields = { velocity = vector.zero, goal = vector.zero } }

function Agent:start()
    local dt: number = game.dt
    while true do
        wait()
        local position: vector, velocity: vector, goal: vector = self.position, self.velocity, self.goal
        local to_goal = goal - position
        local distance = vector.magnitude(to_goal)
        if distance < 1 then
            self.goal = -goal
        else
            velocity += (to_goal * (5 / distance) - velocity) * (2 * dt)
            self.velocity = velocity
        end
        self.position = position + velocity * dt
    end
end

return Agent
