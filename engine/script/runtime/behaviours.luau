--!strict
-- This attaches behaviours to entities and takes them off, and keeps groups, classes and tasks in agreement.
local arrivals = require("./arrivals")
local core = require("./core")
local entities = require("./entities")
local groups = require("./groups")
local native = require("./native")
local scripts = require("./scripts")
local tables = require("./tables")
local tasks = require("./tasks")
local types = require("./types")

type Class = types.Class
type Entity = types.Entity
type Group = types.Group
type Table = types.Table

local classes, write_flag, is_out_of_play = entities.classes, groups.write_flag, groups.is_out_of_play
local NEW, SHELVED, FROZEN = groups.NEW, groups.SHELVED, groups.FROZEN

local behaviours = {}

-- One entity's shelf keeps this many behaviours, so that renaming a script over and over fills no memory.
local MAX_SHELVED = 64

function behaviours.shelf_of(entity: Entity): types.Shelf
    local shelves = core.basis.shelf
    shelves[entity] = shelves[entity] or { behaviours = {}, overruled = {}, diverged = {} }
    return shelves[entity]
end

-- The results are the record of a behaviour that has left the entity's file, and its place on the shelf.
local function find_shelved(entity: Entity, name: string): (types.ShelvedBehaviour?, number?)
    local shelf = core.basis.shelf[entity]
    if shelf then
        for place, shelved in shelf.behaviours do
            if shelved.name == name then
                return shelved, place
            end
        end
    end
    return nil, nil
end
behaviours.find_shelved = find_shelved

-- The behaviour's tasks on the entity are held or released to match.
local function set_flag(group: Group, entity: Entity, flag: number, on: boolean)
    local flags = write_flag(group, entity, flag, on)
    if flags and bit32.btest(flag, FROZEN) then
        tasks.update_held(entity, group.name)
        if flags == NEW then
            groups.queue_start(entity, group.name)
        end
    end
end
behaviours.set_flag = set_flag

local function join_class(entity: Entity, name: string)
    local names = table.clone(classes[entity].names)
    table.insert(names, name)
    table.sort(names)
    scripts.check_class(names)
    classes[entity] = scripts.class_of(names)
    if #names == 1 then
        native.set_scripted(entities.ids[entity], true)
    end
end

