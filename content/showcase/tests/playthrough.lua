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
    wait(ticks(3))
    expect.equal(hero.target, lamp)
    wait(tap("fire"))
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

local function town()
    wait(run_to(2.6, 2))
    wait(throw_at("quay_lamp"))
    wait(run_to(0.5, -10))
    wait(throw_at("canal_lamp"))
    wait(run_to(0.5, -17))
    wait(tap("jump"))
    wait(run_to(0.5, -27))
    wait(throw_at("alley_lamp"))
    wait(run_to(0, -36))
    wait(throw_at("gate_lamp"))
    wait(run_to(0, -44))
    wait(pass("town_gate"))
end

local function meadow()
    wait(run_to(0, -59))
    wait(run_to(-7, -67))
    wait(throw_at("west_brazier"))
    wait(run_to(6.5, -76))
    wait(throw_at("east_brazier"))
    wait(run_to(-2, -87))
    wait(throw_at("north_brazier"))
    wait(run_to(0, -96))
end

local function ice_house()
    wait(run_to(0, -106))
    -- At a run, the ice would carry the hero past the fenders.
    test.release("run")
    wait(run_to(1.5, -113.6))
    wait(turn_fender(1))
    wait(run_to(-1.9, -114.5))
    wait(turn_fender(2))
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
    for _, name in { "near_beacon", "middle_beacon", "far_beacon" } do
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
    for degrees = 0, 570, 30 do
        local angle = math.rad(degrees)
        wait(run_to(tower.x - 4.5 * math.cos(angle), tower.z + 4.5 * math.sin(angle)))
    end
    wait(stand(0.1))
    wait(throw_at("great_lamp"))
end

function Tests.the_game_can_be_played_to_its_ending()
    wait(0.1)
    wait(tap("enter"))
    wait(skip("opening"))
    test.press("run")
    wait(town())
    wait(meadow())
    wait(ice_house())
    wait(lookout())
    wait(lighthouse())
    test.release("run")
    wait(skip("finale"))
    expect.equal(game.pack("showcase").ended, true)
end

return Tests
