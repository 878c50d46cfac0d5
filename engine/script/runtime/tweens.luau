--!strict
-- A tween is a task whose code is the engine's, so it is saved, paused and cancelled like any other.
local entities = require("./entities")
local errors = require("./errors")
local native = require("./native")
local running = require("./running")
local starting = require("./starting")
local tables = require("./tables")
local tasks = require("./tasks")
local types = require("./types")

type Entity = types.Entity
type Table = types.Table
type Tween = types.Tween

local FINISHED, WAITS_A_TICK = tasks.FINISHED, tasks.WAITS_A_TICK

local tweens = {}

-- Each curve eases in, and the other forms are made from it.
local CURVES: { [string]: (number) -> number } = {
    quad = function(t: number): number
        return t * t
    end,
    cubic = function(t: number): number
        return t * t * t
    end,
    sine = function(t: number): number
        return 1 - math.cos(t * math.pi / 2)
    end,
    expo = function(t: number): number
        return (2 ^ (10 * t) - 1) / 1023
    end,
    back = function(t: number): number
        return t * t * (2.7 * t - 1.7)
    end,
    elastic = function(t: number): number
        return (2 ^ (10 * t) - 1) / 1023 * math.cos((1 - t) * 6.5 * math.pi)
    end,
    bounce = function(t: number): number
        return t * t * math.abs(math.cos((1 - t) * 3.5 * math.pi))
    end,
}

local EASINGS: { [string]: (number) -> number } = {
    linear = function(t: number): number
        return t
    end,
}
for name, curve in CURVES do
    EASINGS[`{name}_in`] = curve
    EASINGS[`{name}_out`] = function(t: number): number
        return 1 - curve(1 - t)
    end
    EASINGS[`{name}_in_out`] = function(t: number): number
        return if t < 0.5 then curve(2 * t) / 2 else 1 - curve(2 - 2 * t) / 2
    end
end

-- The results are the table that holds the last key of a path such as "light.brightness", and that key.
local function resolve(entity: Entity, path: string): (Table, string)
    local keys, parent: Table = string.split(path, "."), entity
    for index = 1, #keys - 1 do
        parent = parent[keys[index]] :: Table
        errors.expect(type(parent) == "table", `tween: {path}`, `a table at {keys[index]}`, parent)
    end
    return parent, keys[#keys]
end

-- The result is a copy of a list of numbers, such as a `vec4`, or nil for anything else.
local function numbers_in(value: unknown): { number }?
    if type(value) ~= "table" or getmetatable(value :: Table) ~= nil then
        return nil
    end
    local list = {}
    for index, item in ipairs((value :: unknown) :: { unknown }) do
        if type(item) ~= "number" or item ~= item then
            return nil
        end
        list[index] = item :: number
    end
    return if #list > 0 then list else nil
end

local function blend(from: unknown, to: unknown, share: number): unknown
    if type(from) ~= "table" then
        -- Vectors take the same arithmetic as numbers.
        return from :: number + (to :: number - from :: number) * share
    end
    local list, goal = {}, to :: { number }
    for index, start in ipairs((from :: unknown) :: { number }) do
        list[index] = start + (goal[index] - start) * share
    end
    return list
end

-- A component may hold a colour in its own way, as a shader's uniform does in linear light.
local function color_in(parent: Table, key: string, text: string): unknown
    local color: unknown = native.color(text)
    if getmetatable(parent) :: unknown == "part" then
        local before = parent[key]
        parent[key] = text
        color = if type(parent[key]) == "vector" then parent[key] else color
        parent[key] = before
    end
    return color
end

function running.built_in.tween(frame: Table, arguments: (types.Packed | false)?): (number, unknown, unknown)
    if arguments then
        frame.entity, frame.path, frame.from, frame.to, frame.length, frame.easing = table.unpack(arguments, 1, 6)
        frame.ticks = 0
        return WAITS_A_TICK, nil, nil
    end
    local tween = (frame :: unknown) :: Tween
    tween.ticks += 1
    local parent, key = resolve(tween.entity, tween.path)
    if tween.ticks >= tween.length then
        parent[key] = tween.to
        return FINISHED, nil, nil
    end
    parent[key] = blend(tween.from, tween.to, EASINGS[tween.easing](tween.ticks / tween.length))
    return WAITS_A_TICK, nil, nil
end

function tweens.tween(entity: Entity, path: string, to: unknown, seconds: unknown, easing: string?): types.TaskHandle
    entities.check(entity, "tween")
    errors.expect(type(path) == "string", "tween", 'a path such as "position" or "light.brightness"', path)
    local parent, key = resolve(entity, path)
    local from, length = parent[key], tasks.ticks_in(seconds, "tween")
    local goal: unknown = if type(from) == "vector" and type(to) == "string" then color_in(parent, key, to) else to
    local list, last = numbers_in(from), numbers_in(to)
    if list then
        errors.expect(last ~= nil and #last == #list, `tween: {path}`, `a list of {#list} numbers to go to`, to)
        from, goal = list, last
    else
        errors.expect(type(from) == "number" or type(from) == "vector", `tween: {path}`, "a number or a vector", from)
        errors.expect(type(goal) == type(from) and goal == goal, `tween: {path}`, `a {type(from)} to go to`, to)
    end
    if not EASINGS[easing or "linear"] then
        errors.expect(false, "tween", `one of {table.concat(tables.sorted_keys(EASINGS), ", ")}`, easing)
    end
    -- Two tweens of one value would overwrite each other, so the newer replaces the older.
    for _, task in tasks.tweens_of(entity, path) do
        tasks.cancel(task)
    end
    return starting.begin("tween", nil, entity, entity, path, from, goal, length, easing or "linear")
end

return tweens