local function leave_class(entity: Entity, name: string)
    local names = table.clone(classes[entity].names)
    table.remove(names, table.find(names, name))
    classes[entity] = scripts.class_of(names)
    native.set_scripted(entities.ids[entity], #names > 0)
end

-- Luau charges a table's growth to whoever made it, so a mod's behaviour must make the copies of its own defaults.
local function copy_default(group: Group, default: unknown): unknown
    if type(default) ~= "table" or not native.mod_of(group.account) then
        return tables.copy(default)
    end
    native.charge_memory_to(group.account)
    local copy = tables.copy(default)
    native.charge_memory_to(nil)
    return copy
end

-- The entity gets a behaviour that is on its shelf back, with the fields that it had.
function behaviours.unshelve(entity: Entity, name: string)
    local shelved, place = find_shelved(entity, name)
    local shared = classes[entity].fields
    join_class(entity, name)
    table.remove(core.basis.shelf[entity].behaviours, place)
    for key, value in next, (shelved :: types.ShelvedBehaviour).fields do
        if not shared[key] then
            rawset(entity, key, value)
        end
    end
    set_flag(groups.get(name), entity, SHELVED, is_out_of_play(entity))
end

local function add_group(name: string): Group
    local group = groups.add(name, { members = {}, flags = {} })
    core.basis.defaults[name] = scripts.defaults_of(name)
    groups.sort()
    return group
end

function behaviours.attach(entity: Entity, name: string, given: Table)
    local group = groups.named(name) or add_group(name)
    if group.slots[entity] then
        if find_shelved(entity, name) then
            behaviours.unshelve(entity, name)
            for key, value in next, given do
                rawset(entity, key, value)
            end
        end
        return
    end
    join_class(entity, name)
    for key, default in core.basis.defaults[name] do
        if rawget(entity, key) == nil and given[key] == nil then
            rawset(entity, key, copy_default(group, default))
        end
    end
    for key, value in next, given do
        rawset(entity, key, value)
    end
    groups.add_member(group, entity)
    groups.queue_start(entity, name)
    if is_out_of_play(entity) then
        set_flag(group, entity, SHELVED, true)
    end
end

function behaviours.detach(entity: Entity, name: string)
    local before = classes[entity]
    if table.find(before.names, name) then
        groups.remove_member(groups.get(name), entity)
        tasks.cancel_owned(entity, name)
        leave_class(entity, name)
        for key in before.fields do
            if not classes[entity].fields[key] then
                rawset(entity, key, nil)
            end
        end
    end
end

-- A behaviour that has left the entity's file goes to its shelf. `given` is what the file last said of it.
function behaviours.shelve(entity: Entity, name: string, given: Table)
    leave_class(entity, name)
    set_flag(groups.get(name), entity, SHELVED, true)
    -- Its script may be gone too, and then only the defaults and the file show which fields were its own.
    local fields: Table = {}
    for _, keys in { scripts.fields_of(name) :: Table, core.basis.defaults[name], given } do
        for key in next, keys do
            fields[key] = rawget(entity, key)
        end
    end
    for key in fields do
        if not classes[entity].fields[key] then
            rawset(entity, key, nil)
        end
    end
    local list = behaviours.shelf_of(entity).behaviours
    table.insert(list, { name = name, given = given, fields = fields })
    if #list > MAX_SHELVED then
        -- The first stays, since it is the one that was played before the edits began.
        local dropped = table.remove(list, 2) :: types.ShelvedBehaviour
        groups.remove_member(groups.get(dropped.name), entity)
        tasks.cancel_owned(entity, dropped.name)
    end
end

function behaviours.despawned(entity: Entity, properties: Table)
    local shelf = core.basis.shelf[entity]
    if shelf then
        for _, shelved in shelf.behaviours do
            groups.remove_member(groups.get(shelved.name), entity)
        end
        core.basis.shelf[entity] = nil
    end
    for _, name in classes[entity].names do
        groups.remove_member(groups.get(name), entity)
    end
    tasks.cancel_owned(entity, nil)
    arrivals.release(entity, true)
    entities.mark_despawned(entity, properties)
end

-- All that an entity does is held while it is out of play.
function behaviours.set_out_of_play(entity: Entity, on: boolean)
    rawset(entity, "alive", if on then false else nil)
    if not on then
        arrivals.release(entity, false)
    end
    -- Some of its tasks, such as tweens, belong to no behaviour.
    tasks.update_held(entity, false)
    for _, name in classes[entity].names do
        set_flag(groups.get(name), entity, SHELVED, on)
    end
end

-- The new code takes the place of the old, and the state stays as it is.
function behaviours.install(code: scripts.Code)
    scripts.install(code)
    for entity, class in classes do
        classes[entity] = scripts.class_of(class.names)
    end
    groups.sort()
end

-- The groups and the entities' classes are worked out from a state that was just restored.
function behaviours.import()
    groups.clear()
    -- A save of an earlier release has neither of these tables.
    core.basis.shelf, core.basis.given = core.basis.shelf or {}, core.basis.given or {}
    for _, name in tables.sorted_keys(core.state.groups) do
        local joined: { [Class]: Class } = {}
        for _, entity in groups.add(name, core.state.groups[name]).members :: { Entity } do
            local class = classes[entity]
            if find_shelved(entity, name) then
                continue
            elseif not joined[class] then
                local names = table.clone(class.names)
                table.insert(names, name)
                joined[class] = scripts.class_of(names)
            end
            classes[entity] = joined[class]
        end
    end
    core.state.groups = {}
    groups.sort()
end

return behaviours
