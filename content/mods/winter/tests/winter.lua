local expect = require("expect")
local Tests = {}

function Tests.snow_takes_the_place_of_the_rain()
    expect.equal(world.find("hero/rain"), nil)
    expect.equal(world.find("hero/snow").emitter.type, "snow")
end

function Tests.what_the_mod_leaves_out_stays_as_the_game_has_it()
    expect.equal(world.scene.sky.stars, 1)
    expect.equal(world.find("moon").light.shadows, true)
end

return Tests
