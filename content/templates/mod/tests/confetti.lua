-- `tallow test GAME --mod THIS_FOLDER` runs each of these functions in a new game.
local expect = require("expect")
local Tests = {}

function Tests.jumps_are_counted()
    world.spawn({ tags = { "player" } })
    wait()
    test.press("jump")
    wait(0.1)
    expect.equal(world.find("mod_badge").widget.text, "Confetti jumps: 1")
end

return Tests
