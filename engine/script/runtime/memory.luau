--!strict
-- This finds the memory that a mod or one of the game's behaviours holds, and frees it once that is stopped, since it
-- would otherwise stall every snapshot.
local core = require("./core")
local entities = require("./entities")
local environments = require("./environments")
local groups = require("./groups")
local native = require("./native")
local queues = require("./queues")
local scripts = require("./scripts")
local tables = require("./tables")
local tasks = require("./tasks")
local types = require("./types")

type Entity = types.Entity
type Table = types.Table

-- An owner is a mod with all its behaviours, or else one behaviour.
export type Owner = { name: string, behaviours: types.Set<string | false>, is_mod: boolean }

-- An allocation is a task, or else the field or global `parent[key]`. `behaviour` is the one that declares the field.
type Allocation = { bytes: number, place: number, task: types.Task?, parent: Table?, key: unknown, behaviour: string? }

local memory = {}

-- With more waiting tasks than this, the tasks themselves are the leak.
local MANY_TASKS = 10_000
-- A table that is trimmed keeps so many entries, each of under so many bytes.
local KEPT_ENTRIES, SMALL_ENTRY = 4096, 4096
local HAS_NO_SIZE: types.Set<string> = { boolean = true, number = true, vector = true }

function memory.mod(pack: string): Owner
    return { name = pack, behaviours = groups.of_mod(pack), is_mod = true }
end

function memory.behaviour(name: string): Owner
    local owner: Owner = { name = name, behaviours = {}, is_mod = false }
    owner.behaviours[name] = true
    return owner
end

-- The results say whether a field is the owner's alone, and which of its behaviours declares it.
local function owns_field(owner: Owner, entity: Entity, key: unknown, value: unknown): (boolean, string?)
    local class = entities.classes[entity]
    local declarer: string?, is_all_own: boolean = nil, #class.names > 0
    for _, name in class.names do
        local declares = class.fields[key] and scripts.class_of({ name }).fields[key]
        if declares and not owner.behaviours[name] then
            return false, nil
        end
        declarer, is_all_own = if declares then name else declarer, is_all_own and owner.behaviours[name] == true
    end
    if declarer then
        return true, declarer
    end
    local allocator = native.allocated_by(value)
    return allocator == owner.name or (is_all_own and not allocator), nil
end

local function tasks_of(owner: Owner): { types.Task }
    return tasks.filter(function(task: types.Task): boolean
        return owner.behaviours[task.behaviour] or task.pack == owner.name
    end)
end

-- The results are the owner's allocations with the largest first, and their bytes in all.
local function find(owner: Owner): ({ Allocation }, number)
    local found: { Allocation }, total = {}, 0
    local seen: types.Set<unknown> = {}
    local function add(value: unknown, task: types.Task?, parent: Table?, key: unknown, behaviour: string?)
        if not seen[value] then
            seen[value] = true
            local bytes = native.size_of(value)
            total += bytes
            found[#found + 1] =
                { bytes = bytes, place = #found, task = task, parent = parent, key = key, behaviour = behaviour }
        end
    end
    for entity in entities.classes do
        for key, value in next, entity do
            if not HAS_NO_SIZE[type(value)] then
                local is_own, behaviour = owns_field(owner, entity, key, value)
                if is_own then
                    add(value, nil, entity, key, behaviour)
                end
            end
        end
    end
    local shared = environments.shared()
    for key, value in next, shared do
        if type(key) == "string" and native.allocated_by(value) == owner.name and not table.isfrozen(shared) then
            add(value, nil, shared, key)
        end
    end
    for _, task in tasks_of(owner) do
        add(task.frame, task)
    end
    table.sort(found, function(a: Allocation, b: Allocation): boolean
        return if a.bytes ~= b.bytes then a.bytes > b.bytes else a.place < b.place
    end)
    return found, total
end

-- The result is roughly the bytes in a mod's fields, globals and tasks.
function memory.size_of_mod(pack: string): number
    local _, total = find(memory.mod(pack))
    return total
end

-- The result is the name of the owner's largest allocation, unless that is a task.
function memory.largest_field(owner: Owner): unknown
    local largest = (find(owner))[1]
    return largest and largest.key
end

-- A table keeps its small entries, and a list the oldest of those. The result says whether the value can be trimmed.
local function trim(candidate: unknown, depth: number): boolean
    local map = candidate :: Table
    if type(candidate) ~= "table" or entities.ids[map] or table.isfrozen(map) or depth == 0 then
        return false
    end
    local length, count = rawlen(map), 0
    local items: { unknown }, others: Table = {}, {}
    local function stays(value: unknown): boolean
        count += 1
        return count <= KEPT_ENTRIES and (native.size_of(value) < SMALL_ENTRY)
    end
    for index = 1, math.min(length, KEPT_ENTRIES) do
        items[#items + 1] = if stays(rawget(map, index)) then rawget(map, index) else nil
    end
    count = 0
    for key, value in next, map do
        if not (type(key) == "number" and key >= 1 and key <= length) then
            others[key] = if stays(value) or (count <= KEPT_ENTRIES and trim(value, depth - 1)) then value else nil
        end
    end
    table.clear(map)
    table.move(items, 1, #items, 1, map :: { unknown })
    for key, value in others do
        rawset(map, key, value)
    end
    return true
end

-- The owner's largest allocations are reset until little is left, and so are the variables of its scripts and of
-- `script`. With `only_trim`, which is for a behaviour whose tables a mod's function has filled, tables are trimmed.
function memory.free(owner: Owner, script: string?, only_trim: boolean?)
    local waiting = tasks_of(owner)
    if #waiting > MANY_TASKS then
        for _, task in waiting do
            tasks.cancel(task)
        end
    end
    local found, total = find(owner)
    local limit, count = native.memory_limit(), 0
    for _, allocation in found do
        -- What is far smaller than the leak is likely to be data that the game needs.
        if total <= limit / 8 or (total <= limit / 2 and allocation.bytes < found[1].bytes / 4) then
            break
        end
        total -= allocation.bytes
        local parent, key, behaviour = allocation.parent, allocation.key, allocation.behaviour
        if not parent then
            tasks.cancel(allocation.task)
            continue
        elseif only_trim and trim(rawget(parent, key), 3) and native.size_of(rawget(parent, key)) < limit / 4 then
            native.warn(`the heavy entries of {key} were taken out, to free their memory`)
            continue
        end
        rawset(parent, key, tables.copy(if behaviour then core.basis.defaults[behaviour][key] else nil))
        count += 1
        if count <= 3 then
            local subject = if entities.ids[parent] then `field {key} of {parent}` else `global {key}`
            native.warn(`the {subject} was reset, to free its memory`)
        end
    end
    local pack = if owner.is_mod then owner.name else nil
    local variables = native.reset_definitions(pack, { owner.name, script }) + math.max(0, count - 3)
    if variables > 0 then
        native.warn(`{variables} of the variables of {owner.name} were reset, to free their memory`)
    end
    queues.clear_stale()
    native.collect_garbage()
    if pack and native.prune_mod_data(pack) > 0 then
        native.warn(`what {pack} had piled up in other packs' tables was taken out, to free its memory`)
        native.collect_garbage()
    end
end

return memory
