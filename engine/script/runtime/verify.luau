--!strict
-- Holds a state that came from a file to the shape that the rest of the runtime relies on. No limit stops the runtime
-- itself, so a ring of tasks would hang it, and a wrong type would fail it on every tick.
local native: any, core: any, entities: any, tasks: any = ...

local function need(holds: any, what: string)
    if not holds then
        core.fail("it is damaged in its scripts' %s", what)
    end
end

local function is_whole(value: any, least: number): boolean
    return type(value) == "number" and value >= least and value < 2 ^ 53 and value % 1 == 0
end

local function is_name(value: any): boolean
    return type(value) == "string"
end

local function is_entity(value: any): boolean
    return entities.ids[value] ~= nil
end

local function is_entity_or_none(value: any): boolean
    return not value or is_entity(value)
end

local function is_plain(value: any): boolean
    return type(value) == "table" and not getmetatable(value)
end

-- Returns whether it is new to the set.
local function mark(set: any, value: any): boolean
    local is_new = not set[value]
    set[value] = set[value] or true
    return is_new
end

-- Whether it is a table that the runtime may write to, and that plays no other part.
local function claim(seen: any, value: any): boolean
    return is_plain(value) and not table.isfrozen(value) and mark(seen, value)
end

local function is_list(seen: any, value: any, fits: (any) -> any): boolean
    if not claim(seen, value) then
        return false
    end
    local count = 0
    for _, item in value do
        count += 1
        if value[count] == nil or not fits(item) then
            return false
        end
    end
    return true
end

local function is_packed(value: any): boolean
    return is_plain(value) and is_whole(value.n, 0)
end

local function verify_groups(seen: any, state: any, basis: any)
    for name, group in state.groups do
        need(is_name(name) and claim(seen, group) and claim(seen, group.flags), "behaviours")
        local members: any = {}
        local is_whole_group = is_list(seen, group.members, function(entity: any): boolean
            return entities.classes[entity] and mark(members, entity)
        end)
        need(is_whole_group and claim(seen, basis.defaults[name]), "behaviours")
        for entity, flags in group.flags do
            need(members[entity] and is_whole(flags, 0), "behaviours")
        end
    end
    local function is_start(pair: any): boolean
        return claim(seen, pair) and is_entity(pair[1]) and state.groups[pair[2]] ~= nil
    end
    need(is_list(seen, state.starting, is_start), "behaviours")
end

-- A save of an earlier release has neither of these tables.
local function verify_shelves(seen: any, state: any, basis: any)
    need(basis.shelf == nil or claim(seen, basis.shelf), "shelves")
    for entity, shelf in basis.shelf or {} do
        need(entities.classes[entity] and claim(seen, shelf), "shelves")
        local names: any = {}
        local function is_shelved(it: any): boolean?
            local group = claim(seen, it) and is_name(it.name) and mark(names, it.name) and state.groups[it.name]
            local flags = group and group.flags[entity]
            return flags and bit32.btest(flags, core.SHELVED) and claim(seen, it.fields) and claim(seen, it.given)
        end
        need(is_list(seen, shelf.behaviours, is_shelved), "shelves")
        need(claim(seen, shelf.overruled) and claim(seen, shelf.diverged), "shelves")
        for _, noted in shelf.diverged do
            need(claim(seen, noted), "shelves")
        end
    end
    need(basis.given == nil or claim(seen, basis.given), "shelves")
    for _, given in basis.given or {} do
        need(claim(seen, given), "shelves")
        for _, names in given do
            need(is_name(names), "shelves")
        end
    end
end

local function is_failure(seen: any, failure: any): boolean
    return claim(seen, failure) and is_name(failure.version)
end

local function is_timer(frame: any): boolean
    return is_packed(frame.call) and type(frame.next) == "number" and type(frame.call[4]) == "number"
end

local function verify_failures(seen: any, state: any, basis: any)
    need(state.failing == nil or claim(seen, state.failing), "errors")
    for _, streak in state.failing or {} do
        need(claim(seen, streak) and is_whole(streak.ticks, 0), "errors")
    end
    local function is_unstarted(it: any): boolean
        return claim(seen, it) and is_entity(it.entity) and is_name(it.name) and is_failure(seen, it.failure)
    end
    need(state.unstarted == nil or is_list(seen, state.unstarted, is_unstarted), "errors")
    need(basis.versions == nil or claim(seen, basis.versions), "state")
    local function is_fault(fault: any): boolean
        return claim(seen, fault)
    end
    need(is_list(seen, basis.faults, is_fault), "errors")
end

