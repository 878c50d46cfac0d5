local Maths = require("maths")

local Main = {}

local ROUNDS, SAVED_AT = 2000, 90

-- `tostring` has every digit that tells two numbers apart.
local function checksum(sum, ...)
    for index = 1, select("#", ...) do
        local text = tostring((select(index, ...)))
        for place = 1, #text do
            sum = (sum * 31 + string.byte(text, place)) % 4294967291
        end
    end
    return sum
end

function Main:start()
    for index = 1, 60 do
        world.spawn({
            position = vector.create(math.sin(index) * 2, 2 + index * 0.3, math.cos(index) * 2),
            rotation = vector.create(index * 7, index * 13, 0),
            body = { kind = "dynamic", shape = ({ "box", "sphere", "capsule" })[index % 3 + 1] },
        })
    end
    for index = 1, 8 do
        local walker = world.spawn({ prefab = "nav_walker", position = vector.create(8 + index, 0, 12) })
        walker.animation.look_at = { head = { target = world.find("door") } }
        world.spawn({ parent = walker, attach = { bone = "head" }, trail = {} })
        walker:walk_to(vector.create(17 - index, 0, -12))
    end
    for index = 1, 520 do
        world.spawn({ position = vector.create(index, 50, 0), mote = {}, behaviours = { drift = { phase = index } } })
    end
    print("sign", ui.area(world.find("sign")).size)
    local seen = {}
    for name, work in Maths do
        local sum = 0
        for _ = 1, ROUNDS do
            sum = checksum(sum, work())
        end
        print(name, sum)
        seen[work] = function()
            return sum
        end
        wait()
    end
    while true do
        for _, sum in seen do
            self.total = checksum(self.total or 0, sum())
        end
        wait(0.1)
    end
end

function Main:update(dt)
    world.columns({ "position", "mote.velocity", "mote.age" }, function(count, positions, velocities, ages)
        for index = 1, count do
            ages[index] += math.exp(-ages[index]) * dt
            velocities[index] = vector.lerp(velocities[index], vector.normalize(-positions[index]), ages[index])
            if vector.dot(velocities[index], positions[index]) < -1 then
                positions[index] += velocities[index] * math.round(index / 7) * dt
            end
        end
    end)
    if game.tick == SAVED_AT then
        game.save("midway")
    elseif game.tick % 50 == 0 then
        print("tick", game.tick, game.hash())
    end
end

return Main
