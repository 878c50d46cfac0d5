--!strict
-- Scripts loop over a table in an order that depends on its keys alone. `order.rs` sorts the keys.
local errors = require("./errors")
local native = require("./native")
local types = require("./types")

type Table = types.Table

local getmetatable: (unknown) -> unknown = getmetatable
local ordered_next, sorted = native.next, native.sorted

local order = {}

-- A loop's state is its table, the place in the state of the last key given, and then all the keys.
local function step(state: Table): (unknown, unknown)
    local map, at = rawget(state, 1) :: Table, rawget(state, 2) :: number
    for index = at + 1, rawlen(state) do
        local key = rawget(state, index)
        local value = rawget(map, key)
        if value ~= nil then
            rawset(state, 2, index)
            return key, value
        end
    end
    return nil, nil
end
order.step = step

-- A component view holds no values, so a loop goes over a copy of what it shows. A rule's `data.prefabs` and its like
-- hold none either, and give all of theirs for the key `true`.
local function contents(map: Table): Table
    local tag = getmetatable(map)
    return if tag == "part" then native.copy(map) elseif tag == "files of a rule" then map[true] :: Table else map
end

function order.pairs(map: Table): (typeof(ordered_next), Table, nil)
    errors.expect(type(map) == "table", "pairs", "a table", map)
    return ordered_next, contents(map), nil
end

-- The rewriter puts a call of this around the list of every `for ... in`.
function order.iter(source: unknown, state: unknown, first: unknown): (unknown, unknown, unknown)
    local keys: Table?, map: unknown = nil, state
    if type(source) == "table" then
        map = contents(source :: Table)
        keys = sorted(map :: Table)
    elseif source == ordered_next and first == nil and type(state) == "table" then
        keys = sorted(state :: Table, true)
    end
    if not keys then
        return source, state, first
    elseif rawequal(keys, map) then
        return keys, nil, nil
    end
    return step, keys, nil
end

-- In a save of format 1, a waiting loop has a copy of all its rounds. Its state is the values, the place where this
-- round's start, and how many each round has.
function order.next_of_copy(state: Table): ...unknown
    local count = state[3] :: number
    local first = state[2] :: number + count
    state[2] = first
    return table.unpack(state[1] :: { unknown }, first, first + count - 1)
end

return order
