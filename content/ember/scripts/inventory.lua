--!strict
-- A class: how many of each item someone has. data/items.toml says what the items are.
local items = game.read("data/items.toml")

local Inventory = {}
Inventory.__index = Inventory

export type Inventory = typeof(setmetatable({} :: { counts: { [string]: number } }, Inventory))

function Inventory.new(): Inventory
    return setmetatable({ counts = {} }, Inventory)
end

function Inventory.count(self: Inventory, item: string): number
    return self.counts[item] or 0
end

function Inventory.has(self: Inventory, item: string): boolean
    return self:count(item) > 0
end

function Inventory.add(self: Inventory, item: string, amount: number?)
    self.counts[item] = self:count(item) + (amount or 1)
end

-- Takes all of the amount or none of it, and says which.
function Inventory.take(self: Inventory, item: string, amount: number?): boolean
    local left = self:count(item) - (amount or 1)
    if left >= 0 then
        self.counts[item] = left
    end
    return left >= 0
end

-- The items of a mod that is off are left out, and stay counted for its return.
function Inventory.list(self: Inventory): { string }
    local names = {}
    for item, count in self.counts do
        if count > 0 and items[item] then
            table.insert(names, item)
        end
    end
    return names
end

return Inventory
