-- Two players go from the title to the ending, by input alone. They read the world to steer, and never write it.
local Party = require("party")
local Story = require("story")
local expect = require("expect")
local space = require("space")
local Tests = {}

local PLAYERS = { 1, 2 }
-- Players think this often, which keeps the test cheap and its recording small.
local BEAT = ticks(5)
local RADIUS = { radius = 0.35 }

local function tap(player, key)
    test.player(player).tap(key)
    wait(ticks(3))
end

local function steer(player, way)
    local keys = test.player(player)
    keys.set("left_stick_right", math.max(way.x, 0))
    keys.set("left_stick_left", math.max(-way.x, 0))
    keys.set("left_stick_down", math.max(way.z, 0))
    keys.set("left_stick_up", math.max(-way.z, 0))
end

local function hold(player, action, is_held)
    test.player(player).set(action, if is_held then 1 else 0)
end

local function let_go()
    for _, player in PLAYERS do
        steer(player, vector.zero)
        for _, action in { "attack", "flame", "roll", "drink", "use" } do
            hold(player, action, false)
        end
    end
end

-- Gives whether the hero is within `near` of the place already.
local function head_for(hero, place, near)
    if space.distance(hero.position, place) <= near then
        steer(hero.player, vector.zero)
        return true
    end
    local corner = place
    for _, point in navigation.path(hero.position, navigation.nearest(place) or place, RADIUS) or {} do
        if space.distance(hero.position, point) > 0.45 then
            corner = point
            break
        end
    end
    steer(hero.player, space.direction(hero.position, corner))
    return false
end

local function hunters()
    local found = {}
    for _, enemy in world.query("enemy", "#breakable") do
        if enemy.quarry then
            table.insert(found, enemy)
        end
    end
    return found
end

local function is_in_danger(hero)
    for _, hazard in world.query("hazard") do
        local fill = hazard:find("fill")
        local is_due = fill.mesh.visible and fill.scale.x > 0.7
        if is_due and space.distance(hero.position, hazard.position) < hazard.scale.x + 0.3 then
            return true
        end
    end
    return false
end

-- Fights, drinks or helps the other up, and gives whether there was any need.
local function fend(hero, enemies, is_even)
    local player, friend = hero.player, Party.hero(3 - hero.player)
    local enemy = space.nearest(enemies, hero.position, math.huge)
    local is_needed = not friend:has_tag("standing")
    hold(player, "attack", enemy and space.distance(hero.position, enemy.position) < 3.2)
    hold(player, "flame", enemy and space.distance(hero.position, enemy.position) < 9)
    hold(player, "roll", is_even and is_in_danger(hero))
    hold(player, "drink", is_even and hero.health.lost >= 60)
    hold(player, "use", is_even and is_needed and hero.at_hand == friend)
    if is_needed then
        head_for(hero, friend.position, 1.2)
    elseif enemy then
        head_for(hero, enemy.position, 1.3 + 0.4 * enemy.scale.x)
    end
    return is_needed or enemy ~= nil
end

-- Both make for a place, fighting whatever comes, until `is_done` or, without that, until they are there.
local function go(place, near, is_done)
    for beat = 1, 900 do
        local enemies, are_there = hunters(), true
        for _, hero in Party.heroes() do
            local is_there = not fend(hero, enemies, beat % 2 == 0) and head_for(hero, place, near)
            are_there = are_there and is_there
        end
        if if is_done then is_done() else are_there then
            let_go()
            wait(0.15)
            return
        end
        wait(BEAT)
    end
    error(`stuck at {Party.hero(1).position} and {Party.hero(2).position} on the way to {place}`)
end

local function clear(x, z, flag)
    wait(go(vector.create(x, 0, z), 1.5, function()
        return Story.has(flag)
    end))
    wait(0.3)
end

local function use(player, name)
    local thing = world.find(name)
    wait(go(thing.world_position, thing.usable.reach - 0.45))
    expect.equal(Party.hero(player).at_hand, thing)
    wait(tap(player, "use"))
end

