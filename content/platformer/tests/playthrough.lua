-- Plays from the title to the ending with the player's own controls. It looks at the world, and never touches it.
local Tests = {}

local function hero()
    return world.query("hero")[1]
end

local function steer_to(x)
    local gap = x - hero().world_position.x
    test.set("move_right", if gap > 0.25 then 1 else 0)
    test.set("move_left", if gap < -0.25 then 1 else 0)
    assert(game.pack("platformer").mishaps == 0, `went out in {world.scene_name} at {hero().world_position}`)
    return math.abs(gap) <= 0.25
end

-- The nearest entity with this behaviour that is not behind the hero, and how far ahead it is.
local function next_one(behaviour)
    local nearest, least = nil, math.huge
    for _, entity in world.query(behaviour) do
        local ahead = entity.world_position.x - hero().world_position.x
        if ahead > -0.5 and ahead < least then
            nearest, least = entity, ahead
        end
    end
    return nearest, least
end

local function walk(x)
    while not steer_to(x) do
        wait()
    end
end

-- Steers for a place, or a moving thing, until back on the ground.
local function glide(goal)
    repeat
        steer_to(if type(goal) == "number" then goal else goal.world_position.x)
        wait()
    until hero().character.grounded
    steer_to(hero().world_position.x)
end

local function leap(from, goal)
    wait(walk(from))
    test.press("jump")
    wait()
    wait(glide(goal))
    test.release("jump")
    wait()
end

local function bounce(mushroom, goal)
    while hero().velocity.y <= 0 do
        steer_to(mushroom)
        wait()
    end
    wait(glide(goal))
end

local function stomp(from)
    wait(walk(from))
    local snail = next_one("snail")
    while snail.world_position.x - hero().world_position.x > 3 do
        wait()
    end
    test.press("jump")
    repeat
        steer_to(snail.world_position.x)
        wait()
    until not snail.alive
    test.release("jump")
    wait(glide(hero().world_position.x))
end

-- Waits until the next thing with this behaviour is about to set off from where it is nearest, or lowest.
local function await_start(behaviour, place)
    local thing = next_one(behaviour)
    while vector.magnitude(thing.world_position - place) > 0.3 do
        wait()
    end
    return thing
end

local function ride(from, start, finish)
    wait(walk(from))
    wait(await_start("lift", finish))
    local raft = wait(await_start("lift", start))
    wait(leap(from, raft))
    while vector.magnitude(raft.world_position - finish) > 0.1 do
        wait()
    end
end

-- Runs under a drip just after it has fallen.
local function dodge(from, to)
    wait(walk(from))
    local drip = next_one("drip")
    while drip.sprite.clip ~= "drop" do
        wait()
    end
    while drip.sprite.clip == "drop" do
        wait()
    end
    wait(walk(to))
end

local function leave()
    test.press("move_right")
    wait("level_done")
    test.release("move_right")
    wait("scene_loaded")
    wait(0.5)
end

local function at(x, y)
    return vector.create(x, y, 0)
end

local function meadow()
    wait(leap(8.5, 12))
    wait(leap(13.5, 16.5))
    wait(leap(17.5, 20.5))
    wait(leap(23.8, 28))
    wait(stomp(28.6))
    wait(leap(37.5, 40))
    wait(leap(45, 49.5))
    wait(bounce(53.5, 55))
    wait(walk(62.5))
    wait(ride(63.5, at(65.5, 5.5), at(71.5, 5.5)))
    wait(leap(72, 75))
    wait(stomp(76.6))
    wait(leap(82.5, 85))
    wait(leave())
end

local function cave()
    wait(leap(6.5, 9.5))
    wait(dodge(16, 19.5))
    wait(dodge(19.5, 24))
    wait(leap(25.8, 30))
    wait(walk(33.5))
    wait(await_start("moth", at(35.5, 5.5)))
    wait(leap(33.8, 38))
    wait(leap(39.8, 44))
    wait(ride(46.5, at(48.5, 3.5), at(48.5, 8.5)))
    wait(leap(48.5, 51.5))
    wait(stomp(52.6))
    wait(leap(60.5, 63))
    wait(leap(65.5, 69.5))
    wait(leap(71, 75))
    wait(dodge(76.5, 79.5))
    wait(leave())
end

local function cliffs()
    wait(leap(9.8, 13.8))
    wait(leap(15.8, 20))
    wait(ride(21.5, at(23.5, 3.5), at(29.5, 3.5)))
    wait(leap(30, 32.5))
    wait(leap(36, 39.6))
    wait(bounce(40.5, 42))
    wait(stomp(43.6))
    wait(leap(50.5, 53))
    wait(leap(54.9, 58.8))
    wait(walk(60.5))
    wait(await_start("moth", at(62.5, 10.5)))
    wait(leap(60.8, 65))
    wait(ride(66.5, at(68.5, 9.5), at(74.5, 9.5)))
    wait(leap(75, 77.5))
    wait(bounce(80.5, 81.7))
    wait(leap(82, 86.5))
    wait(leave())
end

function Tests.from_the_title_to_the_ending()
    wait(0.5)
    test.press("jump")
    wait()
    test.release("jump")
    wait("scene_loaded")
    wait(0.5)
    wait(meadow())
    wait(cave())
    wait(cliffs())
    wait("beacon_lit")
    wait(0.5)
    assert(game.pack("platformer").ended, "the beacon is lit, but the game has not ended")
end

return Tests
