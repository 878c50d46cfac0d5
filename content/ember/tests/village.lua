local Party = require("party")
local expect = require("expect")
local Tests = {}

local function tap(key)
    test.tap(key)
    wait(0.15)
end

local function begin(name)
    wait(0.1)
    test.click(world.find("begin"))
    wait(0.1)
    test.type(name)
    wait(0.1)
    wait(tap("enter"))
    return Party.hero(1)
end

local function greet(name)
    Party.hero(1):arrive(world.find(name).position + vector.create(0, 0, 1.2))
    wait(0.15)
    wait(tap("use"))
end

function Tests.the_elder_says_a_typed_name_as_it_is_in_either_language()
    local hero = wait(begin(" [b]Ян "))
    wait(greet("elder"))
    assert(string.find(ui.text(hero:find("line")), "[b]Ян! Look at", 1, true), ui.text(hero:find("line")))
    settings.change({ language = "de" })
    wait(0.1)
    assert(string.find(ui.text(hero:find("line")), "[b]Ян! Sieh dir", 1, true), ui.text(hero:find("line")))
end

function Tests.the_herbalist_gives_no_credit()
    local hero = wait(begin(""))
    expect.equal(hero.hero_name, "Ash")
    Party.give(hero, "coin", 15)
    wait(greet("herbalist"))
    for _ = 1, 4 do
        wait(tap("use"))
    end
    expect.equal(hero:find("line").widget.message, "herbalist-short")
    expect.equal({ Party.stash:count("coin"), hero.inventory:count("draught") }, { 7, 3 })
end

function Tests.ice_bars_the_north_road_until_the_elder_gives_her_flame()
    local hero = wait(begin("Ada"))
    hero:arrive(vector.create(0, 0, -16))
    test.press("move_forward")
    test.press("flame")
    wait(1)
    assert(hero.position.z > -18, `the hero got to {hero.position}`)
end

return Tests
