--!strict
-- The work of agent.lua, over the columns of a component.
local System: Behaviour = { fields = {} }

local COLUMNS = { "position", "agent.velocity", "agent.goal" }

local function seek(count: number, positions: { vector }, velocities: { vector }, goals: { vector })
    local dt: number = game.dt
    for index = 1, count do
        local position: vector, velocity: vector, goal: vector = positions[index], velocities[index], goals[index]
        local to_goal = goal - position
        local distance = vector.magnitude(to_goal)
        if distance < 1 then
            goals[index] = -goal
        else
            velocity += (to_goal * (5 / distance) - velocity) * (2 * dt)
            velocities[index] = velocity
        end
        positions[index] = position + velocity * dt
    end
end

function System:update()
    world.columns(COLUMNS, seek)
end

return System
