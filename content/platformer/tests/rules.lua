local expect = require("expect")
local Tests = { scene = "meadow" }

local function go_to(place)
    world.find("hero"):teleport(place)
    wait(0.1)
end

local function first(behaviour)
    wait(0.2)
    return world.query(behaviour)[1]
end

function Tests.a_spark_is_taken_once_and_counted()
    local spark = wait(first("spark"))
    local in_all = #world.query("spark")
    wait(go_to(spark.world_position))
    expect.equal(spark.alive, false)
    expect.equal(world.find("count").widget.text, `1/{in_all}`)
end

function Tests.water_sends_the_hero_back_to_the_start()
    local hero = wait(first("hero"))
    local home = hero.world_position
    wait(go_to(vector.create(25.5, 4, 0)))
    wait(1.5)
    expect.near(hero.world_position, home, 0.01)
    expect.equal(game.pack("platformer").mishaps, 1)
end

function Tests.thorns_send_the_hero_back_to_a_lit_lantern()
    local lantern = wait(first("lantern"))
    wait(go_to(lantern.world_position))
    expect.equal(lantern.sprite.clip, "lit")
    wait(go_to(vector.create(47, 6, 0)))
    wait(1.5)
    expect.near(world.find("hero").world_position, lantern.world_position, 0.6)
    expect.equal(game.pack("platformer").mishaps, 1)
end

function Tests.a_snail_hurts_from_the_side()
    local snail = wait(first("snail"))
    wait(go_to(snail.world_position + vector.create(-1.5, -0.5, 0)))
    wait(1)
    expect.equal({ snail.alive, game.pack("platformer").mishaps }, { true, 1 })
end

function Tests.a_snail_is_beaten_from_above()
    local snail = wait(first("snail"))
    wait(go_to(snail.world_position + vector.create(-0.2, 1, 0)))
    wait(0.25)
    expect.equal({ snail.alive, game.pack("platformer").mishaps }, { false, 0 })
    assert(world.find("hero").velocity.y > 0, "the hero did not rebound")
end

function Tests.the_menu_stops_the_world()
    local snail = wait(first("snail"))
    test.press("escape")
    wait(0.1)
    local place = snail.position
    wait(0.5)
    expect.equal({ game.paused, snail.position }, { true, place })
end

function Tests.the_view_has_whole_pixels_and_stays_inside_the_map()
    local eye = wait(first("side_camera"))
    -- At 1280x720 it is 20 m by 11.25 m, and the hero starts near the bottom left corner.
    expect.equal(eye.camera.pixels_per_metre, 4 * 16)
    expect.near(eye.world_position * vector.create(1, 1, 0), vector.create(10, 5.625, 0))
end

function Tests.a_second_player_is_in_the_next_level_from_its_start()
    test.player(2).join()
    wait(0.1)
    world.load_scene("cave")
    wait("scene_loaded")
    local heroes = world.query("hero")
    expect.equal({ #heroes, heroes[2].player }, { 2, 2 })
    expect.near(heroes[2].checkpoint, heroes[1].checkpoint)
    expect.equal(render.main_camera(2).following, heroes[2])
end

function Tests.the_ending_leads_back_to_a_fresh_title()
    local main = game.pack("platformer")
    world.load_scene("ending")
    wait("beacon_lit")
    wait(2)
    expect.equal(main.ended, true)
    test.press("jump")
    wait("scene_loaded")
    wait(0.1)
    expect.equal({ world.scene_name, main.ended, main.sparks_in_all }, { "title", false, 0 })
end

return Tests
