--!strict
-- This carries edits of scripts' defaults, and of what files say of behaviours, to the entities in play.
local behaviours = require("./behaviours")
local core = require("./core")
local entities = require("./entities")
local groups = require("./groups")
local native = require("./native")
local scripts = require("./scripts")
local tables = require("./tables")
local types = require("./types")

type Entity = types.Entity
type Table = types.Table

local getmetatable: (unknown) -> unknown = getmetatable
local classes, equal, is_copied = entities.classes, tables.equal, tables.is_copied

local edits = {}

-- An edit is followed this deep into a table, since a default can hold itself.
local MAX_DEPTH = 8

-- The result is what a value becomes when its file goes from `old` to `new`. A value that play has changed is recorded
-- on the shelf, or else a file that says the same as play for a while would take it along when it is put back.
local function merged(entity: Entity, path: string, value: unknown, old: unknown, new: unknown): unknown
    local shelf, is_old = core.basis.shelf[entity], equal(value, old)
    local divergence: types.Divergence? = shelf and shelf.diverged[path]
    local result = if is_old then tables.copy(new) else value
    if divergence and not rawequal(divergence.left, value) then
        shelf.diverged[path], divergence = nil, nil
    end
    if divergence and equal(divergence.written, new) then
        shelf.diverged[path] = nil
        return if is_old then divergence.played else value
    elseif divergence then
        divergence.left = result
    elseif not is_old then
        behaviours.shelf_of(entity).diverged[path] = { written = old, played = value, left = value }
    end
    return result
end

-- An edit of a field's default or scene value reaches an entity that still holds the old one. `parent` is the table
-- with the value: the entity, its shelved fields, or a table within those, to which `outer` is the path.
local function follow(
    entity: Entity,
    parent: Table,
    key: unknown,
    old: unknown,
    new: unknown,
    outer: string,
    depth: number
)
    if equal(old, new) then
        return
    end
    local value = rawget(parent, key)
    -- A table's address must not get into the state.
    local is_named = type(key) == "string" or type(key) == "number"
    local path = `{outer}.{if is_named then key else type(key)}`
    local map, old_map, new_map = value :: Table, old :: Table, new :: Table
    local is_keyed = is_copied(value)
        and is_copied(old)
        and is_copied(new)
        and rawlen(old_map) + rawlen(new_map) == 0
        and not table.isfrozen(map)
        and (rawequal(getmetatable(old), getmetatable(new)) or not equal(value, old))
    if not is_keyed or depth >= MAX_DEPTH then
        rawset(parent, key, merged(entity, path, value, old, new))
        return
    end
    for _, from in { old_map, new_map } do
        for inner in next, from do
            if rawequal(from, old) or rawget(old_map, inner) == nil then
                follow(entity, map, inner, rawget(old_map, inner), rawget(new_map, inner), path, depth + 1)
            end
        end
    end
end

local function or_default(given: unknown, default: unknown): unknown
    return if given == nil then default else given
end

-- The defaults of the fields that a file sets do not concern the entity, so their names are recorded.
local function record_given(entity: Entity, name: string, given: Table)
    local all = core.basis.given
    local first = next(given)
    if first ~= nil then
        local names = if next(given, first) == nil then first else table.concat(tables.sorted_keys(given), "\n")
        all[name] = all[name] or {}
        all[name][entity] = "\n" .. names :: string .. "\n"
    elseif all[name] then
        all[name][entity] = nil
    end
end

local function follow_given(entity: Entity, name: string, old: Table, new: Table)
    local defaults, keys = core.basis.defaults[name], table.clone(old)
    for key in next, new do
        keys[key] = true
    end
    for _, key in tables.sorted_keys(keys) do
        follow(entity, entity, key, or_default(old[key], defaults[key]), or_default(new[key], defaults[key]), "", 0)
    end
    record_given(entity, name, new)
end

local function has(entity: Entity, name: string): boolean
    return table.find(classes[entity].names, name) ~= nil
