--!strict
local Party = require("party")

local items = game.read("data/items.toml")

-- She sells every item that has a `price`, under the message `buy-ITEM`, and a charm only to one who lacks it.
return function(talk: Entity)
    local line = "herbalist-greeting"
    while true do
        local answers, wares, prices = {}, {}, {}
        for name, item in items do
            if item.price and not (item.charm and talk.hero.inventory:has(name)) then
                table.insert(answers, `buy-{name}`)
                wares[`buy-{name}`], prices[name] = name, item.price
            end
        end
        table.insert(answers, "answer-bye")
        local ware = wares[wait(talk:ask(line, answers, prices))]
        if not ware then
            return
        elseif Party.stash:take("coin", prices[ware]) then
            Party.give(talk.hero, ware)
            line = "herbalist-sold"
        else
            line = "herbalist-short"
        end
    end
end
