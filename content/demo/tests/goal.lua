local expect = require("expect")
local Tests = {}

function Tests.embers_light_the_braziers_and_win_the_game()
    local hero = world.find("hero")
    for _, name in { "west", "north", "east" } do
        hero:teleport(world.find(name).position + vector.create(0, 0, 2))
        test.press("use")
        wait()
        test.release("use")
        wait(0.4)
        expect.equal(world.find(name).is_lit, true)
    end
    assert(string.find(world.find("goal").text.text, "All alight"), "the game is not won")
end

return Tests
