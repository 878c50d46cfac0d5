local Party = require("party")
local Quests = require("quests")
local expect = require("expect")
local Tests = {}

local function tap(key)
    test.tap(key)
    wait(0.1)
end

local function visit(name)
    Party.hero(1):arrive(world.find(name).position + vector.create(0, 0, 1))
    wait(0.8)
end

local function talk()
    wait(visit("shepherd"))
    repeat
        wait(tap("use"))
    until not Party.hero(1).screen
end

local function travel(scene)
    wait(game.pack("ember"):travel(scene, "start"))
end

function Tests.three_bells_earn_a_charm_that_softens_blows()
    wait(0.1)
    wait(tap("enter"))
    wait(tap("enter"))
    local hero = Party.hero(1)
    wait(talk())
    expect.equal(Quests.goals()[2], { message = "goal-bells", count = 0 })
    wait(visit("pier_bell"))
    wait(visit("pass_bell"))
    wait(talk())
    expect.equal(hero.inventory:has("wool_charm"), false)
    wait(travel("barrow"))
    wait(visit("barrow_bell"))
    expect.equal(Quests.goals()[2].message, "goal-bells-back")
    wait(travel("village"))
    wait(talk())
    expect.equal({ #Quests.goals(), Party.stash:count("bell"), hero.worn }, { 1, 0, "wool_charm" })
    expect.equal(world.find("first_sheep").mesh.parts.bell.visible, true)
    hero:heal(100)
    hero:take_hit(20, vector.zero)
    expect.equal(hero.health.lost, 14)
end

return Tests
