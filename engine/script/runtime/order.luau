--!strict
-- Loops in an order that depends on a table's keys alone, on top of `order.rs`.
local native: any, core: any, entities: any = ...

local order: any = {}
local ordered_next: any, sorted: any = native.next, native.sorted

-- A loop's state is its table, the place in the state of the last key given, and then all the keys.
local function step(state: { any }): (any, any)
    local map: any, at: number = rawget(state :: any, 1), rawget(state :: any, 2) :: any
    for index = at + 1, rawlen(state) do
        local key = rawget(state :: any, index)
        local value = rawget(map, key)
        if value ~= nil then
            rawset(state :: any, 2, index)
            return key, value
        end
    end
    return nil, nil
end
order.step = step

function order.pairs(map: any): (any, any, any)
    core.expect(type(map) == "table", "pairs", "a table", map)
    return ordered_next, if getmetatable(map) == "part" then entities.contents(map) else map, nil
end

-- Stands around the list of every `for ... in`.
function order.iter(source: any, state: any, first: any): (any, any?, any?)
    local keys: any
    if type(source) == "table" then
        keys = sorted(if getmetatable(source) == "part" then entities.contents(source) else source)
    elseif source == ordered_next and first == nil and type(state) == "table" then
        keys = sorted(state, true)
    end
    if not keys then
        return source, state, first
    elseif rawequal(keys, source) or rawequal(keys, state) then
        return keys, nil, nil
    end
    return step, keys, nil
end

-- In a save of format 1, a waiting loop has a copy of all its rounds: the values, where this round's start, and how
-- many each round has.
function order.next_of_copy(state: { any }): ...any
    state[2] += state[3]
    return table.unpack(state[1], state[2], state[2] + state[3] - 1)
end

return order
