--!strict
-- What a hero carries, and what the party shares. Choosing a draught drinks it, and choosing a charm wears it.
local Party = require("party")

local items = game.read("data/items.toml")

local Bag: Behaviour = { fields = { hero = field.entity, shown = "" } }

local SLOTS = 10

function Bag:start()
    self:fill("")
end

-- Each slot is named for its item.
function Bag:fill(focus: string)
    local grid, count = self:get_child("grid"), 0
    for _, slot in grid.children do
        slot:despawn()
    end
    for _, inventory in { self.hero.inventory, Party.stash } do
        for _, item in inventory:list() do
            local slot = world.spawn({ prefab = "ui/slot", name = item, parent = grid })
            local label, amount = slot:get_child("label").widget, inventory:count(item)
            slot:get_child("icon").widget.image = items[item].icon
            label.message = if item == self.hero.worn then "bag-worn" else ""
            label.text = if amount > 1 then tostring(amount) else ""
            count += 1
            if count == 1 or item == focus then
                ui.player(self.hero.player).focus(slot)
            end
        end
    end
    for _ = count + 1, SLOTS do
        world.spawn({ prefab = "ui/slot", name = "empty", parent = grid, widget = { enabled = false } })
    end
end

function Bag:update()
    local focused = ui.player(self.hero.player).focused
    local item = if focused and items[focused.name] then focused.name else ""
    if item ~= self.shown then
        self.shown = item
        self:get_child("item").widget.message = if item == "" then "" else `item-{item}`
        self:get_child("about").widget.message = if item == "" then "" else `about-{item}`
    end
end

function Bag:on_signal(name: string, data: any)
    if name == "cancelled" or (name == "clicked" and data.name == "close") then
        self.hero:close()
    elseif name == "clicked" and items[data.name] then
        if items[data.name].charm then
            self.hero.worn = data.name
        elseif data.name == "draught" then
            self.hero:drink()
        end
        self:fill(data.name)
    end
end

function Bag:on_reload()
    self:fill(self.shown)
end

return Bag
