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
        -- and, as they apply: saving, wants_sweep, failing, unstarted, printed, withdrawn, stale_due
    }
end
core.state = core.empty_state()

-- What the state was built from, to compare with after an edit. Saved, but no part of the hash.
core.basis = { defaults = {}, waits = {}, faults = {} }

-- Whose code is running: `task` if one is, else `entity` and `group`.
local now: any = { tick = 0, dt = 1 / 60, entity = false, group = false, task = false, slot = 0 }
-- The `update` that is being called; whether a task's thread is about to enter its function; what its wait last gave.
now.update, now.entering, now.values = false, false, false
core.now = now

-- The engine's own metatables, by the names that saves know them by.
core.tags = {}
function core.tag(name: string, meta: any): any
    meta.__metatable = name
    core.tags[`(tag {name})`] = meta
    return meta
end

function core.fail(message: string, ...: any): never
    error(string.format(message :: any, ...), 0)
end

-- Luau's own would show an address.
function core.tostring(value: any): string
    local kind = type(value)
    local number = kind ~= "string" and kind ~= "number" and native.shown_number(value)
    return if number then string.format("%s: %d", kind, number) else tostring(value)
end

function core.describe(value: any): string
    return if type(value) == "string"
        then string.format("%q", value)
        elseif value == nil then "nothing"
        else core.tostring(value)
end

function core.expect(holds: any, what: string, allowed: string, given: any)
    if not holds then
        core.fail("%s: expected %s, got %s", what, allowed, core.describe(given))
    end
end

-- A field of a script's table or of the tables that it inherits from. It runs none of an author's metamethods.
function core.member(module: any, key: any): any
    local from = module
    for _ = 1, 16 do
        local value: any, metatable: any = rawget(from, key), nil
        metatable = value == nil and getmetatable(from)
        from = type(metatable) == "table" and rawget(metatable, "__index")
        if type(from) ~= "table" then
            return value
        end
    end
    return nil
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
    for key in next, map do
        table.insert(keys, key)
    end
    table.sort(keys)
    return keys
end

-- Whether each holder of a table gets its own copy. Classes do not, nor do entities and the like.
local function is_copied(value: any): boolean
    if type(value) ~= "table" or type(getmetatable(value) or {}) ~= "table" then
        return false
    end
    for key in next, value do
        if type(key) == "string" and string.sub(key, 1, 2) == "__" then
            return false
        end
    end
    return true
end
core.is_copied = is_copied

-- Copies tables and objects all the way down, keeping what they share.
function core.copy(value: any, copies: any?): any
    if not is_copied(value) then
        return value
    end
    local seen: any = copies or {}
    if not seen[value] then
        local copy = {}
        seen[value] = copy
        for key, item in next, value do
            copy[key] = core.copy(item, seen)
        end
        setmetatable(copy, getmetatable(value))
    end
    return seen[value]
end

-- Luau bills a table's growth to whoever made it, so a mod's behaviour pays for the copies of its own defaults.
function core.copy_for(group: any, value: any): any
    if type(value) ~= "table" or not native.mod_of(group.account) then
        return core.copy(value)
    end
    native.bill_memory(group.account)
    local copy = core.copy(value)
    native.bill_memory(nil)
    return copy
end

-- Whether one could be a copy of the other.
function core.equal(a: any, b: any, compared: any?): boolean
    if rawequal(a, b) or not (is_copied(a) and is_copied(b) and rawequal(getmetatable(a), getmetatable(b))) then
        return rawequal(a, b)
    end
    local seen: any = compared or {}
    if seen[a] then
        return rawequal(seen[a], b)
    end
    seen[a] = b
    for key, item in next, a do
        if not core.equal(item, rawget(b, key), seen) then
            return false
        end
    end
    for key in next, b do
        if rawget(a, key) == nil then
            return false
        end
    end
    return true
end

-- Stands for a function of a mod that is stopped.
function core.withheld() end

return core