-- Gives these answers in turn, and reads on wherever there is no choice.
local function talk(player, name, answers)
    wait(use(player, name))
    for _ = 1, 60 do
        local screen = Party.hero(player).screen
        if not screen then
            expect.equal(answers, {})
            return
        end
        local focused = ui.player(player).focused.name
        if screen:find("line").widget.reveal < 1 or focused == "answer-go-on" then
            wait(0.2)
            wait(tap(player, "use"))
        elseif focused == answers[1] then
            table.remove(answers, 1)
            wait(tap(player, "enter"))
        else
            wait(tap(player, "down"))
        end
    end
    error(`the talk with {name} does not end`)
end

local function travel(name, scene)
    wait(use(1, name))
    wait(1)
    expect.equal(world.scene_name, scene)
end

-- Throws flames from a place until the thing has melted or caught fire.
local function burn(name, x, z)
    local thing = world.find(name)
    wait(go(vector.create(x, thing.position.y, z), 0.8))
    for _ = 1, 100 do
        if not (thing.alive and thing:has_tag("flammable")) then
            let_go()
            return
        end
        hold(1, "flame", true)
        hold(2, "flame", true)
        wait(BEAT)
    end
    error(`{name} does not burn`)
end

local function begin()
    settings.change({ effects = 0 }) -- nobody is watching
    wait(0.2)
    wait(tap(1, "enter"))
    test.player(2).join()
    wait(0.2)
    for player, name in { "Ada", "Björn" } do
        test.player(player).type(name)
        wait(0.1)
        wait(tap(player, "enter"))
        expect.equal(Party.hero(player).hero_name, name)
    end
end

local function village()
    wait(talk(2, "child", { "child-fire" }))
    wait(talk(1, "elder", { "elder-pay", "elder-accept" }))
    wait(talk(1, "herbalist", { "buy-draught", "answer-bye" }))
    wait(burn("west_ice", -1.5, -14))
    wait(travel("barrow_way", "barrow"))
end

local function seals()
    wait(talk(2, "warden", { "warden-king", "answer-bye" }))
    wait(burn("entry_ice", 0, -2))
    wait(clear(0, -19, "guard_hall"))
    wait(burn("west_ice", -6, -40))
    wait(clear(-21, -41, "sun_hall"))
    for round = 1, 3 do
        for _, number in { 2, 3, 4, 1 } do
            local brazier = world.find(`brazier_{number}`)
            if not brazier.is_lit then
                wait(burn(brazier.name, brazier.position.x, brazier.position.z + (if number % 3 == 1 then -3 else 3)))
            end
        end
        assert(round < 3 or Story.has("braziers"), "the braziers go out too soon")
    end
    wait(0.3)
    wait(use(1, "sun_chest"))
    wait(burn("east_ice", 6, -40))
    wait(clear(26, -41, "moon_hall"))
    wait(use(2, "moon_chest"))
end

local function errands()
    wait(travel("crossing_stone", "village"))
    expect.equal(world.find("west_ice"), nil)
    wait(talk(1, "smith", { "smith-forge" }))
    wait(talk(1, "herbalist", { "buy-oak_charm", "answer-bye" }))
    wait(talk(2, "herbalist", { "buy-draught", "buy-draught", "answer-bye" }))
    wait(travel("village_stone", "barrow"))
    expect.equal(world.find("sun_chest").usable.enabled, false)
end

local function king()
    wait(use(2, "crossing_fire"))
    wait(use(1, "door"))
    wait(1.7)
    wait(clear(0, -70, "king_beaten"))
    wait(talk(2, "king", { "king-spare" }))
    wait(0.3)
    wait(travel("throne_stone", "village"))
end

function Tests.two_players_can_play_to_the_ending()
    wait(begin())
    wait(village())
    wait(seals())
    wait(errands())
    wait(king())
    wait(use(1, "hearth"))
    wait(6)
    expect.equal(game.pack("ember").ended, true)
    expect.equal(world.find("story/words").widget.message, "ending-spared")
    -- The engine's tests compare this line with how the recording of this test ends.
    local first, second = Party.hero(1), Party.hero(2)
    print(
        ui.text(world.find("story/tally")),
        Party.stash:count("coin"),
        first.inventory:count("draught"),
        second.position
    )
end

return Tests
