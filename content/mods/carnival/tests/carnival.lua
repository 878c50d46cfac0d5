local expect = require("expect")
local Tests = {}

function Tests.a_lamp_still_lights_and_now_changes_colour()
    local lamp = world.find("quay_lamp")
    lamp:kindle()
    local kindled = wait("kindled", { timeout = 1 })
    expect.equal(kindled, lamp)
    expect.equal(lamp.flame.emitter.type, "carnival_fire")

    local hue = lamp.flame:light_values().hue
    wait(lamp.flame.scripted_light.period / 4)
    expect.near((lamp.flame:light_values().hue - hue) % 1, 0.25, 0.02)
end

return Tests
