--!strict
-- Sounds, numbers and loot that come out of a place in the world.
local space = require("space")

local effects = {}

-- The listener is the camera, which is about 15 m from its hero.
function effects.sound(name: string, position: vector, volume: number?)
    local pitch = 0.92 + 0.16 * math.random()
    audio.play(`sounds/{name}`, { position = position, volume = volume or 1, pitch = pitch, near = 15, range = 45 })
end

function effects.number(amount: number, position: vector, color: string)
    local number = world.spawn({
        position = position,
        text = { text = tostring(math.round(amount)), place = "billboard", size = 0.6, color = color },
    })
    number:tween("position", position + vector.create(math.random() - 0.5, 1, 0), 0.6, "cubic_out")
    number:after(0.6, number.despawn)
end

-- Lights a figure up for a moment. At rest it glows a little, as its prefab says, to stand out in the dark.
function effects.flash(figure: Entity)
    figure.mesh.glow = 2
    figure:tween("mesh.glow", 0.25, 0.25)
end

function effects.scatter(prefab: string, count: number, position: vector)
    for _ = 1, count do
        local loot = world.spawn({ prefab = prefab, position = position + vector.create(0, 0.45, 0) })
        loot:tween("position", loot.position + space.heading(math.random() * 360), 0.35, "quad_out")
    end
end

return effects
