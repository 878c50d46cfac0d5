--!strict
-- What every part of the runtime shares: the saved state, who is running, and the guard around authors' code.
local native: any = ...

local core: any = {}

-- A behaviour on an entity runs only while it has none of these flags. BUSY holds back `update` alone.
core.NEW, core.PAUSED, core.STOPPED, core.BUSY, core.SHELVED = 1, 2, 4, 8, 16
-- These hold its tasks too.
core.FROZEN = core.PAUSED + core.STOPPED + core.SHELVED
core.HELD = core.NEW + core.FROZEN

-- All that is saved, beside the entities' own fields. Its shape is part of the save format.
function core.empty_state(): any
    return {
        groups = {}, -- behaviour name -> { members, flags, limit }
        starting = {}, -- { entity, behaviour name } for each that has yet to start
        signals = {}, -- { name, data, to, from }, in the order sent
        tasks = {}, -- id -> task
        last_task = 0,
        due = {}, -- tick -> tasks that wake then
        ready = {}, -- tasks that wake as soon as the running phase is over
        remains = {}, -- despawned entity -> what can still be read of it
        packs = {}, -- pack name -> its own entity
    }
end
core.state = core.empty_state()

-- What the state was built from, to compare with after an edit. Saved, but no part of the hash.
core.basis = { defaults = {}, waits = {}, faults = {} }

-- Whose code is running: `task` if one is, else `entity` and `group`.
local now: any = { tick = 0, dt = 1 / 60, entity = false, group = false, task = false, slot = 0 }
core.now = now

-- Tables with one of these metatables are saved with the metatable's name.
core.tags = {}
function core.tag(name: string, meta: any): any
    meta.__metatable = name
    core.tags[name] = meta
    return meta
end

function core.fail(message: string, ...: any): never
    error(string.format(message :: any, ...), 0)
end

function core.describe(value: any): string
    return if type(value) == "string"
        then string.format("%q", value)
        elseif value == nil then "nothing"
        else tostring(value)
end

function core.expect(holds: any, what: string, allowed: string, given: any)
    if not holds then
        core.fail("%s: expected %s, got %s", what, allowed, core.describe(given))
    end
end

-- Runs `body` on a group's account of time and memory. Returns a fault, or nil if all went well.
function core.guard(group: any, body: (...any) -> (), ...: any): any
    now.group = group
    native.enter(if group then group.account else 0)
    local ok: boolean, fault: any = xpcall(body :: any, native.capture, ...)
    return native.leave(if ok then nil else fault)
end

function core.without_holes(list: { any }): { any }
    local kept = table.create(#list)
    for _, item in list do
        if item then
            table.insert(kept, item)
        end
    end
    return kept
end

function core.sorted_keys(map: any): { any }
    local keys = {}
    for key in map do
        table.insert(keys, key)
    end
    table.sort(keys)
    return keys
end

-- Copies tables all the way down, keeping what they share. Entities and other tagged tables are not copied.
function core.copy(value: any, copies: any?): any
    if type(value) ~= "table" or getmetatable(value) then
        return value
    end
    local seen: any = copies or {}
    if not seen[value] then
        local copy = {}
        seen[value] = copy
        for key, item in value :: any do
            copy[key] = core.copy(item, seen)
        end
    end
    return seen[value]
end

function core.equal(a: any, b: any, depth: number?): boolean
    local level = depth or 0
    if a == b or type(a) ~= "table" or type(b) ~= "table" or getmetatable(a) or getmetatable(b) or level > 64 then
        return a == b
    end
    for key, item in a :: any do
        if not core.equal(item, b[key], level + 1) then
            return false
        end
    end
    for key in b :: any do
        if a[key] == nil then
            return false
        end
    end
    return true
end

-- Finds something under `value` that cannot be saved. Returns the keys that lead to it, and what it is.
function core.unsaveable(value: any, seen: any): (string?, string?)
    local values: { any }, paths: { string } = { value }, { "" }
    local at = 1
    while at <= #values do
        local item, path = values[at], paths[at]
        local kind, tag = type(item), type(item) == "table" and getmetatable(item)
        if kind == "function" or kind == "thread" or kind == "userdata" then
            return path, if kind == "thread" then "a coroutine" else `a {kind}`
        elseif tag and tag ~= "entity" and not core.tags[tag] then
            return path, "a table with a metatable"
        elseif kind == "table" and tag ~= "entity" and not seen[item] then
            seen[item] = true
            for key, inner in next, item do
                local step = if type(key) == "string" then `.{key}` else `[{if type(key) == "table" then "?" else key}]`
                table.move({ key, inner }, 1, 2, #values + 1, values)
                table.insert(paths, path)
                table.insert(paths, if #path < 200 then path .. step else path)
            end
        end
        at += 1
    end
    return nil, nil
end

return core
