--!strict
-- This keeps the groups, each of which is one behaviour with all the entities that have it.
local core = require("./core")
local native = require("./native")
local scripts = require("./scripts")
local tables = require("./tables")
local types = require("./types")

type Entity = types.Entity
type Group = types.Group

-- A behaviour runs on an entity only while it has none of these flags. BUSY holds back `update` alone.
local NEW, PAUSED, STOPPED, BUSY, SHELVED = 1, 2, 4, 8, 16
-- These flags hold its tasks too.
local FROZEN = PAUSED + STOPPED + SHELVED

local groups = {
    NEW = NEW,
    PAUSED = PAUSED,
    STOPPED = STOPPED,
    BUSY = BUSY,
    SHELVED = SHELVED,
    FROZEN = FROZEN,
    HELD = NEW + FROZEN,
}

local by_name: { [string]: Group } = {}
local ordered: { Group } = {}

function groups.named(name: (string | false)?): Group?
    return if name then by_name[name] else nil
end

-- A group stays once it has been added, so one that an entity or a task names is there.
function groups.get(name: string): Group
    return by_name[name]
end

-- The result has the groups that have code, in the order in which they are called.
function groups.ordered(): { Group }
    return ordered
end

function groups.sort()
    ordered = {}
    for name, group in by_name do
        if scripts.module(name) then
            table.insert(ordered, group)
        end
    end
    table.sort(ordered, function(a: Group, b: Group): boolean
        return scripts.is_called_before(a.name, b.name)
    end)
end

-- The result has the names of the mod's own behaviours.
function groups.of_mod(pack: string): types.Set<string | false>
    local own: types.Set<string | false> = {}
    for _, group in ordered do
        if native.mod_of(group.account) == pack then
            own[group.name] = true
        end
    end
    return own
end

-- The result is a new list of the members, in the order attached.
local function members_of(group: Group): { Entity }
    return tables.without_holes(group.members)
end
groups.members_of = members_of

-- The result has the members that have a flag, in the order attached.
function groups.flagged(group: Group): { Entity }
    local slots: { number }, list: { Entity } = {}, {}
    for entity in group.flags do
        table.insert(slots, group.slots[entity])
    end
    table.sort(slots)
    for index, slot in slots do
        list[index] = group.members[slot] :: Entity
    end
    return list
end

local function compact(group: Group)
    local kept = members_of(group)
    local running = table.create(#group.members) :: { Entity | false }
    local slots: { [Entity]: number } = {}
    for slot, entity in kept do
        running[slot], slots[entity] = if group.flags[entity] then false else entity, slot
    end
    group.members, group.running, group.slots, group.holes = kept :: { Entity | false }, running, slots, 0
end

-- The caller sorts the groups afterwards.
function groups.add(name: string, saved: types.SavedGroup): Group
    local group: Group = {
        name = name,
        members = saved.members,
        running = {},
        slots = {},
        flags = saved.flags,
        holes = 0,
        account = native.account(name),
        limit = saved.limit,
    }
    by_name[name] = group
    compact(group)
    return group
end

function groups.add_member(group: Group, entity: Entity)
    table.insert(group.members, entity)
    table.insert(group.running, false :: false)
    group.slots[entity], group.flags[entity] = #group.members, if group.limit then NEW + STOPPED else NEW
end

function groups.remove_member(group: Group, entity: Entity)
    local slot = group.slots[entity]
    group.members[slot], group.running[slot], group.slots[entity], group.flags[entity] = false, false, nil, nil
    group.holes += 1
    local given = core.basis.given[group.name]
    if given then
        given[entity] = nil
    end
end

-- The result is the entity's flags if they have changed. A flag that holds tasks is set by `behaviours.set_flag`.
function groups.write_flag(group: Group, entity: Entity, flag: number, on: boolean): number?
    local slot = group.slots[entity]
    if not slot then
        return nil
    end
    local before = group.flags[entity] or 0
    local flags = if on then bit32.bor(before, flag) else bit32.band(before, bit32.bnot(flag))
    if flags == 0 then
        group.flags[entity], group.running[slot] = nil, entity
    else
        group.flags[entity], group.running[slot] = flags, false
    end
    return if flags ~= before then flags else nil
end

-- The behaviour's `start` is called when the running phase is over, if NEW is then its only flag.
function groups.queue_start(entity: Entity, name: string)
    table.insert(core.state.starting, { entity, name })
end

-- An entity that is out of play says that it is not alive, as a despawned one does.
function groups.is_out_of_play(entity: Entity): boolean
    return rawget(entity, "alive") == false
end

-- The result says whether the tasks of this behaviour on this entity must wait.
function groups.is_held(entity: Entity | false, name: string | false): boolean
    local group = name and by_name[name]
    if not group then
        return type(entity) == "table" and groups.is_out_of_play(entity)
    end
    return not scripts.module(group.name) or bit32.btest(entity and group.flags[entity] or 0, FROZEN)
end

-- The result has the entities in play with the behaviour, in the order attached, and `false` in the place of any other.
function groups.members_in_play(name: string): { Entity | false }
    local group = by_name[name]
    if not group then
        return {}
    end
    local members = group.members
    for entity, flags in group.flags do
        if bit32.btest(flags, SHELVED) then
            members = if members == group.members then table.clone(members) else members
            members[group.slots[entity]] = false
        end
    end
    return members
end

function groups.end_tick()
    for _, group in by_name do
        if group.holes * 4 > #group.members then
            compact(group)
        end
    end
end

function groups.export()
    local saved: { [string]: types.SavedGroup } = {}
    for name, group in by_name do
        local members = if group.holes > 0 then members_of(group) :: { Entity | false } else group.members
        saved[name] = { members = members, flags = group.flags, limit = group.limit }
    end
    core.state.groups = saved
end

function groups.clear()
    by_name = {}
end

return groups
