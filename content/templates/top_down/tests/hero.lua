-- `tallow test` runs each of these functions in a new game.
local expect = require("expect")
local Tests = {}

function Tests.a_cut_hedge_opens_a_way_into_the_garden()
    local hero, level = world.query("hero")[1], world.find("level")
    local garden = tilemaps.position_of(level, 15, 3)
    expect.equal(hero:walk_to(garden), false)
    hero:walk_to(tilemaps.position_of(level, 16, 7))
    wait(3)
    test.press("move_forward")
    wait(0.3)
    test.release("move_forward")
    test.press("use")
    wait(0.1)
    expect.equal(hero:walk_to(garden), true)
    wait(3)
    expect.equal(vector.magnitude((hero:middle() - garden) * vector.create(1, 1, 0)) < 0.05, true)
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
