local expect = require("expect")
local Tests = {}

local function tap(action)
    test.press(action)
    wait()
    test.release(action)
    wait(0.1)
end

local function click(button)
    test.click(world.find(button))
    wait(0.1)
end

local function begin()
    wait(0.1)
    wait(tap("enter"))
    wait(tap("skip"))
    expect.equal(world.find("story").stage, "playing")
    return world.find("hero")
end

function Tests.the_opening_puts_the_lights_out_and_hands_over_by_itself()
    wait(0.1)
    assert(world.find("beams").light.brightness > 0, "the lighthouse is dark on the title screen")
    expect.equal(world.find("continue").widget.visible, false)
    wait(tap("enter"))
    local freed = wait("hero_freed", { timeout = 15 })
    expect.equal(freed, true)
    expect.equal(world.find("beams").light.brightness, 0)
    expect.equal(world.find("quay_lamp").flame.light.brightness, 0)
    expect.equal(render.main_camera(), world.find("hero/camera"))
end

function Tests.continue_goes_on_from_the_last_checkpoint()
    local hero = wait(begin())
    world.find("quay_lamp"):kindle()
    hero:teleport(world.find("alley/start").world_position)
    wait(0.2)
    -- The load takes this test back to the wait above. What `game.remember` keeps is not part of a save.
    if not game.recall("has_loaded") then
        game.remember("has_loaded", true)
        world.load_scene("main")
        wait(0.2)
        expect.equal(ui.focused.name, "continue")
        wait(tap("enter"))
        error("nothing was loaded")
    end
    expect.equal(world.find("quay_lamp").lit, true)
    expect.equal(world.find("hero").haven, world.find("alley/start"))
end

function Tests.the_gallery_leads_back_to_the_game_as_it_was_left()
    local hero = wait(begin())
    hero:teleport(vector.create(1, 0, -5))
    wait(tap("escape"))
    wait(click("card/gallery"))
    wait(0.3)
    expect.equal(world.scene_name, "gallery")
    wait(tap("escape"))
    wait(click("card/gallery"))
    expect.equal(world.find("hero"), hero)
    expect.equal(world.find("story").stage, "playing")
    expect.equal(world.scene_name, "main")
    expect.equal(game.paused, false)
    expect.near(world.find("hero").position, vector.create(1, 0, -5), 0.01)
end

function Tests.from_the_title_screen_the_gallery_leads_back_to_it()
    wait(0.1)
    wait(click("buttons/gallery"))
    expect.equal(world.scene_name, "gallery")
    wait(tap("escape"))
    wait(click("card/gallery"))
    expect.equal(world.find("story").stage, "title")
end

function Tests.the_finale_plays_to_the_ending_and_that_leads_to_a_new_game()
    wait(begin())
    world.find("great_lamp"):kindle()
    wait(13)
    expect.equal(game.pack("showcase").ended, true)
    assert(world.find("beams").mesh.visible, "the lighthouse is dark")
    wait(tap("enter"))
    expect.equal(world.find("story").stage, "title")
    expect.equal(world.find("great_lamp").lit, false)
    expect.equal(game.pack("showcase").ended, false)
end

function Tests.a_fall_into_the_canal_leads_back_to_its_side()
    local hero = wait(begin())
    hero:teleport(vector.create(2.6, 0, -11))
    wait(0.1)
    hero:teleport(vector.create(2.6, 0, -19.1))
    wait(1.2)
    expect.near(hero.position, world.find("canal_side").world_position, 0.05)
end

function Tests.the_live_puddle_sends_the_hero_back_and_the_dead_one_does_not()
    local hero = wait(begin())
    local wire = world.find("live_wire")
    hero:teleport(world.find("alley/start").world_position)
    wait(0.1)
    hero:teleport(wire.world_position)
    wait(0.5)
    expect.equal(wire.is_live, false)
    expect.near(hero.position, wire.world_position, 0.05)
    wait(wire.dead_seconds)
    expect.near(hero.position, world.find("alley/start").world_position, 0.05)
end

function Tests.the_lamp_on_the_mast_is_out_of_reach_without_the_tyre()
    local hero = wait(begin())
    hero:teleport(vector.create(5.2, 0, -16))
    wait(tap("jump"))
    for _ = 1, 50 do
        assert(hero.target ~= world.find("mast_lamp"), "a jump reaches it")
        wait()
    end
end

function Tests.a_gate_waits_for_the_last_of_its_lamps()
    local gate = world.find("town_gate")
    for _, name in { "quay_lamp", "alley_lamp", "gate_lamp" } do
        expect.equal(gate.is_open, false)
        world.find(name):kindle()
        wait(0.1)
    end
    expect.equal(gate.is_open, true)
end

function Tests.a_puck_that_goes_astray_breaks_and_another_follows()
    local hero = wait(begin())
    hero:teleport(world.find("ice_house/start").world_position)
    wait("puck_gone", { timeout = 4 })
    expect.equal(#world.query("puck"), 0)
    wait(0.6)
    expect.equal(#world.query("puck"), 1)
    expect.equal(world.find("north_hearth").lit, false)
end

function Tests.the_crate_stops_the_puck_until_it_is_moved()
    local hero = wait(begin())
    for index, yaw in { 45, 135, 315, 225 } do
        world.find(`fender_{index}`).rotation = vector.create(0, yaw, 0)
    end
    hero:teleport(world.find("ice_house/start").world_position)
    wait("puck_gone", { timeout = 6 })
    expect.equal(world.find("north_hearth").lit, false)
    world.find("ice_house/crate").position = vector.create(0, 0.55, -8)
    local kindled = wait("kindled", { timeout = 6 })
    expect.equal(kindled, world.find("north_hearth"))
end

function Tests.a_crate_that_is_wedged_in_the_way_goes_home()
    local hero = wait(begin())
    local crate = world.find("ice_house/crate")
    crate.position = vector.create(-5, 0.55, 3.5)
    hero:teleport(world.find("ice_house/start").world_position)
    wait("puck_gone", { timeout = 3 })
    expect.near(crate.world_position, crate.home, 0.2)
end

function Tests.a_beacon_takes_a_flare_and_not_a_spark()
    local hero = wait(begin())
    local beacon = world.find("near_beacon")
    hero:teleport(world.find("lookout/plinth").position + vector.create(1, -0.45, 0))
    local way = beacon.flame.world_position - (hero.position + vector.create(0, 1.6, 0))
    hero.rotation = vector.create(0, math.deg(math.atan2(-way.x, -way.z)), 0)
    hero:find("head").pitch = math.deg(math.asin(vector.normalize(way).y))
    wait(tap("fire"))
    wait(1.3)
    expect.equal(beacon.lit, false)
    test.press("aim")
    wait(0.2)
    wait(tap("fire"))
    wait(1.3)
    expect.equal(beacon.lit, true)
end

return Tests
