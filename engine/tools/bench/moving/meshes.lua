--!strict
-- Boxes that bounce off the edges of a tiled floor, under 16 lamps.
local Boxes: Behaviour = { fields = {} }

local COLUMNS = { "position", "mover.velocity" }

local function bounce(count: number, positions: { vector }, velocities: { vector })
    local dt: number = game.dt
    for index = 1, count do
        local velocity: vector = velocities[index]
        local position: vector = positions[index] + velocity * dt
        if math.abs(position.x) > 20 then
            velocities[index] = vector.create(-velocity.x, 0, velocity.z)
        elseif math.abs(position.z) > 20 then
            velocities[index] = vector.create(velocity.x, 0, -velocity.z)
        end
        positions[index] = position
    end
end

function Boxes:start()
    for index = 0, 1999 do
        world.spawn({
            position = vector.create(
                index * 7919 % 397 / 10 - 19.8,
                0.25 + index % 5 * 0.4,
                index * 104729 % 389 / 10 - 19.4
            ),
            rotation = vector.create(0, index, 0),
            mover = { velocity = vector.create(math.cos(index), 0, math.sin(index)) * 2 },
            mesh = { size = vector.create(0.5, 0.5, 0.5) },
        })
    end
    for index = 0, 63 do
        local position = vector.create(index % 8 * 6 - 21, -0.5, index // 8 * 6 - 21)
        world.spawn({ position = position, mesh = { size = vector.create(6, 1, 6) } })
    end
    for index = 0, 15 do
        local position = vector.create(index % 4 * 10 - 15, 3, index // 4 * 10 - 15)
        world.spawn({ position = position, light = { range = 8, brightness = 2, color = "#ff9040" } })
    end
end

function Boxes:update()
    world.columns(COLUMNS, bounce)
end

return Boxes
