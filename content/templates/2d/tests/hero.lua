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

function Tests.a_second_player_has_a_hero_and_a_camera()
    test.player(2).join()
    wait(0.5)
    local first, second = table.unpack(world.query("hero"))
    local first_from, second_from = first.position.x, second.position.x
    test.player(2).press("move_right")
    wait(0.5)
    expect.equal(first.position.x, first_from)
    assert(second.position.x > second_from + 1, "player 2 has not moved")
    expect.equal(render.main_camera(1).following, first)
    expect.equal(render.main_camera(2).following, second)
end

return Tests
