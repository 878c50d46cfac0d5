--!strict
-- Which behaviours are on which entities. A group is one behaviour with all the entities that have it; a class is
-- one set of behaviours, with all their methods and fields.
local native: any, core: any, entities: any = ...

local behaviours: any = {}
local classes: any = entities.classes
local NEW: number, STOPPED: number = core.NEW, core.STOPPED

-- By name: each script's table, what that declared as its file loaded, and its place in the order of calls.
local modules: any, declared: any, ranks: any = {}, {}, {}
local versions: { [any]: string } = {}
local groups: any = {}
-- The groups that have code, in the order in which they are called.
local ordered: { any } = {}
local class_cache: any = {}

-- What edits of the files have taken from each entity is in `core.basis.shelf`:
--   behaviours   a list of { name, given, fields }, oldest first, for those that have left the entity's file. Such a
--                one stays in its group, with its tasks held, but is no part of the entity's class.
--   overruled    the set of behaviours that play attached before the file did, or detached before the file did
--   diverged     by path, { written, played, left } for each value that play had changed when an edit came
-- By behaviour and entity, `core.basis.given` has the names of the fields that a file sets, each between line feeds.
core.basis.shelf, core.basis.given = {}, {}
-- One entity keeps this many, so that renaming a script over and over fills no memory.
local MAX_SHELVED = 64

-- Set by the tasks, which follow their owner.
behaviours.on_hold = function(_entity: any, _name: string | false) end
behaviours.on_detach = function(_entity: any, _name: string?) end

function behaviours.comes_first(a: string, b: string): boolean
    local first, second = ranks[a] or math.huge, ranks[b] or math.huge
    return if first ~= second then first < second else a < b
end

local comes_first = behaviours.comes_first

function behaviours.shelf_of(entity: any): any
    local shelves = core.basis.shelf
    shelves[entity] = shelves[entity] or { behaviours = {}, overruled = {}, diverged = {} }
    return shelves[entity]
end

-- The record of a behaviour that has left an entity's file, and its place on the shelf.
local function shelved(entity: any, name: string): (any, number?)
    local shelf = core.basis.shelf[entity]
    if shelf then
        for place, it in shelf.behaviours do
            if it.name == name then
                return it, place
            end
        end
    end
    return nil, nil
end
behaviours.shelved = shelved

-- An entity that is out of play says that it is not alive, as a despawned one does.
local function is_out_of_play(entity: any): boolean
    return rawget(entity, "alive") == false
end

function entities.class_named(names: { string }): any
    local key = table.concat(names, "\n")
    if not class_cache[key] then
        local class: any = { names = table.clone(names), called = table.clone(names), modules = {}, fields = {} }
        table.sort(class.called, comes_first)
        for index, name in class.called do
            class.modules[index] = modules[name] or false
            for field_name in declared[name] and declared[name].fields or {} do
                class.fields[field_name] = true
            end
        end
        class_cache[key] = class
    end
    return class_cache[key]
end

local function sort_groups()
    ordered = {}
    for name, group in groups do
        if modules[name] then
            table.insert(ordered, group)
        end
    end
    table.sort(ordered, function(a: any, b: any): boolean
        return comes_first(a.name, b.name)
    end)
end

