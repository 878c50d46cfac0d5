local expect = require("expect")
local Tests = {}

function Tests.space_brings_the_tide_in_and_the_buoys_rise()
    test.press("jump")
    wait(3)
    expect.near(tide.level, 1, 1e-4)
    expect.near(world.find("marker").position.y, 1.3, 1e-4)
end

return Tests