end

-- The result says whether this edit undoes one that found the behaviour already attached, or already detached, by play.
local function undoes_overruled(entity: Entity, name: string): boolean
    local shelf = core.basis.shelf[entity]
    if shelf and shelf.overruled[name] then
        shelf.overruled[name] = nil
        return true
    end
    return false
end

local function remove(entity: Entity, name: string, given: Table)
    if undoes_overruled(entity, name) or behaviours.find_shelved(entity, name) then
        return
    elseif has(entity, name) then
        behaviours.shelve(entity, name, given)
    else
        behaviours.shelf_of(entity).overruled[name] = true
    end
end

local function add(entity: Entity, name: string, given: Table)
    local shelved = behaviours.find_shelved(entity, name)
    if undoes_overruled(entity, name) then
        return
    elseif shelved then
        behaviours.unshelve(entity, name)
        follow_given(entity, name, shelved.given, given)
    elseif has(entity, name) then
        behaviours.shelf_of(entity).overruled[name] = true
    else
        behaviours.attach(entity, name, given)
        record_given(entity, name, given)
    end
end

-- A scene or prefab said `old` of the entity's behaviours, and says `new` now. For a new entity, `old` is empty.
function edits.apply(entity: Entity, old: { [string]: Table }, new: { [string]: Table })
    -- Most entities of a scene that is being placed have one behaviour, and need no lists.
    local only = next(new)
    if only and next(new, only) == nil and next(old) == nil then
        add(entity, only, new[only])
        return
    end
    for _, name in tables.sorted_keys(old) do
        if not new[name] then
            remove(entity, name, old[name])
        end
    end
    local names = tables.sorted_keys(new)
    table.sort(names, scripts.is_called_before)
    for _, name in names do
        if not old[name] then
            add(entity, name, new[name])
        elseif has(entity, name) then
            follow_given(entity, name, old[name], new[name])
        end
    end
end

-- An edit of a script's defaults reaches its entities. While the script is gone, its last defaults stand.
local function follow_defaults(group: types.Group)
    local old, new = core.basis.defaults[group.name], scripts.defaults_of(group.name)
    core.basis.defaults[group.name] = new
    if equal(old, new) then
        return
    end
    local keys = table.clone(old)
    for key, value in new do
        keys[key] = value
    end
    local given: { [Entity]: string } = core.basis.given[group.name] or {}
    for _, entity in groups.members_of(group) do
        local shelved = behaviours.find_shelved(entity, group.name)
        local fields: Table = if shelved then shelved.fields else entity
        for key in keys do
            -- A field that the script did not declare when its behaviour was shelved was left on the entity.
            if shelved and old[key] == nil and fields[key] == nil and not classes[entity].fields[key] then
                fields[key] = rawget(entity, key)
                rawset(entity, key, nil)
            end
            if not string.find(given[entity] or "", `\n{key}\n`, 1, true) then
                follow(entity, fields, key, old[key], new[key], "", 0)
            end
        end
    end
end

-- The state is brought in line with new code, of which the scripts in `changed` were edited.
function edits.follow_code(changed: types.Set<string>)
    for _, group in groups.ordered() do
        follow_defaults(group)
        -- Going over a limit stalls the game, so that is tried again only once the script itself is edited.
        if group.limit and (changed[group.name] or changed[group.limit]) then
            group.limit, group.account = nil, native.account(group.name)
        end
        for _, entity in groups.flagged(group) do
            -- A behaviour that was attached while its script did not load has yet to start.
            if not group.limit and group.flags[entity] == groups.NEW then
                groups.queue_start(entity, group.name)
            end
        end
    end
    local standing: { types.ScriptError } = {}
    for _, err in core.basis.faults do
        local group = groups.named(err.behaviour)
        if err.limit and group and group.limit and scripts.module(err.behaviour) then
            native.report_error(err)
            table.insert(standing, err)
        end
    end
    core.basis.faults = standing
    scripts.report_clashes()
end

return edits