-- `members` has each entity in the order attached, with `false` where one left. `running` is the same, with
-- `false` also for each that is not to be updated.
local function index_members(group: any, members: { any })
    local kept, running, slots = core.without_holes(members), table.create(#members), {}
    for slot, entity in kept do
        running[slot], slots[entity] = not group.flags[entity] and entity, slot
    end
    group.members, group.running, group.slots, group.holes = kept, running, slots, 0
end

local function add_group(name: string, saved: any): any
    local group = { name = name, flags = saved.flags, limit = saved.limit, account = native.account(name) }
    groups[name] = group
    index_members(group, saved.members)
    return group
end

function behaviours.group(name: string?): any
    return name and groups[name]
end

function behaviours.module(name: string?): any
    return name and modules[name]
end

function behaviours.ordered(): { any }
    return ordered
end

-- The set of the names of a mod's own behaviours.
function behaviours.of_mod(pack: string): { [string]: boolean }
    local own: any = {}
    for _, group in ordered do
        own[group.name] = native.mod_of(group.account) == pack or nil
    end
    return own
end

-- One of a behaviour's callbacks as it is now, if it has that one.
function behaviours.callback(name: string, key: string): any
    return modules[name] and core.member(modules[name], key)
end

-- Changes when a script does, or one that it requires.
function behaviours.version(name: any): string
    return versions[name] or ""
end

-- The scripts whose code is not what it was at the last call, which may have been before a save. A save of format 1
-- does not say, so there they are those of `new_packs`.
function behaviours.take_edited(new_packs: any): any
    local edited, earlier = {}, core.basis.versions
    for name, version in versions do
        edited[name] = (if earlier then earlier[name] ~= version else new_packs[string.match(version, "^%S*")]) or nil
    end
    core.basis.versions = table.clone(versions)
    return edited
end

function behaviours.has_field(name: string, key: any): boolean
    return declared[name].fields[key] ~= nil
end

function behaviours.runs_in_pause(name: any): boolean
    return declared[name] ~= nil and declared[name].runs_in_pause
end

function behaviours.set_flag(group: any, entity: any, flag: number, on: boolean)
    local slot = group.slots[entity]
    if slot then
        local before = group.flags[entity] or 0
        local flags = if on then bit32.bor(before, flag) else bit32.band(before, bit32.bnot(flag))
        group.flags[entity] = if flags ~= 0 then flags else nil
        group.running[slot] = flags == 0 and entity
        if flags ~= before and bit32.btest(flag, core.FROZEN) then
            behaviours.on_hold(entity, group.name)
            if flags == NEW then
                table.insert(core.state.starting, { entity, group.name })
            end
        end
    end
end
local set_flag = behaviours.set_flag

function behaviours.is_held(entity: any, name: string?): boolean
    local group = name and groups[name]
    if not group then
        return type(entity) == "table" and is_out_of_play(entity)
    end
    return not modules[group.name] or bit32.btest(group.flags[entity] or 0, core.FROZEN)
end

-- A copy of a script's defaults.
function behaviours.defaults_of(name: string): any
    local defaults = {}
    for key, default in declared[name] and declared[name].defaults or {} do
        defaults[key] = core.copy(default)
    end
    return defaults
end

local function join_class(entity: any, name: string)
    local names = table.clone(classes[entity].names)
    table.insert(names, name)
    table.sort(names)
    if #names > 1 or not class_cache[name] then
        native.check_together(names)
    end
    classes[entity] = entities.class_named(names)
    if #names == 1 then
        native.set_scripted(entities.ids[entity], true)
    end
end

local function leave_class(entity: any, name: string)
    local names = table.clone(classes[entity].names)
    table.remove(names, table.find(names, name))
    classes[entity] = entities.class_named(names)
    native.set_scripted(entities.ids[entity], #names > 0)
end

-- Gives an entity a behaviour back from its shelf, with the fields that it had.
function behaviours.unshelve(entity: any, name: string)
    local it, place = shelved(entity, name)
    local shared = classes[entity].fields
    join_class(entity, name)
    table.remove(core.basis.shelf[entity].behaviours, place)
    for key, value in next, it.fields do
        if not shared[key] then
            rawset(entity, key, value)
        end
    end
    set_flag(groups[name], entity, core.SHELVED, is_out_of_play(entity))
end

function behaviours.attach(entity: any, name: string, given: any)
    local group = groups[name]
    if not group then
        group = add_group(name, { members = {}, flags = {} })
        core.basis.defaults[name] = behaviours.defaults_of(name)
        sort_groups()
    end
    if group.slots[entity] then
        if shelved(entity, name) then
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
            rawset(entity, key, core.copy_for(group, default))
        end
    end
    for key, value in next, given do
        rawset(entity, key, value)
    end
    table.insert(group.members, entity)
    table.insert(group.running, false)
    group.slots[entity], group.flags[entity] = #group.members, if group.limit then NEW + STOPPED else NEW
    table.insert(core.state.starting, { entity, name })
    if is_out_of_play(entity) then
        set_flag(group, entity, core.SHELVED, true)
    end
end

local function leave(entity: any, group: any)
    local slot = group.slots[entity]
    group.members[slot], group.running[slot], group.slots[entity], group.flags[entity] = false, false, nil, nil
    group.holes += 1
    local given = core.basis.given[group.name]
    if given then
        given[entity] = nil
    end
end

function behaviours.detach(entity: any, name: string)
    local before = classes[entity]
    if table.find(before.names, name) then
        leave(entity, groups[name])
        behaviours.on_detach(entity, name)
        leave_class(entity, name)
        for key in before.fields do
            if not classes[entity].fields[key] then
                rawset(entity, key, nil)
            end
        end
    end
end

-- Takes a behaviour that has left an entity's file to the shelf. `given` is what the file last said of it.
function behaviours.put_on_shelf(entity: any, name: string, given: any)
    leave_class(entity, name)
    set_flag(groups[name], entity, core.SHELVED, true)
    -- Its script may be gone too, and then only the defaults and the file tell which fields were its own.
    local fields = {}
    for _, keys in { declared[name] and declared[name].fields or {}, core.basis.defaults[name], given } do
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
        -- The first is the one that was played before the edits began.
        local forgotten: any = table.remove(list, 2)
        leave(entity, groups[forgotten.name])
        behaviours.on_detach(entity, forgotten.name)
    end
end

function behaviours.despawned(entity: any, remains: any)
    local shelf = core.basis.shelf[entity]
    if shelf then
        for _, it in shelf.behaviours do
            leave(entity, groups[it.name])
        end
        core.basis.shelf[entity] = nil
    end
    for _, name in classes[entity].names do
        leave(entity, groups[name])
    end
    behaviours.on_detach(entity, nil)
    entities.bury(entity, remains)
end

-- Holds all that an entity does while it is out of play, or lets it go on.
function behaviours.shelve(entity: any, on: boolean)
    rawset(entity, "alive", if on then false else nil)
    -- These are its tasks that belong to no behaviour, such as tweens.
    behaviours.on_hold(entity, false)
    for _, name in classes[entity].names do
        set_flag(groups[name], entity, core.SHELVED, on)
    end
end

function behaviours.end_tick()
    for _, group in groups do
        if group.holes * 4 > #group.members then
            index_members(group, group.members)
        end
    end
end

-- Takes new code, and leaves the state as it is.
function behaviours.install(new_modules: any, new_declared: any, new_ranks: any, new_versions: any)
    modules, declared, ranks, versions, class_cache = new_modules, new_declared, new_ranks, new_versions, {}
    for entity, class in classes do
        classes[entity] = entities.class_named(class.names)
    end
    sort_groups()
end

-- New code may declare a name that another behaviour of some entity has.
function behaviours.report_clashes()
    for _, key in core.sorted_keys(class_cache) do
        native.check_together(class_cache[key].names, true)
    end
end

function behaviours.export()
    local saved = {}
    for name, group in groups do
        local members = if group.holes > 0 then core.without_holes(group.members) else group.members
        saved[name] = { members = members, flags = group.flags, limit = group.limit }
    end
    core.state.groups = saved
end

function behaviours.import()
    groups = {}
    core.basis.shelf, core.basis.given = core.basis.shelf or {}, core.basis.given or {}
    for _, name in core.sorted_keys(core.state.groups) do
        local joined: any = {}
        for _, entity in add_group(name, core.state.groups[name]).members do
            local class = classes[entity]
            if shelved(entity, name) then
                continue
            elseif not joined[class] then
                local names = table.clone(class.names)
                table.insert(names, name)
                joined[class] = entities.class_named(names)
            end
            classes[entity] = joined[class]
        end
    end
    core.state.groups = {}
    sort_groups()
end

-- The entities in play that have a behaviour, in the order attached, with `false` in the place of any other.
function behaviours.members(name: string): { any }
    local group = groups[name]
    local members = if group then group.members else {}
    for entity, flags in if group then group.flags else {} do
        if bit32.btest(flags, core.SHELVED) then
            members = if members == group.members then table.clone(members) else members
            members[group.slots[entity]] = false
        end
    end
    return members
end

return behaviours
