--!strict
-- Hands the state over for a snapshot and takes it back, and moves waiting tasks onto edited code.
local native: any, core: any, entities: any, behaviours: any, tasks: any, verify: any = ...

local persist: any = {}

-- A frame also has locals of blocks that have ended, and spare ones, kept in case an edit starts to read them.
local function tidy(task: any, wait: any)
    for key, value in task.frame do
        local spare = not wait.needs[key]
        if spare and (not wait.keeps[key] or (type(value) ~= "number" and core.unsaveable(value, {}))) then
            task.frame[key] = nil
        end
    end
end

-- Notes the waits of the code that tasks stand in, to match against whatever code they meet next.
function persist.note_waits()
    local waits = core.basis.waits
    local key, code
    for _, task in core.state.tasks do
        if task.code ~= key then
            key, code = task.code, tasks.code(task)
            waits[task.code] = if code and code.described then code.described else waits[task.code]
        end
        local wait: any = code and code.has_spares and (code :: any).waits[task.at]
        if wait then
            tidy(task, wait)
        end
    end
end

-- Returns the state, and what it was built from.
function persist.export(): (any, any)
    behaviours.export()
    persist.note_waits()
    return core.state, core.basis
end

function persist.import(state: any, basis: any, alive: any, gone: any, is_from_file: boolean)
    entities.adopt(alive, gone)
    if is_from_file then
        verify.state(state, basis)
    end
    core.state, core.basis = state, basis
    behaviours.import()
    tasks.import()
    for _, fault in basis.faults do
        native.report(fault)
    end
end

-- Says where the first thing that cannot be saved is.
function persist.explain(): string
    local seen = {}
    local function find(where: string, value: any): string?
        local path, what = core.unsaveable(value, seen)
        return path and `{where}{path} holds {what}; only plain data, vectors and entities can be saved`
    end
    for _, id in core.sorted_keys(entities.living) do
        for key, value in next, entities.living[id] do
            local found = find(`{entities.living[id]}: field {key}`, value)
            if found then
                return found
            end
        end
    end
    for _, id in core.sorted_keys(core.state.tasks) do
        local task = core.state.tasks[id]
        for key, value in task.frame do
            local found = find(`{task.entity or "the console"}, in the task {task.code}: local {key}`, value)
            if found then
                return found
            end
        end
    end
    return find("a pending signal or task", core.state) or "a field holds something that is not plain data"
end

-- Why a task cannot go on in new code, or else the wait at which it does.
local function rematch(task: any, old: any, code: any, matches: any): (string?, number?)
    if not code then
        return "its function is gone, or no longer waits", nil
    elseif task.at == 0 then
        return nil, 0
    end
    matches[task.code] = matches[task.code] or native.match_waits(old, code.described)
    local match: { at: number, needs: any }? = matches[task.code][task.at]
    if not match or not match.at then
        return "the wait that it stood at is gone", nil
    end
    tidy(task, match)
    for _, key in core.sorted_keys(code.waits[match.at].needs) do
        if not match.needs[key] and (task :: any).frame[key] == nil then
            return `it now needs \`{key}\`, which has no value`, nil
        end
    end
    return nil, match.at
end

-- Moves each waiting task to the same wait in the code just installed. One that has none starts over in live
-- play, and is cancelled when a save is being loaded. Returns the cancelled ones, by pack.
function persist.follow_code(packs: any, loading: boolean, broken: any): any
    local waits, matches, lost = core.basis.waits, {}, {}
    for _, id in core.sorted_keys(core.state.tasks) do
        local task = core.state.tasks[id]
        local pack, script = string.match(task and task.code or "", "^([^:]*):([^:]*)")
        local code = task and tasks.code(task)
        if pack and (code or packs[pack] and not broken[script]) and waits[task.code] ~= (code and code.described) then
            local why, at = rematch(task, waits[task.code], code, matches)
            local name = string.match(task.code, "^[^:]*:[^:]*:(.*)")
            if not why then
                task.at = at
            elseif code and not loading then
                native.warn(`the task {name} of {task.entity or "the console"} starts over: {why}`, code)
                tasks.cancel_awaited(task)
                task.at, task.frame = 0, {}
                tasks.wake(task, nil)
            else
                native.warn(`the task {name} of {task.entity or "the console"} is cancelled: {why}`, code)
                lost[pack] = lost[pack] or {}
                table.insert(lost[pack], { entity = task.entity or nil, name = name, arguments = task.arguments })
                tasks.cancel(task)
            end
        end
        -- While its mod is away or its script does not load, a task stays as it is.
        if task and task.frame then
            tasks.set_held(task, (pack and not code) or behaviours.is_held(task.entity, task.behaviour or nil))
        end
    end
    for key in waits do
        local code = tasks.code({ code = key })
        waits[key] = if code then code.described else waits[key]
    end
    return lost
end

local function weight(value: any, seen: any): number
    local total, pending = 0, { value }
    while #pending > 0 and total < 2 ^ 20 do
        local item: any = table.remove(pending)
        if type(item) == "string" then
            total += #item
        elseif type(item) == "buffer" then
            total += buffer.len(item)
        elseif type(item) == "table" and not seen[item] and not entities.ids[item] then
            seen[item] = true
            for _, inner in next, item do
                total += 16
                table.insert(pending, inner)
                if total >= 2 ^ 20 then
                    break
                end
            end
        end
    end
    return total
end

-- A behaviour that went over its memory would keep it, and stall every snapshot: its fields of a megabyte or more
-- go back to their defaults.
function behaviours.on_memory_fault(group: any)
    for _, entity in group.members do
        for key, value in next, (entity or {}) :: any do
            if weight(value, {}) >= 2 ^ 20 then
                rawset(entity, key, core.copy(core.basis.defaults[group.name][key]))
                native.warn(`the field {key} of {entity} was reset, to free its memory`)
            end
        end
        for _, task in tasks.of(entity) do
            if task.behaviour == group.name and weight(task.frame, {}) >= 2 ^ 20 then
                tasks.cancel(task)
            end
        end
    end
    native.collect()
end

return persist
