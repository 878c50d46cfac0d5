local Party = require("party")
local Story = require("story")
local expect = require("expect")
local space = require("space")
local Tests = { scene = "barrow" }

local function tap(player, key)
    test.player(player).tap(key)
    wait(0.15)
end

-- Gives a player's hero, with the name card out of the way.
local function enter(player, x, z)
    test.player(player).join()
    wait(0.1)
    wait(tap(player, "enter"))
    Party.hero(player):arrive(vector.create(x, 0, z))
    wait(0.15)
    return Party.hero(player)
end

local function spawn(kind, x, z)
    return world.spawn({ prefab = `enemies/{kind}`, position = { x, 0, z } })
end

function Tests.a_hero_strikes_without_stopping()
    local hero = wait(enter(1, -3, 2))
    local brute = spawn("brute", -0.5, 3)
    test.press("move_right")
    test.press("attack")
    wait(0.25)
    expect.equal({ hero.animation.layers.arms.state, hero.animation.layers.body.state }, { "slash", "move" })
    expect.equal(brute.health.lost, 10)
    assert(hero.position.x > -2.3, "the swing stopped the hero")
end

function Tests.an_enemy_finds_its_way_round_the_pit()
    world.find("sun_fight"):despawn()
    local hero = wait(enter(1, -23, -42))
    local rimeling = spawn("rimeling", -33, -42)
    while hero.health.lost == 0 do
        assert(game.time < 9, `it got to {rimeling.position}`)
        assert(space.distance(rimeling.position, vector.create(-28, 0, -42)) > 4, "it crossed the pit")
        wait(0.1)
    end
end

function Tests.a_roll_escapes_a_blow()
    local hero = wait(enter(1, 0, 2))
    wait(tap(1, "roll"))
    hero:take_hit(30, vector.zero)
    expect.equal(hero.health.lost, 0)
    wait(0.4)
    hero:take_hit(30, vector.zero)
    expect.equal(hero.health.lost, 30)
end

function Tests.a_friend_helps_a_fallen_hero_up_and_a_fallen_party_wakes_at_the_checkpoint()
    local first, second = wait(enter(1, -1, -2)), wait(enter(2, 0, -2))
    second:take_hit(1000, vector.zero)
    wait(0.15)
    wait(tap(1, "use"))
    expect.equal(second:health_left(), 50)
    wait(2)
    first:take_hit(1000, vector.zero)
    second:take_hit(1000, vector.zero)
    wait(3.5)
    expect.equal({ first:health_left(), second:health_left() }, { 100, 100 })
    assert(space.distance(first.position, world.find("start").position) < 1, `woke at {first.position}`)
end

function Tests.the_bag_wears_charms_and_drinks_draughts()
    local hero = wait(enter(1, 0, 2))
    Party.give(hero, "fox_charm")
    Party.give(hero, "oak_charm")
    hero:take_hit(60, vector.zero)
    wait(tap(1, "bag"))
    test.click(hero:find("oak_charm"))
    wait(0.1)
    test.click(hero:find("draught"))
    wait(0.1)
    expect.equal({ hero.worn, hero:health_left(), hero.inventory:count("draught") }, { "oak_charm", 130, 1 })
    wait(tap(1, "escape"))
    expect.equal({ hero:can_act(), game.paused }, { true, false })
    wait(tap(1, "tab"))
    expect.equal(hero:is_in("bag"), true)
    wait(tap(1, "tab"))
    expect.equal(hero:can_act(), true)
end

function Tests.braziers_go_out_unless_all_burn_together()
    local first = world.find("brazier_1")
    first.seconds = 0.2
    first:take_hit()
    wait(0.3)
    for number = 2, 4 do
        world.find(`brazier_{number}`):take_hit()
    end
    expect.equal({ first.is_lit, Story.has("braziers") }, { false, false })
    first:take_hit()
    wait(0.3)
    expect.equal(first.is_lit, true)
    expect.equal(world.find("west_ward"), nil)
end

function Tests.the_door_needs_both_seals()
    local hero = wait(enter(1, 0, -46.5))
    Party.give(hero, "sun_seal")
    wait(tap(1, "use"))
    expect.equal({ Story.has("door_open"), Party.stash:count("sun_seal") }, { false, 1 })
end

function Tests.without_his_name_the_king_can_only_be_shattered()
    local hero, king = wait(enter(1, 0, -74.5)), world.find("king")
    king:take_hit(1e6, hero.position)
    wait(0.15)
    for _ = 1, 3 do
        wait(tap(1, "use"))
    end
    expect.equal(#hero:find("answers").children, 2)
    wait(tap(1, "use"))
    wait(tap(1, "use"))
    expect.equal({ king.alive, Party.stash:has("ember"), hero:can_act() }, { false, true, true })
end

function Tests.four_can_play_and_one_who_leaves_keeps_their_hero()
    for player = 1, 4 do
        wait(enter(player, player - 2.5, 2))
    end
    local third = Party.hero(3)
    Party.give(third, "fox_charm")
    input.player(3).leave()
    wait(0.1)
    expect.equal({ #Party.heroes(), third.mesh.visible }, { 3, false })
    test.player(3).join()
    wait(0.1)
    expect.equal({ #Party.heroes(), Party.hero(3) == third, third.worn }, { 4, true, "fox_charm" })
end

return Tests
