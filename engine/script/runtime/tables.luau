--!strict
-- These functions read, copy and compare tables. None of them runs a script's metamethods.
local types = require("./types")

type Table = types.Table

local getmetatable: (unknown) -> unknown = getmetatable

local tables = {}

-- The result is a field of a script's table, or of the tables that it inherits from.
function tables.member(module: Table, key: unknown): unknown
    local from = module
    for _ = 1, 16 do
        local value = rawget(from, key)
        local metatable = value == nil and getmetatable(from)
        local parent = type(metatable) == "table" and rawget(metatable :: Table, "__index")
        if type(parent) ~= "table" then
            return value
        end
        from = parent :: Table
    end
    return nil
end

function tables.without_holes<T>(list: { T | false }): { T }
    local kept: { T } = table.create(#list)
    for _, item in list do
        if item then
            table.insert(kept, item)
        end
    end
    return kept
end

function tables.sorted_keys<K, V>(map: { [K]: V }): { K }
    local keys: { K } = {}
    for key in next, map do
        table.insert(keys, key)
    end
    table.sort(keys)
    return keys
end

-- Each owner of a table gets its own copy, unless the table is a class, an entity or the like.
local function is_copied(value: unknown): boolean
    if type(value) ~= "table" or type(getmetatable(value) or {}) ~= "table" then
        return false
    end
    for key in next, value :: Table do
        if type(key) == "string" and string.sub(key, 1, 2) == "__" then
            return false
        end
    end
    return true
end
tables.is_copied = is_copied

-- The copy is deep, and what the tables of the original share, those of the copy share too.
local function copy(value: unknown, copies: Table?): unknown
    if not is_copied(value) then
        return value
    end
    local seen: Table = copies or {}
    if not seen[value] then
        local result: Table = {}
        seen[value] = result
        for key, item in next, value :: Table do
            result[key] = copy(item, seen)
        end
        setmetatable(result, getmetatable(value) :: Table)
    end
    return seen[value]
end
tables.copy = copy

-- Two values are equal if one could be a copy of the other.
local function equal(a: unknown, b: unknown, compared: Table?): boolean
    if rawequal(a, b) or not (is_copied(a) and is_copied(b) and rawequal(getmetatable(a), getmetatable(b))) then
        return rawequal(a, b)
    end
    local seen: Table = compared or {}
    if seen[a] then
        return rawequal(seen[a], b)
    end
    seen[a] = b
    for key, item in next, a :: Table do
        if not equal(item, rawget(b :: Table, key), seen) then
            return false
        end
    end
    for key in next, b :: Table do
        if rawget(a :: Table, key) == nil then
            return false
        end
    end
    return true
end
tables.equal = equal

return tables
