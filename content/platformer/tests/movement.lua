-- The meadow starts with level ground, 3 m up.
local expect = require("expect")
local Tests = { scene = "meadow" }

local function hero_at(x, y)
    wait(0.2)
    local hero = world.find("hero")
    hero:teleport(vector.create(x, y, 0))
    wait(ticks(2))
    return hero
end

local function height_of_jump(hero, held)
    local ground, highest = hero.world_position.y, 0
    test.press("jump")
    for tick = 1, 60 do
        wait()
        test.set("jump", if tick < held then 1 else 0)
        highest = math.max(highest, hero.world_position.y - ground)
    end
    return highest
end

function Tests.a_held_jump_is_full_and_a_tap_is_a_hop()
    local hero = wait(hero_at(4, 3))
    local full = wait(height_of_jump(hero, 50))
    expect.near(full, hero.jump_height, 0.05)
    local hop = wait(height_of_jump(hero, 3))
    assert(hop > 1 and hop < full / 2, `a tap went {hop} m up`)
end

local function jumps_after_the_edge(seconds)
    local hero = wait(hero_at(23, 6))
    test.press("move_right")
    while hero.character.grounded do
        wait()
    end
    wait(seconds)
    test.press("jump")
    wait(ticks(2))
    return hero.velocity.y > 0
end

function Tests.a_jump_just_after_the_edge_works()
    local jumped = wait(jumps_after_the_edge(0.05))
    expect.equal(jumped, true)
end

function Tests.a_jump_long_after_the_edge_does_not()
    local jumped = wait(jumps_after_the_edge(0.15))
    expect.equal(jumped, false)
end

local function jumps_when_pressed_at(height)
    local hero = wait(hero_at(4, 9))
    while hero.world_position.y > 3 + height do
        wait()
    end
    test.press("jump")
    while not hero.character.grounded do
        wait()
    end
    wait(ticks(3))
    return hero.velocity.y > 0
end

function Tests.a_press_just_before_landing_is_remembered()
    local jumped = wait(jumps_when_pressed_at(1.2))
    expect.equal(jumped, true)
end

function Tests.a_press_long_before_landing_is_not()
    local jumped = wait(jumps_when_pressed_at(4))
    expect.equal(jumped, false)
end

function Tests.a_mushroom_throws_the_hero_higher_than_a_jump()
    local hero = wait(hero_at(53.5, 5))
    wait(0.5)
    expect.near(hero.world_position.y, 5 + world.query("mushroom")[1].height, 0.2)
end

function Tests.a_raft_carries_the_hero()
    local hero = wait(hero_at(66, 6.2))
    local raft = world.query("lift")[1]
    wait(0.3)
    local seat = hero.world_position - raft.world_position
    wait(1.5)
    expect.near(hero.world_position - raft.world_position, seat, 0.01)
    assert(hero.world_position.x > 69, "the raft has not moved")
end

return Tests
