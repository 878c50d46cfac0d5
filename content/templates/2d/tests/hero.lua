-- `tallow test` runs each of these functions in a new game.
local expect = require("expect")
local Tests = {}

function Tests.a_running_jump_takes_the_first_star()
    wait(0.5)
    test.press("move_right")
    test.press("jump")
    wait(1)
    expect.equal(world.find("hero").stars, 1)
end

return Tests
