--!strict
-- Seeks a goal, and turns back on reaching it.
local Agent: Behaviour = { fields = { velocity = vector.zero, goal = vector.zero } }

function Agent:update(dt: number)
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

return Agent
