-- `tallow test` runs each of these functions in a new game.
local expect = require("expect")
local Tests = {}

function Tests.the_gem_turns_at_its_speed()
    local gem = world.find("gem")
    wait(1)
    expect.near(gem.rotation.y, gem.speed, 2)
end

return Tests
