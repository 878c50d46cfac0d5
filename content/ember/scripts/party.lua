--!strict
-- The heroes as a group, and what they share.
local Inventory = require("inventory")
local space = require("space")

local items = game.read("data/items.toml")

local Party = {
    stash = Inventory.new(),
    -- Where they wake when all have fallen.
    checkpoint = vector.zero,
    -- True during a journey or a cutscene, when no hero acts or is hurt.
    is_held = false,
    victories = 0,
}

-- Those whose players are here.
function Party.heroes(): { Entity }
    return world.query("#present")
end

-- The hero of a player, even of one who has left.
function Party.hero(player: number): Entity?
    for _, hero in world.query("hero") do
        if hero.player == player then
            return hero
        end
    end
    return nil
end

function Party.standing(): { Entity }
    return world.query("#present", "#standing")
end

function Party.nearest(point: vector, within: number): Entity?
    return space.nearest(Party.standing(), point, within)
end

-- Puts everyone in a row at a place, which becomes the checkpoint.
function Party.gather(place: vector)
    local heroes = Party.heroes()
    Party.checkpoint = place
    for index, hero in heroes do
        hero:arrive(place + vector.create(index - (#heroes + 1) / 2, 0, 0))
    end
end

function Party.heal()
    for _, hero in Party.heroes() do
        hero:heal(math.huge)
    end
end

-- Shows a message to every player.
function Party.tell(message: string, values: any?)
    signal.send("notice", { message = message, values = values })
end

-- An item that is `shared` goes to the stash, and any other to the hero.
function Party.give(hero: Entity, item: string, amount: number?)
    local kind = items[item]
    local inventory = if kind.shared then Party.stash else hero.inventory
    inventory:add(item, amount)
    if kind.charm and not hero:charm().icon then
        hero.worn = item
    end
    audio.play(kind.sound or "sounds/found")
    if not kind.quiet then
        signal.send("found", { item = item, hero = hero })
    end
end

return Party
