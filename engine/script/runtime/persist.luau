--!strict
-- Hands the state over for a snapshot and takes it back, and deals with the tasks that could not follow edited code.
local native: any, core: any, entities: any, behaviours: any, tasks: any, verify: any, failures: any = ...
local extensions: any = select(8, ...)

local persist: any = {}

-- Why a task's thread is still in its old code, until `follow_code`.
type Stale = { why: string, chunk: string, line: number, has_match: boolean, still_waits: boolean }
local stale: { [any]: Stale } = {}

-- Returns the state, and what it was built from.
function persist.export(): (any, any)
    behaviours.export()
    return core.state, core.basis
end

local function is_of_format_1(task: any): boolean
    return type(task.frame) == "table" and string.find(task.code, ":", 1, true) ~= nil
end

-- `from` is "file", "history" or "reload". Returns whether some task needs `follow_code`.
function persist.import(state: any, basis: any, alive: any, gone: any, from: string, stale_threads: any): boolean
    entities.adopt(alive, gone)
    if from == "file" then
        verify.state(state, basis)
    end
    core.state, core.basis, stale = state, basis, stale_threads
    behaviours.import()
    tasks.import()
    extensions.follow_state()
    for _, fault in if from == "reload" then {} else basis.faults do
        -- An error that cost only its call is past, for a player who has loaded.
        if from == "history" or fault.limit or fault.holds_task then
            native.report(fault)
        end
    end
    return next(stale) ~= nil or next(basis.waits) ~= nil
end

-- A task of a save of format 1 has its locals in a table, and `basis.waits` has the waits of its function.
local function revive(task: any): Stale?
    local thread, body_or_why = native.revive_task(task.code, core.basis.waits[task.code] or "", task.at, task.frame)
    if not thread then
        return { why = body_or_why, chunk = "", line = 0, has_match = true, still_waits = false }
    end
    task.frame, task.body, task.at = thread, body_or_why, math.min(task.at, 1)
    return nil
end

-- An edited task starts over in live play. A pack that migrates its saves is handed the task instead, and otherwise it
-- goes on in the code that it has, if it can. Returns whether it was cancelled.
local function settle_stale(task: any, it: Stale, pack: string, name: string, loading: boolean): boolean
    local function tell(what: string)
        native.warn(`the task {name} of {task.entity or "the console"} {what}: {it.why}`, it.chunk, it.line)
    end
    local main = behaviours.module(`main@{pack}`)
    local can_go_on = type(task.frame) == "thread" and coroutine.status(task.frame) == "suspended"
    local is_handed_over = loading and main and core.member(main, "migrate")
    if it.still_waits and not loading then
        tell("starts over")
        tasks.cancel_awaited(task)
        task.at, task.frame = 0, native.new_task(task.body)
        tasks.wake(task, nil)
    elseif can_go_on and not is_handed_over and not task.is_update and (loading or not it.has_match) then
        tell("goes on in its old code")
    else
        tell("is cancelled")
        tasks.cancel(task)
        return true
    end
    return false
end

-- Brings the waiting tasks in line with the code just installed. Returns those that were cancelled, by pack.
function persist.follow_code(packs: any, loading: boolean, broken: any): any
    local lost, codes, waits = {}, {}, {}
    tasks.is_a_pack_away = false
    for pack in core.state.packs do
        tasks.is_a_pack_away = tasks.is_a_pack_away or not packs[pack]
    end
    for _, id in core.sorted_keys(core.state.tasks) do
        local task = core.state.tasks[id]
        local pack, script, name = string.match(task and task.code or "", "^([^:]*):([^:]*):(.*)")
        local is_deleted = task and task.behaviour and not behaviours.module(task.behaviour)
        local is_away = pack and pack ~= "" and (not packs[pack] or broken[script] or is_deleted)
        if pack and name and not is_away then
            local why = if is_of_format_1(task) then revive(task) else stale[task.frame]
            local arguments = task.arguments
            if why and settle_stale(task, why, pack, name, loading) then
                lost[pack] = lost[pack] or {}
                table.insert(lost[pack], { entity = task.entity or nil, name = name, arguments = arguments })
            else
                codes[task.body] = codes[task.body] or native.describe_function(task.body) or task.code
                task.code = codes[task.body]
            end
        end
        -- While its mod is away, or its script is gone or does not load, a task stays as it is.
        if task and task.frame then
            task.is_away, waits[task.code] = is_away or nil, is_of_format_1(task) and core.basis.waits[task.code] or nil
            task.failure = task.failure and not failures.is_edited(task.behaviour, task.failure) and task.failure or nil
            tasks.set_held(task, is_away or task.failure or behaviours.is_held(task.entity, task.behaviour or nil))
        end
    end
    stale, core.basis.waits = {}, waits
    return lost
end

return persist