-- One that is over may still be in a queue, with no frame.
local function is_task(seen: any, state: any, task: any): boolean
    if seen[task] == "task" then
        return true
    elseif not (claim(seen, task) and is_name(task.code) and is_whole(task.at, 0)) then
        return false
    end
    seen[task] = "task"
    local handle: any = task.handle
    if getmetatable(handle) ~= "task" or table.isfrozen(handle) then
        return false
    elseif not task.frame then
        return not (task.due or task.values or task.awaited)
    end
    local is_script = type(task.frame) == "thread" and type(task.body) == "function" and not tasks.built_in[task.code]
    return (is_script and is_packed(task.arguments) or claim(seen, task.frame))
        and state.tasks[handle.id] == task
        and (task.due == false or type(task.due) == "number" and task.due == task.due)
        and (task.entity == false or entities.classes[task.entity] ~= nil)
        and (task.behaviour == false or is_name(task.behaviour))
        and (task.failure == nil or is_failure(seen, task.failure))
        and (task.code ~= "timer" or is_timer(task.frame))
        and (task.signal == nil or is_name(task.signal))
        and (not task.values or is_packed(task.values))
        and (not task.is_update or state.groups[task.behaviour] ~= nil)
end

local function verify_tasks(seen: any, state: any)
    local function fits(task: any): boolean
        return is_task(seen, state, task)
    end
    for id, task in state.tasks do
        need(is_whole(id, -2 ^ 53) and id <= state.last_task and is_plain(task) and task.frame, "tasks")
        need(getmetatable(task.handle) == "task" and not table.isfrozen(task.handle), "tasks")
        -- Scripts hold the handle, and one that wrote to it must not cost the player the save.
        task.handle.id = id
    end
    for _, task in state.tasks do
        need(fits(task), "tasks")
    end
    for tick, bucket in state.due do
        need(is_whole(tick, 0) and is_list(seen, bucket, fits), "tasks")
    end
    local function is_save(save: any): boolean
        return claim(seen, save) and is_name(save.slot) and fits(save.task)
    end
    need(is_list(seen, state.ready, fits), "tasks")
    need(state.saving == nil or is_list(seen, state.saving, is_save), "tasks")

    -- Going down from those that wait for none must reach every task, and each once.
    local reached: { any }, is_reached: any = {}, {}
    for _, task in state.tasks do
        if not task.awaited then
            table.insert(reached, task)
        end
    end
    for _, task in ipairs(reached) do
        is_reached[task] = true
        local function is_waiter(waiter: any): boolean
            table.insert(reached, waiter)
            return fits(waiter) and waiter.awaited == task and mark(is_reached, waiter)
        end
        need(is_list(seen, task.waiters or {}, is_waiter), "tasks")
    end
    for _, task in state.tasks do
        need(is_reached[task], "tasks")
    end
end

-- A save can bring code of its own, which must not get hold of the tables that were just checked.
local function verify_privacy(seen: any)
    local held = {}
    for own in seen do
        for key, value in own do
            for _, it in { key, value } do
                held[#held + 1] = if not seen[it] then it else nil
            end
        end
    end
    need(not native.reaches_any(held, seen), "state")
end

local function verify(state: any, basis: any)
    local seen: any = {}
    need(claim(seen, state) and claim(seen, basis) and is_whole(state.last_task, 0), "state")
    for _, key in { "groups", "tasks", "due", "remains", "packs" } do
        need(claim(seen, state[key]), "state")
    end
    need(claim(seen, basis.defaults) and claim(seen, basis.waits), "state")
    verify_groups(seen, state, basis)
    verify_shelves(seen, state, basis)
    verify_tasks(seen, state)
    local function is_signal(it: any): boolean
        local is_addressed = claim(seen, it) and is_entity_or_none(it.to) and is_entity_or_none(it.from)
        return is_addressed and is_name(it.name) and (it.pack == nil or is_name(it.pack))
    end
    need(state.printed == nil or claim(seen, state.printed), "accounts")
    for pack, bytes in state.printed or {} do
        need(is_name(pack) and is_whole(bytes, 0), "accounts")
    end
    need(state.withdrawn == nil or claim(seen, state.withdrawn), "accounts")
    for pack, script in state.withdrawn or {} do
        need(is_name(pack) and is_name(script), "accounts")
    end
    need(basis.withheld == nil or claim(seen, basis.withheld), "accounts")
    local function is_withheld(it: any): boolean
        local has_functions = claim(seen, it) and type(it.value) == "function" and type(it.stand_in) == "function"
        return has_functions and type(it.holder) == "table"
    end
    for _, places in basis.withheld or {} do
        need(is_list(seen, places, is_withheld), "accounts")
    end
    need(state.stale_due == nil or is_whole(state.stale_due, 0), "tasks")
    need(is_list(seen, state.signals, is_signal), "signals")
    for entity, it in state.remains do
        need(is_entity(entity) and claim(seen, it) and is_whole(it.tick, 0), "despawned entities")
        -- Format 1 has one list for all that had the same behaviours.
        it.behaviours = is_plain(it.behaviours) and table.clone(it.behaviours)
        need(claim(seen, it.values) and is_list(seen, it.behaviours, is_name), "despawned entities")
    end
    for name, entity in state.packs do
        need(is_name(name) and is_entity(entity), "packs")
    end
    for key, described in basis.waits do
        need(is_name(key) and is_name(described), "tasks")
    end
    verify_failures(seen, state, basis)
    verify_privacy(seen)
end

return { state = verify }
