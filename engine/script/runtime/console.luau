--!strict
-- This writes out the results of a line of the console.
local errors = require("./errors")
local order = require("./order")
local types = require("./types")

type Table = types.Table

local getmetatable: (unknown) -> unknown = getmetatable

local console = {}

local MAX_DEPTH, MAX_ENTRIES = 3, 40

-- A vector's component is written in the fewest digits that stand for it.
local function shortest(component: number): string
    local candidates =
        { string.format("%.6g", component), string.format("%.7g", component), string.format("%.8g", component) }
    for _, text in candidates do
        if vector.create(tonumber(text) or 0, 0, 0).x == component then
            return text
        end
    end
    return string.format("%.9g", component)
end

local function show(value: unknown, depth: number): string
    local metatable = type(value) == "table" and getmetatable(value)
    local tag = if type(metatable) == "table" then rawget(metatable :: Table, "__tostring") else metatable
    if type(value) == "vector" then
        return `({shortest(value.x)}, {shortest(value.y)}, {shortest(value.z)})`
    elseif type(value) == "function" or type(value) == "thread" or type(value) == "buffer" then
        -- To show its number would give it one, and looking at a value must change nothing.
        return type(value)
    elseif type(value) ~= "table" or (tag and tag ~= "part") then
        return if value == nil then "nil" else errors.describe(value)
    elseif depth == 0 then
        return "{...}"
    end
    local entries: { string } = {}
    local iterator, state = order.iter(order.pairs(value :: Table))
    for key, item in iterator :: typeof(order.step), state :: Table do
        local name = if type(key) == "string" then key else show(key, 0)
        local label = if key == #entries + 1 then "" else `{name} = `
        table.insert(entries, if #entries < MAX_ENTRIES then label .. show(item, depth - 1) else "...")
        if #entries > MAX_ENTRIES then
            break
        end
    end
    return if #entries == 0 then "{}" else `\{ {table.concat(entries, ", ")} }`
end

-- The result is a function that runs the line, and returns its results as one text.
function console.wrap(line: types.Function): () -> string
    return function(): string
        local results = table.pack(line())
        for index = 1, results.n do
            results[index] = show(results[index], MAX_DEPTH)
        end
        return table.concat(results, ", ", 1, results.n)
    end
end

return console
