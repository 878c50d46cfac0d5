--!strict
-- A state that came from a file is held to the shape that `types` declares. No limit stops the runtime itself, so a
-- cycle of tasks would hang it, and a wrong type would fail it on every tick.
--
-- The types here are what each value claims to be, and none can be relied on before it has been checked.
local entities = require("./entities")
local environments = require("./environments")
local errors = require("./errors")
local groups = require("./groups")
local native = require("./native")
local running = require("./running")
local types = require("./types")

type Basis = types.Basis
type State = types.State
type Table = types.Table
type Task = types.Task

-- These are the tables that have been checked, each with `true`, or with "task" if it is one.
type Seen = Table

local getmetatable: (unknown) -> unknown = getmetatable

local function check(condition: unknown, part: string)
    if not condition then
        errors.raise(`it is damaged in its scripts' {part}`)
    end
end

local function is_whole(value: unknown, least: number): boolean
    return type(value) == "number" and value >= least and value < 2 ^ 53 and value % 1 == 0
end

local function is_name(value: unknown): boolean
    return type(value) == "string"
end

local function is_entity(value: unknown): boolean
    return entities.ids[value] ~= nil
end

local function is_entity_or_none(value: unknown): boolean
    return not value or is_entity(value)
end

local function is_living(value: unknown): boolean
    return entities.classes[value :: types.Entity] ~= nil
end

local function is_plain(value: unknown): boolean
    return type(value) == "table" and not getmetatable(value)
end

-- The result says whether the value is new to the set.
local function mark(set: Table, value: unknown): boolean
    local is_new = not set[value]
    set[value] = set[value] or true
    return is_new
end

-- The result says whether the value is a table that the runtime may write to, and that plays no other part.
local function claim(seen: Seen, value: unknown): boolean
    return is_plain(value) and not table.isfrozen(value :: Table) and mark(seen, value)
end

-- The result is the entries of a table that a state may lack.
local function claim_optional<K, V>(seen: Seen, map: { [K]: V }?, part: string): { [K]: V }
    check(map == nil or claim(seen, map), part)
    return map or {}
end

local function is_list<T>(seen: Seen, list: { T }, is_valid: (T) -> unknown): boolean
    if not claim(seen, list) then
        return false
    end
    local count = 0
    for _, item in list do
        count += 1
        if list[count] == nil or not is_valid(item) then
            return false
        end
    end
    return true
end

local function is_packed(value: unknown): boolean
    return is_plain(value) and is_whole((value :: types.Packed).n, 0)
end

local function verify_groups(seen: Seen, state: State, basis: Basis)
    for name, group in state.groups do
        check(is_name(name) and claim(seen, group) and claim(seen, group.flags), "behaviours")
        local members: Table = {}
        local function is_member(entity: types.Entity | false): boolean
            return is_living(entity) and mark(members, entity)
        end
        check(is_list(seen, group.members, is_member) and claim(seen, basis.defaults[name]), "behaviours")
        for entity, flags in group.flags do
            check(members[entity] and is_whole(flags, 0), "behaviours")
        end
    end
    local function is_start(start: types.PendingStart): boolean
        return claim(seen, start) and is_entity(start[1]) and state.groups[start[2] :: string] ~= nil
    end
    check(is_list(seen, state.starting, is_start), "behaviours")
    check(state.arrived == nil or is_list(seen, state.arrived, is_entity), "new entities")
    claim_optional(seen, state.unseen, "new entities")
end

-- A save of an earlier release has neither of these tables.
local function verify_shelves(seen: Seen, state: State, basis: Basis)
    for entity, shelf in claim_optional(seen, basis.shelf, "shelves") do
        check(is_living(entity) and claim(seen, shelf), "shelves")
        local names: Table = {}
        local function is_shelved(it: types.ShelvedBehaviour): unknown
            local group = claim(seen, it) and is_name(it.name) and mark(names, it.name) and state.groups[it.name]
            local flags = group and group.flags[entity]
            return flags and bit32.btest(flags, groups.SHELVED) and claim(seen, it.fields) and claim(seen, it.given)
        end
        check(is_list(seen, shelf.behaviours, is_shelved), "shelves")
        check(claim(seen, shelf.overruled) and claim(seen, shelf.diverged), "shelves")
        for _, divergence in shelf.diverged do
            check(claim(seen, divergence), "shelves")
        end
    end
    for _, given in claim_optional(seen, basis.given, "shelves") do
        check(claim(seen, given), "shelves")
        for _, names in given do
            check(is_name(names), "shelves")
        end
    end
end

local function is_failure(seen: Seen, failure: types.Failure): boolean
    return claim(seen, failure) and is_name(failure.version)
end

local function is_timer(frame: unknown): boolean
    local timer = frame :: types.Timer
    return is_packed(timer.call) and type(timer.next) == "number" and type(timer.call[4]) == "number"
end

local function is_handle(handle: unknown): boolean
    return getmetatable(handle) == "task" and not table.isfrozen(handle :: Table)
end

local function verify_failures(seen: Seen, state: State, basis: Basis)
    for _, streak in claim_optional(seen, state.failing, "errors") do
        check(claim(seen, streak) and is_whole(streak.ticks, 0), "errors")
    end
    local function is_failed_start(it: types.FailedStart): boolean
        return claim(seen, it) and is_entity(it.entity) and is_name(it.name) and is_failure(seen, it.failure)
    end
    check(state.unstarted == nil or is_list(seen, state.unstarted, is_failed_start), "errors")
    claim_optional(seen, basis.versions, "state")
    local function is_error(err: types.ScriptError): boolean
        return claim(seen, err)
    end
    check(is_list(seen, basis.faults, is_error), "errors")
end

