--!strict
-- Balls that bounce off the edges of the picture, in which a metre is a pixel.
local Balls: Behaviour = { fields = {} }

local COLUMNS = { "position", "mover.velocity" }

local function bounce(count: number, positions: { vector }, velocities: { vector })
    local dt: number = game.dt
    for index = 1, count do
        local velocity: vector = velocities[index]
        local position: vector = positions[index] + velocity * dt
        if math.abs(position.x) > 632 then
            velocities[index] = vector.create(-velocity.x, velocity.y, 0)
        elseif math.abs(position.y) > 352 then
            velocities[index] = vector.create(velocity.x, -velocity.y, 0)
        end
        positions[index] = position
    end
end

function Balls:start()
    for index = 0, 19999 do
        world.spawn({
            position = vector.create(index * 7919 % 1259 - 629, index * 104729 % 701 - 350, 0),
            mover = { velocity = vector.create(math.cos(index), math.sin(index), 0) * 100 },
            sprite = { sheet = "ball" },
        })
    end
end

function Balls:update()
    world.columns(COLUMNS, bounce)
end

return Balls
