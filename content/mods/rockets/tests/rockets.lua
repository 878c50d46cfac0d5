local expect = require("expect")
local Tests = {}

local function tap(action)
    test.press(action)
    wait()
    test.release(action)
    wait(0.1)
end

local function fire_north_from(place)
    wait(0.1)
    wait(tap("enter"))
    wait(tap("skip"))
    world.find("hero"):teleport(place, vector.zero)
    wait(tap("launch_rocket"))
    expect.equal(#world.query("rocket"), 1)
    wait(1.2)
    expect.equal(#world.query("rocket"), 0)
end

function Tests.nothing_is_fired_on_the_title_screen()
    wait(tap("launch_rocket"))
    expect.equal(#world.query("rocket"), 0)
end

function Tests.a_burst_lights_the_lamps_near_it()
    wait(fire_north_from(vector.create(0, 0, -27)))
    expect.equal(world.find("gate_lamp").lit, true)
    expect.equal(world.find("alley_lamp").lit, false)
end

function Tests.a_burst_throws_the_crate()
    local crate = world.find("ice_house/crate")
    local before = vector.create(1, 3.55, -120)
    crate:teleport(before)
    wait(fire_north_from(vector.create(0, 3, -116)))
    wait(0.5)
    assert(vector.magnitude(crate.world_position - before) > 0.5, "the crate has not moved")
end

return Tests
