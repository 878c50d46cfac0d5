--!strict
-- Iteration in an order that depends on a table's contents alone. Luau's own depends on its history and on
-- addresses, so it would change across a load.
local _native: any, core: any, entities: any = ...

local order: any = {}
local ids: any = entities.ids

local RANKS: any = { number = 1, string = 2, table = 3, boolean = 4, vector = 5 }

local function precedes(a: any, b: any): boolean
    local kind = type(a)
    local rank, other = RANKS[kind], RANKS[type(b)]
    if not rank or not other or (rank == 3 and not ids[a]) or (other == 3 and not ids[b]) then
        core.fail(
            "this loop would have no repeatable order: keys must be numbers, strings, entities, booleans or vectors"
        )
    elseif rank ~= other then
        return rank < other
    elseif kind == "table" then
        return ids[a] < ids[b]
    elseif kind == "boolean" then
        return b and not a
    elseif kind == "vector" then
        local u: vector, v: vector = a, b
        return if u.x ~= v.x then u.x < v.x elseif u.y ~= v.y then u.y < v.y else u.z < v.z
    end
    return a < b
end

local function is_array(map: any): boolean
    local count = 0
    for key in next, map do
        count += 1
        if key ~= count then
            return false
        end
    end
    return true
end

local function keys_of(map: any): { any }
    local keys: { any }, kind, mixed = {}, type((next(map))), false
    local is_entity = ids[map] ~= nil
    for key in next, map do
        -- An entity holds its position as a field only at times, for speed.
        if not (is_entity and key == "position") then
            table.insert(keys, key)
            mixed = mixed or type(key) ~= kind
        end
    end
    table.sort(keys, if mixed or (kind ~= "string" and kind ~= "number") then precedes else nil)
    return keys
end

function order.pairs(map: any): (any, any?)
    core.expect(type(map) == "table", "pairs", "a table", map)
    if getmetatable(map) == "part" then
        map = entities.contents(map)
    end
    if is_array(map) then
        return next, map
    end
    local keys, at = keys_of(map), 0
    return function(): (any, any)
        while at < #keys do
            at += 1
            local key = keys[at]
            local value = rawget(map, key)
            if value ~= nil then
                return key, value
            end
        end
        return nil, nil
    end
end

-- Where the last walk by `next` stands, so that such a walk sorts once and not at every step.
local walk: any = {}

function order.next(map: any, key: any): (any, any)
    core.expect(type(map) == "table", "next", "a table", map)
    if key == nil and rawget(map, 1) ~= nil and is_array(map) then
        return 1, map[1]
    elseif key == nil or walk.map ~= map or (walk :: any).keys[walk.at] ~= key then
        walk = { map = map, keys = if next(map) == nil then {} else keys_of(map), at = 0 }
        while key ~= nil and walk.at < #walk.keys and not precedes(key, walk.keys[walk.at + 1]) do
            walk.at += 1
        end
    end
    repeat
        walk.at += 1
        key = walk.keys[walk.at]
    until key == nil or rawget(map, key) ~= nil
    if key == nil then
        return nil, nil
    end
    return key, rawget(map, key)
end

function order.end_tick()
    if walk.map then
        walk = {}
    end
end

-- Stands around the list of every `for ... in`.
function order.iter(source: any, state: any, first: any): (any, any?, any?)
    if source == order.next and first == nil then
        return order.pairs(state)
    elseif type(source) == "table" then
        local meta: any = getmetatable(source)
        if type(meta) ~= "table" or not (rawget(meta, "__iter") or rawget(meta, "__call")) then
            return order.pairs(source)
        end
    end
    return source, state, first
end

-- All the rounds of a loop that waits, `width` values each, taken as it is entered.
function order.items(width: number, ...: any): any
    local step, state, control = order.iter(...)
    local meta: any = type(step) == "table" and getmetatable(step)
    if meta and meta.__iter then
        step, state, control = (meta :: any).__iter(step)
    end
    local items: any = { n = 0 }
    while true do
        local round: any = table.pack(step(state, control))
        control = round[1]
        if control == nil then
            return items
        elseif items.n >= 1e6 * width then
            core.fail("a loop that waits can go over at most a million items")
        end
        table.move(round, 1, width, items.n + 1, items)
        items.n += width
    end
end

return order
