--!strict
-- Finds the memory that a mod or one of the game's behaviours holds, and frees it once that is stopped: it would
-- otherwise stall every snapshot. A `holder` is the mod's name or else the behaviour's, and `own` is the set of the
-- names of its behaviours.
local native: any, core: any, entities: any, tasks: any, loading: any, queues: any = ...

local holdings: any = {}

-- With more waiting tasks than this, the tasks themselves are the leak.
local MANY_TASKS = 10_000
-- What a table that is trimmed keeps: so many entries, of under so many bytes.
local KEPT_ENTRIES, LIGHT_ENTRY = 4096, 4096
local IS_WEIGHTLESS: { [string]: boolean } = { boolean = true, number = true, vector = true }

-- A field of an entity, a global or a task. `behaviour` is the one that declares the field.
type Holding = { bytes: number, place: number, map: any, key: any, behaviour: string?, task: any }

-- Whether a field is the holder's alone, and which of its behaviours declares it.
local function owns_field(holder: string, own: any, entity: any, key: any, value: any): (boolean, string?)
    local class = entities.classes[entity]
    local declarer: string?, is_all_own: boolean = nil, #class.names > 0
    for _, name in class.names do
        local declares = class.fields[key] and entities.class_named({ name }).fields[key]
        if declares and not own[name] then
            return false, nil
        end
        declarer, is_all_own = if declares then name else declarer, is_all_own and own[name] == true
    end
    if declarer then
        return true, declarer
    end
    local maker = native.maker(value)
    return maker == holder or (is_all_own and not maker), nil
end

local function tasks_of(holder: string, own: any): { any }
    local found = {}
    for _, task in core.state.tasks do
        found[task] = own[task.behaviour] or task.pack == holder or nil
    end
    return tasks.in_order(found)
end

-- Returns them with the heaviest first, and their bytes in all.
local function find(holder: string, own: any): ({ Holding }, number)
    local found: { Holding }, total: number, seen: any = {}, 0, {}
    local function add(value: any, holding: any)
        if not seen[value] then
            seen[value], holding.bytes, holding.place = true, native.weigh(value), #found
            total += holding.bytes
            found[#found + 1] = holding
        end
    end
    for entity in entities.classes do
        for key, value in next, entity :: any do
            if not IS_WEIGHTLESS[type(value)] then
                local is_own, behaviour = owns_field(holder, own, entity, key, value)
                if is_own then
                    add(value, { map = entity, key = key, behaviour = behaviour })
                end
            end
        end
    end
    local shared = loading.shared()
    for key, value in next, shared do
        if type(key) == "string" and native.maker(value) == holder and not table.isfrozen(shared) then
            add(value, { map = shared, key = key })
        end
    end
    for _, task in tasks_of(holder, own) do
        add(task.frame, { task = task })
    end
    table.sort(found, function(a: Holding, b: Holding): boolean
        return if a.bytes ~= b.bytes then a.bytes > b.bytes else a.place < b.place
    end)
    return found, total
end

function holdings.weigh(holder: string, own: any): number
    return (select(2, find(holder, own)))
end

-- The name of the heaviest field, if the heaviest thing is one.
function holdings.heaviest_field(holder: string, own: any): any
    local heaviest: Holding? = (find(holder, own))[1]
    return heaviest and heaviest.key
end

-- Leaves a table its light entries, and of a list the oldest. Returns whether it is a table that can be trimmed.
local function trim(map: any, depth: number): boolean
    local is_table: boolean = type(map) == "table" and not entities.ids[map] and not table.isfrozen(map :: any)
    if not is_table or depth == 0 then
        return false
    end
    local length: number, items: { any }, others: any, count: number = rawlen(map), {}, {}, 0
    local function stays(value: any): boolean
        count += 1
        return count <= KEPT_ENTRIES and (native.weigh(value) < LIGHT_ENTRY)
    end
    for index = 1, math.min(length, KEPT_ENTRIES) do
        items[#items + 1] = if stays(rawget(map, index)) then rawget(map, index) else nil
    end
    count = 0
    for key, value in next, map :: any do
        if not (type(key) == "number" and key >= 1 and key <= length) then
            others[key] = if stays(value) or (count <= KEPT_ENTRIES and trim(value, depth - 1)) then value else nil
        end
    end
    table.clear(map)
    table.move(items, 1, #items, 1, map)
    for key, value in others do
        rawset(map, key, value)
    end
    return true
end

-- Resets the heaviest of what it holds, until little is left. `pack` is given for a mod. If the holder `is_victim` of a
-- mod's function, its tables are only trimmed.
function holdings.free(holder: string, own: any, pack: string?, script: string?, is_victim: boolean?)
    local waiting = tasks_of(holder, own)
    for _, task in if #waiting > MANY_TASKS then waiting else {} do
        tasks.cancel(task)
    end
    local found, total = find(holder, own)
    local limit: number, count: number = native.memory_limit(), 0
    for _, it in found do
        -- What is far lighter than the leak is likely to be honest data.
        if total <= limit / 8 or (total <= limit / 2 and it.bytes < found[1].bytes / 4) then
            break
        end
        total -= it.bytes
        if it.task then
            tasks.cancel(it.task)
            continue
        elseif is_victim and trim(rawget(it.map, it.key), 3) and native.weigh(rawget(it.map, it.key)) < limit / 4 then
            native.warn(`the heavy entries of {it.key} were taken out, to free their memory`)
            continue
        end
        local default: any = if it.behaviour then core.basis.defaults[it.behaviour][it.key] else nil
        rawset(it.map, it.key, core.copy(default))
        count += 1
        if count <= 3 then
            local what = if entities.ids[it.map] then `field {it.key} of {it.map}` else `global {it.key}`
            native.warn(`the {what} was reset, to free its memory`)
        end
    end
    local variables = native.reset_definitions(pack, { holder, script }) + math.max(0, count - 3)
    if variables > 0 then
        native.warn(`{variables} of the variables of {holder} were reset, to free their memory`)
    end
    queues.clear_stale()
    native.collect()
    if pack and native.prune(pack) > 0 then
        native.warn(`what {pack} had piled up in other packs' tables was taken out, to free its memory`)
        native.collect()
    end
end

return holdings
