-- Plays from the title screen to the ending, by input alone. It reads the world to steer, and never writes it.
local expect = require("expect")
local Tests = {}

local function tap(action)
    test.press(action)
    wait()
    test.release(action)
    wait()
end

-- Moves the mouse so that the hero faces along `way`, and with `tilt` looks up or down it too.
local function face(way, tilt)
    local hero = world.find("hero")
    -- A test runs before `update`, so the hero has yet to make this tick's turn.
    local now = vector.create(hero.rotation.y, hero:find("head").pitch, 0) + input.look * hero.look_scale
    local left = (math.deg(math.atan2(-way.x, -way.z)) - now.x + 180) % 360 - 180
    local up = if tilt then math.deg(math.asin(vector.normalize(way).y)) - now.y else 0
    test.mouse(vector.create(-left, -up, 0) / (settings.look.sensitivity * hero.look_scale))
end

local function run_to(x, z)
    local hero = world.find("hero")
    test.press("move_forward")
    for _ = 1, 400 do
        local way = vector.create(x - hero.position.x, 0, z - hero.position.z)
        if vector.magnitude(way) < 0.5 then
            return
        end
        face(way)
        wait()
    end
    error(`stuck at {hero.position} on the way to {x}, {z}`)
end

local function stand(seconds)
    test.release("move_forward")
    wait(seconds)
end

local function throw_at(name)
    local hero, lamp = world.find("hero"), world.find(name)
    face(lamp.world_position - hero.position)
    wait(ticks(2))
    wait(tap("fire"))
    expect.equal(hero.target, lamp)
end

local function pass(gate_name)
    local gate = world.find(gate_name)
    test.release("move_forward")
    local deadline = game.time + 15
    while not gate.is_open do
        assert(game.time < deadline, `{gate_name} stays shut`)
        wait()
    end
    wait(gate.seconds * 0.75)
end

local function turn_fender(times)
    wait(stand(0.1))
    for _ = 1, times do
        wait(tap("use"))
        wait(0.4)
    end
end

local function skip(stage)
    wait(0.6)
    expect.equal(world.find("story").stage, stage)
    wait(tap("skip"))
    wait(0.1)
end

local function wait_until(what, is_done, ...)
    local deadline = game.time + 20
    while not is_done(...) do
        assert(game.time < deadline, `still waiting for {what}`)
        wait()
    end
end

local function is_docked(barge)
    return barge.position.x < 19.7
end

local function is_aimed_at(lamp)
    return world.find("hero").target == lamp
end

local function is_lit(lamp)
    return lamp.lit
end

local function is_dead(wire)
    return not wire.is_live
end

local function is_live(wire)
    return wire.is_live
end

local function quay()
    wait(run_to(2.2, 2))
    wait(throw_at("quay_lamp"))
    wait(run_to(4, -3.8))
    wait(run_to(11, -3.8))
    wait(throw_at("jetty_lamp"))
    wait(run_to(17.3, -3.8))
    wait(stand(0.1))
    local barge = world.find("barge")
    wait(wait_until("the barge", is_docked, barge))
    wait(run_to(19.6, -3.8))
    wait(stand(0.1))
    wait(wait_until("the outer lamp", is_aimed_at, world.find("outer_lamp")))
    wait(throw_at("outer_lamp"))
    wait(wait_until("the jetty", is_docked, barge))
    wait(run_to(3.5, -3.8))

    wait(run_to(2.5, -12))
    wait(run_to(4, -14.2))
    wait(stand(0.1))
    wait(wait_until("the lamp on the mast", is_aimed_at, world.find("mast_lamp")))
    wait(throw_at("mast_lamp"))
    wait(run_to(1, -14))
    wait(stand(1))
    wait(run_to(1, -17.3))
    wait(tap("jump"))
    wait(run_to(1, -21.5))
    wait(throw_at("canal_lamp"))
    wait(run_to(0, -24.5))
    wait(pass("alley_gate"))
end

local function alley()
    wait(run_to(0, -28))
    wait(throw_at("alley_lamp"))
    wait(run_to(0, -34.4))
    wait(stand(0.1))
    wait(wait_until("the current", is_live, world.find("live_wire")))
    wait(wait_until("a break in the current", is_dead, world.find("live_wire")))
    wait(run_to(0, -42))
    wait(throw_at("gate_lamp"))
    wait(run_to(0, -46))
    wait(pass("town_gate"))
end

local function catch(name)
    local hero, stray = world.find("hero"), world.find(name)
    local deadline = game.time + 20
    test.press("move_forward")
    while stray.alive do
        assert(game.time < deadline, `{name} gets away`)
        face(stray.position - hero.position)
        wait()
    end
end

local function meadow()
    wait(run_to(0, -60))
    wait(catch("west_stray"))
    wait(catch("east_stray"))
    wait(catch("north_stray"))
    wait(run_to(0, -93))
    wait(run_to(0, -101))
    wait(pass("way_in"))
end

local function ice_house()
    wait(run_to(0, -106))
    -- At a run, the ice would carry the hero past the fenders.
    test.release("run")
    wait(run_to(1.5, -113.6))
    wait(turn_fender(1))
    wait(run_to(-2.3, -113.3))
    wait(turn_fender(1))
    wait(wait_until("the south hearth", is_lit, world.find("south_hearth")))
    wait(turn_fender(1))
    wait(run_to(-2, -117.8))
    wait(turn_fender(2))
    -- Round behind the crate, and shove it to the wall.
    wait(run_to(0.4, -116))
    wait(stand(0.3))
    wait(run_to(0.5, -120))
    wait(run_to(0.5, -112))
    wait(run_to(6, -112))
    wait(pass("way_out"))
    test.press("run")
end

local function lookout()
    wait(run_to(9, -113))
    wait(run_to(16, -112.5))
    wait(stand(0.2))
    test.press("aim")
    wait(0.2)
    for _, name in { "near_beacon", "middle_beacon", "far_beacon", "buoy", "north_beacon" } do
        local beacon = world.find(name)
        face(beacon.flame.world_position - world.find("hero/head").world_position, true)
        wait(ticks(3))
        expect.equal(world.query("spyglass")[1].sighted, beacon)
        wait(tap("fire"))
    end
    test.release("aim")
    wait(pass("drawbridge"))
    wait(0.5)
end

local function lighthouse()
    local tower = world.find("lighthouse").position
    wait(run_to(19, -113))
    wait(run_to(32, -113))
    for degrees = 0, 570, 10 do
        local angle = math.rad(degrees)
        wait(run_to(tower.x - 4.5 * math.cos(angle), tower.z + 4.5 * math.sin(angle)))
        if table.find({ 140, 300, 430 }, degrees) then
            wait(tap("jump"))
        end
    end
    wait(stand(0.1))
    wait(throw_at("great_lamp"))
end

function Tests.the_game_can_be_played_to_its_ending()
    wait(0.1)
    wait(tap("enter"))
    wait(skip("opening"))
    test.press("run")
    wait(quay())
    wait(alley())
    wait(meadow())
    wait(ice_house())
    wait(lookout())
    wait(lighthouse())
    test.release("run")
    wait(skip("finale"))
    expect.equal(game.pack("showcase").ended, true)
end

return Tests
