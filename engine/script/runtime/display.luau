--!strict
-- This writes values out for a person: for `print`, the console and the debugger.
local errors = require("./errors")
local order = require("./order")
local types = require("./types")

type Table = types.Table

-- A table shows `entries` at most, and all tables together `left`. Those in `open` are being written.
type Limits = { entries: number, left: number, open: types.Set<unknown> }

local getmetatable: (unknown) -> unknown = getmetatable

local display = {}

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

-- A table that has a text of its own, as an entity has, is written as that.
function display.shows_contents(value: unknown): boolean
    local metatable = type(value) == "table" and getmetatable(value)
    local tag = if type(metatable) == "table" then rawget(metatable :: Table, "__tostring") else metatable
    return type(value) == "table" and (not tag or tag == "part")
end

local function show(value: unknown, depth: number, limits: Limits): string
    if type(value) == "vector" then
        return `({shortest(value.x)}, {shortest(value.y)}, {shortest(value.z)})`
    elseif type(value) == "function" or type(value) == "thread" or type(value) == "buffer" then
        -- To show its number would give it one, and looking at a value must change nothing.
        return type(value)
    elseif not display.shows_contents(value) then
        return if value == nil then "nil" else errors.describe(value)
    elseif depth == 0 or limits.open[value] then
        return "{...}"
    end
    local entries: { string } = {}
    local iterator, state = order.iter(order.pairs(value :: Table))
    limits.open[value] = true
    for key, item in iterator :: typeof(order.step), state :: Table do
        if #entries == limits.entries or limits.left <= 0 then
            table.insert(entries, "...")
            break
        end
        limits.left -= 1
        local name = if type(key) == "string" then key else show(key, 0, limits)
        local label = if key == #entries + 1 then "" else `{name} = `
        table.insert(entries, label .. show(item, depth - 1, limits))
    end
    limits.open[value] = nil
    return if #entries == 0 then "{}" else `\{ {table.concat(entries, ", ")} }`
end

function display.in_console(value: unknown): string
    return show(value, 3, { entries = 40, left = math.huge, open = {} })
end

function display.printed(value: unknown): string
    return show(value, 8, { entries = 100, left = 1000, open = {} })
end

function display.summary(value: unknown): string
    return show(value, 2, { entries = 8, left = 16, open = {} })
end

return display