-- A task that is over may still be in a queue, with no frame.
local function is_task(seen: Seen, state: State, task: Task): boolean
    if seen[task] == "task" then
        return true
    elseif not (claim(seen, task) and is_name(task.code) and is_whole(task.at, 0)) then
        return false
    end
    seen[task] = "task"
    if not is_handle(task.handle) then
        return false
    elseif not task.frame then
        return not (task.due or task.values or task.awaited)
    end
    local is_script = type(task.frame) == "thread" and type(task.body) == "function" and not running.built_in[task.code]
    return (is_script and is_packed(task.arguments) or claim(seen, task.frame))
        and state.tasks[task.handle.id] == task
        and (task.due == false or type(task.due) == "number" and task.due == task.due)
        and (task.entity == false or is_living(task.entity))
        and (task.behaviour == false or is_name(task.behaviour))
        and (task.failure == nil or is_failure(seen, task.failure))
        and (task.code ~= "timer" or is_timer(task.frame))
        and (task.signal == nil or is_name(task.signal))
        and (not task.values or is_packed(task.values))
        and (not task.is_update or state.groups[task.behaviour :: string] ~= nil)
end

local function verify_tasks(seen: Seen, state: State)
    local function is_valid(task: Task): boolean
        return is_task(seen, state, task)
    end
    for id, task in state.tasks do
        check(is_whole(id, -2 ^ 53) and id <= state.last_task and is_plain(task) and task.frame, "tasks")
        check(is_handle(task.handle), "tasks")
        -- Scripts hold the handle, and one that wrote to it must not cost the player the save.
        task.handle.id = id
    end
    for _, task in state.tasks do
        check(is_valid(task), "tasks")
    end
    for tick, bucket in state.due do
        check(is_whole(tick, 0) and is_list(seen, bucket, is_valid), "tasks")
    end
    local function is_save(save: types.PendingSave): boolean
        return claim(seen, save) and is_name(save.slot) and is_valid(save.task)
    end
    check(is_list(seen, state.ready, is_valid), "tasks")
    check(state.saving == nil or is_list(seen, state.saving, is_save), "tasks")

    -- Going down from the tasks that wait for no other must reach every task, and each once.
    local reached: { Task }, is_reached: Table = {}, {}
    for _, task in state.tasks do
        if not task.awaited then
            table.insert(reached, task)
        end
    end
    for _, task in ipairs(reached) do
        is_reached[task] = true
        local function is_waiter(waiter: Task): boolean
            table.insert(reached, waiter)
            return is_valid(waiter) and waiter.awaited == task and mark(is_reached, waiter)
        end
        local waiters: { Task } = task.waiters or {}
        check(is_list(seen, waiters, is_waiter), "tasks")
    end
    for _, task in state.tasks do
        check(is_reached[task], "tasks")
    end
end

local function verify_accounts(seen: Seen, state: State, basis: Basis)
    for pack, bytes in claim_optional(seen, state.printed, "accounts") do
        check(is_name(pack) and is_whole(bytes, 0), "accounts")
    end
    for pack, script in claim_optional(seen, state.withdrawn, "accounts") do
        check(is_name(pack) and is_name(script), "accounts")
    end
    local console = state.console
    check(console == nil or (type(console) == "table" and getmetatable(console) == environments.OwnMeta), "console")
    local function is_replaced(it: types.ReplacedFunction): boolean
        local has_functions = claim(seen, it) and type(it.value) == "function" and type(it.stand_in) == "function"
        return has_functions and type(it.holder) == "table"
    end
    for _, replaced in claim_optional(seen, basis.withheld, "accounts") do
        check(is_list(seen, replaced, is_replaced), "accounts")
    end
end

local function verify_despawned(seen: Seen, state: State)
    for entity, it in state.remains do
        check(is_entity(entity) and claim(seen, it) and is_whole(it.tick, 0), "despawned entities")
        check(is_plain(it.behaviours), "despawned entities")
        -- Format 1 has one list for all that had the same behaviours.
        it.behaviours = table.clone(it.behaviours)
        check(claim(seen, it.values) and is_list(seen, it.behaviours, is_name), "despawned entities")
    end
end

-- A save can bring code of its own, which must not get hold of the tables that were just checked.
local function verify_privacy(seen: Seen)
    local held: { unknown } = {}
    for own in seen do
        for key, value in own :: Table do
            for _, it in { key, value } do
                held[#held + 1] = if not seen[it] then it else nil
            end
        end
    end
    check(not native.reaches_any(held, seen), "state")
end

local function verify(state: State, basis: Basis)
    local seen: Seen = {}
    check(claim(seen, state) and claim(seen, basis) and is_whole(state.last_task, 0), "state")
    check(claim(seen, state.groups) and claim(seen, state.tasks) and claim(seen, state.due), "state")
    check(claim(seen, state.remains) and claim(seen, state.packs), "state")
    check(claim(seen, basis.defaults) and claim(seen, basis.waits), "state")
    verify_groups(seen, state, basis)
    verify_shelves(seen, state, basis)
    verify_tasks(seen, state)
    verify_accounts(seen, state, basis)
    check(state.stale_due == nil or is_whole(state.stale_due, 0), "tasks")
    local function is_signal(it: types.Signal): boolean
        local is_addressed = claim(seen, it) and is_entity_or_none(it.to) and is_entity_or_none(it.from)
        return is_addressed and is_name(it.name) and (it.pack == nil or is_name(it.pack))
    end
    check(is_list(seen, state.signals, is_signal), "signals")
    verify_despawned(seen, state)
    for name, entity in state.packs do
        check(is_name(name) and is_entity(entity), "packs")
    end
    for key, described in basis.waits do
        check(is_name(key) and is_name(described), "tasks")
    end
    verify_failures(seen, state, basis)
    verify_privacy(seen)
end

return { state = verify }
